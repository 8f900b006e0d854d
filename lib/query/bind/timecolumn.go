package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query/calendar"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// chooseTimes settles the time column of each measure that needs one. It returns the
// calendar as those columns leave it.
func (n *resolved) chooseTimes() (*calendar.Calendar, error) {
	var timeless []*Measure
	for _, m := range n.measures {
		if f := m.timeDimension; f != nil && !f.Column.Class().IsTime() {
			return nil, request.Invalid("time_dimension must be a date or timestamp, and %s is %s.", f.Ref, f.Column.DataType).About(f.Entity.Name)
		}
		if n.calendar.Grain == "" && !n.calendar.Days.IsSet() && m.Def.Snapshot == nil {
			continue
		}
		if err := n.chooseTime(m); err != nil {
			return nil, err
		}
		if m.Time == nil {
			timeless = append(timeless, m)
		} else if err := n.checkTime(m); err != nil {
			return nil, err
		}
	}
	if timeless != nil {
		return n.withoutTime(timeless)
	}
	return n.chooseAxis()
}

func (n *resolved) chooseTime(m *Measure) error {
	m.Time = cmp.Or(m.timeDimension, m.Metric.Time)
	if m.Time != nil {
		return nil
	}
	candidates := n.timeCandidates(m)
	if len(candidates) == 0 {
		return nil
	}
	if !slices.ContainsFunc(candidates, datesEvents) {
		return request.Errorf(envelope.AmbiguousTimeDimension,
			"%s declares no time column, and %s says only when a row was last changed or loaded. If that is what you mean, give it as time_dimension.",
			m.Name, candidates[0]).Like(candidates[0].String()).About(m.Anchor.Name)
	}
	if len(candidates) > 1 || m.inFormula {
		return n.ambiguousTime(m, candidates)
	}
	t, err := n.Model.Target(candidates[0])
	if err != nil {
		return drift(err)
	}
	f, err := m.router.Field(t)
	if err != nil {
		return n.ambiguousTime(m, candidates) // naming it lets via choose the path
	}
	m.Time, m.TimeIsInferred = f, true
	return nil
}

func datesEvents(r semantic.Ref) bool { return !names.IsUpkeep(r.Column) }

func (n *resolved) ambiguousTime(m *Measure, candidates []semantic.Ref) error {
	names := make([]string, min(len(candidates), 12))
	for i := range names {
		names[i] = candidates[i].String()
	}
	why := "could use"
	if m.inFormula {
		why = "a formula never guesses one. It could use"
	}
	err := request.Errorf(envelope.AmbiguousTimeDimension, "%s declares no time column, and %s %s.", m.Name, why, strings.Join(names, " or ")).Like(names...)

	// time_dimension holds for every metric, so it must not move another off its own time.
	for _, other := range n.measures {
		if other.Metric.Time != nil && other.Metric.Time.Ref != candidates[0] || other.Metric.Time == nil && !slices.Contains(n.timeCandidates(other), candidates[0]) {
			err.Message += fmt.Sprintf(" time_dimension would apply to %s too, so ask for the two apart, or have the operator declare one.", other.Name)
			return err
		}
	}
	err.Message += " Choose with time_dimension; the suggested call takes the first."
	return err.MendedBy(func(r *request.GetMetric) { r.TimeDimension = names[0] })
}

// timeCandidates returns the anchor's time columns and, if none of them dates an event,
// those that it reaches to-one: events first, and then the nearest. Columns that the policy
// forbids are left out, unless there is no other. The call is then refused for that reason.
func (n *resolved) timeCandidates(m *Measure) []semantic.Ref {
	var usable, forbidden []semantic.Ref
	for v := range m.Anchor.Walk(func(_ *model.Visit, h *model.Hop) bool { return h.ToOne && h.To.Table != nil }) {
		for _, c := range v.Node.Table.Columns {
			ref := semantic.Ref{Owner: v.Node.Name, Column: c.Name}
			switch {
			case !c.Class().IsTime() || m.keepsOnlyNull(v.Node, c):
			case n.Guard.Decide(c, policy.Group) == policy.Deny:
				forbidden = append(forbidden, ref)
			default:
				usable = append(usable, ref)
			}
		}
		if v.Depth == 0 && slices.ContainsFunc(usable, datesEvents) {
			break
		}
	}
	if usable == nil {
		return forbidden[:min(len(forbidden), 1)]
	}
	events := slices.DeleteFunc(slices.Clone(usable), func(r semantic.Ref) bool { return !datesEvents(r) })
	return append(events, slices.DeleteFunc(usable, datesEvents)...)
}

// keepsOnlyNull reports whether a definition keeps only the rows in which the column is
// NULL, as with deleted_at.
func (m *Measure) keepsOnlyNull(e *model.Entity, c *catalog.Column) bool {
	return slices.ContainsFunc(slices.Concat(e.Filters, m.Filters), func(f model.Filter) bool { return f.Column == c && f.Def.Op == semantic.IsNull })
}

func (n *resolved) checkTime(m *Measure) error {
	finest := semantic.Hour
	if m.Time.Column.Class() == catalog.Date {
		finest = semantic.Day
	}
	if declared := m.Def.TimeGrains; len(declared) > 0 && finest.Finer(declared[0]) {
		finest = declared[0]
	}
	if grain := n.calendar.Grain; grain != "" && grain.Finer(finest) {
		return request.Errorf(envelope.InvalidTimeGrain, "The finest time_grain of %s is %s.", m.Name, finest).MendedBy(useGrain(finest))
	}
	if m.Def.Snapshot != nil && !m.Time.Path.Proven() {
		return request.Invalid("%s is a snapshot, which needs one time for each row, and a row can meet several of %s.", m.Name, m.Time.Ref).About(m.Anchor.Name)
	}
	return nil
}

// withoutTime deals with metrics that have no time column. If all that was
// asked is a grain, they are answered without it, as degraded.
func (n *resolved) withoutTime(timeless []*Measure) (*calendar.Calendar, error) {
	if len(timeless) < len(n.measures) || n.calendar.Days.IsSet() ||
		slices.ContainsFunc(n.readings, func(r Reading) bool { return r.Window.InTime() || r.Measure.Def.Snapshot != nil }) {
		m := timeless[0]
		return nil, request.Invalid("%s has no time column. Name one of a related entity in time_dimension, or ask for it without time.", m.Name).About(m.Anchor.Name)
	}
	untimed := *n.calendar
	untimed.Grain = ""
	return &untimed, nil
}

// chooseAxis decides whether hours are instants or clock times.
func (n *resolved) chooseAxis() (*calendar.Calendar, error) {
	c := *n.calendar
	if c.Grain != semantic.Hour {
		return &c, nil
	}
	zoned := func(m *Measure) bool { return m.Time.Column.Class() == catalog.TimestampTZ }
	c.Instants = !slices.ContainsFunc(n.measures, func(m *Measure) bool { return !zoned(m) })
	if !c.Instants && c.Zone != time.UTC && slices.ContainsFunc(n.measures, zoned) {
		return nil, request.Invalid("Only some of these metrics' time columns have a zone, so their hours line up in UTC alone. Ask for them apart, or in UTC.").MendedBy(useUTC)
	}
	return &c, nil
}
