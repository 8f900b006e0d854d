package planner

import (
	"cmp"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/bind"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// merge aggregates each measure alone, and sets the results side by side.
func (p *planner) merge() {
	st := p.First()
	p.periods, p.matched = &plan.Periods{Bucket: plan.NewColumn(bind.TimeKey, expr.Timestamp)}, plan.NewColumn("matched", expr.Boolean)
	merge := &plan.Merge{Matched: p.matched, Calendar: p.Calendar, Periods: p.periods, Fill: p.Fill}
	for _, s := range p.passes() {
		merge.Parts = append(merge.Parts, p.part(s))
	}
	merge.Keys = plan.Columns(plan.Carry(merge.Parts[0].Keys...))
	keys := plan.Exprs(merge.Keys...)
	if p.hasPoolKey() {
		p.pooled, keys = merge.Keys[len(keys)-1], keys[:len(keys)-1]
		p.order = expr.Ascending(p.pooled)
	}
	if st.Bucket != nil {
		keys[0] = p.Calendar.Shown(keys[0])
		p.leaves[st.Bucket] = keys[0]
	}
	for i, k := range st.Keys {
		p.leaves[k] = keys[len(keys)-len(st.Keys)+i]
	}
	p.rows, p.order = merge, append(p.order, expr.Ascending(keys...)...)
	p.finishCells()
	for _, r := range p.Readings {
		if r.Window.InTime() && st.Bucket != nil && !p.Calendar.Days.IsClosed() {
			p.leaves[r] = expr.If(expr.IsFinite.Of(merge.Keys[0]), p.leaves[r]) // nothing comes before a time that is NULL or infinite
		}
	}
}

// A pass is one aggregation of a measure, which serves some readings.
type pass struct {
	measure *bind.Measure
	window  calendar.Window
	// shifts runs parallel to readings. Whole buckets are moved after they are aggregated,
	// which keeps the 31st of a month in its bucket.
	readings []bind.Reading
	shifts   []calendar.Span
	// dated is set on a pass that has no readings. It only finds the buckets of that time.
	dated expr.Expr
}

// slides reports whether a row of a measure may count towards several buckets of a window.
func (p *planner) slides(m *bind.Measure, w calendar.Window) bool {
	return p.Calendar.Slides(w) || p.Calendar.Grain != "" && (m.Active != nil || m.Time == nil)
}

func (p *planner) passes() []*pass {
	c := p.Calendar
	var passes []*pass
	for _, r := range p.Readings {
		w, shift := r.Window, calendar.Span{}
		if c.Grain != "" && !p.slides(r.Measure, w) {
			w.Back, shift = calendar.Span{}, w.Back
		}
		i := slices.IndexFunc(passes, func(s *pass) bool { return s.measure == r.Measure && s.window == w && c.ReadsOnce(shift) })
		if i < 0 {
			i, passes = len(passes), append(passes, &pass{measure: r.Measure, window: w})
		}
		passes[i].readings, passes[i].shifts = append(passes[i].readings, r), append(passes[i].shifts, shift)
	}
	for _, m := range p.Measures {
		for _, time := range p.ends(m) {
			passes = append(passes, &pass{measure: m, window: calendar.Window{Total: true}, shifts: []calendar.Span{{}}, dated: time})
		}
	}
	return passes
}

// ends returns the times of a measure's rows that say where an open range ends, unless its
// readings do. What is active is so from when it begins, until it ends or else until now.
func (p *planner) ends(m *bind.Measure) (times []expr.Expr) {
	c := p.Calendar
	if c.Grain == "" || c.Days.IsClosed() || m.Time == nil || m.Active == nil && slices.Contains(p.Readings, bind.Reading{Measure: m}) {
		return nil
	}
	if m.Active == nil {
		return []expr.Expr{p.model.Value(p.planned(m).Time)}
	}
	if c.Days.Until != nil {
		return []expr.Expr{p.model.Value(m.Active.From)}
	}
	untilNow := func(f *model.Field) expr.Expr {
		time := p.model.Value(f)
		return expr.Least.Of(time, c.As(time.Type().Class, expr.Now.Of()))
	}
	if c.Days.From == nil {
		hasBegun := expr.IsFinite.Of(p.model.Value(m.Active.From)) // least would take a NULL for now
		times = append(times, expr.Case.Of(hasBegun, untilNow(m.Active.From)))
	}
	return append(times, untilNow(m.Active.To))
}

// planned returns a measure as it is to be computed: from cells, if it needs those.
func (p *planner) planned(m *bind.Measure) *bind.Measure {
	if reading := p.cells.Of(m); reading != nil {
		return reading.Measure
	}
	return m
}

func (p *planner) part(s *pass) plan.Part {
	asked, m, fromCells := s.measure, p.planned(s.measure), p.cells.Of(s.measure)
	var joined plan.Joined
	var ofNoRows expr.Expr
	calls, valueOf := []*expr.Call{m.Call}, func(results []expr.Expr) expr.Expr { return results[0] }
	if fromCells != nil {
		joined, calls, valueOf = plan.From(fromCells.Table.Scan), fromCells.Sums, fromCells.Value
	} else {
		joined, ofNoRows = plan.From(p.anchor(m.Anchor)), m.Call.OfNoRows()
	}
	part := plan.Part{Name: readingName(asked, s.window), SetsEnds: s.dated != nil || !p.slides(m, s.window) && slices.Contains(s.readings, bind.Reading{Measure: asked})}
	var groups, measures []plan.Assignment
	if bucket := p.keepTime(&joined, m, s); bucket != nil {
		groups = append(groups, plan.Assign(bind.TimeKey, bucket))
	}
	part.Keys = plan.Columns(groups)
	for i, g := range m.View.Groups {
		if !s.window.Keeps(i) {
			part.Keys = append(part.Keys, nil)
			continue
		}
		group := plan.Assign(bind.GroupKey(i), joined.Place(g))
		groups, part.Keys = append(groups, group), append(part.Keys, group.Column)
	}
	if key := poolKey(fromCells, s); p.hasPoolKey() && key != nil {
		group := plan.Assign("pooled", key)
		groups, part.Keys = append(groups, group), append(part.Keys, group.Column)
	} else if p.hasPoolKey() {
		part.Keys = append(part.Keys, nil)
	}
	where := joined.Place(m.Conditions())
	if s.dated != nil {
		part.Name, calls = sqlName(asked)+"_dates", nil
	}
	for _, call := range calls {
		measures = append(measures, plan.Assign(part.Name, joined.PlaceSingle(call)))
	}
	counted := joined.Reach(m.At)
	if m.At != nil {
		where = expr.AllOf(where, counted.Present())
	}
	for i, r := range s.readings {
		results := make([]expr.Expr, len(calls))
		for k, call := range calls {
			column := plan.NewColumn(readingName(asked, r.Window), call.Type())
			results[k], part.Values = column, append(part.Values, plan.Value{
				Column: column, From: measures[k].Column, Default: ofNoRows, Shift: s.shifts[i], Metric: asked.Name, Window: r.Window,
			})
		}
		p.leaves[r] = valueOf(results)
	}
	part.In = plan.Measure(plan.Joined{Anchor: counted, Rows: plan.Where(joined.Rows, where)}, groups, measures)
	return part
}

// keepTime keeps the rows that a pass needs by their time, and returns their bucket, or nil
// if there is no grain. For a snapshot, that is each series' last or first row in a bucket.
func (p *planner) keepTime(joined *plan.Joined, m *bind.Measure, s *pass) (bucket expr.Expr) {
	c := p.Calendar
	switch {
	case m.Active != nil && s.dated == nil:
		return p.keepActive(joined, s)
	case m.Time == nil && c.Grain != "":
		return p.slide(joined, s.window, nil, nil)
	case m.Time == nil:
		return nil
	}
	time := joined.Place(cmp.Or(s.dated, p.model.Value(m.Time)))
	rows := c.Rows(s.window, s.shifts)
	joined.Keep(c.Within(time, rows)...)
	if c.Grain == "" && c.Days.IsSet() && !rows.IsSet() { // no range holds a row that has no time
		joined.Keep(expr.NotNull(time))
	}
	if c.Slides(s.window) {
		bucket = p.slide(joined, s.window, c.Bucket(c.Cell(s.window), time), nil)
	} else if c.Grain != "" {
		bucket = c.Bucket(c.Grain, time)
	}
	if m.Snapshot != nil {
		joined.Snapshot(m.Aggregate, time, bucket)
	}
	return bucket
}

func (p *planner) slide(joined *plan.Joined, w calendar.Window, cell, until expr.Expr) (bucket expr.Expr) {
	joined.Rows = &plan.Slide{In: joined.Rows, Periods: p.periods, Bucket: p.periods.Bucket, Cell: cell, Until: until, Calendar: p.Calendar, Window: w}
	return p.periods.Bucket
}

// keepActive is keepTime for rows that count while they are active: at the end of each bucket,
// or of the range, or now.
func (p *planner) keepActive(joined *plan.Joined, s *pass) (bucket expr.Expr) {
	c, span, w := p.Calendar, s.measure.Active, s.window
	if c.Grain == "" && c.Days.Until == nil {
		now := expr.Expr(expr.Now.Of())
		if !w.Back.IsZero() {
			now = c.Shift(expr.Subtract.Of(c.As(catalog.Timestamp, now), w.Back.Expr()))
		}
		joined.Keep(joined.Place(span.At(p.model, c.Clock, now)))
		return nil
	}
	from, to := joined.Place(p.model.Value(span.From)), joined.Place(p.model.Value(span.To))
	ends := calendar.Bounds{From: c.Rows(w, nil).Until, Until: c.Rows(w, nil).Until}
	if c.Grain != "" {
		ends = c.Around(w)
	}
	joined.Keep(c.Within(from, calendar.Bounds{Until: ends.Until})...)
	for _, notEnded := range c.Within(to, calendar.Bounds{From: ends.From}) {
		joined.Keep(expr.Or.Of(expr.IsNull.Of(to), notEnded))
	}
	if c.Grain == "" {
		return nil
	}
	return p.slide(joined, w, c.Bucket(c.Cell(w), from), c.Bucket(c.Cell(w), to))
}

// sqlName returns a name for a measure that is never the agent's text.
func sqlName(m *bind.Measure) string {
	if m.Metric != nil {
		return m.Metric.Name
	}
	return m.Anchor.Name + "_" + m.Call.Func.Name
}

// readingName is a name for a reader of the SQL: revenue_prior.
func readingName(m *bind.Measure, w calendar.Window) string {
	words := []string{sqlName(m)}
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
