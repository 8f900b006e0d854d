package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"sb/lib/defs"
	"sb/lib/model"
	"sb/lib/semantic"
	"sb/lib/store"
	"sb/lib/text"
)

// A plan is what would be applied.
type plan struct {
	// set holds only what changes.
	set     *defs.Set
	changes []defs.Change
	// model is the store as it would then be.
	model *model.Model
	// notes tell of the drafts.
	notes []string
}

// plan writes the drafts, and works out what the folder would change. An
// operator's file may replace a stored definition. A draft may replace only its
// own earlier version, so that nothing applied from elsewhere is lost.
func (r *run) plan(ctx context.Context) (*plan, error) {
	_, before, err := r.compare()
	if err != nil {
		return nil, err
	}
	differed := map[defs.ID]bool{}
	for _, c := range before {
		differed[c.ID] = true
	}
	p := new(plan)
	drafts, err := r.writeDrafts(ctx, p)
	if err != nil {
		return nil, err
	}
	set, changes, err := r.compare()
	if err != nil {
		return nil, err
	}
	wanted := map[defs.ID]bool{}
	for _, c := range changes {
		current, isDraft := drafts[filepath.Clean(set.Locate(c.ID, "").File)]
		if c.Action != defs.Removed && (!isDraft || current && (c.Action == defs.Added || !differed[c.ID])) {
			wanted[c.ID], p.changes = true, append(p.changes, c)
		}
	}
	stored, next := r.snapshot.Definitions, new(semantic.Definitions)
	set.Entities, next.Entities = choose(set.Entities, stored.Entities, func(e *semantic.Entity) bool { return wanted[defs.ID{Kind: defs.Entity, Name: e.Name}] })
	set.Joins, next.Joins = choose(set.Joins, stored.Joins, func(j *semantic.Join) bool { return wanted[defs.ID{Kind: defs.Join, Name: j.Name}] })
	set.Metrics, next.Metrics = choose(set.Metrics, stored.Metrics, func(m *semantic.Metric) bool { return wanted[defs.ID{Kind: defs.Metric, Name: m.Name}] })
	defs.Sort(next)
	p.set, p.model = set, model.New(r.snapshot.Catalog, next)
	return p, nil
}

// choose returns the files that are wanted, and those with the stored
// definitions that they do not replace.
func choose[T any](files, stored []T, wanted func(T) bool) (chosen, all []T) {
	chosen = slices.DeleteFunc(files, func(d T) bool { return !wanted(d) })
	return chosen, append(slices.DeleteFunc(slices.Clone(stored), wanted), chosen...)
}

// compare reads the folder, which need not exist, and how it differs from the store.
func (r *run) compare() (*defs.Set, []defs.Change, error) {
	set, err := defs.Read(r.dir())
	if errors.Is(err, fs.ErrNotExist) {
		set, err = &defs.Set{Project: true}, nil
	}
	if err != nil {
		return nil, nil, fmt.Errorf("nothing was applied, since %s has faults\n%w", r.dir(), err)
	}
	changes, err := r.snapshot.Diff(set)
	return set, changes, err
}

// confirmed reports whether the plan may be applied. Where nobody can be asked,
// running the command confirms a first set-up, which serves no agent until a
// host is wired. To change what agents already reach takes --yes.
func (r *run) confirmed(ctx context.Context) (bool, error) {
	switch {
	case r.Yes:
		return true, nil
	case r.terminal != nil:
		return r.terminal.confirm(ctx, "Apply this?", true)
	}
	return r.firstSetUp(), nil
}

func (r *run) firstSetUp() bool {
	return len(r.snapshot.Definitions.Entities) == 0 && r.snapshot.Definitions.Policy == nil
}

func (r *run) apply(ctx context.Context, p *plan) error {
	if len(p.changes) == 0 {
		r.step("Applied", "nothing: there is no change to make")
		return nil
	}
	if yes, err := r.confirmed(ctx); err != nil {
		return err
	} else if !yes {
		return fmt.Errorf("not confirmed, so no definition was applied and no host was wired\nedit or delete any file in %s, then run sb-init again, on a terminal or with --yes", r.dir())
	}
	report, err := r.store.Apply(ctx, p.set, store.ApplyOptions{})
	if err != nil {
		return fmt.Errorf("nothing was applied\n%w", err)
	}
	r.step("Applied", "%s", text.Count(len(report.Changes), "definition"))
	return nil
}

func (r *run) export(ctx context.Context) error {
	if r.ExportDir == "" {
		return nil
	}
	if err := errors.Join(r.refresh(ctx), os.MkdirAll(r.ExportDir, 0o777)); err != nil {
		return err
	}
	present, err := defs.Read(r.ExportDir)
	if err == nil {
		present, err = present.Resolve(r.snapshot.Catalog)
	}
	var paths []string
	if err == nil {
		paths, err = defs.Export(r.ExportDir, defs.Files(r.snapshot.Definitions), present)
	}
	if err != nil {
		r.unfinished = errors.Join(r.unfinished, fmt.Errorf("--emit-yaml-dir: %w", err))
	} else {
		r.step("Exported", "%s, to %s", text.Count(len(paths), "file"), r.ExportDir)
	}
	return nil
}
