// Package cells answers a call about confidential columns from their tables of cells. It finds the
// table for each measure, and says the measure anew in terms of that table. Begin with [Read].
//
// Nothing here keeps data in: the policy denies any plan that reads a confidential column but
// through its table. A fault here can only give a wrong number or a needless refusal.
package cells

import (
	"cmp"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/query/bind"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// Readings says how the measures of one call are read from cells. Nil says that none is.
type Readings struct {
	Tables []*Table
	of     map[*bind.Measure]*Reading
	query  *bind.Query
}

// A Table is a table of cells as one call reads it.
type Table struct {
	*policy.CellTable
	Step *plan.Cells
	// Rows is the step, computed once.
	Rows plan.Step
	// Scan reads those of its rows that are not withheld. Its entity has a column for each split and part.
	Scan *plan.Scan
	// IsDivided is set if the call groups or filters by a part, of which the pool has no value.
	IsDivided bool

	// hops holds those of the owner's that start from a part, as they start from the table.
	hops map[*model.Hop]*model.Hop
}

// A Reading is a measure in terms of a table.
type Reading struct {
	// Measure has its groups, conditions and time, and no call.
	*bind.Measure
	Table *Table
	// Sums add up figures of the table, and Value makes the measure's value of their results. That
	// comes after the merge, since the rewrites take each measure of an aggregate for one call.
	Sums  []*expr.Call
	Value func(sums []expr.Expr) expr.Expr
	// PoolsGroup says of each group, and PoolsTime of the bucket, whether the pool has no value of it.
	PoolsGroup []bool
	PoolsTime  bool
	// Through is set if the measure counts people, and only those who have a row of the table's owner.
	Through *model.Entity
}

// Of returns the reading of a measure, or nil if it needs no cells.
func (r *Readings) Of(m *bind.Measure) *Reading {
	if r == nil {
		return nil
	}
	return r.of[m]
}

// IsDivided reports whether the call groups or filters by a part of any table.
func (r *Readings) IsDivided() bool {
	return slices.ContainsFunc(r.Tables, func(t *Table) bool { return t.IsDivided })
}

// Pools reports whether an expression of some stage is made from a group of which the pool has no value.
func (r *Readings) Pools(e expr.Expr) bool {
	if r == nil {
		return false
	}
	first := r.query.First()
	for node := range expr.Walk(e) {
		var pools bool
		switch leaf := node.(type) {
		case *bind.Output:
			pools = r.Pools(leaf.Value)
		case *bind.Key:
			i := slices.Index(first.Keys, leaf)
			for _, reading := range r.of {
				pools = pools || i >= 0 && reading.PoolsGroup[i] || leaf == first.Bucket && reading.PoolsTime
			}
			pools = pools || r.Pools(leaf.Value)
		}
		if pools {
			return true
		}
	}
	return false
}

// IsPooledGroup reports whether an expression is made of groups alone, and the pool has no value of it.
func (r *Readings) IsPooledGroup(e expr.Expr) bool { return r.Pools(e) && isGroup(e) }

// isGroup reports whether an expression is made of groups alone.
func isGroup(e expr.Expr) bool {
	for node := range expr.Walk(e) {
		switch node := node.(type) {
		case bind.Reading, *bind.Total:
			return false
		case *bind.Output:
			if !isGroup(node.Value) {
				return false
			}
		case *expr.Call:
			if node.Func.Kind != expr.Scalar {
				return false
			}
		}
	}
	return true
}

// A reader reads the measures of one call.
type reader struct {
	*Readings
	model *model.Model
	guard *policy.Guard
}

// Read returns the readings of a call, or nil if none of its measures needs cells. The error is a [*policy.Denial], or the
// [model.Fault] of a breakdown.
func Read(m *model.Model, g *policy.Guard, q *bind.Query) (*Readings, error) {
	if q.Listing != nil {
		return nil, nil
	}
	r := &reader{&Readings{of: map[*bind.Measure]*Reading{}, query: q}, m, g}
	questions := make([]*question, len(q.Measures))
	for i, measure := range q.Measures {
		questions[i] = r.question(measure)
	}
	slices.SortStableFunc(questions, func(a, b *question) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, question := range questions {
		if err := r.read(question); err != nil {
			return nil, err
		}
	}
	if r.Tables == nil {
		return nil, nil
	}
	return r.Readings, nil
}

// rank puts counts of rows last, so that they can be of the same cells as the figures beside them.
func (q *question) rank() int {
	switch {
	case q.measure.IsCompanion:
		return 3
	case q.figure != policy.RowsFigure:
		return 0
	case q.confidential != nil:
		return 1
	}
	return 2
}

func (r *reader) read(q *question) error {
	m, confidential := q.measure, q.confidential
	if q.figure == policy.RowsFigure {
		for _, t := range r.Tables {
			reading, err := q.from(t)
			if err == nil && (confidential != nil || reading.PoolsTime || slices.Contains(reading.PoolsGroup, true)) {
				r.keep(m, reading)
				return nil
			}
		}
	}
	if confidential == nil {
		return nil
	}
	tables, err := q.tables()
	for _, t := range tables {
		reading, fault := q.from(r.table(t, q.figure == policy.PeopleFigure))
		if fault == nil {
			r.keep(m, reading)
			return nil
		}
		err = cmp.Or(err, fault)
	}
	return err
}

func (r *reader) keep(m *bind.Measure, reading *Reading) {
	t := reading.Table
	if !slices.Contains(r.Tables, t) {
		r.Tables = append(r.Tables, t)
	}
	r.of[m] = reading
	t.IsDivided = t.IsDivided || reading.PoolsTime || slices.Contains(reading.PoolsGroup, true) ||
		slices.Contains(expr.All[*plan.Column](reading.View.Where), t.Step.Pooled)
}

// table returns one that the call reads already, if that will do, and otherwise a new one.
func (r *reader) table(of *policy.CellTable, withPeople bool) *Table {
	if i := slices.IndexFunc(r.Tables, func(t *Table) bool { return t.Is(of) && (!withPeople || t.figure(policy.PeopleFigure) != nil) }); i >= 0 {
		return r.Tables[i]
	}
	t := &Table{CellTable: of, Step: of.Plan(withPeople), hops: map[*model.Hop]*model.Hop{}}
	t.Rows = &plan.Shared{Name: t.Step.Name, In: t.Step, Materialized: true} // so that no condition of the call meets a value before it is pooled
	columns, cells := t.columns(), &model.Entity{Name: t.Step.Name, Table: new(catalog.Table)}
	for _, c := range columns {
		cells.Table.Columns = append(cells.Table.Columns, new(c.Type().Column(c.Name)))
	}
	t.Scan = plan.NewScanOf(cells, plan.Where(t.Rows, expr.Not.Of(t.Step.Withheld)), columns)
	return t
}

// parts returns the splits and then the parts, and columns has the step's column for each.
func (t *Table) parts() []model.Part { return slices.Concat(t.Splits, t.Parts) }
func (t *Table) columns() []*plan.Column {
	return plan.Columns(slices.Concat(t.Step.Splits, t.Step.Parts))
}

// field returns one of the splits and parts as a field of the scan's entity.
func (t *Table) field(i int) *model.Field { return t.Scan.Entity.Field(t.Scan.Entity.Table.Columns[i]) }

// figure returns the column of that name, or nil.
func (t *Table) figure(name string) *plan.Column {
	if i := slices.IndexFunc(t.Step.Figures, func(f plan.Assignment) bool { return f.Column.Name == name }); i >= 0 {
		return t.Step.Figures[i].Column
	}
	return nil
}
