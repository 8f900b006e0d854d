package search

import (
	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

// A layout is how a catalog's tables stand to each other.
type layout struct {
	joins  []join
	copies map[catalog.Relation]bool
	// areas gives one name to the schemas that are used together.
	areas map[string]string
}

func newLayout(cat *catalog.Catalog, defs *semantic.Definitions) *layout {
	l := &layout{copies: findCopies(cat.Tables)}
	l.joins = joinGraph(cat, defs, l.copies)
	l.areas = findAreas(cat.Tables, l.joins)
	return l
}

// joinedShare is how many of a schema's tables must join another's.
const joinedShare = 0.3

// findAreas puts a schema with the one that a good share of its tables join,
// as one of lookups or of billing does with the main one.
func findAreas(tables []*catalog.Table, joins []join) map[string]string {
	size := map[string]float32{}
	for _, t := range tables {
		size[t.Schema]++
	}
	type crossing struct {
		from catalog.Relation
		to   string
	}
	seen, linked, areas := map[crossing]bool{}, map[[2]string]float32{}, map[string]string{}
	area := func(schema string) string {
		for areas[schema] != "" {
			schema = areas[schema]
		}
		return schema
	}
	for _, j := range joins {
		for _, c := range []crossing{{j[0], j[1].Schema}, {j[1], j[0].Schema}} {
			if seen[c] || area(c.from.Schema) == area(c.to) {
				continue
			}
			pair := [2]string{c.from.Schema, c.to}
			seen[c] = true
			linked[pair]++
			if linked[pair] >= max(2, joinedShare*size[c.from.Schema]) {
				areas[area(c.from.Schema)] = area(c.to)
			}
		}
	}
	named := make(map[string]string, len(size))
	for schema := range size {
		named[schema] = area(schema)
	}
	return named
}
