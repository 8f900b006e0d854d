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
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
	"sb/lib/serve/envelope"
)

// timeTarget finds the column that time_dimension names.
func (c *call) timeTarget() (model.Target, error) {
	t, err := Lookup(c.Model, c.options.TimeDimension)
	if err == nil {
		return t, nil
	}
	name, _ := syntax.Parse(c.options.TimeDimension)
	if word := syntax.Word(name); c.scope.HasColumn(c.scope.Owner, word) {
		name = syntax.NewName(c.scope.Owner.Name, word)
	}
	if name, ok := name.(*syntax.Name); ok && len(name.Parts) == 2 && !name.Star {
		if t, err := c.scope.Target(name); err == nil { // a let
			return t, nil
		}
	}
	return t, badReference(c.scope.Owner, c.options.TimeDimension, envelope.UnknownName, err)
}

// routeTime finds the path from a view's anchor to time_dimension.
func (c *call) routeTime(v *View) error {
	if c.options.TimeDimension == "" {
		return nil
	}
	t, _ := c.timeTarget() // route has seen to that
	f, err := v.scope.Field(nameOf(t))
	if err != nil {
		return c.viewFault(v, source{}, err)
	}
	if v.timeDimension = f; !f.Column.Class().IsTime() {
		return request.Invalid("time_dimension must be a date or timestamp, and %s is %s.", f.Ref, f.Column.DataType).About(f.Entity.Name)
	}
	return nil
}

// chooseTimes settles the time column of each measure that needs one, and the calendar as those
// columns leave it.
func (c *call) chooseTimes() (err error) {
	var timeless []*Measure
	for _, m := range c.q.Measures {
		if c.calendar.Grain == "" && !c.calendar.Days.IsSet() && m.Snapshot == nil {
			continue
		}
		if err := c.chooseTime(m); err != nil {
			return err
		}
		if m.Time == nil {
			timeless = append(timeless, m)
		} else if err := c.checkTime(m); err != nil {
			return err
		}
	}
	if timeless != nil {
		c.q.Calendar, err = c.withoutTime(timeless)
	} else {
		c.q.Calendar, err = c.chooseAxis()
	}
	if err == nil {
		c.q.Untimed, c.q.Fill = c.q.Calendar.Grain != c.calendar.Grain, c.options.Fill && c.q.Calendar.Grain != ""
	}
	return err
}

func (c *call) chooseTime(m *Measure) error {
	if m.Active != nil {
		m.Time = m.Active.From
		return nil
	}
	if m.Time = cmp.Or(m.View.timeDimension, m.Aggregate.Time); m.Time != nil {
		return nil
	}
	if !m.At.ToOne() {
		return c.chooseFarTime(m)
	}
	if m.Time = m.Anchor.Time; m.Time != nil {
		return nil
	}
	candidates := c.timeCandidates(m)
	isOwn := func(r semantic.Ref) bool { return r.Owner == m.Anchor.Name && datesEvents(r) }
	declared := declaredTimes(m.Anchor)
	switch {
	case len(declared) > 0 && (len(candidates) != 1 || !isOwn(candidates[0])):
		candidates = declared
	case len(candidates) == 0:
		return nil
	case !slices.ContainsFunc(candidates, datesEvents):
		return request.Errorf(envelope.AmbiguousTimeDimension,
			"%s declares no time column, and %s says only when a row was last changed or loaded. If that is what you mean, give it as time_dimension.",
			m.Name, candidates[0]).Like(candidates[0].String()).About(m.Anchor.Name)
	case m.inFormula:
		return c.ambiguousTime(m, candidates)
	default:
		m.TimeIsInferred = true
	}
	f, err := m.View.scope.Field(syntax.NewName(candidates[0].Owner, candidates[0].Column))
	if drifted := Drift(err); drifted != nil {
		return drifted
	}
	if err != nil || len(candidates) > 1 {
		return c.ambiguousTime(m, candidates) // naming it lets via choose the path
	}
	m.Time = f
	return nil
}

// chooseFarTime dates the rows across a to-many join by their own time: a customer's orders
// are not of the month in which the customer signed up.
func (c *call) chooseFarTime(m *Measure) error {
	far := &Measure{Aggregate: model.CountOf(m.Counted()), View: c.view(m.Counted()), inFormula: m.inFormula}
	far.Name = m.Name
	if err := c.chooseTime(far); err != nil || far.Time == nil {
		return err
	}
	m.Time, m.TimeIsInferred = far.Time.Along(m.At), far.TimeIsInferred && len(far.Time.Path) > 0
	return nil
}

// declaredTimes returns the time columns of the nearest entities that e reaches to-one, and that declare one.
func declaredTimes(e *model.Entity) (times []semantic.Ref) {
	nearest := 0
	for v := range e.Walk(func(_ *model.Visit, h *model.Hop) bool { return h.ToOne }) {
		if times != nil && v.Depth > nearest {
			break
		}
		if v.Node.Time != nil {
			times, nearest = append(times, v.Node.Time.Ref), v.Depth
		}
	}
	return times
}

