package suggest

import (
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/pii"
	"sb/lib/semantic"
	"sb/lib/text"
)

var (
	currencyWords = text.SetOf("currency ccy crncy waehrung währung moneda moeda devise valuta")
	unitNames     = text.SetOf("uom unit unit_of_measure unit_measure measure_unit quantity_unit weight_unit")
	// sideNames tell what kind of figure a row holds: a budget or an actual, a debit or a credit.
	sideNames = text.SetOf("scenario direction side debit_credit credit_debit dr_cr cr_dr drcr dc debit_or_credit")
	// markWords may follow those names.
	markWords = text.SetOf("iso name type flag flg ind indicator")
)

// A mixing is the columns across whose values a quantity means nothing.
type mixing struct {
	// splits have several values in the sample. Warning tells of the others.
	splits  []semantic.Ref
	warning string
}

// mixingOf looks among the anchor's columns and then its document's, and takes
// one of each kind.
func (a *anchor) mixingOf(c *catalog.Column, q quantity) (m mixing) {
	p := a.words(c.Name)
	money := q == amount || q == price || q == balance && !p.has(soldWords) && !p.has(stockCounts)
	for _, kind := range []struct {
		applies bool
		names   func(phrase) bool
		warning string
	}{
		{money && (!p.has(currencies) || p.last() == "cents") && !p.has(convertedWords),
			func(name phrase) bool { return currencyWords[name.last()] }, "Currencies are not converted: group or filter by %s."},
		{p.has(soldWords) || p.snake() == "value" || p.snake() == "weight",
			func(name phrase) bool { return unitNames[name.snake()] }, "Units are not converted: group or filter by %s."},
		{q == amount || q == balance, func(name phrase) bool { return sideNames[name.snake()] }, "Group or filter by %s."},
	} {
		if !kind.applies {
			continue
		}
		switch n, by := a.findColumn(p, kind.names); {
		case by == nil:
		case by.Profile != nil && by.Profile.Distinct > 1 && a.free(n.table, by, pii.Group):
			m.splits = append(m.splits, a.refTo(n, by))
		default:
			m.warning = joinPresent(" ", m.warning, fmt.Sprintf(kind.warning, a.refTo(n, by)))
		}
	}
	return m
}

var (
	stockCounts    = text.SetOf("headcount stock hand onhand count cnt")
	convertedWords = text.SetOf("base home reporting functional converted")
)

// findColumn prefers a column that begins as the quantity does: fee_currency for fee_amount.
func (a *anchor) findColumn(quantity phrase, names func(phrase) bool) (*node, *catalog.Column) {
	nodes := []*node{a.node}
	if a.document != nil {
		nodes = append(nodes, a.document.to)
	}
	for _, n := range nodes {
		found := slices.DeleteFunc(slices.Clone(n.table.Columns), func(c *catalog.Column) bool {
			return !names(stemOf(n.bare(c.Name)).without(markWords)) || a.quantity(n, c) != label
		})
		if len(found) > 0 {
			return n, found[max(0, slices.IndexFunc(found, func(c *catalog.Column) bool { return n.words(c.Name).first() == quantity.first() }))]
		}
	}
	return nil, nil
}

func (a *anchor) refTo(n *node, c *catalog.Column) semantic.Ref {
	if n == a.node {
		return semantic.Ref{Owner: n.Name, Column: c.Name}
	}
	return a.document.ref(c.Name)
}

// isCopied reports whether the column is a total of a whole document, repeated
// on each of its lines: order_total beside order_number.
func (n *node) isCopied(c *catalog.Column) bool {
	p := n.words(c.Name)
	if len(p) < 2 || !documents[p.first()] || len(p[1:].without(wholeSums).without(lineTotals).without(currencies).without(documentCharges)) > 0 {
		return false
	}
	return n.repeatedDocument(p.first()) != nil
}

var documentCharges = text.SetOf("value amt shipping freight")

// repeatedDocument returns the column that names a row's order, say, if several
// rows can name the same.
func (n *node) repeatedDocument(noun string) *catalog.Column {
	lined := lineWords[n.one.last()] || slices.ContainsFunc(n.table.Columns, func(c *catalog.Column) bool {
		return looksLikeKey(c.Name) && stemOf(n.bare(c.Name)).last() == "line"
	})
	for _, c := range n.table.Columns {
		if !looksLikeKey(c.Name) || stemOf(n.bare(c.Name)).last() != noun || n.table.UniqueOn([]string{c.Name}) != nil {
			continue
		}
		if p := c.Profile; lined || p != nil && p.Distinct < p.Sampled-p.Nulls {
			return c
		}
	}
	return nil
}
