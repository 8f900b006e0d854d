package query

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/bind"
)

// notes are what a reader of the numbers could otherwise get wrong.
type notes []string

func (n *notes) add(format string, a ...any) { *n = addOnce(*n, fmt.Sprintf(format, a...)) }

func (q *Compiled) notes() []string {
	var n notes
	for _, s := range q.bound.Splits {
		n.add("%s does not add up across values of %s, so it is grouped by that too. Do not add those rows together.", s.By.Name, s.Field.Ref)
	}
	for _, m := range q.bound.Measures {
		q.noteJoins(&n, m)
		q.noteTime(&n, m)
	}
	q.notePartialKeys(&n)
	q.noteOutputFilters(&n)
	cut := q.bound.Calendar.CutBuckets()
	for _, bucket := range cut {
		n.add("time_range covers only part of the %s that begins on %s.", q.bound.Calendar.Grain, bucket)
	}
	if cut != nil && slices.ContainsFunc(q.bound.Readings, func(r bind.Reading) bool { return !r.Window.Back.IsZero() }) {
		n.add("prior() reads a whole %s even there. To compare like with like, leave out time_grain and give prior() a length.", q.bound.Calendar.Grain)
	}
	if q.checked.DropsSmallGroups() {
		n.add("This touches confidential data, so any group of fewer than %d people is left out. A missing group does not mean zero.", q.compiler.Guard.MinGroupSize)
	}
	return n
}

func (q *Compiled) noteJoins(n *notes, m *bind.Measure) {
	if f := q.overlap(m); f != nil && f.Path.ToOne() {
		n.add("No unique index proves that each %s has one %s. If some have several they count once in each group, and the groups do not add up to the total.", m.Anchor.Name, f.Ref)
	} else if f != nil {
		n.add("One %s can count under several values of %s, once in each. The groups overlap, and do not add up to the total: for that, ask without this group.%s",
			m.Anchor.Name, f.Ref, q.finerMetrics(f.Path))
	}
	for _, f := range m.Fields() {
		for _, summit := range f.Path.Summits() {
			n.add("%s is reached through a shared %s: it means any %s of that %[2]s.", f.Ref, summit.Parent().Name, summit.Down.To.Name)
		}
	}
}

// finerMetrics points to sums over the anchor's own children, such as an
// invoice's lines, where a path leads through those and then only to-one.
func (q *Compiled) finerMetrics(path model.Path) string {
	var finer []string
	for _, m := range q.compiler.Model.Metrics.All {
		if m.Anchor == path[0].To && m.Def.Measure.Agg == semantic.Sum && !path[0].ToOne && path[1:].ToOne() && len(finer) < 3 {
			finer = append(finer, m.Name)
		}
	}
	if finer == nil {
		return ""
	}
	return fmt.Sprintf(" For groups that add up, use a metric of %s: %s.", path[0].To.Name, strings.Join(finer, ", "))
}

func (q *Compiled) noteTime(n *notes, m *bind.Measure) {
	if m.Time == nil {
		return
	}
	if m.TimeIsInferred {
		n.add("%s declares no time column, so %s was used. If that is not the time that you mean, give time_dimension.", m.Name, m.Time.Ref)
	}
	if len(q.bound.Measures) > 1 && m.Metric.Time != nil && m.Metric.Time.Column != m.Time.Column {
		n.add("time_dimension holds for every metric, so %s goes by %s, not by its own %s.", m.Name, m.Time.Ref, m.Metric.Time.Ref)
	}
	if q.bound.Calendar.Zone != time.UTC && m.Time.Column.Class() != catalog.TimestampTZ {
		n.add("%s has no time zone, so time_zone does not shift it.", m.Time.Ref)
	}
	if m.Def.Snapshot != nil && q.bound.Calendar.Grain != "" {
		n.add("%s is a snapshot, so do not add it up over time.", m.Name)
	}
	if slices.ContainsFunc(m.Where, func(f model.Filter) bool { return f.Column == m.Time.Column }) &&
		slices.ContainsFunc(q.bound.Readings, func(r bind.Reading) bool { return r.Measure == m && r.Window.InTime() }) {
		n.add("The filter on %s also hides earlier rows from prior(), running() and trailing(). To let them see those, use time_range in its place.", m.Time.Ref)
	}
}

// noteOutputFilters warns of a filter on a metric that may have been meant to pick the rows
// of an entity, and picks rows of the result.
func (q *Compiled) noteOutputFilters(n *notes) {
	for _, f := range q.bound.Having {
		counted := q.bound.OtherAnchor(f.Output)
		if counted == nil && len(q.bound.Groups()) == 0 && q.bound.Calendar.Grain == "" {
			counted = q.bound.Anchor()
		}
		if counted == nil {
			continue
		}
		ungrouped := func(c *catalog.Column) bool {
			return !slices.ContainsFunc(q.bound.Groups(), func(g *model.Field) bool { return g.Column == c })
		}
		if slices.ContainsFunc(counted.Key(), ungrouped) {
			n.add("The filter on %s keeps or drops whole rows of the result. It does not test each %s.", f.Output.Name, counted.Name)
		}
	}
}

// unfinishedNote warns that the present lies within a period of the answer, which will
// look small beside whole ones. It returns "" if it does not.
func (q *Compiled) unfinishedNote(out Outcome) string {
	c := q.bound.Calendar
	now := c.PointAt(out.Time)
	if out.Time.IsZero() || !c.Range().Holds(now) {
		return ""
	}
	if c.Grain == "" {
		if c.Days.Until != nil || slices.ContainsFunc(q.bound.Readings, func(r bind.Reading) bool { return !r.Window.Back.IsZero() }) {
			return "time_range is not over yet, so its numbers are still growing. Do not set them against those of a whole period."
		}
		return ""
	}
	layout := time.DateOnly
	if c.Grain == semantic.Hour {
		layout = time.DateTime
	}
	bucket := c.BucketAt(now).Format(layout)
	if !slices.ContainsFunc(out.Rows[:min(len(out.Rows), q.bound.Limit)], func(row []*string) bool { return row[0] != nil && strings.HasPrefix(*row[0], bucket) }) {
		return ""
	}
	if c.Grain == semantic.Hour {
		return "The current hour is not over, so its numbers are still growing. Do not set them against those of a whole hour."
	}
	return fmt.Sprintf("The %s that begins on %s is not over, so its numbers are still growing. Do not set them against those of a whole %[1]s.", c.Grain, bucket)
}

// notePartialKeys warns of a group that looks like an id and is only part of
// one, as when each tenant numbers its own customers.
func (q *Compiled) notePartialKeys(n *notes) {
	m := q.bound.Measures[0]
	for _, f := range m.Groups {
		key := f.Entity.Key()
		if len(key) < 2 || !slices.Contains(key, f.Column) || !q.compiler.Model.IsOwnKey(f.Entity.Table, f.Column) {
			continue
		}
		for _, c := range key[:slices.Index(key, f.Column)] {
			grouped := slices.ContainsFunc(m.Groups, func(g *model.Field) bool { return g.Column.Name == c.Name })
			if !grouped && !slices.ContainsFunc(m.Where, func(g model.Filter) bool { return g.Column.Name == c.Name }) {
				n.add("%s is only part of a key, so one group may hold several of %s. To tell them apart, group by %s too.",
					f.Ref, f.Entity.Name, semantic.Ref{Owner: f.Ref.Owner, Column: c.Name})
			}
		}
	}
}
