package search

import (
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
)

// layerWords give a table's place in a warehouse, and not its subject.
var layerWords = text.SetOf("d f t tb dim dimension fact table lu lookup master reference")

// A subject is what a table or a key is about, within one schema or, with none, in all.
type subject struct{ schema, noun string }

// owners finds the tables that a column may refer to.
type owners struct {
	byNoun, byPart map[subject]*catalog.Table
	byKey          map[subject][]*catalog.Table
}

func findOwners(tables []*catalog.Table) owners {
	return owners{ownersByNoun(tables), ownersByPart(tables), ownersByKey(tables)}
}

// maxOwners is the most tables that may each have a column as their key.
const maxOwners = 3

// of tries the surest evidence first. Another schema takes a key of the very same name.
func (o owners) of(schema string, c *catalog.Column, r reading) []*catalog.Table {
	named := func(index map[subject]*catalog.Table) []*catalog.Table {
		for _, noun := range r.nouns {
			if t := index[subject{schema, noun}]; t != nil {
				return []*catalog.Table{t}
			}
		}
		return nil
	}
	keyed := func(schema string) (found []*catalog.Table) {
		for name := strings.ToLower(c.Name); name != "" && found == nil; _, name, _ = strings.Cut(name, "_") {
			found = o.byKey[subject{schema, name}]
		}
		return found
	}
	if found := named(o.byNoun); found != nil && (r.isKey || c.Class() == catalog.Integer || c.Class() == catalog.UUID) {
		return found
	}
	if found := keyed(schema); found != nil && len(found) <= maxOwners {
		return found
	}
	if !r.isKey {
		return nil
	}
	if found := keyed(""); len(found) == 1 {
		return found
	}
	return named(o.byPart)
}

// ownersByNoun returns the table of each subject. A table's whole name is the
// strongest claim, then the name of its primary key, then the end of its name
// (erp_customer). Two equal claims of a weaker kind cancel out.
func ownersByNoun(tables []*catalog.Table) map[subject]*catalog.Table {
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
		owners[subject{t.Schema, nounOf(names.SpellOut(split(t.Name)))}] = t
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
		return nounsOfEnds(slices.DeleteFunc(names.SpellOut(split(t.Name)), func(w string) bool { return layerWords[w] }))
	})
	return owners
}

// ownersByKey lists tables by the name of their key, however cryptic. A table
// that declares none is taken to begin with it.
func ownersByKey(tables []*catalog.Table) map[subject][]*catalog.Table {
	firsts, owners := text.Set{}, map[subject][]*catalog.Table{}
	for _, t := range tables {
		key := t.PrimaryKey()
		if key == nil && len(t.Columns) > 1 && !t.Columns[0].Class().IsTime() {
			key = []string{t.Columns[0].Name}
		}
		if len(key) != 1 || keyWords[strings.ToLower(key[0])] {
			continue
		}
		firsts[key[0]] = true
		for _, schema := range []string{t.Schema, ""} {
			s := subject{schema, strings.ToLower(key[0])}
			owners[s] = append(owners[s], t)
		}
	}
	// One that goes on with another's key is more likely to link the two.
	links := func(t *catalog.Table) bool { return t.PrimaryKey() == nil && firsts[t.Columns[1].Name] }
	for s, claimants := range owners {
		if rest := slices.DeleteFunc(slices.Clone(claimants), links); len(rest) > 0 {
			owners[s] = rest
		}
	}
	return owners
}

// ownersByPart gives, for each start and end of a name, the table with the
// shortest such name: projid refers to project, and vol_id to blockvol.
func ownersByPart(tables []*catalog.Table) map[subject]*catalog.Table {
	const shortest, longest = 2, 12
	owners := map[subject]*catalog.Table{}
	for _, t := range tables {
		name := nounOf(split(t.Name))
		for n := shortest; n <= min(len(name), longest); n++ {
			for _, part := range []string{name[:n], name[len(name)-n:]} {
				if s := (subject{t.Schema, names.Singular(part)}); owners[s] == nil || len(t.Name) < len(owners[s].Name) {
					owners[s] = t
				}
			}
		}
	}
	return owners
}
