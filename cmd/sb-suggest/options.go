package main

import (
	"context"
	"os"
	"path/filepath"

	"sb/lib/catalog"
	"sb/lib/draft/suggest"
	"sb/lib/model/defs"
	"sb/lib/policy"
	"sb/lib/store"
)

// options gathers what is in force from the folder, and from the store if there is one.
func (c *command) options(ctx context.Context, cat *catalog.Catalog) (suggest.Options, error) {
	opts, err := suggest.Resume(c.dir, cat, c.origin())
	if err != nil {
		return opts, err
	}
	snapshot, err := store.ReadIfAny(ctx, *c.storePath)
	if err != nil {
		return opts, err
	}
	snapshot = snapshot.WithCatalog(cat)
	c.storedPolicy = snapshot.Definitions.Policy
	opts.AddStored(snapshot.Definitions)
	if c.only != "" {
		opts.Only(snapshot.Definitions, c.only)
	}

	view, err := snapshot.View(store.PolicyOptions{Rules: policy.Rules{Block: c.block}})
	// The folder need not be the one beside the store, and may have its own policy.
	own := filepath.Join(c.dir, defs.PolicyFile)
	if _, missing := os.Lstat(own); err == nil && missing == nil {
		view, err = snapshot.View(store.PolicyOptions{PolicyPath: own, Rules: policy.Rules{Block: view.Guard.Block}})
	}
	opts.Guard = view.Guard
	return opts, err
}
