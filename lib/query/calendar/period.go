package calendar

import (
	"slices"
	"time"

	"sb/lib/model/semantic"
)

// Begins reports whether a period of a grain begins at a time on the clock.
func (c *Calendar) Begins(g semantic.Grain, t time.Time) bool { return c.floor(g, t).Equal(t) }

// Contains reports whether each of the calendar's periods of one grain is made of whole periods
// of another, as another calendar cuts those.
func (c *Calendar) Contains(outer semantic.Grain, other *Calendar, inner semantic.Grain) bool {
	const enough = 13 // for the months of a year, and for weeks to fall out of step with anything longer
	t := c.floor(outer, time.Date(2001, time.March, 15, 0, 0, 0, 0, time.UTC))
	for range enough {
		if !other.Begins(inner, t) {
			return false
		}
		t = Length(1, outer).After(t)
	}
	return true
}

// FallsOn reports whether every edge of the buckets, of the range and of a window is where one of
// another calendar's periods begins. Zones are not compared.
func (c *Calendar) FallsOn(w Window, other *Calendar, g semantic.Grain) bool {
	cuts := func(outer semantic.Grain) bool { return outer != "" && !c.Contains(outer, other, g) }
	within := func(edge *time.Time) bool { return edge != nil && !other.Begins(g, *edge) }
	return !cuts(c.Grain) && !cuts(w.Since) && w.Back.isMultipleOf(g) && w.Length.isMultipleOf(g) &&
		!slices.ContainsFunc([]*time.Time{c.Days.From, c.Days.Until}, within)
}
