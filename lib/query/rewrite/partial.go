package rewrite

import (
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// A split is an aggregate taken in two steps: partials over some rows of a group, and
// then their combination.
type split struct {
	partials []plan.Assignment
	// combiners has the aggregate that combines each partial.
	combiners []*expr.Function
}

// splitOf splits a sum, count, average, min or max. It fails for any other measure.
func splitOf(measure plan.Assignment) (split, bool) {
	call, ok := measure.Value.(*expr.Call)
	if !ok || call.Distinct {
		return split{}, false
	}
	name := measure.Column.Name
	switch call.Func {
	case expr.Count, expr.Sum:
		return split{[]plan.Assignment{plan.Assign(name, call)}, []*expr.Function{expr.Sum}}, true
	case expr.Min, expr.Max:
		return split{[]plan.Assignment{plan.Assign(name, call)}, []*expr.Function{call.Func}}, true
	case expr.Avg:
		sum, count := expr.Sum.Of(call.Args...).Where(call.Filter), expr.Count.Of(call.Args...).Where(call.Filter)
		return split{[]plan.Assignment{plan.Assign(name+"_sum", sum), plan.Assign(name+"_count", count)}, []*expr.Function{expr.Sum, expr.Sum}}, true
	}
	return split{}, false
}

// combine returns the measure from columns that hold its partials. With over, they are
// combined over that window.
func (s split) combine(partials []*plan.Column, over *expr.Over) expr.Expr {
	combined := s.combiners[0].Of(partials[0]).OverWindow(over)
	if len(partials) == 2 {
		return expr.Divide.Of(combined, s.combiners[1].Of(partials[1]).OverWindow(over))
	}
	return combined
}
