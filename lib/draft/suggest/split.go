package suggest

import (
	"fmt"
	"iter"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/graph"
	"sb/lib/catalog/names"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// A splitPlan names the columns that a figure must be split by, since a sum across
// their values means nothing: a currency, a unit, or a side such as debit or credit.
type splitPlan struct {
	columns []semantic.Ref
	// obstacle says why it cannot be split by one of them, and so cannot be summed.
	obstacle string
	// advice tells the agent how to read the figure.
	advice string
	// doubtful is a split that rests on less than the row's own currency, if there is one.
	doubtful *splitColumn
	// hiddenBy is the entity whose deleted rows leave some of the figures with no currency, or nil.
	hiddenBy *node
}

// What a column may say of the figures beside it.
type splitKind int

const (
	byCurrency splitKind = iota
	byUnit
	bySide
	byVersion // of a budget or a forecast
)

// A splitColumn is a column of the anchor, or of a row that it belongs to.
type splitColumn struct {
	kind   splitKind
	node   *node
	column *catalog.Column
	ref    semantic.Ref
	// isTied is set if two paths of one length lead to it.
	isTied bool
	// hiddenBy is an entity on the way to it that leaves out some deleted rows, or nil.
	hiddenBy *node
}

// planSplit finds at most one currency, one unit, one side and one version for a quantity.
func (a *anchor) planSplit(c *catalog.Column, q quantity) (plan splitPlan) {
	units, p := names.Units(), a.words(c.Name)
	if mayBeMoney(c, q, p) && (!p.Has(units.Currencies) || p.Has(units.MinorUnits) && len(p.Without(units.Currencies)) == len(p)-1) && !p.Has(units.Converted) {
		at := a.currencyColumn(p)
		if at == nil && a.lacksJoinToCurrency() {
			plan.obstacle = "Its currency is in a table that no join leads to."
		}
		if a.addSplit(&plan, at) && c.Class() == catalog.Integer && !p.Has(units.MinorUnits) {
			plan.advice = "It is a whole number, so it may be in minor units, such as cents."
		}
		if at != nil && at.hiddenBy != nil && plan.obstacle == "" && a.profileOf(at.column).Distinct > 1 {
			plan.hiddenBy = at.hiddenBy
			plan.obstacle = fmt.Sprintf("Its currency is not known where its %s was deleted, so each currency's sum would be short.", at.hiddenBy.one)
		}
	}
	if q != rate && q != price {
		a.addSplit(&plan, a.nearbySplitColumn(p, byVersion))
	}
	if p.Has(names.Quantities().UnitsSold) || p.Snake() == "value" || p.Snake() == "weight" {
		a.addSplit(&plan, a.nearbySplitColumn(p, byUnit))
	}
	isSigned := c.Profile != nil && c.Profile.Negatives
	if at := a.nearbySplitColumn(p, bySide); (q == amount || q == balance) && at != nil && (!isSigned || isNamedSide(at.node, at.column)) && a.addSplit(&plan, at) {
		plan.advice = joinPresent(" ", plan.advice, fmt.Sprintf(
			"Its meaning differs with %s. For a net or an overall figure, combine aggregates that each have filter (where %[1]s = …).", at.ref))
	}
	return plan
}

// addSplit reports whether the plan has gained the column, which may be nil.
func (a *anchor) addSplit(plan *splitPlan, at *splitColumn) bool {
	switch {
	case at == nil, at.column.Profile != nil && at.column.Profile.Distinct == 0:
		return false
	case at.isTied || !a.mayUse(at.node.table, at.column, policy.Group):
		plan.obstacle = unreachableSplit(at.ref)
		return false
	case at.kind == bySide || at.kind == byVersion || at.kind == byCurrency && at.node.isPersonOrPlace() && at.node != a.node:
		plan.doubtful = at
	}
	plan.columns = append(plan.columns, at.ref)
	return true
}

func unreachableSplit(ref semantic.Ref) string {
	return fmt.Sprintf("It does not add up across values of %s, and cannot be split by that.", ref)
}

// mayBeMoney leaves out a balance of things in stock, and takes in a total of
// something unknown, such as total_owed.
func mayBeMoney(c *catalog.Column, q quantity, name names.Phrase) bool {
	switch quantities := names.Quantities(); q {
	case rate: // hourly_rate, avg_amount or max_price, but not tax_rate or pct_revenue
		isPrice := len(name) > 1 && len(name.Without(quantities.PricedBy)) == 1 && quantities.Tariffs[name.Last()]
		isOfMoney := namesMoney(name.Without(quantities.Bounds)) && !name.Has(quantities.Intensive) && !isFraction(c)
		return isPrice || isOfMoney || name.Has(names.Units().Currencies) && !isFraction(c)
	case balance:
		return !name.Has(names.Quantities().UnitsSold) && !name.Has(names.Quantities().StockCounts)
	case measurement:
		return name.First() == "total" && quantityNamed(name.Last()) == notQuantity
	}
	return q == amount || q == price
}

func (n *node) splitColumnName(c *catalog.Column) names.Phrase {
	return names.KeyStem(n.withoutPrefix(c.Name)).Without(names.Units().ColumnFillers)
}

// findSplitColumns returns the columns that give a currency, a unit or a side. A name such as unit or
// side is too little to go by, unless the sample shows several values.
func (b *builder) findSplitColumns(n *node) (found []splitColumn) {
	for _, c := range n.table.Columns {
		name, profile := n.splitColumnName(c), b.profileOf(c)
		at := splitColumn{node: n, column: c, ref: semantic.Ref{Owner: n.Name, Column: c.Name}}
		switch varies := profile.Distinct > 1; {
		case b.quantity(n, c) != notQuantity:
			continue
		case names.Units().CurrencyColumns[name.Last()] || profile.Currencies || n.refersToCurrency(c):
			at.kind = byCurrency
		case varies && (names.Units().UnitColumns[name.Snake()] || name.Last() == "uom"):
			at.kind = byUnit
		case varies && (isNamedSide(n, c) || n.tellsFlowsApart(c, profile)):
			at.kind = bySide
		case varies && n.isPlanVersion(name):
			at.kind = byVersion
		default:
			continue
		}
		found = append(found, at)
	}
	return found
}

// profileOf returns a column's profile, or that of the column which a view copies. It is empty if there is none.
func (b *builder) profileOf(c *catalog.Column) *catalog.Profile {
	if t, name := b.copiedFrom(c); c.Profile == nil && t != nil && t.Column(name) != nil {
		c = t.Column(name)
	}
	if c.Profile == nil {
		return new(catalog.Profile)
	}
	return c.Profile
}

func (n *node) refersToCurrency(c *catalog.Column) bool {
	return slices.ContainsFunc(n.parents, func(l *link) bool {
		return names.Units().CurrencyColumns[l.to.one.Last()] && slices.Equal(l.columns(), []string{c.Name})
	})
}

func isNamedSide(n *node, c *catalog.Column) bool {
	return names.Units().SideColumns[n.splitColumnName(c).Snake()]
}

// isPlanVersion reports whether a column is named as the version of a budget or a forecast, in a table of those.
func (n *node) isPlanVersion(column names.Phrase) bool {
	units := names.Units()
	isPlan := func(p names.Phrase) bool { return names.SpellOut(p).Has(units.Plans) }
	return units.VersionColumns[names.SpellOut(column).Without(units.Plans).Snake()] &&
		(isPlan(n.one) || slices.ContainsFunc(n.table.Columns, func(c *catalog.Column) bool { return isPlan(n.words(c.Name)) }))
}

// tellsFlowsApart reports whether a column's values say that money goes both ways. In a ledger, codes
// for the kind of entry are taken to.
func (n *node) tellsFlowsApart(c *catalog.Column, profile *catalog.Profile) bool {
	const maxCodeLength = 3
	p := names.KeyStem(n.withoutPrefix(c.Name))
	if p.Has(names.Units().Instruments) || p.Has(names.Rows().Statuses) {
		return false
	}
	isKind, isBook := names.Rows().Kinds[p.Last()], n.one.Has(names.Tables().Books)
	isCode := c.Class() == catalog.Integer || c.Class() == catalog.Text && profile.MaxLength <= maxCodeLength
	return profile.Outflows && (isKind || isBook && profile.Distinct <= 3) || isKind && isBook && isCode
}

// ownSplitColumn prefers a column that begins as the quantity does: fee_currency for fee_amount. It
// returns nil if there is none of the kind.
func (n *node) ownSplitColumn(quantity names.Phrase, kind splitKind) *splitColumn {
	found := slices.DeleteFunc(slices.Clone(n.splitColumns), func(at splitColumn) bool { return at.kind != kind })
	if len(found) == 0 {
		return nil
	}
	fit := func(at splitColumn) int {
		return 2*btoi(n.words(at.column.Name).First() == quantity.First()) + btoi(len(n.splitColumnName(at.column)) == 1)
	}
	return new(slices.MaxFunc(found, func(x, y splitColumn) int { return fit(x) - fit(y) }))
}

// nearbySplitColumn looks in the anchor, and then in its document.
func (a *anchor) nearbySplitColumn(quantity names.Phrase, kind splitKind) *splitColumn {
	at := a.ownSplitColumn(quantity, kind)
	if at == nil && a.document != nil {
		at = a.document.to.ownSplitColumn(quantity, kind)
		if at != nil {
			at.ref = a.document.ref(at.column.Name)
		}
	}
	return at
}

// currencyColumn returns the column that gives a quantity's currency, or nil. If the row and its
// document have none, it takes that of the nearest row that they belong to, as a balance takes its
// account's. That of a person or a place counts where the sample shows several.
func (a *anchor) currencyColumn(quantity names.Phrase) *splitColumn {
	if at := a.nearbySplitColumn(quantity, byCurrency); at != nil {
		return a.preferCurrencyCode(at)
	}
	owners := func(v *graph.Visit[*node, *link]) iter.Seq2[*link, *node] {
		return graph.Edges(v.Node.parents, func(l *link) (*node, bool) {
			return l.to, v.Depth < maxCurrencyHops && !l.byActor() && !slices.ContainsFunc(l.parallelLinks(), isPlain)
		})
	}
	var found *splitColumn
	depth := maxCurrencyHops
	for v := range graph.Walk(a.node, owners) {
		at := v.Node.ownSplitColumn(quantity, byCurrency)
		if v.Depth > depth {
			break
		} else if at == nil || at.node.isPersonOrPlace() && a.profileOf(at.column).Distinct < 2 {
			continue
		}
		if found == nil || found.node.isPersonOrPlace() && !at.node.isPersonOrPlace() {
			found, depth, at.isTied, at.hiddenBy = at, v.Depth, hasTiedPaths(v), a.deletedOnTheWay(v)
		}
	}
	return found
}

// deletedOnTheWay returns an entity on the path to a visit that leaves out some deleted rows, or nil.
// The anchor's document is none, since its lines go with it.
func (a *anchor) deletedOnTheWay(v *graph.Visit[*node, *link]) *node {
	for ; len(v.Arrivals) > 0; v = v.Arrivals[0].From {
		c, isDocument := v.Node.deletionColumn(), a.document != nil && a.document.to == v.Node
		if c == nil || isDocument {
			continue
		}
		if p := a.profileOf(c); p.Distinct > 1 || p.Distinct > 0 && p.Nulls > 0 && c.Class().IsTime() {
			return v.Node
		}
	}
	return nil
}

// maxCurrencyHops reaches from a line, by its order, customer, address and city, to a country.
const maxCurrencyHops = 5

func isPlain(l *link) bool { return l.role() == nil }

// hasTiedPaths reports whether more than one shortest path leads to a visit.
func hasTiedPaths(v *graph.Visit[*node, *link]) bool {
	return len(v.Arrivals) > 1 || len(v.Arrivals) == 1 && hasTiedPaths(v.Arrivals[0].From)
}

// isPersonOrPlace is true of a node whose currency need not be that of the sums that refer to it.
func (n *node) isPersonOrPlace() bool { return n.table.People || names.Tables().Places[n.one.Last()] }

// preferCurrencyCode prefers a currency's code to the number by which a row refers to it.
func (a *anchor) preferCurrencyCode(at *splitColumn) *splitColumn {
	if at.node != a.node || at.column.Class() == catalog.Text {
		return at
	}
	for _, l := range a.parents {
		if !slices.Equal(l.columns(), []string{at.column.Name}) {
			continue
		}
		for _, c := range l.to.table.Columns {
			rest := l.to.words(c.Name).Without(names.Units().CurrencyColumns, names.Units().CurrencyCodes)
			if c.Class() == catalog.Text && (len(rest) == 0 || a.profileOf(c).Currencies) {
				return &splitColumn{node: l.to, column: c, ref: l.ref(c.Name)}
			}
		}
	}
	return at
}

// lacksJoinToCurrency reports whether a row has a parent with a currency, by a foreign key or by a
// guess, and no join to it is served.
func (a *anchor) lacksJoinToCurrency() bool {
	var parents []*node
	for _, k := range a.table.ForeignKeys {
		parents = append(parents, a.byTable[k.Target])
	}
	for _, j := range a.guessesFrom(a.Name) {
		parents = append(parents, a.nodeNamed(j.Target))
	}
	return slices.ContainsFunc(parents, func(to *node) bool {
		if to == nil || to == a.node || slices.ContainsFunc(a.parents, func(l *link) bool { return l.to == to }) {
			return false
		}
		at := to.ownSplitColumn(nil, byCurrency)
		return at != nil && a.profileOf(at.column).Distinct > 1
	})
}

func (b *builder) guessesFrom(entity string) []*semantic.Join {
	return slices.DeleteFunc(slices.Clone(b.Guesses), func(j *semantic.Join) bool { return j.Source != entity })
}

func (b *builder) nodeNamed(entity string) *node {
	if i := slices.IndexFunc(b.nodes, func(n *node) bool { return n.Name == entity }); i >= 0 {
		return b.nodes[i]
	}
	return nil
}
