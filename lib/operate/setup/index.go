package setup

import (
	"context"
	"errors"
	"strings"

	"golang.org/x/sync/errgroup"

	"sb/lib/cli/sibling"
	"sb/lib/cli/text"
	"sb/lib/draft/llm"
	"sb/lib/index"
	"sb/lib/index/describe"
)

// indexAndDraft does all that comes before the confirmation.
func (r *run) indexAndDraft(ctx context.Context) (*plan, error) {
	stages := &index.Pipeline{Programs: sibling.Runner{Stderr: r.std.Err}, Store: r.store, Schemas: r.Schemas, Exclude: r.Exclude, ModelDir: r.ModelDir}
	before, err := r.store.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	r.earlier = before.Catalog
	if !r.SkipIndex {
		if err := stages.Index(ctx, r.Connection); err != nil {
			return nil, err
		}
	}
	if err := r.refresh(ctx); err != nil {
		return nil, err
	}
	r.showIndex()
	if err := r.askAboutContact(ctx); err != nil {
		return nil, err
	}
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
	if !r.NoEmbed {
		both.Go(func() error { return stages.Embed(ctx) })
	}
	err = both.Wait()
	return p, err
}

func (r *run) showIndex() {
	cat, columns := r.view.Catalog, 0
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
	cat := r.view.Catalog
	if _, err := describe.Tables(ctx, r.claude, cat, nil, r.view.Guard); r.deferUnfinished(err) != nil {
		return err
	}
	_, err := r.store.Load(context.WithoutCancel(ctx), cat)
	return err
}

// deferUnfinished returns any error but that of unfinished work, which it remembers.
func (r *run) deferUnfinished(err error) error {
	if errors.Is(err, llm.ErrUnfinished) {
		r.unfinished = err
		return nil
	}
	return err
}
