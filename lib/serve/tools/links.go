package tools

import (
	"cmp"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
)

// A link leads from one table to another, by a foreign key in either direction
// or by a defined join.
type link struct {
	name                   string
	from, to               *catalog.Table
	fromColumns, toColumns []string
	join                   *model.Join // nil for a foreign key
	incoming               bool        // the foreign key is on the far table
}

// findLinks returns the links that leave each table, in the order of their targets. A join by a
// computed key is none, since the tables have no such column.
func findLinks(m *model.Model) map[*catalog.Table][]link {
	links := map[*catalog.Table][]link{}
	for _, t := range m.Catalog.Tables {
		for _, k := range t.ForeignKeys {
			if target := m.Catalog.Table(k.Target); target != nil {
				links[t] = append(links[t], link{name: k.Name, from: t, to: target, fromColumns: k.Columns, toColumns: k.TargetColumns})
				links[target] = append(links[target], link{name: k.Name, from: target, to: t, fromColumns: k.TargetColumns, toColumns: k.Columns, incoming: true})
			}
		}
	}
	for _, e := range m.Entities.All {
		for _, h := range e.Hops {
			if len(h.Keys) > 0 && h.Join.Broken() == nil && !hasComputedKey(h) {
				l := link{name: h.Join.Name, from: e.Table, to: h.To.Table, fromColumns: h.FromNames(), toColumns: h.Back.FromNames(), join: h.Join}
				links[l.from] = append(links[l.from], l)
			}
		}
	}
	for _, list := range links { // stable, so that a foreign key comes before a join
		slices.SortStableFunc(list, func(a, b link) int {
			return cmp.Or(cmp.Compare(a.to.Schema, b.to.Schema), cmp.Compare(a.to.Name, b.to.Name))
		})
	}
	return links
}
