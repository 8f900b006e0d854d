package infer

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/joinguess"
	"sb/lib/model/semantic"
)

// widen adds to a pair of columns the rest of a declared key that the target's is part of, as
// tenant_id is of (tenant_id, id), provided that the source has those too.
func (f *finder) widen(from, to *catalog.Table, pair semantic.JoinKey) []semantic.JoinKey {
	if to.UniqueOn([]string{pair.Target}) == nil {
		for _, k := range to.UniqueKeys {
			if on := f.pairUp(from, to, k.Columns, pair); on != nil && slices.Contains(k.Columns, pair.Target) {
				return on
			}
		}
	}
	return []semantic.JoinKey{pair}
}

// pairUp matches each column of a key with the source's of the same name, apart from the pairs
// that are given. It returns nil if one is missing, or is a time: two rows seldom share that.
func (f *finder) pairUp(from, to *catalog.Table, key []string, given ...semantic.JoinKey) []semantic.JoinKey {
	var on []semantic.JoinKey
	for _, name := range key {
		target := to.Column(name)
		if target == nil || target.Class().IsTime() {
			return nil
		}
		if slices.ContainsFunc(given, func(k semantic.JoinKey) bool { return k.Target == name }) {
			continue
		}
		wanted := f.names.NameOf(to, target)
		i := slices.IndexFunc(from.Columns, func(c *catalog.Column) bool { return f.names.NameOf(from, c) == wanted })
		if i < 0 || slices.ContainsFunc(given, func(k semantic.JoinKey) bool { return k.Source == from.Columns[i].Name }) {
			return nil
		}
		on = append(on, semantic.JoinKey{Source: from.Columns[i].Name, Target: name})
	}
	return append(on, given...)
}

// proposeComposite widens the proposals whose target has an undeclared key of several columns,
// and proposes a join from each table that has all the columns of such a key, or of a primary one.
func (f *finder) proposeComposite(undeclared map[catalog.Relation][]string) {
	for _, r := range f.references {
		for _, p := range r.proposals {
			if key := undeclared[p.To.Relation]; len(key) > 1 && len(p.On) == 1 && slices.Contains(key, p.On[0].Target) {
				if on := f.pairUp(p.From, p.To, key, p.On[0]); on != nil {
					p.On = on
				}
			}
		}
	}
	holders := map[string][]*catalog.Table{} // the tables with a column of each name
	for _, t := range f.tables {
		for _, c := range t.Columns {
			holders[f.names.NameOf(t, c)] = append(holders[f.names.NameOf(t, c)], t)
		}
	}
	byColumns := map[columnSet]*reference{}
	for _, to := range f.tables {
		key := slices.Concat(to.PrimaryKey(), undeclared[to.Relation])
		if len(key) < 2 || !to.HasColumns(key) || slices.Contains(key, f.names.Key(to)) && f.names.IsOwn(to, to.Column(f.names.Key(to))) || !holdsData(to, key) {
			continue
		}
		for _, from := range holders[f.names.NameOf(to, to.Column(key[len(key)-1]))] {
			p := f.compositeProposal(from, to, key)
			if p == nil {
				continue
			}
			id := setOf(from, p.sources())
			if byColumns[id] == nil {
				byColumns[id] = &reference{table: from}
				f.references = append(f.references, byColumns[id])
			}
			byColumns[id].proposals = append(byColumns[id].proposals, p)
		}
	}
	f.references = slices.DeleteFunc(f.references, func(r *reference) bool { return r.column == nil && len(r.proposals) > maxRivals })
}

// compositeProposal returns nil for a table that is known to have the same key, and so stands beside the other.
func (f *finder) compositeProposal(from, to *catalog.Table, key []string) *proposal {
	on := f.pairUp(from, to, key)
	if on == nil || from == to || from.Schema != to.Schema {
		return nil
	}
	p := newProposal(from, to, on, joinguess.Possible, fmt.Sprintf("It has each column of the key of %s: %s.", to.Relation, strings.Join(key, ", ")))
	isDeclared := slices.ContainsFunc(from.ForeignKeys, func(k catalog.ForeignKey) bool {
		return k.Target == to.Relation || setOf(from, k.Columns) == setOf(from, p.sources())
	})
	if isDeclared || from.UniqueOn(p.sources()) != nil || !f.mayJoin(p) {
		return nil
	}
	return p
}

// holdsData reports whether a table has more than its key and times, which is all that a table of links has.
func holdsData(t *catalog.Table, key []string) bool {
	return slices.ContainsFunc(t.Columns, func(c *catalog.Column) bool { return !slices.Contains(key, c.Name) && !c.Class().IsTime() })
}
