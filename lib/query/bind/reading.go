package bind

import (
	"slices"

	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
	"sb/lib/query/request"
)

// read gives each figure of the first stage its measure and its window, and lists the readings.
func (c *call) read(s *stageBinder) (err error) {
	for _, o := range s.stage.Outputs {
		for _, r := range expr.All[*model.Reading](o.Value) {
			m := c.measure(r.Of)
			m.inFormula = m.inFormula || m.Metric != nil && (o.Value != r || r.Calls != nil)
		}
	}
	s.stage.Map(func(e expr.Expr) expr.Expr {
		return expr.Replace(e, func(leaf expr.Expr) expr.Expr {
			figure, ok := leaf.(*model.Reading)
			if !ok || err != nil {
				return leaf
			}
			r := Reading{Measure: c.measure(figure.Of)}
			for _, call := range figure.Calls {
				if err == nil {
					r.Window, err = c.within(s, r.Window, call)
				}
			}
			c.need(r)
			return r
		})
	})
	if err == nil && len(c.q.Readings) > request.MaxReadings {
		return request.Invalid("A call reads at most %d metrics and aggregates, counting each window over one. Split it into several.", request.MaxReadings)
	}
	return err
}

// need adds a reading, and those that decide which rows show it: a total is shown beside
// each group, and a past value beside the present one.
func (c *call) need(r Reading) {
	if slices.Contains(c.q.Readings, r) || len(c.q.Readings) > 4*request.MaxReadings {
		return
	}
	if !r.Window.Back.IsZero() {
		c.need(Reading{Measure: r.Measure})
	}
	if r.Window.Total {
		grouped := r
		grouped.Window.Total, grouped.Window.Keep = false, 0
		c.need(grouped)
	}
	c.q.Readings = append(c.q.Readings, r)
}

// total returns a window that takes groups together, except those that total() keeps.
func (c *call) total(s *stageBinder, w calendar.Window, call semantic.WindowCall) (calendar.Window, error) {
	keys := s.stage.Keys
	var keep uint64
	for _, tree := range call.Keep {
		value, err := s.binder(source{argument: "total"}, len(s.items)).Value(tree)
		if err == nil && value == s.stage.Bucket {
			continue
		}
		if err != nil || s.stage.keyOf(value) == nil {
			return w, request.Invalid("After its figure, total() takes the groups to keep, and each must be one of the call's.")
		}
		kept := s.stage.keyOf(value).Value
		for i, k := range keys {
			if expr.Same(k.Value, kept) && namesAlike(k.Value, kept) {
				keep |= 1 << i
			}
		}
	}
	if len(keys) > maxKeptKeys && keep != 0 {
		return w, request.TooMany("groups beside total() that keeps some", len(keys), maxKeptKeys)
	}
	if w.Total {
		keep &= w.Keep
	}
	if w.Total, w.Keep = len(keys) > 0 && keep != 1<<len(keys)-1, keep; !w.Total {
		w.Keep = 0
	}
	return w, nil
}

// maxKeptKeys is how many groups a [calendar.Window] can tell apart.
const maxKeptKeys = 63

// addCompanions adds the counts that decide no value, and only which groups there are: those
// that a filter would have removed, and those of from.
func (c *call) addCompanions() error {
	q := c.q
	if q.Listing != nil || len(q.First().Keys) == 0 && q.Calendar.Grain == "" {
		return nil
	}
	for _, r := range slices.Clone(q.Readings) {
		if m := r.Measure; m.Filter != nil && !r.Window.Total {
			all := *m.Aggregate
			all.Filter, all.Call = nil, expr.Count.Of()
			c.addCompanion(&Measure{Aggregate: &all, View: m.View, Time: m.Time}, r.Window)
		}
	}
	if c.from == nil || len(q.First().Keys) == 0 {
		return nil
	}
	rows := &Measure{Aggregate: model.CountOf(c.from), View: c.view(c.from)}
	rows.Time = c.timeOfFrom(rows.View)
	if rows.Time != nil || q.Calendar.Grain == "" || q.Fill {
		c.addCompanion(rows, calendar.Window{})
	}
	return nil
}

// addCompanion adds a reading of rows, unless another has the same.
func (c *call) addCompanion(rows *Measure, w calendar.Window) {
	same := func(r Reading) bool {
		m := r.Measure
		return r.Window == w && m.Anchor == rows.Anchor && slices.Equal(m.At, rows.At) && m.Filter == nil && expr.Same(m.Where, rows.Where) &&
			m.Snapshot == rows.Snapshot && m.Active == rows.Active && (m.Time == rows.Time || m.Time != nil && rows.Time != nil && m.Time.Is(rows.Time))
	}
	if !slices.ContainsFunc(c.q.Readings, same) {
		rows.IsCompanion = true
		c.q.Measures, c.q.Readings = append(c.q.Measures, rows), append(c.q.Readings, Reading{rows, w})
	}
}

// timeOfFrom returns the time column of one of the figures, if each row of from has one value of
// it, and otherwise nil: a customer who bought nothing in March is a customer all the same.
func (c *call) timeOfFrom(v *View) *model.Field {
	for _, m := range c.q.Measures {
		if m.Time == nil || m.Active != nil || !m.At.ToOne() && m.View.timeDimension == nil {
			continue
		}
		if m.View == v && m.Time.Path.ToOne() {
			return m.Time
		}
		if f, err := v.scope.Field(m.Time.Name()); err == nil && f.Path.ToOne() {
			return f
		}
	}
	return nil
}
