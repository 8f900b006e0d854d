package dashboard

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"sb/lib/audit"
	"sb/lib/store"
)

// A view is the store under the policy in force, with what is worked out from
// it. It does not change.
type view struct {
	*store.View
	listings
	// Version differs whenever the store or the policy file does.
	Version string
	// Policy is nil without a catalog, and with a PolicyErr.
	Policy    *policyView
	PolicyErr error

	// These two need a catalog, and are worked out when a page first needs them.
	metricFaults func() []store.MetricFault
	metrics      func() definitions
	// flags make a command find this store and its policy from any folder.
	flags  []string
	origin audit.Hash // of the oldest row in the store's own log, which tells one store from another
}

// listings are what is worked out from the model alone. Without a catalog they
// are empty.
type listings struct {
	entities, joins definitions
	graph           *graph
}

func (o Options) commandFlags() []string {
	absolute := func(path string) string {
		if abs, err := filepath.Abs(path); err == nil && path != "" {
			return abs
		}
		return path
	}
	o.PolicyPath = absolute(o.PolicyPath)
	return o.Flags(absolute(o.StorePath))
}

// views keeps the latest view.
type views struct {
	mu   sync.Mutex
	last *view
}

func originOf(ctx context.Context, s *store.Store) (audit.Hash, error) {
	log, err := s.Log().Reader(ctx)
	if err != nil {
		return audit.Hash{}, err
	}
	oldest, err := log.After(ctx, 0, 1)
	if len(oldest) == 0 {
		return audit.Hash{}, err
	}
	return oldest[0].ChainHash, nil
}

// current returns the view of this moment, and reads again only what changed.
func (vs *views) current(ctx context.Context, r *readers, opts Options) (*view, error) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	origin, err := originOf(ctx, r.store)
	if err != nil {
		return nil, err
	}
	var last *store.View
	if vs.last != nil && vs.last.origin == origin {
		last = vs.last.View
	}
	now, err := r.store.View(ctx, opts.PolicyOptions, last)
	if now == nil {
		return nil, err
	}
	if now == last {
		return vs.last, nil
	}
	v := &view{View: now, flags: opts.commandFlags(), origin: origin}
	v.Version = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, v.origin, now.Generation, now.PolicyVersion())))
	if err == nil {
		v.Policy = newPolicy(now)
	} else if !errors.Is(err, store.ErrNoCatalog) {
		v.PolicyErr = err
	}
	if last != nil && last.Model == now.Model {
		v.listings = vs.last.listings
	} else if now.Model != nil {
		v.listings = listings{listEntities(now), listJoins(now), newGraph(now.Model)}
	}
	v.metricFaults, v.metrics = sync.OnceValue(now.MetricFaults), sync.OnceValue(v.listMetrics)
	vs.last = v
	return v, nil
}
