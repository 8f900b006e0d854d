package query

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy/screen"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// A Peek makes the small queries that read values for their own sake: to show samples,
// and to mend a filter. They pass the policy like any other.
type Peek struct {
	compiler *Compiler
	// rows stands for those of the table that all the entities keep.
	rows *model.Entity
}

// Peek returns a peek at the rows of a table that all of the entities keep. It returns nil
// when the policy denies reading them, as when being among them is itself personal.
func (c *Compiler) Peek(t *catalog.Table, entities ...*model.Entity) *Peek {
	rows := &model.Entity{Name: t.Name, Table: t}
	if len(entities) == 1 { // whose rows a role has may differ between the entities of a table
		rows.Name, rows.Def = entities[0].Name, entities[0].Def
	}
	for _, e := range entities {
		if e.Broken() != nil {
			return nil
		}
		rows.Where = expr.AllOf(rows.Where, e.Where)
	}
	if _, err := c.Guard.Check(c.Model, plan.Query{In: plan.NewScan(rows, nil)}); err != nil {
		return nil
	}
	return &Peek{c, rows}
}

// Shows reports whether the column's values may be shown.
func (k *Peek) Shows(c *catalog.Column) bool { return k != nil && k.compiler.shows(c) }

// query prints a plan over columns that the peek shows, which the policy therefore allows.
// Each of the columns has the name of the table's column whose values it holds.
func (k *Peek) query(rows plan.Step, columns ...*plan.Column) Query {
	q, err := k.compiler.print(plan.Query{In: rows, Columns: plan.Carry(columns...)})
	if err != nil {
		panic(err)
	}
	q.screened = make([][]catalog.ColumnID, len(columns))
	for i, c := range columns {
		if stored := k.rows.Table.Column(c.Name); stored != nil && screen.Covers(q.Guard, stored) {
			q.screened[i] = []catalog.ColumnID{k.rows.Table.ColumnID(c.Name)}
		}
	}
	return q
}

// MaxPeekLength is the most characters of a text that a peek reads.
const MaxPeekLength = 200

// shown gives a name to a value, or to NULL if that is long.
func shown(name string, c expr.Expr) plan.Assignment {
	value := expr.Comparable(c)
	if class := c.Type().Class; !class.IsNumber() && !class.IsTime() && class != catalog.Boolean {
		value = expr.Case.Of(expr.LessOrEqual.Of(expr.Length.Of(expr.CastTo(value, expr.Text)), expr.Int(MaxPeekLength)), value)
	}
	return plan.Assign(name, value)
}

// Sample reads the first rows of those columns that may be shown, which it returns. Where a row is
// stored depends on the length of its guarded values, so they are the first by key, and come sorted.
func (k *Peek) Sample(columns []*catalog.Column, rows int) (Query, []*catalog.Column) {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c *catalog.Column) bool { return !k.Shows(c) })
	if len(columns) == 0 {
		return Query{}, nil
	}
	scan := plan.NewScan(k.rows, nil)
	values := make([]plan.Assignment, len(columns))
	for i, c := range columns {
		values[i] = shown(c.Name, scan.Column(c))
	}
	first := &plan.Limit{In: &plan.Project{In: scan, Columns: values}, Order: k.byKey(scan), Count: rows}
	sorted := &plan.Limit{In: first, Order: expr.Ascending(plan.Exprs(plan.Columns(values)...)...), Count: rows}
	return k.query(sorted, plan.Columns(values)...), columns
}

// byKey returns the order of the table's primary key, or nil unless all of that may be shown.
func (k *Peek) byKey(scan *plan.Scan) (order []expr.Order) {
	for _, name := range k.rows.Table.PrimaryKey() {
		column := k.rows.Table.Column(name)
		if !k.Shows(column) {
			return nil
		}
		order = append(order, expr.Order{Expr: expr.Comparable(scan.Column(column))})
	}
	return order
}
