package results

import (
	"context"
	"errors"
	"time"

	"sb/lib/query"
	"sb/lib/serve/envelope"
	"sb/lib/source"
)

// maxMisses is how often the database is found to have changed, with no reuse between, before it is taken to be busy.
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

// A lookup is a request that is being answered.
type lookup struct {
	Request
	cache   *Cache
	ctx     context.Context
	arrived time.Time
	// now is the database's version, once it has been asked.
	now      source.Version
	hasAsked bool
}

// Get returns the last run of a query if that will do, or else one that is under way, or else a new one.
// A run is dated if only its age allows it. Any other has the rows that a new one would give.
func (c *Cache) Get(ctx context.Context, req Request) (_ *Run, isDated bool, _ error) {
	l := &lookup{Request: req, cache: c, ctx: ctx, arrived: time.Now()}
	c.mu.Lock()
	other := c.pending[req.Key] // first, since it may end meanwhile
	c.mu.Unlock()
	if r := c.latest(req.Key, req.MaxAge); r != nil {
		return r, true, nil
	}
	if r, err := l.verified(); r != nil || err != nil {
		return r, false, err
	}
	return l.share(other)
}

// verified returns the last run if the database shows that a new one would give the same rows, or else nil.
func (l *lookup) verified() (*Run, error) {
	c := l.cache
	c.mu.Lock()
	r, ok := c.runs.Get(l.Key)
	c.mu.Unlock()
	if !ok {
		return nil, nil
	}
	if holds, err := l.isUnchangedSince(r.Version, r.coverage); !holds {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	renewed := *r
	renewed.Time = l.arrived
	c.add(l.Key, &renewed)
	return &renewed, nil
}

// isUnchangedSince reports whether all that the query reads is as it was at a version. That takes a round
// trip, which a busy database is spared. It fails only if the database cannot be reached.
func (l *lookup) isUnchangedSince(v source.Version, known *coverage) (bool, error) {
	if l.Query.ReadsTime || known.isRuledOut() || l.cache.isBusy() && !l.hasAsked {
		return false, nil
	}
	db, err := l.Source()
	if err != nil {
		return false, err
	}
	ctx := context.WithoutCancel(l.ctx) // since others may share the answers
	if !l.hasAsked {
		l.hasAsked = true
		l.now, err = l.cache.probes.Do(l.ctx, func([]struct{}) (source.Version, error) {
			asked := time.Now()
			now, _, err := db.Version(ctx, l.Timeout, nil)
			if err == nil {
				l.cache.countChange(now, asked)
			}
			return now, err
		})
	}
	holds := err == nil && l.now.IsSame(v, l.Query.ReadsDate)
	if holds {
		holds, err = known.find(l.ctx, func() (covers, isOfVersion bool, _ error) {
			now, covers, err := db.Version(ctx, l.Timeout, l.Query.Tables)
			return covers, now.IsSame(v, false), err
		})
	}
	if holds {
		l.cache.mu.Lock()
		defer l.cache.mu.Unlock()
		l.cache.misses = 0
	}
	if failure, ok := errors.AsType[*source.Error](err); ok && failure.Kind == envelope.SourceUnavailable {
		return false, err
	}
	return holds, nil // after any other failure, as when a table is gone, the query will explain
}

func (c *Cache) isBusy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.misses >= maxMisses
}

// countChange notes the version that the database gave when it was asked for one.
func (c *Cache) countChange(v source.Version, asked time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !v.IsSame(c.seen, false) {
		c.misses++
	}
	c.see(v, asked)
}

func (c *Cache) see(v source.Version, at time.Time) {
	if at.After(c.seenAt) {
		c.seen, c.seenAt = v, at
	}
}
