package rewrite

import (
	"slices"

	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

const (
	// fewestRows is the size from which a table is worth aggregating early, and fewestMultiplied the same where a join repeats its rows.
	fewestRows, fewestMultiplied = 50_000, 1000
	// leastShrink is the fewest rows that must become one.
	leastShrink = 8
)

// AggregateBeforeJoins aggregates a large anchor by its join keys, joins the few rows
// that result, and combines them. Postgres would join every row first, which is several
// times slower when many share their keys, and far slower when a join multiplies them.
func AggregateBeforeJoins(s plan.Step) plan.Step {
	a, ok := s.(*plan.Aggregate)
	if !ok || len(a.Groups()) == 0 {
		return s
	}
	joined, ok := a.Joined()
	if !ok {
		return s
	}
	rows := float64(joined.Anchor.Entity.Table.RowEstimate)
	if rows >= fewestRows {
		s, rows = splitAt(a, rows, leastShrink, func(*link) bool { return true })
	}
	if rows >= fewestMultiplied { // the joins that lead to a branch may let them shrink further
		if later, fewer := splitAt(a, rows, leastShrink/2, func(l *link) bool { return l.branch != nil }); fewer < rows {
			return later
		}
	}
	return s
}

// splitAt takes an aggregate in two steps, between which the late links are joined, and returns how many rows
// meet those. It returns its arguments if that cannot be done, or would not divide the rows by shrink.
func splitAt(a *plan.Aggregate, before, shrink float64, isLate func(*link) bool) (_ plan.Step, after float64) {
	joined, _ := a.Joined()
	flat, ok := flatten(a.In())
	if !ok || flat.root != joined.Anchor || flat.slide != nil || !slices.ContainsFunc(flat.links, isLate) {
		return a, before
	}
	e := early{flat: flat, isLate: isLate, inner: rows{root: flat.root, where: flat.where}, cells: 1}
	// A late condition may pick out a few rows, which an index then finds.
	if !e.isEarly(flat.where...) || !e.isEarly(plan.Values(a.Measures())...) || !e.divideLinks() {
		return a, before
	}
	groups, ok := e.groups(a.Groups())
	measures, splits := e.measures(a.Measures())
	if !ok || !splits || e.cells*shrink > before {
		return a, before
	}
	inner := AggregateBeforeJoins(plan.MustAggregate(e.inner.build(), joined.Anchor, e.keys, e.partials)).(*plan.Aggregate)
	e.outer.root = inner
	return plan.MustAggregate(e.outer.build(), inner, groups, measures), e.cells
}

// early works out what to aggregate an anchor by, before the late joins.
type early struct {
	flat   rows
	isLate func(*link) bool

	inner, outer   rows
	keys, partials []plan.Assignment
	// cells estimates how many groups the keys make.
	cells float64
}

// isEarly reports whether the expressions read nothing of a late link.
func (e *early) isEarly(exprs ...expr.Expr) bool {
	return !slices.ContainsFunc(e.flat.sources(exprs...), e.comesLate)
}

// isAllLate reports whether they read nothing else.
func (e *early) isAllLate(exprs ...expr.Expr) bool {
	return !slices.ContainsFunc(e.flat.sources(exprs...), func(l *link) bool { return !e.comesLate(l) })
}

func (e *early) comesLate(source *link) bool { return source != nil && e.isLate(source) }

// divideLinks takes as keys the early side of each late join.
func (e *early) divideLinks() bool {
	for _, l := range e.flat.links {
		join, isJoin := l.step.(*plan.Join)
		switch {
		case !e.isLate(l):
			e.inner.links = append(e.inner.links, l)
		case !isJoin || join.Where != nil:
			return false
		case e.isEarly(l.reads()...) && (join.KeepsUnmatched || e.keepMatched(l)):
			e.outer.links = append(e.outer.links, &link{step: &plan.Join{On: e.joinKeys(l), KeepsUnmatched: join.KeepsUnmatched}, right: l.right})
		case e.isAllLate(l.reads()...) && join.KeepsUnmatched:
			e.outer.links = append(e.outer.links, l)
		default:
			return false
		}
	}
	return true
}

// keepMatched drops early the rows that a filtered branch would drop, so that a narrow filter
// still leads to its few rows by an index. It fails for any other link.
func (e *early) keepMatched(l *link) bool {
	branch, ok := l.right.(*plan.Aggregate)
	if !ok || l.branch != l {
		return false
	}
	filtered, ok := branch.In().(*plan.Filter)
	if !ok {
		return false
	}
	test := &plan.SemiJoin{On: slices.Clone(l.on), Found: plan.NewTest("found")}
	for i, p := range l.on {
		test.On[i].Right = plan.ValueOf(p.Right.(*plan.Column), branch)
	}
	e.inner.links, e.inner.where = append(e.inner.links, &link{step: test, right: filtered}), append(slices.Clip(e.inner.where), test.Found)
	return true
}

// groups takes the early ones as keys too, and returns all in terms of the keys.
func (e *early) groups(groups []plan.Assignment) ([]plan.Assignment, bool) {
	groups = slices.Clone(groups)
	for i, g := range groups {
		if e.isEarly(g.Value) {
			groups[i].Value = e.groupKey(g.Column.Name, g.Value)
		} else if !e.isAllLate(g.Value) {
			return nil, false
		}
	}
	return groups, true
}

// measures returns them in terms of their partials. What is counted once needs none, and becomes a key.
func (e *early) measures(measures []plan.Assignment) (_ []plan.Assignment, ok bool) {
	measures = slices.Clone(measures)
	for i, m := range measures {
		if count := expr.CallOf(m.Value, expr.Count); count != nil && count.Distinct {
			value := count.Args[0]
			if count.Filter != nil {
				value = expr.If(count.Filter, value)
			}
			measures[i].Value = expr.Count.Of(e.groupKey("counted", value)).OfDistinct()
			continue
		}
		split, ok := splitOf(m)
		if !ok {
			return nil, false
		}
		e.partials = append(e.partials, split.partials...)
		measures[i].Value = split.combine(plan.Columns(split.partials), nil)
	}
	return measures, true
}

func (e *early) groupKey(name string, value expr.Expr) *plan.Column {
	if columnOf(value, e.keys) == nil {
		e.cells *= distinctValues(value)
	}
	return e.key(name, value)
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
