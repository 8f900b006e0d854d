package catalog

import (
	"iter"
	"slices"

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

// WithForeignKeys returns a catalog whose tables also have the given keys. It shares its
// columns with c, and the tables that gain none.
func (c *Catalog) WithForeignKeys(keys map[Relation][]ForeignKey) *Catalog {
	extended := &Catalog{Source: c.Source, Tables: slices.Clone(c.Tables), Queries: c.Queries}
	for i, t := range extended.Tables {
		if more := keys[t.Relation]; more != nil {
			copied := *t
			copied.ForeignKeys = slices.Concat(t.ForeignKeys, more)
			extended.Tables[i] = &copied
		}
	}
	return extended
}
