package rewrite

import (
	"slices"

	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// NarrowRollups computes a rollup only for the rows that a filter keeps, as far as that can be
// told without it: the average of one brand's parts needs no other's sales.
func NarrowRollups(s plan.Step) plan.Step {
	filter := plan.NewTest("filter") // stands for this one
	return narrowLinks(s, func(l *link, wanted narrowing) plan.Step {
		if a := rollupOf(l); a != nil {
			return narrowed(a, wanted, append(l.reads(), filter))
		}
		return l.right
	})
}

// A narrowing keeps, of some rows with a value for each of a link's keys, those that a row which
// passes a filter can meet.
type narrowing func(rows plan.Step, keys []expr.Expr) plan.Step

// narrowed also narrows the rollups that a rollup reads by its own keys, as one step of a funnel reads the one before.
func narrowed(a *plan.Aggregate, wanted narrowing, reason []expr.Expr) *plan.Aggregate {
	joined, ok := a.Joined()
	keys := plan.Values(a.Groups())
	if !ok || wanted(joined.Rows, keys) == joined.Rows {
		return a
	}
	if flat, ok := flatten(joined.Rows); ok {
		for _, l := range flat.links {
			if inner := rollupOf(l); inner != nil && slices.EqualFunc(l.reads(), keys, expr.Same) {
				l.right = narrowed(inner, wanted, reason)
				joined.Rows = flat.build()
			}
		}
	}
	joined.Rows = wanted(joined.Rows, keys)
	return a.Narrowed(joined, reason...)
}

// NarrowTests likewise hands a filter down into an exists that has a rollup, for [NarrowRollups] to find there.
func NarrowTests(s plan.Step) plan.Step {
	return narrowLinks(s, func(l *link, wanted narrowing) plan.Step {
		filter, isFilter := l.right.(*plan.Filter)
		inner, ok := flatten(l.right)
		if _, isTest := l.step.(*plan.SemiJoin); !isTest || !isFilter || !ok || !slices.ContainsFunc(inner.links, func(l *link) bool { return rollupOf(l) != nil }) {
			return l.right
		}
		if fewer, ok := wanted(filter.In, rightKeys(l.on)).(*plan.Filter); ok && fewer != filter.In {
			return plan.Where(fewer.In, filter.Condition, fewer.Condition)
		}
		return l.right
	})
}

// narrowLinks gives each link beneath a filter the right side that change returns for it.
func narrowLinks(s plan.Step, change func(l *link, wanted narrowing) plan.Step) plan.Step {
	filter, ok := s.(*plan.Filter)
	if !ok {
		return s
	}
	flat, ok := flatten(filter)
	if !ok {
		return s
	}
	changed := false
	for _, l := range flat.links {
		right := change(l, func(rows plan.Step, keys []expr.Expr) plan.Step {
			return flat.wanted(l, expr.Conjuncts(filter.Condition), rows, keys)
		})
		l.right, changed = right, changed || right != l.right
	}
	if !changed {
		return s
	}
	return flat.build()
}

// wanted tests rows against a second reading of the scan that a link starts from. It takes those of
// the conditions that read only that scan and what it has one of.
func (r *rows) wanted(of *link, conditions []expr.Expr, far plan.Step, keys []expr.Expr) plan.Step {
	if of.on == nil {
		return far
	}
	start := expr.All[*plan.Column](of.on[0].Left)
	if len(start) == 0 || start[0].Scan == nil {
		return far
	}
	near := rows{root: start[0].Scan}
	within := func(exprs ...expr.Expr) bool {
		columns := expr.All[*plan.Column](expr.Row.Of(append(exprs, expr.Bool(true))...))
		return len(columns) > 0 && !slices.ContainsFunc(columns, func(c *plan.Column) bool {
			return c.Scan != near.root && !slices.ContainsFunc(near.links, func(l *link) bool { return l.adds(c) })
		})
	}
	for _, l := range r.links {
		_, isScan := l.right.(*plan.Scan)
		test, isTest := l.step.(*plan.SemiJoin)
		if l != of && within(l.reads()...) && (isScan && l.isToOne() || isTest && test.Found.Name == wantedName) {
			near.links = append(near.links, l)
		}
	}
	test := &plan.SemiJoin{Left: far, Found: plan.NewTest(wantedName)}
	for i, pair := range of.on {
		// The second reading lacks the rows that a left join has found no match for, so those must have no key.
		if !pair.NullsMatch && within(pair.Left) && (near.root == r.root || expr.OfNulls(pair.Left) == expr.AlwaysNull) {
			test.On = append(test.On, plan.Pair{Left: keys[i], Right: pair.Left})
		}
	}
	near.where = slices.DeleteFunc(slices.Clone(conditions), func(c expr.Expr) bool { return !within(c) })
	if len(near.where) == 0 || test.On == nil {
		return far
	}
	test.Right = near.build()
	return plan.Where(test, test.Found)
}

// wantedName is that of the tests which these rules add. No other test is worth making twice.
const wantedName = "wanted"
