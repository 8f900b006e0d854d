package plan

import (
	"time"

	"sb/lib/model/semantic"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
)

// The names of the assertions that a merge makes, where only the data can tell.
const (
	TooManyPeriods = "too_many_periods"
	UnevenHours    = "uneven_hours"
)

// A timeline is the buckets of a merge's answer.
type timeline struct {
	// first and last are those of time_range or, where it is open, those that hold
	// rows. They are then columns of extent, which has one row.
	first, last expr.Expr
	extent      Step
	// periods lists them all. It is nil if nothing needs that.
	periods Step
}

func (x *expansion) newTimeline(listed bool) timeline {
	c := x.Calendar
	buckets := NewUnion("buckets", []*Column{NewColumn("time_bucket", expr.Timestamp)})
	for _, p := range x.parts {
		if p.SetsEnds {
			buckets.Branches = append(buckets.Branches, Branch{p.In, Exprs(p.Keys[0])})
		}
	}
	bucket := buckets.Columns[0]
	first, last := Assign("first", expr.Min.Of(bucket)), Assign("last", expr.Max.Of(bucket))
	t := timeline{first: first.Column, last: last.Column}
	if from := c.Range().From; from != nil {
		t.first = calendar.Point(c.BucketAt(*from))
	}
	if until := c.Range().Until; until != nil {
		t.last = calendar.Point(c.BucketAt(until.Add(-time.Microsecond)))
	}
	if !c.Days.IsClosed() { // the binder has checked a closed range
		assertions := x.assertions(t, listed, last.Column)
		if assertions != nil || x.isShifted() && c.Days.Until == nil {
			ends := MustAggregate(Where(buckets, expr.IsFinite.Of(bucket)), nil, nil, []Assignment{first, last})
			t.extent = &Shared{Name: "extent", In: Where(ends, assertions...)}
		}
	}
	if listed {
		t.periods = &Shared{Name: "periods", In: t.list(c, x.Periods.Bucket)}
	}
	return t
}

func (x *expansion) assertions(t timeline, listed bool, witness *Column) []expr.Expr {
	c := x.Calendar
	var assertions []expr.Expr
	if listed {
		limit := expr.Add.Of(t.first, calendar.Length(calendar.MaxPeriods, c.Grain).Expr())
		assertions = append(assertions, expr.Assertion(TooManyPeriods, expr.Less.Of(t.last, limit), witness))
	}
	var windows []calendar.Window
	for _, v := range x.values {
		if v.Window.InTime() {
			windows = append(windows, v.Window)
		}
	}
	if windows == nil {
		return assertions
	}
	reach := calendar.Reach(windows).Plus(calendar.Span{Hours: 1})
	for _, change := range c.UnevenChanges(reach) {
		avoided := expr.Or.Of(
			expr.Less.Of(t.last, calendar.Point(change.Add(-time.Hour))),
			expr.Greater.Of(expr.Subtract.Of(t.first, reach.Expr()), calendar.Point(change)))
		assertions = append(assertions, expr.Assertion(UnevenHours, avoided, witness))
	}
	return assertions
}

// list returns a row for each bucket.
func (t timeline) list(c *calendar.Calendar, bucket *Column) Step {
	if !c.AxisIsUTC() {
		return &Series{t.extent, bucket, t.first, t.last, c.Step().Expr()}
	}
	// Some clocks have moved by a half or a quarter of an hour, so a zone's hours are
	// found by looking at each quarter.
	quarter := NewColumn("quarter", expr.Timestamp)
	quarters := &Series{t.extent, quarter, t.first, expr.Add.Of(t.last, c.Step().Expr()), expr.Constant(expr.Interval, "15 minutes")}
	hour := c.Bucket(semantic.Hour, expr.InUTC(quarter))
	within := Where(quarters, expr.GreaterOrEqual.Of(hour, t.first), expr.LessOrEqual.Of(hour, t.last))
	return MustAggregate(within, nil, []Assignment{{bucket, hour}}, nil)
}

// move shifts the buckets of a part, and keeps those that land within the answer.
func (x *expansion) move(rows Step, bucket *Column, shift calendar.Span) (Step, expr.Expr) {
	var moved expr.Expr = bucket
	var within []expr.Expr
	if !shift.IsZero() {
		if x.extent != nil {
			rows = &Join{Left: rows, Right: x.extent}
		}
		moved = expr.Add.Of(bucket, shift.Expr())
		within = append(within, expr.IsFinite.Of(bucket), expr.LessOrEqual.Of(moved, x.last))
	}
	if x.Calendar.Days.From != nil {
		within = append(within, expr.GreaterOrEqual.Of(moved, x.first))
	}
	return Where(rows, within...), moved
}
