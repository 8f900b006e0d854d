// Package limit keeps one caller from starving the rest. Each has a rate and a number of places of
// their own, and a request over either waits its turn. Begin with [Callers.Admit].
package limit

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Limits hold for each caller.
type Limits struct {
	// PerMinute is the steady rate of requests, or 0 for any. A caller who has been idle may
	// make a tenth of them at once.
	PerMinute int
	// Concurrent is how many requests are worked on at once.
	Concurrent int
	// MaxWait is the longest that a request waits for its turn.
	MaxWait time.Duration
}

// The reasons that a request's turn did not come.
var (
	ErrRate       = errors.New("too many requests in a minute")
	ErrConcurrent = errors.New("too many requests at once")
)

// Callers holds each caller to the limits. It is safe for concurrent use.
type Callers struct {
	Limits

	mu      sync.Mutex
	byName  map[string]*allowance
	sweepAt int // the number of callers at which the idle ones are forgotten
}

// An allowance is what is left to one caller.
type allowance struct {
	rate   *rate.Limiter
	places chan struct{}
	users  int // the requests that hold it, guarded by Callers.mu
}

// New returns callers who have made no request yet.
func New(limits Limits) *Callers { return &Callers{Limits: limits, byName: map[string]*allowance{}} }

// Admit waits for a request's turn. Call done when the work is over.
//
// A refusal takes the whole of MaxWait, even where it is certain sooner. That paces a caller who
// retries at once, and so the rows that their refusals add to the log.
func (c *Callers) Admit(ctx context.Context, caller string) (done func(), err error) {
	a := c.hold(caller)
	ctx, cancel := context.WithTimeout(ctx, c.MaxWait)
	defer cancel()
	if err := a.wait(ctx); err != nil {
		<-ctx.Done()
		c.release(a)
		return nil, err
	}
	return func() {
		<-a.places
		c.release(a)
	}, nil
}

// wait takes a turn that is free even if ctx has ended, as it may have where MaxWait is short.
func (a *allowance) wait(ctx context.Context) error {
	if !a.rate.Allow() && a.rate.Wait(ctx) != nil {
		return ErrRate
	}
	select {
	case a.places <- struct{}{}:
		return nil
	default:
	}
	select {
	case a.places <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ErrConcurrent
	}
}

func (c *Callers) hold(caller string) *allowance {
	c.mu.Lock()
	defer c.mu.Unlock()
	a := c.byName[caller]
	if a == nil {
		c.sweep()
		perSecond := rate.Limit(c.PerMinute) / 60
		if c.PerMinute == 0 {
			perSecond = rate.Inf
		}
		a = &allowance{rate: rate.NewLimiter(perSecond, max(1, c.PerMinute/10)), places: make(chan struct{}, c.Concurrent)}
		c.byName[caller] = a
	}
	a.users++
	return a
}

func (c *Callers) release(a *allowance) {
	c.mu.Lock()
	defer c.mu.Unlock()
	a.users--
}

// sweep forgets the callers whose allowance is as good as new, each time that their number has doubled.
func (c *Callers) sweep() {
	if len(c.byName) < c.sweepAt {
		return
	}
	maps.DeleteFunc(c.byName, func(_ string, a *allowance) bool {
		return a.users == 0 && a.rate.Tokens() >= float64(a.rate.Burst())
	})
	c.sweepAt = 2 * len(c.byName)
}
