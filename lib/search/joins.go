package search

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

// A join is a pair of tables that are read together.
type join [2]catalog.Relation

// joinGraph lists the joins that are declared, defined, observed or implied by
// names. A pair may repeat.
func joinGraph(cat *catalog.Catalog, defs *semantic.Definitions, copies map[catalog.Relation]bool) []join {
	var joins []join
	declared := map[catalog.Relation]bool{}
	for _, t := range cat.Tables {
		for _, k := range t.ForeignKeys {
			joins = append(joins, join{t.Relation, k.Target})
			declared[t.Relation], declared[k.Target] = true, true
		}
	}
	originals := slices.DeleteFunc(slices.Clone(cat.Tables), func(t *catalog.Table) bool { return copies[t.Relation] })
	for _, j := range impliedJoins(originals) {
		// Where keys are declared, the lack of one is telling.
		if !declared[j[0]] || !declared[j[1]] {
			joins = append(joins, j)
		}
	}
	tableOf := make(map[string]catalog.Relation, len(defs.Entities))
	for _, e := range defs.Entities {
		tableOf[e.Name] = e.Table
	}
	for _, j := range defs.Joins {
		joins = append(joins, join{tableOf[j.Source], tableOf[j.Target]})
	}
	for _, q := range cat.Queries {
		for _, pair := range q.Joins {
			joins = append(joins, join{pair[0].Relation(), pair[1].Relation()})
		}
	}
	return joins
}
