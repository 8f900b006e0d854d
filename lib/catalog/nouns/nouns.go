// Package nouns tells what a table's rows are called: "invoice line", for
// tbl_InvoiceLines. That depends on the other tables too, which show the schema's
// habits of naming. Begin with [Read].
package nouns

import (
	"maps"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
)

// Nouns holds what a catalog's names show about each other.
type Nouns struct {
	styles map[string]*schemaStyle
	// keyStems holds what keys call each table's rows: ciudad, from ciudad_id.
	keyStems map[catalog.Relation][]string
}

// A schemaStyle is how the tables of one schema are named.
type schemaStyle struct {
	tables  int
	affixes map[string]int // how many names begin or end with each word
	names   text.Set       // with their words run together
	// joinedPrefix is run together with each name, as sb is in sbcustomer.
	joinedPrefix string
}

// Read looks over the names of the tables and their keys.
func Read(tables []*catalog.Table) *Nouns {
	ns := &Nouns{map[string]*schemaStyle{}, map[catalog.Relation][]string{}}
	for _, t := range tables {
		s := ns.styles[t.Schema]
		if s == nil {
			s = &schemaStyle{affixes: map[string]int{}, names: text.Set{}}
			ns.styles[t.Schema] = s
		}
		p := names.PhraseOf(t.Name)
		s.tables++
		s.names[p.Joined()] = true
		if len(p) > 1 {
			s.affixes[p.First()]++
			s.affixes[p.Last()]++
		}
		if key := t.PrimaryKey(); len(key) == 1 {
			ns.keyStems[t.Relation] = append(ns.keyStems[t.Relation], names.KeyStem(key[0]).Last())
		}
		for _, k := range t.ForeignKeys {
			ns.keyStems[k.Target] = append(ns.keyStems[k.Target], names.KeyStem(k.Columns[len(k.Columns)-1]).Last())
		}
	}
	for _, s := range ns.styles {
		s.joinedPrefix = s.findJoinedPrefix()
	}
	return ns
}

// findJoinedPrefix returns the few letters that all names begin with, if most are words only without them.
func (s *schemaStyle) findJoinedPrefix() string {
	const fewestTables = 3
	all := slices.Sorted(maps.Keys(s.names))
	for n := 2; n <= maxPrefix && len(all) >= fewestTables; n++ {
		prefix, words := all[0][:min(n, len(all[0]))], 0
		for _, name := range all {
			rest, found := strings.CutPrefix(name, prefix)
			if !found || !names.StartsWithLetter(rest) || s.affixes[prefix] > 0 || names.IsFieldWord(name) {
				return ""
			}
			if names.IsFieldWord(names.PhraseOf(rest).First()) {
				words++
			}
		}
		if 2*words > len(all) {
			return prefix
		}
	}
	return ""
}

// JoinedPrefix returns the letters that are run together with the names of all the tables of t's schema, or "".
func (ns *Nouns) JoinedPrefix(t *catalog.Table) string { return ns.styles[t.Schema].joinedPrefix }

// Of returns the words for one of a table's rows, and for many. The table must
// be among those that were read.
func (ns *Nouns) Of(t *catalog.Table) (one, many names.Phrase) {
	style := ns.styles[t.Schema]
	many = style.stripMarkers(names.PhraseOf(t.Name))
	if i := slices.IndexFunc(many, names.StartsWithLetter); i > 0 {
		many = slices.Concat(many[i:], many[:i]) // a name cannot begin with 2024
	}
	if len(many) == 0 {
		many = names.Phrase{"records"}
	}
	if many.Has(names.Tables().Reports) {
		return many, many.Then("rows")
	}
	head := len(many) - 1
	if i := slices.Index(many, "of"); i > 0 {
		head = i - 1
	}
	one = slices.Clone(many)
	for i, w := range many[:head] {
		if style.names[w] && style.names[many[head]] { // posts_tags
			one[i] = names.Singular(w)
		}
	}
	// Keys know the singular in any language: kunde_id says what one of the kunden is.
	isKeyStem := func(word string) bool { return slices.Contains(ns.keyStems[t.Relation], word) }
	one[head] = names.SingularAmong(many[head], isKeyStem, names.Plurals().Suffixes...)
	switch {
	case one[head] != many[head]:
		return one, many
	case t.IsView():
		return one, one.Then("rows")
	}
	return one, one.Plural()
}

// stripMarkers takes off a name the words that give only the table's kind, and a
// short prefix that nearly all of the schema's tables have, such as wp_.
func (s *schemaStyle) stripMarkers(p names.Phrase) names.Phrase {
	if s.joinedPrefix != "" {
		p = names.PhraseOf(strings.TrimPrefix(p.Snake(), s.joinedPrefix))
	}
	if len(p) > 1 && (s.isMarker(p.First()) || s.isSharedPrefix(p.First())) && names.StartsWithLetter(p[1]) {
		p = p[1:]
	}
	if len(p) > 1 && s.isMarker(p.Last()) && !names.Tables().NounsWhenLast[p.Last()] {
		p = p[:len(p)-1]
	}
	return p
}

func (s *schemaStyle) isMarker(word string) bool {
	lists := names.Tables()
	return lists.Markers[word] || lists.WeakMarkers[word] && s.affixes[word] > 1 || word == "fact" && s.affixes["dim"] > 0
}

// maxPrefix is the length of the longest prefix of a schema's tables, or of a table's columns.
const maxPrefix = 3

func (s *schemaStyle) isSharedPrefix(word string) bool {
	const fewestTables = 4
	return len(word) <= maxPrefix && !s.names[word] && s.affixes[word] >= fewestTables && s.affixes[word]*10 >= s.tables*9
}

// ColumnPrefix returns the few letters and the underscore with which all of a
// table's columns begin, as o_ does o_orderdate. It returns "" if there are none.
func ColumnPrefix(t *catalog.Table) string {
	const fewestColumns = 3
	if len(t.Columns) < fewestColumns {
		return ""
	}
	letters, _, _ := strings.Cut(t.Columns[0].Name, "_")
	prefix := letters + "_"
	lacksPrefix := func(c *catalog.Column) bool { return !strings.HasPrefix(c.Name, prefix) || c.Name == prefix }
	if len(letters) > maxPrefix || slices.ContainsFunc(t.Columns, lacksPrefix) || names.IsQuantity(letters) {
		return ""
	}
	return prefix
}
