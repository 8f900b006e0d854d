// Package batch lets concurrent callers share one piece of work, such as a commit. Those who
// arrive while it is being done share the next, so none gets a result from before it arrived.
package batch

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
)

// A Queue gathers items into batches, and works on one batch at a time. Its zero value is ready for use.
type Queue[Item, Result any] struct {
	mu      sync.Mutex
	next    *batch[Item, Result]
	working bool
}

type batch[Item, Result any] struct {
	items  []Item
	work   func([]Item) (Result, error)
	done   chan struct{}
	result Result
	err    error
}

// Do adds items to the next batch, and returns the result of that. The work that is done is that
// of the batch's first caller. It goes on even if ctx ends, and Do returns.
func (q *Queue[Item, Result]) Do(ctx context.Context, work func([]Item) (Result, error), items ...Item) (Result, error) {
	q.mu.Lock()
	if q.next == nil {
		q.next = &batch[Item, Result]{work: work, done: make(chan struct{})}
	}
	b, idle := q.next, !q.working
	b.items, q.working = append(b.items, items...), true
	q.mu.Unlock()

	// A caller that cannot leave does the work itself, which spares it a delay.
	if idle && (ctx.Done() != nil || q.doNext()) {
		go func() {
			for q.doNext() {
			}
		}()
	}
	select {
	case <-b.done:
		return b.result, b.err
	case <-ctx.Done():
		var none Result
		return none, ctx.Err()
	}
}

// doNext does the next batch, and reports whether another has gathered meanwhile.
func (q *Queue[Item, Result]) doNext() (more bool) {
	runtime.Gosched() // so that those who are about to join do
	q.mu.Lock()
	b := q.next
	q.next = nil
	q.mu.Unlock()

	b.do()

	q.mu.Lock()
	defer q.mu.Unlock()
	q.working = q.next != nil
	return q.working
}

func (b *batch[Item, Result]) do() {
	defer close(b.done)
	defer func() {
		if p := recover(); p != nil {
			b.err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	b.result, b.err = b.work(b.items)
}
