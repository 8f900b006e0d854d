package setup

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"sb/lib/catalog"
	"sb/lib/describe"
	"sb/lib/introspect"
	"sb/lib/llm"
	"sb/lib/pipeline"
	"sb/lib/text"
)

// indexAndDraft does all that comes before the confirmation.
func (r *run) indexAndDraft(ctx context.Context) (*plan, error) {
	stages := &pipeline.Pipeline{Store: r.store, ModelDir: r.ModelDir, Progress: r.std.Err, Notef: r.std.Notef}
	if !r.SkipIndex {
		if err := r.index(ctx, stages); err != nil {
			return nil, err
		}
	}
	if err := r.refresh(ctx); err != nil {
		return nil, err
	}
	r.showIndex()
	if r.Enrich {
		if err := r.describe(ctx); err != nil {
			return nil, err
		}
	}
	// Vectors take the longest, and drafts do not depend on them.
	var p *plan
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() (err error) {
		p, err = r.plan(ctx)
		return err
	})
	if stages.Catalog = r.snapshot.Catalog; !r.NoEmbed {
		both.Go(func() error { return stages.Embed(ctx) })
	}
	err := both.Wait()
	return p, err
}

// index keeps to the scope of the last run, so that a forgotten flag exposes no table.
func (r *run) index(ctx context.Context, stages *pipeline.Pipeline) error {
	last, err := r.store.Snapshot(ctx)
	if err != nil {
		return err
	}
	var scope catalog.Scope
	if last.Catalog != nil && last.Catalog.Source.Scope != nil {
		scope = *last.Catalog.Source.Scope
	}
	if r.Schemas != nil {
		scope.Schemas = r.Schemas
	}
	for _, glob := range r.Exclude {
		if glob == "" {
			scope.Exclude = nil
		} else if !slices.Contains(scope.Exclude, glob) {
			scope.Exclude = append(scope.Exclude, glob)
		}
	}
	stages.Options = introspect.Options{Schemas: scope.Schemas, Exclude: scope.Exclude, NoSample: scope.NoSample}
	return stages.Index(ctx, r.db)
}

func (r *run) showIndex() {
	cat, columns := r.snapshot.Catalog, 0
	for _, t := range cat.Tables {
		columns += len(t.Columns)
	}
	r.step("Index", "%s and %s, in %s", text.Count(len(cat.Tables), "table"), text.Count(columns, "column"), r.StorePath)
	if scope := cat.Source.Scope; scope != nil && scope.Schemas != nil {
		r.step("", "only the schemas %s", strings.Join(scope.Schemas, ", "))
	}
	if scope := cat.Source.Scope; scope != nil && scope.Exclude != nil {
		r.step("", "leaving out %s", strings.Join(scope.Exclude, ", "))
	}
}

// describe stores Claude's descriptions, even if it could not finish them.
func (r *run) describe(ctx context.Context) error {
	cat := r.snapshot.Catalog
	if _, err := describe.Tables(ctx, r.claude, cat, nil, r.guard); r.putUpWith(err) != nil {
		return err
	}
	_, err := r.store.Load(context.WithoutCancel(ctx), cat)
	return err
}

// putUpWith returns any error but that of unfinished work, which it remembers.
func (r *run) putUpWith(err error) error {
	if errors.Is(err, llm.ErrUnfinished) {
		r.unfinished = err
		return nil
	}
	return err
}
