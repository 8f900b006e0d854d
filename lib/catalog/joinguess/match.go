package joinguess

import (
	"cmp"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
)

// Strength is how much a column's name says that it refers to a certain table.
type Strength int

// The strengths, from the weakest.
const (
	Faint    Strength = iota // it might as well mean something else: stripe_customer_id, payment_type_id
	Possible                 // it ends in the table's noun: semester, bank_account_id
	Likely                   // a role, or part of the table's name: created_by, billing_address_id
	Plain                    // it names the table or its key: customer_id, custkey
)

// A Match is a column that another may refer to, by their names.
type Match struct {
	Table    *catalog.Table
	Column   *catalog.Column
	Evidence Evidence
	Strength Strength
}

// Matches returns the columns that c may refer to, the strongest first. The guesser must be one
// of [WithOwnKeys].
func (g *Guesser) Matches(t *catalog.Table, c *catalog.Column) []Match {
	r := g.read(t, c)
	if !CanBeKey(c) || r.mayBeKey && len(r.keyStem()) == 0 || g.ownClaim(r) == claimByNoun && r.isOwnKey() {
		return nil
	}
	var matches []Match
	for _, convention := range conventions {
		found := len(matches)
		for _, targets := range convention.find(g, r) {
			if len(matches) > found { // a later group matches less of the name
				break
			}
			for _, target := range targets {
				matches = append(matches, g.matchesIn(r, g.readTable(target.Table), convention.evidence)...)
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Strength, a.Strength) })
	seen := map[*catalog.Column]bool{}
	matches = slices.DeleteFunc(matches, func(m Match) bool {
		again := seen[m.Column]
		seen[m.Column] = true
		return again
	})
	return g.withoutOutranked(r, matches)
}

func (g *Guesser) matchesIn(r reference, target *tableName, evidence Evidence) (matches []Match) {
	if evidence == SharedKeyName {
		return nil
	}
	columns, byName := g.columnsFor(r, target, evidence)
	for _, column := range columns {
		strength := g.strength(r, g.read(target.Table, column), evidence)
		if !byName {
			strength = min(strength, Possible)
		}
		// A table's own key, and a number in a table that is named for it, mostly refer to nothing.
		if r.words.Has(names.Keys().ExternalSystems) || g.ownClaim(r) > claimByPlace && (r.isOwnKey() || Repeats(r.column)) && strength < Plain {
			strength = Faint
		}
		if column != r.column {
			matches = append(matches, Match{target.Table, column, evidence, strength})
		}
	}
	return matches
}

// columnsFor returns the columns of a target that a reference may mean, and whether their
// names bear that out. country_code means a column that ends in code, sooner than the id.
func (g *Guesser) columnsFor(r reference, target *tableName, evidence Evidence) (columns []*catalog.Column, byName bool) {
	key := target.Column(target.Key)
	if key != nil && (evidence == KeyName || evidence == CrypticKeyName || evidence == PrefixedKeyName) {
		return []*catalog.Column{key}, true
	}
	word, isBare := r.keyWord(), !r.mayBeKey && evidence != NounAndLabel
	for _, c := range target.Columns {
		other := g.read(target.Table, c)
		isOwn := c == key || other.claim() > claimByWord || len(other.words) == 1 || target.UniqueOn([]string{c.Name}) != nil && !other.isSurrogate()
		sameWord := !isBare && other.keyWord() == word
		isLabel := isBare && r.column.Class() == catalog.Text && (other.joined == r.joined || names.Joins().Labels[other.keyWord()] || names.Keys().Serials[other.keyWord()])
		if isOwn && (sameWord || isLabel) && sameKind(r.column, c) {
			columns = append(columns, c)
		}
	}
	// Of id and customer_id in customers, the second is what another customer_id means.
	if i := slices.IndexFunc(columns, func(c *catalog.Column) bool { return target.readColumn(c.Name).joined == r.joined }); i >= 0 && columns[i] == key {
		return columns[i : i+1], true
	}
	if key != nil && sameKind(r.column, key) && evidence != NounAndLabel && (columns == nil || isBare && !slices.Contains(columns, key)) {
		return append(columns, key), isBare || r.isSurrogate() || g.read(target.Table, key).keyWord() == word
	}
	return columns, true
}

