package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
)

// guessed begins the subject of a guess, so that turning one down does not
// also turn down a foreign key that is declared later.
const guessed = "guess: "

// addGuesses finds the joins that queries show or names imply, and no
// constraint declares.
func (b *builder) addGuesses() {
	var links []*link
	add := func(l *link) {
		if l != nil && b.mayJoin(l) && b.isNew(l) && !b.past.settled[guessed+l.subject()] {
			links = append(links, l)
		}
	}
	for _, q := range b.cat.Queries {
		for _, l := range b.observedLinks(q) {
			add(l)
		}
	}
	targets := b.indexTargets()
	for _, n := range b.nodes {
		for _, c := range n.table.Columns {
			if !n.linksBy(c) {
				add(targets.guess(n, c))
			}
		}
	}
	b.Guesses = b.finishLinks(links, guessed)
	slices.SortFunc(b.Guesses, func(x, y *semantic.Join) int { return cmp.Compare(x.Name, y.Name) })
}

// linksBy reports whether the column is known to refer to something, or is in
// a view that has its one join.
func (n *node) linksBy(c *catalog.Column) bool {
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
	stem := names.KeyStem(n.bare(columns[0])).Joined()
	return strings.HasSuffix(n.one.Joined(), names.Singular(stem))
}

// targets finds the tables that a column's name may refer to.
type targets struct {
	// byNoun goes by what a table's rows are called, and byKey by the name of
	// its key. Each is asked within a schema, then with none.
	byNoun, byKey map[catalog.Relation][]*node
}

func (b *builder) indexTargets() targets {
	ts := targets{map[catalog.Relation][]*node{}, map[catalog.Relation][]*node{}}
	for _, n := range b.nodes {
		if len(n.Identity) != 1 || n.parents != nil && n.table.IsView() || bestKey(n.table) == nil && ownID(n.table) == nil {
			continue
		}
		for _, schema := range []string{n.table.Schema, ""} {
			noun := catalog.Relation{Schema: schema, Name: n.one.Joined()}
			ts.byNoun[noun] = append(ts.byNoun[noun], n)
			if key := (catalog.Relation{Schema: schema, Name: n.words(n.Identity[0]).Joined()}); !names.Keys().LastWords[key.Name] && (strings.HasSuffix(key.Name, "id") || strings.HasSuffix(key.Name, "key")) {
				ts.byKey[key] = append(ts.byKey[key], n)
			}
		}
	}
	return ts
}

// only returns the one node that has the name, looking first in the schema.
func only(index map[catalog.Relation][]*node, schema, name string) *node {
	for _, schema := range []string{schema, ""} {
		if nodes := index[catalog.Relation{Schema: schema, Name: name}]; len(nodes) == 1 {
			return nodes[0]
		}
	}
	return nil
}

// guess returns the link that a column's name implies, or nil.
func (ts targets) guess(n *node, c *catalog.Column) *link {
	p, stem := n.words(c.Name), names.KeyStem(n.bare(c.Name))
	named := names.IsKey(c.Name) || p.Last() == "by"
	if len(stem) == 0 || p.Has(names.Keys().ExternalSystems) || n.ownsKey([]string{c.Name}) || isPolymorphic(n.table, stem) {
		return nil
	}
	var to *node
	if named {
		to = ts.byName(n, stem)
	}
	if to == nil && !slices.Equal(n.Identity, []string{c.Name}) {
		to = only(ts.byKey, n.table.Schema, p.Joined())
	}
	if to == nil {
		return nil
	}
	key := to.Identity[0]
	if names.Keys().LastWords[p.Last()] && !names.Keys().Surrogates[p.Last()] { // country_code refers to a code
		if key = naturalKey(to.table, p); key == "" {
			return nil
		}
	}
	return newLink(n, to, []string{c.Name}, []string{key}, semantic.FromNames, "A guess from the name of the column: no foreign key declares it.")
}

// byName tries the stem as a noun, then as one of the node's own family
// (runner_id in ci_builds), then without each leading word, then as a role.
func (ts targets) byName(n *node, stem names.Phrase) *node {
	find := func(p names.Phrase) *node {
		return cmp.Or(only(ts.byNoun, n.table.Schema, p.Joined()), only(ts.byNoun, n.table.Schema, names.Singular(p.Joined())))
	}
	to := find(stem)
	if to == n { // muted_user_id in muted_users is a user
		to = nil
	}
	for i := len(n.one); to == nil && i > 0; i-- {
		to = find(slices.Concat(n.one[:i], stem))
	}
	for i := 1; to == nil && i < len(stem); i++ {
		to = find(stem[i:])
	}
	switch {
	case to != nil:
		return to
	case len(stem) == 1 && len(n.Identity) == 1 && (stem[0] == "parent" || names.Keys().Superiors[stem[0]] && n.table.People):
		return n
	case names.Keys().UserRoles[stem.Last()]:
		return find(names.Phrase{"user"})
	}
	return nil
}

// isPolymorphic reports whether another column says which table the id is of.
func isPolymorphic(t *catalog.Table, stem names.Phrase) bool {
	return t.MatchColumn(stem.Snake()+"_type") != nil || t.MatchColumn(stem.Joined()+"type") != nil
}

// naturalKey returns the unique column of t that ends as the reference does, or "".
func naturalKey(t *catalog.Table, reference names.Phrase) string {
	for _, k := range t.UniqueKeys {
		if len(k.Columns) == 1 && names.PhraseOf(k.Columns[0]).Last() == reference.Last() {
			return k.Columns[0]
		}
	}
	return ""
}
