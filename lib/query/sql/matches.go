package sql

import (
	"slices"

	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// This file writes tests for rows in the forms that Citus runs.

// semiJoinOnShards gives a plain selection the column that says whether a row has a match.
//
// Conditions on the row alone are tested beside the EXISTS, unless Postgres makes a join of that. Within
// it they are constant, and Citus refuses a constant condition beside an outer join.
func (p *printer) semiJoinOnShards(q *selection, s *plan.SemiJoin) *selection {
	if isNested(s) {
		q = q.gathered()
	}
	sub, correlated := p.candidates(s, q)
	s, correlated = withEqualities(s, sub, correlated)
	readsMatch := func(c expr.Expr) bool { return slices.ContainsFunc(expr.All[*plan.Column](c), sub.scope.offers) }
	ofRow := slices.DeleteFunc(slices.Clone(correlated), readsMatch)
	if len(ofRow) == 0 || s.IsAmong(p.required) {
		return p.findMatches(q, sub, s, correlated)
	}
	rest := *s
	rest.Found = plan.NewTest(s.Found.Name)
	q = p.findMatches(q, sub, &rest, slices.DeleteFunc(correlated, func(c expr.Expr) bool { return !readsMatch(c) }))
	q.define(q.scope, plan.Assignment{Column: s.Found, Value: expr.And.Of(expr.IsTrue.Of(expr.AllOf(ofRow...)), rest.Found)})
	return q
}

// findMatches writes a test for the candidates that share a row's keys, and pass some conditions.
//
// It is a join to the distinct keys, where those settle it: gathered rows have no index for an EXISTS to
// use. A filter on rows that are beside their matches keeps the EXISTS.
func (p *printer) findMatches(q, sub *selection, s *plan.SemiJoin, correlated []expr.Expr) *selection {
	isBeside := q.site.kind != anywhere && sub.site.kind != anywhere && q.site.meets(sub.site, s.On)
	if len(correlated) == 0 && sub.from.outer == nil && (!isBeside || !s.IsAmong(p.required) || len(s.On) == 0) {
		return p.joinToKeys(q, sub, s)
	}
	if !isBeside && sub.from.outer == nil {
		q, sub = q.offCoordinator(), sub.gathered()
	}
	switch {
	case q.site.kind == anywhere:
		q.takeTogether() // Citus would run it on its own anyway, and needs [printer.withQuery] for that
	case q.readsTest(correlated...) || slices.ContainsFunc(s.On, func(pair plan.Pair) bool { return q.readsTest(pair.Left) }):
		q = q.nestedUnless(false) // Citus sends shards no EXISTS within one on gathered rows
	}
	sub.from.outer = q.scope
	return p.exists(q, sub, s, p.conditions(expr.AllOf(correlated...), sub.scope))
}

// readsTest reports whether any of the values would be written with an EXISTS.
func (q *selection) readsTest(values ...expr.Expr) bool {
	return slices.ContainsFunc(q.tests, func(test *plan.Column) bool {
		return slices.ContainsFunc(values, func(e expr.Expr) bool { return slices.Contains(expr.All[*plan.Column](e), test) })
	})
}

// candidates returns a plain selection of the rows that may match, and the conditions on those that
// read the row outside. Citus cannot gather a query that has such a condition.
func (p *printer) candidates(s *plan.SemiJoin, outer *selection) (sub *selection, correlated []expr.Expr) {
	rows, conditions := s.Right, expr.Conjuncts(s.Where)
	for filter, ok := rows.(*plan.Filter); ok; filter, ok = rows.(*plan.Filter) {
		rows, conditions = filter.In, slices.Concat(expr.Conjuncts(filter.Condition), conditions)
	}
	p.required = append(p.required, conditions...)
	if isNested(s) {
		sub = p.step(rows, outer.scope) // which gathers each table
		return sub.nestedUnless(sub.isPlain()), conditions
	}
	sub = p.step(rows, nil)
	for _, c := range conditions {
		if sub.offersAll(c) {
			sub = p.filter(sub, c)
		} else {
			correlated = append(correlated, c)
		}
	}
	return sub.nestedUnless(sub.isPlain()), correlated
}

// withEqualities takes out of some conditions those that equate a column of the subquery with one
// outside, and returns the step with those among its keys.
func withEqualities(s *plan.SemiJoin, sub *selection, conditions []expr.Expr) (*plan.SemiJoin, []expr.Expr) {
	keyed := *s
	keyed.On = slices.Clone(s.On)
	conditions = slices.DeleteFunc(conditions, func(c expr.Expr) bool {
		equal := expr.CallOf(c, expr.Equal)
		if equal == nil {
			return false
		}
		outside, _ := equal.Args[0].(*plan.Column)
		inside, _ := equal.Args[1].(*plan.Column)
		if outside == nil || inside == nil || sub.offersAll(outside) == sub.offersAll(inside) || !outside.Type().IsComparedLike(inside.Type()) {
			return false
		}
		if sub.offersAll(outside) {
			outside, inside = inside, outside
		}
		keyed.On = append(keyed.On, plan.Pair{Left: outside, Right: inside})
		return true
	})
	return &keyed, conditions
}

// isNested reports whether a test within another may read the row outside both. Citus runs that only on gathered rows.
func isNested(s *plan.SemiJoin) bool {
	for step := range plan.Walk(s.Right) {
		if test, ok := step.(*plan.SemiJoin); ok && s.Outer != nil && test.Outer != nil {
			return true
		}
	}
	return false
}

func (p *printer) joinToKeys(q, sub *selection, s *plan.SemiJoin) *selection {
	if len(s.On) == 0 {
		found := []plan.Assignment{{Column: s.Found, Value: expr.AnyRows.Of()}}
		return p.joinTo(q, p.aggregate(sub, plan.MustAggregate(s.Right, nil, nil, found)), new(plan.Join))
	}
	join := &plan.Join{KeepsUnmatched: true}
	var keys []plan.Assignment
	for i, pair := range s.On {
		keys = append(keys, plan.Assign("key", pair.Right))
		join.On = append(join.On, plan.Pair{Left: pair.Left, Right: keys[i].Column})
	}
	q = p.joinTo(q, p.aggregate(sub, plan.MustAggregate(s.Right, nil, keys, nil)), join)
	q.define(q.scope, plan.Assignment{Column: s.Found, Value: expr.NotNull(keys[0].Column)})
	return q
}
