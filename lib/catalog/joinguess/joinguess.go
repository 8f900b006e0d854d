// Package joinguess guesses which table a column refers to, where no foreign key
// says. It lists every candidate with its evidence, and leaves the choice to the
// caller. Search takes nearly anything, from [New] and [Guesser.Candidates].
// Drafting tries on the data what [WithOwnKeys] and [Guesser.Matches] give.
//
// To teach it another way of naming, add an [Evidence] and its row in conventions.
package joinguess

import (
	"iter"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/catalog/nouns"
	"sb/lib/cli/text"
)

// A Target is a table that a column may refer to.
type Target struct {
	*catalog.Table
	// Key is the one column that identifies its rows, or "" if none is known.
	Key string
}

// A Candidate is one reading of a column as a reference.
type Candidate struct {
	Evidence Evidence
	// Targets fit the evidence equally well, so more than one leaves it ambiguous.
	// They are in the column's own schema, unless none there fits. The column's
	// own table may be among them.
	Targets []Target
}

// A Guesser guesses among a fixed list of targets. It is not safe for concurrent use.
type Guesser struct {
	indexes
	tables map[*catalog.Table]*tableName
	nouns  *nouns.Nouns
	// bestClaims holds the best claim that any table has to the name of a key.
	bestClaims map[keyName]claim
	// ownKeys holds by name the keys that are named for their tables, and byInitial the tables whose noun is one word.
	ownKeys   map[keyName][]reference
	byInitial map[keyName][]*tableName
	// columnNames holds the names read so far, since most recur. They are kept
	// apart by their tables' prefix for columns.
	columnNames map[string]map[string]*columnName
}

// New returns a guesser for the targets. The nouns must cover them, and every
// table whose columns will be asked about.
func New(rowNouns *nouns.Nouns, targets []Target) *Guesser {
	g := newGuesser(rowNouns)
	g.setTargets(targets)
	return g
}

func newGuesser(rowNouns *nouns.Nouns) *Guesser {
	return &Guesser{nouns: rowNouns, tables: map[*catalog.Table]*tableName{}, columnNames: map[string]map[string]*columnName{}}
}

func (g *Guesser) setTargets(targets []Target) {
	named := make([]*tableName, len(targets))
	for i, t := range targets {
		named[i] = g.readTable(t.Table)
		named[i].Target = t
	}
	g.indexes = newIndexes(named)
}

// Candidates yields what a column may refer to, from the surest evidence to the
// weakest. It looks only at names and types: whether the columns can be compared,
// and whether their values match, is for the caller to check.
func (g *Guesser) Candidates(t *catalog.Table, c *catalog.Column) iter.Seq[Candidate] {
	return func(yield func(Candidate) bool) {
		r := g.read(t, c)
		for _, convention := range conventions {
			for _, targets := range convention.find(g, r) {
				if !yield(Candidate{convention.evidence, targets}) {
					return
				}
			}
		}
	}
}

// AllTargets makes a target of every table, for a caller that knows no keys but
// the declared ones. A table that declares none is taken to begin with its key.
func AllTargets(tables []*catalog.Table) []Target {
	targets, isKey := make([]Target, len(tables)), text.Set{}
	for i, t := range tables {
		targets[i] = Target{t, apparentKey(t)}
		isKey[targets[i].Key] = !names.Keys().LastWords[strings.ToLower(targets[i].Key)]
	}
	// A table whose second column is also a key more likely links two others. It
	// gives up its claim to the first, if another table of the schema makes one.
	mayLink := func(t Target) bool { return t.Key != "" && t.PrimaryKey() == nil && isKey[t.Columns[1].Name] }
	claim := func(t Target) [2]string { return [2]string{t.Schema, strings.ToLower(t.Key)} }
	claimed := map[[2]string]bool{}
	for _, t := range targets {
		if !mayLink(t) {
			claimed[claim(t)] = true
		}
	}
	for i, t := range targets {
		if mayLink(t) && claimed[claim(t)] {
			targets[i].Key = ""
		}
	}
	return targets
}

func apparentKey(t *catalog.Table) string {
	key := t.PrimaryKey()
	switch {
	case len(key) == 1:
		return key[0]
	case key == nil && len(t.Columns) > 1 && !t.Columns[0].Class().IsTime():
		return t.Columns[0].Name
	}
	return ""
}
