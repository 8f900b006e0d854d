package rewrite

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// FenceGroups has all groups computed before the first few are taken, where some are expressions.
// Postgres cannot tell how few of those there are. It would take the limit to spare it most of
// the work, and choose a plan that starts soon, runs on one core and ends late.
func FenceGroups(s plan.Step) plan.Step {
	limit, ok := s.(*plan.Limit)
	if !ok || len(limit.Order) == 0 {
		return s
	}
	merge, ok := limit.In.(*plan.Merge)
	if !ok || len(merge.Parts) > 1 {
		return s
	}
	var groups []expr.Expr
	for _, key := range merge.Parts[0].Keys {
		groups = append(groups, plan.ValueOf(key, merge.Parts[0].In))
	}
	isExpression := func(e expr.Expr) bool { _, ok := expr.Unwrapped(e).(*expr.Call); return ok }
	first := slices.IndexFunc(merge.Keys, func(key *plan.Column) bool { return limit.Order[0].Expr == key })
	if first < 0 || isKey(groups[first]) || !slices.ContainsFunc(groups, isExpression) {
		return s
	}
	if isExpression(groups[first]) && !hasJoin(merge) { // one table has to be read whole in any case
		return s
	}
	return limit.WithInputs([]plan.Step{plan.NewResult(merge)})
}

func hasJoin(s plan.Step) bool {
	for step := range plan.Walk(s) {
		switch step.(type) {
		case *plan.Join, *plan.SemiJoin:
			return true
		}
	}
	return false
}

// isKey reports whether a group is the first column of a key, along whose index the first groups may well be found sooner.
func isKey(group expr.Expr) bool {
	c, ok := expr.Unwrapped(group).(*plan.Column)
	if !ok || c.Stored == nil {
		return false
	}
	t := c.Scan.Entity.Table
	return slices.ContainsFunc(t.UniqueKeys, func(k catalog.UniqueKey) bool { return k.Columns[0] == c.Name }) ||
		slices.ContainsFunc(t.ForeignKeys, func(k catalog.ForeignKey) bool { return k.Columns[0] == c.Name })
}
