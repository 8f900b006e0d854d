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

// Claims to the name revenue, from the weakest.
const (
	claimOfPayments = iota + 1
	claimOfLines
	claimOfInvoices
	claimOfSales
	claimOfNetLines // a document's total may hold tax and freight too
	claimByName
)

// proposeSales takes the main sum of a table of sales, of their lines, or of payments.
func (a *anchor) proposeSales() []proposal {
	tables, noun := names.Tables(), a.mainNoun()
	isLine := a.document != nil || tables.Lines[noun] || a.hasQuantity && a.mainSum() == nil
	subject := a.one
	if a.document != nil {
		subject = a.document.to.one
	}
	isSale := subject.Has(tables.Revenue) && !subject.Has(tables.Spending)
	var p proposal
	switch f := a.mainSum(); {
	case a.versions != nil:
		return nil
	case isLine && isSale:
		return a.proposeLines(f)
	case f == nil || isLine || !tables.Revenue[noun] && !tables.Payments[noun]:
		return nil
	case !isSale || !tables.Revenue[noun]:
		p = a.sum(f, a.nameWords().Then("amount").Snake())
		p.basis = "By its name, this is the table's main sum."
		return []proposal{p}
	default:
		p = a.sum(f, "revenue", a.nameWords().Then("amount").Snake())
	}
	p.basis, p.claim = "By its name, this is the main sum of a sale.", claimOfSales
	if tables.Payments[noun] {
		p.claim = claimOfPayments
	} else if tables.Bills[noun] {
		p.claim = claimOfInvoices
	}
	if a.lines != nil {
		p.what += fmt.Sprintf(" To split it by what was sold, add up %s: this would count the whole %s under each item.", a.lines.Name, a.one)
	}
	return append([]proposal{p}, a.proposeAverageOrder(p)...)
}

func (a *anchor) proposeAverageOrder(sum proposal) []proposal {
	if a.mainNoun() != "order" || a.isPeriodic() || a.repeatedDocument("order") != nil {
		return nil
	}
	sum.choices, sum.measure.Agg = []string{"average_order_value"}, semantic.Avg
	sum.what = fmt.Sprintf("Average %s of an order.", catalog.Spell(sum.of.Name))
	return []proposal{sum}
}

// mainSum returns the figure that is named only as the row's total, or nil. Of several, it prefers a
// whole total to a subtotal, and then one in a single currency.
func (a *anchor) mainSum() (best *figure) {
	quantities := names.Quantities()
	bestRank := 0
	for _, f := range a.figures {
		p := a.words(f.Name).Without(quantities.MainSums, quantities.LineFillers, names.Units().Currencies)
		p = slices.DeleteFunc(p, func(word string) bool { return slices.Contains(a.one, names.Singular(word)) })
		isFit := f.kind == amount && f.noSum == "" && !f.mayBeLevel && a.guard.Decide(f.Column, policy.Sum) != policy.Deny
		rank := 1 + 2*btoi(len(p) == 0) + btoi(f.split.columns == nil)
		if isFit && len(p.Without(quantities.LineTotals, quantities.PartialSums)) == 0 && rank > bestRank {
			best, bestRank = f, rank
		}
	}
	return best
}

