package suggest

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// priceAndQuantity returns the two columns whose product is a row's value,
// where there is no doubt which they are.
func (b *builder) priceAndQuantity(n *node) (unitPrice, count *catalog.Column, ok bool) {
	var prices, counts []*catalog.Column
	for _, c := range n.table.Columns {
		switch q, p := b.quantity(n, c), n.words(c.Name).Without(names.Quantities().LineFillers); {
		case b.guard.Decide(c, policy.Sum) == policy.Deny:
		case q == price && !slices.Contains(p, "discount"):
			prices = append(prices, c)
		case q == tally && len(p) == 1 && names.Quantities().UnitsSold[p[0]]:
			counts = append(counts, c)
		}
	}
	if len(prices) > 1 {
		prices = slices.DeleteFunc(prices, func(c *catalog.Column) bool {
			name := n.words(c.Name).Without(names.Units().Currencies).Joined()
			return name != "unitprice" && name != "price"
		})
	}
	if len(prices) != 1 || len(counts) != 1 {
		return nil, nil, false
	}
	return prices[0], counts[0], true
}

// addLineValue sums price times quantity, unless a column holds that already,
// and what is left of that after a discount that is known to be a fraction.
func (a *anchor) addLineValue() {
	gross, money, own := a.lineValue()
	if money == nil {
		return
	}
	mixed, ok := a.mixingOf(money, price)
	if !ok {
		return
	}
	var discount *catalog.Column
	for _, c := range a.table.Columns {
		if strings.Contains(a.words(c.Name).Joined(), "discount") && (discount == nil || isFraction(c)) {
			discount = c
		}
	}
	var use string
	if l := a.document; l != nil && names.Tables().Revenue[l.to.subjectWord()] && !l.to.one.Has(names.Tables().Spending) {
		use = "A likely measure of revenue or sales by what was sold."
	}
	add := func(name, expression, when, use string) {
		named := append(a.title(), name)
		if a.words(money.Name).Last() == "cents" {
			named = append(named, "cents")
		}
		a.add(proposal{
			name: totalOf(named), measure: semantic.Measure{Agg: semantic.Sum, Expression: expression}, mixing: mixed,
			what:  joinPresent(" ", fmt.Sprintf("Sum of %s over %s%s.", expression, a.many, when), use),
			basis: "By their names, these give the value of a line.",
		})
	}
	// With a NULL discount, the line would drop out of the sum.
	net := discount != nil && isFraction(discount) && len(a.words(discount.Name).Without(names.Quantities().FractionalDiscounts)) == 0 && discount.Profile.Nulls == 0 && a.free(a.table, discount, policy.Sum)
	if net {
		spelled := catalog.Spell(discount.Name)
		var unset string
		if discount.Nullable {
			unset = " whose " + spelled + " is set"
		}
		add("net_value", gross+" * (1 - "+spelled+")", unset, use)
		use = ""
	}
	switch {
	case own:
	case discount != nil:
		add("gross_value", gross, ", before "+catalog.Spell(discount.Name), use)
	default:
		add("value", gross, "", use)
	}
}

// lineValue returns the expression for a row's value before any discount, and
// the column of money in it, if there is one. Own is set if that is all of it.
func (a *anchor) lineValue() (expression string, money *catalog.Column, own bool) {
	var extended *catalog.Column
	for _, c := range a.table.Columns {
		p := a.words(c.Name).Without(names.Units().Currencies, names.Quantities().LineFillers, names.Tables().Revenue)
		switch {
		case a.quantity(a.node, c) != amount || a.isCopied(c):
		case p.Snake() == "extended_price" && a.free(a.table, c, policy.Sum):
			extended = c
		case len(p.Without(names.Quantities().LineTotals, names.Quantities().MainSums)) == 0:
			return "", nil, false // which may be after the discount
		}
	}
	if extended != nil {
		return catalog.Spell(extended.Name), extended, true
	}
	unitPrice, count, ok := a.priceAndQuantity(a.node)
	if !ok || a.overTime(count, tally) != tally {
		return "", nil, false
	}
	return catalog.Spell(unitPrice.Name) + " * " + catalog.Spell(count.Name), unitPrice, false
}

// isFraction reports whether enough sampled values, all from 0 to 1, show that
// the column is no sum of money.
func isFraction(c *catalog.Column) bool {
	return c.Profile != nil && c.Profile.Fractions && c.Profile.Sampled >= minEvidence
}

// addDocuments counts the orders, say, of a table that has their lines and no
// table of their own to join.
func (a *anchor) addDocuments() {
	for _, c := range a.table.Columns {
		noun := names.KeyStem(a.bare(c.Name))
		if !names.Tables().Documents[noun.Last()] || a.repeatedDocument(noun.Last()) != c || a.linksBy(c) || !a.free(a.table, c, policy.Count) {
			continue
		}
		if own := a.subjects[noun.Last()]; own == 0 || own == 1 && a.subjectWord() == noun.Last() {
			a.add(proposal{
				name: slices.Concat(a.title(), names.Phrase{"distinct"}, noun, names.Phrase{"count"}), measure: semantic.Measure{Agg: semantic.CountDistinct, Column: c.Name},
				what:  fmt.Sprintf("Number of %s, each of which may have several rows here.", noun.Plural()),
				basis: "Counts the different values of " + catalog.Spell(c.Name) + ".",
			})
		}
	}
}

// isCopied reports whether the column is a total of a whole document, repeated
// on each of its lines: order_total beside order_number.
func (n *node) isCopied(c *catalog.Column) bool {
	p := n.words(c.Name)
	if len(p) < 2 || !names.Tables().Documents[p.First()] || len(p[1:].Without(names.Quantities().MainSums, names.Quantities().LineTotals, names.Units().Currencies, names.Quantities().DocumentCharges)) > 0 {
		return false
	}
	return n.repeatedDocument(p.First()) != nil
}

// repeatedDocument returns the column that names a row's order, say, if several
// rows can name the same.
func (n *node) repeatedDocument(noun string) *catalog.Column {
	lined := names.Tables().Lines[n.one.Last()] || slices.ContainsFunc(n.table.Columns, func(c *catalog.Column) bool {
		return names.IsKey(c.Name) && names.KeyStem(n.bare(c.Name)).Last() == "line"
	})
	for _, c := range n.table.Columns {
		if !names.IsKey(c.Name) || names.KeyStem(n.bare(c.Name)).Last() != noun || n.table.UniqueOn([]string{c.Name}) != nil {
			continue
		}
		if p := c.Profile; lined || p != nil && p.Distinct < p.Sampled-p.Nulls {
			return c
		}
	}
	return nil
}
