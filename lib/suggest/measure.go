package suggest

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/pii"
	"sb/lib/semantic"
	"sb/lib/text"
)

// quantity is like quantityOf, and also knows a node's keys.
func (b *builder) quantity(n *node, c *catalog.Column) quantity {
	q := quantityOf(c)
	if q == label {
		return label
	}
	keyed := slices.Contains(bestKey(n.table), c.Name) ||
		slices.ContainsFunc(n.table.ForeignKeys, func(k catalog.ForeignKey) bool { return slices.Contains(k.Columns, c.Name) }) ||
		slices.ContainsFunc(n.parents, func(l *link) bool { return slices.Contains(l.columns(), c.Name) })
	if keyed || settings[n.one.last()] || !granted(n.table, c) || b.repeats(n.table, c) {
		return label
	}
	return q
}

var (
	settings = text.SetOf("setting option preference config configuration")
	weights  = text.SetOf("weight kg lbs")
	// ledgers hold a row for each change.
	ledgers = text.SetOf("transaction entry ledger movement history log event statement payment transfer adjustment")
	// sales hold one thing sold in each row, where they have no quantity.
	sales = text.SetOf("sale order line item booking reservation ticket purchase transaction trip ride")
)

// addQuantity adds the metrics that suit a column.
func (a *anchor) addQuantity(c *catalog.Column) {
	q := a.quantity(a.node, c)
	if q == label {
		return
	}
	if a.guard.Decide(c, pii.Sum) == pii.Deny {
		a.skip("column "+a.table.ColumnID(c.Name).String(), "the policy forbids summing or averaging it")
		return
	}
	if q == price && a.sellsSingly() {
		q = amount
	}
	if p := phraseOf(c.Name); q == extent && a.table.People && p.has(weights) ||
		q == extent && a.clock.column == nil && p.last() == "duration" && len(p) > 1 && p.first() != a.one.last() {
		q = rate // a person's weight, or a term such as a film's rental_duration
	}
	if q = a.overTime(c, q); q == label {
		a.skip("column "+a.table.ColumnID(c.Name).String(), "there is a row for each period, and its name does not say whether it adds up over time")
		return
	}
	spelled := catalog.Spell(c.Name)
	name := a.title().then(phraseOf(c.Name)...)
	notes := joinPresent(" ", remark(c), a.currency(c, q))
	sum := proposal{
		name: totalOf(name), measure: semantic.Measure{Agg: semantic.Sum, Column: c.Name},
		what:  joinPresent(" ", fmt.Sprintf("Sum of %s over %s%s.", spelled, a.many, a.anyStatus()), a.takings(c, q), notes),
		basis: "By its name and type, " + spelled + " adds up.",
	}
	switch q {
	case balance:
		a.addBalance(c, sum, notes)
	case amount, extent, tally:
		a.add(sum)
	}
	if q != tally && q != balance {
		a.add(proposal{
			name: phrase{"avg"}.then(name...), measure: semantic.Measure{Agg: semantic.Avg, Column: c.Name},
			what:  joinPresent(" ", fmt.Sprintf("Average %s per %s.", spelled, a.one), notes),
			basis: "By its name and type, " + spelled + " is a quantity. Each row weighs the same.",
		})
	}
}

func totalOf(name phrase) phrase {
	if slices.Contains(name, "total") {
		return name
	}
	return phrase{"total"}.then(name...)
}

// sellsSingly reports whether each row is the sale of one thing, so that prices add up.
func (a *anchor) sellsSingly() bool {
	sold := a.clock.column != nil && sales[a.one.last()] && (!lineWords[a.one.last()] || a.clock.ref.Owner != a.Name)
	return sold && !slices.ContainsFunc(a.table.Columns, func(c *catalog.Column) bool { return quantityOf(c) == tally })
}

var (
	takingTables = text.SetOf("payment invoice order sale")
	spentTables  = text.SetOf("purchase supplier vendor expense")
	wholeSums    = text.SetOf("amount total grand price")
)

// takings gives the words by which people ask for the main sum of a sale.
func (a *anchor) takings(c *catalog.Column, q quantity) string {
	rest := phraseOf(c.Name).without(wholeSums).without(currencies).without(takingTables)
	if q != amount || len(rest) > 0 || !takingTables[a.one.last()] || a.one.has(spentTables) {
		return ""
	}
	s := "A likely measure of revenue, sales or spending."
	if a.lines != nil {
		s += fmt.Sprintf(" To split it by what was sold, use a metric of %s: this one would count the whole %s under each item.", a.lines.Name, a.one)
	}
	return s
}