// OtherTimes returns the columns that could have dated a measure's rows as well as the one that does.
func (b Binder) OtherTimes(m *Measure) []semantic.Ref {
	own := slices.DeleteFunc(b.timeCandidates(m), func(r semantic.Ref) bool { return r.Owner != m.Anchor.Name || !datesEvents(r) })
	return slices.DeleteFunc(own, func(r semantic.Ref) bool { return len(m.Time.Path) == 0 && r.Column == m.Time.Column.Name })
}

func datesEvents(r semantic.Ref) bool { return !names.IsUpkeep(r.Column) }

func (c *call) ambiguousTime(m *Measure, candidates []semantic.Ref) error {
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
	for _, other := range c.q.Measures {
		if other.Aggregate.Time != nil && other.Aggregate.Time.Ref != candidates[0] || other.Aggregate.Time == nil && !slices.Contains(c.timeCandidates(other), candidates[0]) {
			err.Message += fmt.Sprintf(" time_dimension would apply to %s too, so ask for the two apart, or have the operator declare one.", other.Name)
			return err
		}
	}
	err.Message += " Choose with time_dimension; the suggested call takes the first."
	return err.MendOptions(func(r *request.Options) { r.TimeDimension = names[0] })
}

// timeCandidates returns the anchor's time columns and, if none of them dates an event,
// those that it reaches to-one: events first, and then the nearest. Columns that the policy
// forbids are left out, unless there is no other. The call is then refused for that reason.
func (b Binder) timeCandidates(m *Measure) []semantic.Ref {
	var usable, forbidden []semantic.Ref
	for v := range m.Anchor.Walk(func(_ *model.Visit, h *model.Hop) bool { return h.ToOne && h.To.Table != nil }) {
		for _, c := range v.Node.Table.Columns {
			ref := semantic.Ref{Owner: v.Node.Name, Column: c.Name}
			switch {
			case !c.Class().IsTime() || m.keepsOnlyNull(v.Node, c):
			case b.Guard.Decide(c, policy.Group) == policy.Deny:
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
	return slices.ContainsFunc(expr.Conjuncts(expr.AllOf(e.Where, m.Where)), func(condition expr.Expr) bool {
		test := expr.CallOf(condition, expr.IsNull)
		return test != nil && model.FieldIn(test.Args[0]) != nil && model.FieldIn(test.Args[0]).Column == c
	})
}

func (c *call) checkTime(m *Measure) error {
	finest := semantic.Hour
	if m.Time.Column.Class() == catalog.Date {
		finest = semantic.Day
	}
	if m.Metric != nil && len(m.Metric.Def.TimeGrains) > 0 && finest.Finer(m.Metric.Def.TimeGrains[0]) {
		finest = m.Metric.Def.TimeGrains[0]
	}
	if grain := c.calendar.Grain; grain != "" && grain.Finer(finest) {
		return request.Errorf(envelope.InvalidTimeGrain, "The finest time_grain of %s is %s.", m.Name, finest).MendOptions(useGrain(finest))
	}
	if c.listed != nil && c.calendar.Grain != "" && !m.Time.Path.ToOne() {
		return request.Invalid("One %s can have several of %s, so a listing cannot give its period.", m.Anchor.Name, m.Time.Ref).About(m.Anchor.Name)
	}
	if m.Snapshot != nil && !m.Time.Path.Proven() {
		return request.Invalid("%s is a snapshot, which needs one time for each row, and a row can meet several of %s.", m.Name, m.Time.Ref).About(m.Anchor.Name)
	}
	if c.stages[0].groupName == nil && m.HidesSnapshots() { // get_metric has always answered this, and gives a note
		return request.Invalid("%s is a snapshot, which is taken before groups and conditions, so those on %s would hide it. Use time_range for a date, and time_grain for periods.",
			m.Name, m.Time.Ref).About(m.Anchor.Name)
	}
	return nil
}

// withoutTime deals with metrics that have no time column. If all that was
// asked is a grain, they are answered without it, as degraded.
func (c *call) withoutTime(timeless []*Measure) (*calendar.Calendar, error) {
	if len(timeless) < len(c.q.Measures) || c.calendar.Days.IsSet() ||
		slices.ContainsFunc(c.q.Readings, func(r Reading) bool { return r.Window.InTime() || r.Measure.Snapshot != nil }) {
		m := timeless[0]
		return nil, request.Invalid("%s has no time column. Name one of a related entity in time_dimension, or ask for it without time.", m.Name).About(m.Anchor.Name)
	}
	untimed := *c.calendar
	untimed.Grain, untimed.Instants = "", false
	return &untimed, nil
}

// chooseAxis decides whether hours are instants or clock times.
func (c *call) chooseAxis() (*calendar.Calendar, error) {
	cal := *c.calendar
	if cal.Grain != semantic.Hour {
		return &cal, nil
	}
	zoned := func(m *Measure) bool { return c.Model.Value(m.Time).Type().Class == catalog.TimestampTZ }
	cal.Instants = !slices.ContainsFunc(c.q.Measures, func(m *Measure) bool { return !zoned(m) })
	if !cal.Instants && cal.Zone != time.UTC && slices.ContainsFunc(c.q.Measures, zoned) {
		return nil, request.Invalid("Only some of these metrics' time columns have a zone, so their hours line up in UTC alone. Ask for them apart, or in UTC.").MendOptions(useUTC)
	}
	return &cal, nil
}
