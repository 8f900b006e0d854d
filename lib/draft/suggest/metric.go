package suggest

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// An anchor is a node with what all its metrics share.
type anchor struct {
	*builder
	*node
	time    timeColumn
	times   []string // the columns that could be its time column
	filters []semantic.Filter
	// scope is the sentence that says which rows count.
	scope string

	// Each of these takes a look at every column, so it is found once.
	status        string          // from [anchor.statusWarning]
	period        *catalog.Column // from [anchor.periodKey]
	oneItemPerRow bool            // from [anchor.sellsOneItemPerRow]
}

func (b *builder) addMetrics(n *node) {
	document := n.document
	a := &anchor{builder: b, node: n, time: b.timeColumnOf(n)}
	for _, c := range n.table.Columns {
		if b.usableTime(n.table, c) {
			a.times = append(a.times, c.Name)
		}
	}
	if document != nil && document.to.hidesDeleted() {
		// An entity's filter hides the deleted document, but not its lines.
		a.filters = []semantic.Filter{{Column: document.ref(document.On[0].Target), Op: semantic.NotNull}}
		a.scope = fmt.Sprintf("Those of deleted %s are left out.", document.to.many)
	}
	if v := n.versions; v != nil {
		if v.current.Op == "" {
			b.skip("metrics of "+n.table.String(), "it seems to keep old versions of its rows, and no filter could be made for the current ones")
			return
		}
		// Facts refer to old versions, so the entity has to keep them.
		a.filters = append(a.filters, v.current)
		a.scope = joinPresent(" ", a.scope, "Only the latest version of each counts.")
	}
	a.status, a.period, a.oneItemPerRow = a.statusWarning(), a.periodKey(), a.sellsOneItemPerRow()
	a.addCount()
	a.addLineValue()
	for _, c := range n.table.Columns {
		a.addQuantity(c)
	}
	a.addDistinctPeople()
	a.addDistinctDocuments()
	a.addDurations()
}

// A proposal is a metric before it is named.
type proposal struct {
	name     names.Phrase
	measure  semantic.Measure
	snapshot *semantic.Snapshot
	timeless bool
	split    splitPlan
	// what begins the description. basis is the comment that says why it is suggested.
	what, basis string
}

func (a *anchor) add(p proposal) {
	m := p.measure
	subject := fmt.Sprintf("%s(%s%s) of %s", m.Agg, m.Column, m.Expression, a.table.Relation)
	inference := semantic.FromNames
	if m.Agg == semantic.Count {
		subject = "count of " + a.table.String()
		if a.filters == nil && a.Inference != semantic.FromNames && bestKey(a.table) != nil {
			inference = semantic.FromConstraint
		}
	}
	name := strings.ToLower(p.name.Snake())
	declared := a.declared(m.Column)
	sumsLevel := m.Agg == semantic.Sum && p.snapshot == nil && declared.Additive != nil && !*declared.Additive
	if a.past.settled[subject] || a.exists(name, m) || sumsLevel {
		return
	}
	if declared.SplitBy != nil { // which holds for every metric of the column
		p.split = splitPlan{}
	}
	metric := &semantic.Metric{Entity: a.Name, Measure: m, Filters: a.filters, Snapshot: p.snapshot, SplitBy: p.split.columns}
	var check string
	if !p.timeless {
		metric.TimeDimension, check = a.time.ref, a.timeColumnNote()
	}
	name = a.name(defs.Metric, subject, name, name+"_"+string(m.Agg))
	metric.Header = header(name, inference, p.what, p.split.warning, a.scope, a.noDateWarning())
	a.record(defs.Metric, metric.Header, subject, p.basis, check)
	a.Definitions.Metrics = append(a.Definitions.Metrics, metric)
}

// exists reports whether the operator already has the metric, under any name,
// or has made something else of its name.
func (a *anchor) exists(name string, m semantic.Measure) bool {
	return slices.ContainsFunc(a.existingMetrics[strings.ToLower(a.Name)], func(old *semantic.Metric) bool {
		same := old.Measure == m || m.Agg == semantic.Count && old.Measure.Agg == m.Agg && slices.Contains(a.Identity, old.Measure.Column)
		ofAllRows := old.Filters == nil && old.Where == "" && old.Active == nil
		return strings.EqualFold(old.Name, name) || same && (ofAllRows || old.Origin == semantic.Suggested)
	})
}

// timeColumnNote tells the operator of any doubt about the time column.
func (a *anchor) timeColumnNote() string {
	switch dated := a.time.column != nil; {
	case a.Time != "":
	case dated && (len(a.times) > 1 || a.time.ref.Owner != a.Name):
		return "The time column was chosen by its name."
	case !dated && a.times != nil:
		return "No time column stood out. Set time_dimension if one does."
	}
	return ""
}

// noDateWarning describes a metric that has no time column, since get_metric may
// then infer one that means little.
func (a *anchor) noDateWarning() string {
	telling := slices.DeleteFunc(slices.Clone(a.times), func(name string) bool {
		return isUpkeep(name) || !a.datesRows(a.node, a.table.Column(name))
	})
	switch {
	case a.time.column != nil:
	case a.times == nil:
		return "It has no date of its own: to see it over time, choose a related row's as time_dimension."
	case len(telling) == 0:
		return fmt.Sprintf("It has no date: by %s, a period holds only the rows that were changed in it.", listColumns(a.times))
	case len(a.times) == 1:
		return fmt.Sprintf("Its only date is %s, which need not be when anything happened.", listColumns(a.times))
	}
	return ""
}

