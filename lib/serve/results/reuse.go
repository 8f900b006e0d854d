package results

import (
	"context"
	"errors"
	"time"

	"sb/lib/query"
	"sb/lib/serve/envelope"
	"sb/lib/source"
)

// maxMisses is how often in a row the database is found to have changed before it is taken to be busy.
const maxMisses = 3

// A Request asks for the rows of a query.
type Request struct {
	Key   Key
	Query query.Query
	// Source returns the database, and Timeout limits what is asked of it.
	Source  func() (*source.DB, error)
	Timeout time.Duration
	// MaxAge is how long ago a run may have begun, for its rows to be given without proof.
	MaxAge time.Duration
	// Execute runs the query.
	Execute func() (*Run, error)
}

// A pending is a run that is under way.
type pending struct {
	began time.Time
	// version is the last that the database had given by then.
	version source.Version
	// done is closed once there is a run, or it has failed.
	done chan struct{}
	run  *Run
}

// Get returns the last run of a query if that will do, or else one that is under way, or else a new one.
// A run is dated if only its age allows it. Any other has the rows that a new one would give.
func (c *Cache) Get(ctx context.Context, req Request) (_ *Run, isDated bool, _ error) {
	c.mu.Lock()
	other := c.pending[req.Key] // first, since it may end meanwhile
	c.mu.Unlock()
	if r := c.latest(req.Key, req.MaxAge); r != nil {
		return r, true, nil
	}
	if r, err := c.verified(ctx, req); r != nil || err != nil {
		return r, false, err
	}
	own := &pending{done: make(chan struct{})}
	defer c.end(req.Key, own)
	if r, isDated, err := c.shared(ctx, req, own, other); r != nil || err != nil {
		return r, isDated, err
	}
	r, err := req.Execute()
	if err != nil {
		return nil, false, err
	}
	c.keep(req.Key, r)
	own.run = r
	return r, false, nil
}

// verified returns the last run of a query if the database shows that a new one would give the same
// rows, or else nil.
func (c *Cache) verified(ctx context.Context, req Request) (*Run, error) {
	c.mu.Lock()
	r, ok := c.runs.Get(req.Key)
	if !ok || r.coverage == uncovered {
		c.mu.Unlock()
		return nil, nil
	}
	isCovered := r.coverage == covered
	c.mu.Unlock()

	asked := time.Now()
	now, covers, err := c.ask(ctx, req, isCovered)
	if !now.IsSame(r.Version, req.Query.ReadsDate) {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !covers {
		r.coverage = uncovered
		return nil, nil
	}
	renewed := *r
	renewed.Time, renewed.coverage, c.misses = asked, covered, 0
	c.add(req.Key, &renewed)
	return &renewed, nil
}

// shared waits for a run that is under way, if that is recent enough or nothing has been committed since it began.
// Where it returns none the caller must run the query, and others may be waiting for own.
func (c *Cache) shared(ctx context.Context, req Request, own, other *pending) (_ *Run, isDated bool, _ error) {
	switch other = c.begin(req.Key, own, other, func(*pending) bool { return true }); {
	case other == nil:
		return nil, false, nil
	case time.Since(other.began) < req.MaxAge:
		return other.await(ctx), true, nil
	case req.Query.IsLight: // asking would take as long
		return nil, false, nil
	}
	now, covers, err := c.ask(ctx, req, false)
	if err != nil {
		return nil, false, err
	}
	isNow := func(v source.Version) bool { return covers && now.IsSame(v, req.Query.ReadsDate) }
	if other = c.begin(req.Key, own, other, func(p *pending) bool { return isNow(p.version) }); other != nil {
		if r := other.await(ctx); r != nil && isNow(r.Version) {
			return r, false, nil
		}
	}
	return nil, false, nil
}

// begin makes own the pending run of a query, unless an earlier one or the present one will do. It then returns that.
func (c *Cache) begin(key Key, own, earlier *pending, willDo func(*pending) bool) *pending {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, other := range []*pending{earlier, c.pending[key]} {
		if other != nil && willDo(other) {
			return other
		}
	}
	own.began, own.version, c.pending[key] = time.Now().Round(0), c.seen, own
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

// await returns nil if the run fails, or ctx ends first.
func (p *pending) await(ctx context.Context) *Run {
	select {
	case <-p.done:
		return p.run
	case <-ctx.Done():
		return nil
	}
}

// ask returns the database's version, and whether that covers all that the query reads, unless that is known.
// It spares a busy database the round trip, and then returns the zero Version. It fails only if the database
// cannot be reached.
func (c *Cache) ask(ctx context.Context, req Request, isCovered bool) (now source.Version, covers bool, _ error) {
	c.mu.Lock()
	isBusy := c.misses >= maxMisses
	c.mu.Unlock()
	if isBusy || req.Query.ReadsTime {
		return now, false, nil
	}
	db, err := req.Source()
	if err != nil {
		return now, false, err
	}
	if covers = isCovered; covers {
		now, err = c.probes.Do(ctx, func([]struct{}) (source.Version, error) {
			v, _, err := db.Version(context.WithoutCancel(ctx), req.Timeout, nil)
			return v, err
		})
	} else {
		now, covers, err = db.Version(ctx, req.Timeout, req.Query.Tables)
	}
	switch failure, failed := errors.AsType[*source.Error](err); {
	case failed && failure.Kind == envelope.SourceUnavailable:
		return source.Version{}, false, err
	case err != nil: // as when a table is gone, which the query will explain
		return source.Version{}, false, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !now.IsSame(c.seen, false) {
		c.misses++
	}
	c.seen = now
	return now, covers, nil
}
