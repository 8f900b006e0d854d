package results

import (
	"context"
	"time"

	"sb/lib/source"
)

// A pending is a run that is under way.
type pending struct {
	began time.Time
	// version is the last that the database had given by then, and coverage is of that.
	version  source.Version
	coverage *coverage
	// done is closed once there is a run or an error. A run that is cancelled leaves neither.
	done chan struct{}
	run  *Run
	err  error
}

// share returns what comes of a pending run, if one will do. Otherwise it runs the query, and others may share that.
func (l *lookup) share(other *pending) (_ *Run, isDated bool, _ error) {
	own := &pending{done: make(chan struct{})}
	defer l.cache.end(l.Key, own)
	if other == nil {
		other = l.cache.begin(l.Key, own, nil)
	}
	for ; other != nil; other = l.cache.begin(l.Key, own, other) {
		willDo, isDated, err := l.judge(other)
		if err != nil {
			return nil, false, err
		}
		if willDo && other.await(l.ctx) {
			return other.run, isDated, other.err
		}
		if l.ctx.Err() != nil { // which Execute will explain
			break
		}
	}
	r, err := l.Execute()
	if err == nil {
		l.cache.keep(l.Key, r)
	}
	if err == nil || l.ctx.Err() == nil {
		own.run, own.err = r, err
	}
	return r, false, err
}

// judge reports whether a pending run will do, and whether only its age allows that.
func (l *lookup) judge(p *pending) (willDo, isDated bool, err error) {
	switch {
	case p.began.After(l.arrived):
		return true, false, nil
	case l.arrived.Round(0).Sub(p.began) < l.MaxAge: // by the wall clock, as in [Cache.latest]
		return true, true, nil
	}
	willDo, err = l.isUnchangedSince(p.version, p.coverage)
	return willDo, false, err
}

// begin makes own the pending run of a query, unless there is one that the caller has not tried. It then returns that.
func (c *Cache) begin(key Key, own, tried *pending) *pending {
	c.mu.Lock()
	defer c.mu.Unlock()
	if other := c.pending[key]; other != nil && other != tried {
		return other
	}
	own.began, own.version, own.coverage = time.Now(), c.seen, new(coverage)
	if last, ok := c.runs.Peek(key); ok && last.Version.IsSame(c.seen, false) {
		own.coverage = last.coverage
	}
	c.pending[key] = own
	return nil
}

func (c *Cache) end(key Key, own *pending) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending[key] == own {
		delete(c.pending, key)
	}
	close(own.done)
}

// await reports whether the run has an outcome before ctx ends.
func (p *pending) await(ctx context.Context) bool {
	select {
	case <-p.done:
		return p.run != nil || p.err != nil
	case <-ctx.Done():
		return false
	}
}
