package tools

import (
	"context"
	"sync"
	"time"

	"sb/lib/query"
	"sb/lib/source"
)

// The limits on reading values for their own sake, which is never worth a wait.
const (
	peekTimeout = 750 * time.Millisecond
	keepValues  = 10 * time.Minute
	keepFailure = 20 * time.Second
	maxCached   = 2000
)

// A valueCache keeps what was made from such reads, by their SQL. It is in
// memory only, and ends with the policy that allowed them.
type valueCache struct {
	mu      sync.Mutex
	entries map[string]cacheEntry
}

type cacheEntry struct {
	value   any
	expires time.Time
}

// peek runs a small query under a short time limit.
func (c *call) peek(ctx context.Context, q query.Query) ([][]*string, error) {
	ctx, cancel := context.WithTimeout(ctx, peekTimeout+peekTimeout/2) // the rest is for connecting
	defer cancel()
	result, err := c.read(ctx, SourceQuery(q, peekTimeout))
	if err != nil {
		return nil, err
	}
	return result.Rows, nil
}

// cached returns what digest makes of a peek, or the zero T if the database is
// away or slow.
func cached[T any](ctx context.Context, c *call, q query.Query, digest func(rows [][]*string) T) T {
	cache, key := &c.values, q.SQL+source.Array(q.Params)
	cache.mu.Lock()
	entry := cache.entries[key]
	cache.mu.Unlock()
	value, _ := entry.value.(T)
	if time.Now().Before(entry.expires) {
		return value
	}

	entry.expires = time.Now().Add(keepFailure)
	if rows, err := c.peek(ctx, q); err == nil {
		value = digest(rows)
		entry = cacheEntry{value, time.Now().Add(keepValues)}
	} else if ctx.Err() != nil { // which says nothing of the database
		return value
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.entries == nil || len(cache.entries) >= maxCached {
		cache.entries = map[string]cacheEntry{}
	}
	cache.entries[key] = entry
	return value
}
