package suggest

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// A Decision is something that a draft had to settle, and that the operator may know better.
type Decision struct {
	Question, Evidence string
	// File is the path, under the folder, of the file to change. Edit says how. With no Edit, the
	// file is to be moved out of suggested/.
	File, Edit string
	// OtherFiles take the same edit.
	OtherFiles []string
	// Retag, unless it is nil, stands in place of all three.
	Retag *policy.Retag

	topic topic
	// about is the definition with which it came up.
	about  defs.ID
	weight float64
	status *openStatus
}

// The topics of decisions, from the one whose mistakes cost most.
type topic int

const (
	openText topic = iota
	unfilteredSum
	weaklySettledJoin
	unsettledJoin
	doubtfulMeaning
	smallMatter
	topics
)

// These keep a review from being padded.
const maxSmallMatters, maxWeakJoins = 3, 5

// decide notes a decision. A larger table's weighs more.
func (a *anchor) decide(d Decision) {
	d.about = cmp.Or(d.about, a.id())
	d.File = cmp.Or(d.File, d.about.Path())
	d.weight = cmp.Or(d.weight, 1) * math.Log(float64(a.table.Rows()+2))
	a.decisions = append(a.decisions, &d)
}

// Review returns at most limit decisions about the files that were just created, the weightiest of each
// topic, and how many more there are.
func (d *Draft) Review(r Report, limit int) (chosen []*Decision, more int) {
	created := text.Set{}
	for _, path := range r.Created {
		created[path] = true
	}
	var queues [topics][]*Decision
	isOld := func(c *Decision) bool {
		return !created[c.about.Path()] && !created[filepath.Join(defs.SuggestedDir, c.about.Path())]
	}
	for _, c := range mergeStatuses(slices.DeleteFunc(slices.Concat(d.decisions, d.joinDecisions()), isOld)) {
		queues[c.topic], more = append(queues[c.topic], c), more+1
	}
	for _, queue := range queues {
		slices.SortStableFunc(queue, func(x, y *Decision) int { return cmp.Compare(y.weight, x.weight) })
	}
	queues[smallMatter] = queues[smallMatter][:min(len(queues[smallMatter]), maxSmallMatters)]
	queues[weaklySettledJoin] = queues[weaklySettledJoin][:min(len(queues[weaklySettledJoin]), maxWeakJoins)]
	for turn := range limit {
		for _, queue := range queues {
			if turn < len(queue) && len(chosen) < limit {
				chosen = append(chosen, queue[turn])
			}
		}
	}
	slices.SortStableFunc(chosen, func(x, y *Decision) int { return int(x.topic - y.topic) })
	return chosen, more - len(chosen)
}

// mergeStatuses asks once about each status, for all the metrics that rest on it: they must agree.
func mergeStatuses(decisions []*Decision) (merged []*Decision) {
	first, metrics := map[semantic.Ref]*Decision{}, map[semantic.Ref][]string{}
	for _, c := range decisions {
		if c.status == nil {
			merged = append(merged, c)
			continue
		}
		ref := c.status.ref
		if first[ref] == nil {
			first[ref] = new(*c)
			merged = append(merged, first[ref])
		} else {
			first[ref].OtherFiles, first[ref].weight = append(first[ref].OtherFiles, c.File), max(first[ref].weight, c.weight)
		}
		metrics[ref] = append(metrics[ref], c.about.Name)
		first[ref].Question = fmt.Sprintf("Should %s count every %s?", listInProse(metrics[ref]), ref)
	}
	return merged
}

func (d *Draft) joinDecisions() (all []*Decision) {
	for _, w := range d.weak {
		id := defs.ID{Kind: defs.Join, Name: w.def.Name}
		all = append(all, &Decision{
			topic: weaklySettledJoin, about: id, File: id.Path(), weight: float64(w.evidence.From.Rows()),
			Question: fmt.Sprintf("Does %s.%s refer to %s? The join is served.", w.def.Source, listColumns(sourceColumns(w.def)), w.def.Target),
			Evidence: joinPresent(" ", w.evidence.Fit.String(), w.evidence.Weakness),
			Edit:     "check the join, and delete the file if it is false",
		})
	}
	for _, j := range d.Guesses {
		id := defs.ID{Kind: defs.Join, Name: j.Name}
		all = append(all, &Decision{
			topic: unsettledJoin, about: id, File: filepath.Join(defs.SuggestedDir, id.Path()),
			Question: fmt.Sprintf("Does %s.%s refer to %s? The join is not served.", j.Source, listColumns(sourceColumns(j)), j.Target),
			Evidence: d.Evidence(j),
		})
	}
	return all
}

// reviewOpenText asks about the open columns beside people whose values are no short list.
func (a *anchor) reviewOpenText() {
	for _, o := range a.guard.OpenTexts(a.table) {
		if o.IsLikely() {
			a.decide(Decision{
				topic: openText, weight: o.Weight,
				Question: fmt.Sprintf("Could %s say who someone is? Agents can read it.", o.ID()),
				Evidence: o.Evidence(), Retag: &policy.Retag{Column: o.ID(), Sensitivity: catalog.PII},
			})
		}
	}
}

func (a *anchor) reviewJSONKey(id catalog.ColumnID, document *catalog.Column, k *catalog.JSONKey) {
	a.decide(Decision{
		topic:    smallMatter,
		Question: fmt.Sprintf("May agents read %s? It is as guarded as %s.", id, catalog.Spell(document.Name)),
		Evidence: fmt.Sprintf("Its own %s show nothing personal.", text.Count(k.Profile.Filled(), "sampled value")),
		File:     defs.PolicyFile, Edit: "under column_overrides, add  " + policy.OverrideLine(id, catalog.Internal, 0),
	})
}

