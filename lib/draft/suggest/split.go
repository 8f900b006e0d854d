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

// A splitPlan names the columns that a metric must be split by, since a sum across
// their values means nothing: a currency, a unit, or a side such as debit or credit.
type splitPlan struct {
	columns []semantic.Ref
	// warning tells the agent of any such column that cannot be used for a split.
	warning string
}

// planSplit finds at most one currency, one unit and one side for a quantity. It
// reports false if the quantity is in a currency that no join leads to.
func (a *anchor) planSplit(c *catalog.Column, q quantity) (plan splitPlan, ok bool) {
	units := names.Units()
	p := a.words(c.Name)
	add := func(at splitColumn, warning string) {
		switch by := at.column; {
		case by == nil, by.Profile != nil && by.Profile.Distinct == 0:
		case !at.tied && a.mayUse(at.node.table, by, policy.Group):
			plan.columns = append(plan.columns, at.ref)
		default:
			plan.warning = joinPresent(" ", plan.warning, fmt.Sprintf(warning, at.ref))
		}
	}
	if mayBeMoney(q, p) && (!p.Has(units.Currencies) || p.Has(units.MinorUnits)) && !p.Has(units.Converted) {
		at := a.currencyColumn(p)
		if at.column == nil && a.lacksJoinToCurrency() {
			return plan, false
		}
		add(at, "Currencies are not converted: group or filter by %s.")
		if at.column != nil && c.Class() == catalog.Integer && !p.Has(units.MinorUnits) {
			plan.warning = joinPresent(" ", plan.warning, "It is a whole number, so it may be in minor units, such as cents.")
		}
	}
	if p.Has(names.Quantities().UnitsSold) || p.Snake() == "value" || p.Snake() == "weight" {
		add(a.varyingSplitColumn(p, isUnit), "Units are not converted: group or filter by %s.")
	}
	if q == amount || q == balance {
		add(a.varyingSplitColumn(p, isSide), "Group or filter by %s.")
	}
	return plan, true
}

// mayBeMoney leaves out a balance of things in stock, and takes in a total of
// something unknown, such as total_owed.
func mayBeMoney(q quantity, name names.Phrase) bool {
	switch q {
	case balance:
		return !name.Has(names.Quantities().UnitsSold) && !name.Has(names.Quantities().StockCounts)
	case measurement:
		return name.First() == "total" && quantityNamed(name.Last()) == notQuantity
	}
	return q == amount || q == price
}

// A splitColumn is a column of the anchor, or of a row that it belongs to.
type splitColumn struct {
	node   *node
	column *catalog.Column
	ref    semantic.Ref
	// tied is set if two paths of one length lead to it.
	tied bool
}

func (n *node) splitColumnName(c *catalog.Column) names.Phrase {
	return names.KeyStem(n.withoutPrefix(c.Name)).Without(names.Units().ColumnFillers)
}

// findSplitColumns returns the columns that name a currency, a unit or a side.
func (b *builder) findSplitColumns(n *node) []*catalog.Column {
	return slices.DeleteFunc(slices.Clone(n.table.Columns), func(c *catalog.Column) bool {
		name := n.splitColumnName(c)
		return !endsInCurrency(name) && !isUnit(name) && !isSide(name) || b.quantity(n, c) != notQuantity
	})
}

// ownSplitColumn prefers a column that begins as the quantity does: fee_currency for fee_amount.
func (n *node) ownSplitColumn(quantity names.Phrase, matches func(names.Phrase) bool) splitColumn {
	found := slices.DeleteFunc(slices.Clone(n.splitColumns), func(c *catalog.Column) bool { return !matches(n.splitColumnName(c)) })
	if len(found) == 0 {
		return splitColumn{}
	}
	c := found[max(0, slices.IndexFunc(found, func(c *catalog.Column) bool { return n.words(c.Name).First() == quantity.First() }))]
	return splitColumn{node: n, column: c, ref: semantic.Ref{Owner: n.Name, Column: c.Name}}
}

