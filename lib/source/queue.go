package source

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"sb/lib/serve/envelope"
)

// A queue gives transactions their turns on the pool, in the order in which they came. Heavy ones
// leave a connection free, so that a small question need not wait behind them.
type queue struct {
	all, heavy       *semaphore.Weighted
	running, waiting atomic.Int64
}

func newQueue(connections int) *queue {
	return &queue{all: semaphore.NewWeighted(int64(connections)), heavy: semaphore.NewWeighted(int64(max(connections-1, 1)))}
}

// enter waits for a turn, for at most as long as the transaction itself may take.
func (q *queue) enter(ctx context.Context, limits Limits) (leave func(), _ *Error) {
	gates := []*semaphore.Weighted{q.heavy, q.all}
	if limits.IsLight {
		gates = gates[1:]
	}
	release := func(passed []*semaphore.Weighted) {
		for _, gate := range passed {
			gate.Release(1)
		}
	}
	for i, gate := range gates {
		if gate.TryAcquire(1) {
			continue
		}
		if err := q.await(ctx, gate, limits.Timeout); err != nil {
			release(gates[:i])
			return nil, err
		}
	}
	q.running.Add(1)
	return func() {
		q.running.Add(-1)
		release(gates)
	}, nil
}

func (q *queue) await(ctx context.Context, gate *semaphore.Weighted, limit time.Duration) *Error {
	q.waiting.Add(1)
	defer q.waiting.Add(-1)
	turn := ctx
	if limit > 0 {
		var cancel context.CancelFunc
		turn, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	switch err := gate.Acquire(turn, 1); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ended(ctx)
	}
	return &Error{Kind: envelope.SourceUnavailable, inQueue: true, text: fmt.Sprintf(
		"it waited %v in the queue for a connection, where %d other queries are running and %d are waiting, and was not run. Nothing is wrong with it: try again shortly, with fewer calls at once",
		limit, q.running.Load(), q.waiting.Load()-1)}
}

// Queued returns how many transactions wait for their turn.
func (db *DB) Queued() int64 { return db.queue.waiting.Load() }
