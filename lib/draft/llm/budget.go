package llm

import (
	"errors"
	"sync"
)

var errBudget = errors.New("it could cost more than is left of --max-cost")

// A budget is never overshot, because each request holds the most that it can
// cost from before it is sent until its real cost is known.
type budget struct {
	limit float64

	mu          sync.Mutex
	settled     sync.Cond
	spent, held float64
	holders     int
}

func newBudget(limit float64) *budget {
	b := &budget{limit: limit}
	b.settled.L = &b.mu
	return b
}

// hold sets an amount aside. It waits while others hold what they may not need.
func (b *budget) hold(amount float64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.spent+amount <= b.limit {
		if b.holders == 0 || b.spent+b.held+amount <= b.limit {
			b.held += amount
			b.holders++
			return nil
		}
		b.settled.Wait()
	}
	return errBudget
}

// settle ends a hold.
func (b *budget) settle(held, cost float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent += cost
	b.held -= held
	b.holders--
	b.settled.Broadcast()
}

func (b *budget) total() float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent
}
