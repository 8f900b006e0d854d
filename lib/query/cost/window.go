package cost

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
	"sb/lib/query/syntax"
)

func (e *estimate) window(s *plan.Window, d demand) float64 {
	var calls []*expr.Call
	for _, c := range s.Columns {
		calls = append(calls, slices.DeleteFunc(expr.All[*expr.Call](c.Value), func(call *expr.Call) bool { return call.Over == nil })...)
	}
	for _, call := range calls {
		keys := append(expr.Ascending(call.Over.Partition...), call.Over.Order...)
		if len(keys) == 0 && call.Func.IsAggregate() || len(keys) > 0 && !e.mayBeIndexed(keys[0].Expr) {
			d = whole(d)
		}
	}
	before := e.nanoseconds - e.fixed
	rows := e.spend(e.rows(s.In, d), toSort)
	for _, call := range calls {
		e.spend(rows*e.refolded(call, rows), toFold)
	}
	e.fixed = e.nanoseconds - before // a window sees the rows outside the range too
	return rows
}

// copiesToAFold is how many values Postgres copies within a text in the time that it folds one.
const copiesToAFold = 50

// refolded returns how many rows a window function folds for each that it gives. Where Postgres cannot
// take a row out of an aggregate, it starts afresh whenever the frame's start moves.
func (e *estimate) refolded(call *expr.Call, rows float64) float64 {
	f := call.Over.Frame
	switch startMoves := f != nil && (f.Start.Side != syntax.Preceding || f.Start.Offset != nil); {
	case startMoves && !isInvertible(call):
		return e.frameRows(call.Over, rows)
	case call.Func == expr.StringAgg && len(call.Over.Partition) == 0: // each row gets its own copy of the text
		return max(rows/2/copiesToAFold, 1)
	}
	return 1
}

func isInvertible(call *expr.Call) bool {
	return !call.Func.IsAggregate() || call.Func != expr.Min && call.Func != expr.Max && call.Func != expr.StringAgg && call.Type().Class != catalog.Float
}

// frameRows returns how many rows a frame holds.
func (e *estimate) frameRows(over *expr.Over, rows float64) float64 {
	// Rows that sort alike share one fold, unless the frame counts rows. Only a stored timestamp is taken to have no ties.
	isUntied := over.Frame.Unit == expr.Range && len(over.Order) > 0 && e.stored(over.Order[0].Expr) != nil &&
		slices.Contains([]catalog.Class{catalog.Timestamp, catalog.TimestampTZ}, over.Order[0].Expr.Type().Class)
	if len(over.Partition) > 0 || over.Frame.Unit != expr.Rows && !isUntied {
		return e.either(1, rows)
	}
	place := func(edge expr.Edge) float64 {
		n, isNumber := expr.NumberIn(edge.Offset)
		switch {
		case edge.Side == syntax.CurrentRow:
			return 0
		case edge.Offset == nil:
			n = rows
		case !isNumber:
			n = e.either(rows*hoursOf(edge.Offset)/24/longestDays, rows)
		}
		if edge.Side == syntax.Preceding {
			return -n
		}
		return n
	}
	return max(min(place(over.Frame.End)-place(over.Frame.Start), rows/2), 1)
}

// hoursOf returns the length of an interval such as '30 days', and 0 for other spellings.
func hoursOf(interval expr.Expr) float64 {
	var n int
	var unit string
	if l, ok := interval.(*expr.Literal); ok {
		_, _ = fmt.Sscan(strings.ToLower(l.Text), &n, &unit)
	}
	return float64(calendar.Length(n, semantic.Grain(strings.TrimSuffix(unit, "s"))).AboutHours())
}
