package rewrite

import (
	"fmt"
	"math"
	"slices"
	"time"

	"sb/lib/catalog"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// BareBounds lets an index or a partition's bounds serve where a time is compared in another zone or
// class than its column's: a date or a timestamp with no zone against now(), or an instant's date.
// So it does where a time is cut to its month, or its year is extracted.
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
	case !ok || mirrored[test.Func] == nil:
		return condition
	}
	is, moved, limits := test.Func, test.Args[0], test.Args[1:]
	if expr.IsConstant(moved) && len(limits) == 1 {
		is, moved, limits = mirrored[is], limits[0], test.Args[:1]
	}
	if year := expr.CallOf(moved, expr.Extract); year != nil && year.Args[0].(*expr.Literal).Text == "year" && !slices.ContainsFunc(limits, isNoYear) {
		moved, limits = expr.DateTrunc.Of(year.Args[0], year.Args[1]), newYearsDays(limits)
	}
	column, drift := storedTime(moved)
	if column == nil || column == moved || slices.ContainsFunc(limits, func(e expr.Expr) bool { return !expr.IsConstant(e) }) {
		return condition
	}
	if expr.BeforeInUTC(moved) == column {
		return is.Of(utc.Align(column.Type().Class, append([]expr.Expr{column}, limits...))...)
	}
	var bounds []expr.Expr
	for _, limit := range limits {
		bounds = append(bounds, near(column, is, limit, drift))
	}
	if len(bounds) > 1 {
		return expr.AllOf(condition, expr.Or.Of(bounds...))
	}
	return expr.AllOf(condition, bounds[0])
}

var utc = expr.Clock{Zone: time.UTC}

func isNoYear(e expr.Expr) bool {
	n, ok := expr.NumberIn(e)
	return !ok || n < 1 || n > 9999 || n != math.Trunc(n)
}

func newYearsDays(years []expr.Expr) (days []expr.Expr) {
	for _, year := range years {
		days = append(days, expr.MakeDate.Of(year, expr.Int(1), expr.Int(1)))
	}
	return days
}

// A drift is the most hours by which a stored time can be earlier and later than one that is made of it.
type drift struct{ earlier, later int }

// near returns a condition that a column meets if a time that is made of it passes a test.
func near(column expr.Expr, is *expr.Function, limit expr.Expr, d drift) expr.Expr {
	from, until := limit, limit
	if day := expr.CallOf(limit, expr.WholeDay); day != nil {
		from, until = day.Args[0], day.Args[1]
	}
	beyond := func(move *expr.Function, t expr.Expr, hours int) expr.Expr {
		return utc.As(column.Type().Class, move.Of(utc.As(catalog.Timestamp, t), expr.Constant(expr.Interval, fmt.Sprint(hours, " hours"))))
	}
	var bounds []expr.Expr
	if is != expr.Less && is != expr.LessOrEqual {
		bounds = append(bounds, expr.GreaterOrEqual.Of(column, beyond(expr.Subtract, from, d.earlier)))
	}
	if is != expr.Greater && is != expr.GreaterOrEqual {
		bounds = append(bounds, expr.LessOrEqual.Of(column, beyond(expr.Add, until, d.later)))
	}
	return expr.AllOf(bounds...)
}

const longestOffset, day = 16, 24

// longestHours has those of the periods that a time can be cut to, by date_trunc or by date_bin.
var longestHours = map[string]int{"1 hour": 1, "1 day": day, "7 days": 7 * day, "month": 31 * day, "quarter": 92 * day, "year": 366 * day}

// storedTime returns the stored column of which e is the time, in another zone or class or cut to
// a period. The column is nil for any other expression.
func storedTime(e expr.Expr) (expr.Expr, drift) {
	if !e.Type().Class.IsTime() {
		return nil, drift{}
	}
	if c, ok := e.(*plan.Column); ok && c.Stored != nil {
		return c, drift{}
	}
	call, ok := e.(*expr.Call)
	if !ok {
		return nil, drift{}
	}
	from := func(arg, earlier, later int) (expr.Expr, drift) {
		column, d := storedTime(call.Args[arg])
		return column, drift{d.earlier + earlier, d.later + later}
	}
	switch call.Func {
	case expr.AtTimeZone:
		return from(0, longestOffset, longestOffset)
	case expr.Cast:
		return from(0, day, day)
	case expr.DateTrunc, expr.DateBin:
		if hours, ok := longestHours[call.Args[0].(*expr.Literal).Text]; ok {
			return from(1, 0, hours)
		}
	}
	return nil, drift{}
}
