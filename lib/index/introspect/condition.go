package introspect

import (
	"slices"

	"sb/lib/catalog"
)

// gatherConditions gives a view the conditions of the views beneath it, and looks
// through the columns of those that are hidden.
func (r *reader) gatherConditions(view *relation, gathered map[*relation]bool, done map[*catalog.Column]bool) {
	if gathered[view] {
		return
	}
	gathered[view] = true
	var all []catalog.Condition
	for _, cond := range view.Conditions {
		if cond.By == catalog.ByLookup && (view.hidden() || !r.byName[cond.Relation()].listed) {
			cond.By = catalog.ByKey // no lineage in the stream leads to a tag of the key
		}
		sources := []catalog.ColumnID{cond.ColumnID}
		if rel := r.byName[cond.Relation()]; rel.hidden() {
			inner := rel.Column(cond.Column)
			r.lookThrough(inner, done)
			sources = inner.Lineage.Sources
			if d := inner.Lineage.Derivation; cond.By == catalog.ByValue && (d == catalog.Counted || d == catalog.Untraced) {
				cond.By = catalog.ByPresence
			}
		}
		for _, id := range sources {
			all = append(all, catalog.Condition{ColumnID: id, By: cond.By})
		}
	}
	for _, next := range inOrder(slices.Concat(view.reads, view.callsRead)) {
		r.gatherConditions(next, gathered, done)
		for _, cond := range next.Conditions {
			if cond.By == catalog.ByOrder && slices.ContainsFunc(view.Columns, isComputed) {
				cond.By = catalog.ByValue // a row number or an array can show the order
			}
			all = append(all, cond)
		}
	}
	seen := map[catalog.Condition]bool{}
	view.Conditions = slices.DeleteFunc(all, func(c catalog.Condition) bool {
		again := seen[c]
		seen[c] = true
		return again
	})
}

func isComputed(c *catalog.Column) bool {
	return c.Lineage != nil && c.Lineage.Derivation != catalog.Copied
}

// describeLeftOut gives a view what the catalog says of the columns that it draws
// on in tables that are not listed.
func (r *reader) describeLeftOut(view *relation) {
	var tables []*relation
	used := map[catalog.ColumnID]bool{}
	use := func(id catalog.ColumnID) {
		if rel := r.byName[id.Relation()]; !rel.listed && !used[id] {
			used[id], tables = true, append(tables, rel)
		}
	}
	for _, c := range view.Columns {
		for _, id := range c.Lineage.Sources {
			use(id)
		}
	}
	for _, cond := range view.Conditions {
		use(cond.ColumnID)
	}
	for _, rel := range inOrder(tables) {
		t := &catalog.Table{Relation: rel.Relation, Type: rel.Type, OfExtension: rel.internal}
		for _, c := range rel.Columns {
			if used[rel.ColumnID(c.Name)] {
				known := *c
				known.Default, known.Lineage = "", nil
				t.Columns = append(t.Columns, &known)
			}
		}
		view.LeftOut = append(view.LeftOut, t)
	}
}
