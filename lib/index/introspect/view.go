package introspect

import (
	"errors"
	"slices"

	"sb/lib/catalog"
	"sb/lib/index/sqlparse"
	"sb/lib/source"
)

// viewJobs reads each view's text, and keeps only its hash and its lineage.
func (r *reader) viewJobs() []job {
	var views []*relation
	for _, rel := range r.relations {
		if rel.needed && rel.IsView() {
			views = append(views, rel)
		}
	}
	return probe{
		expr: source.DefinitionSQL("oid.oid"),
		use: func(view *relation, definition string) {
			view.DefinitionHash = source.DefinitionHash(definition)
			if err := r.trace(view, definition); err != nil {
				r.lose(view, "views judged by all that they read", err)
			}
		},
		fail: func(view *relation, err *source.Error) {
			r.lose(view, "views not served until they are indexed again", err)
		},
	}.jobs(views, probeSize)
}

func (r *reader) trace(view *relation, definition string) error {
	query, err := sqlparse.Parse(definition)
	if err != nil {
		return err
	}
	trace, err := query.Trace(viewSchema{r})
	if err != nil {
		return err
	}
	if len(trace.Outputs) != len(view.Columns) {
		return errors.New("the SQL does not spell out its columns")
	}
	for i, c := range view.Columns {
		c.Lineage = &trace.Outputs[i]
	}
	view.Conditions = trace.Conditions
	view.Joins = slices.DeleteFunc(trace.Joins, func(pair [2]catalog.ColumnID) bool {
		return !r.byName[pair[0].Relation()].listed || !r.byName[pair[1].Relation()].listed
	})
	return nil
}

// viewSchema resolves the names in a definition, where only those of
// pg_catalog lack their schema.
type viewSchema struct{ *reader }

func (s viewSchema) Table(name catalog.Relation) *catalog.Table {
	if rel := s.byName[name]; rel != nil && rel.root().needed {
		return rel.root().Table
	}
	return nil
}

func (s viewSchema) Function(name catalog.Relation) (reads []*catalog.Table, mayRead bool) {
	if name.Schema == "" || name.Schema == "pg_catalog" {
		return nil, slices.Contains(dynamicWords, name.Name)
	}
	found := s.functions.reach(name.Name)
	for _, rel := range found.reads {
		reads = append(reads, rel.Table)
	}
	return reads, found.mayRead
}

// finishViews gives every column of a view a lineage, and looks through the
// views that are not listed, which no later stage could do.
func (r *reader) finishViews() {
	for _, rel := range r.relations {
		if rel.needed && rel.IsView() {
			rel.widenUntraced()
		}
	}
	done, gathered := map[*catalog.Column]bool{}, map[*relation]bool{}
	for _, view := range r.relations {
		if !view.listed || !view.IsView() {
			continue
		}
		for _, c := range view.Columns {
			r.lookThrough(c, done)
		}
		r.gatherConditions(view, gathered, done)
		r.describeLeftOut(view)
		view.describeBeneath()
		for _, rel := range inOrder(view.visibleReads(map[*relation]bool{})) {
			view.Reads = append(view.Reads, rel.Relation)
		}
	}
}

// hidden reports whether rel is a view that the stream leaves out.
func (rel *relation) hidden() bool { return !rel.listed && rel.IsView() }

func (rel *relation) visibleReads(seen map[*relation]bool) []*relation {
	var reads []*relation
	for _, next := range rel.reads {
		switch {
		case !next.hidden():
			reads = append(reads, next)
		case !seen[next]:
			seen[next] = true
			reads = append(reads, next.visibleReads(seen)...)
		}
	}
	return reads
}

// describeBeneath gives a view the layouts of what it reads and the stream leaves out.
func (rel *relation) describeBeneath() {
	found, seen := []*relation{rel}, map[*relation]bool{}
	for i := 0; i < len(found); i++ {
		for _, next := range slices.Concat(found[i].reads, found[i].callsRead) {
			if !next.listed && !seen[next] {
				seen[next], found = true, append(found, next)
			}
		}
	}
	for _, next := range inOrder(found[1:]) {
		layout := next.Layout()
		if next.IsView() {
			layout.Columns = nil // its definition names them
		}
		rel.Beneath = append(rel.Beneath, layout)
	}
}

// maxSources bounds the untraced sources in one view's record.
const maxSources = 20_000

// widenUntraced makes all that a view reads a source of each column that was
// not traced. Past maxSources, a column names an earlier one that has them.
func (rel *relation) widenUntraced() {
	var all []catalog.ColumnID
	total := 0
	for _, c := range rel.Columns {
		if c.Lineage != nil && c.Lineage.Derivation != catalog.Untraced {
			continue
		}
		if total == 0 {
			all = columnsOf(inOrder(slices.Concat(rel.reads, rel.callsRead)))
		}
		if total == 0 && c.Lineage == nil { // nor is it known what chooses the rows
			for _, id := range all {
				rel.Conditions = append(rel.Conditions, catalog.Condition{ColumnID: id, By: catalog.ByPresence})
			}
		}
		c.Lineage = &catalog.Lineage{Derivation: catalog.Untraced, Sources: all}
		total += len(all)
		if total > maxSources && len(all) > 1 {
			all = []catalog.ColumnID{rel.ColumnID(c.Name)}
		}
	}
}

func columnsOf(relations []*relation) []catalog.ColumnID {
	var ids []catalog.ColumnID
	for _, rel := range relations {
		for _, c := range rel.Columns {
			ids = append(ids, rel.ColumnID(c.Name))
		}
	}
	return ids
}

// lookThrough replaces each source in a hidden view by that column's sources.
func (r *reader) lookThrough(c *catalog.Column, done map[*catalog.Column]bool) {
	if done[c] {
		return
	}
	done[c] = true
	l := catalog.Lineage{Derivation: c.Lineage.Derivation, Through: c.Lineage.Through}
	seen := map[catalog.ColumnID]bool{}
	for _, id := range c.Lineage.Sources {
		sources := []catalog.ColumnID{id}
		if rel := r.byName[id.Relation()]; rel.hidden() {
			inner := rel.Column(id.Column)
			r.lookThrough(inner, done)
			l.Derivation, sources = compose(l.Derivation, inner.Lineage)
		}
		for _, source := range sources {
			if !seen[source] {
				seen[source], l.Sources = true, append(l.Sources, source)
			}
		}
	}
	c.Lineage = &l
}

// compose returns what a derivation becomes when one of its sources is itself
// derived, and the sources that take that one's place.
func compose(outer catalog.Derivation, inner *catalog.Lineage) (catalog.Derivation, []catalog.ColumnID) {
	switch {
	case outer == catalog.Counted || inner.Derivation == catalog.Copied:
		return outer, inner.Sources
	case inner.Derivation == catalog.Untraced:
		outer = catalog.Untraced
	case outer == catalog.Copied:
		outer = catalog.Computed
	}
	if inner.Derivation == catalog.Counted {
		return outer, nil
	}
	return outer, inner.Sources
}
