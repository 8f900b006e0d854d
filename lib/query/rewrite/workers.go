package rewrite

import (
	"math"

	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// SuitsWorkers reports whether a plan groups large tables by keys, each time with many rows to a key.
// Postgres tends to do that on one core, since it overrates what parallel workers spend on handing
// over their groups. One core is better only where the groups are nearly as many as the rows.
func SuitsWorkers(root plan.Step) (suits bool) {
	for step := range plan.Walk(root) {
		a, ok := step.(*plan.Aggregate)
		if !ok || len(a.Groups()) == 0 {
			continue
		}
		if e, groups := largeAnchorOf(a), keyValues(a.Groups()); e != nil && !math.IsInf(groups, 1) {
			if groups*leastShrink > float64(e.Table.RowEstimate) {
				return false
			}
			suits = true
		}
	}
	return suits
}

// keyValues returns how many combinations some keys can have. It is infinite if any group is no key.
func keyValues(groups []plan.Assignment) float64 {
	values := 1.0
	for _, g := range groups {
		key, ok := expr.Unwrapped(g.Value).(*plan.Column)
		if !ok || key.Stored == nil {
			return math.Inf(1)
		}
		values *= rowsOfKey(key)
	}
	return values
}