// currency warns of money that is kept in several currencies.
func (a *anchor) currency(c *catalog.Column, q quantity) string {
	p := phraseOf(c.Name)
	if q != amount && q != price && q != balance || p.has(currencies) && p.last() != "cents" {
		return ""
	}
	nodes := []*node{a.node}
	if a.document != nil {
		nodes = append(nodes, a.document.to)
	}
	for _, n := range nodes {
		for _, other := range n.table.Columns {
			if stem := stemOf(other.Name); stem.last() == "currency" || stem.last() == "ccy" {
				return fmt.Sprintf("Currencies are not converted: group or filter by %s.", semantic.Ref{Owner: n.Name, Column: other.Name})
			}
		}
	}
	return ""
}

// addBalance sums a level across things, and never across time.
func (a *anchor) addBalance(c *catalog.Column, sum proposal, notes string) {
	spelled := catalog.Spell(c.Name)
	per, known := a.series()
	switch p := phraseOf(c.Name); {
	case known:
		sum.name = phrase{"closing"}.then(a.title().then(p.without(levels)...)...)
		sum.snapshot = &semantic.Snapshot{First: slices.Contains(p, "opening"), Per: per}
		edge := "last"
		if sum.snapshot.First {
			sum.name[0], edge = "opening", "first"
		}
		sum.what = joinPresent(" ", fmt.Sprintf("Sum of %s on the %s date in each period%s.", spelled, edge, forEach(per)), notes)
	case a.versions == nil && (a.periodic() || a.one.has(ledgers) || p.has(levels) || p.last() == "after" || p.last() == "before"):
		a.skip("column "+a.table.ColumnID(c.Name).String(), "it is a balance, and no key says which rows are of one series")
		return
	default:
		sum.timeless = true
		sum.what = joinPresent(" ", fmt.Sprintf("Sum of the current %s over %s. It has no history.", spelled, a.many), notes)
	}
	sum.basis = "By its name, " + spelled + " is a level, which does not add up over time."
	a.add(sum)
}

func forEach(columns []string) string {
	if len(columns) == 0 {
		return ""
	}
	return ", for each " + spell(columns)
}

var (
	soldWords   = text.SetOf("quantity qty units menge anzahl cantidad quantite quantité quantidade quantita aantal orderqty")
	soldFillers = text.SetOf("order ordered sold item line product")
	lineTotals  = text.SetOf("total amount subtotal extended")
)

// priceAndQuantity returns the two columns whose product is a row's value,
// where there is no doubt which they are.
func (b *builder) priceAndQuantity(n *node) (unitPrice, count *catalog.Column, ok bool) {
	var prices, counts []*catalog.Column
	for _, c := range n.table.Columns {
		switch q, p := b.quantity(n, c), phraseOf(c.Name).without(soldFillers); {
		case b.guard.Decide(c, pii.Sum) == pii.Deny:
		case q == price && !slices.Contains(p, "discount"):
			prices = append(prices, c)
		case q == tally && len(p) == 1 && soldWords[p[0]]:
			counts = append(counts, c)
		}
	}
	if len(prices) > 1 {
		prices = slices.DeleteFunc(prices, func(c *catalog.Column) bool {
			name := phraseOf(c.Name).without(currencies).glued()
			return name != "unitprice" && name != "price"
		})
	}
	if len(prices) != 1 || len(counts) != 1 {
		return nil, nil, false
	}
	return prices[0], counts[0], true
}

// addLineValue sums price times quantity, unless a column holds that already.
func (a *anchor) addLineValue() {
	unitPrice, count, ok := a.priceAndQuantity(a.node)
	if !ok || a.overTime(count, tally) != tally {
		return
	}
	name, before := "value", ""
	for _, c := range a.table.Columns {
		p := phraseOf(c.Name).without(currencies).without(soldFillers)
		if strings.Contains(p.glued(), "discount") {
			name, before = "gross_value", ", before "+catalog.Spell(c.Name)
		} else if a.quantity(a.node, c) == amount && len(p.without(lineTotals).without(wholeSums)) == 0 {
			return
		}
	}
	product := catalog.Spell(unitPrice.Name) + " * " + catalog.Spell(count.Name)
	var use string
	if l := a.document; l != nil && takingTables[l.to.one.last()] && !l.to.one.has(spentTables) {
		use = "A likely measure of revenue or sales by what was sold."
	}
	a.add(proposal{
		name: totalOf(append(a.title(), name)), measure: semantic.Measure{Agg: semantic.Sum, Expression: product},
		what:  joinPresent(" ", fmt.Sprintf("Sum of %s over %s%s.", product, a.many, before), use, a.currency(unitPrice, price)),
		basis: "By their names, these are the price of one unit and the number of units.",
	})
}
