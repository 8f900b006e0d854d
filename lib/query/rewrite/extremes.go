package rewrite

import (
	"slices"

	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// It is dear to search for each row outside where a table has so many rows, and so many of them to a key.
const fewestToSearch, fewestToAKey = 1000, 100

// CompareWithExtremes asks whether the greatest value is greater than a row's own, where a filter asks
// whether any is, and likewise of the least. Postgres would compare all pairs of rows that share a key.
func CompareWithExtremes(s plan.Step) plan.Step {
	filter, ok := s.(*plan.Filter)
	if !ok {
		return s
	}
	flat, ok := flatten(filter)
	conditions, changed := expr.Conjuncts(filter.Condition), false
	if !ok || picksOneRow(filter.Condition, flat.root) {
		return s
	}
	for _, l := range flat.links {
		test, isTest := l.step.(*plan.SemiJoin)
		if !isTest || !test.IsAmong(conditions) { // beneath an OR, each row would go through the extremes anew
			continue
		}
		if search, ok := searchOf(test); ok && search.isLong() {
			keyed := &link{on: search.on}
			rows := flat.wanted(keyed, conditions, search.rows.build(), rightKeys(search.on))
			l.step, l.right = search.ofExtremes(test, rows)
			changed = true
		}
	}
	if !changed {
		return s
	}
	return flat.build()
}

func picksOneRow(condition expr.Expr, root plan.Step) bool {
	pinned := slices.DeleteFunc(expr.All[*plan.Column](condition), func(c *plan.Column) bool { return !expr.Pins(condition, c) })
	_, unique := root.UniqueOn(plan.Key{Matched: plan.Exprs(pinned...)})
	return unique
}

// A search is a test for rows that share some keys with the row outside, and are greater or less in one value.
type search struct {
	rows rows
	on   []plan.Pair
	// comparison has that value as its argument at inside.
	comparison *expr.Call
	inside     int
}

// searchOf fails if the test reads the row outside in any other way.
func searchOf(test *plan.SemiJoin) (s search, ok bool) {
	s.on = slices.Clone(test.On)
	s.rows, ok = flatten(test.Right)
	scans := []plan.Step{s.rows.root}
	for _, l := range s.rows.links {
		_, isJoin := l.step.(*plan.Join)
		scans, ok = append(scans, l.right), ok && isJoin
	}
	if !ok || slices.ContainsFunc(scans, func(s plan.Step) bool { _, ok := s.(*plan.Scan); return !ok }) {
		return s, false
	}
	reads := func(e expr.Expr, inside bool) bool {
		return slices.ContainsFunc(expr.All[*plan.Column](e), func(c *plan.Column) bool { return slices.Contains(scans, plan.Step(c.Scan)) == inside })
	}
	conditions := s.rows.where
	s.rows.where = nil
	for _, condition := range conditions {
		if !reads(condition, false) {
			s.rows.where = append(s.rows.where, condition)
			continue
		}
		call, ok := condition.(*expr.Call)
		if !ok || len(call.Args) != 2 {
			return s, false
		}
		inside := slices.IndexFunc(call.Args, func(e expr.Expr) bool { return reads(e, true) })
		if inside < 0 || reads(call.Args[inside], false) || reads(call.Args[1-inside], true) {
			return s, false
		}
		switch t := call.Args[inside].Type(); {
		case call.Func == expr.Equal && t.IsComparedLike(call.Args[1-inside].Type()):
			s.on = append(s.on, plan.Pair{Left: call.Args[1-inside], Right: call.Args[inside]})
		case deciding[call.Func][inside] != nil && s.comparison == nil && (t.Class.IsNumber() || t.Class.IsTime()):
			s.comparison, s.inside = call, inside
		default:
			return s, false
		}
	}
	return s, s.comparison != nil
}

// deciding has, for each argument of a comparison, the extreme that passes it if any value does.
var deciding = map[*expr.Function][2]*expr.Function{
	expr.Greater: {expr.Max, expr.Min}, expr.GreaterOrEqual: {expr.Max, expr.Min},
	expr.Less: {expr.Min, expr.Max}, expr.LessOrEqual: {expr.Min, expr.Max},
}

func (s search) isLong() bool {
	rows := float64(s.rows.root.(*plan.Scan).Entity.Table.RowEstimate)
	if rows < fewestToSearch {
		return false
	}
	for _, key := range rightKeys(s.on) {
		rows /= distinctValues(key)
	}
	return rows >= fewestToAKey
}

// ofExtremes returns the test, and what it is to look at: one extreme of the rows for each key.
func (s search) ofExtremes(test *plan.SemiJoin, rows plan.Step) (*plan.SemiJoin, plan.Step) {
	var keys []plan.Assignment
	keyed := &plan.SemiJoin{Outer: test.Outer, Found: test.Found}
	for i, p := range s.on {
		keys = append(keys, plan.Assign("key", p.Right))
		keyed.On = append(keyed.On, plan.Pair{Left: p.Left, Right: keys[i].Column})
	}
	f, value := deciding[s.comparison.Func][s.inside], s.comparison.Args[s.inside]
	extreme := plan.Assign(f.Name, f.Of(value))
	extremes := &plan.Shared{Name: "extremes", In: plan.MustAggregate(rows, nil, keys, []plan.Assignment{extreme}), Materialized: true}
	return keyed, plan.Where(extremes, withOperand(s.comparison, value, extreme.Column))
}
