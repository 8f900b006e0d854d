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
	// Caveat says what else the name may mean, in which case small numbers would fit by chance.
	Caveat string
	// IsNamesake is set on a weaker match that the name fits all the same.
	IsNamesake bool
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
		if convention.evidence == SharedKeyName { // which tells of no key, and may fit every table
			continue
		}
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
	slices.SortStableFunc(matches, byStrength)
	seen := map[*catalog.Column]bool{}
	matches = slices.DeleteFunc(matches, func(m Match) bool {
		again := seen[m.Column]
		seen[m.Column] = true
		return again
	})
	return g.withNamesakes(r, g.withoutOutranked(r, matches))
}

func byStrength(a, b Match) int { return cmp.Compare(b.Strength, a.Strength) }

func (g *Guesser) matchesIn(r reference, target *tableName, evidence Evidence) (matches []Match) {
	if evidence == NounAndLabel && target.Schema != r.table.Schema {
		return nil
	}
	columns, byName := g.columnsFor(r, target, evidence)
	for _, column := range columns {
		strength := g.strength(r, g.read(target.Table, column), evidence)
		if !byName {
			strength = min(strength, Possible)
		}
		if g.isMisleading(r, g.read(target.Table, column), evidence, strength) {
			strength = Faint
		}
		if column != r.column && (target != r.table || strength > Faint) {
			matches = append(matches, Match{Table: target.Table, Column: column, Evidence: evidence, Strength: strength, Caveat: r.caveat(target)})
		}
	}
	return matches
}

// isMisleading reports whether a name that seems to refer to a key is better explained otherwise.
func (g *Guesser) isMisleading(r, key reference, evidence Evidence, strength Strength) bool {
	switch {
	case r.words.Has(names.Keys().ExternalSystems), r.role().Last() == "by" && r.words.Has(names.Joins().Causes):
		return true
	case key.table == r.table: // runner_id in cluster_runners is not one of those
		return evidence != SelfRole && evidence != StaffRole && (r.table.claimTo(r.keyStem()) > noClaim || key.claim() <= claimByPlace)
	case strength == Possible && key.table.Schema != r.table.Schema:
		return true
	case r.isOwnKey() && (r.claim() > claimByPlace || r.table.PrimaryKey() != nil):
		return strength < Plain || key.table.Schema != r.table.Schema
	case evidence == FamilyNoun: // assignee_id in issues is a user, though there be issue_assignees
		return r.playsRole(names.Joins().StaffRoles) && key.table.refersTo(r.table.noun.Joined())
	}
	// order_item_id may number the rows of order_items, or refer to such a table under another name.
	return strength < Plain && (g.ownClaim(r) > claimByPlace && Repeats(r.column) && len(r.stem) == len(r.table.noun) && len(r.stem) > 1 && !key.table.isStaff() ||
		strength == Possible && len(r.stem) > 1 && g.nounIndex().inSchema(r.table.Schema, r.stem.First()) != nil && r.stem.First() != r.table.noun.Joined())
}

// refersTo reports whether some column is named as a reference to the noun.
func (t *tableName) refersTo(noun string) bool {
	return slices.ContainsFunc(t.Columns, func(c *catalog.Column) bool { return c.Name != t.Key && t.readColumn(c.Name).stem.Joined() == noun })
}

// columnsFor returns the columns of a target that a reference may mean, and whether their
// names bear that out. country_code means a column that ends in code, sooner than the id.
func (g *Guesser) columnsFor(r reference, target *tableName, evidence Evidence) (columns []*catalog.Column, byName bool) {
	key := target.Column(target.Key)
	if key != nil && (evidence == KeyName || evidence == CrypticKeyName || evidence == PrefixedKeyName) {
		return []*catalog.Column{key}, true
	}
	word, isBare := r.keyWord(), !r.mayBeKey && evidence != NounAndLabel
	var alike []*catalog.Column
	for _, c := range target.Columns {
		other := g.read(target.Table, c)
		isOwn := c == key || other.claim() > claimByWord || len(other.words) == 1 || target.UniqueOn([]string{c.Name}) != nil && !other.isSurrogate()
		sameWord := !isBare && other.keyWord() == word
		isLabel := isBare && r.column.Class() == catalog.Text && (other.joined == r.joined || names.Joins().Labels[other.keyWord()] || names.Keys().Serials[other.keyWord()])
		if isOwn && (sameWord || isLabel) && sameKind(r.column, c) {
			columns = append(columns, c)
		} else if sameWord && names.Keys().Serials[word] && r.column.Class() == catalog.Text && sameKind(r.column, c) {
			alike = append(alike, c)
		}
	}
	if columns == nil && alike != nil && (key == nil || !sameKind(r.column, key)) {
		return alike, false
	}
	// A key of the very same name leaves no doubt.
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
	if !r.mayBeKey && strength == Plain && len(r.words) > 1 && r.words.Joined() == target.table.noun.Joined() {
		return Possible // all of a long name is seldom a quantity's by chance
	}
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
	case own == claimByPlace && g.nounIndex().inSchema(key.table.Schema, singularJoined(key.role())) != nil: // that key is itself a reference
		return Faint
	case evidence == KeyNoun:
		return Possible
	case evidence == CrypticKeyName && r.joined != key.joined && r.joined != names.PhraseOf(key.column.Name).Joined():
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
	// prefer drops the worse matches, provided that there is a better.
	prefer := func(better, worse func(Match) bool) {
		if slices.ContainsFunc(matches, better) {
			matches = slices.DeleteFunc(matches, func(m Match) bool { return !better(m) && worse(m) })
		}
	}
	all := func(Match) bool { return true }
	prefer(func(m Match) bool { return !g.passesOn(r, m) }, all)
	prefer(func(m Match) bool { return m.Table.Schema == r.table.Schema && m.Strength >= Likely }, func(m Match) bool { return m.Table.Schema != r.table.Schema })
	prefer(func(m Match) bool { return m.Strength == Plain && inOneLayer(r.table.Table, m.Table) }, all)
	prefer(func(m Match) bool { return m.Strength == Plain && !isCopy(m.Table) }, func(m Match) bool { return isCopy(m.Table) })
	prefer(func(m Match) bool { return m.Evidence == SelfRole && r.table.isStaff() }, func(m Match) bool { return m.Evidence == StaffRole })
	return matches
}

// inOneLayer reports whether two tables of a warehouse are both staged, or the second is a dimension of the first.
func inOneLayer(from, to *catalog.Table) bool {
	a, b, dimensions := names.PhraseOf(from.Name).First(), names.PhraseOf(to.Name).First(), names.Joins().Dimensions
	return names.Tables().Copies[a] && a == b || (names.Tables().TitlePrefixes[a] || dimensions[a]) && dimensions[b]
}

// passesOn reports whether a match's table only refers to what it is named for, as topic_users does by user_id.
func (g *Guesser) passesOn(r reference, m Match) bool {
	target := g.readTable(m.Table)
	last := target.noun[len(target.noun)-1:]
	return m.Evidence != Noun && len(target.noun) > 1 && target.refersTo(last.Joined()) && g.withNoun(r, last) != nil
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
