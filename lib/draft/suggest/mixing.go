package suggest

import (
	"fmt"
	"iter"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/graph"
	"sb/lib/catalog/names"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// A mixing is the columns across whose values a quantity means nothing.
type mixing struct {
	splits []semantic.Ref
	// warning tells of those that it cannot be split by.
	warning string
}

// mixingOf takes one column of each kind. It reports false if the quantity is
// in a currency that no join leads to.
func (a *anchor) mixingOf(c *catalog.Column, q quantity) (m mixing, ok bool) {
	p := a.words(c.Name)
	add := func(at spot, warning string) {
		switch by := at.column; {
		case by == nil, by.Profile != nil && by.Profile.Distinct == 0:
		case !at.tied && a.free(at.node.table, by, policy.Group):
			m.splits = append(m.splits, at.ref)
		default:
			m.warning = joinPresent(" ", m.warning, fmt.Sprintf(warning, at.ref))
		}
	}
	money := q == amount || q == price || q == balance && !p.Has(names.Quantities().UnitsSold) && !p.Has(names.Quantities().StockCounts) || q == extent && quantityNamed(p.Last()) == label && p.First() == "total"
	if money && (!p.Has(names.Units().Currencies) || p.Has(names.Units().MinorUnits)) && !p.Has(names.Units().Converted) {
		at := a.currency(p)
		if at.column == nil && a.cutOffFromCurrency() {
			return m, false
		}
		add(at, "Currencies are not converted: group or filter by %s.")
		if at.column != nil && c.Class() == catalog.Integer && !p.Has(names.Units().MinorUnits) {
			m.warning = joinPresent(" ", m.warning, "It is a whole number, so it may be in minor units, such as cents.")
		}
	}
	if p.Has(names.Quantities().UnitsSold) || p.Snake() == "value" || p.Snake() == "weight" {
		add(a.varied(p, namesUnit), "Units are not converted: group or filter by %s.")
	}
	if q == amount || q == balance {
		add(a.varied(p, namesSide), "Group or filter by %s.")
	}
	return m, true
}

// A spot is a column of the anchor, or of a row that it belongs to.
type spot struct {
	node   *node
	column *catalog.Column
	ref    semantic.Ref
	// tied is set if two paths of one length lead to it.
	tied bool
}

func (n *node) dividerName(c *catalog.Column) names.Phrase {
	return names.KeyStem(n.bare(c.Name)).Without(names.Units().ColumnFillers)
}

// findDividers returns the columns that name a currency, a unit or a side.
func (b *builder) findDividers(n *node) []*catalog.Column {
	return slices.DeleteFunc(slices.Clone(n.table.Columns), func(c *catalog.Column) bool {
		name := n.dividerName(c)
		return !namesCurrency(name) && !namesUnit(name) && !namesSide(name) || b.quantity(n, c) != label
	})
}

// find prefers a column that begins as the quantity does: fee_currency for fee_amount.
func (n *node) find(quantity names.Phrase, matches func(names.Phrase) bool) spot {
	found := slices.DeleteFunc(slices.Clone(n.dividers), func(c *catalog.Column) bool { return !matches(n.dividerName(c)) })
	if len(found) == 0 {
		return spot{}
	}
	c := found[max(0, slices.IndexFunc(found, func(c *catalog.Column) bool { return n.words(c.Name).First() == quantity.First() }))]
	return spot{node: n, column: c, ref: semantic.Ref{Owner: n.Name, Column: c.Name}}
}

// near looks in the anchor, and then in its document.
func (a *anchor) near(quantity names.Phrase, matches func(names.Phrase) bool) spot {
	at := a.find(quantity, matches)
	if at.column == nil && a.document != nil {
		if at = a.document.to.find(quantity, matches); at.column != nil {
			at.ref = a.document.ref(at.column.Name)
		}
	}
	return at
}

// varied is like near, for a column whose name alone is too little to go by.
func (a *anchor) varied(quantity names.Phrase, matches func(names.Phrase) bool) spot {
	if at := a.near(quantity, matches); at.column != nil && at.column.Profile != nil && at.column.Profile.Distinct > 1 {
		return at
	}
	return spot{}
}

func namesCurrency(name names.Phrase) bool { return names.Units().CurrencyColumns[name.Last()] }
func namesUnit(name names.Phrase) bool {
	return names.Units().UnitColumns[name.Snake()] || name.Last() == "uom"
}
func namesSide(name names.Phrase) bool { return names.Units().SideColumns[name.Snake()] }

// isCurrency leaves out a preferred_currency, which says nothing of any sum.
func isCurrency(name names.Phrase) bool { return len(name) == 1 && namesCurrency(name) }

// currency returns the column that gives a quantity's currency. If the row and its
// document have none, it takes that of the nearest row that they belong to, as a
// balance takes its account's.
func (a *anchor) currency(quantity names.Phrase) spot {
	if at := a.near(quantity, namesCurrency); at.column != nil {
		return a.spelledOut(at)
	}
	parents := func(v *graph.Visit[*node, *link]) iter.Seq2[*link, *node] {
		return graph.Edges(v.Node.parents, func(l *link) (*node, bool) { return l.to, v.Depth < maxClimb && l.to.lendsCurrency() })
	}
	for v := range graph.Walk(a.node, parents) {
		if at := v.Node.find(quantity, isCurrency); at.column != nil {
			at.tied = hasTiedPaths(v)
			return at
		}
	}
	return spot{}
}

// hasTiedPaths reports whether more than one shortest path leads to a visit.
func hasTiedPaths(v *graph.Visit[*node, *link]) bool {
	return len(v.Arrivals) > 1 || len(v.Arrivals) == 1 && hasTiedPaths(v.Arrivals[0].From)
}

// lendsCurrency is false of a person or a place, whose currency need not be that
// of the sums that refer to it.
func (n *node) lendsCurrency() bool { return !n.table.People && !names.Tables().Places[n.one.Last()] }

// spelledOut prefers a currency's code to the number by which a row refers to it.
func (a *anchor) spelledOut(at spot) spot {
	if at.node != a.node || at.column.Class() == catalog.Text {
		return at
	}
	for _, l := range a.parents {
		if !slices.Equal(l.columns(), []string{at.column.Name}) {
			continue
		}
		for _, c := range l.to.table.Columns {
			if name := l.to.words(c.Name).Without(names.Units().CurrencyColumns); c.Class() == catalog.Text && len(name.Without(names.Units().CurrencyCodes)) == 0 {
				return spot{node: l.to, column: c, ref: l.ref(c.Name)}
			}
		}
	}
	return at
}

// cutOffFromCurrency reports whether a foreign key leads to a currency, and the
// operator has turned down its join.
func (a *anchor) cutOffFromCurrency() bool {
	return slices.ContainsFunc(a.table.ForeignKeys, func(k catalog.ForeignKey) bool {
		to := a.byTable[k.Target]
		return to != nil && to != a.node && to.lendsCurrency() && to.find(nil, isCurrency).column != nil
	})
}
