package suggest

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
)

// nounWithoutPeriod is what a table is about, whatever its period: inventory, for inventory_daily.
func (n *node) nounWithoutPeriod() names.Phrase {
	return n.one.Without(names.Periods().Lengths, names.Tables().Reports)
}

// holdsLevels reports whether the table or its date is named for what there is, and not for what moved.
func (a *anchor) holdsLevels() bool {
	periods := names.Periods()
	isSnapshot := names.SpellOut(a.one).Last() == "snapshot"
	if when := a.ownDateColumn(); when != nil && !periods.FlowNouns[a.one.Last()] {
		p := names.TimePhrase(a.withoutPrefix(when.Name)).Without(names.Keys().LastWords, names.Times().Generic)
		isSnapshot = isSnapshot || periods.Snapshots[p.Snake()]
	}
	return quantityNamed(a.nounWithoutPeriod().Last()) == balance || isSnapshot && a.versions == nil
}

// periodKey returns the number or code that gives each row's period, such as
// date_key or fiscal_month, in a table whose rows are not things with ids.
func (a *anchor) periodKey() *catalog.Column {
	periods := names.Periods()
	for _, c := range slices.Backward(a.table.Columns) { // the month follows the year
		p := a.words(c.Name).Without(names.Keys().LastWords, periods.DateFillers, periods.CodeFillers)
		if c.Class().IsTime() || len(p) == 0 || len(p.Without(periods.Lengths, periods.Codes)) > 0 || a.table.UniqueOn([]string{c.Name}) != nil {
			continue
		}
		if _, keyed := a.keyedSeries(c); keyed || a.holdsLevels() || bestKey(a.table) == nil && ownID(a.table) == nil {
			return c
		}
	}
	return nil
}

// ownDateColumn returns the anchor's own column that dates its rows, or nil.
func (a *anchor) ownDateColumn() *catalog.Column {
	if a.time.column == nil {
		return a.period
	}
	if a.time.ref.Owner == a.Name {
		return a.time.column
	}
	for _, l := range a.parents {
		if l.ref(a.time.ref.Column) == a.time.ref && names.Tables().Calendars[l.to.one.Joined()] {
			return a.table.MatchColumn(l.On[0].Source)
		}
	}
	return nil
}

// isNamedPeriodic reports whether a name says that each row is of one period.
func (a *anchor) isNamedPeriodic() bool {
	periods := names.Periods()
	if a.versions != nil {
		return false
	}
	if when := a.ownDateColumn(); when != nil {
		p := names.TimePhrase(when.Name).Without(names.Keys().LastWords)
		period := p.Has(periods.Lengths) || slices.Contains(p, "as")
		if period && len(p.Without(names.Times().Generic, periods.Lengths, periods.DateFillers)) == 0 && !periods.FlowNouns[a.one.Last()] {
			return true
		}
	}
	if isThing := ownID(a.table) != nil && !a.holdsLevels(); isThing && periods.Nouns[a.one.First()] && !a.one[1:].Has(periods.Lengths) {
		return false
	}
	return a.one.Has(periods.Lengths) && (len(a.one) > 1 || a.holdsLevels())
}

// isPeriodic reports whether the table seems to hold the same things again at each time.
func (a *anchor) isPeriodic() bool {
	when := a.ownDateColumn()
	if a.isNamedPeriodic() {
		return true
	}
	if when == nil || a.versions != nil {
		return false
	}
	if a.time.column == nil {
		return true // by its periodKey
	}
	_, keyed := a.keyedSeries(when)
	plain := len(names.TimePhrase(when.Name).Without(names.Keys().LastWords, names.Times().Generic, names.Periods().DateFillers)) == 0
	return keyed || a.holdsLevels() && a.time.rank >= rankEvent ||
		plain && a.time.column.Class() == catalog.Date && bestKey(a.table) == nil && ownID(a.table) == nil
}

// quantityOverTime settles whether a quantity adds up across the table's rows. It returns
// balance for a level, and notQuantity where the names leave that in doubt.
func (a *anchor) quantityOverTime(c *catalog.Column, q quantity) quantity {
	periods := names.Periods()
	var p names.Phrase
	for _, w := range a.words(c.Name).Without(names.Units().Currencies) {
		long := names.SpellOutListed([]string{w})
		if len(long) == 1 && !long.Has(periods.FlowNouns) { // inv need not be an invoice
			w = long[0]
		}
		p = append(p, names.Singular(w))
	}
	said, subject := p.Without(periods.GenericNumbers), a.nounWithoutPeriod().Last()
	switch {
	case q == price || q == rate:
		return q
	case !a.isPeriodic():
		if q != measurement && a.holdsLevels() {
			return balance
		}
		return q
	case q == balance && (p.Has(names.Quantities().Levels) || !p.Has(periods.Changes)), slices.Contains(p, "lifetime"):
		return balance
	case q == balance:
		return itemCount
	case p.Has(periods.Changes), q == measurement && p.Has(periods.FlowNouns):
		return q
	case p.Has(periods.VisitorNouns) && !p.Has(periods.FlowNouns):
		return notQuantity
	case p.Has(periods.States) && (len(said) > 1 || q == amount && len(p) > 1),
		a.holdsLevels() && !p.Has(periods.FlowNouns) && (len(said) == 0 || p.Has(periods.LevelNouns) || p.Has(periods.States) || q == itemCount):
		return balance
	case a.holdsLevels():
		return notQuantity // a snapshot's orders may be the day's, or all so far
	case p.Has(periods.FlowNouns) && !p.Has(periods.States):
		return q
	case !a.isNamedPeriodic() && (periods.FlowNouns[subject] || names.Tables().Ledgers[subject] || names.Tables().Sales[subject] || len(said) == 0):
		return q
	case len(said) == 0 && periods.LevelNouns[names.Singular(subject)]:
		return balance
	case len(said) == 0 && !a.one.Has(periods.States) && !periods.VisitorNouns[names.Singular(subject)]:
		return q
	case len(said) == 1 && periods.LevelNouns[said[0]] && !periods.FlowNouns[names.Singular(subject)], len(said) == 1 && said[0] == "storage":
		return balance
	case !a.isNamedPeriodic() && a.time.column != nil && a.time.column.Class() != catalog.Date && !p.Has(periods.States):
		return q // rows that are keyed by the instant are events
	}
	return notQuantity
}

