package suggest

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

// headers yields each entity, join and metric, in that order.
func headers(d *semantic.Definitions) iter.Seq2[defs.ID, semantic.Header] {
	return func(yield func(defs.ID, semantic.Header) bool) {
		more := true
		keep(d, func(id defs.ID, h semantic.Header) bool {
			more = more && yield(id, h)
			return false
		})
	}
}

// keep returns the entities, joins and metrics that pass a test, which sees
// them in that order. The calendar stays.
func keep(d *semantic.Definitions, passes func(defs.ID, semantic.Header) bool) *semantic.Definitions {
	kept := &semantic.Definitions{Calendar: d.Calendar}
	for _, e := range d.Entities {
		if passes(defs.ID{Kind: defs.Entity, Name: e.Name}, e.Header) {
			kept.Entities = append(kept.Entities, e)
		}
	}
	for _, j := range d.Joins {
		if passes(defs.ID{Kind: defs.Join, Name: j.Name}, j.Header) {
			kept.Joins = append(kept.Joins, j)
		}
	}
	for _, m := range d.Metrics {
		if passes(defs.ID{Kind: defs.Metric, Name: m.Name}, m.Header) {
			kept.Metrics = append(kept.Metrics, m)
		}
	}
	return kept
}

// merge returns the entities, joins and metrics of both sets, and the first calendar.
func merge(a, b *semantic.Definitions) *semantic.Definitions {
	both := &semantic.Definitions{
		Entities: slices.Concat(a.Entities, b.Entities),
		Joins:    slices.Concat(a.Joins, b.Joins),
		Metrics:  slices.Concat(a.Metrics, b.Metrics),
		Calendar: cmp.Or(a.Calendar, b.Calendar),
	}
	defs.Sort(both)
	return both
}

// An entityIndex finds entities by name, in any letter case.
type entityIndex map[string]*semantic.Entity

func entitiesByName(lists ...[]*semantic.Entity) entityIndex {
	index := entityIndex{}
	for _, e := range slices.Concat(lists...) {
		index[strings.ToLower(e.Name)] = e
	}
	return index
}

// table returns the table of the named entity, or nil.
func (index entityIndex) table(cat *catalog.Catalog, name string) *catalog.Table {
	if e := index[strings.ToLower(name)]; e != nil {
		return tableOf(cat, e)
	}
	return nil
}
