package query

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
)

// notes are what a reader of the numbers could otherwise get wrong.
type notes []string

func (n *notes) add(format string, a ...any) { *n = addOnce(*n, fmt.Sprintf(format, a...)) }

func (p *Plan) notes() []string {
	var n notes
	for _, g := range p.added {
		n.add("%s does not add up across values of %s, so it is grouped by that too. Do not add those rows together.", g.by.Name, g.split.Ref)
	}
	for _, m := range p.metrics {
		p.noteJoins(&n, m)
		p.noteTime(&n, m)
	}
	p.notePartialKeys(&n)
	cut := p.calendar.cutBuckets()
	for _, bucket := range cut {
		n.add("time_range covers only part of the %s that begins on %s.", p.calendar.grain, bucket)
	}
	if cut != nil && slices.ContainsFunc(p.readings, func(r reading) bool { return !r.window.back.isZero() }) {
		n.add("prior() reads a whole %s even there. To compare like with like, leave out time_grain and give prior() a length.", p.calendar.grain)
	}
	if p.smallGroups {
		n.add("This touches confidential data, so any group of fewer than %d people is left out. A missing group does not mean zero.", p.Guard.MinGroupSize)
	}
	return n
}

func (p *Plan) noteJoins(n *notes, m *measured) {
	if f := p.overlap(m); f != nil && f.Path.ToOne() {
		n.add("No unique index proves that each %s has one %s. If some have several they count once in each group, and the groups do not add up to the total.", m.Anchor.Name, f.Ref)
	} else if f != nil {
		n.add("One %s can count under several values of %s, once in each. The groups overlap, and do not add up to the total: for that, ask without this group.%s",
			m.Anchor.Name, f.Ref, p.finerMetrics(f.Path))
	}
	for _, f := range m.fields() {
		for _, summit := range f.Path.Summits() {
			n.add("%s is reached through a shared %s: it means any %s of that %[2]s.", f.Ref, summit.Parent().Name, summit.Down.To.Name)
		}
	}
}

// finerMetrics points to sums over the anchor's own children, such as an
// invoice's lines, where a path leads through those and then only to-one.
func (p *Plan) finerMetrics(path model.Path) string {
	var finer []string
	for _, m := range p.Model.Metrics.All {
		if m.Anchor == path[0].To && m.Def.Measure.Agg == semantic.Sum && !path[0].ToOne && path[1:].ToOne() && len(finer) < 3 {
			finer = append(finer, m.Name)
		}
	}
	if finer == nil {
		return ""
	}
	return fmt.Sprintf(" For groups that add up, use a metric of %s: %s.", path[0].To.Name, strings.Join(finer, ", "))
}

func (p *Plan) noteTime(n *notes, m *measured) {
	if m.time == nil {
		return
	}
	if m.inferred {
		n.add("%s declares no time column, so %s was used. If that is not the time that you mean, give time_dimension.", m.Name, m.time.Ref)
	}
	if len(p.metrics) > 1 && m.Time != nil && m.Time.Column != m.time.Column {
		n.add("time_dimension holds for every metric, so %s goes by %s, not by its own %s.", m.Name, m.time.Ref, m.Time.Ref)
	}
	if p.calendar.zone != time.UTC && m.time.Column.Class() != catalog.TimestampTZ {
		n.add("%s has no time zone, so time_zone does not shift it.", m.time.Ref)
	}
	if m.Def.Snapshot != nil && p.calendar.grain != "" {
		n.add("%s is a snapshot, so do not add it up over time.", m.Name)
	}
	if slices.ContainsFunc(m.filters, func(f model.Field) bool { return f.Column == m.time.Column }) &&
		slices.ContainsFunc(p.readings, func(r reading) bool { return r.metric == m && r.window.inTime() }) {
		n.add("The filter on %s also hides earlier rows from prior(), running() and trailing(). To let them see those, use time_range in its place.", m.time.Ref)
	}
}

// notePartialKeys warns of a group that looks like an id and is only part of
// one, as when each tenant numbers its own customers.
func (p *Plan) notePartialKeys(n *notes) {
	m := p.metrics[0]
	for _, f := range m.groups {
		key := f.Entity.Key()
		if len(key) < 2 || !slices.Contains(key, f.Column) || !p.Model.IsOwnKey(f.Entity.Table, f.Column) {
			continue
		}
		for _, c := range key[:slices.Index(key, f.Column)] {
			if !slices.ContainsFunc(slices.Concat(m.groups, m.filters), func(g model.Field) bool { return g.Column.Name == c.Name }) {
				n.add("%s is only part of a key, so one group may hold several of %s. To tell them apart, group by %s too.",
					f.Ref, f.Entity.Name, semantic.Ref{Owner: f.Ref.Owner, Column: c.Name})
			}
		}
	}
}
