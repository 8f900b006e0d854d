package rewrite

import (
	"slices"

	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// ShrinkBranches keeps a join from repeating rows, so that nothing has to sort them
// out again. What lies beyond each to-many hop shrinks to one row for each join key
// and group before it is joined, or to EXISTS where it holds no group.
func ShrinkBranches(s plan.Step) plan.Step {
	switch s := s.(type) {
	case *plan.First:
		return shrinkUnlisted(s)
	case *plan.Aggregate:
		return shrinkGrouped(s)
	}
	return s
}

func shrinkGrouped(a *plan.Aggregate) plan.Step {
	joined, ok := a.Joined()
	if !ok || joined.Rows == a.In() {
		return a
	}
	flat, ok := flatten(joined.Rows)
	groups := slices.Clone(a.Groups())
	if !ok || !flat.onTrunk(plan.Values(a.Measures())...) || !flat.separates(groups) {
		return a
	}
	trunk := flat.part(nil)
	for _, head := range flat.links {
		if head.branch == head {
			flat.shrink(head, &trunk, a.Groups(), groups)
		}
	}
	return plan.MustAggregate(trunk.build(), joined.Anchor, groups, a.Measures())
}

// shrinkUnlisted deals with a listing of an entity's rows, whose branches only test them.
func shrinkUnlisted(first *plan.First) plan.Step {
	if first.Order != nil || len(first.Per) != 1 {
		return first
	}
	flat, ok := flatten(first.In)
	anchor, isScan := flat.root.(*plan.Scan)
	if !ok || !isScan || first.Per[0] != anchor.Row() || flat.slide != nil || !flat.separates(nil) {
		return first
	}
	trunk := flat.part(nil)
	for _, head := range flat.links {
		if head.branch == head {
			flat.shrink(head, &trunk, nil, nil)
		}
	}
	return trunk.build()
}

// separates reports whether each condition and group belongs to the trunk or to one
// branch, and it is known what those of a branch make of a row that has no match.
func (r *rows) separates(groups []plan.Assignment) bool {
	for _, c := range r.where {
		if branch, ok := r.branchOf(c); !ok || branch != nil && expr.OfNulls(c) == expr.Varies {
			return false
		}
	}
	for _, g := range groups {
		if branch, ok := r.branchOf(g.Value); !ok || branch != nil && expr.OfNulls(g.Value) != expr.AlwaysNull {
			return false
		}
	}
	return true
}

// part returns the rows of the branch that begins at head or, for nil, of the trunk.
func (r *rows) part(head *link) rows {
	part := rows{root: r.root}
	if head != nil {
		part.root = head.right
	}
	for _, l := range r.links {
		if l.branch == head && l != head {
			part.links = append(part.links, l)
		}
	}
	for _, c := range r.where {
		if branch, _ := r.branchOf(c); branch == head {
			part.where = append(part.where, c)
		}
	}
	if r.slide != nil {
		if branch, _ := r.branchOf(r.slideTimes()); branch == head {
			part.slide = r.slide
		}
	}
	return part
}

// shrink joins one branch to the trunk. Those of the groups that lie in the branch
// get their new values in moved.
func (r *rows) shrink(head *link, trunk *rows, groups, moved []plan.Assignment) {
	branch := r.part(head)
	needsMatch := branch.slide != nil || head.requiresMatch() || slices.ContainsFunc(branch.links, (*link).requiresMatch) ||
		slices.ContainsFunc(branch.where, func(c expr.Expr) bool { return expr.OfNulls(c) != expr.AlwaysTrue })
	var keys []plan.Assignment
	var on []plan.Pair
	for _, p := range head.on {
		keys = append(keys, plan.Assign("key", p.Right))
		on = append(on, plan.Pair{Left: p.Left, Right: keys[len(keys)-1].Column})
	}
	for i, g := range groups {
		if b, _ := r.branchOf(g.Value); b == head {
			keys = append(keys, plan.Assign(g.Column.Name, g.Value))
			moved[i].Value = keys[len(keys)-1].Column
		}
	}

	if needsMatch && len(keys) == len(on) && branch.slide == nil {
		exists := &plan.SemiJoin{On: head.on, Found: plan.NewTest("found")}
		trunk.links, trunk.where = append(trunk.links, &link{step: exists, right: branch.build()}), append(trunk.where, exists.Found)
		return
	}
	var passes []plan.Assignment
	if !needsMatch && branch.where != nil {
		// A row with no match passes, and one whose matches all fail does not.
		passes = append(passes, plan.Assign("passes", expr.BoolOr.Of(expr.IsTrue.Of(expr.AllOf(branch.where...)))))
		branch.where, trunk.where = nil, append(trunk.where, expr.Coalesce.Of(passes[0].Column, expr.Bool(true)))
	}
	join := &plan.Join{On: on, KeepsUnmatched: !needsMatch}
	trunk.links = append(trunk.links, &link{step: join, right: plan.MustAggregate(branch.build(), nil, keys, passes)})
}
