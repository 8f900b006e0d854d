package embed

import (
	"runtime"
	"sync/atomic"
)

// A step is some tasks that may run at once, after all those of earlier steps.
type step struct {
	tasks int
	run   func(task int)
}

// runSteps shares the steps' tasks among workers, of which the caller is one.
//
// A step lasts tens of microseconds, about as long as it takes to wake a
// sleeping thread, so a worker that is early for the next one spins. Tasks are
// claimed one by one: a worker that starts late, or never, holds nobody up.
func runSteps(steps []step, workers int) {
	var claimed, finished atomic.Int32
	await := func(n int) {
		for spins := 1; int(finished.Load()) < n; spins++ {
			if spins%4096 == 0 {
				runtime.Gosched()
			}
		}
	}
	work := func() (total int) {
		task := int(claimed.Add(1)) - 1
		for _, s := range steps {
			for ; task < total+s.tasks; task = int(claimed.Add(1)) - 1 {
				await(total)
				s.run(task - total)
				finished.Add(1)
			}
			total += s.tasks
		}
		return total
	}
	for range workers - 1 {
		go work()
	}
	await(work())
}
