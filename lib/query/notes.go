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
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// notes are what a reader of the numbers could otherwise get wrong.
type notes []string

func (n *notes) add(format string, a ...any) { *n = addOnce(*n, fmt.Sprintf(format, a...)) }

// figures returns the measures that the request asked for.
func (q *Compiled) figures() []*bind.Measure {
	return slices.DeleteFunc(slices.Clone(q.bound.Measures), func(m *bind.Measure) bool { return m.IsCompanion })
}

func (q *Compiled) notes() []string {
	var n notes
	for _, st := range q.bound.Stages {
		for _, s := range st.Splits {
			n.add("%s does not add up across values of %s, so it is grouped by that too. Do not add those rows together.", s.Of, s.By)
		}
	}
	for _, m := range q.figures() {
		q.noteJoins(&n, m)
		q.noteTime(&n, m)
		noteHiddenSplits(&n, m)
	}
	q.noteInferredJoins(&n)
	q.noteOtherPath(&n)
	q.notePartialKeys(&n)
	q.noteResultTests(&n)
	q.noteCutBuckets(&n)
	if _, isQuery := q.request.(request.Query); isQuery {
		q.noteIntent(&n)
	}
	return n
}

// overlap returns a group by which one of a measure's rows can count several times, or nil.
func (q *Compiled) overlap(m *bind.Measure) *model.Field {
	if q.bound.Listing != nil {
		return nil
	}
	several := func(f *model.Field) bool {
		shared := f.Path.Shared(m.At)
		return !f.Path[shared:].Proven() || !m.At[shared:].Reversed().Proven()
	}
	for _, g := range m.View.Groups {
		if i := slices.IndexFunc(model.FieldsIn(g), several); i >= 0 {
			return model.FieldsIn(g)[i]
		}
	}
	if q.bound.Calendar.Grain != "" && several(m.Time) {
		return m.Time
	}
	return nil
}

func (q *Compiled) noteJoins(n *notes, m *bind.Measure) {
	if f := q.overlap(m); f != nil && f.Path.ToOne() && m.At == nil {
		n.add("No unique index proves that each %s has one %s. If some have several they count once in each group, and the groups do not add up to the total.", m.Anchor.Name, f.Ref)
	} else if f != nil {
		n.add("One %s can count under several values of %s, once in each. The groups overlap, and do not add up to the total: for that, ask without this group.%s",
			m.Counted().Name, f.Ref, q.finerMetrics(m, f.Path))
	}
	for _, f := range append(m.Fields(), q.listed()...) {
		for _, summit := range f.Path.Summits() {
			n.add("%s is reached through a shared %s: it means any %s of that %[2]s.", f.Ref, summit.Parent().Name, summit.Down.To.Name)
		}
	}
}

// noteHiddenSplits warns of a filter on a currency, say, that some rows cannot reach.
func noteHiddenSplits(n *notes, m *bind.Measure) {
	for _, f := range m.Splits() {
		i := slices.IndexFunc(f.Path, func(h *model.Hop) bool { return h.To.Where != nil })
		if i >= 0 && (i > 0 || m.Anchor.Where == nil) && slices.ContainsFunc(model.FieldsIn(m.View.Where), f.Is) {
			n.add("A %s whose %s is left out has no %s, so the filter drops it. Group by that to see how much this is.", m.Anchor.Name, f.Path[i].To.Name, f.Ref)
		}
	}
}

// listed returns the fields of a listing.
func (q *Compiled) listed() (fields []*model.Field) {
	for _, e := range q.bound.First().Exprs() {
		fields = append(fields, model.FieldsIn(e)...)
	}
	return fields
}

// finerMetrics points to sums over the anchor's own children, such as an
// invoice's lines, where a path leads through those and then only to-one.
func (q *Compiled) finerMetrics(of *bind.Measure, path model.Path) string {
	var finer []string
	for _, m := range q.compiler.Model.Metrics.All {
		if of.Metric != nil && len(path) > 0 && m.Anchor == path[0].To && m.Def.Measure.Agg == semantic.Sum && !path[0].ToOne && path[1:].ToOne() && len(finer) < 3 {
			finer = append(finer, m.Name)
		}
	}
	if finer == nil {
		return ""
	}
	return fmt.Sprintf(" For groups that add up, use a metric of %s: %s.", path[0].To.Name, strings.Join(finer, ", "))
}

