package bind

import (
	"slices"

	"sb/lib/model/semantic"
	"sb/lib/query/calendar"
	"sb/lib/query/request"
)

// within returns the window of a call that stands inside w.
func (c *call) within(s *stageBinder, w calendar.Window, call semantic.WindowCall) (calendar.Window, error) {
	cal, given := c.calendar, calendar.Length(call.N, call.Unit)
	switch {
	case call.Func == semantic.Total:
		return c.total(s, w, call)
	case w.Kind != "":
		return w, request.Invalid("%s cannot stand inside %s. Only total can; put prior outside, as in prior(running(m, year), 1, year).", call.Func, w.Kind)
	case call.Func == semantic.Prior && call.Unit == "" && cal.Grain == "":
		return w, request.Invalid("prior(m) is one bucket before, so it needs a time_grain. With a time_range alone, give a length: prior(m, 1, year).").
			MendOptions(useGrain(semantic.Month))
	case call.Func == semantic.Prior && call.Unit == "":
		w.Back = w.Back.Plus(cal.Step())
	case call.Func == semantic.Prior:
		w.Back = w.Back.Plus(given)
	case call.Func == semantic.Trailing:
		w.Kind, w.Length = call.Func, given
	case call.Unit != "" && cal.Grain != "" && call.Unit.Finer(cal.Grain):
		return w, request.Invalid("running cannot start afresh each %s within buckets of a %s.", call.Unit, cal.Grain).MendOptions(useGrain(call.Unit))
	default:
		w.Kind, w.Since = call.Func, call.Unit
	}
	if w.Back.Plus(w.Length).Years() > request.MaxWindowYears {
		return w, request.Invalid("A window reaches back at most %d years.", request.MaxWindowYears)
	}
	return w, nil
}

// maxUnevenChanges is the most of a zone's uneven changes that a query is left to steer
// clear of, where time_range is open.
const maxUnevenChanges = 8

// checkWindows refuses the windows that have no exact meaning on the calendar.
func (q *Query) checkWindows() error {
	c := q.Calendar
	var windows []calendar.Window
	for _, r := range q.Readings {
		switch w := r.Window; {
		case !w.InTime():
		case r.Measure.Active != nil && w.Kind != "":
			return request.Invalid("%s counts what is active at a moment, so %s() has no meaning for it.", r.Measure.Name, w.Kind)
		case r.Measure.Active != nil && c.Grain == "":
		case c.Grain == "" && !c.Days.IsSet(), c.Grain == "" && c.Days.Until == nil && (w.Kind == semantic.Trailing || w.Since != ""):
			return request.Invalid("prior, running and trailing need a time_grain, or a time_range with an end.").MendOptions(useGrain(semantic.Month))
		case c.Step().Months > 0 && w.Back.Hours > 0:
			return request.Invalid("Buckets of a %s cannot be moved by weeks, days or hours.", c.Grain).MendOptions(useGrain(semantic.Day))
		case w.Length.Months > 0 && c.Cell(w) == semantic.Hour:
			return request.Invalid("A trailing window of months cannot end on an hour. Give its length in days.")
		default:
			windows = append(windows, w)
		}
	}
	isActive := func(m *Measure) bool { return m.Active != nil && c.Grain != "" }
	if (q.Fill || slices.ContainsFunc(windows, c.Slides) || slices.ContainsFunc(q.Measures, isActive)) && c.Days.IsClosed() {
		if b := c.Buckets(); calendar.Length(calendar.MaxPeriods, c.Grain).After(*b.From).Before(*b.Until) {
			return TooManyPeriods(c)
		}
	}
	if windows == nil {
		return nil
	}
	if changes := c.UnevenChanges(calendar.Reach(windows)); len(changes) > maxUnevenChanges || changes != nil && c.Days.IsClosed() {
		return UnevenHours(c)
	}
	return nil
}

// TooManyPeriods refuses a call that would list too many buckets.
func TooManyPeriods(c *calendar.Calendar) *request.Error {
	err := request.Invalid("fill, running, trailing and active metrics cover at most %d periods. Give a shorter time_range or a coarser time_grain.", calendar.MaxPeriods)
	if c.Grain != semantic.Year {
		err.MendOptions(useGrain(c.Coarser()))
	}
	return err
}

// UnevenHours refuses a window over hours that are not all a whole number of hours apart.
func UnevenHours(c *calendar.Calendar) *request.Error {
	return request.Invalid("The clocks of %s move by less than an hour within this stretch of time, so no window can step through its hours. Give a time_range that avoids the change, or use UTC.", c.Zone).
		MendOptions(useUTC)
}
