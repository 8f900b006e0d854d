package suggest

import (
	"regexp"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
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

// heads gives the quantity by the word that a name is about: amount in
// refund_amount_cents.
var heads = func() map[string]quantity {
	heads := map[string]quantity{}
	for q, words := range map[quantity]string{
		amount: `amount amt discounts total subtotal revenue sales cost costs fee fees tax taxes vat freight shipping tip tips charge charges
			refund refunds payment payout profit income earnings salary pay wage wages deduction deductions bonus commission spend spent budget expense expenses
			premium debit credit debits credits deposits withdrawals fare gmv cogs donation gross net proceeds interest principal surcharge
			betrag summe umsatz kosten gehalt importe monto costo coste salario montant cout valor importo totale bedrag`,
		extent: `duration elapsed milliseconds millis msecs ms seconds secs minutes mins hours hrs bytes kb mb gb filesize distance
			km miles meters weight kg grams lbs volume kwh calories dauer gewicht duracion duree peso poids`,
		tally: `count cnt quantity qty units clicks views impressions visits sessions likes reads downloads plays votes points goals wins
			losses attempts seats guests passengers nights tokens conversions orders signups attendance population enrollment
			subscribers subscriptions followers licenses licences
			menge anzahl cantidad quantite quantité quantidade quantita aantal`,
		price: "price msrp preis precio prix preco preço prezzo prijs",
		rate: `rate ratio pct percent percentage score rating stars gpa discount margin probability temperature temp humidity speed
			latency age length height width size area capacity days tasa taux`,
		balance: "balance bal stock inventory onhand hand outstanding headcount mrr arr saldo solde bestand",
	} {
		for w := range strings.FieldsSeq(words) {
			heads[w] = q
		}
	}
	return heads
}()

var (
	currencies = text.SetOf("cents micros pence usd eur gbp jpy cad aud chf dollars euros")
	// qualifiers may follow the head of a name.
	qualifiers = text.SetOf(`added removed change delta paid due net gross sold ordered shipped received returned refunded billed charged earned used worked
		remaining available incl excl inc ex with without before after local base in on each cm`)
	// notMeasured words make a setting, a coordinate or a moment of whatever else the name says.
	notMeasured = text.SetOf(`id lat latitude lon lng long longitude x y z coord coordinate altitude elevation timestamp epoch unix at
		version max maximum minimum limit threshold timeout default reorder target retain retention ttl freq every auto is has odometer quota interval`)
	// labelWords end the names of codes that are kept in a type with fractions.
	labelWords = text.SetOf(`type status state kind category level position pos order rank index idx seq sequence priority
		year month week day hour quarter date time flag zip zipcode postcode phone sort offset`)
	// ratios make a rate of any quantity.
	ratios   = text.SetOf("avg average mean median per pct percent percentage rate ratio unique distinct min daily hourly")
	averages = text.SetOf("avg average mean median")
	// levies are kept as sums or as fractions.
	levies  = text.SetOf("tax vat commission interest")
	perUnit = text.SetOf("unit unitario unitaire list standard retail supply")
	levels  = text.SetOf("running cumulative ytd mtd avail available remaining closing opening ending")
	// charged words make a price the whole sum that was paid.
	charged   = text.SetOf("total subtotal extended paid final")
	countings = text.SetOf("num n nb count qty quantity")
	storage   = text.SetOf("file storage disk")
	// gluedHead finds the head in names such as unitprice.
	gluedHead = regexp.MustCompile(`(amount|total|price|quantity|qty|cost|balance|betrag|preis|menge)$`)
	fraction  = regexp.MustCompile(`,\s*[1-9]`) // the scale of numeric(10,2)
)

// quantityOf judges a column that is no key. A whole number is taken for a
// code unless its name says otherwise.
func (n *node) quantityOf(c *catalog.Column) quantity {
	p, class := n.words(c.Name), c.Class()
	counter := slices.Contains(p, "reading") && n.one.last() == "reading" // what a meter shows, and not what was used
	if !class.IsNumber() && class != catalog.Interval || p.has(notMeasured) || counter {
		return label
	}
	q := headQuantity(p)
	switch {
	case c.Lineage != nil && c.Lineage.Derivation == catalog.Counted && q == label:
		return tally
	case q == amount && p.has(levies) && isFraction(c):
		return rate
	case class == catalog.Interval:
		q = extent
	case q == label && (class == catalog.Money || p.has(currencies)):
		q = amount
	case q == label && (class == catalog.Float || fraction.MatchString(c.DataType)) && !labelWords[p.last()] && !looksLikeKey(c.Name):
		return rate // of a measurement of unknown kind, only the average is sure to mean something
	}
	return modify(q, p)
}

func headQuantity(p phrase) quantity {
	core := p.without(currencies)
	for len(core) > 1 && qualifiers[core.last()] {
		core = core[:len(core)-1]
	}
	head := core.last()
	switch q := heads[head]; {
	case len(p) > 1 && countings[p.first()] && q != balance && !labelWords[head] && !keyWords[head]:
		return tally
	case p.first() == "number" && len(p) > 1 && (p[1] == "of" || singular(head) != head):
		return tally
	case head == "size" && p.has(storage):
		return extent
	case head == "total" && len(core) > 1 && heads[core[len(core)-2]] == tally:
		return tally
	case q != label:
		return q
	case head == "value" && len(p) > 1 && p.has(dealWords):
		return amount
	case p.first() == "amount" && !labelWords[head] && !keyWords[head] && !currencyWords[head]:
		return amount
	case p.first() == "units" && len(p) > 2 && (p[1] == "on" || p[1] == "in"):
		return balance
	case p.first() == "total" && !labelWords[head] && !keyWords[head]:
		return extent
	case heads[p.first()] != label && slices.Contains(p, "per"), foreignOrder[p.first()]:
		return heads[p.first()]
	}
	if glued := gluedHead.FindString(head); strings.HasPrefix(head, "total") && glued != "" {
		return amount
	} else if glued != "" {
		return heads[glued]
	}
	return label
}

var (
	dealWords = text.SetOf("total order deal contract transaction payment sale invoice purchase net gross conversion lifetime inventory stock")
	// foreignOrder holds the heads of languages that put them first: precio_unitario.
	foreignOrder = text.SetOf("importe monto precio prix preco preço prezzo montant cantidad quantite quantidade")
)

// modify lets the other words of a name change what its head suggests.
func modify(q quantity, p phrase) quantity {
	mentions := func(q quantity) bool { return slices.ContainsFunc(p, func(w string) bool { return heads[w] == q }) }
	switch {
	case q == label || q == rate:
		return q
	case p.has(ratios) && p.last() != "count":
		return rate
	case q == price && p.has(charged):
		return amount
	case q == amount && (p.has(perUnit) || mentions(price) && !p.has(charged)):
		return price
	case q != price && (p.has(levels) || mentions(balance)):
		return balance
	}
	return q
}
