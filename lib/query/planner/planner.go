// Package planner is the compiler's third stage. It writes down what a bound query
// means, as plainly as it can: for each measure, start from its anchor, LEFT JOIN all
// that is named, filter, and aggregate the distinct anchor rows of each group. Making
// that fast is left to package rewrite. Begin with [Plan].
package planner

import (
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/bind"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// Plan returns the plan of a query. Its columns are the bucket, the groups, and the
// outputs that are not hidden.
func Plan(q *bind.Query) plan.Query {
	p := &planner{Query: q, columns: map[bind.Reading]*plan.Column{}, periods: &plan.Periods{Bucket: plan.NewColumn(bind.TimeKey, expr.Timestamp)}}
	merge := &plan.Merge{Parts: p.parts(), Matched: plan.NewColumn("matched", expr.Boolean), Calendar: q.Calendar, Periods: p.periods, Fill: q.Fill}
	merge.Keys = plan.Columns(plan.Carry(merge.Parts[0].Keys...))

	result := plan.Query{Columns: plan.Carry(merge.Keys...), Matched: merge.Matched}
	firstGroup := len(merge.Keys) - len(q.Groups())
	if firstGroup > 0 {
		p.bucket = merge.Keys[0]
		result.Columns[0] = plan.Assign(bind.TimeKey, q.Calendar.Shown(p.bucket))
	}
	for _, o := range q.Outputs {
		if !o.Hidden {
			result.Columns = append(result.Columns, plan.Assign(o.Alias, p.read(o.Value)))
		}
	}
	var having []expr.Expr
	for _, f := range q.Having {
		having = append(having, p.read(f.Condition))
	}
	page := &plan.Limit{In: plan.Where(merge, having...), Count: q.Limit, Offset: q.Offset}
	for _, o := range q.Order {
		order := expr.Order{Descending: o.Descending}
		if o.Output != nil {
			order.Expr = p.read(o.Output.Value)
		} else {
			order.Expr = result.Columns[firstGroup+o.Group].Value
		}
		page.Order = append(page.Order, order)
	}
	result.In = page
	return result
}

type planner struct {
	*bind.Query
	periods *plan.Periods
	// anchors has one scan for each entity, so that parts can be seen to read the same rows.
	anchors []*plan.Scan
	// columns and bucket are the merge's.
	columns map[bind.Reading]*plan.Column
	bucket  *plan.Column
}

// read returns an expression over readings in terms of the merge's columns.
func (p *planner) read(e expr.Expr) expr.Expr {
	return expr.Replace(e, func(leaf expr.Expr) expr.Expr {
		r, ok := leaf.(bind.Reading)
		switch {
		case !ok:
			return leaf
		case r.Window.InTime() && p.bucket != nil && !p.Calendar.Days.IsClosed():
			return expr.Case.Of(expr.IsFinite.Of(p.bucket), p.columns[r]) // nothing comes before a time that is NULL or infinite
		}
		return p.columns[r]
	})
}

// A pass is one aggregation of a measure, which serves some readings.
type pass struct {
	measure *bind.Measure
	window  calendar.Window
	// shifts runs parallel to readings. Whole buckets are moved after they are aggregated,
	// which keeps the 31st of a month in its bucket.
	readings []bind.Reading
	shifts   []calendar.Span
}

func (p *planner) parts() []plan.Part {
	c := p.Calendar
	var passes []*pass
	for _, r := range p.Readings {
		w, shift := r.Window, calendar.Span{}
		if c.Grain != "" && !c.Slides(w) {
			w.Back, shift = calendar.Span{}, w.Back
		}
		i := slices.IndexFunc(passes, func(s *pass) bool { return s.measure == r.Measure && s.window == w && c.ReadsOnce(shift) })
		if i < 0 {
			i, passes = len(passes), append(passes, &pass{measure: r.Measure, window: w})
		}
		passes[i].readings, passes[i].shifts = append(passes[i].readings, r), append(passes[i].shifts, shift)
	}
	// An open range ends where the rows do, also for a measure that is only read through windows.
	for _, m := range p.Measures {
		if c.Grain != "" && !c.Days.IsClosed() && !slices.Contains(p.Readings, bind.Reading{Measure: m}) {
			passes = append(passes, &pass{measure: m, window: calendar.Window{Total: true}, shifts: []calendar.Span{{}}})
		}
	}
	parts := make([]plan.Part, len(passes))
	for i, s := range passes {
		parts[i] = p.part(s)
	}
	return parts
}

func (p *planner) part(s *pass) plan.Part {
	m := s.measure
	joined := plan.Joined{Anchor: p.anchor(m.Anchor)}
	joined.Rows = joined.Anchor
	part := plan.Part{Name: readingName(m, s.window), SetsEnds: s.readings == nil || slices.Contains(s.readings, bind.Reading{Measure: m})}

	var groups []plan.Assignment
	if bucket := p.keepTime(&joined, s); bucket != nil {
		groups = append(groups, plan.Assign(bind.TimeKey, bucket))
	}
	part.Keys = plan.Columns(groups)
	for i, f := range m.Groups {
		if s.window.Total {
			part.Keys = append(part.Keys, nil)
			continue
		}
		group := plan.Assign(bind.GroupKey(i), expr.Comparable(joined.Place(f)))
		groups, part.Keys = append(groups, group), append(part.Keys, group.Column)
	}
	where := joined.Place(expr.AllOf(model.Conditions(slices.Concat(m.Where, m.Filters))...))
	joined.Rows = plan.Where(joined.Rows, where)

	var measures []plan.Assignment
	if s.readings == nil {
		part.Name = m.Name + "_dates"
	} else {
		measures = append(measures, plan.Assign(part.Name, joined.Place(m.Measure)))
	}
	for i, r := range s.readings {
		p.columns[r] = plan.NewColumn(readingName(m, r.Window), r.Type())
		part.Values = append(part.Values, plan.Value{
			Column: p.columns[r], From: measures[0].Column, Default: m.Measure.OfNoRows(), Shift: s.shifts[i], Metric: m.Name, Window: r.Window,
		})
	}
	part.In = plan.Measure(joined, groups, measures)
	return part
}

func (p *planner) anchor(e *model.Entity) *plan.Scan {
	if i := slices.IndexFunc(p.anchors, func(s *plan.Scan) bool { return s.Entity == e }); i >= 0 {
		return p.anchors[i]
	}
	p.anchors = append(p.anchors, plan.NewScan(e))
	return p.anchors[len(p.anchors)-1]
}

// keepTime keeps the rows that a pass needs by their time, and returns their bucket, or nil
// if there is no grain. For a snapshot, that is each series' last or first row in a bucket.
func (p *planner) keepTime(joined *plan.Joined, s *pass) (bucket expr.Expr) {
	c, m := p.Calendar, s.measure
	if m.Time == nil {
		return nil
	}
	time := joined.Place(m.Time)
	joined.Rows = plan.Where(joined.Rows, c.Within(time, c.Rows(s.window, s.shifts))...)
	if c.Slides(s.window) {
		bucket = p.periods.Bucket
		joined.Rows = &plan.Slide{In: joined.Rows, Periods: p.periods, Bucket: p.periods.Bucket, Cell: c.Bucket(c.Cell(s.window), time), Calendar: c, Window: s.window}
	} else if c.Grain != "" {
		bucket = c.Bucket(c.Grain, time)
	}
	if m.Def.Snapshot == nil {
		return bucket
	}
	latest := !m.Def.Snapshot.First
	first := &plan.First{In: joined.Rows, Order: []expr.Order{{Expr: time, Descending: latest}}}
	for _, column := range m.Per {
		first.Per = append(first.Per, expr.Comparable(joined.Anchor.Column(column)))
	}
	if bucket != nil {
		first.Per = append(first.Per, bucket)
	}
	for _, column := range m.Anchor.Key() {
		first.TieBreak = append(first.TieBreak, expr.Order{Expr: expr.Comparable(joined.Anchor.Column(column)), Descending: latest})
	}
	joined.Rows = first
	return bucket
}

// readingName is a name for a reader of the SQL: revenue_prior.
func readingName(m *bind.Measure, w calendar.Window) string {
	words := []string{m.Name}
	if w.Kind != "" {
		words = append(words, string(w.Kind))
	}
	if !w.Back.IsZero() {
		words = append(words, string(semantic.Prior))
	}
	if w.Total {
		words = append(words, string(semantic.Total))
	}
	return strings.Join(words, "_")
}
