package joinguess

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
)

// Evidence is the convention of naming by which a column fits a table. A lower
// value is surer.
type Evidence int

// The kinds of evidence. Up to KeyName they compare names as they are written.
// The rest spell out abbreviations, or match only part of a name. Those after
// SharedKeyName are of use only to a caller that can try them on the data.
const (
	Noun            Evidence = iota // customer_id, to customers
	FamilyNoun                      // runner_id in ci_builds, to ci_runners
	RoleAndNoun                     // billing_address_id, to addresses
	SelfRole                        // parent_id or manager_id, to its own table
	UserRole                        // created_by or author_id, to users
	KeyName                         // custkey, to the table whose key is custkey
	SpelledOutNoun                  // cust_id or an integer customer, to customers
	KeyNoun                         // term_id, to the table whose primary key is term_code
	EndOfTableName                  // customer_id, to erp_customer_master
	CrypticKeyName                  // cuno or ship_cuno, to the table whose key is cuno
	PartOfTableName                 // subs_id, to subscriptions
	SharedKeyName                   // term_code, to every table that has a term_code
	PrefixedKeyName                 // sbtxcustid among sbtx's, to the table whose key is sbcustid
	RunTogetherRole                 // citedpaperid, to papers
	NounAndLabel                    // state_name, to states
	LastNoun                        // from_airport, to airports
	StaffRole                       // support_rep_id or approved_by, to employees
	PartyRole                       // buyer_id, to customers or to companies
)

// conventions are in the order of their evidence. Each returns the groups of
// targets that fit a reference, the best group first.
var conventions = []struct {
	evidence Evidence
	find     func(*Guesser, reference) [][]Target
}{
	{Noun, (*Guesser).byNoun},
	{FamilyNoun, (*Guesser).byFamilyNoun},
	{RoleAndNoun, (*Guesser).byRoleAndNoun},
	{SelfRole, (*Guesser).bySelfRole},
	{UserRole, (*Guesser).byUserRole},
	{KeyName, (*Guesser).byKeyName},
	{SpelledOutNoun, (*Guesser).bySpelledOutNoun},
	{KeyNoun, (*Guesser).byKeyNoun},
	{EndOfTableName, (*Guesser).byEndOfTableName},
	{CrypticKeyName, (*Guesser).byCrypticKeyName},
	{PartOfTableName, (*Guesser).byPartOfTableName},
	{SharedKeyName, (*Guesser).bySharedKeyName},
	{PrefixedKeyName, (*Guesser).byPrefixedKeyName},
	{RunTogetherRole, (*Guesser).byRunTogetherRole},
	{NounAndLabel, (*Guesser).byNounAndLabel},
	{LastNoun, (*Guesser).byLastNoun},
	{StaffRole, (*Guesser).byStaffRole},
	{PartyRole, (*Guesser).byPartyRole},
}

// withNoun returns the targets whose rows are called by the words, as they stand
// or in the singular.
func (g *Guesser) withNoun(r reference, words names.Phrase) [][]Target {
	if len(words) == 0 {
		return nil
	}
	noun := words.Joined()
	groups := g.nounIndex().anywhere(r.table.Schema, noun)
	if singular := names.Singular(noun); singular != noun {
		groups = append(groups, g.nounIndex().anywhere(r.table.Schema, singular)...)
	}
	return groups
}

func (g *Guesser) byNoun(r reference) [][]Target {
	// A column that is named for its own table, and is not the key, refers to
	// something else: muted_user_id in muted_users is a user.
	mayBeOwnKey := r.table.Key == "" || r.isOwnKey()
	return slices.DeleteFunc(g.withNoun(r, r.stem), func(group []Target) bool {
		return !mayBeOwnKey && len(group) == 1 && group[0].Table == r.table.Table
	})
}

func (g *Guesser) byFamilyNoun(r reference) (groups [][]Target) {
	for i := len(r.table.noun); i > 0 && len(r.stem) > 0; i-- {
		groups = append(groups, g.withNoun(r, slices.Concat(r.table.noun[:i], r.stem))...)
	}
	return groups
}

func (g *Guesser) byRoleAndNoun(r reference) (groups [][]Target) {
	for i := 1; i < len(r.stem); i++ {
		groups = append(groups, g.withNoun(r, r.stem[i:])...)
	}
	return groups
}

