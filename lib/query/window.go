package query

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/model/semantic"
	"sb/lib/query/scalar"
	"sb/lib/serve/envelope"
)

// A span is a length of calendar time. Like Postgres's interval, it applies
// its months first, and stays within the month that it lands in.
type span struct{ months, hours int }

var spans = map[semantic.Grain]span{
	semantic.Hour: {0, 1}, semantic.Day: {0, 24}, semantic.Week: {0, 7 * 24},
	semantic.Month: {1, 0}, semantic.Quarter: {3, 0}, semantic.Year: {12, 0},
}

func length(n int, g semantic.Grain) span { return span{n * spans[g].months, n * spans[g].hours} }

func (s span) isZero() bool                 { return s == span{} }
func (s span) plus(t span) span             { return span{s.months + t.months, s.hours + t.hours} }
func (s span) before(t time.Time) time.Time { return span{-s.months, -s.hours}.after(t) }

func (s span) after(t time.Time) time.Time {
	moved := t.AddDate(0, s.months, 0)
	if moved.Day() != t.Day() {
		moved = moved.AddDate(0, 0, -moved.Day())
	}
	return moved.AddDate(0, 0, s.hours/24).Add(time.Duration(s.hours%24) * time.Hour)
}

// multipleOf reports whether the span is a whole number of buckets.
func (s span) multipleOf(g semantic.Grain) bool {
	if bucket := spans[g]; bucket.months > 0 {
		return s.hours == 0 && s.months%bucket.months == 0
	}
	return s.months == 0 && s.hours%spans[g].hours == 0
}

// years returns about how long the span is.
func (s span) years() int { return s.months/12 + s.hours/(24*366) }

func (s span) sql() string {
	var parts []string
	for i, n := range []int{s.months / 12, s.months % 12, s.hours / 24, s.hours % 24} {
		if unit := []string{"year", "month", "day", "hour"}[i]; n == 1 {
			parts = append(parts, "1 "+unit)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d %ss", n, unit))
		}
	}
	return "interval '" + strings.Join(parts, " ") + "'"
}

// A window says which rows a metric is read over, for a given bucket and
// group. The zero window is that bucket and group.
type window struct {
	back span          // moves the bucket into the past
	kind semantic.Func // Running, Trailing or none: widens it, up to its end
	// length is that of Trailing; since is where Running starts afresh, if it does.
	length span
	since  semantic.Grain
	total  bool // takes all groups together
}

func (w window) inTime() bool { return !w.back.isZero() || w.kind != "" }

// within returns the window of a call that stands inside w.
func (p *Plan) within(w window, call semantic.Call) (window, *envelope.Error) {
	grain, given := p.calendar.grain, length(call.N, call.Unit)
	switch {
	case call.Func == semantic.Total:
		w.total = len(p.req.GroupBy) > 0
		return w, nil
	case w.kind != "":
		return w, listMetrics(invalid("%s cannot stand inside %s. Only total can; put prior outside, as in prior(running(m, year), 1, year).", call.Func, w.kind))
	case call.Func == semantic.Prior && call.Unit == "" && grain == "":
		return w, p.needGrain("prior(m) is one bucket before, so it needs a time_grain. With a time_range alone, give a length: prior(m, 1, year).")
	case call.Func == semantic.Prior && call.Unit == "":
		w.back = w.back.plus(length(1, grain))
	case call.Func == semantic.Prior:
		w.back = w.back.plus(given)
	case call.Func == semantic.Trailing:
		w.kind, w.length = call.Func, given
	case call.Unit != "" && grain != "" && call.Unit.Finer(grain):
		return w, p.retry(invalid("running cannot start afresh each %s within buckets of a %s.", call.Unit, grain),
			func(r *Request) { r.TimeGrain = string(call.Unit) })
	default:
		w.kind, w.since = call.Func, call.Unit
	}
	if w.back.plus(w.length).years() > MaxWindowYears {
		return w, listMetrics(invalid("A window reaches back at most %d years.", MaxWindowYears))
	}
	return w, nil
}

func (p *Plan) needGrain(message string) *envelope.Error {
	return p.retry(invalid("%s", message), func(r *Request) { r.TimeGrain = string(semantic.Month) })
}

