// Package results keeps the rows of recent queries in bounded memory, so that a repeated question
// and the later pages of an answer need not run them again. Begin with [Cache.Verified].
package results

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"sb/lib/cli/batch"
	"sb/lib/query"
	"sb/lib/serve/envelope"
	"sb/lib/source"
)

const (
	// MaxBytes bounds the rows of all runs, and maxRunBytes those of one.
	MaxBytes, maxRunBytes = 32 << 20, 8 << 20
	// maxRuns bounds their number, since the collector has to go through each however small it is.
	maxRuns = 4096
	// PagesLast is how long a run's later pages are given, whatever has changed since.
	PagesLast = 15 * time.Minute
	// maxMisses is how often in a row the database is asked in vain before it is taken to be busy.
	maxMisses = 3
)

// A Run is what one execution of a query gave. Nothing may change it once it is kept.
type Run struct {
	// The rows have been screened, and Masked holds the shapes that were masked in them.
	*source.Result
	Masked []string
	// Time is the last moment at which they are known to have been true.
	Time time.Time
	// IsCut is set if [Cache.Keep] has dropped the last rows.
	IsCut bool
	// size is about what it takes in memory.
	size int

	// These are guarded by the cache's lock.
	coverage coverage
	digest   string
}

// fit measures the rows, and keeps as many as a cache has room for, and at least one.
func (r *Run) fit() {
	const runOverhead, rowOverhead, cellOverhead = 512, 32, 32
	r.size = runOverhead
	for i, row := range r.Rows {
		size := rowOverhead + cellOverhead*len(row)
		for _, cell := range row {
			if cell != nil {
				size += len(*cell)
			}
		}
		if r.size+size > maxRunBytes && i > 0 {
			r.Rows, r.IsCut = slices.Clone(r.Rows[:i]), true
			return
		}
		r.size += size
	}
}

// coverage says whether the database's version covers all that a run read.
type coverage int

const (
	unknown coverage = iota
	covered
	uncovered
)

// A Key names a query as one role runs it.
type Key struct {
	Role  string
	Query query.Key
	// digest is set on the key of a run that is kept for its pages, beside the query's latest.
	digest string
}

// A Cache holds runs under one catalog and policy, and drops the least recently used. It is safe
// for concurrent use.
type Cache struct {
	mu    sync.Mutex
	runs  *simplelru.LRU[Key, *Run]
	bytes int
	// misses counts the times since the last reuse that the database was asked, and had changed.
	misses int
	// probes ask for the database's version.
	probes batch.Queue[struct{}, source.Version]
}

// NewCache returns an empty one.
func NewCache() *Cache {
	c := new(Cache)
	c.runs, _ = simplelru.NewLRU(maxRuns, func(_ Key, r *Run) { c.bytes -= r.size }) // it fails only for a size of 0
	return c
}

// Latest returns the last run of a query if it began within maxAge, or else nil.
func (c *Cache) Latest(key Key, maxAge time.Duration) *Run {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r, ok := c.runs.Get(key); ok && time.Now().Round(0).Sub(r.Time) < maxAge { // by the wall clock, which counts a laptop's sleep
		return r
	}
	return nil
}

// Verified returns the last run of a query if the database shows that a new one would give the same
// rows, or else nil. That takes a round trip, which a busy database is spared. It fails only
// if the database cannot be reached.
func (c *Cache) Verified(ctx context.Context, db *source.DB, key Key, q query.Query, timeout time.Duration) (*Run, error) {
	c.mu.Lock()
	r, ok := c.runs.Get(key)
	if !ok || q.ReadsTime || r.coverage == uncovered || c.misses >= maxMisses {
		c.mu.Unlock()
		return nil, nil
	}
	covers := r.coverage == covered
	c.mu.Unlock()

	asked := time.Now()
	var now source.Version
	var err error
	if covers {
		now, err = c.probes.Do(ctx, func([]struct{}) (source.Version, error) {
			v, _, err := db.Version(context.WithoutCancel(ctx), timeout, nil)
			return v, err
		})
	} else {
		now, covers, err = db.Version(ctx, timeout, q.Tables)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch failure, failed := errors.AsType[*source.Error](err); {
	case failed && failure.Kind == envelope.SourceUnavailable:
		return nil, err
	case err != nil: // as when a table is gone, which the query will explain
		return nil, nil
	case !now.IsSame(r.Version, q.ReadsDate):
		c.misses++
		return nil, nil
	case !covers:
		r.coverage = uncovered
		return nil, nil
	}
	renewed := *r
	renewed.Time, renewed.coverage, c.misses = asked, covered, 0
	c.add(key, &renewed)
	return &renewed, nil
}

// Keep makes a new run the last of its query, with as many of its rows as fit.
func (c *Cache) Keep(key Key, r *Run) {
	r.fit()
	c.mu.Lock()
	defer c.mu.Unlock()
	if last, ok := c.runs.Peek(key); ok && r.Version.IsSame(last.Version, false) {
		r.coverage, c.misses = last.coverage, 0 // the database has gone quiet
	}
	c.add(key, r)
}

// KeepPages keeps a run for [Cache.Pages], and returns its digest, which it computes only once.
func (c *Cache) KeepPages(key Key, r *Run, digest func(rows [][]*string) string) string {
	c.mu.Lock()
	key.digest = r.digest
	c.mu.Unlock()
	if key.digest == "" {
		key.digest = digest(r.Rows)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	r.digest = key.digest
	c.add(key, r)
	return key.digest
}

// Pages returns the run of a query that has this digest, or nil.
func (c *Cache) Pages(key Key, digest string) *Run {
	if digest == "" {
		return nil
	}
	key.digest = digest
	return c.Latest(key, PagesLast)
}

func (c *Cache) add(key Key, r *Run) {
	c.runs.Remove(key)
	if r.size > maxRunBytes {
		return
	}
	c.runs.Add(key, r)
	for c.bytes += r.size; c.bytes > MaxBytes; {
		c.runs.RemoveOldest()
	}
}
