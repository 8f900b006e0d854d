package cost

import (
	"math"
	"slices"

	"sb/lib/catalog"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// note records where the columns of a step come from. A union's are taken for those of its first branch.
func (e *estimate) note(s plan.Step) {
	for _, a := range plan.Assigned(s) {
		e.values[a.Column] = a.Value
	}
	switch s := s.(type) {
	case *plan.Periods:
		e.bucket = s.Bucket
	case *plan.Union:
		for i, c := range s.Columns {
			e.values[c] = s.Branches[0].Values[i]
		}
	}
}

// origin returns a value in terms of stored columns, as far as steps have only handed those on.
func (e *estimate) origin(value expr.Expr) expr.Expr {
	return expr.Replace(value, func(leaf expr.Expr) expr.Expr {
		if c, ok := leaf.(*plan.Column); ok && e.values[c] != nil {
			return e.origin(e.values[c])
		}
		return leaf
	})
}

// stored returns the stored column that a value is, or nil.
func (e *estimate) stored(value expr.Expr) *plan.Column {
	if c, ok := expr.Unwrapped(e.origin(value)).(*plan.Column); ok && c.Stored != nil {
		return c
	}
	return nil
}

// mayBeIndexed reports whether an index may give the first few values of something, with their rows.
func (e *estimate) mayBeIndexed(value expr.Expr) bool {
	c := e.stored(value)
	return c != nil && c.Type().Class != catalog.Boolean && c.Type().Class != catalog.Enum
}

// readsFigure reports whether a condition can only be tested once an aggregate or a window is computed.
func (e *estimate) readsFigure(condition expr.Expr) bool {
	for node := range expr.Walk(e.origin(condition)) {
		switch node := node.(type) {
		case *expr.Call:
			if node.Func.Kind != expr.Scalar {
				return true
			}
		case *plan.Column:
			if node.Scan == nil && node.Type().Class != catalog.Boolean { // or it is an exists
				return true
			}
		}
	}
	return false
}

// needsPairs reports whether a condition asks which is greater of two tables' columns, so that no
// index can spare their join.
func (e *estimate) needsPairs(condition expr.Expr) bool {
	test, ok := condition.(*expr.Call)
	if !ok || !slices.Contains([]*expr.Function{expr.Less, expr.LessOrEqual, expr.Greater, expr.GreaterOrEqual}, test.Func) {
		return false
	}
	columns := expr.All[*plan.Column](e.origin(test))
	return slices.ContainsFunc(columns, func(c *plan.Column) bool { return c.Scan != columns[0].Scan })
}

// keyValues returns among how many values the rows of a join are spread, which is infinite unless keys tell.
func (e *estimate) keyValues(on []plan.Pair) float64 {
	values := 1.0
	for _, p := range on {
		values *= min(e.rowsOfKey(p.Left), e.rowsOfKey(p.Right))
	}
	if values <= few { // which stands for a table of unknown size
		return math.Inf(1)
	}
	return values
}

// combinations returns how many groups some values may make, given rows enough. Those that are not
// times may well settle each other, as a customer's id does their country.
func (e *estimate) combinations(groups []expr.Expr) float64 {
	times, others := 1.0, 1.0
	for _, g := range groups {
		if hours := g.Type().HoursApart; hours > 0 {
			times = max(times, e.buckets(float64(hours)))
		} else {
			others = max(others, e.distinct(g))
		}
	}
	return times * others
}

// distinct returns how many values a group has. That is known of a key, and of a column that refers to one.
func (e *estimate) distinct(group expr.Expr) float64 {
	if e.origin(group) == e.bucket {
		return e.periods()
	}
	if rows := e.rowsOfKey(group); !math.IsInf(rows, 1) {
		return rows
	}
	return e.either(few, math.Inf(1))
}

// rowsOfKey returns the size of the table whose rows a value tells apart, or is infinite.
func (e *estimate) rowsOfKey(value expr.Expr) float64 {
	if c := e.stored(value); c != nil {
		t := c.Scan.Entity.Table
		if t.UniqueOn([]string{c.Name}) != nil {
			return e.tableRows(t, all)
		}
		for _, k := range t.ForeignKeys {
			if target := e.catalog.Table(k.Target); target != nil && slices.Equal(k.Columns, []string{c.Name}) {
				return e.tableRows(target, all)
			}
		}
	}
	return math.Inf(1)
}
