package cells

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/bind"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// A part may be the period that holds a time. The start of that period can then stand in for the
// time, wherever all times within it come to the same.

// fixed returns the calendar by which the table's periods are cut.
func (s *restatement) fixed() *calendar.Calendar {
	return &calendar.Calendar{Clock: s.model.Calendar.Clock}
}

// inZoneOf reports whether the call reads a period's time in the zone in which the table does.
func (s *restatement) inZoneOf(p model.Part) bool {
	return p.Value.Type().Class != catalog.TimestampTZ || s.query.Calendar.Zone.String() == s.fixed().Zone.String()
}

// time returns the field that stands in for the measure's time column.
func (s *restatement) time(f *model.Field) *model.Field {
	c := s.query.Calendar
	for i, p := range s.table.parts() {
		cutsPeriod := func(r bind.Reading) bool { return r.Measure == s.measure && !c.FallsOn(r.Window, s.fixed(), p.Grain) }
		fits := alike(p.Value, s.model.Value(f)) || p.Time != nil && alike(p.Time, f) && s.inZoneOf(p) && !slices.ContainsFunc(s.query.Readings, cutsPeriod)
		if field := s.table.field(i); fits && s.model.Value(field) == expr.Expr(field) {
			return field
		}
	}
	if found := s.lookUp(f); found != nil {
		return found
	}
	grain := semantic.Day
	for _, g := range []semantic.Grain{semantic.Week, semantic.Month, semantic.Quarter, semantic.Year, cmp.Or(c.Grain, semantic.Year)} {
		if !slices.ContainsFunc(s.query.Readings, func(r bind.Reading) bool { return !c.FallsOn(r.Window, s.fixed(), g) }) {
			grain = g
		}
	}
	s.lack(f, fmt.Sprintf("date_trunc('%s', %s)", grain, s.spell(f)))
	s.beyond = s.beyond || !s.inZoneOf(s.model.PartOf(f))
	return f
}

// byPeriod returns a call in terms of a period, if that settles its value. Otherwise it returns nil.
func (s *restatement) byPeriod(call *expr.Call) expr.Expr {
	for i, p := range s.table.parts() {
		if p.Time == nil || !s.inZoneOf(p) || !slices.ContainsFunc(model.FieldsIn(call), func(f *model.Field) bool { return alike(f, p.Time) }) {
			continue
		}
		time := s.model.Value(p.Time)
		if s.boundsPeriods(call, time, p.Grain) || slices.ContainsFunc(s.coarser(time, p.Grain), func(e expr.Expr) bool { return alike(e, call) }) {
			return expr.Rewrite(call, func(e expr.Expr) expr.Expr {
				if alike(e, time) {
					return s.table.columns()[i]
				}
				return nil
			})
		}
	}
	return nil
}

// boundsPeriods reports whether a call compares a time with a date at which a period begins or ends.
func (s *restatement) boundsPeriods(call *expr.Call, t expr.Expr, g semantic.Grain) bool {
	days, isBound := map[*expr.Function]int{expr.GreaterOrEqual: 0, expr.Less: 0, expr.LessOrEqual: 1, expr.Greater: 1}[call.Func]
	if !isBound || !alike(call.Args[0], t) || !expr.IsValue(call.Args[1]) {
		return false
	}
	day, err := time.Parse(time.DateOnly, expr.All[*expr.Literal](call.Args[1])[0].Given)
	return err == nil && s.fixed().Begins(g, day.AddDate(0, 0, days))
}

// coarser returns the expressions of a time that a call may write, and that have one value in each period of a grain.
func (s *restatement) coarser(t expr.Expr, g semantic.Grain) (all []expr.Expr) {
	c := s.query.Calendar
	b := expr.Binder{Clock: c.Clock, Resolve: func(n syntax.Node) (expr.Expr, error) {
		if _, ok := n.(*syntax.Name); ok {
			return t, nil
		}
		return nil, nil
	}}
	for _, outer := range semantic.AllGrains {
		if !c.Contains(outer, s.fixed(), g) {
			continue
		}
		forms := []string{"date_trunc('%s', t)", "extract(%s from t)"}
		if outer == semantic.Day {
			forms = append(forms, "date(t)%.0s")
		}
		for _, form := range forms {
			tree, _ := syntax.Parse(fmt.Sprintf(form, outer)) // our own text
			if e, err := b.Value(tree); err == nil {
				all = append(all, e)
			}
		}
	}
	return all
}
