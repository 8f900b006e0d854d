package catalog

import (
	"iter"

	"sb/lib/catalog/graph"
)

// WalkForeignKeys visits a table and then those that its foreign keys lead to,
// nearest first. It goes only to the tables that enter accepts.
func (c *Catalog) WalkForeignKeys(from *Table, enter func(*Table) bool) iter.Seq[*graph.Visit[*Table, ForeignKey]] {
	return graph.Walk(from, func(v *graph.Visit[*Table, ForeignKey]) iter.Seq2[ForeignKey, *Table] {
		return graph.Edges(v.Node.ForeignKeys, func(k ForeignKey) (*Table, bool) {
			target := c.Table(k.Target)
			return target, target != nil && enter(target)
		})
	})
}