// nameWords is the entity's name as words, to build on.
func (a *anchor) nameWords() names.Phrase { return strings.Split(a.Name, "_") }

// addCount counts a column that every row has.
func (a *anchor) addCount() {
	var columns []*catalog.Column
	for _, name := range a.Identity {
		if c := a.table.MatchColumn(name); c != nil {
			columns = append(columns, c)
		}
	}
	slices.SortStableFunc(columns, func(x, y *catalog.Column) int { return btoi(x.Class().IsTime()) - btoi(y.Class().IsTime()) })
	columns = append(columns, a.table.Columns...)
	flaw := func(c *catalog.Column) int {
		verdict := a.guard.Decide(c, policy.Count)
		return 4*btoi(verdict == policy.Deny || !maySelect(a.table, c)) + 2*btoi(c.Nullable) + btoi(verdict == policy.ByCells)
	}
	if len(columns) == 0 {
		return
	}
	c := slices.MinFunc(columns, func(x, y *catalog.Column) int { return flaw(x) - flaw(y) })
	what := "Number of " + a.many.String()
	if a.isNamedPeriodic() || a.period != nil && a.holdsLevels() {
		what = "Number of " + a.one.String() + " rows (a thing counts again in each period)"
	}
	if c.Nullable {
		what += " whose " + catalog.Spell(c.Name) + " is set"
	}
	a.add(proposal{
		name: append(a.nameWords(), "count"), measure: semantic.Measure{Agg: semantic.Count, Column: c.Name},
		what: what + a.status + ".", basis: "Counts the rows of " + a.table.String() + ".",
	})
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// statusWarning warns that cancelled, failed or inactive rows count too. In a
// ledger, it also warns that entries of every kind count, such as refunds.
func (a *anchor) statusWarning() string {
	var columns []string
	for _, c := range a.table.Columns {
		p := a.words(c.Name)
		status := p.Has(names.Rows().Statuses) || p.Snake() == "state" && c.Categories == 0
		entryKind := names.Rows().Kinds[p.Last()] && names.Tables().Ledgers[a.one.Last()]
		if len(p) <= 2 && (status || entryKind) && a.quantityOf(c) == notQuantity && a.mayUse(a.table, c, policy.Equal) {
			columns = append(columns, c.Name)
		}
	}
	if columns == nil {
		return ""
	}
	return ", with no filter on " + listColumns(columns[:min(len(columns), 3)])
}

// addDistinctPeople counts the different persons behind dated rows: the customers who ordered.
func (a *anchor) addDistinctPeople() {
	if a.time.rank < rankEvent || a.table.People {
		return
	}
	for _, l := range a.parents {
		c := a.table.MatchColumn(l.On[0].Source)
		if l.to.table.People && l.role() == nil && len(l.On) == 1 && l.Where == "" && l.Cardinality != semantic.OneToOne && c != nil && a.mayUse(a.table, c, policy.Count) {
			a.add(proposal{
				name: append(a.nameWords(), "distinct", l.to.Name, "count"), measure: semantic.Measure{Agg: semantic.CountDistinct, Column: c.Name},
				what:  fmt.Sprintf("Number of different %s with at least one %s.", l.to.many, a.one),
				basis: "Counts each " + l.to.one.String() + " once in a period, so periods do not add up.",
			})
			return
		}
	}
}

// addDurations averages the time from a row's start to each later stage.
func (a *anchor) addDurations() {
	times := names.Times()
	start := a.time.column
	if a.time.ref.Owner != a.Name {
		return
	}
	if i := slices.IndexFunc(a.table.Columns, func(c *catalog.Column) bool {
		p := names.TimePhrase(c.Name).Without(times.Generic)
		return len(p) == 1 && times.Starts[p[0]] && a.datesRows(a.node, c)
	}); i >= 0 {
		start = a.table.Columns[i]
	}
	for _, c := range a.table.Columns {
		p := names.TimePhrase(c.Name).Without(times.Generic)
		stage := times.Stages[p.Joined()]
		if stage == "" || c == start || c.Class() != start.Class() || !a.datesRows(a.node, c) {
			continue
		}
		if stage == "end" && !names.TimePhrase(start.Name).Has(times.Starts) {
			continue
		}
		unit := "time"
		if c.Class() == catalog.Date {
			unit = "days"
		}
		from, to := catalog.Spell(start.Name), catalog.Spell(c.Name)
		a.add(proposal{
			name:    slices.Concat(names.Phrase{"avg"}, a.nameWords(), names.Phrase{unit, "to", stage}),
			measure: semantic.Measure{Agg: semantic.Avg, Expression: to + " - " + from},
			what:    fmt.Sprintf("Average %s from %s to %s, over the %s that have both.", unit, from, to, a.many),
			basis:   "By their names, these columns begin and end a stage.",
		})
	}
}