// seriesKey returns the columns that have one row at each time in a periodic
// table, if they can be told. With none, the table is a single series.
func (a *anchor) seriesKey() (per []string, ok bool) {
	when := a.ownDateColumn()
	if when == nil || a.time.column == nil || !a.isPeriodic() {
		return nil, false
	}
	if per, ok := a.keyedSeries(when); ok || a.time.rank == rankCreation && !a.holdsLevels() {
		return per, ok
	}
	refs, labels := a.seriesColumns(when)
	all := slices.Concat(refs, labels)
	// A column that changes along a series, as an account's plan does, would
	// split it in two and have both counted. A full grid shows which do not.
	grids := slices.Concat([][]string{{}}, slices.Collect(slices.Chunk(all, 1)), [][]string{refs, all})
	for _, per := range grids {
		if cells, rows := a.sampleGrid(when, per); cells == rows && rows > 1 && when.Profile.Distinct > 1 {
			return per, true
		}
	}
	named := slices.DeleteFunc(slices.Clone(refs), func(name string) bool { return !subset(names.KeyStem(name), a.nounWithoutPeriod()) })
	switch {
	case len(all) <= 1, labels == nil && len(refs) == 2 && a.isStock(refs):
		per = all
	case len(named) > 0 && len(named) == len(a.nounWithoutPeriod()):
		per = named
	default:
		return nil, false
	}
	cells, rows := a.sampleGrid(when, per)
	return append([]string{}, per...), cells >= rows
}

// isStock reports whether the table is named as a stock, or its references as a thing and a place.
func (a *anchor) isStock(refs []string) bool {
	tables := names.Tables()
	refersTo := func(nouns text.Set) bool {
		return slices.ContainsFunc(refs, func(name string) bool { return nouns[names.SpellOutListed(names.KeyStem(name)).Last()] })
	}
	return tables.Stocks[a.nounWithoutPeriod().Last()] || refersTo(tables.Goods) && refersTo(tables.Depots)
}

// keyedSeries returns the other columns of a unique key that includes the time.
func (a *anchor) keyedSeries(when *catalog.Column) (per []string, ok bool) {
	periods := names.Periods()
	// A key that has both the row's own id and a time may only partition the table.
	// It counts only if the time is named as a period, and the rows are not events.
	p := names.TimePhrase(a.withoutPrefix(when.Name)).
		Without(names.Keys().LastWords, periods.Lengths, periods.Codes, periods.DateFillers, periods.CodeFillers)
	period := len(p) == 0 && (!when.Class().IsTime() || when.Class() == catalog.Date) && !periods.FlowNouns[a.one.Last()] && !names.Tables().Ledgers[a.one.Last()]
	for _, k := range a.table.UniqueKeys {
		if slices.Contains(k.Columns, when.Name) && (period || !slices.ContainsFunc(k.Columns, a.isOwnID)) {
			return slices.DeleteFunc(slices.Clone(k.Columns), func(name string) bool { return name == when.Name }), true
		}
	}
	return nil, false
}

// seriesColumns returns the references and labels that could tell one series from another.
func (a *anchor) seriesColumns(when *catalog.Column) (refs, labels []string) {
	for _, c := range a.table.Columns {
		surrogate := c.Profile != nil && when.Profile != nil && c.Profile.Distinct == c.Profile.Sampled && when.Profile.Distinct > 1
		switch class := c.Class(); {
		case c == when || surrogate || a.isOwnID(c.Name) || a.table.UniqueOn([]string{c.Name}) != nil:
		case isReference(a.table, c) || names.PhraseOf(c.Name).Last() == "sku":
			refs = append(refs, c.Name)
		case class == catalog.Text || class == catalog.Enum || class == catalog.Boolean:
			labels = append(labels, c.Name)
		}
	}
	return refs, labels
}

// sampleGrid returns how many combinations the sampled values of the time and the
// columns can make, and how many rows were sampled. With more rows than that,
// some share one. Both are 0 without a sample.
func (a *anchor) sampleGrid(when *catalog.Column, per []string) (cells, rows float64) {
	cells = 1
	for _, name := range append([]string{when.Name}, per...) {
		p := a.table.Column(name).Profile
		if p == nil {
			return 0, 0
		}
		cells, rows = cells*float64(p.Distinct+btoi(p.Nulls > 0)), float64(p.Sampled)
	}
	return cells, rows
}

func (n *node) isOwnID(column string) bool {
	stem := names.KeyStem(column).Joined()
	return names.IsKey(column) && (stem == "" || stem == n.one.Joined())
}
