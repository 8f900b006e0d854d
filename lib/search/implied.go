package search

import (
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/text"
)

// maxSharers is the most tables that a key with no table of its own links.
// With more, it is a tenant's or an audit column.
const maxSharers = 8

var (
	keyWords = text.SetOf("id uuid key code cd sk fk no nr number")
	// layerWords give a table's place in a warehouse, and not its subject.
	layerWords = text.SetOf("d f t tb dim dimension fact table lu lookup master reference")
)

// A subject is what a table or a key is about, within one schema.
type subject struct{ schema, noun string }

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
			if len(r.nouns) == 0 || !r.isKey && c.Class() != catalog.Integer && c.Class() != catalog.UUID {
				continue
			}
			if i := slices.IndexFunc(r.nouns, func(s string) bool { return owners[subject{t.Schema, s}] != nil }); i >= 0 {
				joins = append(joins, join{t.Relation, owners[subject{t.Schema, r.nouns[i]}].Relation})
			} else if s := (subject{t.Schema, r.nouns[0]}); r.isKey {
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

// findOwners returns the table of each subject. A table's whole name is the
// strongest claim, then the name of its primary key, then the end of its name
// (erp_customer). Two equal claims of a weaker kind cancel out.
func findOwners(tables []*catalog.Table) map[subject]*catalog.Table {
	owners := map[subject]*catalog.Table{}
	claim := func(nounsOf func(*catalog.Table) []string) {
		claims := map[subject][]*catalog.Table{}
		for _, t := range tables {
			for _, s := range nounsOf(t) {
				claims[subject{t.Schema, s}] = append(claims[subject{t.Schema, s}], t)
			}
		}
		for s, claimants := range claims {
			if owners[s] == nil && len(claimants) == 1 {
				owners[s] = claimants[0]
			}
		}
	}
	for _, t := range tables {
		owners[subject{t.Schema, nounOf(spellOut(split(t.Name)))}] = t
	}
	claim(func(t *catalog.Table) []string {
		if key := t.PrimaryKey(); len(key) == 1 {
			if r := readColumnName(key[0]); r.isKey && len(r.nouns) > 0 {
				return r.nouns[:1]
			}
		}
		return nil
	})
	claim(func(t *catalog.Table) []string {
		return nounsOfEnds(slices.DeleteFunc(spellOut(split(t.Name)), func(w string) bool { return layerWords[w] }))
	})
	return owners
}

func readColumnName(name string) reading {
	words := spellOut(split(name))
	if len(words) == 0 {
		return reading{}
	}
	last := len(words) - 1
	if keyWords[words[last]] {
		return reading{nounsOfEnds(words[:last]), true}
	}
	for _, suffix := range []string{"id", "key", "code"} {
		if rest, ok := strings.CutSuffix(words[last], suffix); ok {
			return reading{nounsOfEnds(spellOut(append(words[:last], rest))), true}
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
func nounOf(words []string) string { return noun(strings.Join(words, "")) }
