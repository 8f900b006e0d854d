package source

import (
	"fmt"
	"iter"
	"slices"

	"sb/lib/catalog"
	"sb/lib/serve/envelope"
)

// Tagged is the part of a catalog that a query reads. A tag was given to what stood under a
// name when the database was indexed, and says nothing of whatever has taken the name since.
type Tagged struct {
	Catalog *catalog.Catalog
	// Tag returns a column's tag under the policy in force.
	Tag func(*catalog.Column) catalog.Tag
	// Tables are those that the query names, and Columns those of theirs that it reads.
	Tables  []*catalog.Table
	Columns []catalog.ColumnID
	// AllColumns stands for a list of them all.
	AllColumns bool
}

// A Change is why a table of the catalog is no longer the one that was tagged.
type Change struct {
	Kind  ChangeKind
	Table *catalog.Table
	// In is the table itself, or a relation beneath it, which may not be indexed.
	In catalog.Relation
	// Column is the column of In that has changed, if it is only one.
	Column string
}

// ChangeKind says what has changed.
type ChangeKind int

// The kinds of change.
const (
	Missing ChangeKind = iota + 1
	TableReplaced
	ViewReplaced
	ViewUnknown // its definition could not be read when it was indexed
	ColumnReplaced
	ColumnRetyped
)

// String says what has become of [Change.In], or of its column.
func (c Change) String() string {
	column := c.In.ColumnID(c.Column)
	switch c.Kind {
	case Missing:
		return fmt.Sprintf("%s is gone", c.In)
	case TableReplaced:
		return fmt.Sprintf("%s is not the table that was indexed, nor a copy of it", c.In)
	case ViewReplaced:
		return fmt.Sprintf("the view %s has changed since it was indexed", c.In)
	case ViewUnknown:
		return fmt.Sprintf("the query of the view %s could not be read when it was indexed", c.In)
	case ColumnReplaced:
		return fmt.Sprintf("%s is not the column that was indexed under that name", column)
	}
	return fmt.Sprintf("%s has another type than when it was indexed", column)
}

// failure words the change for an agent, who is not told what lies beneath a view.
func (c Change) failure() *Error {
	if c.In == c.Table.Relation {
		return &Error{Kind: envelope.SchemaDrift, text: c.String() + indexAgain}
	}
	what := fmt.Sprintf("something that the view %s reads has changed since it was indexed", c.Table.Relation)
	return &Error{Kind: envelope.SchemaDrift, text: what + indexAgain, Cause: c.String()}
}

// A dependency is a relation on which the tags of a table rest: the table itself, or one
// beneath it.
type dependency struct {
	catalog.Layout
	// indexed is nil for a relation that the catalog leaves out.
	indexed *catalog.Table
}

// hasGained reports whether a column has been added since. Now may be nil.
func (d dependency) hasGained(column string, now *liveRelation) bool {
	if now == nil || len(d.Columns) == 0 || now.byName[column] == (liveColumn{}) {
		return false
	}
	return !slices.ContainsFunc(d.Columns, func(c catalog.NumberedColumn) bool { return c.Name == column })
}

// dependencies returns those of a table, beginning with itself.
func dependencies(cat *catalog.Catalog, table *catalog.Table) []dependency {
	all, seen := []dependency{{table.Layout(), table}}, map[catalog.Relation]bool{table.Relation: true}
	add := func(layout catalog.Layout) {
		if seen[layout.Relation] {
			return
		}
		indexed := cat.Table(layout.Relation)
		if indexed != nil {
			layout = indexed.Layout()
		}
		seen[layout.Relation], all = true, append(all, dependency{layout, indexed})
	}
	for i := 0; i < len(all); i++ {
		view := all[i].indexed
		if view == nil || !view.IsView() {
			continue
		}
		for _, layout := range view.Beneath {
			add(layout)
		}
		for _, r := range view.Reads {
			add(catalog.Layout{Relation: r})
		}
		for id := range drawsOn(view) { // which tells of what its functions read
			if cat.Table(id.Relation()) != nil {
				add(catalog.Layout{Relation: id.Relation()})
			}
		}
	}
	return all
}

// drawsOn yields the columns from which a view's tags were derived.
func drawsOn(view *catalog.Table) iter.Seq[catalog.ColumnID] {
	return func(yield func(catalog.ColumnID) bool) {
		for _, c := range view.Columns {
			if c.Lineage != nil && slices.ContainsFunc(c.Lineage.Sources, func(id catalog.ColumnID) bool { return !yield(id) }) {
				return
			}
		}
		for _, condition := range view.Conditions {
			if !yield(condition.ColumnID) {
				return
			}
		}
	}
}

// change returns the first way in which a table's dependencies differ from the live database, or nil.
func (t Tagged) change(all []dependency, live liveRelations) *Change {
	table := all[0].indexed
	isAdded := func(column string) bool {
		return slices.ContainsFunc(all, func(d dependency) bool { return d.hasGained(column, live[d.Relation]) })
	}
	for _, d := range all {
		isRead := func(column string) bool {
			if d.indexed == table {
				return t.AllColumns || slices.Contains(t.Columns, table.ColumnID(column))
			}
			return isDrawnOn(d.ColumnID(column), all)
		}
		kind, column := Missing, ""
		if now := live[d.Relation]; now != nil {
			kind, column = t.compare(d, now, isRead, isAdded)
		} else if d.indexed != table {
			continue // so no view reads it any more
		}
		if kind != 0 {
			return &Change{kind, table, d.Relation, column}
		}
	}
	return nil
}

func isDrawnOn(column catalog.ColumnID, all []dependency) bool {
	for _, d := range all {
		if d.indexed == nil || !d.indexed.IsView() {
			continue
		}
		for id := range drawsOn(d.indexed) {
			if id == column {
				return true
			}
		}
	}
	return false
}
