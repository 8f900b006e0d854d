package search

import (
	"cmp"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
)

const (
	// A copy has copyShare of the columns of its original, and at least minShared.
	copyShare = 0.8
	minShared = 4
	// maxCompared bounds the tables that one is compared with.
	maxCompared = 32
)

// findCopies returns the tables that are steps on the way to others, and those
// that repeat another's columns under a longer or a marked name: stg_orders,
// orders_2019 and legacy.orders, beside orders.
func findCopies(tables []*catalog.Table) map[catalog.Relation]bool {
	words := names.Tables()
	copies := map[catalog.Relation]bool{}
	having := map[string][]*catalog.Table{}
	marked := make(map[*catalog.Table]bool, len(tables))
	for _, t := range tables {
		schema, name := splitText(t.Schema), splitText(t.Name)
		marked[t] = slices.ContainsFunc(slices.Concat(schema, name), words.Copies.Has)
		if len(schema) > 0 && words.CopySchemas[schema[0]] || len(name) > 1 && (words.CopyAffixes[name[0]] || words.CopyAffixes[name[len(name)-1]]) {
			copies[t.Relation] = true
		}
		for _, c := range t.Columns {
			having[c.Name] = append(having[c.Name], t)
		}
	}
	if len(copies) == len(tables) { // they are all that there is
		clear(copies)
	}
	for _, original := range tables {
		if marked[original] || len(original.Columns) < minShared {
			continue
		}
		// A copy may lack a column, but hardly both of the two rarest that are shared at all.
		var sharers [][]*catalog.Table
		for _, c := range original.Columns {
			if list := having[c.Name]; len(list) > 1 {
				sharers = append(sharers, list)
			}
		}
		slices.SortStableFunc(sharers, func(a, b []*catalog.Table) int { return cmp.Compare(len(a), len(b)) })
		for _, list := range sharers[:min(2, len(sharers))] {
			for _, t := range list[:min(maxCompared, len(list))] {
				longer := t.Schema == original.Schema && t != original && strings.Contains(t.Name, original.Name)
				if (marked[t] || longer) && repeatsColumns(t, original) {
					copies[t.Relation] = true
				}
			}
		}
	}
	return copies
}

func repeatsColumns(t, original *catalog.Table) bool {
	shared := 0
	for _, c := range original.Columns {
		if t.Column(c.Name) != nil {
			shared++
		}
	}
	return shared >= minShared && float32(shared) >= copyShare*float32(len(original.Columns))
}
