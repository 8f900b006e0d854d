package joinguess

import (
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/catalog/nouns"
)

// A claim is how well a column's name marks it as its table's own key.
type claim int

// The claims, from the weakest.
const (
	noClaim          claim = iota
	claimByPlace           // it is the primary key, or the first column
	claimByWord            // offering_id, in course_offerings
	claimByShortForm       // aid or auth_id, in authors
	claimByNoun            // id or author_id, in authors
)

// A keyName is the name of a column, within its schema.
type keyName struct{ schema, name string }

// WithOwnKeys returns a guesser for the tables, which also tells their keys. A table that
// declares none gets the column that is named as its own, unless another table has a better
// claim to that name. Whether that column is unique is for the caller to check.
func WithOwnKeys(rowNouns *nouns.Nouns, tables []*catalog.Table) *Guesser {
	const longestShortName = 12
	g := newGuesser(rowNouns)
	g.bestClaims = map[keyName]claim{}
	for _, t := range tables {
		for _, c := range t.Columns {
			r := g.read(t, c)
			g.bestClaims[r.keyName()] = max(g.bestClaims[r.keyName()], r.claim())
			// A long name means one thing in all schemas, and a short one need not.
			if everywhere := (keyName{allSchemas, r.joined}); len(r.joined) > longestShortName && r.claim() == claimByNoun {
				g.bestClaims[everywhere] = claimByNoun
			}
		}
	}
	targets := make([]Target, len(tables))
	for i, t := range tables {
		targets[i] = Target{t, g.findKey(t)}
	}
	g.setTargets(targets)
	g.indexRivals(tables)
	return g
}

// Key returns the column by which other tables would refer to t, or "". It may be
// unique only together with others, as an id is within a tenant.
func (g *Guesser) Key(t *catalog.Table) string { return g.readTable(t).Key }

// IsOwn reports whether the column is named as a key of its own table, rather than of another.
func (g *Guesser) IsOwn(t *catalog.Table, c *catalog.Column) bool {
	return g.ownClaim(g.read(t, c)) > claimByPlace
}

// NameOf returns a column's name as it is compared with others: without the prefix that
// its table gives to all, and run together.
func (g *Guesser) NameOf(t *catalog.Table, c *catalog.Column) string { return g.read(t, c).joined }

// IsCalendar reports whether a table is named as one with a row for each day.
func (g *Guesser) IsCalendar(t *catalog.Table) bool {
	return names.Tables().Calendars[g.readTable(t).noun.Without(names.Tables().Layers).Joined()]
}

// MayBeKey reports whether a column is named as keys and references are, however loosely.
func (g *Guesser) MayBeKey(t *catalog.Table, c *catalog.Column) bool {
	r := g.read(t, c)
	return (r.mayBeKey || len(r.stem) > 0) && CanBeKey(c)
}

// CanBeKey reports whether a column has a type that keys have.
func CanBeKey(c *catalog.Column) bool {
	switch c.Class() {
	case catalog.Integer, catalog.Text, catalog.UUID, catalog.Binary:
		return true
	case catalog.Decimal:
		return !strings.Contains(c.DataType, ",") || strings.HasSuffix(c.DataType, ",0)")
	}
	return false
}

func (g *Guesser) findKey(t *catalog.Table) string {
	primary := t.PrimaryKey()
	if len(primary) == 1 {
		return primary[0]
	}
	var best string
	var bestRank []int
	for _, c := range t.Columns {
		r := g.read(t, c)
		own := g.ownClaim(r)
		if own == noClaim || primary != nil && (own == claimByPlace || !slices.Contains(primary, c.Name)) {
			continue
		}
		rank := []int{btoi(!Repeats(c)), btoi(r.isSurrogate() && own > claimByWord), int(own), btoi(t.UniqueOn([]string{c.Name}) != nil)}
		if slices.Compare(rank, bestRank) > 0 {
			best, bestRank = c.Name, rank
		}
	}
	return best
}

