package dashboard

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	"sb/lib/audit"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/store"
)

// contents are a snapshot with what is worked out from it. Without a catalog
// they hold nothing else.
type contents struct {
	*store.Snapshot
	Model *model.Model

	origin                   audit.Hash // of the log's first row, which tells one store from another
	entities, joins, metrics definitions
	graph                    *graph
}

// A view is the store under the policy in force. It does not change.
type view struct {
	*contents
	// Version differs whenever the store or the policy file does.
	Version string
	// Policy is nil without a catalog, and with a PolicyErr.
	Policy    *policyView
	PolicyErr error
}

// views keeps the latest view.
type views struct {
	mu   sync.Mutex
	last *view
}

// current returns the view of this moment, and reads again only what changed.
func (vs *views) current(ctx context.Context, r *readers, opts Options) (*view, error) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	c, err := vs.contents(ctx, r)
	if err != nil {
		return nil, err
	}
	path := cmp.Or(opts.PolicyPath, store.PolicyPath(opts.StorePath))
	file, err := store.ReadPolicy(path)
	version := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%s %d %t %v %s", c.origin, c.Generation, file == nil, err, file)))
	if vs.last != nil && vs.last.Version == version {
		return vs.last, nil
	}
	v := &view{contents: c, Version: version, PolicyErr: err}
	if err == nil && c.Catalog != nil {
		var guard *policy.Guard
		if guard, v.PolicyErr = c.Guard(file, path, opts.Rules); v.PolicyErr == nil {
			v.Policy = newPolicy(c.Catalog, guard)
		}
	}
	vs.last = v
	return v, nil
}

func (vs *views) contents(ctx context.Context, r *readers) (*contents, error) {
	generation, err := r.store.Generation(ctx)
	if err != nil {
		return nil, err
	}
	first, err := r.log.Get(ctx, 1)
	if err != nil && !errors.Is(err, audit.ErrNoRow) {
		return nil, err
	}
	if vs.last != nil && vs.last.Generation == generation && vs.last.origin == first.ChainHash {
		return vs.last.contents, nil
	}
	snapshot, err := r.store.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	c := &contents{Snapshot: snapshot, origin: first.ChainHash}
	if c.Catalog != nil {
		c.Model = model.New(c.Catalog, c.Definitions)
		c.entities, c.joins, c.metrics = listEntities(c), listJoins(c), listMetrics(c)
		c.graph = newGraph(c.Model)
	}
	return c, nil
}