// nearbySplitColumn looks in the anchor, and then in its document.
func (a *anchor) nearbySplitColumn(quantity names.Phrase, matches func(names.Phrase) bool) splitColumn {
	at := a.ownSplitColumn(quantity, matches)
	if at.column == nil && a.document != nil {
		at = a.document.to.ownSplitColumn(quantity, matches)
		if at.column != nil {
			at.ref = a.document.ref(at.column.Name)
		}
	}
	return at
}

// varyingSplitColumn is like nearbySplitColumn, but also needs the sample to show
// several values. A name such as unit or side is too little to go by.
func (a *anchor) varyingSplitColumn(quantity names.Phrase, matches func(names.Phrase) bool) splitColumn {
	if at := a.nearbySplitColumn(quantity, matches); at.column != nil && at.column.Profile != nil && at.column.Profile.Distinct > 1 {
		return at
	}
	return splitColumn{}
}

func endsInCurrency(name names.Phrase) bool { return names.Units().CurrencyColumns[name.Last()] }

func isUnit(name names.Phrase) bool {
	return names.Units().UnitColumns[name.Snake()] || name.Last() == "uom"
}

func isSide(name names.Phrase) bool { return names.Units().SideColumns[name.Snake()] }

// isCurrency leaves out a preferred_currency, which says nothing of any sum.
func isCurrency(name names.Phrase) bool { return len(name) == 1 && endsInCurrency(name) }

// currencyColumn returns the column that gives a quantity's currency. If the row
// and its document have none, it takes that of the nearest row that they belong to,
// as a balance takes its account's.
func (a *anchor) currencyColumn(quantity names.Phrase) splitColumn {
	if at := a.nearbySplitColumn(quantity, endsInCurrency); at.column != nil {
		return a.preferCurrencyCode(at)
	}
	parents := func(v *graph.Visit[*node, *link]) iter.Seq2[*link, *node] {
		return graph.Edges(v.Node.parents, func(l *link) (*node, bool) { return l.to, v.Depth < maxParentHops && l.to.passesOnCurrency() })
	}
	for v := range graph.Walk(a.node, parents) {
		if at := v.Node.ownSplitColumn(quantity, isCurrency); at.column != nil {
			at.tied = hasTiedPaths(v)
			return at
		}
	}
	return splitColumn{}
}

// hasTiedPaths reports whether more than one shortest path leads to a visit.
func hasTiedPaths(v *graph.Visit[*node, *link]) bool {
	return len(v.Arrivals) > 1 || len(v.Arrivals) == 1 && hasTiedPaths(v.Arrivals[0].From)
}

// passesOnCurrency is false of a person or a place, whose currency need not be that
// of the sums that refer to it.
func (n *node) passesOnCurrency() bool {
	return !n.table.People && !names.Tables().Places[n.one.Last()]
}

// preferCurrencyCode prefers a currency's code to the number by which a row refers to it.
func (a *anchor) preferCurrencyCode(at splitColumn) splitColumn {
	if at.node != a.node || at.column.Class() == catalog.Text {
		return at
	}
	for _, l := range a.parents {
		if !slices.Equal(l.columns(), []string{at.column.Name}) {
			continue
		}
		for _, c := range l.to.table.Columns {
			rest := l.to.words(c.Name).Without(names.Units().CurrencyColumns, names.Units().CurrencyCodes)
			if c.Class() == catalog.Text && len(rest) == 0 {
				return splitColumn{node: l.to, column: c, ref: l.ref(c.Name)}
			}
		}
	}
	return at
}

// lacksJoinToCurrency reports whether a foreign key leads to a currency, and the
// operator has turned down its join.
func (a *anchor) lacksJoinToCurrency() bool {
	return slices.ContainsFunc(a.table.ForeignKeys, func(k catalog.ForeignKey) bool {
		to := a.byTable[k.Target]
		return to != nil && to != a.node && to.passesOnCurrency() && to.ownSplitColumn(nil, isCurrency).column != nil
	})
}
