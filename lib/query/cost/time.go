package cost

import (
	"sb/lib/model/semantic"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// A table's rows are taken to stretch over 2 to 10 years, whichever is less work.
const (
	shortestDays, longestDays = 2 * 365, 10 * 365
)

// buckets returns how many there are of a length, in time_range or else in the data.
func (e *estimate) buckets(hours float64) float64 {
	if days := e.calendar.Days; days.IsClosed() {
		return max(hoursIn(days)/hours, 1)
	}
	if e.calendar.Days.From != nil && e.hopeful { // which may be yesterday
		return 1
	}
	return max(e.either(min(shortestDays*24/hours, shortestDays), longestDays*24/hours), 1)
}

func hoursIn(b calendar.Bounds) float64 { return float64(b.Until.Unix()-b.From.Unix()) / 3600 }

// periods returns how many buckets the answer has.
func (e *estimate) periods() float64 {
	return e.buckets(float64(max(e.calendar.Step().AboutHours(), 1)))
}

// repeats returns to how many buckets a sliding window takes each row.
func (e *estimate) repeats(s *plan.Slide) float64 {
	switch {
	case s.Cell == nil:
		return e.periods()
	case s.Until != nil || s.Window.Since != "":
		return e.either(1, e.periods())
	case s.Window.Kind == semantic.Running:
		return max(e.periods()/2, 1)
	}
	return max(min(float64(s.Repeats()), e.periods()/2), 1)
}

// isTimeRange reports whether a condition is one of the bounds that time_range makes.
func isTimeRange(condition expr.Expr) bool {
	test, ok := condition.(*expr.Call)
	if !ok || test.Requested || test.Declared || test.Func != expr.Less && test.Func != expr.GreaterOrEqual {
		return false
	}
	bound, ok := test.Args[1].(*expr.Literal)
	return ok && bound.Type().Class.IsTime() && bound.Argument == "" && bound.Given == ""
}

// shareOfTime returns the share of a table's rows within a time_range that has an end.
func (e *estimate) shareOfTime() float64 {
	if days := e.calendar.Days; days.IsClosed() {
		return min(hoursIn(days)/24/longestDays, 1)
	}
	return 365.0 / longestDays
}
