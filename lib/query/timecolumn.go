package query

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query/scalar"
	"sb/lib/serve/envelope"
)

// chooseTimes settles the time column of each metric that needs one.
func (p *Plan) chooseTimes() *envelope.Error {
	c := &p.calendar
	var timeless []*measured
	for _, m := range p.metrics {
		if f := m.timeDimension; f != nil && !f.Column.Class().IsTime() {
			return describe(invalid("time_dimension must be a date or timestamp, and %s is %s.", f.Ref, f.Column.DataType), f.Entity)
		}
		if c.grain == "" && !c.days.isSet() && m.Def.Snapshot == nil {
			continue
		}
		if err := p.chooseTime(m); err != nil {
			return err
		}
		if m.time == nil {
			timeless = append(timeless, m)
		} else if err := p.checkTime(m); err != nil {
			return err
		}
	}
	if timeless != nil {
		return p.withoutTime(timeless)
	}
	return p.chooseAxis()
}

func (p *Plan) chooseTime(m *measured) *envelope.Error {
	if m.time = m.timeDimension; m.time == nil {
		m.time = m.Time
	}
	if m.time != nil {
		return nil
	}
	candidates := p.timeCandidates(m)
	if len(candidates) == 0 {
		return nil
	}
	if !slices.ContainsFunc(candidates, datesEvents) {
		return describe(envelope.Errorf(envelope.AmbiguousTimeDimension,
			"%s declares no time column, and %s says only when a row was last changed or loaded. If that is what you mean, give it as time_dimension.",
			m.Name, candidates[0]).Near(candidates[0].String()), m.Anchor)
	}
	if len(candidates) > 1 || m.inFormula {
		return p.ambiguousTime(m, candidates)
	}
	t, err := p.Model.Target(candidates[0])
	if err != nil {
		return drift(err)
	}
	f, err := m.router.Field(t)
	if err != nil {
		return p.ambiguousTime(m, candidates) // naming it lets via choose the path
	}
	m.time, m.inferred = &f, true
	return nil
}

func datesEvents(r semantic.Ref) bool { return !catalog.IsUpkeep(r.Column) }

func (p *Plan) ambiguousTime(m *measured, candidates []semantic.Ref) *envelope.Error {
	names := make([]string, min(len(candidates), 12))
	for i := range names {
		names[i] = candidates[i].String()
	}
	why := "could use"
	if m.inFormula {
		why = "a formula never guesses one. It could use"
	}
	err := envelope.Errorf(envelope.AmbiguousTimeDimension, "%s declares no time column, and %s %s.", m.Name, why, strings.Join(names, " or ")).Near(names...)

	// time_dimension holds for every metric, so it must not move another off its own time.
	for _, other := range p.metrics {
		if other.Time != nil && other.Time.Ref != candidates[0] || other.Time == nil && !slices.Contains(p.timeCandidates(other), candidates[0]) {
			err.Message += fmt.Sprintf(" time_dimension would apply to %s too, so ask for the two apart, or have the operator declare one.", other.Name)
			return listMetrics(err)
		}
	}
	err.Message += " Choose with time_dimension; the suggested call takes the first."
	return p.retry(err, func(r *Request) { r.TimeDimension = names[0] })
}

// timeCandidates returns the anchor's time columns and, if none dates an event,
// those that it reaches to-one: events first, then the nearest. Columns that the policy forbids are
// left out, unless there is no other: then the call is refused for that reason.
func (p *Plan) timeCandidates(m *measured) []semantic.Ref {
	anchor := m.Anchor
	var usable, forbidden []semantic.Ref
	reached, seen := []*model.Entity{anchor}, map[*model.Entity]bool{anchor: true}
	for i := 0; i < len(reached); i++ {
		e := reached[i]
		for _, c := range e.Table.Columns {
			if ref := (semantic.Ref{Owner: e.Name, Column: c.Name}); !c.Class().IsTime() || m.keepsNull(e, c) {
				continue
			} else if p.Guard.Decide(c, policy.Group) == policy.Deny {
				forbidden = append(forbidden, ref)
			} else {
				usable = append(usable, ref)
			}
		}
		if i == 0 && slices.ContainsFunc(usable, datesEvents) {
			break
		}
		for _, h := range e.Hops {
			if h.ToOne && h.To.Table != nil && !seen[h.To] {
				seen[h.To], reached = true, append(reached, h.To)
			}
		}
	}
	if usable == nil {
		return forbidden[:min(len(forbidden), 1)]
	}
	events := slices.DeleteFunc(slices.Clone(usable), func(r semantic.Ref) bool { return !datesEvents(r) })
	return append(events, slices.DeleteFunc(usable, datesEvents)...)
}

// keepsNull reports whether a definition keeps only the rows in which the
// column is NULL, as with deleted_at.
func (m *measured) keepsNull(e *model.Entity, c *catalog.Column) bool {
	pins := func(t *scalar.Test) bool { return t.Column == c && t.Op == semantic.IsNull }
	return slices.ContainsFunc(e.Filters, pins) || slices.ContainsFunc(m.Filters, func(f model.Filter) bool { return pins(f.Test) })
}

func (p *Plan) checkTime(m *measured) *envelope.Error {
	finest := semantic.Hour
	if m.time.Column.Class() == catalog.Date {
		finest = semantic.Day
	}
	if declared := m.Def.TimeGrains; len(declared) > 0 && finest.Finer(declared[0]) {
		finest = declared[0]
	}
	if grain := p.calendar.grain; grain != "" && grain.Finer(finest) {
		err := envelope.Errorf(envelope.InvalidTimeGrain, "The finest time_grain of %s is %s.", m.Name, finest)
		return p.retry(err, func(r *Request) { r.TimeGrain = string(finest) })
	}
	if m.Def.Snapshot != nil && !m.time.Path.Proven() {
		return describe(invalid("%s is a snapshot, which needs one time for each row, and a row can meet several of %s.", m.Name, m.time.Ref), m.Anchor)
	}
	return nil
}

// withoutTime deals with metrics that have no time column. If all that was
// asked is a grain, they are answered without it, as degraded.
func (p *Plan) withoutTime(timeless []*measured) *envelope.Error {
	if len(timeless) < len(p.metrics) || p.calendar.days.isSet() ||
		slices.ContainsFunc(p.readings, func(r reading) bool { return r.window.inTime() || r.metric.Def.Snapshot != nil }) {
		m := timeless[0]
		return describe(invalid("%s has no time column. Name one of a related entity in time_dimension, or ask for it without time.", m.Name), m.Anchor)
	}
	p.calendar.grain, p.untimed = "", true
	p.order = slices.DeleteFunc(p.order, func(o ordering) bool { return o.output == nil && o.group < 0 })
	return nil
}

// chooseAxis decides whether hours are instants or clock times.
func (p *Plan) chooseAxis() *envelope.Error {
	c := &p.calendar
	if c.grain != semantic.Hour {
		return nil
	}
	zoned := func(m *measured) bool { return m.time.Column.Class() == catalog.TimestampTZ }
	c.instants = !slices.ContainsFunc(p.metrics, func(m *measured) bool { return !zoned(m) })
	if !c.instants && c.zone != time.UTC && slices.ContainsFunc(p.metrics, zoned) {
		err := invalid("Only some of these metrics' time columns have a zone, so their hours line up in UTC alone. Ask for them apart, or in UTC.")
		return p.retry(err, func(r *Request) { r.TimeZone = "UTC" })
	}
	return nil
}
