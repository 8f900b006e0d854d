package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/joinguess"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
)

// guessPrefix begins the subject of a guess, so that turning one down does not
// also turn down a foreign key that is declared later.
const guessPrefix = "guess: "

// addGuesses finds the joins that queries show or names imply, and no
// constraint declares.
func (b *builder) addGuesses() {
	var links []*link
	add := func(l *link) {
		if l != nil && b.mayJoin(l) && b.markIfNew(l) && !b.past.settled[guessPrefix+l.subject()] {
			links = append(links, l)
		}
	}
	for _, q := range b.cat.Queries {
		for _, l := range b.observedLinks(q) {
			add(l)
		}
	}
	guesser := joinguess.New(b.nouns, b.guessTargets())
	for _, n := range b.nodes {
		for _, c := range n.table.Columns {
			if !n.alreadyJoinsBy(c) {
				add(b.guessFromName(guesser, n, c))
			}
		}
	}
	b.Guesses = b.finishLinks(links, guessPrefix)
	slices.SortFunc(b.Guesses, func(x, y *semantic.Join) int { return cmp.Compare(x.Name, y.Name) })
}

// alreadyJoinsBy reports whether the column is known to refer to something, or is in
// a view that has its one join.
func (n *node) alreadyJoinsBy(c *catalog.Column) bool {
	return slices.ContainsFunc(n.table.ForeignKeys, func(k catalog.ForeignKey) bool { return slices.Equal(k.Columns, []string{c.Name}) }) ||
		slices.ContainsFunc(n.parents, func(l *link) bool { return n.table.IsView() || slices.Contains(l.columns(), c.Name) })
}

func (b *builder) mayJoin(l *link) bool {
	return !slices.ContainsFunc(l.On, func(k semantic.JoinKey) bool {
		from, to := l.from.table.MatchColumn(k.Source), l.to.table.MatchColumn(k.Target)
		return from == nil || to == nil || from == to || !expr.Joinable(from, to) || b.guard.Blocked(from)|b.guard.Blocked(to) != 0
	})
}

// observedLinks returns a link for each key that a query equates with the
// columns of one table.
func (b *builder) observedLinks(q *catalog.Query) []*link {
	type pair struct{ from, to *node }
	var pairs []pair
	equated := map[pair]map[string]string{} // the source of each target column
	for _, j := range q.Joins {
		for _, ends := range [][2]catalog.ColumnID{j, {j[1], j[0]}} {
			p := pair{b.byTable[ends[0].Relation()], b.byTable[ends[1].Relation()]}
			if p.from == nil || p.to == nil {
				continue
			}
			if equated[p] == nil {
				pairs, equated[p] = append(pairs, p), map[string]string{}
			}
			equated[p][ends[1].Column] = ends[0].Column
		}
	}
	var links []*link
	basis := fmt.Sprintf("A guess: no foreign key declares it, but a query joined on it %s.", text.Count(q.Calls, "time"))
	for _, p := range pairs {
		keys := [][]string{p.to.Identity}
		for _, k := range p.to.table.UniqueKeys {
			keys = append(keys, k.Columns)
		}
		for _, key := range keys {
			var columns []string
			for _, c := range key {
				columns = append(columns, equated[p][c])
			}
			if !slices.Contains(columns, "") && !p.from.ownsKey(columns) {
				links = append(links, newLink(p.from, p.to, columns, key, semantic.FromQueryLog, basis))
			}
		}
	}
	return links
}

// ownsKey reports whether the columns are the node's own id, which others refer to.
func (n *node) ownsKey(columns []string) bool {
	if len(columns) != 1 || !slices.Equal(columns, n.Identity) {
		return false
	}
	stem := names.KeyStem(n.withoutPrefix(columns[0])).Joined()
	return strings.HasSuffix(n.one.Joined(), names.Singular(stem))
}

// guessTargets returns the tables that a guess may lead to: those whose identity
// is one column that is known, or named, to be their key. A view that has its one
// join is left out, so that it stays a dead end.
func (b *builder) guessTargets() (targets []joinguess.Target) {
	for _, n := range b.nodes {
		hasKey := len(n.Identity) == 1 && (bestKey(n.table) != nil || ownID(n.table) != nil)
		if hasKey && (n.parents == nil || !n.table.IsView()) {
			targets = append(targets, joinguess.Target{Table: n.table, Key: n.Identity[0]})
		}
	}
	return targets
}

// weakestEvidence is the weakest on which a join is put before the operator.
const weakestEvidence = joinguess.KeyName

// guessFromName returns the link that a column's name implies, or nil. It takes
// the surest evidence that fits only one table.
func (b *builder) guessFromName(guesser *joinguess.Guesser, n *node, c *catalog.Column) *link {
	if n.ownsKey([]string{c.Name}) {
		return nil
	}
	for candidate := range guesser.Candidates(n.table, c) {
		if candidate.Evidence > weakestEvidence || candidate.Doubts() != 0 {
			return nil
		}
		// Two tables may give their own keys one name, such as cid, by chance.
		byChance := candidate.Evidence == joinguess.KeyName && slices.Equal(n.Identity, []string{c.Name})
		if byChance || len(candidate.Targets) > 1 {
			continue
		}
		target := candidate.Targets[0]
		key := candidate.ColumnIn(target)
		if key == "" {
			return nil
		}
		const basis = "A guess from the name of the column: no foreign key declares it."
		return newLink(n, b.byTable[target.Relation], []string{c.Name}, []string{key}, semantic.FromNames, basis)
	}
	return nil
}