// checkWindows refuses the windows that have no exact meaning on the calendar.
func (p *Plan) checkWindows() *envelope.Error {
	c := &p.calendar
	for _, r := range p.readings {
		switch w := r.window; {
		case !w.inTime():
		case c.grain == "" && !c.days.isSet(), c.grain == "" && c.days.until == nil && (w.kind == semantic.Trailing || w.since != ""):
			return p.needGrain("prior, running and trailing need a time_grain, or a time_range with an end.")
		case spans[c.grain].months > 0 && w.back.hours > 0:
			return p.retry(invalid("Buckets of a %s cannot be moved by weeks, days or hours.", c.grain),
				func(r *Request) { r.TimeGrain = string(semantic.Day) })
		case w.length.months > 0 && c.cell(w) == semantic.Hour:
			return listMetrics(invalid("A trailing window of months cannot end on an hour. Give its length in days."))
		}
	}
	if p.needsPeriods() && c.days.closed() {
		if b := c.buckets(); length(MaxPeriods, c.grain).after(*b.from).Before(*b.until) {
			return p.retry(tooManyPeriods(), func(r *Request) { r.TimeGrain = string(c.coarser()) })
		}
	}
	steps := p.fills() || slices.ContainsFunc(p.readings, func(r reading) bool { return r.window.inTime() })
	if steps && c.offClock() && !wholeHourChanges(c.zone) {
		return p.retry(invalid("The clocks of %s move by less than an hour, so its hours cannot be filled or windowed.", c.zone),
			func(r *Request) { r.TimeZone = "UTC" })
	}
	return nil
}

func tooManyPeriods() *envelope.Error {
	return invalid("fill, running and trailing cover at most %d periods. Give a shorter time_range or a coarser time_grain.", MaxPeriods)
}

func (c *calendar) coarser() semantic.Grain {
	return semantic.Grains[min(slices.Index(semantic.Grains, c.grain)+1, len(semantic.Grains)-1)]
}

// wholeHourChanges is false of Lord Howe Island.
func wholeHourChanges(zone *time.Location) bool {
	_, january := time.Date(2020, time.January, 1, 0, 0, 0, 0, zone).Zone()
	_, july := time.Date(2020, time.July, 1, 0, 0, 0, 0, zone).Zone()
	return (january-july)%3600 == 0
}

// fills reports whether empty periods get rows. Under the small-group rule
// they do not: a dropped group would show as a gap among them.
func (p *Plan) fills() bool { return p.req.Fill && p.calendar.grain != "" && !p.smallGroups }

// needsPeriods reports whether the query must list the buckets themselves.
func (p *Plan) needsPeriods() bool {
	return p.fills() || slices.ContainsFunc(p.readings, func(r reading) bool { return p.calendar.slides(r.window) })
}

// slides reports whether a window is anything but one whole bucket, so that a
// row may count towards several.
func (c *calendar) slides(w window) bool {
	return c.grain != "" && (w.kind != "" || !w.back.multipleOf(c.grain))
}

// cell returns the unit that every edge of the window falls on.
func (c *calendar) cell(w window) semantic.Grain {
	if c.grain == semantic.Hour || w.since == semantic.Hour || w.back.hours%24 != 0 || w.length.hours%24 != 0 {
		return semantic.Hour
	}
	return semantic.Day
}

// wholeRange returns the rows of a window when the one bucket is time_range.
func (c *calendar) wholeRange(w window) bounds {
	b := c.days.each(w.back.before, func(until time.Time) time.Time {
		if until.Day() == 1 { // the end of a month moves to the end of a month
			return w.back.before(until)
		}
		return w.back.before(until.AddDate(0, 0, -1)).AddDate(0, 0, 1)
	})
	switch {
	case w.kind == semantic.Trailing:
		b.from = new(w.length.before(*b.until))
	case w.since != "":
		b.from = new(c.floor(w.since, b.until.Add(-time.Hour)))
	case w.kind == semantic.Running:
		b.from = nil
	}
	return b
}

// reach returns bounds around all rows that a sliding window can need. They
// only spare Postgres the reading of others, and so may be generous.
func (c *calendar) reach(w window) bounds {
	slack := span{hours: 4 * 24 * min(w.back.months, 1)} // a move by months stretches a bucket's end by up to that
	b := c.buckets().each(w.back.plus(slack).before, func(t time.Time) time.Time { return slack.after(w.back.before(t)) })
	if end := c.rows().until; end != nil && end.Before(*b.until) {
		b.until = end
	}
	switch {
	case b.from == nil:
	case w.kind == semantic.Trailing:
		b.from = new(w.length.plus(span{hours: 24 * min(w.length.months, 1)}).before(*b.from))
	case w.since != "" && c.offClock():
		b.from = new(c.toAxis(c.floor(w.since, scalar.Clock(*b.from, c.zone))))
	case w.since != "":
		b.from = new(c.floor(w.since, *b.from))
	case w.kind == semantic.Running:
		b.from = nil
	}
	return b
}
