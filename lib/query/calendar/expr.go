package calendar

import (
	"time"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/scalar"
)

// Expr returns a span that is not zero as an interval.
func (s Span) Expr() expr.Expr { return expr.Constant(expr.Interval, s.String()) }

// Point returns a point of the axis as a bound value.
func Point(t time.Time) expr.Expr {
	return expr.Param(expr.Timestamp, scalar.TimeParam(catalog.Timestamp, t))
}

// Within returns the conditions that a time lies within bounds on the axis. The
// time stands bare in them, so that an index or a partition's bounds can serve.
func (c *Calendar) Within(t expr.Expr, b Bounds) []expr.Expr {
	bound := func(point time.Time) expr.Expr {
		class := t.Type().Class
		if class == catalog.TimestampTZ && !c.AxisIsUTC() {
			point = scalar.Instant(point, c.Zone)
		}
		return expr.Param(expr.Type{Class: class}, scalar.TimeParam(class, point))
	}
	var conditions []expr.Expr
	if b.From != nil {
		conditions = append(conditions, expr.GreaterOrEqual.Of(t, bound(*b.From)))
	}
	if b.Until != nil {
		conditions = append(conditions, expr.Less.Of(t, bound(*b.Until)))
	}
	return conditions
}

// Bucket returns the start, on the axis, of the period that holds a time.
func (c *Calendar) Bucket(g semantic.Grain, t expr.Expr) expr.Expr {
	switch class := t.Type().Class; {
	case class == catalog.Date && !semantic.Day.Finer(g):
		t = expr.CastTo(t, expr.Timestamp)
	case class == catalog.Date:
		t = c.Truncate(string(g), expr.CastTo(t, expr.Timestamp)) // or date_trunc would give it the session's zone
	case c.AxisIsUTC():
		t = expr.InUTC(expr.DateTrunc.Of(expr.Constant(expr.Text, "hour"), t, expr.TextParam(c.Zone.String())))
	case class == catalog.TimestampTZ:
		t = c.Truncate(string(g), c.Shift(t))
	default:
		t = c.Truncate(string(g), t)
	}
	return expr.Spaced(t, Length(1, g).AboutHours())
}

// WindowEnd returns where the sliding window of a bucket ends.
func (c *Calendar) WindowEnd(w Window, bucket expr.Expr) expr.Expr {
	if !w.Back.IsZero() {
		return expr.Add.Of(expr.Subtract.Of(bucket, w.Back.Expr()), c.Step().Expr())
	}
	end := expr.Add.Of(bucket, c.Step().Expr())
	if until := c.Range().Until; until != nil && until.Before(*c.Buckets().Until) {
		return expr.Least.Of(end, Point(*until))
	}
	return end
}

// LastCell returns the start of the last cell in the sliding window of a bucket.
func (c *Calendar) LastCell(w Window, bucket expr.Expr) expr.Expr {
	return expr.Subtract.Of(c.WindowEnd(w, bucket), Length(1, c.Cell(w)).Expr())
}

// Restart returns where a running window that holds a cell last started afresh.
func (c *Calendar) Restart(w Window, cell expr.Expr) expr.Expr {
	if w.Since == semantic.Hour {
		return cell // on the clock, a repeated hour would be one period
	}
	if c.AxisIsUTC() {
		cell = c.Shift(expr.InUTC(cell))
	}
	return c.Truncate(string(w.Since), cell)
}

// Shown returns a bucket as an answer shows it: a date, or a time for an hour.
func (c *Calendar) Shown(bucket expr.Expr) expr.Expr {
	switch {
	case c.Instants:
		return expr.InUTC(bucket)
	case c.Grain == semantic.Hour:
		return bucket
	}
	return expr.CastTo(bucket, expr.Date)
}
