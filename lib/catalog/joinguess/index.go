package joinguess

import (
	"sync"

	"sb/lib/catalog/names"
)

// An index lists targets by schema, and then by some kind of name that they go by.
type index map[string]map[string][]Target

// allSchemas is the schema under which an index may list every target again.
const allSchemas = ""

// schema returns the part of the index for one schema, to be added to.
func (ix index) schema(name string) map[string][]Target {
	if ix[name] == nil {
		ix[name] = map[string][]Target{}
	}
	return ix[name]
}

// add lists a target under a name, once. A name that is "" is left out.
func (ix index) add(schema, name string, t Target) {
	if name == "" {
		return
	}
	byName := ix.schema(schema)
	if list := byName[name]; list == nil || list[len(list)-1] != t {
		byName[name] = append(list, t)
	}
}

// inSchema returns a group of targets for each name that has any in the schema.
func (ix index) inSchema(schema string, wanted ...string) (groups [][]Target) {
	for _, name := range wanted {
		if group := ix[schema][name]; group != nil {
			groups = append(groups, group)
		}
	}
	return groups
}

// anywhere returns the group of targets that have a name in the schema, or else
// in any schema.
func (ix index) anywhere(schema, name string) [][]Target {
	if groups := ix.inSchema(schema, name); groups != nil {
		return groups
	}
	return ix.inSchema(allSchemas, name)
}

// indexes are each built when a convention first needs them.
type indexes struct {
	nounIndex, keyNameIndex, spelledOutNounIndex, keyNounIndex, nameEndIndex, namePartIndex, sharedKeyIndex, partyIndex func() index
}

func newIndexes(targets []*tableName) indexes {
	build := func(add func(index, *tableName)) func() index {
		return sync.OnceValue(func() index {
			ix := index{}
			for _, t := range targets {
				add(ix, t)
			}
			return ix
		})
	}
	return indexes{
		nounIndex:           build(addNoun),
		keyNameIndex:        build(addKeyName),
		spelledOutNounIndex: build(addSpelledOutNoun),
		keyNounIndex:        build(addKeyNoun),
		nameEndIndex:        build(addNameEnds),
		namePartIndex:       build(addNameParts),
		sharedKeyIndex:      build(addKeyColumns),
		partyIndex:          build(addParty),
	}
}

func addNoun(ix index, t *tableName) {
	ix.add(t.Schema, t.noun.Joined(), t.Target)
	ix.add(allSchemas, t.noun.Joined(), t.Target)
}

// addKeyName leaves out a key such as id, whose name says nothing of its table. With the prefix
// of its table's columns it does: sm_no.
func addKeyName(ix index, t *tableName) {
	if name := t.readColumn(t.Key).joined; !names.Keys().LastWords[name] {
		ix.add(t.Schema, name, t.Target)
		ix.add(allSchemas, name, t.Target)
	} else if t.columnPrefix != "" {
		ix.add(t.Schema, names.PhraseOf(t.Key).Joined(), t.Target)
	}
}

func addSpelledOutNoun(ix index, t *tableName) {
	ix.add(t.Schema, singularJoined(t.spelledOut()), t.Target)
}

func addKeyNoun(ix index, t *tableName) {
	if key := t.PrimaryKey(); len(key) == 1 {
		ix.add(t.Schema, t.readColumn(key[0]).keyNoun(), t.Target)
	}
}

func addNameEnds(ix index, t *tableName) {
	for _, end := range endsOf(t.spelledOut().Without(names.Tables().Layers)) {
		ix.add(t.Schema, end, t.Target)
	}
}

// addNameParts keeps, for each start and end of a name, only the table with the
// shortest name: projid refers to project, and not to project_member.
func addNameParts(ix index, t *tableName) {
	const shortest, longest = 2, 12
	name, byPart, alone := t.noun.Joined(), ix.schema(t.Schema), []Target{t.Target}
	for n := shortest; n <= min(len(name), longest); n++ {
		for _, part := range []string{name[:n], name[len(name)-n:]} {
			part = names.Singular(part)
			if other := byPart[part]; other == nil || len(t.Name) < len(other[0].Name) {
				byPart[part] = alone
			}
		}
	}
}

func addKeyColumns(ix index, t *tableName) {
	for _, c := range t.Columns {
		ix.add(t.Schema, t.readColumn(c.Name).keyNoun(), t.Target)
	}
}

// The names in the index of parties: those who work for the business, and all who can play a role.
const staffParty, anyParty = "staff", "any"

// addParty leaves out a table that only says more of another's rows, as project_members does.
func addParty(ix index, t *tableName) {
	if len(t.noun) > 1 && (t.refersTo(t.noun.First()) || t.refersTo(t.noun.Last())) {
		return
	}
	for _, schema := range []string{t.Schema, allSchemas} {
		if t.isStaff() {
			ix.add(schema, staffParty, t.Target)
		}
		if t.isStaff() || t.People || names.Joins().Parties[t.noun.Last()] {
			ix.add(schema, anyParty, t.Target)
		}
	}
}
