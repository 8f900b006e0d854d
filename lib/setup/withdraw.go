package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sb/lib/defs"
	"sb/lib/model"
	"sb/lib/semantic"
	"sb/lib/store"
)

// withdraw takes into the plan those of the removals whose drafts were deleted,
// unless the store has another version, or something that stays needs it.
func (p *plan) withdraw(removals []defs.Change, deleted map[defs.ID]bool) {
	gone := map[defs.ID]bool{}
	for _, c := range removals {
		if drafted, ok := deleted[c.ID]; drafted {
			gone[c.ID] = true
		} else if ok {
			p.notes = append(p.notes, fmt.Sprintf("kept %s, which differs from its deleted draft: sb-store apply --prune drops it", c.ID))
		}
	}
	if len(gone) == 0 {
		return
	}
	needs := dependencies(p.model)
	for again := true; again; { // what is kept has needs of its own
		again = false
		for _, n := range needs {
			if gone[n.on] && !gone[n.by] {
				delete(gone, n.on)
				again, p.notes = true, append(p.notes, fmt.Sprintf("kept %s, whose draft was deleted: %s needs it", n.on, n.by))
			}
		}
	}
	p.changes = append(p.changes, slices.DeleteFunc(removals, func(c defs.Change) bool { return !gone[c.ID] })...)
	p.next.Entities = slices.DeleteFunc(p.next.Entities, func(e *semantic.Entity) bool { return gone[defs.ID{Kind: defs.Entity, Name: e.Name}] })
	p.next.Joins = slices.DeleteFunc(p.next.Joins, func(j *semantic.Join) bool { return gone[defs.ID{Kind: defs.Join, Name: j.Name}] })
	p.next.Metrics = slices.DeleteFunc(p.next.Metrics, func(m *semantic.Metric) bool { return gone[defs.ID{Kind: defs.Metric, Name: m.Name}] })
	p.model = model.New(p.model.Catalog, p.next)
}

// A need is of one definition for another.
type need struct{ by, on defs.ID }

// dependencies lists what each definition names. A metric also needs the joins
// on its paths, since without one it could take another, and give another number.
func dependencies(m *model.Model) (needs []need) {
	var by defs.ID
	add := func(kind defs.Kind, name string) { needs = append(needs, need{by, defs.ID{Kind: kind, Name: name}}) }
	addEntity := func(name string) {
		if e := m.Entities.Get(name); e != nil {
			add(defs.Entity, e.Name)
		}
	}
	for _, j := range m.Joins.All {
		by = defs.ID{Kind: defs.Join, Name: j.Name}
		addEntity(j.Def.Source)
		addEntity(j.Def.Target)
	}
	for _, mt := range m.Metrics.All {
		by = defs.ID{Kind: defs.Metric, Name: mt.Name}
		if mt.Formula != nil {
			for name := range semantic.Names(mt.Formula) {
				if input := m.Metrics.Get(name); input != nil {
					add(defs.Metric, input.Name)
				}
			}
		}
		addEntity(mt.Def.Entity)
		fields := slices.Clone(mt.Splits)
		for _, f := range mt.Filters {
			fields = append(fields, f.Field)
		}
		if mt.Time != nil {
			fields = append(fields, *mt.Time)
		}
		for _, f := range fields {
			for _, name := range f.Path.Joins() {
				add(defs.Join, name)
			}
		}
	}
	return needs
}

// commit applies the plan. To remove anything, it has to name all that stays,
// so the store must still be as it was when the plan was shown.
func (r *run) commit(ctx context.Context, p *plan) (store.ApplyReport, error) {
	prune := slices.ContainsFunc(p.changes, func(c defs.Change) bool { return c.Action == defs.Removed })
	if prune {
		now, err := r.store.Snapshot(ctx)
		if err != nil {
			return store.ApplyReport{}, err
		}
		if defs.Diff(r.snapshot.Definitions, now.Definitions) != nil {
			return store.ApplyReport{}, errors.New("the store's definitions have changed meanwhile: run sb-init again")
		}
		p.set.Entities, p.set.Joins, p.set.Metrics = p.next.Entities, p.next.Joins, p.next.Metrics
		p.set.Kinds[defs.Entity], p.set.Kinds[defs.Join], p.set.Kinds[defs.Metric] = true, true, true
	}
	return r.store.Apply(ctx, p.set, store.ApplyOptions{Prune: prune})
}
