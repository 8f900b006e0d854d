package embed

import "sync/atomic"

// A step is some tasks that may run at once, after all those of earlier steps.
type step struct {
	tasks int
	run   func(task int)
}

// patience is how often a waiting worker looks before it sleeps: for about a
// tenth of a millisecond.
const patience = 1 << 18

// runSteps shares the steps' tasks among workers, of which the caller is one.
// Tasks are claimed one by one, so a worker that starts late holds nobody up.
//
// A task lasts tens of microseconds, about as long as it takes to wake a thread,
// so a worker that is early for a step spins. A longer wait means that another
// has lost its core, and then it sleeps to free its own.
func runSteps(steps []step, workers int) {
	var claimed, finished atomic.Int32
	// gates[i] opens when the first tasksBefore[i] tasks have finished.
	gates, tasksBefore := make([]chan struct{}, len(steps)+1), make([]int32, len(steps)+1)
	for i, s := range steps {
		gates[i+1], tasksBefore[i+1] = make(chan struct{}), tasksBefore[i]+int32(s.tasks)
	}
	await := func(i int) {
		for range patience {
			if finished.Load() >= tasksBefore[i] {
				return
			}
		}
		<-gates[i]
	}
	work := func() {
		task := claimed.Add(1) - 1
		for i, s := range steps {
			for ; task < tasksBefore[i+1]; task = claimed.Add(1) - 1 {
				await(i)
				s.run(int(task - tasksBefore[i]))
				if finished.Add(1) == tasksBefore[i+1] {
					close(gates[i+1])
				}
			}
		}
	}
	for range workers - 1 {
		go work()
	}
	work()
	await(len(steps))
}
