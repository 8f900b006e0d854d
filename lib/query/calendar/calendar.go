// Package calendar cuts time into buckets, and says which rows a window such as
// prior or trailing holds. Begin with [Calendar].
//
// Buckets and bounds lie on an axis of timestamps that have no zone. The axis is
// the local clock, except for hour buckets of instants: a clock shows some hours
// twice, so there the axis is UTC.
package calendar

import (
	"slices"
	"time"

	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/scalar"
)

// A Calendar is how one request cuts time.
type Calendar struct {
	Grain semantic.Grain // empty for none
	expr.Clock
	// Days is time_range, on the local clock.
	Days Bounds
	// Instants is set if the buckets are hours of timestamps that have a zone.
	Instants bool
}

// Bounds is a stretch of time that holds From and ends before Until. A nil end is open.
type Bounds struct{ From, Until *time.Time }

// IsSet reports whether there is a bound at either end.
func (b Bounds) IsSet() bool { return b.From != nil || b.Until != nil }

// IsClosed reports whether there is a bound at both ends.
func (b Bounds) IsClosed() bool { return b.From != nil && b.Until != nil }

// Holds reports whether t lies within the bounds.
func (b Bounds) Holds(t time.Time) bool {
	return (b.From == nil || !t.Before(*b.From)) && (b.Until == nil || t.Before(*b.Until))
}

// moved applies a function to each end that is set.
func (b Bounds) moved(from, until func(time.Time) time.Time) Bounds {
	if b.From != nil {
		b.From = new(from(*b.From))
	}
	if b.Until != nil {
		b.Until = new(until(*b.Until))
	}
	return b
}

// AxisIsUTC reports whether the axis differs from the local clock.
func (c *Calendar) AxisIsUTC() bool { return c.Instants && c.Zone != time.UTC }

func (c *Calendar) toAxis(clock time.Time) time.Time {
	if c.AxisIsUTC() {
		return scalar.Instant(clock, c.Zone).UTC()
	}
	return clock
}

// Range returns time_range on the axis.
func (c *Calendar) Range() Bounds { return c.Days.moved(c.toAxis, c.toAxis) }

// Buckets returns time_range widened to whole buckets, on the axis.
func (c *Calendar) Buckets() Bounds {
	return c.Days.moved(
		func(t time.Time) time.Time { return c.toAxis(c.floor(c.Grain, t)) },
		func(t time.Time) time.Time { return c.toAxis(c.Step().After(c.floor(c.Grain, t.Add(-time.Hour)))) },
	)
}

// Step returns the length of a bucket.
func (c *Calendar) Step() Span { return Length(1, c.Grain) }

// BucketAt returns the bucket that holds a point of the axis.
func (c *Calendar) BucketAt(point time.Time) time.Time {
	if !c.AxisIsUTC() {
		return c.floor(c.Grain, point)
	}
	clock := scalar.Clock(point, c.Zone)
	return point.Add(clock.Truncate(time.Hour).Sub(clock))
}

// PointAt returns where an instant lies on the axis.
func (c *Calendar) PointAt(instant time.Time) time.Time {
	if c.AxisIsUTC() {
		return instant.UTC()
	}
	return scalar.Clock(instant, c.Zone)
}

// floor returns the start of the period that holds a clock time.
func (c *Calendar) floor(g semantic.Grain, t time.Time) time.Time {
	year, month, day := t.Date()
	late := time.Month(0) // how many months after January a year begins
	if g != g.Plain() {
		late = max(c.FiscalStart-1, 0)
	}
	switch g.Plain() {
	case semantic.Hour:
		return t.Truncate(time.Hour)
	case semantic.Week:
		day -= int(t.Weekday()+7-c.WeekStart) % 7
	case semantic.Month:
		day = 1
	case semantic.Quarter:
		month, day = month-(month+11-late)%3, 1
	case semantic.Year:
		month, day = month-(month+11-late)%12, 1
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// CutBuckets returns the first day of each bucket that time_range cuts short.
func (c *Calendar) CutBuckets() []string {
	var cut []string
	for _, edge := range []*time.Time{c.Days.From, c.Days.Until} {
		if edge != nil && c.Grain != "" && !c.floor(c.Grain, *edge).Equal(*edge) {
			cut = append(cut, c.floor(c.Grain, *edge).Format(time.DateOnly))
		}
	}
	return slices.Compact(cut)
}

// Coarser returns the next longer grain, or a year.
func (c *Calendar) Coarser() semantic.Grain {
	return semantic.Grains[min(slices.Index(semantic.Grains, c.Grain.Plain())+1, len(semantic.Grains)-1)]
}

// MaxPeriods is the most buckets that a query may list, to fill them or to slide a window along them.
const MaxPeriods = 10_000

// UnevenChanges returns the instants at which the zone's clocks moved by part of
// an hour, within time_range or up to reach before it. Hour buckets on either side
// of such a change are not a whole number of hours apart, so no window can cross it.
func (c *Calendar) UnevenChanges(reach Span) []time.Time {
	if !c.AxisIsUTC() {
		return nil
	}
	b := c.Range()
	at := time.Date(1800, time.January, 1, 0, 0, 0, 0, time.UTC) // no zone had changed yet
	if b.From != nil {
		at = reach.Before(*b.From).Add(-time.Hour)
	}
	end := time.Date(max(at.Year(), 2037)+10, time.January, 1, 0, 0, 0, 0, time.UTC) // later years repeat these
	if b.Until != nil && b.Until.Before(end) {
		end = *b.Until
	}
	var changes []time.Time
	for at = at.In(c.Zone); ; {
		_, next := at.ZoneBounds()
		if next.IsZero() || next.After(end) {
			return changes
		}
		if !next.After(at) { // as Go answers on the last day of a leap year
			next = at.AddDate(0, 0, 1)
		}
		_, before := at.Zone()
		if _, after := next.Zone(); (after-before)%3600 != 0 {
			changes = append(changes, next.UTC())
		}
		at = next
	}
}