// proposeLines takes a line's own total, which may be nil, or else its price times its quantity. A discount
// is taken off only where it is known to be a fraction.
func (a *anchor) proposeLines(total *figure) []proposal {
	p := proposal{anchor: a, of: total, claim: claimOfLines, basis: "By their names, these give the value of a line."}
	var value, caveat string
	if total != nil {
		value = catalog.Spell(total.Name)
	} else if unitPrice, count := a.priceAndQuantity(a.node); unitPrice != nil && a.quantityOverTime(count, itemCount) == itemCount {
		p.of, value = a.figureOf(unitPrice), catalog.Spell(unitPrice.Name)+" * "+catalog.Spell(count.Name)
	}
	if p.of == nil || p.of.split.obstacle != "" {
		return nil
	}
	isGross := total == nil || slices.Contains(a.words(total.Name), "extended")
	switch discount := a.discount(); {
	case !isGross || discount == nil:
	case isFraction(discount) && len(a.words(discount.Name).Without(names.Quantities().FractionalDiscounts)) == 0 && a.mayUse(a.table, discount, policy.Sum):
		rate := catalog.Spell(discount.Name)
		if discount.Nullable {
			rate = "coalesce(" + rate + ", 0)"
		}
		value, p.claim = value+" * (1 - "+rate+")", claimOfNetLines
	default:
		caveat = ", before " + catalog.Spell(discount.Name)
	}
	p.choices = []string{"revenue", a.nameWords().Then("revenue").Snake()}
	if caveat != "" {
		p.choices = []string{"gross_revenue", a.nameWords().Then("gross", "revenue").Snake()}
	}
	p.measure = semantic.Measure{Agg: semantic.Sum, Expression: value}
	if value == catalog.Spell(p.of.Name) {
		p.measure = semantic.Measure{Agg: semantic.Sum, Column: p.of.Name}
	}
	p.what = fmt.Sprintf("Sum of %s over %s%s. It can be split by what was sold.", value, a.many, caveat)
	return []proposal{p}
}

func (a *anchor) figureOf(c *catalog.Column) *figure {
	return a.figures[slices.IndexFunc(a.figures, func(f *figure) bool { return f.Column == c })]
}

func (a *anchor) discount() (found *catalog.Column) {
	for _, c := range a.table.Columns {
		if c.Class().IsNumber() && !names.IsKey(c.Name) && strings.Contains(a.words(c.Name).Joined(), "discount") && (found == nil || isFraction(c)) {
			found = c
		}
	}
	return found
}

// priceAndQuantity returns the two columns whose product is a row's value, or nil unless there
// is no doubt which they are.
func (b *builder) priceAndQuantity(n *node) (unitPrice, count *catalog.Column) {
	var prices, counts []*catalog.Column
	for _, c := range n.table.Columns {
		switch q := b.quantity(n, c); {
		case q == notQuantity || b.guard.Decide(c, policy.Sum) == policy.Deny:
		case q == price && !slices.Contains(n.words(c.Name), "discount"):
			prices = append(prices, c)
		case n.countsUnitsSold(c):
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
		return nil, nil
	}
	return prices[0], counts[0]
}

func (n *node) countsUnitsSold(c *catalog.Column) bool {
	p := n.words(c.Name).Without(names.Quantities().LineFillers)
	return len(p) == 1 && names.Quantities().UnitsSold[p[0]] && n.quantityOf(c) == itemCount
}

// isFraction reports whether enough sampled values, all from 0 to 1, show that
// the column is no sum of money.
func isFraction(c *catalog.Column) bool {
	return c.Profile != nil && c.Profile.Fractions && c.Profile.Sampled >= minEvidence
}

// proposeDocumentCounts counts the orders, say, of a table that has their lines and no
// table of their own to join.
func (a *anchor) proposeDocumentCounts() (proposals []proposal) {
	for _, c := range a.table.Columns {
		noun := names.KeyStem(a.withoutPrefix(c.Name))
		isJoined := slices.ContainsFunc(a.parents, func(l *link) bool { return slices.Contains(l.columns(), c.Name) })
		if !names.Tables().Documents[noun.Last()] || a.repeatedDocument(noun.Last()) != c || isJoined || !a.mayUse(a.table, c, policy.Count) {
			continue
		}
		own, isLedger := a.mainNounCounts[noun.Last()], names.Tables().Books[names.Singular(a.nounWithoutPeriod().Last())]
		if !isLedger && (own == 0 || own == 1 && a.mainNoun() == noun.Last()) {
			proposals = append(proposals, proposal{
				anchor: a, choices: []string{noun.Then("count").Snake()}, measure: semantic.Measure{Agg: semantic.CountDistinct, Column: c.Name},
				what:  fmt.Sprintf("Number of %s, each of which may have several rows of %s.", noun.Plural(), a.Name),
				basis: "Counts the different values of " + catalog.Spell(c.Name) + ".",
			})
		}
	}
	return proposals
}
