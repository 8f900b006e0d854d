package query

import (
	"slices"
	"strings"
	"time"

	"sb/lib/model/semantic"
	"sb/lib/query/scalar"
	"sb/lib/serve/envelope"
)

// A calendar is how a request cuts time into buckets.
//
// Buckets and bounds lie on an axis of zoneless timestamps. That is the local
// clock, except for hours of instants: the clock shows some hours twice, so
// there the axis is UTC.
type calendar struct {
	grain     semantic.Grain // empty for none
	zone      *time.Location
	weekStart time.Weekday
	days      bounds // time_range, on the local clock
	instants  bool   // the buckets are hours of timestamps with a zone
}

// bounds is a half-open stretch of time. A nil end is open.
type bounds struct{ from, until *time.Time }

func (b bounds) isSet() bool  { return b.from != nil || b.until != nil }
func (b bounds) closed() bool { return b.from != nil && b.until != nil }

// fold tidies a keyword.
func fold(s string) string { return strings.ToLower(strings.TrimSpace(s)) }

func (p *Plan) readCalendar() *envelope.Error {
	c := &p.calendar
	if c.grain = semantic.Grain(fold(p.req.TimeGrain)); c.grain != "" && !slices.Contains(semantic.Grains, c.grain) {
		err := envelope.Errorf(envelope.InvalidTimeGrain, "time_grain is hour, day, week, month, quarter or year.")
		return p.retry(err, func(r *Request) { r.TimeGrain = string(likelyGrain(c.grain)) })
	}
	var err error
	if c.zone, err = scalar.Zone(strings.TrimSpace(p.req.TimeZone)); err != nil {
		return p.retry(invalid("%v. The suggested call uses UTC.", err), func(r *Request) { r.TimeZone = "UTC" })
	}
	var ok bool
	if c.weekStart, ok = weekday(p.req.WeekStart); !ok {
		return p.retry(invalid("week_start is a day of the week, such as monday or sunday."), func(r *Request) { r.WeekStart = "monday" })
	}
	return p.readRange()
}

// likelyGrain guesses what a word such as "daily" or "months" meant.
func likelyGrain(word semantic.Grain) semantic.Grain {
	for _, g := range semantic.Grains {
		if strings.HasPrefix(string(word), string(g[:2])) {
			return g
		}
	}
	if word == "minute" || word == "second" {
		return semantic.Hour
	}
	return semantic.Year
}

func weekday(name string) (time.Weekday, bool) {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if strings.EqualFold(d.String(), fold(name)) {
			return d, true
		}
	}
	return time.Monday, name == ""
}

func (p *Plan) readRange() *envelope.Error {
	if p.req.TimeRange == nil {
		return nil
	}
	start, end := strings.TrimSpace(p.req.TimeRange.Start), strings.TrimSpace(p.req.TimeRange.End)
	first, okFirst := day(start)
	last, okLast := day(end)
	switch {
	case !okFirst || !okLast:
		err := invalid("time_range takes whole days, such as {\"start\":\"2026-01-01\",\"end\":\"2026-03-31\"}, and includes both. For a time of day, filter on the column.")
		if start, end = wholeDay(start, false), wholeDay(end, true); start == "?" || end == "?" {
			return listMetrics(err)
		}
		return p.retry(err, func(r *Request) { r.TimeRange = &TimeRange{start, end} })
	case first != nil && last != nil && last.Before(*first):
		return p.retry(invalid("time_range ends before it starts."), func(r *Request) { r.TimeRange = &TimeRange{end, start} })
	case last != nil:
		last = new(last.AddDate(0, 0, 1))
	}
	p.calendar.days = bounds{first, last}
	return nil
}

func day(s string) (*time.Time, bool) {
	if s == "" {
		return nil, true
	}
	t, err := time.Parse(time.DateOnly, s)
	return &t, err == nil && t.Year() > 0
}

// wholeDay returns the first or last day of a timestamp, month or year, or "?".
func wholeDay(s string, last bool) string {
	if s == "" {
		return ""
	}
	for layout, g := range map[string]semantic.Grain{time.DateOnly: semantic.Day, "2006-01": semantic.Month, "2006": semantic.Year} {
		t, err := time.Parse(layout, s[:min(len(s), len(time.DateOnly))])
		if err != nil || t.Year() == 0 {
			continue
		}
		if last {
			t = length(1, g).after(t).AddDate(0, 0, -1)
		}
		return t.Format(time.DateOnly)
	}
	return "?"
}

// offClock reports whether the axis is not the local clock.
func (c *calendar) offClock() bool { return c.instants && c.zone != time.UTC }

func (c *calendar) toAxis(clock time.Time) time.Time {
	if c.offClock() {
		return scalar.Instant(clock, c.zone).UTC()
	}
	return clock
}

// rows returns time_range on the axis.
func (c *calendar) rows() bounds { return c.days.each(c.toAxis, c.toAxis) }

// buckets returns time_range widened to whole buckets, on the axis.
func (c *calendar) buckets() bounds {
	return c.days.each(
		func(t time.Time) time.Time { return c.toAxis(c.floor(c.grain, t)) },
		func(t time.Time) time.Time {
			return c.toAxis(length(1, c.grain).after(c.floor(c.grain, t.Add(-time.Hour))))
		},
	)
}

// each maps the ends that are set.
func (b bounds) each(from, until func(time.Time) time.Time) bounds {
	if b.from != nil {
		b.from = new(from(*b.from))
	}
	if b.until != nil {
		b.until = new(until(*b.until))
	}
	return b
}

// floor returns the start of the period that holds a clock time.
func (c *calendar) floor(g semantic.Grain, t time.Time) time.Time {
	year, month, day := t.Date()
	switch g {
	case semantic.Hour:
		return t.Truncate(time.Hour)
	case semantic.Week:
		day -= int(t.Weekday()+7-c.weekStart) % 7
	case semantic.Month:
		day = 1
	case semantic.Quarter:
		month, day = month-(month-1)%3, 1
	case semantic.Year:
		month, day = time.January, 1
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// cutBuckets returns the first day of each bucket that time_range cuts short.
func (c *calendar) cutBuckets() []string {
	var cut []string
	for _, edge := range []*time.Time{c.days.from, c.days.until} {
		if edge != nil && c.grain != "" && !c.floor(c.grain, *edge).Equal(*edge) {
			cut = append(cut, c.floor(c.grain, *edge).Format(time.DateOnly))
		}
	}
	return slices.Compact(cut)
}
