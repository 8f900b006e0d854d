package joinguess

import (
	"slices"
	"strings"
	"sync"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/catalog/nouns"
	"sb/lib/cli/text"
)

// A reference is a column that may refer to a table, with its names read.
type reference struct {
	*columnName
	column *catalog.Column
	table  *tableName
}

func (g *Guesser) read(t *catalog.Table, c *catalog.Column) reference {
	table := g.readTable(t)
	return reference{table.readColumn(c.Name), c, table}
}

func (r reference) isOwnKey() bool { return r.column.Name == r.table.Key }

// role returns the stem, or all the words of a name that has none.
func (r reference) role() names.Phrase {
	if len(r.stem) > 0 {
		return r.stem
	}
	return r.words
}

func (r reference) playsRole(roles text.Set) bool {
	return roles[r.role().Joined()] || roles[r.role().Last()] || roles[spellOut(r.role()).Last()]
}

// possibleNouns returns the loose nouns of a column that is named as a key, or
// else has a key's type.
func (r reference) possibleNouns() []string {
	if class := r.column.Class(); r.mayBeKey || class == catalog.Integer || class == catalog.UUID {
		return r.looseNouns()
	}
	return nil
}

// A tableName is a table with what its names say. One that is no target has no Key.
type tableName struct {
	Target
	// noun is what one of its rows is called, and spelledOut has that without abbreviations.
	noun       names.Phrase
	spelledOut func() names.Phrase
	// namePrefix is run together with the names of all its schema's tables, and columnPrefix begins its columns'.
	namePrefix, columnPrefix string
	columnNames              map[string]*columnName // shared by the tables with that prefix
}

func (g *Guesser) readTable(t *catalog.Table) *tableName {
	if read := g.tables[t]; read != nil {
		return read
	}
	noun, _ := g.nouns.Of(t)
	prefix := nouns.ColumnPrefix(t)
	if g.columnNames[prefix] == nil {
		g.columnNames[prefix] = map[string]*columnName{}
	}
	g.tables[t] = &tableName{
		Target: Target{Table: t}, noun: noun, spelledOut: sync.OnceValue(func() names.Phrase { return spellOut(noun) }),
		namePrefix: g.nouns.JoinedPrefix(t), columnPrefix: prefix, columnNames: g.columnNames[prefix],
	}
	return g.tables[t]
}

func (t *tableName) isStaff() bool { return names.Joins().Staff[t.spelledOut().Last()] }

// runTogetherPrefix returns the letters with which the names of all the columns begin, or "".
func (t *tableName) runTogetherPrefix() string {
	const fewestColumns, fewestLetters = 3, 2
	if len(t.Columns) < fewestColumns {
		return ""
	}
	prefix := t.readColumn(t.Columns[0].Name).joined
	for _, c := range t.Columns {
		for !strings.HasPrefix(t.readColumn(c.Name).joined, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	if len(prefix) < fewestLetters {
		return ""
	}
	return prefix
}

// A columnName is the name of a column, without the prefix that its table gives to all.
type columnName struct {
	words  names.Phrase
	joined string
	// stem is what the name refers to: billing address, for billing_address_id. It
	// is empty unless the name is a key's, or ends as created_by does.
	stem names.Phrase
	// mayBeKey is also set if the name ends in an abbreviated key word (cust_nbr), or
	// in one that is run together with anything (volid, but also paid).
	mayBeKey bool

	nouns []string // kept by looseNouns
}

func (t *tableName) readColumn(name string) *columnName {
	if c := t.columnNames[name]; c != nil {
		return c
	}
	words := names.PhraseOf(strings.TrimPrefix(name, t.columnPrefix))
	c := &columnName{words: words, joined: words.Joined()}
	stem, isKey := words.CutKeyWord()
	if isKey || words.Last() == "by" || t.columnPrefix != "" && names.IsKey(name) {
		c.stem = stem
	}
	c.mayBeKey = isKey
	if !isKey && len(words) > 0 {
		_, c.mayBeKey = cutLooseKeyWord(spellOut(words[len(words)-1:]))
	}
	t.columnNames[name] = c
	return c
}

// cutLooseKeyWord is [names.Phrase.CutKeyWord], and also cuts a key's ending off any word.
func cutLooseKeyWord(words names.Phrase) (stem names.Phrase, found bool) {
	rest, ending := names.CutEnding(words.Last(), names.Keys().JoinedEndings)
	if ending == "" || names.Keys().LastWords[words.Last()] {
		return words.CutKeyWord()
	}
	return slices.Concat(words[:len(words)-1], names.SpellOut([]string{rest})), true
}

// looseNouns returns what the name may call a table, with abbreviations spelled
// out. For a key, that is the name without its key word, and then without each
// leading word in turn, since those may be a role.
func (c *columnName) looseNouns() []string {
	if c.nouns != nil {
		return c.nouns
	}
	if stem, isKey := c.words.CutKeyWord(); isKey {
		c.nouns = endsOf(spellOut(stem))
	} else if stem, isKey := cutLooseKeyWord(spellOut(c.words)); isKey {
		c.nouns = endsOf(stem)
	} else {
		c.nouns = []string{singularJoined(stem)}
	}
	return c.nouns
}

// keyNoun returns all that a key's name says besides its key word, or "".
func (c *columnName) keyNoun() string {
	if !c.mayBeKey || len(c.looseNouns()) == 0 {
		return ""
	}
	return c.looseNouns()[0]
}

func spellOut(words names.Phrase) names.Phrase {
	plain := make([]string, len(words))
	for i, w := range words {
		plain[i] = names.Unaccent(w)
	}
	return names.SpellOut(plain)
}

// singularJoined is the same for order_items, OrderItem and orderitem.
func singularJoined(words names.Phrase) string {
	return words[:max(len(words)-1, 0)].Joined() + names.Singular(words.Last())
}

// endsOf returns the noun of all the words, and then of fewer and fewer of the last.
func endsOf(words names.Phrase) []string {
	ends := make([]string, len(words))
	for i := range words {
		ends[i] = singularJoined(words[i:])
	}
	return ends
}
