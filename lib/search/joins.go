package search

import (
	"strings"

	"sb/lib/catalog"
	"sb/lib/semantic"
)

// A join is a pair of tables that are read together.
type join [2]catalog.Relation

// maxSharers is the most tables that a key with no table of its own links.
// More than that, and it is a tenant or audit column.
const maxSharers = 8

// joinGraph lists the joins that are declared, defined, observed or implied by
// names. A pair may repeat.
func joinGraph(cat *catalog.Catalog, defs *semantic.Definitions) []join {
	var joins []join
	declared := map[catalog.Relation]bool{}
	for _, t := range cat.Tables {
		for _, k := range t.ForeignKeys {
			joins = append(joins, join{t.Relation, k.Target})
			declared[t.Relation], declared[k.Target] = true, true
		}
	}
	for _, j := range impliedJoins(cat.Tables) {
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

// A subject is what a table or a key is about, within one schema.
type subject struct{ schema, name string }

// impliedJoins links a column such as customer_id to the table of customers
// or, where there is none, to the other tables that have the column.
func impliedJoins(tables []*catalog.Table) []join {
	owners := map[subject][]catalog.Relation{}
	sharers := map[subject][]catalog.Relation{}
	for _, t := range tables {
		s := subject{t.Schema, stem(strings.Join(split(t.Name), ""))}
		owners[s] = append(owners[s], t.Relation)
		for _, c := range t.Columns {
			name := strings.Join(split(c.Name), "")
			for _, suffix := range []string{"id", "code", "key"} {
				if prefix, ok := strings.CutSuffix(name, suffix); ok && prefix != "" {
					s := subject{t.Schema, stem(prefix)}
					sharers[s] = append(sharers[s], t.Relation)
				}
			}
		}
	}
	var joins []join
	for s, from := range sharers {
		to := owners[s]
		if len(to) == 0 && len(from) <= maxSharers {
			to = from
		}
		for _, a := range from {
			for _, b := range to {
				joins = append(joins, join{a, b})
			}
		}
	}
	return joins
}