// reviewTime asks about a table that has several times, where none stood out.
func (a *anchor) reviewTime() {
	var times []string
	for _, c := range a.table.Columns {
		if a.datesRows(a.node, c) && timeRank(a.node, c) > rankUnfit {
			times = append(times, c.Name)
		}
	}
	if a.time.column == nil && len(times) > 1 {
		a.decide(Decision{
			topic:    smallMatter,
			Question: fmt.Sprintf("Which column is the date of %s? Until you say, agents must choose.", a.many),
			Evidence: "By their names, none of " + listColumns(times) + " stands out.",
			Edit:     "add  time: " + catalog.Spell(times[0]),
		})
	}
}

func (a *anchor) reviewLevel(f *figure) {
	a.decide(Decision{
		topic: doubtfulMeaning, weight: 0.5,
		Question: fmt.Sprintf("Does %s.%s add up over time? Agents may sum it.", a.Name, catalog.Spell(f.Name)),
		Evidence: "The table has a row for each period, and the name does not say whether this is a level, like a balance.",
		Edit:     fmt.Sprintf("if it is a level, give %s  additive: false", catalog.Spell(f.Name)),
	})
}

// reviewHiddenCurrency asks once for each entity.
func (a *anchor) reviewHiddenCurrency(f *figure) {
	n := f.split.hiddenBy
	if n == nil || slices.ContainsFunc(a.figures[:slices.Index(a.figures, f)], func(g *figure) bool { return g.split.hiddenBy != nil }) {
		return
	}
	a.decide(Decision{
		topic: unfilteredSum, weight: 3, File: n.id().Path(),
		Question: fmt.Sprintf("Should deleted %s count? Until they do, %s.%s cannot be summed.", n.many, a.Name, catalog.Spell(f.Name)),
		Evidence: fmt.Sprintf("The %s of a deleted %s have no currency.", a.many, n.one),
		Edit:     "if so, take out the filter on deleted rows",
	})
}

// reviewSplit asks once for each entity.
func (a *anchor) reviewSplit(f *figure) {
	at := f.split.doubtful
	if at == nil || slices.ContainsFunc(a.figures[:slices.Index(a.figures, f)], func(g *figure) bool { return g.split.doubtful != nil }) {
		return
	}
	d := Decision{
		topic:    doubtfulMeaning,
		Question: fmt.Sprintf("Is %s.%s in the currency of %s? Its sums are split by that.", a.Name, catalog.Spell(f.Name), at.ref),
		Evidence: fmt.Sprintf("Its own row names no currency, and that column has %d.", a.profileOf(at.column).Distinct),
		Edit:     fmt.Sprintf("if not, take %s out of each split_by", at.ref),
	}
	switch at.kind {
	case byVersion:
		d.Question = fmt.Sprintf("Does each %s replace the earlier %s? Its sums are split by that.", at.ref, catalog.Spell(f.Name))
		d.Evidence = "That column seems to tell apart the versions of a plan."
	case bySide:
		d.Question = fmt.Sprintf("Does %s change the meaning of %s? Its sums are split by that.", at.ref, catalog.Spell(f.Name))
		d.Evidence = "That column seems to tell apart such things as debits and credits."
	}
	a.decide(d)
}

// reviewMetric asks which rows count, and what an end means. A status is today's, so a filter on it
// would take the rows that have ended out of the periods in which they were active.
func (p proposal) reviewMetric(m *semantic.Metric) {
	id := defs.ID{Kind: defs.Metric, Name: m.Name}
	if m.Active != nil {
		p.reviewEnd(id, m)
	} else if len(p.statuses) > 0 {
		p.reviewStatus(id, p.node, p.statuses[0])
	} else if l := p.document; l != nil {
		document := &anchor{builder: p.builder, node: l.to}
		if i := slices.IndexFunc(l.to.table.Columns, document.isStatus); i >= 0 {
			p.reviewStatus(id, l.to, l.to.table.Columns[i])
		}
	}
}

func (p proposal) reviewEnd(id defs.ID, m *semantic.Metric) {
	if p.table.Column(m.Active.To).Class() == catalog.Date {
		to := catalog.Spell(m.Active.To)
		p.decide(Decision{
			topic: doubtfulMeaning, about: id,
			Question: fmt.Sprintf("Is %s.%s the first day that does not count? %s takes it so.", p.Name, to, m.Name),
			Evidence: "It is a date, and could be the last day that does.",
			Edit:     fmt.Sprintf("if so, give the entity a column with  expr: %s + 1  and name that in active", to),
		})
	}
}

func (p proposal) reviewStatus(metric defs.ID, n *node, c *catalog.Column) {
	s := &openStatus{entity: n.Name, column: c, ref: semantic.Ref{Owner: n.Name, Column: c.Name}}
	d := Decision{
		topic: unfilteredSum, about: metric, status: s,
		Evidence: "It has no filter, so any cancelled or failed rows are in it.",
		Edit:     fmt.Sprintf("add  where: %s in (…)", s.ref),
	}
	if words := n.words(c.Name); c.Class() == catalog.Boolean && words.Has(names.Rows().Undone) {
		d.Edit = fmt.Sprintf("add  where: %s is not true", s.ref)
	} else if c.Class() == catalog.Boolean {
		d.Edit = fmt.Sprintf("add  where: %s", s.ref)
	}
	if strings.Contains(metric.Name, "revenue") {
		d.weight = 2
	}
	p.decide(d)
}