func (g *Guesser) bySelfRole(r reference) [][]Target {
	role, lists := r.role().Joined(), names.Joins()
	if r.table.Key != "" && ((len(r.stem) > 0 || r.column.Class() == catalog.Integer) && lists.SelfRoles[role] || (r.table.People || r.table.isStaff()) && lists.Superiors[role]) {
		return [][]Target{{r.table.Target}}
	}
	return nil
}

func (g *Guesser) byUserRole(r reference) [][]Target {
	if !names.Keys().UserRoles[r.stem.Last()] {
		return nil
	}
	return g.withNoun(r, names.Phrase{"user"})
}

func (g *Guesser) byKeyName(r reference) [][]Target {
	if _, ending := names.CutEnding(r.words.Last(), names.Keys().DistinctiveEndings); ending == "" || r.isOwnKey() {
		return nil
	}
	return g.keyNameIndex().anywhere(r.table.Schema, r.joined)
}

func (g *Guesser) bySpelledOutNoun(r reference) [][]Target {
	return g.spelledOutNounIndex().inSchema(r.table.Schema, r.possibleNouns()...)
}

func (g *Guesser) byKeyNoun(r reference) [][]Target {
	return g.keyNounIndex().inSchema(r.table.Schema, r.possibleNouns()...)
}

func (g *Guesser) byEndOfTableName(r reference) [][]Target {
	return g.nameEndIndex().inSchema(r.table.Schema, r.possibleNouns()...)
}

// byCrypticKeyName tries the whole name, and then without each leading word in
// turn. Only a name that may be a key's reaches other schemas.
func (g *Guesser) byCrypticKeyName(r reference) (groups [][]Target) {
	keys, rest := g.keyNameIndex(), r.joined
	for _, word := range r.words {
		if r.mayBeKey {
			groups = append(groups, keys.anywhere(r.table.Schema, rest)...)
		} else {
			groups = append(groups, keys.inSchema(r.table.Schema, rest)...)
		}
		rest = rest[len(word):]
	}
	return groups
}

func (g *Guesser) byPartOfTableName(r reference) [][]Target {
	if !r.mayBeKey {
		return nil
	}
	return g.namePartIndex().inSchema(r.table.Schema, r.looseNouns()...)
}

func (g *Guesser) bySharedKeyName(r reference) [][]Target {
	if !r.mayBeKey {
		return nil
	}
	return g.sharedKeyIndex().inSchema(r.table.Schema, r.keyNoun())
}

// byPrefixedKeyName puts back less and less of the letters that begin all the table's columns.
func (g *Guesser) byPrefixedKeyName(r reference) (groups [][]Target) {
	prefix := r.table.runTogetherPrefix()
	for i := len(prefix) - 1; i >= 0 && r.mayBeKey && !r.isOwnKey(); i-- {
		groups = append(groups, g.keyNameIndex().inSchema(r.table.Schema, prefix[:i]+r.joined[len(prefix):])...)
	}
	return groups
}

func (g *Guesser) byRunTogetherRole(r reference) (groups [][]Target) {
	const shortestRole, shortestNoun = 2, 4
	stem := r.keyStem().Joined()
	for i := shortestRole; i <= len(stem)-shortestNoun && r.mayBeKey; i++ {
		groups = append(groups, g.nounIndex().anywhere(r.table.Schema, stem[i:])...)
	}
	return groups
}

func (g *Guesser) byNounAndLabel(r reference) (groups [][]Target) {
	for i := 0; i < len(r.words)-1 && names.Joins().Labels[r.words.Last()]; i++ {
		groups = append(groups, g.withNoun(r, r.words[i:len(r.words)-1])...)
	}
	return groups
}

// byLastNoun takes no plural, which counts things: votes, num_reviews.
func (g *Guesser) byLastNoun(r reference) (groups [][]Target) {
	for i := 0; i < len(r.words) && !r.mayBeKey; i++ {
		groups = append(groups, g.nounIndex().inSchema(r.table.Schema, r.words[i:].Joined())...)
	}
	return groups
}

func (g *Guesser) byStaffRole(r reference) [][]Target {
	if !r.playsRole(names.Joins().StaffRoles) && !names.Joins().Superiors[r.role().Joined()] {
		return nil
	}
	return g.partyIndex().anywhere(r.table.Schema, staffParty)
}

func (g *Guesser) byPartyRole(r reference) [][]Target {
	if !r.playsRole(names.Joins().PartyRoles) {
		return nil
	}
	return g.partyIndex().anywhere(r.table.Schema, anyParty)
}
