package rewrite

import (
	"slices"

	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// CountRows counts rows in place of the anchor's primary key, so that Postgres need
// not fetch the column.
func CountRows(s plan.Step) plan.Step {
	a, ok := s.(*plan.Aggregate)
	if !ok {
		return s
	}
	joined, ok := a.Joined()
	if !ok || joined.Anchor.Entity.Table.HasChildren {
		return s
	}
	measures, changed := slices.Clone(a.Measures()), false
	for i, m := range measures {
		count := expr.CallOf(m.Value, expr.Count)
		if count == nil || count.Distinct || len(count.Args) == 0 {
			continue
		}
		c, ok := count.Args[0].(*plan.Column)
		if ok && c.Scan == joined.Anchor && slices.Contains(c.Scan.Entity.Table.PrimaryKey(), c.Name) {
			measures[i].Value, changed = expr.Count.Of().Where(count.Filter), true
		}
	}
	if !changed {
		return s
	}
	return a.WithMeasures(measures...)
}