// noteInferredJoins names the joins that neither a constraint nor a person vouches for.
func (q *Compiled) noteInferredJoins(n *notes) {
	var names []string
	for _, j := range q.joins() {
		if j.Def.Inference.IsGuess() {
			names = append(names, j.Name)
		}
	}
	if names != nil {
		n.add("Joins inferred, not declared: %s.", strings.Join(names, ", "))
	}
}

// noteOtherPath names the first path that was chosen where another would have fitted.
func (q *Compiled) noteOtherPath(n *notes) {
	for _, path := range q.bound.Reads.Chosen {
		if slices.ContainsFunc(q.bound.Via, path.Uses) {
			continue
		}
		if taken, other := q.compiler.Model.OtherPath(path); other != nil {
			last, instead := taken[len(taken)-1], other[len(other)-1]
			n.add("%s is reached from %s, by %s; via can choose %s.", last.To.Name, last.From.Name, last.Join.Name, instead.Join.Name)
			return
		}
	}
}

func (q *Compiled) noteTime(n *notes, m *bind.Measure) {
	if m.Time == nil {
		return
	}
	named := q.options().TimeDimension != ""
	switch declared := m.Aggregate.Time; {
	case m.Active != nil && named:
		n.add("%s counts what is active, so time_dimension does not apply to it.", m.Name)
	case m.TimeIsInferred && m.Metric != nil:
		n.add("%s declares no time column, so %s was used. If that is not the time that you mean, give time_dimension.", m.Name, m.Time.Ref)
	case named && len(q.figures()) > 1 && declared != nil && declared.Column != m.Time.Column:
		n.add("time_dimension holds for every metric, so %s goes by %s, not by its own %s.", m.Name, m.Time.Ref, declared.Ref)
	case named || m.Active != nil || declared != nil && len(declared.Path) == 0:
	case q.isCoarserThanFrom(m) && m.Time.Entity != q.bound.From:
		n.add("%s goes by %s, not by the time of %s. For that, give time_dimension.", m.Name, m.Time.Ref, q.bound.From.Name)
	case m.TimeIsInferred && len(m.Time.Path) > 0, len(q.compiler.binder().OtherTimes(m)) > 0:
		n.add("The time of %s is taken from %s. For another, give time_dimension.", m.Anchor.Name, m.Time.Ref)
	}
	if q.bound.Calendar.Zone != time.UTC && m.Time.Column.Class() == catalog.Date && q.options().TimeZone != "" {
		n.add("%s has no time zone, so time_zone does not shift it.", m.Time.Ref)
	}
	if (m.Snapshot != nil || m.Active != nil) && q.bound.Calendar.Grain != "" && len(q.bound.Stages) == 1 {
		n.add("%s is a snapshot, so do not add it up over time.", m.Name)
	}
	if m.HidesSnapshots() {
		n.add("%s is taken before groups and filters, so those on %s only pick among its last rows. For its value on a date use time_range, and for periods time_grain.", m.Name, m.Time.Ref)
	}
	if m.Active == nil && slices.ContainsFunc(model.FieldsIn(m.View.Where), func(f *model.Field) bool { return f.Column == m.Time.Column }) &&
		slices.ContainsFunc(q.bound.Readings, func(r bind.Reading) bool { return r.Measure == m && r.Window.InTime() }) {
		n.add("The filter on %s also hides earlier rows from prior(), running() and trailing(). To let them see those, use time_range in its place.", m.Time.Ref)
	}
}

func (q *Compiled) readsPrior() bool {
	return slices.ContainsFunc(q.bound.Readings, func(r bind.Reading) bool { return !r.Window.Back.IsZero() })
}

func (q *Compiled) noteCutBuckets(n *notes) {
	c := q.bound.Calendar
	cut := c.CutBuckets()
	for _, bucket := range cut {
		n.add("time_range covers only part of the %s that begins on %s.", c.Grain, bucket)
	}
	if cut != nil && q.readsPrior() {
		n.add("prior() reads a whole %s even there. To compare like with like, leave out time_grain and give prior() a length.", c.Grain)
	}
}

// groupedColumns returns those that the first stage groups by.
func (q *Compiled) groupedColumns() (fields []*model.Field) {
	for _, k := range q.bound.First().Keys {
		if f := model.FieldIn(k.Value); f != nil {
			fields = append(fields, f)
		}
	}
	return fields
}

