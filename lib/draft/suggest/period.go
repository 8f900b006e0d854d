package suggest

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
)

// subject is what a table is about, whatever its period: inventory, for inventory_daily.
func (n *node) subject() names.Phrase {
	return n.one.Without(names.Periods().Lengths, names.Tables().Reports)
}

// holdsLevels reports whether the table is named for what there is, and not for what moved.
func (n *node) holdsLevels() bool {
	return quantityNamed(n.subject().Last()) == balance || n.one.Last() == "snapshot" && n.versions == nil
}

// periodKey returns the number or code that gives each row's period, such as
// date_key or fiscal_month, in a table whose rows are not things with ids.
func (a *anchor) periodKey() *catalog.Column {
	for _, c := range slices.Backward(a.table.Columns) { // the month follows the year
		p := a.words(c.Name).Without(names.Keys().LastWords, names.Periods().DateFillers, names.Periods().CodeFillers)
		if c.Class().IsTime() || len(p) == 0 || len(p.Without(names.Periods().Lengths, names.Periods().Codes)) > 0 || a.table.UniqueOn([]string{c.Name}) != nil {
			continue
		}
		if _, keyed := a.keyedSeries(c); keyed || a.holdsLevels() || bestKey(a.table) == nil && ownID(a.table) == nil {
			return c
		}
	}
	return nil
}

// when returns the anchor's own column that dates its rows, or nil.
func (a *anchor) when() *catalog.Column {
	if a.clock.column == nil {
		return a.period
	}
	if a.clock.ref.Owner == a.Name {
		return a.clock.column
	}
	for _, l := range a.parents {
		if l.ref(a.clock.ref.Column) == a.clock.ref && names.Tables().Calendars[l.to.one.Joined()] {
			return a.table.MatchColumn(l.On[0].Source)
		}
	}
	return nil
}

// namedPeriodic reports whether a name says that each row is of one period.
func (a *anchor) namedPeriodic() bool {
	if a.versions != nil {
		return false
	}
	if when := a.when(); when != nil {
		p := names.TimePhrase(when.Name).Without(names.Keys().LastWords)
		period := p.Has(names.Periods().Lengths) || slices.Contains(p, "as")
		if period && len(p.Without(names.Times().Generic, names.Periods().Lengths, names.Periods().DateFillers)) == 0 && !names.Periods().FlowNouns[a.one.Last()] {
			return true
		}
	}
	return a.one.Has(names.Periods().Lengths) && (len(a.one) > 1 || a.holdsLevels())
}

// periodic reports whether the table seems to hold the same things again at each time.
func (a *anchor) periodic() bool {
	when := a.when()
	if named := a.namedPeriodic(); named || when == nil || a.versions != nil {
		return named
	}
	if a.clock.column == nil {
		return true // by its periodKey
	}
	_, keyed := a.keyedSeries(when)
	plain := len(names.TimePhrase(when.Name).Without(names.Keys().LastWords, names.Times().Generic, names.Periods().DateFillers)) == 0
	return keyed || a.holdsLevels() && a.clock.rank >= event ||
		plain && a.clock.column.Class() == catalog.Date && bestKey(a.table) == nil && ownID(a.table) == nil
}

