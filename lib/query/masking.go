package query

import (
	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/policy/screen"
	"sb/lib/query/bind"
	"sb/lib/query/expr"
)

// Masked tells of values that [Query.Screen] has masked.
type Masked struct {
	// Columns are those that the values were made from.
	Columns []catalog.ColumnID
	Shapes  []string
}

// Screen masks the texts in the query's rows that have the shape of personal data, where no tag
// foretold any. Rows must pass it before anybody sees them.
func (q Query) Screen(rows [][]*string) (all []Masked) {
	for at, ids := range q.screened {
		if ids == nil {
			continue
		}
		from := make([]*catalog.Column, len(ids))
		for i, id := range ids {
			from[i] = q.Catalog.Column(id)
		}
		if shapes := screen.Mask(q.Guard, rows, at, from); shapes != nil {
			all = append(all, Masked{ids, shapes})
		}
	}
	return all
}

// screenedSources adds the screened columns whose text can show in an expression's value.
func (q *Compiled) screenedSources(found []catalog.ColumnID, e expr.Expr) []catalog.ColumnID {
	if !screen.CanHoldText(e.Type().Class) {
		return found
	}
	guard := q.compiler.Guard
	switch e := e.(type) {
	case *expr.Literal:
	case *expr.Call:
		for _, arg := range e.Args {
			found = q.screenedSources(found, arg)
		}
	case *bind.Output:
		return q.screenedSources(found, e.Value)
	case *bind.Key:
		return q.screenedSources(found, e.Value)
	case *bind.Total:
		return q.screenedSources(found, e.Call)
	case bind.Reading:
		return q.screenedSources(found, e.Measure.Call)
	case *model.Rollup:
		return q.screenedSources(found, e.Of.Call)
	case *model.Field:
		if e.Computed != nil && !guard.IsOpened(e.Column) {
			return q.screenedSources(found, e.Computed.Value)
		}
		if screen.Covers(guard, e.Column) {
			return addOnce(found, e.Entity.Table.ColumnID(e.Column.Name))
		}
	default: // it may be made of anything that the query reads
		for _, id := range q.checked.Columns() {
			if c := q.compiler.Model.Catalog.Column(id); c != nil && screen.Covers(guard, c) {
				found = addOnce(found, id)
			}
		}
	}
	return found
}

// screenedOf returns the screened columns that a field is, or is computed from.
func screenedOf(guard *policy.Guard, f *model.Field) (found []catalog.ColumnID) {
	parts := []*model.Field{f}
	if f.Computed != nil {
		parts = f.Computed.Reads.Fields
	}
	for _, part := range parts {
		if part.Computed == nil && screen.Covers(guard, part.Column) {
			found = addOnce(found, part.Entity.Table.ColumnID(part.Column.Name))
		}
	}
	return found
}
