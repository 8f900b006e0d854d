package query

import (
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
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
	for _, e := range entities {
		if e.Broken() != nil {
			return nil
		}
		rows.Filters = append(rows.Filters, e.Filters...)
	}
	if _, err := c.Guard.Check(c.Model, plan.Query{In: plan.NewScan(rows)}); err != nil {
		return nil
	}
	return &Peek{c, rows}
}

// Shows reports whether the column's values may be shown.
func (k *Peek) Shows(c *catalog.Column) bool { return k != nil && k.compiler.shows(c) }

// query prints a plan over columns that the peek shows, which the policy therefore allows.
func (k *Peek) query(rows plan.Step, columns ...*plan.Column) Query {
	q, err := k.compiler.print(plan.Query{In: rows, Columns: plan.Carry(columns...)})
	if err != nil {
		panic(err)
	}
	return q
}

// MaxPeekLength is the most characters of a text that a peek reads.
const MaxPeekLength = 200

// shown returns a column's value, or NULL if it is long.
func shown(c *plan.Column) plan.Assignment {
	value := expr.Comparable(c)
	if class := c.Type().Class; !class.IsNumber() && !class.IsTime() && class != catalog.Boolean {
		value = expr.Case.Of(expr.LessOrEqual.Of(expr.Length.Of(expr.CastTo(value, expr.Text)), expr.Int(MaxPeekLength)), value)
	}
	return plan.Assign(c.Name, value)
}

// Sample reads the first rows of those columns that may be shown, which it returns.
func (k *Peek) Sample(columns []*catalog.Column, rows int) (Query, []*catalog.Column) {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c *catalog.Column) bool { return !k.Shows(c) })
	if len(columns) == 0 {
		return Query{}, nil
	}
	scan := plan.NewScan(k.rows)
	values := make([]plan.Assignment, len(columns))
	for i, c := range columns {
		values[i] = shown(scan.Column(c))
	}
	return k.query(&plan.Limit{In: &plan.Project{In: scan, Columns: values}, Count: rows}, plan.Columns(values)...), columns
}

// A Suspect is a filter whose values may be misspelt.
type Suspect struct {
	model.Filter
	peek *Peek
	zone *time.Location
}

// Suspects returns the request's filters for which real values could be suggested.
func (q *Compiled) Suspects() []Suspect {
	var suspects []Suspect
	for _, f := range q.bound.Measures[0].Where {
		if s := (Suspect{Filter: f, zone: q.bound.Calendar.Zone}); s.hasNeighbours() {
			s.peek = q.compiler.Peek(f.Entity.Table, f.Entity)
			if s.peek.Shows(f.Column) {
				suspects = append(suspects, s)
			}
		}
	}
	return suspects
}

// hasNeighbours reports whether a value that matches nothing is likely a slip. A bound of
// a range need not be a real value.
func (s Suspect) hasNeighbours() bool {
	switch class := s.Column.Class(); s.Def.Op {
	case semantic.Eq, semantic.In:
		return s.Textual() || class.IsNumber() || class.IsTime()
	case semantic.Ne, semantic.NotIn, semantic.Contains, semantic.StartsWith:
		return s.Textual()
	}
	return false
}

// Textual reports whether the column's values are near by spelling, not by order.
func (s Suspect) Textual() bool { return s.Type().IsTextual() }

// scan returns a new scan of the entity's rows, and the suspect column in it.
func (s Suspect) scan() (*plan.Scan, *plan.Column) {
	scan := plan.NewScan(s.peek.rows)
	return scan, scan.Column(s.Column)
}

// distinct returns the distinct values of a column, in the order given and up to n of them.
func distinct(rows plan.Step, value plan.Assignment, n int, descending ...bool) *plan.Limit {
	first := &plan.Limit{In: plan.MustAggregate(rows, nil, []plan.Assignment{value}, nil), Count: n}
	for _, d := range descending {
		first.Order = append(first.Order, expr.Order{Expr: value.Column, Descending: d})
	}
	return first
}

// Distinct reads up to n values of the column, from a bounded number of rows.
func (s Suspect) Distinct(n, rows int) Query {
	scan, column := s.scan()
	value := shown(column)
	return s.peek.query(distinct(&plan.Limit{In: scan, Count: rows}, value, n), value.Column)
}

// Exists reads one row if any matches the value, which is one of the filter's.
func (s Suspect) Exists(value string) Query {
	test := expr.Equal
	if call := s.Condition.(*expr.Call); call.Func == expr.Contains || call.Func == expr.StartsWith {
		test = call.Func
	}
	scan, column := s.scan()
	return s.peek.query(&plan.Limit{In: plan.Where(scan, test.Of(column, expr.Unread(value, s.zone))), Count: 1})
}

// Neighbours reads up to n values that are like the given one: for text, those that hold
// its start or its end in any letter case, and otherwise those on either side.
func (s Suspect) Neighbours(value string, n int) Query {
	scan, column := s.scan()
	near := shown(column)
	if s.Textual() {
		letters := []rune(strings.ToLower(strings.TrimSpace(value)))
		half := max(min(len(letters), 3), len(letters)/2)
		holds := func(piece []rune) expr.Expr {
			return expr.Contains.Of(expr.Lower.Of(expr.CastTo(column, expr.Text)), expr.TextParam(string(piece)))
		}
		return s.peek.query(distinct(plan.Where(scan, expr.Or.Of(holds(letters[:half]), holds(letters[len(letters)-half:]))), near, n), near.Column)
	}
	side := func(test *expr.Function) plan.Branch {
		rows := plan.Where(scan, test.Of(column, expr.Unread(value, s.zone)))
		return plan.Branch{In: distinct(rows, near, n/2, test == expr.Less), Values: plan.Exprs(near.Column)}
	}
	both := plan.NewUnion("neighbours", plan.Columns(plan.Carry(near.Column)), side(expr.Less), side(expr.Greater))
	return s.peek.query(&plan.Limit{In: both, Order: []expr.Order{{Expr: both.Columns[0]}}, Count: n}, both.Columns[0])
}