// overTime settles whether a quantity adds up across the table's rows. It returns
// balance for a level, and label where the names leave that in doubt.
func (a *anchor) overTime(c *catalog.Column, q quantity) quantity {
	var p names.Phrase
	for _, w := range a.words(c.Name).Without(names.Units().Currencies) {
		p = append(p, names.Singular(w))
	}
	said, subject := p.Without(names.Periods().GenericNumbers), a.subject().Last()
	switch {
	case q == price || q == rate:
		return q
	case !a.periodic():
		if q != extent && a.holdsLevels() {
			return balance
		}
		return q
	case q == balance && (p.Has(names.Quantities().Levels) || !p.Has(names.Periods().Changes)), slices.Contains(p, "lifetime"):
		return balance
	case q == balance:
		return tally
	case p.Has(names.Periods().Changes), q == extent && p.Has(names.Periods().FlowNouns):
		return q
	case p.Has(names.Periods().VisitorNouns) && !p.Has(names.Periods().FlowNouns):
		return label
	case p.Has(names.Periods().States) && len(said) > 1, a.holdsLevels() && !p.Has(names.Periods().FlowNouns) && (len(said) == 0 || p.Has(names.Periods().LevelNouns) || p.Has(names.Periods().States) || q == tally):
		return balance
	case a.holdsLevels():
		return label // a snapshot's orders may be the day's, or all so far
	case p.Has(names.Periods().FlowNouns) && !p.Has(names.Periods().States):
		return q
	case !a.namedPeriodic() && (names.Periods().FlowNouns[subject] || names.Tables().Ledgers[subject] || names.Tables().Sales[subject] || len(said) == 0):
		return q
	case len(said) == 0 && (names.Periods().FlowNouns[names.Singular(subject)] || names.Periods().Changes[names.Singular(subject)]):
		return q
	case len(said) == 1 && names.Periods().LevelNouns[said[0]] && !names.Periods().FlowNouns[names.Singular(subject)], len(said) == 1 && said[0] == "storage":
		return balance
	case !a.namedPeriodic() && a.clock.column != nil && a.clock.column.Class() != catalog.Date && !p.Has(names.Periods().States):
		return q // rows that are keyed by the instant are events
	}
	return label
}

// series returns the columns that have one row at each time in a periodic
// table, if they can be told. With none, the table is a single series.
func (a *anchor) series() (per []string, ok bool) {
	when := a.when()
	if when == nil || a.clock.column == nil || !a.periodic() {
		return nil, false
	}
	if per, ok := a.keyedSeries(when); ok || a.clock.rank == creation && !a.holdsLevels() {
		return per, ok
	}
	refs, labels := a.seriesColumns(when)
	all := slices.Concat(refs, labels)
	// A column that changes along a series, as an account's plan does, would
	// split it in two and have both counted. A full grid shows which do not.
	grids := slices.Concat([][]string{{}}, slices.Collect(slices.Chunk(all, 1)), [][]string{refs, all})
	for _, per := range grids {
		if cells, rows := a.grid(when, per); cells == rows && rows > 1 && when.Profile.Distinct > 1 {
			return per, true
		}
	}
	named := slices.DeleteFunc(slices.Clone(refs), func(name string) bool { return !subset(names.KeyStem(name), a.subject()) })
	switch {
	case len(all) <= 1, labels == nil && len(refs) == 2 && names.Tables().Stocks[a.subject().Last()]:
		per = all
	case len(named) > 0 && len(named) == len(a.subject()):
		per = named
	default:
		return nil, false
	}
	cells, rows := a.grid(when, per)
	return append([]string{}, per...), cells >= rows
}

func (a *anchor) keyedSeries(when *catalog.Column) (per []string, ok bool) {
	// Beside a row's own id, a time may be in the key only to partition the table.
	// A bare period, in a table of things and not of events, is more than that.
	p := names.TimePhrase(a.bare(when.Name)).Without(names.Keys().LastWords, names.Periods().Lengths, names.Periods().Codes, names.Periods().DateFillers, names.Periods().CodeFillers)
	period := len(p) == 0 && (!when.Class().IsTime() || when.Class() == catalog.Date) && !names.Periods().FlowNouns[a.one.Last()] && !names.Tables().Ledgers[a.one.Last()]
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
		case refers(a.table, c) || names.PhraseOf(c.Name).Last() == "sku":
			refs = append(refs, c.Name)
		case class == catalog.Text || class == catalog.Enum || class == catalog.Boolean:
			labels = append(labels, c.Name)
		}
	}
	return refs, labels
}

// grid returns how many combinations the sampled values of the time and the
// columns can make, and how many rows were sampled. With more rows than that,
// some share one. Both are 0 without a sample.
func (a *anchor) grid(when *catalog.Column, per []string) (cells, rows float64) {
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
