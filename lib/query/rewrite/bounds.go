package rewrite

import (
	"fmt"
	"slices"
	"time"

	"sb/lib/catalog"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// BareBounds lets an index or a partition's bounds serve where a time is compared in another zone or
// class than its column's: a date or a timestamp with no zone against now(), or an instant's date.
// It moves the change to the constant. Where that is not exact, as across a change of the clocks,
// it adds looser bounds on the bare column, and the comparison stays.
func BareBounds(s plan.Step) plan.Step {
	if filter, ok := s.(*plan.Filter); ok {
		if condition := withBareBounds(filter.Condition); condition != filter.Condition {
			return plan.Where(filter.In, condition)
		}
	}
	return s
}

// mirrored gives the test that holds with the sides swapped.
var mirrored = map[*expr.Function]*expr.Function{
	expr.Equal: expr.Equal, expr.In: expr.In, expr.Less: expr.Greater, expr.Greater: expr.Less,
	expr.LessOrEqual: expr.GreaterOrEqual, expr.GreaterOrEqual: expr.LessOrEqual,
}

// withBareBounds returns a condition that is true of the same rows.
func withBareBounds(condition expr.Expr) expr.Expr {
	test, ok := condition.(*expr.Call)
	switch {
	case ok && (test.Func == expr.And || test.Func == expr.Or):
		return test.Map(withBareBounds)
	case !ok || mirrored[test.Func] == nil || !test.Args[0].Type().Class.IsTime():
		return condition
	}
	is, moved, limits := test.Func, test.Args[0], test.Args[1:]
	if expr.IsConstant(moved) && len(limits) == 1 {
		is, moved, limits = mirrored[is], limits[0], test.Args[:1]
	}
	column, hours := storedTime(moved)
	if column == nil || column == moved || slices.ContainsFunc(limits, func(e expr.Expr) bool { return !expr.IsConstant(e) }) {
		return condition
	}
	if expr.InUTC(moved) == column {
		return is.Of(utc.Align(column.Type().Class, append([]expr.Expr{column}, limits...))...)
	}
	var bounds []expr.Expr
	for _, limit := range limits {
		bounds = append(bounds, near(column, is, limit, hours))
	}
	if len(bounds) > 1 {
		return expr.AllOf(condition, expr.Or.Of(bounds...))
	}
	return expr.AllOf(condition, bounds[0])
}

var utc = expr.Clock{Zone: time.UTC}

// near returns a condition that a column meets if a time within that many hours of it passes a test.
func near(column expr.Expr, is *expr.Function, limit expr.Expr, hours int) expr.Expr {
	from, until := limit, limit
	if day := expr.CallOf(limit, expr.WholeDay); day != nil {
		from, until = day.Args[0], day.Args[1]
	}
	beyond := func(move *expr.Function, t expr.Expr) expr.Expr {
		return utc.As(column.Type().Class, move.Of(utc.As(catalog.Timestamp, t), expr.Constant(expr.Interval, fmt.Sprint(hours, " hours"))))
	}
	var bounds []expr.Expr
	if is != expr.Less && is != expr.LessOrEqual {
		bounds = append(bounds, expr.GreaterOrEqual.Of(column, beyond(expr.Subtract, from)))
	}
	if is != expr.Greater && is != expr.GreaterOrEqual {
		bounds = append(bounds, expr.LessOrEqual.Of(column, beyond(expr.Add, until)))
	}
	return expr.AllOf(bounds...)
}

// storedTime returns the stored column of which e is the time, in another zone or class, and
// the most hours by which the two can differ. The column is nil for any other expression.
func storedTime(e expr.Expr) (column expr.Expr, hours int) {
	const longestOffset, day = 16, 24
	if c, ok := e.(*plan.Column); ok && c.Stored != nil && c.Type().Class.IsTime() {
		return c, 0
	}
	if shift := expr.CallOf(e, expr.AtTimeZone); shift != nil {
		column, hours = storedTime(shift.Args[0])
		return column, hours + longestOffset
	}
	if cast := expr.CallOf(e, expr.Cast); cast != nil && e.Type().Class.IsTime() {
		column, hours = storedTime(cast.Args[0])
		return column, hours + day
	}
	return nil, 0
}
