package sql

import (
	"errors"
	"slices"

	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// This file writes tests for rows in the forms that Citus runs. Gathered rows have no index, so an EXISTS
// that Postgres does not make a join of would read them all for each row outside.

// filterEarly returns the rows of a step that pass some conditions, each tested as soon as its columns are
// there, and so before any rows are gathered. It also returns the conditions that read a row outside.
//
// Where one of the step's tests reads such a row, it calls pair to join those rows.
func (p *printer) filterEarly(s plan.Step, conditions []expr.Expr, pair func(*selection) *selection) (q *selection, rest []expr.Expr) {
	switch s := s.(type) {
	case *plan.Filter:
		return p.filterEarly(s.In, slices.Concat(expr.Conjuncts(s.Condition), conditions), pair)
	case *plan.Project:
		q, rest = p.filterEarly(s.In, conditions, pair)
		q.define(q.scope, s.Columns...)
	case *plan.Join:
		q, rest = p.filterEarly(s.Left, conditions, pair)
		q = p.join(q, s)
	case *plan.SemiJoin:
		q, rest = p.filterEarly(s.Left, conditions, pair)
		if !q.offersAll(s.Outer...) {
			q, rest = p.filterOffered(pair(q), rest)
		}
		q = p.semiJoin(q, s, s.IsAmong(rest))
	default:
		q, rest = p.step(s, nil), conditions
	}
	return p.filterOffered(q, rest)
}

// filterOffered applies those of the conditions whose columns a selection has, and returns the others.
func (p *printer) filterOffered(q *selection, conditions []expr.Expr) (_ *selection, rest []expr.Expr) {
	for _, c := range conditions {
		if q.offersAll(c) {
			q = p.filter(q, c)
		} else {
			rest = append(rest, c)
		}
	}
	return q, rest
}

// mustBeApplied panics if any conditions are left, which is a fault of the compiler.
func mustBeApplied(rest []expr.Expr) {
	if len(rest) > 0 {
		panic(errors.New("a filter names a column that no step offers"))
	}
}

// semiJoinOnShards gives a plain selection the column that says whether a row has a match.
func (p *printer) semiJoinOnShards(q *selection, s *plan.SemiJoin, isRequired bool) *selection {
	var outside *numbered
	sub, correlated := p.filterEarly(s.Right, expr.Conjuncts(s.Where), func(candidates *selection) *selection {
		outside = q.numbered()
		return p.joinTo(outside.selection(), candidates, &plan.Join{On: s.On})
	})
	sub = sub.nestedUnless(sub.isPlain())
	if outside != nil {
		mustBeApplied(correlated)
		return outside.among(sub, s)
	}
	s, correlated = withEqualities(s, sub, correlated)
	readsMatch := func(c expr.Expr) bool { return slices.ContainsFunc(expr.All[*plan.Column](c), sub.scope.offers) }
	ofRow := slices.DeleteFunc(slices.Clone(correlated), readsMatch)
	if len(ofRow) == 0 || isRequired {
		return p.findMatches(q, sub, s, correlated, isRequired)
	}
	// Within the EXISTS those conditions would be constant, which Citus refuses beside an outer join.
	rest := *s
	rest.Found = plan.NewTest(s.Found.Name)
	q = p.findMatches(q, sub, &rest, slices.DeleteFunc(correlated, func(c expr.Expr) bool { return !readsMatch(c) }), false)
	q.define(q.scope, plan.Assignment{Column: s.Found, Value: expr.And.Of(expr.IsTrue.Of(expr.AllOf(ofRow...)), rest.Found)})
	return q
}

// findMatches writes a test for the candidates that share a row's keys, and pass some conditions. It is a join to
// the distinct keys where those settle it, except that a filter on rows that are beside their matches keeps the EXISTS.
func (p *printer) findMatches(q, sub *selection, s *plan.SemiJoin, correlated []expr.Expr, isRequired bool) *selection {
	isBeside := q.site.kind != anywhere && sub.site.kind != anywhere && q.site.meets(sub.site, s.On)
	switch {
	case len(correlated) == 0 && (!isBeside || !isRequired || len(s.On) == 0):
		return p.joinToKeys(q, sub, s)
	case !isBeside && !isRequired && len(s.On) > 0 && isLongSearch(s):
		outside, test := q.numbered(), *s
		test.Found = plan.NewTest(s.Found.Name)
		return outside.among(p.filter(p.findMatches(outside.selection(), sub, &test, correlated, true), test.Found), s)
	case !isBeside:
		q, sub = q.offCoordinator(), sub.gathered()
	}
	switch {
	case q.site.kind == anywhere:
		q.takeTogether() // Citus would run it on its own anyway, and needs [printer.withQuery] for that
	case q.readsTest(correlated...) || slices.ContainsFunc(s.On, func(pair plan.Pair) bool { return q.readsTest(pair.Left) }):
		q = q.nestedUnless(false) // Citus sends shards no EXISTS within one on gathered rows
	}
	sub.from.outer = q.scope
	conditions := p.conditions(expr.AllOf(correlated...), sub.scope)
	if isBeside && len(s.On) > 0 && slices.ContainsFunc(sub.from.sources, func(from source) bool { return from.shared }) {
		// Postgres has no statistics of gathered rows. It would expect all rows to match, and so plan
		// for none after NOT EXISTS. It expects half of them to pass this.
		conditions = append(conditions, "coalesce("+p.equalities(s.On, q.scope, sub.scope)[0]+", false)")
	}
	return p.exists(q, sub, s, conditions)
}

// isLongSearch reports whether it would take longer to read all the candidates for each row, on the
// shards, than to gather the rows. The more of those there are, the less a coordinator can take them.
func isLongSearch(s *plan.SemiJoin) bool {
	const fewCandidates, rowsToACandidate = 100, 100_000
	return hasTable(s.Right, func(right *plan.Scan) bool {
		candidates := right.Entity.Table.RowEstimate
		return candidates <= 0 || candidates > fewCandidates && !hasTable(s.Left, func(left *plan.Scan) bool {
			return left.Entity.Table.RowEstimate/rowsToACandidate >= candidates
		})
	})
}

// numbered rows have been gathered with a number for each, by which what is found of them is joined back.
type numbered struct {
	printer *printer
	rows    source
	number  *plan.Column
}

func (q *selection) numbered() *numbered {
	number := plan.NewColumn("row", expr.Bigint)
	q.add(number, "row_number() OVER ()")
	return &numbered{q.printer, q.gather(), number}
}

func (n *numbered) selection() *selection { return n.printer.newSelection(nil, n.rows) }

// among returns the rows, with a test that says whether each is among those of another selection.
func (n *numbered) among(found *selection, s *plan.SemiJoin) *selection {
	byNumber := &plan.SemiJoin{Right: s.Right, On: []plan.Pair{{Left: n.number, Right: n.number}}, Found: s.Found}
	return n.printer.joinToKeys(n.selection(), found, byNumber)
}

// readsTest reports whether any of the values would be written with an EXISTS.
func (q *selection) readsTest(values ...expr.Expr) bool {
	return slices.ContainsFunc(q.tests, func(test *plan.Column) bool {
		return slices.ContainsFunc(values, func(e expr.Expr) bool { return slices.Contains(expr.All[*plan.Column](e), test) })
	})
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
