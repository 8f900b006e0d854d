package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// A proposal is a metric before it is named.
type proposal struct {
	*anchor
	// choices are its names, from the best. One that finds none free is dropped, unless it is needed.
	choices  []string
	isNeeded bool
	// claim says how good its right to the first choice is.
	claim   int
	measure semantic.Measure
	// of is the figure that gives it its unit and its splits, or nil.
	of    *figure
	level *level
	// what begins the description. basis is the comment that says why it is suggested.
	what, basis string
}

func (a *anchor) propose() []proposal {
	return slices.Concat(a.proposeSales(), a.proposeFigures(), a.proposeCounts())
}

// sum begins the proposal of a figure's sum.
func (a *anchor) sum(f *figure, choices ...string) proposal {
	return proposal{
		anchor: a, choices: choices, of: f, measure: semantic.Measure{Agg: semantic.Sum, Column: f.Name},
		what: joinPresent(" ", fmt.Sprintf("Sum of %s over %s.", catalog.Spell(f.Name), a.many), columnDescription(f.Column)),
	}
}

// proposeFigures takes the levels, which agents may not sum for themselves, and the columns that
// bear the name of a business's figure.
func (a *anchor) proposeFigures() (proposals []proposal) {
	for _, f := range a.figures {
		name := a.words(f.Name).Without(names.Units().Currencies, names.Quantities().Levels)
		if len(name) == 0 || a.guard.Decide(f.Column, policy.Sum) == policy.Deny {
			continue
		}
		switch {
		case f.level != nil:
			proposals = append(proposals, a.proposeLevel(f, name))
		case f.noSum == "" && f.kind == amount && names.Quantities().Figures[name.Last()] && a.time.rank >= rankEvent:
			p := a.sum(f, name.Snake())
			p.claim, p.basis = claimByName, "The column is named like a common business figure."
			proposals = append(proposals, p)
		}
	}
	return proposals
}

func (a *anchor) proposeLevel(f *figure, name names.Phrase) proposal {
	spelled := catalog.Spell(f.Name)
	p := a.sum(f, a.nounWithoutPeriod().Then(name...).Snake(), a.nameWords().Then(a.words(f.Name)...).Snake())
	if len(name) > 1 || names.Quantities().RecurringFigures[name[0]] || name[0] == "headcount" {
		p.choices = slices.Insert(p.choices, 0, name.Snake())
	}
	p.level, p.isNeeded, p.basis = f.level, true, "By its name, "+spelled+" is a level, which does not add up over time."
	switch s := f.level.snapshot; {
	case s != nil && s.First:
		p.what = fmt.Sprintf("Sum of %s on the first date in each period%s.", spelled, forEach(s.Per))
		p.choices = []string{"opening_" + p.choices[0], p.choices[len(p.choices)-1]}
	case s != nil:
		p.what = fmt.Sprintf("Sum of %s on the last date in each period%s.", spelled, forEach(s.Per))
	case f.level.active != nil:
		p.what = fmt.Sprintf("Sum of %s over the %s that are running now, or at the end of each period.", spelled, a.many)
	default:
		p.basis = "The table keeps old versions of its rows."
	}
	return p
}

func forEach(columns []string) string {
	if len(columns) == 0 {
		return ""
	}
	return ", for each " + listColumns(columns)
}

// proposeCounts takes only those that a count of rows would get wrong.
func (a *anchor) proposeCounts() (proposals []proposal) {
	tables := names.Tables()
	noun := a.one.Without(tables.Terms, tables.Histories)
	if f := a.tally(); f != nil {
		p := a.sum(f, a.nameWords().Then("count").Snake())
		p.basis = "Each row holds a count."
		return []proposal{p}
	}
	count := func(name names.Phrase, l *level, what, basis string) {
		if c := a.countedColumn(); c != nil {
			proposals = append(proposals, proposal{
				anchor: a, choices: []string{name.Snake()}, level: l, measure: semantic.Measure{Agg: semantic.Count, Column: c.Name}, what: what, basis: basis,
			})
		}
	}
	const bySpan = "By their names, two columns say when a row begins and ends."
	switch {
	case a.span != nil && tables.Recurring[noun.Last()]:
		count(names.Phrase{"active"}.Then(noun.Plural()...), &level{active: &a.span.Active},
			fmt.Sprintf("Number of %s that are running now, or at the end of each period.", noun.Plural()), bySpan)
	case a.span != nil && tables.Staff[noun.Last()]:
		count(names.Phrase{"headcount"}, &level{active: &a.span.Active},
			fmt.Sprintf("Number of %s who have joined and not left, now or at the end of each period.", noun.Plural()), bySpan)
	case a.versions != nil && a.versions.current.Op != "":
		count(a.nameWords().Then("count"), nil, "Number of "+a.many.String()+".", "The table keeps old versions of its rows.")
	}
	return append(proposals, a.proposeDocumentCounts()...)
}

