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
		case q == itemCount && len(p) == 1 && names.Quantities().UnitsSold[p[0]]:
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

// addLineValue adds a sum of price times quantity, unless a column holds that
// already. If a discount is known to be a fraction, it also adds the sum after it.
func (a *anchor) addLineValue() {
	gross, money, own := a.lineValue()
	if money == nil {
		return
	}
	split, ok := a.planSplit(money, price)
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
	if l := a.document; l != nil && names.Tables().Revenue[l.to.mainNoun()] && !l.to.one.Has(names.Tables().Spending) {
		use = "A likely measure of revenue or sales by what was sold."
	}
	add := func(name, expression, when, use string) {
		named := append(a.nameWords(), name)
		if a.words(money.Name).Last() == "cents" {
			named = append(named, "cents")
		}
		a.add(proposal{
			name: totalOf(named), measure: semantic.Measure{Agg: semantic.Sum, Expression: expression}, split: split,
			what:  joinPresent(" ", fmt.Sprintf("Sum of %s over %s%s.", expression, a.many, when), use),
			basis: "By their names, these give the value of a line.",
		})
	}
	// With a NULL discount, the line would drop out of the sum.
	net := discount != nil && isFraction(discount) && len(a.words(discount.Name).Without(names.Quantities().FractionalDiscounts)) == 0 &&
		discount.Profile.Nulls == 0 && a.mayUse(a.table, discount, policy.Sum)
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
// the column of money in it, if there is one. Own is set if the expression is just
// that column.
func (a *anchor) lineValue() (expression string, money *catalog.Column, own bool) {
	quantities := names.Quantities()
	var extended *catalog.Column
	for _, c := range a.table.Columns {
		p := a.words(c.Name).Without(names.Units().Currencies, quantities.LineFillers, names.Tables().Revenue)
		switch {
		case a.quantity(a.node, c) != amount || a.isDocumentTotal(c):
		case p.Snake() == "extended_price" && a.mayUse(a.table, c, policy.Sum):
			extended = c
		case len(p.Without(quantities.LineTotals, quantities.MainSums)) == 0:
			return "", nil, false // which may be after the discount
		}
	}
	if extended != nil {
		return catalog.Spell(extended.Name), extended, true
	}
	unitPrice, count, ok := a.priceAndQuantity(a.node)
	if !ok || a.quantityOverTime(count, itemCount) != itemCount {
		return "", nil, false
	}
	return catalog.Spell(unitPrice.Name) + " * " + catalog.Spell(count.Name), unitPrice, false
}

// isFraction reports whether enough sampled values, all from 0 to 1, show that
// the column is no sum of money.
func isFraction(c *catalog.Column) bool {
	return c.Profile != nil && c.Profile.Fractions && c.Profile.Sampled >= minEvidence
}

// addDistinctDocuments counts the orders, say, of a table that has their lines and no
// table of their own to join.
func (a *anchor) addDistinctDocuments() {
	for _, c := range a.table.Columns {
		noun := names.KeyStem(a.withoutPrefix(c.Name))
		if !names.Tables().Documents[noun.Last()] || a.repeatedDocument(noun.Last()) != c || a.alreadyJoinsBy(c) || !a.mayUse(a.table, c, policy.Count) {
			continue
		}
		if own := a.mainNounCounts[noun.Last()]; own == 0 || own == 1 && a.mainNoun() == noun.Last() {
			a.add(proposal{
				name:    slices.Concat(a.nameWords(), names.Phrase{"distinct"}, noun, names.Phrase{"count"}),
				measure: semantic.Measure{Agg: semantic.CountDistinct, Column: c.Name},
				what:    fmt.Sprintf("Number of %s, each of which may have several rows here.", noun.Plural()),
				basis:   "Counts the different values of " + catalog.Spell(c.Name) + ".",
			})
		}
	}
}

// isDocumentTotal reports whether the column is a total of a whole document, repeated
// on each of its lines: order_total beside order_number.
func (n *node) isDocumentTotal(c *catalog.Column) bool {
	quantities := names.Quantities()
	p := n.words(c.Name)
	if len(p) < 2 || !names.Tables().Documents[p.First()] {
		return false
	}
	rest := p[1:].Without(quantities.MainSums, quantities.LineTotals, quantities.DocumentCharges, names.Units().Currencies)
	return len(rest) == 0 && n.repeatedDocument(p.First()) != nil
}

// repeatedDocument returns the column that names a row's order, say, if several
// rows can name the same.
func (n *node) repeatedDocument(noun string) *catalog.Column {
	lined := names.Tables().Lines[n.one.Last()] || slices.ContainsFunc(n.table.Columns, func(c *catalog.Column) bool {
		return names.IsKey(c.Name) && names.KeyStem(n.withoutPrefix(c.Name)).Last() == "line"
	})
	for _, c := range n.table.Columns {
		if !names.IsKey(c.Name) || names.KeyStem(n.withoutPrefix(c.Name)).Last() != noun || n.table.UniqueOn([]string{c.Name}) != nil {
			continue
		}
		if p := c.Profile; lined || p != nil && p.Distinct < p.Sampled-p.Nulls {
			return c
		}
	}
	return nil
}
