package suggest

import (
	"cmp"
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model/semantic"
)

// A figure is a column of quantities, with how it may be added up.
type figure struct {
	*catalog.Column
	kind  quantity
	split splitPlan
	// noSum says why a plain sum of it means nothing. It is empty if one may.
	noSum string
	// level is set if a metric can still add it up, across things at one time.
	level *level
	// mayBeLevel is set if it recurs in each period, and its name does not say whether it adds up.
	mayBeLevel bool
}

// A level says which rows hold at one time: by one of its fields, or else they are the current versions.
type level struct {
	snapshot *semantic.Snapshot
	active   *semantic.Active
}

// quantity is like [node.quantityOf], and also knows a node's keys.
func (b *builder) quantity(n *node, c *catalog.Column) quantity {
	q := n.quantityOf(c)
	if q == notQuantity {
		return notQuantity
	}
	keyed := slices.Contains(bestKey(n.table), c.Name) ||
		slices.ContainsFunc(n.table.ForeignKeys, func(k catalog.ForeignKey) bool { return slices.Contains(k.Columns, c.Name) }) ||
		slices.ContainsFunc(n.parents, func(l *link) bool { return slices.Contains(l.columns(), c.Name) })
	if keyed || names.Tables().Settings[n.one.Last()] || !maySelect(n.table, c) || b.guard.Blocked(c) != 0 {
		return notQuantity
	}
	return q
}

// judge returns nil for a column that holds no quantity.
func (a *anchor) judge(c *catalog.Column) *figure {
	f := &figure{Column: c, kind: a.quantity(a.node, c)}
	if f.kind == notQuantity {
		return nil
	}
	f.kind = a.quantityInTable(c, f.kind)
	f.split = a.planSplit(c, f.kind)
	f.noSum = cmp.Or(f.split.obstacle, a.whyCopied(c), a.whyIntensive(f))
	if f.noSum == "" && f.kind != price && f.kind != rate {
		a.judgeOverTime(f)
	}
	return f
}

// quantityInTable lets the table change what a column's name suggests.
func (a *anchor) quantityInTable(c *catalog.Column, q quantity) quantity {
	quantities, tables := names.Quantities(), names.Tables()
	p, noun := a.words(c.Name).Without(names.Units().Currencies), a.one.Last()
	switch {
	case q == price && a.sellsOneItemPerRow():
		return amount
	case q == measurement && p.Has(quantities.Weights) && (a.table.People || tables.Offerings[noun] || tables.Examinations[noun]):
		return rate
	case q == amount && tables.Offerings[noun] && quantities.ListPrices[p.Last()] && !p.Has(quantities.Charged):
		return price
	}
	return q
}

// sellsOneItemPerRow reports whether each row is the sale of one thing, so that prices add up.
func (a *anchor) sellsOneItemPerRow() bool {
	sold := a.time.column != nil && names.Tables().Sales[a.one.Last()] && (!names.Tables().Lines[a.one.Last()] || a.time.ref.Owner != a.Name)
	return sold && !a.hasQuantity
}

// whyIntensive says why a figure is of a kind that never adds up, if it is. It passes a price with
// no quantity beside it, which may be what each row cost.
func (a *anchor) whyIntensive(f *figure) string {
	quantities, p := names.Quantities(), a.words(f.Name)
	switch {
	case f.kind == counter:
		return "It is a meter's reading, and not the amount used."
	case f.kind == price && a.isPriceOfSeveral():
		return "It is a unit price, so multiply it by the quantity."
	case f.kind == price && a.isPeriodic():
		return "It is a price, and recurs in each period."
	case f.kind == rate && (p.Has(quantities.Ratios) || quantities.Intensive[p.Last()] || isFraction(f.Column) && p.Has(quantities.Levies)):
		return "It is a rate or an average."
	}
	return ""
}

func (a *anchor) isPriceOfSeveral() bool {
	return a.hasQuantity && slices.ContainsFunc(a.table.Columns, a.countsUnitsSold)
}

// judgeOverTime finds out whether the table holds the same thing again at other times.
func (a *anchor) judgeOverTime(f *figure) {
	p := a.words(f.Name)
	if a.span != nil && (p.Has(names.Quantities().RecurringFigures) || a.span.isTerm && a.isLevelByName(f)) {
		f.level = &level{active: &a.span.Active}
		if a.span.isTerm || a.versions != nil {
			f.noSum = fmt.Sprintf("It holds from %s to %s, and the next row takes over.", catalog.Spell(a.span.From), catalog.Spell(a.span.To))
		}
		return
	}
	if a.versions != nil {
		f.noSum = "Each version of a row repeats it."
		if a.versions.current.Op != "" {
			f.level = new(level)
		}
		return
	}
	switch q := a.quantityOverTime(f.Column, f.kind); {
	case q == balance:
		f.kind = balance
		a.judgeBalance(f)
	case q != notQuantity:
		f.kind = q
	case a.countsVisitors(f) || a.holdsLevels():
		f.noSum = "What it counts may be counted again in each period."
	default:
		f.mayBeLevel = true
	}
}

// countsVisitors reports whether a figure is a number of different people, as active_users is.
func (a *anchor) countsVisitors(f *figure) bool {
	p := a.words(f.Name).Without(names.Periods().GenericNumbers)
	if len(p) == 0 {
		p = a.one
	}
	return slices.ContainsFunc(p, func(w string) bool { return names.Periods().VisitorNouns[names.Singular(w)] })
}

func (a *anchor) isLevelByName(f *figure) bool {
	return f.kind == balance || slices.ContainsFunc(a.words(f.Name), func(w string) bool { return names.Periods().LevelNouns[names.Singular(w)] })
}

// judgeBalance lets a level be summed across things, and never across time. A balance with no
// history is the current one of each row, and adds up.
func (a *anchor) judgeBalance(f *figure) {
	quantities, p := names.Quantities(), a.words(f.Name)
	per, isKnown := a.seriesKey()
	switch {
	case isKnown:
		f.noSum = "It is a level, which does not add up over time."
		f.level = &level{snapshot: &semantic.Snapshot{First: slices.Contains(p, "opening"), Per: per}}
	case a.period != nil && a.time.column == nil:
		f.noSum = fmt.Sprintf("It is a level, with a row for each %s.", catalog.Spell(a.period.Name))
	case a.isPeriodic() || a.one.Has(names.Tables().Ledgers) ||
		p.Without(quantities.Remainders).Has(quantities.Levels) || p.Last() == "after" || p.Last() == "before":
		f.noSum = "It is a running balance."
	}
}

// unit returns the unit that a column's name gives, or "".
func (n *node) unit(c *catalog.Column) (unit string) {
	p := n.words(c.Name)
	if p.Has(names.Quantities().Ratios) {
		return ""
	}
	for _, word := range p {
		unit = joinPresent(" ", unit, names.Units().Spellings[word])
	}
	return unit
}
