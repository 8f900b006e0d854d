// Package results keeps the rows of recent queries in bounded memory, so that a repeated question
// and the later pages of an answer need not run them again. Begin with [Cache.Get].
package results

import (
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"sb/lib/cli/batch"
	"sb/lib/query"
	"sb/lib/source"
)

const (
	// MaxBytes bounds the rows of all runs, and maxRunBytes those of one.
	MaxBytes, maxRunBytes = 32 << 20, 8 << 20
	// maxRuns bounds their number, since the collector has to go through each however small it is.
	maxRuns = 4096
	// PagesLast is how long a run's later pages are given, whatever has changed since.
	PagesLast = 15 * time.Minute
)

// A Run is what one execution of a query gave. Nothing may change it once it is kept.
type Run struct {
	// The rows have been screened, and Masked holds the shapes that were masked in them.
	*source.Result
	Masked []string
	// Time is the last moment at which they are known to have been true.
	Time time.Time
	// IsCut is set if the last rows were dropped for their size.
	IsCut bool
	// size is about what it takes in memory.
	size int
	// coverage is of its version.
	coverage *coverage

	// digest is guarded by the cache's lock.
	digest string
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

// A Key names a query as one role runs it, for one tenant.
type Key struct {
	Role, Tenant string
	Query        query.Key
	// digest is set on the key of a run that is kept for its pages, beside the query's latest.
	digest string
}

// A Cache holds runs under one catalog and policy, and drops the least recently used. It is safe
// for concurrent use.
type Cache struct {
	mu    sync.Mutex
	runs  *simplelru.LRU[Key, *Run]
	bytes int
	// pending holds the last run to begin of each query that is running.
	pending map[Key]*pending
	// seen is the last version that the database gave. Misses counts the times since the last reuse
	// that it was asked, and gave another.
	seen   source.Version
	seenAt time.Time
	misses int
	// probes ask for the database's version.
	probes batch.Queue[struct{}, source.Version]
}

// NewCache returns an empty one.
func NewCache() *Cache {
	c := &Cache{pending: map[Key]*pending{}}
	c.runs, _ = simplelru.NewLRU(maxRuns, func(_ Key, r *Run) { c.bytes -= r.size }) // it fails only for a size of 0
	return c
}

// latest returns the last run of a query if it began within maxAge, or else nil.
func (c *Cache) latest(key Key, maxAge time.Duration) *Run {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r, ok := c.runs.Get(key); ok && time.Now().Round(0).Sub(r.Time) < maxAge { // by the wall clock, which counts a laptop's sleep
		return r
	}
	return nil
}

// keep makes a new run the last of its query, with as many of its rows as fit, unless a later one has ended first.
func (c *Cache) keep(key Key, r *Run) {
	r.fit()
	r.coverage = new(coverage)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.see(r.Version, r.Time)
	switch last, ok := c.runs.Peek(key); {
	case ok && last.Time.After(r.Time):
		return
	case ok && r.Version.IsSame(last.Version, false):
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
	return c.latest(key, PagesLast)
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
