package suggest

import (
	"regexp"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
)

// A quantity is the kind of number that a column holds, which decides how it
// may be aggregated.
type quantity int

const (
	label   quantity = iota // a key, code, year or position: not aggregated
	amount                  // money: summed and averaged
	extent                  // time, bytes or distance: summed and averaged
	tally                   // a number of things: summed
	price                   // money for one unit: averaged
	rate                    // a ratio, score or size: averaged
	balance                 // a level at some moment: summed, but never over time
)

// quantityNamed gives the quantity by a name's head, which is the word that the
// name is about: amount, in refund_amount_cents.
func quantityNamed(head string) quantity {
	switch lists := names.Quantities(); {
	case lists.Amounts[head]:
		return amount
	case lists.Extents[head]:
		return extent
	case lists.Counts[head]:
		return tally
	case lists.Prices[head]:
		return price
	case lists.Rates[head]:
		return rate
	case lists.Balances[head]:
		return balance
	}
	return label
}

// hasScale matches a type with digits after the point, such as numeric(10,2).
var hasScale = regexp.MustCompile(`,\s*[1-9]`)

// quantityOf judges a column that is no key. A whole number is taken for a
// code unless its name says otherwise.
func (n *node) quantityOf(c *catalog.Column) quantity {
	p, class := n.words(c.Name), c.Class()
	counter := slices.Contains(p, "reading") && n.one.Last() == "reading" // what a meter shows, and not what was used
	if !class.IsNumber() && class != catalog.Interval || p.Has(names.Quantities().NotMeasured) || counter {
		return label
	}
	q := headQuantity(p)
	switch {
	case c.Lineage != nil && c.Lineage.Derivation == catalog.Counted && q == label:
		return tally
	case q == amount && p.Has(names.Quantities().Levies) && isFraction(c):
		return rate
	case class == catalog.Interval:
		q = extent
	case q == label && (class == catalog.Money || p.Has(names.Units().Currencies)):
		q = amount
	case q == label && (class == catalog.Float || hasScale.MatchString(c.DataType)) && !names.Quantities().Codes[p.Last()] && !names.IsKey(c.Name):
		return rate // of a measurement of unknown kind, only the average is sure to mean something
	}
	return modify(q, p)
}

func headQuantity(p names.Phrase) quantity {
	core := p.Without(names.Units().Currencies)
	for len(core) > 1 && names.Quantities().Qualifiers[core.Last()] {
		core = core[:len(core)-1]
	}
	head := core.Last()
	switch q := quantityNamed(head); {
	case len(p) > 1 && names.Quantities().CountPrefixes[p.First()] && q != balance && !names.Quantities().Codes[head] && !names.Keys().LastWords[head]:
		return tally
	case p.First() == "number" && len(p) > 1 && (p[1] == "of" || names.Singular(head) != head):
		return tally
	case head == "size" && p.Has(names.Quantities().Storage):
		return extent
	case head == "total" && len(core) > 1 && quantityNamed(core[len(core)-2]) == tally:
		return tally
	case q != label:
		return q
	case head == "value" && len(p) > 1 && p.Has(names.Quantities().Deals):
		return amount
	case p.First() == "amount" && !names.Quantities().Codes[head] && !names.Keys().LastWords[head] && !names.Units().CurrencyColumns[head]:
		return amount
	case p.First() == "units" && len(p) > 2 && (p[1] == "on" || p[1] == "in"):
		return balance
	case p.First() == "total" && !names.Quantities().Codes[head] && !names.Keys().LastWords[head]:
		return extent
	case quantityNamed(p.First()) != label && slices.Contains(p, "per"), names.Quantities().LeadingHeads[p.First()]:
		return quantityNamed(p.First())
	}
	_, ending := names.CutEnding(head, names.Quantities().JoinedHeads)
	if ending != "" && strings.HasPrefix(head, "total") {
		return amount
	}
	return quantityNamed(ending)
}

// modify lets the other words of a name change what its head suggests.
func modify(q quantity, p names.Phrase) quantity {
	mentions := func(q quantity) bool {
		return slices.ContainsFunc(p, func(w string) bool { return quantityNamed(w) == q })
	}
	switch {
	case q == label || q == rate:
		return q
	case p.Has(names.Quantities().Ratios) && p.Last() != "count":
		return rate
	case q == price && p.Has(names.Quantities().Charged):
		return amount
	case q == amount && (p.Has(names.Quantities().PerUnit) || mentions(price) && !p.Has(names.Quantities().Charged)):
		return price
	case q != price && (p.Has(names.Quantities().Levels) || mentions(balance)):
		return balance
	}
	return q
}