// noteResultTests warns of a filter on a metric that may have been meant to pick the rows
// of an entity, and picks rows of the result.
func (q *Compiled) noteResultTests(n *notes) {
	for _, test := range q.bound.ResultTests() {
		counted := test.Other
		if st := q.bound.First(); counted == nil && len(st.Keys) == 0 && st.Bucket == nil {
			counted = q.bound.Anchor()
		}
		ungrouped := func(c *catalog.Column) bool {
			return !slices.ContainsFunc(q.groupedColumns(), func(g *model.Field) bool { return g.Column == c })
		}
		if counted != nil && slices.ContainsFunc(counted.Key(), ungrouped) {
			n.add("The filter on %s keeps or drops whole rows of the result. It does not test each %s.", test.Name, counted.Name)
		}
	}
}

// notePartialKeys warns of a group that looks like an id and is only part of
// one, as when each tenant numbers its own customers.
func (q *Compiled) notePartialKeys(n *notes) {
	groups := q.groupedColumns()
	named := append(model.FieldsIn(q.bound.Measures[0].View.Where), groups...)
	for _, f := range groups {
		key := f.Entity.Key()
		if len(key) < 2 || !slices.Contains(key, f.Column) || !q.compiler.Model.IsOwnKey(f.Entity.Table, f.Column) {
			continue
		}
		for _, c := range key[:slices.Index(key, f.Column)] {
			if !slices.ContainsFunc(named, func(g *model.Field) bool { return g.Column.Name == c.Name }) {
				n.add("%s is only part of a key, so one group may hold several of %s. To tell them apart, group by %s too.",
					f.Ref, f.Entity.Name, semantic.Ref{Owner: f.Ref.Owner, Column: c.Name})
			}
		}
	}
}

// noteOutcome adds the notes that only running the query can call for.
func (q *Compiled) noteOutcome(env *envelope.Envelope, out Outcome) {
	if out.Unmatched {
		env.Notes = append(env.Notes, "A filter value matches no row. data.near_values lists real values like it; values are case-sensitive.")
	} else if out.OtherCase {
		env.Notes = append(env.Notes, "Text is case-sensitive. data.near_values lists values that would match too in another case, as with ilike.")
	}
	if len(out.Misspelt) > 0 {
		c := out.Misspelt[0]
		note := fmt.Sprintf("The %s %s compares %s with a value that was not found in the data, which has one like it", c.In.Kind, c.In.Name, c.Ref)
		if out.NearValues != nil {
			note += " (see data.near_values)"
		}
		env.Notes = append(env.Notes, note+". If that is a misspelling, these numbers are wrong: say so with them. The operator can check it with sb-doctor.")
		env.Confidence = envelope.Some(envelope.Medium)
	}
	q.noteCells(env, out)
	if note := q.unfinishedNote(out); note != "" {
		env.Notes = append(env.Notes, note)
	}
	if out.RowSecurity {
		env.Degrade(envelope.RowSecurity, "Row security applies to a table behind this answer, so the numbers cover only the rows that its policies let through.")
	}
}

// unfinishedNote warns that the present lies within a period of the answer, which will
// look small beside whole ones. It returns "" if it does not.
func (q *Compiled) unfinishedNote(out Outcome) string {
	c := q.bound.Calendar
	now := c.PointAt(out.Time)
	if out.Time.IsZero() || !c.Range().Holds(now) || q.bound.Listing != nil {
		return ""
	}
	if c.Grain == "" {
		if c.Days.Until != nil || q.readsPrior() {
			return "time_range is not over yet, so its numbers are still growing. Do not compare them with those of a whole period."
		}
		return ""
	}
	layout := time.DateOnly
	if c.Grain == semantic.Hour {
		layout = time.DateTime
	}
	bucket := c.BucketAt(now).Format(layout)
	at := slices.IndexFunc(q.bound.Last().Shown(), func(o *bind.Output) bool { return o.Name == bind.TimeKey })
	if at < 0 || !slices.ContainsFunc(q.page(out.Rows), func(row []*string) bool { return row[at] != nil && strings.HasPrefix(*row[at], bucket) }) {
		return ""
	}
	if c.Grain == semantic.Hour {
		return "The current hour is not over, so its numbers are still growing. Do not compare them with those of a whole hour."
	}
	return fmt.Sprintf("The %s that begins on %s is not over, so its numbers are still growing. Do not compare them with those of a whole %[1]s.", c.Grain, bucket)
}
