package bind

import (
	"slices"
	"time"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/query/expr"
	"sb/lib/query/request"
)

// checkZone refuses a call that asks for a timestamp with no zone in another zone than UTC,
// where nothing says in which zone it was written.
func (c *call) checkZone() error {
	if c.calendar.Zone == time.UTC || c.Model.Calendar.StoredZone != nil {
		return nil
	}
	var asked []expr.Expr
	for _, m := range c.q.Measures {
		asked = append(append(asked, m.View.Where, m.Filter), m.View.Groups...)
		if m.Metric == nil {
			asked = append(asked, m.Call)
		}
		if m.Time != nil && (c.calendar.Grain != "" || c.calendar.Days.IsSet()) {
			asked = append(asked, m.Time)
		}
	}
	for _, e := range append(asked, c.q.First().Exprs()...) {
		if f := zoneless(e); f != nil {
			return request.Invalid("%s is a timestamp with no zone, and nothing says in which zone it was written, so it cannot be read in %s. "+
				"Ask in UTC, which takes it as it is stored, or have the operator give stored_time_zone in the calendar.", f.Ref, c.calendar.Zone).MendOptions(useUTC)
		}
	}
	return nil
}

// zoneless returns a stored timestamp with no zone that e reads as a time on the clock, or nil.
// To count such timestamps, or to set them against each other, takes no zone.
func zoneless(e expr.Expr) *model.Field {
	var inner []expr.Expr
	switch e := e.(type) {
	case *model.Field:
		if isZoneless(e) {
			return e
		}
		if e.Computed != nil && e.Computed.IsLet {
			inner = []expr.Expr{e.Computed.Value}
		}
	case *model.Exists:
		inner = []expr.Expr{e.Where}
	case *model.Rollup:
		if e.Of.Metric == nil {
			inner = []expr.Expr{e.Of.Call, e.Of.Filter}
		}
	case *expr.Call:
		inner = slices.Collect(e.Operands())
		needsNone := e.Func == expr.IsNull || e.Func == expr.Count || e.Func == expr.Subtract || e.Func.IsComparison()
		if needsNone && !slices.ContainsFunc(e.Args, func(arg expr.Expr) bool { return !isZoneless(arg) }) {
			inner = inner[len(e.Args):]
		}
		if e.Func == expr.AtTimeZone && e.Requested && isZoneless(e.Args[0]) { // the agent has said in which
			return nil
		}
	}
	for _, part := range inner {
		if f := zoneless(part); f != nil {
			return f
		}
	}
	return nil
}

func isZoneless(e expr.Expr) bool {
	f, ok := e.(*model.Field)
	return ok && f.Computed == nil && f.Column.Class() == catalog.Timestamp
}