// countedColumn returns a column that every row has, or nil.
func (a *anchor) countedColumn() *catalog.Column {
	var columns []*catalog.Column
	for _, name := range a.Identity {
		columns = append(columns, a.table.MatchColumn(name))
	}
	columns = append(columns, a.table.Columns...)
	i := slices.IndexFunc(columns, func(c *catalog.Column) bool {
		return c != nil && (!c.Nullable || c.Profile != nil && c.Profile.Nulls == 0 || slices.Contains(a.Identity, c.Name)) && a.mayUse(a.table, c, policy.Count)
	})
	if i < 0 {
		return nil
	}
	return columns[i]
}

// addMetrics names the proposals. A name that several want goes to the best claim, and then to a
// table before a view or a copy, and to the larger.
func (b *builder) addMetrics(proposals []proposal) {
	standing := func(p proposal) int {
		isCopy := names.PhraseOf(p.table.Schema + "_" + p.table.Name).Has(names.Tables().Copies)
		return 4*btoi(!isCopy) + 2*btoi(p.time.column != nil) + btoi(!p.table.IsView())
	}
	slices.SortStableFunc(proposals, func(p, q proposal) int {
		return cmp.Or(standing(q)-standing(p), q.claim-p.claim, cmp.Compare(q.table.Rows(), p.table.Rows()))
	})
	added := map[string]bool{}
	for _, p := range proposals {
		subject := fmt.Sprintf("%s(%s%s) of %s", p.measure.Agg, p.measure.Column, p.measure.Expression, p.table.Relation)
		if added[subject] || !b.mayDraft(p.table, subject) || p.exists() || p.sumsWhatDoesNotAdd() {
			continue
		}
		isFree := func(name string) bool { return !b.metrics[makeValidName(name, "")] }
		if b.past.names[subject] != "" || p.isNeeded || slices.ContainsFunc(p.choices, isFree) {
			added[subject] = true
			p.add(b.name(defs.Metric, subject, p.choices...), subject)
		}
	}
}

// exists reports whether the operator already has the metric, under any name, or has made something
// else of its name.
func (p proposal) exists() bool {
	return slices.ContainsFunc(p.existingMetrics[strings.ToLower(p.Name)], func(old *semantic.Metric) bool {
		isSame := old.Measure == p.measure || p.measure.Agg == semantic.Count && old.Measure.Agg == semantic.Count
		isOfOtherRows := old.Origin == semantic.DBTImport && (old.Filters != nil || old.Where != "") || old.Active == nil && p.level != nil && p.level.active != nil
		return strings.EqualFold(old.Name, p.choices[0]) || isSame && !isOfOtherRows
	})
}

func (p proposal) sumsWhatDoesNotAdd() bool {
	additive := p.declared(p.measure.Column).Additive
	return p.measure.Agg == semantic.Sum && p.level == nil && additive != nil && !*additive
}

// add drafts the metric. It says itself what its entity, if that is the operator's, does not.
func (p proposal) add(name, subject string) {
	m := &semantic.Metric{Entity: p.Name, Measure: p.measure}
	var scope string
	if p.level != nil {
		m.Snapshot, m.Active = p.level.snapshot, p.level.active
	}
	if p.versions != nil && m.Active == nil { // facts refer to old versions, so the entity has to keep them
		m.Filters, scope = []semantic.Filter{p.versions.current}, "Only the latest version of each counts."
	}
	if p.Time == "" && m.Active == nil {
		m.TimeDimension = p.time.ref
	}
	if l := p.document; p.Where == "" && p.liveDocumentTest() != "" {
		m.Filters = append(m.Filters, semantic.Filter{Column: l.ref(l.On[0].Target), Op: semantic.NotNull})
	}
	if p.of != nil && p.declared(p.of.Name).SplitBy == nil {
		m.SplitBy = p.of.split.columns
	}
	if p.of != nil && (p.measure.Column == "" || p.declared(p.of.Name).Unit == "") {
		m.Unit = p.unit(p.of.Column)
	}
	if m.Active == nil {
		scope = joinPresent(" ", scope, p.statusWarning())
	}
	m.Header = header(name, semantic.FromNames, p.what, scope)
	p.record(defs.Metric, m.Header, subject, p.basis)
	p.Definitions.Metrics = append(p.Definitions.Metrics, m)
	p.reviewMetric(m)
}

// statusWarning warns that cancelled, failed or inactive rows count too, in words that stay true once a filter is added.
func (a *anchor) statusWarning() string {
	var columns []string
	for _, c := range a.statuses[:min(len(a.statuses), 3)] {
		columns = append(columns, c.Name)
	}
	if columns == nil {
		return ""
	}
	return "Rows count whatever their " + listColumns(columns) + ", unless its where says otherwise."
}
