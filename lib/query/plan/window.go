package plan

import (
	"slices"

	"sb/lib/query/expr"
)

// LiftWindows computes the window functions in some expressions, in as many steps as they
// are nested. It returns the rows with those, and the expressions in terms of their columns.
// Rows that sort alike in a window go by ties, where that makes a difference.
func LiftWindows(rows Step, ties []expr.Order, values ...expr.Expr) (Step, []expr.Expr) {
	values = slices.Clone(values)
	for slices.ContainsFunc(values, expr.HasWindow) {
		step := &Window{In: rows}
		for i, value := range values {
			values[i] = expr.Rewrite(value, func(e expr.Expr) expr.Expr {
				call, ok := e.(*expr.Call)
				if !ok || call.Over == nil || slices.ContainsFunc(slices.Collect(call.Operands()), expr.HasWindow) {
					return nil
				}
				at := slices.IndexFunc(step.Columns, func(a Assignment) bool { return expr.Same(a.Value, call.WithTieBreak(ties)) })
				if at < 0 {
					at, step.Columns = len(step.Columns), append(step.Columns, Assign(call.Func.Name, call.WithTieBreak(ties)))
				}
				return step.Columns[at].Column
			})
		}
		rows = step
	}
	return rows, values
}
