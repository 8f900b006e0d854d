package rewrite

import (
	"slices"

	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

const (
	// fewestRows is the size from which a table is worth aggregating early.
	fewestRows = 50_000
	// leastShrink is the fewest rows that must become one.
	leastShrink = 8
)

// AggregateBeforeJoins aggregates a large anchor by its join keys, joins the few rows
// that result, and combines them. Postgres would join every row first, which is several
// times slower when many share their keys.
func AggregateBeforeJoins(s plan.Step) plan.Step {
	a, ok := s.(*plan.Aggregate)
	if !ok || len(a.Groups()) == 0 {
		return s
	}
	joined, ok := a.Joined()
	if !ok || joined.Anchor.Entity.Table.RowEstimate < fewestRows {
		return s
	}
	// A condition across a join may pick out a few rows, which an index then finds.
	flat, ok := flatten(a.In())
	if !ok || flat.root != joined.Anchor || flat.links == nil || flat.slide != nil ||
		!flat.onRoot(flat.where...) || !flat.onRoot(plan.Values(a.Measures())...) {
		return s
	}
	e := early{flat: flat, outer: rows{links: slices.Clone(flat.links)}, cells: 1}
	groups, ok := e.group(a.Groups())
	if !ok || e.cells*leastShrink > float64(joined.Anchor.Entity.Table.RowEstimate) {
		return s
	}
	var partials, measures []plan.Assignment
	for _, m := range a.Measures() {
		split, ok := splitOf(m)
		if !ok {
			return s
		}
		partials = append(partials, split.partials...)
		measures = append(measures, plan.Assignment{Column: m.Column, Value: split.combine(plan.Columns(split.partials), nil)})
	}
	inner := plan.MustAggregate(plan.Where(joined.Anchor, flat.where...), joined.Anchor, e.keys, partials)
	e.outer.root = inner
	return plan.MustAggregate(e.outer.build(), inner, groups, measures)
}

// early works out what to aggregate an anchor by, before its joins.
type early struct {
	flat, outer rows
	keys        []plan.Assignment
	// cells estimates how many groups the keys make.
	cells float64
}

// group takes as keys the anchor's side of each join, and those of the groups that are
// its own. It returns the groups in terms of the keys.
func (e *early) group(groups []plan.Assignment) ([]plan.Assignment, bool) {
	for i, l := range e.flat.links {
		join, ok := l.step.(*plan.Join)
		if !ok || !join.KeepsUnmatched || join.Where != nil {
			return nil, false
		}
		if e.flat.onRoot(l.reads()...) {
			e.outer.links[i] = &link{step: &plan.Join{On: e.joinKeys(l), KeepsUnmatched: true}, right: l.right}
		} else if slices.Contains(e.flat.sources(l.reads()...), nil) {
			return nil, false
		}
	}
	groups = slices.Clone(groups)
	for i, g := range groups {
		if e.flat.onRoot(g.Value) {
			groups[i].Value, e.cells = e.key(g.Column.Name, g.Value), e.cells*distinctValues(g.Value)
		} else if slices.Contains(e.flat.sources(g.Value), nil) {
			return nil, false
		}
	}
	return groups, true
}

func (e *early) joinKeys(l *link) []plan.Pair {
	on, values := slices.Clone(l.on), 1.0
	for i, p := range on {
		on[i].Left, values = e.key(nameOf(p.Left), p.Left), values*distinctValues(p.Left)
	}
	for s := range plan.Walk(l.right) {
		if far, ok := s.(*plan.Scan); ok {
			if parents := far.Entity.Table.RowEstimate; far.Hop != nil && far.Hop.ToOne && parents > 0 {
				values = min(values, float64(parents))
			}
			break
		}
	}
	e.cells *= values
	return on
}

// nameOf returns the name of the first column in a key.
func nameOf(key expr.Expr) string {
	for _, c := range expr.All[*plan.Column](key) {
		return c.Name
	}
	return "key"
}

func (e *early) key(name string, value expr.Expr) *plan.Column {
	if known := columnOf(value, e.keys); known != nil {
		return known
	}
	e.keys = append(e.keys, plan.Assign(name, value))
	return e.keys[len(e.keys)-1].Column
}
