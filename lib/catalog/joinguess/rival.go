package joinguess

import (
	"cmp"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
)

// This file finds what else a name may mean, though it fits a table well.

// caveat returns the sentence for [Match.Caveat], or "".
func (r reference) caveat(target *tableName) string {
	switch {
	case r.numbersOwnRows() && target != r.table:
		return "It may be the table's own number."
	case names.Keys().Serials[r.keyWord()] && r.mayBeOtherPartys(target):
		return "It may be a customer's or a supplier's own number."
	}
	return ""
}

// numbersOwnRows reports whether a column is named for its table, and is its key or seems to be.
func (r reference) numbersOwnRows() bool {
	const fewestRows = 20
	seemsKey := r.table.Key == "" && r.column == r.table.Columns[0] && r.column.Profile.Filled() >= fewestRows && !Repeats(r.column)
	return (r.isOwnKey() || seemsKey) && r.claim() > claimByPlace
}

// mayBeOtherPartys reports whether a number may be from someone else's books, as the po_no of
// a sale is from the customer's, and the account_no of a vendor from the vendor's or a bank's.
func (r reference) mayBeOtherPartys(target *tableName) bool {
	tables, lists, own := names.Tables(), names.Joins(), r.table.spelledOut().Without(names.Tables().Layers)
	if (lists.Parties[own.Last()] || r.table.isStaff()) && own.Last() != "account" {
		return lists.NumberedByEach[spellOut(r.keyStem()).Last()]
	}
	other := target.spelledOut()
	buys := func(noun names.Phrase) bool { return noun.Has(tables.Spending) }
	sells := func(noun names.Phrase) bool { return noun.Has(tables.Revenue) && !buys(noun) }
	return lists.NumberedByEach[spellOut(r.keyStem()).Last()] && (sells(own) && buys(other) || buys(own) && sells(other))
}

// withNamesakes adds the rivals of a plain match. One whose name a short form fits as well is as
// strong: prod_id is a product's or a producer's. One whose own key has the very name is a namesake:
// order_no in work_orders.
func (g *Guesser) withNamesakes(r reference, matches []Match) []Match {
	if len(matches) == 0 || matches[0].Strength < Plain {
		return matches
	}
	best := matches[0]
	add := func(target *tableName, key *catalog.Column, strength Strength) {
		if target == r.table || target.Table == best.Table || isCopy(target.Table) || !sameKind(r.column, key) {
			return
		}
		i := slices.IndexFunc(matches, func(m Match) bool { return m.Column == key })
		if i < 0 {
			i, matches = len(matches), append(matches, Match{Table: target.Table, Column: key, Evidence: KeyNoun})
		}
		matches[i].Strength, matches[i].IsNamesake = max(matches[i].Strength, strength), true
	}
	for _, key := range g.ownKeys[r.keyName()] {
		if best.Evidence != FamilyNoun && !g.readTable(best.Table).isKinOf(r.table) {
			add(key.table, key.column, Faint)
		}
	}
	short := r.keyStem().Joined()
	if g.NameOf(best.Table, best.Column) != r.joined && !names.IsFieldWord(short) {
		for _, target := range g.byInitial[keyName{r.table.Schema, short[:min(len(short), 1)]}] {
			if names.Abbreviates(short, target.noun[0]) > 0 {
				add(target, target.Column(target.Key), Plain)
			}
		}
	}
	slices.SortStableFunc(matches, byStrength)
	return matches
}

// isKinOf reports whether two tables are named for one subject, as order_hdr and order_dtl are.
func (t *tableName) isKinOf(other *tableName) bool { return t.noun.First() == other.noun.First() }

// indexRivals notes the keys that are named for their tables, and the tables whose noun is one word.
func (g *Guesser) indexRivals(tables []*catalog.Table) {
	g.ownKeys, g.byInitial = map[keyName][]reference{}, map[keyName][]*tableName{}
	for _, t := range tables {
		table := g.readTable(t)
		if len(t.Columns) == 0 {
			continue
		}
		key := g.read(t, cmp.Or(t.Column(table.Key), t.Columns[0]))
		if key.numbersOwnRows() && len(key.keyStem()) > 0 {
			g.ownKeys[key.keyName()] = append(g.ownKeys[key.keyName()], key)
		}
		if initial := (keyName{t.Schema, table.noun[0][:1]}); table.Key != "" && len(table.noun) == 1 {
			g.byInitial[initial] = append(g.byInitial[initial], table)
		}
	}
}