func sameKind(a, b *catalog.Column) bool {
	return CanBeKey(b) && (a.Class() == b.Class() || a.Class().IsNumber() && b.Class().IsNumber())
}

func (g *Guesser) strength(r, target reference, evidence Evidence) Strength {
	switch evidence {
	case Noun, FamilyNoun:
		return Plain
	case KeyName, PrefixedKeyName, CrypticKeyName, KeyNoun:
		return g.strengthOfKeyName(r, target, evidence)
	case SelfRole, UserRole, StaffRole, PartyRole:
		if len(r.stem) == 0 && evidence == PartyRole {
			return Possible
		}
		return Likely
	case EndOfTableName, PartOfTableName:
		return g.strengthOfPart(r, target.table, evidence)
	case RunTogetherRole:
		role := strings.TrimSuffix(r.keyStem().Joined(), target.table.noun.Joined())
		return strengthAfter(names.SplitPartly(role, names.LexiconOf(names.Joins().Qualifiers)), target.table)
	case NounAndLabel:
		return Possible
	}
	strength := r.strengthOfRole(target.table, singularJoined(target.table.spelledOut()))
	if !r.mayBeKey {
		return min(strength, r.strengthOfBareNoun())
	}
	return strength
}

// strengthOfBareNoun is the most for a name with no key word, which may be that of a quantity.
func (r reference) strengthOfBareNoun() Strength {
	isQuantity := slices.ContainsFunc(r.words, names.IsQuantity) || r.words.Has(names.Quantities().CountPrefixes) || names.Singular(r.words.Last()) != r.words.Last()
	if r.column.Class().IsNumber() && (isQuantity || names.Joins().GenericNouns[r.words.Last()]) {
		return Faint
	}
	return Possible
}

// strengthOfRole judges what the name has before the noun.
func (r reference) strengthOfRole(target *tableName, noun string) Strength {
	words := spellOut(r.role())
	if r.mayBeKey {
		words = spellOut(r.keyStem())
	}
	if n := slices.Index(endsOf(words), noun); n >= 0 {
		words = words[:n]
	}
	return strengthAfter(words, target)
}

// strengthAfter is that of a name in which some words stand before the target's noun.
func strengthAfter(role names.Phrase, target *tableName) Strength {
	switch lists := names.Joins(); {
	case len(role) == 0:
		return Plain
	case len(role.Without(lists.Qualifiers)) == 0 || target.isStaff():
		return Likely
	case lists.GenericNouns[target.noun.Joined()]:
		return Faint
	}
	return Possible
}

func (g *Guesser) strengthOfKeyName(r, key reference, evidence Evidence) Strength {
	own := g.ownClaim(key)
	isDeclared := key.table.UniqueOn([]string{key.column.Name}) != nil
	switch {
	case own == noClaim, own == claimByPlace && !isDeclared, !r.mayBeKey && own == claimByPlace && names.IsFieldWord(key.joined):
		return Faint
	case evidence == KeyNoun:
		return Possible
	case evidence == CrypticKeyName && r.joined != key.joined:
		return r.strengthOfRole(key.table, key.keyNoun())
	case own <= g.ownClaim(r) && (r.isOwnKey() || own > claimByPlace): // two tables may give their keys one name by chance
		return Faint
	case own == claimByPlace || names.Joins().GenericNouns[key.keyNoun()] && own == claimByWord:
		return Likely
	}
	return Plain
}

