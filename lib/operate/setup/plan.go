package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/store"
)

// A plan is what would be applied.
type plan struct {
	// set holds the files that change something.
	set     *defs.Set
	changes []defs.Change
	// withdrawn are the stored definitions whose drafts were deleted.
	withdrawn map[defs.ID]bool
	// next and model are the store as it would then be.
	next  *semantic.Definitions
	model *model.Model
	// notes tell of the drafts.
	notes  []string
	review review
}

// plan writes the drafts, and works out what the folder would change. An
// operator's file may replace a stored definition. A draft may replace only its
// own earlier version, so that nothing applied from elsewhere is lost.
func (r *run) plan(ctx context.Context) (*plan, error) {
	_, before, err := r.compare(ctx)
	if err != nil {
		return nil, err
	}
	differed := map[defs.ID]bool{}
	for _, c := range before {
		differed[c.ID] = true
	}
	p := new(plan)
	f, err := r.writeDrafts(ctx, p)
	if err == nil {
		err = r.writeContactAnswer()
	}
	if err != nil {
		return nil, err
	}
	set, changes, err := r.compare(ctx)
	if err != nil {
		return nil, err
	}
	var files, held []string
	var removals []defs.Change
	for _, c := range changes {
		file := filepath.Clean(set.Locate(c.ID, "").File)
		switch current, isDraft := f.drafts[file]; {
		case c.Action == defs.Removed:
			removals = append(removals, c)
		case isDraft && !current:
		case isDraft && c.Action == defs.Changed && differed[c.ID] && !f.deleted[c.ID]:
			held = append(held, c.Name)
		default:
			p.changes, files = append(p.changes, c), append(files, file)
		}
	}
	if held != nil {
		p.notes = append(p.notes, "kept as stored, though the draft differs: "+text.Few(held, 3), "sb-store diff shows how, and sb-store apply takes the drafts")
	}
	if err := p.load(r.view.Snapshot, files); err != nil {
		return nil, err
	}
	p.set.Waiting = append([]semantic.WaitingJoin{}, set.Waiting...) // nil would leave the stored list
	p.withdraw(removals, f.deleted)
	return p, nil
}

// load reads only the files that change something, so that no other's fault
// stands in the way.
func (p *plan) load(snapshot *store.Snapshot, files []string) (err error) {
	if p.set, err = defs.Read(slices.Compact(slices.Sorted(slices.Values(files)))...); err != nil {
		return err
	}
	stored := snapshot.Definitions
	p.next = &semantic.Definitions{
		Entities: firstOfEach(slices.Concat(p.set.Entities, stored.Entities), func(e *semantic.Entity) string { return e.Name }),
		Joins:    firstOfEach(slices.Concat(p.set.Joins, stored.Joins), func(j *semantic.Join) string { return j.Name }),
		Metrics:  firstOfEach(slices.Concat(p.set.Metrics, stored.Metrics), func(m *semantic.Metric) string { return m.Name }),
		Examples: firstOfEach(slices.Concat(p.set.Examples, stored.Examples), func(x *semantic.Examples) string { return x.Name }),
		Calendar: cmp.Or(p.set.Calendar, stored.Calendar),
	}
	p.model = model.New(snapshot.Catalog, p.next)
	return nil
}

// firstOfEach keeps the first definition of each name, and sorts them.
func firstOfEach[T any](list []T, name func(T) string) []T {
	slices.SortStableFunc(list, func(a, b T) int { return cmp.Compare(name(a), name(b)) })
	return slices.CompactFunc(list, func(a, b T) bool { return name(a) == name(b) })
}

// compare reads the folder, which need not exist, and how it differs from the store.
func (r *run) compare(ctx context.Context) (*defs.Set, []defs.Change, error) {
	set, err := defs.Read(r.dir())
	if errors.Is(err, fs.ErrNotExist) {
		set, err = &defs.Set{Project: true}, nil
	}
	if err != nil && set != nil {
		// The store never takes such a set, and adds what does not fit the catalog.
		_, err = r.store.Apply(ctx, set, store.ApplyOptions{})
	}
	if err != nil {
		return nil, nil, fmt.Errorf("nothing was applied, since %s has faults\n%w", r.dir(), err)
	}
	changes, err := r.view.Diff(set)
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
	return len(r.view.Definitions.Entities) == 0 && r.view.Definitions.Policy == nil
}

func (r *run) apply(ctx context.Context, p *plan) error {
	if len(p.changes) == 0 {
		r.step("Applied", "nothing: there is no change to make")
		_, err := r.store.Apply(ctx, p.set, store.ApplyOptions{}) // it notes which joins are waiting
		return err
	}
	if yes, err := r.confirmed(ctx); err != nil {
		return err
	} else if !yes {
		return fmt.Errorf("not confirmed, so no definition was applied and no host was wired\nedit or delete any file in %s, then run sb-init again, on a terminal or with --yes", r.dir())
	}
	report, err := r.store.Apply(ctx, p.set, store.ApplyOptions{Drop: p.withdrawn})
	if err != nil {
		return fmt.Errorf("nothing was applied\n%w", err)
	}
	r.step("Applied", "%s", text.Count(len(report.Changes), "definition"))
	for _, warning := range report.Warnings {
		r.step("", "warning: %s", warning)
	}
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
		present, err = present.Resolve(r.view.Catalog)
	}
	var paths []string
	if err == nil {
		paths, err = defs.Export(r.ExportDir, defs.Files(r.view.Definitions), present)
	}
	if err != nil {
		r.unfinished = errors.Join(r.unfinished, fmt.Errorf("--emit-yaml-dir: %w", err))
	} else {
		r.step("Exported", "%s, to %s", text.Count(len(paths), "file"), r.ExportDir)
	}
	return nil
}
