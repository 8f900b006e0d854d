package dashboard

import (
	"sync"
	"time"
)

// maxPageWait is how long after its start a task may hold up a page. What a small
// store needs is done by then, so its pages are never out of date.
const maxPageWait = 200 * time.Millisecond

// A task is work that runs in the background, one run at a time, and keeps its
// last result.
type task[T any] struct {
	mu    sync.Mutex
	last  T
	began time.Time
	done  chan struct{} // nil between runs
}

// start begins a run unless one is under way. Work is given the last result.
func (t *task[T]) start(work func(last T) T) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.done != nil {
		return
	}
	t.began, t.done = time.Now(), make(chan struct{})
	go func(last T) {
		result := work(last)
		t.mu.Lock()
		defer t.mu.Unlock()
		close(t.done)
		t.last, t.done = result, nil
	}(t.last)
}

// result returns the last result, which is zero before the first.
func (t *task[T]) result() (last T, running bool) {
	if _, began, done := t.state(); done != nil {
		select {
		case <-done:
		case <-time.After(maxPageWait - time.Since(began)):
		}
	}
	last, _, done := t.state()
	return last, done != nil
}

// finish waits for the run that is under way, if any.
func (t *task[T]) finish() {
	if _, _, done := t.state(); done != nil {
		<-done
	}
}

func (t *task[T]) state() (last T, began time.Time, done <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.last, t.began, t.done
}

// A pass is the span of time that some work took.
type pass struct{ Began, Ended time.Time }

// due reports whether the work may be done again and still take no more than a
// twentieth of the time. The zero pass is due.
func (p pass) due() bool { return time.Since(p.Ended) > 19*p.Ended.Sub(p.Began) }
