package oracle

import (
	"slices"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// Every zone's offset, and every change of it, is a multiple of this.
	offsetStep = 15 * time.Minute
)

// The ends of a window that has none.
var (
	dawn = time.Date(1000, 1, 1, 0, 0, 0, 0, time.UTC)
	dusk = time.Date(9000, 1, 1, 0, 0, 0, 0, time.UTC)
)

// These stand for Postgres's -infinity and infinity.
var (
	beforeAll = time.Date(500, 1, 1, 0, 0, 0, 0, time.UTC)
	afterAll  = time.Date(9500, 1, 1, 0, 0, 0, 0, time.UTC)
)

func isInfinite(v value) bool {
	t, ok := v.(time.Time)
	return ok && (t.Equal(beforeAll) || t.Equal(afterAll))
}

func isFinite(v value) bool { return v != nil && !isInfinite(v) }

// clockAt returns what the zone's clocks show at an instant.
func clockAt(instant time.Time, zone *time.Location) time.Time {
	if isInfinite(instant) {
		return instant
	}
	_, offset := instant.In(zone).Zone()
	return instant.UTC().Add(time.Duration(offset) * time.Second)
}

// instantOf returns the first instant with that clock, or the end of the gap
// that skips it.
func instantOf(clock time.Time, zone *time.Location) time.Time {
	t := clock.Add(-15 * time.Hour)
	for clockAt(t, zone).Before(clock) {
		t = t.Add(offsetStep)
	}
	if clockAt(t, zone).Equal(clock) {
		return t
	}
	return t.Truncate(offsetStep)
}

// shifted is like instantOf, by the rule of Postgres's AT TIME ZONE: a repeated clock is the
// later instant, and a skipped one has the offset from before.
func shifted(clock time.Time, zone *time.Location) time.Time {
	if isInfinite(clock) {
		return clock
	}
	byOffsetAt := func(t time.Time) time.Time { return clock.Add(t.Sub(clockAt(t, zone))) }
	if t := byOffsetAt(clock.Add(day)); clockAt(t, zone).Equal(clock) {
		return t
	}
	return byOffsetAt(clock.Add(-day))
}

// A length is a stretch of the calendar.
type length struct{ months, hours int }

var units = map[string]length{
	"hour": {0, 1}, "day": {0, 24}, "week": {0, 168}, "month": {1, 0}, "quarter": {3, 0}, "year": {12, 0},
	"fiscal_quarter": {3, 0}, "fiscal_year": {12, 0},
}

func (l length) times(n int) length   { return length{l.months * n, l.hours * n} }
func (l length) plus(m length) length { return length{l.months + m.months, l.hours + m.hours} }

// after moves a clock on. A day that the month lacks becomes its last.
func (l length) after(clock time.Time) time.Time {
	moved := clock.AddDate(0, l.months, 0)
	if moved.Day() != clock.Day() {
		moved = moved.AddDate(0, 0, -moved.Day())
	}
	return moved.Add(time.Duration(l.hours) * time.Hour)
}

// A calendar places times on a request's axis. That is the local clock, except
// for hourly buckets of instants, where it is UTC.
type calendar struct {
	zone      *time.Location
	weekStart time.Weekday
	// fiscalShift is how many months after January the fiscal year begins.
	fiscalShift int
	instants    bool
}

func (c calendar) place(t value, k kind) value {
	if t == nil || k != instantKind || c.instants {
		return t
	}
	return clockAt(t.(time.Time), c.zone)
}

func (c calendar) fromClock(clock time.Time) time.Time {
	if c.instants {
		return instantOf(clock, c.zone)
	}
	return clock
}

func (c calendar) toClock(t time.Time) time.Time {
	if c.instants {
		return clockAt(t, c.zone)
	}
	return t
}

// onAxis returns a range of days as a stretch of the axis.
func (c calendar) onAxis(days window) window {
	if !days.start.Equal(dawn) {
		days.start = c.fromClock(days.start)
	}
	if !days.end.Equal(dusk) {
		days.end = c.fromClock(days.end)
	}
	return days
}

// bucketOf is like floor, for a time that may be NULL.
func (c calendar) bucketOf(t value, grain string) value {
	if t == nil {
		return nil
	}
	return c.floor(t.(time.Time), grain)
}

// floor returns the start of the unit that holds t.
func (c calendar) floor(t time.Time, unit string) time.Time {
	if isInfinite(t) {
		return t
	}
	clock := c.toClock(t)
	if unit == "hour" {
		return t.Add(-clock.Sub(clock.Truncate(time.Hour)))
	}
	clock = clock.Truncate(day)
	for unit == "week" && clock.Weekday() != c.weekStart {
		clock = clock.Add(-day)
	}
	first := time.January
	if strings.HasPrefix(unit, "fiscal_") {
		first += time.Month(c.fiscalShift)
	}
	if months := units[unit].months; months > 0 {
		clock = clock.AddDate(0, -(int(clock.Month()-first)+12)%months, 1-clock.Day())
	}
	return c.fromClock(clock)
}

// between returns the buckets from one that holds the first time to one that holds the last.
func (c calendar) between(first, last time.Time, unit string) (buckets []time.Time) {
	if !c.instants {
		for b := c.floor(first, unit); !b.After(last); b = units[unit].after(b) {
			buckets = append(buckets, b)
		}
		return buckets
	}
	for t := first; !t.After(last); t = t.Add(offsetStep) { // an hour is shorter where the clocks move by part of one
		buckets = append(buckets, c.floor(t, unit))
	}
	if !first.After(last) {
		buckets = append(buckets, c.floor(last, unit))
	}
	return slices.CompactFunc(buckets, time.Time.Equal)
}

// A window holds the times from its start up to, and not including, its end.
type window struct{ start, end time.Time }

func (w window) holds(t time.Time) bool {
	return (w.start.Equal(dawn) || !t.Before(w.start)) && (w.end.Equal(dusk) || t.Before(w.end))
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// shiftDays moves a range of whole days back. One of whole months still is.
func shiftDays(w window, by length) window {
	back, wholeMonths := by.times(-1), w.start.Day() == 1 && w.end.Day() == 1
	if !w.start.Equal(dawn) {
		w.start = back.after(w.start)
	}
	switch {
	case w.end.Equal(dusk):
	case wholeMonths:
		w.end = back.after(w.end)
	default:
		w.end = back.after(w.end.Add(-day)).Add(day)
	}
	return w
}
