package suggest

import (
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// quantity is like [node.quantityOf], and also knows a node's keys.
func (b *builder) quantity(n *node, c *catalog.Column) quantity {
	q := n.quantityOf(c)
	if q == notQuantity {
		return notQuantity
	}
	keyed := slices.Contains(bestKey(n.table), c.Name) ||
		slices.ContainsFunc(n.table.ForeignKeys, func(k catalog.ForeignKey) bool { return slices.Contains(k.Columns, c.Name) }) ||
		slices.ContainsFunc(n.parents, func(l *link) bool { return slices.Contains(l.columns(), c.Name) })
	if keyed || names.Tables().Settings[n.one.Last()] || !maySelect(n.table, c) || b.mayRepeatInView(n.table, c) {
		return notQuantity
	}
	return q
}

// addQuantity adds the metrics that suit a column.
func (a *anchor) addQuantity(c *catalog.Column) {
	q := a.quantity(a.node, c)
	if q == notQuantity {
		return
	}
	if a.guard.Decide(c, policy.Sum) == policy.Deny {
		a.skipColumn(c, "the policy forbids summing or averaging it")
		return
	}
	if a.isDocumentTotal(c) {
		a.skipColumn(c, "it seems to be repeated on each line of its "+a.words(c.Name).First())
		return
	}
	q = a.quantityInTable(c, q)
	if settled := a.quantityOverTime(c, q); settled != notQuantity {
		q = settled
	} else {
		a.skipColumn(c, "there is a row for each period, and its name does not say whether it adds up over time")
		if q == itemCount {
			return
		}
		q = price // which is only averaged
	}
	spelled := catalog.Spell(c.Name)
	name := a.nameWords().Then(a.words(c.Name)...)
	split, ok := a.planSplit(c, q)
	if !ok {
		a.skipColumn(c, "its currency is in a table that no join leads to")
		return
	}
	notes := columnDescription(c)
	sum := proposal{
		split: split,
		name:  totalOf(name), measure: semantic.Measure{Agg: semantic.Sum, Column: c.Name},
		what:  joinPresent(" ", fmt.Sprintf("Sum of %s over %s%s.", spelled, a.many, a.status), a.revenueHint(c, q), notes),
		basis: "By its name and type, " + spelled + " adds up.",
	}
	switch q {
	case balance:
		a.addBalance(c, sum, notes)
	case amount, measurement, itemCount:
		a.add(sum)
	}
	// An average of each day's average order would weigh a quiet day like a busy one.
	if p := a.words(c.Name); q != itemCount && q != balance && (!p.Has(names.Quantities().Averages) || !p.Has(names.Quantities().Deals) || !a.isPeriodic()) {
		a.add(a.average(c, sum, notes))
	}
}

func (a *anchor) skipColumn(c *catalog.Column, why string) {
	a.skip("column "+a.table.ColumnID(c.Name).String(), why)
}

// average is the counterpart of a column's sum.
func (a *anchor) average(c *catalog.Column, sum proposal, notes string) proposal {
	spelled := catalog.Spell(c.Name)
	return proposal{
		name: names.Phrase{"avg"}.Then(a.nameWords().Then(a.words(c.Name)...)...), measure: semantic.Measure{Agg: semantic.Avg, Column: c.Name},
		split: sum.split, timeless: sum.timeless,
		what:  joinPresent(" ", fmt.Sprintf("Average %s per %s.", spelled, a.one), notes),
		basis: "By its name and type, " + spelled + " is a quantity. Each row weighs the same.",
	}
}

// quantityInTable lets the table change what a column's name suggests.
func (a *anchor) quantityInTable(c *catalog.Column, q quantity) quantity {
	quantities, tables := names.Quantities(), names.Tables()
	p, noun := a.words(c.Name).Without(names.Units().Currencies), a.one.Last()
	switch {
	case q == price && a.oneItemPerRow:
		return amount
	case q == measurement && p.Has(quantities.Weights) && (a.table.People || tables.Offerings[noun] || tables.Examinations[noun]),
		q == measurement && a.time.column == nil && p.Last() == "duration" && len(p) > 1 && p.First() != noun: // a film's rental_duration
		return rate
	case q == amount && tables.Offerings[noun] && quantities.ListPrices[p.Last()] && !p.Has(quantities.Charged):
		return price
	}
	return q
}

func totalOf(name names.Phrase) names.Phrase {
	if slices.Contains(name, "total") {
		return name
	}
	return names.Phrase{"total"}.Then(name...)
}

// sellsOneItemPerRow reports whether each row is the sale of one thing, so that prices add up.
func (a *anchor) sellsOneItemPerRow() bool {
	sold := a.time.column != nil && names.Tables().Sales[a.one.Last()] && (!names.Tables().Lines[a.one.Last()] || a.time.ref.Owner != a.Name)
	return sold && !slices.ContainsFunc(a.table.Columns, func(c *catalog.Column) bool { return a.quantityOf(c) == itemCount })
}

// revenueHint returns a sentence for the main sum of a sale, with the words by which
// people search for it. It returns "" for any other column.
func (a *anchor) revenueHint(c *catalog.Column, q quantity) string {
	tables := names.Tables()
	rest := a.words(c.Name).Without(names.Quantities().MainSums, names.Units().Currencies, tables.Revenue)
	if q != amount || len(rest) > 0 || !tables.Revenue[a.mainNoun()] || a.one.Has(tables.Spending) {
		return ""
	}
	s := "A likely measure of revenue, sales or spending."
	if a.lines != nil {
		s += fmt.Sprintf(" To split it by what was sold, use a metric of %s: this one would count the whole %s under each item.", a.lines.Name, a.one)
	}
	return s
}

// addBalance sums a level across things, and never across time.
func (a *anchor) addBalance(c *catalog.Column, sum proposal, notes string) {
	quantities := names.Quantities()
	spelled := catalog.Spell(c.Name)
	per, known := a.seriesKey()
	switch p := a.words(c.Name); {
	case known:
		sum.name = names.Phrase{"closing"}.Then(a.nameWords().Then(p.Without(quantities.Levels)...)...)
		sum.snapshot = &semantic.Snapshot{First: slices.Contains(p, "opening"), Per: per}
		edge := "last"
		if sum.snapshot.First {
			sum.name[0], edge = "opening", "first"
		}
		sum.what = joinPresent(" ", fmt.Sprintf("Sum of %s on the %s date in each period%s.", spelled, edge, forEach(per)), notes)
	case a.period != nil && a.time.column == nil:
		a.skipColumn(c, fmt.Sprintf(
			"it is a level with a row for each %s, which is no date: join a calendar table, or give it a date in a view", catalog.Spell(a.period.Name)))
		return
	case a.versions == nil && (a.isPeriodic() || a.one.Has(names.Tables().Ledgers) ||
		p.Without(quantities.Remainders).Has(quantities.Levels) || p.Last() == "after" || p.Last() == "before"):
		a.skipColumn(c, "it is a balance, and no key says which rows are of one series")
		return
	default:
		sum.timeless = true
		sum.what = joinPresent(" ", fmt.Sprintf("Sum of the current %s over %s%s. It has no history.", spelled, a.many, a.status), notes)
		a.add(a.average(c, sum, notes))
	}
	sum.basis = "By its name, " + spelled + " is a level, which does not add up over time."
	a.add(sum)
}

func forEach(columns []string) string {
	if len(columns) == 0 {
		return ""
	}
	return ", for each " + listColumns(columns)
}
