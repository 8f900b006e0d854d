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
	notQuantity quantity = iota // a key, code, year or position: not aggregated
	amount                      // money: summed and averaged
	measurement                 // time, bytes or distance: summed and averaged
	itemCount                   // a number of things: summed
	price                       // money for one unit: averaged
	rate                        // a ratio, score or size: averaged
	balance                     // a level at some moment: summed, but never over time
	counter                     // what a meter shows, and not what was used: never summed
)

// quantityNamed gives the quantity by a name's head, which is the word that the
// name is about: amount, in refund_amount_cents.
func quantityNamed(head string) quantity {
	switch lists := names.Quantities(); {
	case lists.Amounts[head]:
		return amount
	case lists.Measurements[head]:
		return measurement
	case lists.Counts[head]:
		return itemCount
	case lists.Prices[head]:
		return price
	case lists.Rates[head]:
		return rate
	case lists.Balances[head]:
		return balance
	}
	return notQuantity
}

// hasScale matches a type with digits after the point, such as numeric(10,2).
var hasScale = regexp.MustCompile(`,\s*[1-9]`)

// quantityOf judges a column that is no key. A whole number is taken for a
// code unless its name says otherwise.
func (n *node) quantityOf(c *catalog.Column) quantity {
	quantities := names.Quantities()
	p, class := n.words(c.Name), c.Class()
	if class.IsNumber() && !names.IsKey(c.Name) && (p.Has(quantities.Meters) || slices.Contains(p, "reading") && n.one.Last() == "reading") {
		return counter
	}
	if rest := p.Without(quantities.Bounds); class.IsNumber() && len(rest) < len(p) && !rest.Has(quantities.NotMeasured) && namesMoney(names.SpellOutListed(rest)) {
		if p.Has(quantities.Limits) {
			return balance
		}
		return rate
	}
	if !class.IsNumber() && class != catalog.Interval || p.Has(quantities.NotMeasured) {
		return notQuantity
	}
	q := headQuantity(p)
	switch {
	case c.Lineage != nil && c.Lineage.Derivation == catalog.Counted && q == notQuantity:
		return itemCount
	case q == amount && p.Has(quantities.Levies) && isFraction(c):
		return rate
	case class == catalog.Interval:
		q = measurement
	case q == notQuantity && (class == catalog.Money || p.Has(names.Units().Currencies)):
		q = amount
	case q == notQuantity && (class == catalog.Float || hasScale.MatchString(c.DataType)) && !quantities.Codes[p.Last()] && !names.IsKey(c.Name):
		return rate // of a measurement of unknown kind, only the average is sure to mean something
	}
	return adjustQuantity(q, p)
}

func namesMoney(p names.Phrase) bool {
	q := headQuantity(p)
	return q == amount || q == price || len(p) > 0 && q == notQuantity && p.Has(names.Units().Currencies)
}

func headQuantity(p names.Phrase) quantity {
	quantities, keys := names.Quantities(), names.Keys()
	core := p.Without(names.Units().Currencies)
	for len(core) > 1 && quantities.Qualifiers[core.Last()] {
		core = core[:len(core)-1]
	}
	head := core.Last()
	switch q := quantityNamed(head); {
	case len(p) > 1 && quantities.CountPrefixes[p.First()] && q != balance && !quantities.Codes[head] && !keys.LastWords[head]:
		return itemCount
	case p.First() == "number" && len(p) > 1 && (p[1] == "of" || names.Singular(head) != head):
		return itemCount
	case head == "size" && p.Has(quantities.Storage):
		return measurement
	case head == "total" && len(core) > 1 && quantityNamed(core[len(core)-2]) == itemCount:
		return itemCount
	case q != notQuantity:
		return q
	case head == "value" && len(p) > 1 && p.Has(quantities.Deals):
		return amount
	case p.First() == "amount" && !quantities.Codes[head] && !keys.LastWords[head] && !names.Units().CurrencyColumns[head]:
		return amount
	case p.First() == "units" && len(p) > 2 && (p[1] == "on" || p[1] == "in"):
		return balance
	case p.First() == "total" && !quantities.Codes[head] && !keys.LastWords[head]:
		return measurement
	case quantityNamed(p.First()) != notQuantity && slices.Contains(p, "per"), quantities.LeadingHeads[p.First()]:
		return quantityNamed(p.First())
	}
	_, ending := names.CutEnding(head, quantities.JoinedHeads)
	if ending != "" && strings.HasPrefix(head, "total") {
		return amount
	}
	return quantityNamed(ending)
}

// adjustQuantity lets the other words of a name change what its head suggests.
func adjustQuantity(q quantity, p names.Phrase) quantity {
	quantities := names.Quantities()
	mentions := func(q quantity) bool {
		return slices.ContainsFunc(p, func(w string) bool { return quantityNamed(w) == q })
	}
	switch {
	case q == notQuantity || q == rate:
		return q
	case p.Has(quantities.Ratios) && p.Last() != "count":
		return rate
	case q == price && p.Has(quantities.Charged):
		return amount
	case q == amount && (p.Has(quantities.PerUnit) || mentions(price) && !p.Has(quantities.Charged)):
		return price
	case q != price && (p.Has(quantities.Levels) || mentions(balance)):
		return balance
	}
	return q
}
