package index

import (
	"context"
	"errors"

	"sb/lib/cli"
	"sb/lib/search/embed"
	"sb/lib/search/hub"
)

// Encoder returns the model, which it loads once, or nil if that would take a
// download. It may be called while the stages run.
func (p *Pipeline) Encoder() (*embed.Encoder, error) {
	if e := p.encoder.Load(); e != nil {
		return e, nil
	}
	dir, here := p.ModelDir, true
	if dir == "" {
		dir, here = hub.CachedModel()
	}
	if !here {
		return nil, nil
	}
	e, err := embed.Load(dir)
	p.encoder.Store(e)
	return e, err
}

// fetch is like Encoder, but first downloads what is missing or damaged.
func (p *Pipeline) fetch(ctx context.Context) (*embed.Encoder, error) {
	if p.ModelDir == "" {
		if _, err := hub.Model(ctx, p.Progress); err != nil {
			return nil, err
		}
	}
	e, err := p.Encoder()
	if e == nil && err == nil {
		err = errors.New("the model has gone from the cache")
	}
	return e, err
}

// Embed stores a vector for each indexed table that has none yet. A model that
// cannot be downloaded costs the vectors, and is no error.
func (p *Pipeline) Embed(ctx context.Context) error {
	if p.Catalog == nil {
		return nil
	}
	stored, err := p.Store.Snapshot(ctx)
	if err != nil {
		return err
	}
	bar := cli.NewProgress(p.Progress, "embedding")
	defer bar.Close()
	changed := false
	load := func() (*embed.Encoder, error) {
		changed = true
		return p.fetch(ctx)
	}
	err = embed.Tables(ctx, stored.Catalog, nil, load, bar.Set)
	if _, cached := hub.CachedModel(); !changed && !cached {
		_, err = p.fetch(ctx) // questions need it too
	}
	if err != nil && p.ModelDir == "" && ctx.Err() == nil {
		p.Notef("search will go by keywords alone: %v", err)
		return nil
	}
	if err != nil || !changed {
		return err
	}
	// A download takes long enough for another process to load a newer catalog.
	now, err := p.Store.Snapshot(ctx)
	if err != nil {
		return err
	}
	if err := embed.Tables(ctx, now.Catalog, stored.Catalog, load, nil); err != nil {
		return err
	}
	_, err = p.Store.Load(ctx, now.Catalog)
	return err
}
