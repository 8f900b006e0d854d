// Package index runs the stages of indexing in one process, as
// sb-introspect | sb-tag | sb-embed | sb-store would in four.
package index

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"

	"sb/lib/catalog"
	"sb/lib/cli"
	"sb/lib/index/introspect"
	"sb/lib/index/tagger"
	"sb/lib/model/defs"
	"sb/lib/search/embed"
	"sb/lib/source"
	"sb/lib/store"
)

// A Pipeline fills a store. Vectors are a step of their own, so that the store
// can be served while the model downloads.
type Pipeline struct {
	Store *store.Store
	// Schemas, if set, replaces the globs of the store's last index. Exclude adds
	// to them, and an empty glob clears them. So a forgotten flag exposes no table.
	Schemas, Exclude []string
	// ModelDir is a folder with the model, to use in place of the hub.
	ModelDir string
	// Progress, if it is a terminal, gets progress bars.
	Progress io.Writer
	Notef    func(format string, a ...any)

	// Catalog is what Index stored.
	Catalog *catalog.Catalog

	encoder atomic.Pointer[embed.Encoder]
}

// Index reads the database, tags its columns and stores them.
func (p *Pipeline) Index(ctx context.Context, db *source.DB) error {
	opts, err := p.options(ctx)
	if err != nil {
		return err
	}
	bar := cli.NewProgress(p.Progress, "sampling")
	opts.Progress, opts.Note = bar.Set, func(note string) { p.Notef("%s", note) }
	cat, err := introspect.Run(ctx, db, opts)
	if bar.Close(); err != nil {
		return err
	}
	tagger.Tag(cat)
	report, err := p.Store.Load(ctx, cat)
	if err != nil {
		return err
	}
	p.Catalog = cat
	p.warn(report.Warnings)
	return nil
}

func (p *Pipeline) options(ctx context.Context) (opts introspect.Options, err error) {
	last, err := p.Store.Snapshot(ctx)
	if err != nil {
		return opts, err
	}
	if last.Catalog != nil && last.Catalog.Source.Scope != nil {
		scope := last.Catalog.Source.Scope
		opts = introspect.Options{Schemas: scope.Schemas, Exclude: scope.Exclude, NoSample: scope.NoSample}
	}
	if p.Schemas != nil {
		opts.Schemas = p.Schemas
	}
	for _, glob := range p.Exclude {
		if glob == "" {
			opts.Exclude = nil
		} else if !slices.Contains(opts.Exclude, glob) {
			opts.Exclude = append(opts.Exclude, glob)
		}
	}
	return opts, nil
}

// Apply applies the definitions in a folder, if there is one.
func (p *Pipeline) Apply(ctx context.Context, dir string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	set, err := defs.Read(dir)
	if set == nil { // with a set, Apply reports these faults among its own
		return err
	}
	report, err := p.Store.Apply(ctx, set, store.ApplyOptions{})
	p.warn(report.Warnings)
	return err
}

func (p *Pipeline) warn(warnings []string) {
	for _, w := range warnings {
		p.Notef("%s", w)
	}
}
