package tools

import (
	"context"
	"errors"
	"sync"
	"time"

	"sb/lib/query"
	"sb/lib/serve/envelope"
	"sb/lib/source"
)

// The limits on reading values for their own sake, which is never worth a wait.
const (
	peekTimeout = 750 * time.Millisecond
	keepValues  = 10 * time.Minute
	keepFailure = 20 * time.Second
	maxCached   = 2000
)

// A valueCache keeps what was made from such reads, by their SQL and its values, among which are
// a tenant's claims. Each role has its own. It is in memory only, and ends with the policy that allowed them.
type valueCache struct {
	mu      sync.Mutex
	entries map[query.Key]cacheEntry
}

type cacheEntry struct {
	value   any
	caveats caveats
	expires time.Time
}

// peek runs a small query under a short time limit.
func (c *call) peek(ctx context.Context, q query.Query) ([][]*string, error) {
	ctx, cancel := context.WithTimeout(ctx, peekTimeout+peekTimeout/2) // the rest is for connecting
	defer cancel()
	result, masked, err := c.read(ctx, q, peekTimeout)
	c.caveats.add(caveats{maskedShapes: masked})
	if failure, ok := errors.AsType[*source.Error](err); ok && failure.Kind == envelope.SchemaDrift {
		c.service.Logf("%s: %v", c.entry.Tool, source.Explain(err))
		c.caveats.drift = err
	}
	if err != nil {
		return nil, err
	}
	return result.Rows, nil
}

// cached returns what digest makes of a peek, or the zero T if the database is
// away or slow.
func cached[T any](ctx context.Context, c *call, q query.Query, digest func(rows [][]*string) T) T {
	return cachedOrRetried(ctx, c, q, keepFailure, digest)
}

// cachedOrRetried is like cached, and tries a peek that failed again only after a pause.
func cachedOrRetried[T any](ctx context.Context, c *call, q query.Query, pause time.Duration, digest func(rows [][]*string) T) T {
	key := q.Key()
	entry := c.values.get(key)
	if !time.Now().Before(entry.expires) {
		alone := *c // so that the caveats of this read can be kept with it
		alone.caveats = caveats{}
		rows, err := alone.peek(ctx, q)
		switch {
		case err == nil:
			entry = cacheEntry{digest(rows), alone.caveats, time.Now().Add(keepValues)}
		case alone.caveats.drift != nil:
			entry = cacheEntry{nil, alone.caveats, time.Now().Add(keepFailure)}
		case ctx.Err() == nil: // or else the failure says nothing of the database
			entry.expires = time.Now().Add(pause)
		}
		c.values.put(key, entry)
	}
	c.caveats.add(entry.caveats)
	value, _ := entry.value.(T)
	return value
}

func (cache *valueCache) get(key query.Key) cacheEntry {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	return cache.entries[key]
}

func (cache *valueCache) put(key query.Key, entry cacheEntry) {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.entries == nil || len(cache.entries) >= maxCached {
		cache.entries = map[query.Key]cacheEntry{}
	}
	cache.entries[key] = entry
}
