package rewrite

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/query/plan"
)

// IndexOrder lets a plain index give the ten latest rows. Read backwards, one has its NULLs first,
// and Postgres would sort the whole table to have them last, even where the column is NOT NULL.
func IndexOrder(s plan.Step) plan.Step {
	limit, ok := s.(*plan.Limit)
	if !ok || len(limit.Order) == 0 || limit.Order[0].NullsFirst == limit.Order[0].Descending {
		return s
	}
	c, ok := limit.Order[0].Expr.(*plan.Column)
	if !ok || c.Stored == nil || c.Stored.Nullable || c.Scan.Parent != nil {
		return s
	}
	t := c.Scan.Entity.Table
	if t.Type != catalog.PlainTable && t.Type != catalog.PartitionedTable || t.HasChildren || t.RowEstimate < fewestRows {
		return s
	}
	sorted := *limit
	sorted.Order, sorted.NotNull = slices.Clone(limit.Order), c
	sorted.Order[0].NullsFirst = sorted.Order[0].Descending
	return &sorted
}
