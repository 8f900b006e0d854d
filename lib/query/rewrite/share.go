package rewrite

import (
	"slices"

	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// ShareScans computes in one pass the parts of a merge that group the same anchor
// alike. Where their conditions differ, each aggregate gets its own as a FILTER.
func ShareScans(s plan.Step) plan.Step {
	m, ok := s.(*plan.Merge)
	if !ok || len(m.Parts) == 1 {
		return s
	}
	var passes [][]sharer
	for _, p := range m.Parts {
		next := newSharer(p)
		if i := slices.IndexFunc(passes, func(pass []sharer) bool { return pass[0].canShare(next) }); i >= 0 {
			passes[i] = append(passes[i], next)
		} else {
			passes = append(passes, []sharer{next})
		}
	}
	parts := make([]plan.Part, len(passes))
	for i, pass := range passes {
		parts[i] = share(pass)
	}
	return m.WithParts(parts)
}

// A sharer is a part, taken apart. Its aggregate is nil if it cannot share a pass.
type sharer struct {
	part      plan.Part
	aggregate *plan.Aggregate
	anchor    *plan.Scan
	rows
}

func newSharer(p plan.Part) sharer {
	if a, ok := p.In.(*plan.Aggregate); ok {
		joined, ofScan := a.Joined()
		r, flat := flatten(joined.Rows)
		if ofScan && flat && r.slide == nil && r.onTrunk(plan.Values(a.Measures())...) {
			return sharer{p, a, joined.Anchor, r}
		}
	}
	return sharer{part: p}
}

func (s sharer) canShare(t sharer) bool {
	return s.aggregate != nil && t.aggregate != nil && s.root == t.root &&
		s.part.SetsEnds == t.part.SetsEnds && slices.Equal(s.part.Shifts(), t.part.Shifts()) &&
		slices.EqualFunc(s.part.Keys, t.part.Keys, func(a, b *plan.Column) bool { return (a == nil) == (b == nil) }) &&
		slices.EqualFunc(plan.Values(s.aggregate.Groups()), plan.Values(t.aggregate.Groups()), expr.Same) &&
		s.differsOnTrunk(t) && t.differsOnTrunk(s)
}

// differsOnTrunk reports whether all that s joins and tests, and t does not, can be
// judged one anchor row at a time, and cheaply.
func (s sharer) differsOnTrunk(t sharer) bool {
	for _, l := range s.links {
		if _, isJoin := l.step.(*plan.Join); !t.joins(l) && (l.branch != nil || !isJoin) {
			return false
		}
	}
	return !slices.ContainsFunc(s.where, func(c expr.Expr) bool { return !expr.Holds(t.where, c) && !s.onTrunk(c) })
}

func (r *rows) joins(l *link) bool {
	return slices.ContainsFunc(r.links, func(own *link) bool { return own.right == l.right })
}

func share(pass []sharer) plan.Part {
	first := pass[0]
	if len(pass) == 1 {
		return first.part
	}
	all := rows{root: first.root}
	for _, c := range first.where {
		if !slices.ContainsFunc(pass, func(s sharer) bool { return !expr.Holds(s.where, c) }) {
			all.where = append(all.where, c)
		}
	}
	part := first.part
	part.Values = nil
	var measures []plan.Assignment
	var alternatives []expr.Expr
	for _, s := range pass {
		for _, l := range s.links {
			if !all.joins(l) {
				all.links = append(all.links, l)
			}
		}
		own := expr.AllOf(slices.DeleteFunc(slices.Clone(s.where), func(c expr.Expr) bool { return expr.Holds(all.where, c) })...)
		for _, m := range s.aggregate.Measures() {
			measures = append(measures, plan.Assignment{Column: m.Column, Value: m.Value.(*expr.Call).Where(own)})
		}
		part.Values, alternatives = append(part.Values, s.part.Values...), append(alternatives, own)
	}
	if !slices.Contains(alternatives, nil) { // a group appears only where some part has rows
		all.where = append(all.where, expr.Or.Of(alternatives...))
	}
	part.In = plan.Measure(plan.Joined{Anchor: first.anchor, Rows: all.build()}, first.aggregate.Groups(), measures)
	return part
}
