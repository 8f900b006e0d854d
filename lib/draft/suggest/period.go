package suggest

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/cli/text"
)

var (
	periodWords = text.SetOf("hourly daily weekly monthly quarterly yearly day week month quarter period snapshot snapshots dly wkly mnthly mthly mnth mth qtr")
	// periodTimes may stand beside periodWords in the name of a period's date.
	periodTimes = text.SetOf("as report reporting calendar start end")

	// changeWords make a flow of anything: new_mrr, seats_added.
	changeWords = text.SetOf(`new added removed gained lost churn churned expansion contraction reactivation change delta movement
		debit credit deposit withdrawal inflow outflow sold shipped received returned refunded cancelled canceled created opened closed resolved consumed`)
	// stateWords make a level of anything: open_orders.
	stateWords = text.SetOf("active open current pending unpaid overdue backlog lifetime licensed provisioned assigned stored storage reserved")
	levelNouns = text.SetOf(`seat license licence subscriber subscription member follower employee population enrollment principal debt`)
	flowNouns  = text.SetOf(`order sale purchase booking payment transaction invoice transfer trip ride click view pageview impression visit
		session download play conversion claim win loss vote goal attendance signup attempt login request call event message error token night
		revenue spend spent cost fee tax refund payout profit income earning expense commission tip charge gmv cogs donation
		freight shipping interest discount duration second minute hour ms millisecond distance km mile kwh calorie`)
	// visitorNouns are counted afresh in each period, so that neither a sum nor
	// the last day gives a month's.
	visitorNouns = text.SetOf("user visitor device")
	// bareWords say that a column holds a number, and not of what.
	bareWords = text.SetOf("amount amt total subtotal net gross value count cnt num number of n quantity qty unit")
)

// subject is what a table is about, whatever its period: inventory, for inventory_daily.
func (n *node) subject() phrase { return n.one.without(periodWords).without(summaryWords) }

// holdsLevels reports whether the table is named for what there is, and not for what moved.
func (n *node) holdsLevels() bool {
	return heads[n.subject().last()] == balance || n.one.last() == "snapshot" && n.versions == nil
}

// periodKey returns the number or code that gives each row's period, such as
// date_key or fiscal_month, in a table whose rows are not things with ids.
func (a *anchor) periodKey() *catalog.Column {
	for _, c := range slices.Backward(a.table.Columns) { // the month follows the year
		p := a.words(c.Name).without(keyWords).without(periodTimes).without(fiscalWords)
		if c.Class().IsTime() || len(p) == 0 || len(p.without(periodWords).without(periodCodes)) > 0 || a.table.UniqueOn([]string{c.Name}) != nil {
			continue
		}
		if _, keyed := a.keyedSeries(c); keyed || a.holdsLevels() || bestKey(a.table) == nil && ownID(a.table) == nil {
			return c
		}
	}
	return nil
}

var (
	periodCodes = text.SetOf("year yr fy date dt time yyyymm yyyymmdd yearmonth ym")
	fiscalWords = text.SetOf("fiscal accounting of")
)

// when returns the anchor's own column that dates its rows, or nil.
func (a *anchor) when() *catalog.Column {
	if a.clock.column == nil {
		return a.period
	}
	if a.clock.ref.Owner == a.Name {
		return a.clock.column
	}
	for _, l := range a.parents {
		if l.ref(a.clock.ref.Column) == a.clock.ref && calendarWords[l.to.one.glued()] {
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
		p := timePhrase(when.Name).without(keyWords)
		period := p.has(periodWords) || slices.Contains(p, "as")
		if period && len(p.without(timeWords).without(periodWords).without(periodTimes)) == 0 && !flowNouns[a.one.last()] {
			return true
		}
	}
	return a.one.has(periodWords) && (len(a.one) > 1 || a.holdsLevels())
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
	plain := len(timePhrase(when.Name).without(keyWords).without(timeWords).without(periodTimes)) == 0
	return keyed || a.holdsLevels() && a.clock.rank >= event ||
		plain && a.clock.column.Class() == catalog.Date && bestKey(a.table) == nil && ownID(a.table) == nil
}

// overTime settles whether a quantity adds up across the table's rows. It returns
// balance for a level, and label where the names leave that in doubt.
func (a *anchor) overTime(c *catalog.Column, q quantity) quantity {
	var p phrase
	for _, w := range a.words(c.Name).without(currencies) {
		p = append(p, singular(w))
	}
	said, subject := p.without(bareWords), a.subject().last()
	switch {
	case q == price || q == rate:
		return q
	case !a.periodic():
		if q != extent && a.holdsLevels() {
			return balance
		}
		return q
	case q == balance && (p.has(levels) || !p.has(changeWords)), slices.Contains(p, "lifetime"):
		return balance
	case q == balance:
		return tally
	case p.has(changeWords), q == extent && p.has(flowNouns):
		return q
	case p.has(visitorNouns) && !p.has(flowNouns):
		return label
	case p.has(stateWords) && len(said) > 1, a.holdsLevels() && !p.has(flowNouns) && (len(said) == 0 || p.has(levelNouns) || p.has(stateWords) || q == tally):
		return balance
	case a.holdsLevels():
		return label // a snapshot's orders may be the day's, or all so far
	case p.has(flowNouns) && !p.has(stateWords):
		return q
	case !a.namedPeriodic() && (flowNouns[subject] || ledgers[subject] || sales[subject] || len(said) == 0):
		return q
	case len(said) == 0 && (flowNouns[singular(subject)] || changeWords[singular(subject)]):
		return q
	case len(said) == 1 && levelNouns[said[0]] && !flowNouns[singular(subject)], len(said) == 1 && said[0] == "storage":
		return balance
	case !a.namedPeriodic() && a.clock.column != nil && a.clock.column.Class() != catalog.Date && !p.has(stateWords):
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
	named := slices.DeleteFunc(slices.Clone(refs), func(name string) bool { return !subset(stemOf(name), a.subject()) })
	switch {
	case len(all) <= 1, labels == nil && len(refs) == 2 && stockWords[a.subject().last()]:
		per = all
	case len(named) > 0 && len(named) == len(a.subject()):
		per = named
	default:
		return nil, false
	}
	cells, rows := a.grid(when, per)
	return append([]string{}, per...), cells >= rows
}

// stockWords name what is kept for each pair of a thing and a place.
var stockWords = text.SetOf("stock inventory balance")

func (a *anchor) keyedSeries(when *catalog.Column) (per []string, ok bool) {
	// Beside a row's own id, a time may be in the key only to partition the table.
	// A bare period, in a table of things and not of events, is more than that.
	p := timePhrase(a.bare(when.Name)).without(keyWords).without(periodWords).without(periodCodes).without(periodTimes).without(fiscalWords)
	period := len(p) == 0 && (!when.Class().IsTime() || when.Class() == catalog.Date) && !flowNouns[a.one.last()] && !ledgers[a.one.last()]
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
		case refers(a.table, c) || phraseOf(c.Name).last() == "sku":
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
	stem := stemOf(column).glued()
	return looksLikeKey(column) && (stem == "" || stem == n.one.glued())
}