// Repeats reports whether the sample of a column had some value twice.
func Repeats(c *catalog.Column) bool {
	return c.Profile != nil && c.Profile.Distinct < c.Profile.Sampled-c.Profile.Nulls
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (r reference) keyName() keyName { return keyName{r.table.Schema, r.joined} }

// ownClaim returns the column's claim, unless another table has a better one.
func (g *Guesser) ownClaim(r reference) claim {
	if own := r.claim(); own >= max(g.bestClaims[r.keyName()], g.bestClaims[keyName{allSchemas, r.joined}]) {
		return own
	}
	return noClaim
}

func (r reference) claim() claim {
	isLabel := names.Joins().Labels[r.words.Last()] && r.column.Class() == catalog.Text
	isPrimary := slices.Equal(r.table.PrimaryKey(), []string{r.column.Name})
	byName := noClaim
	switch {
	case !CanBeKey(r.column):
	case r.mayBeKey:
		byName = r.table.claimTo(r.keyStem())
	case isLabel && len(r.words) > 1:
		byName = r.table.claimTo(r.words[:len(r.words)-1])
	}
	isTerm := r.column.Class() == catalog.Text && len(r.words) > 1 // booking_class
	isFirst := r.table.PrimaryKey() == nil && r.column == r.table.Columns[0] && (r.mayBeKey || isLabel || isTerm) && CanBeKey(r.column)
	switch {
	case byName < claimByNoun && Repeats(r.column) && !slices.Contains(r.table.PrimaryKey(), r.column.Name):
		return noClaim
	case isPrimary || isFirst:
		return max(byName, claimByPlace)
	}
	return byName
}

// keyStem returns the words of a key's name before its key word, which may be run together with them.
func (c *columnName) keyStem() names.Phrase {
	if stem, isKey := c.words.CutKeyWord(); isKey {
		return stem
	}
	if rest, ending := names.CutEnding(c.words.Last(), names.Keys().JoinedEndings); ending != "" {
		return append(slices.Clone(c.words[:len(c.words)-1]), rest)
	}
	return c.words[:max(len(c.words)-1, 0)]
}

// keyWord returns the last word of the name, or the ending that makes it a key's.
func (c *columnName) keyWord() string {
	last, keys := c.words.Last(), names.Keys()
	if _, ending := names.CutEnding(last, keys.JoinedEndings); ending != "" && !keys.LastWords[last] {
		return ending
	}
	if keys.FirstWords[c.words.First()] {
		return c.words.First()
	}
	return last
}

// isSurrogate reports whether the name is that of an id, which means nothing by itself.
func (c *columnName) isSurrogate() bool { return c.mayBeKey && names.Keys().Surrogates[c.keyWord()] }

// isCopy reports whether a table's name begins as that of a staging table does.
func isCopy(t *catalog.Table) bool { return names.Tables().CopySchemas[names.PhraseOf(t.Name).First()] }

// claimTo returns the table's claim to a key whose name has that stem.
func (t *tableName) claimTo(stem names.Phrase) claim {
	short, noun := strings.TrimPrefix(stem.Joined(), t.namePrefix), t.noun.Joined()
	subject := t.noun.Without(names.Tables().Headers)
	if isCopy(t.Table) && len(subject) > 1 {
		subject = subject[1:]
	}
	if short == "" || short == subject.Joined() || singularJoined(stem) == noun || short == names.PhraseOf(t.Name).Joined() || singularJoined(spellOut(stem)) == singularJoined(t.spelledOut()) {
		return claimByNoun
	}
	var initials []byte
	for _, word := range t.noun {
		initials = append(initials, word[0])
	}
	shortens := func(word string) bool { return strings.HasPrefix(word, short) || names.Abbreviates(short, word) > 0 }
	switch {
	case short == string(initials) || len(t.noun) == 1 && shortens(noun):
		return claimByShortForm
	case shortens(t.noun.Last()) || strings.HasSuffix(noun, short) && len(short) > 1 || spellOut(stem).Last() == t.spelledOut().Last() && len(stem) == 1:
		return claimByWord
	}
	return noClaim
}