// strengthOfPart judges a name that has only part of the target's. The rest may be an application's
// prefix, as in auth_user, or say whose the target is, as in ticket_statuses.
func (g *Guesser) strengthOfPart(r reference, target *tableName, evidence Evidence) Strength {
	noun, stem := target.spelledOut().Without(names.Tables().Layers), spellOut(r.keyStem())
	n := slices.Index(endsOf(noun), singularJoined(stem))
	switch {
	case !r.mayBeKey || names.Joins().GenericNouns[stem.Last()] && n != 0:
		return Faint
	case n == 0:
		return Plain
	case n > 0 && g.withNoun(r, noun[:n]) != nil:
		return Possible
	case n > 0:
		return Likely
	case evidence == PartOfTableName && len(noun) == 1 && len(stem) == 1 && strings.HasPrefix(noun[0], stem[0]):
		return Possible
	case evidence == EndOfTableName && !names.Joins().GenericNouns[noun.Last()] && g.withNoun(r, noun[:len(noun)-1]) == nil:
		return min(r.strengthOfRole(target, noun.Last()), Likely)
	}
	return Faint
}

// withoutOutranked drops the matches that the names alone show to be no rivals of the others.
func (g *Guesser) withoutOutranked(r reference, matches []Match) []Match {
	has := func(fits func(Match) bool) bool { return slices.ContainsFunc(matches, fits) }
	layer := names.PhraseOf(r.table.Name).First()
	inLayer := func(m Match) bool {
		first := names.PhraseOf(m.Table.Name).First()
		isMart := names.Tables().TitlePrefixes[layer] || names.Joins().Dimensions[layer]
		return m.Strength == Plain && (names.Tables().Copies[layer] && first == layer || isMart && names.Joins().Dimensions[first])
	}
	hasLayer, hasSelf := has(inLayer), r.table.isStaff() && has(func(m Match) bool { return m.Evidence == SelfRole })
	hasNear := has(func(m Match) bool { return m.Table.Schema == r.table.Schema && m.Strength >= Likely })
	return slices.DeleteFunc(slices.Clone(matches), func(m Match) bool {
		return hasLayer && !inLayer(m) || hasSelf && m.Evidence == StaffRole || hasNear && m.Table.Schema != r.table.Schema && m.Strength < Plain ||
			len(matches) > 1 && g.passesOn(r, m)
	})
}

// passesOn reports whether a match's table holds the same reference itself, as topic_users does user_id.
func (g *Guesser) passesOn(r reference, m Match) bool {
	target := g.readTable(m.Table)
	return m.Evidence != Noun && len(target.noun) > 1 && len(r.stem) > 0 && r.stem.Last() == target.noun.Last() && slices.ContainsFunc(m.Table.Columns, func(c *catalog.Column) bool {
		stem := target.readColumn(c.Name).stem
		return c != m.Column && len(stem) > 0 && stem.Joined() == target.noun.Last() && g.withNoun(r, stem) != nil
	})
}

// TypeColumn returns the column that may say which table c refers to, as owner_type does
// for owner_id, or nil.
func (g *Guesser) TypeColumn(t *catalog.Table, c *catalog.Column) *catalog.Column {
	r := g.read(t, c)
	if len(r.stem) == 0 || !r.isSurrogate() || r.isOwnKey() && g.ownClaim(r) > claimByPlace {
		return nil
	}
	for _, other := range t.Columns {
		word, follows := strings.CutPrefix(r.table.readColumn(other.Name).joined, r.stem.Joined())
		if follows && slices.Contains(names.Joins().TypeWords, word) {
			return other
		}
	}
	return nil
}

// Spellings returns the ways in which a column such as owner_type may name the table.
func (g *Guesser) Spellings(t *catalog.Table) []string {
	noun := g.readTable(t).noun
	capitals := make([]string, len(noun))
	for i, word := range noun {
		letters := []rune(word)
		capitals[i] = strings.ToUpper(string(letters[:1])) + string(letters[1:])
	}
	class := strings.Join(capitals, "")
	spellings := []string{class, noun.Snake(), noun.Joined(), strings.ToUpper(noun.Snake()), t.Name}
	for i := 1; i < len(capitals); i++ {
		spellings = append(spellings, strings.Join(capitals[:i], "")+"::"+strings.Join(capitals[i:], ""))
	}
	for _, prefix := range names.Joins().ClassPrefixes {
		spellings = append(spellings, prefix+class)
	}
	slices.Sort(spellings)
	return slices.Compact(spellings)
}
