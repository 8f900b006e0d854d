package search

import (
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
)

// maxSharers is the most tables that a key with no table of its own links.
// With more, it is a tenant's or an audit column.
const maxSharers = 8

var keyWords = text.SetOf("id uuid key code cd sk fk no nr number")

// A reading is what a column's name says of the table that it may refer to.
type reading struct {
	// nouns are those of the name without its key word, and then without each
	// leading word in turn, which may be a role: billing_address_id.
	nouns []string
	isKey bool
}

// impliedJoins links a column such as customer_id to the table of customers
// or, where there is none, to the other tables that have the column.
func impliedJoins(tables []*catalog.Table) []join {
	var joins []join
	owners := findOwners(tables)
	readings := map[string]reading{}
	sharers := map[subject][]catalog.Relation{}
	for _, t := range tables {
		for _, c := range t.Columns {
			r, ok := readings[c.Name]
			if !ok {
				r = readColumnName(c.Name)
				readings[c.Name] = r
			}
			if len(r.nouns) == 0 {
				continue
			}
			targets := owners.of(t.Schema, c, r)
			for _, target := range targets {
				if target != t {
					joins = append(joins, join{t.Relation, target.Relation})
				}
			}
			if s := (subject{t.Schema, r.nouns[0]}); targets == nil && r.isKey {
				sharers[s] = append(sharers[s], t.Relation)
			}
		}
	}
	for _, group := range sharers {
		for i := 1; i < len(group) && len(group) <= maxSharers; i++ {
			for _, other := range group[:i] {
				joins = append(joins, join{group[i], other})
			}
		}
	}
	return joins
}

func readColumnName(name string) reading {
	words := names.SpellOut(split(name))
	if len(words) == 0 {
		return reading{}
	}
	last := len(words) - 1
	if keyWords[words[last]] {
		return reading{nounsOfEnds(words[:last]), true}
	}
	for _, suffix := range []string{"id", "key", "code"} {
		if rest, ok := strings.CutSuffix(words[last], suffix); ok {
			return reading{nounsOfEnds(names.SpellOut(append(words[:last], rest))), true}
		}
	}
	return reading{nouns: []string{nounOf(words)}}
}

func nounsOfEnds(words []string) []string {
	nouns := make([]string, len(words))
	for i := range words {
		nouns[i] = nounOf(words[i:])
	}
	return nouns
}

// nounOf is the same for order_items, OrderItem and orderitem.
func nounOf(words []string) string { return names.Singular(strings.Join(words, "")) }
