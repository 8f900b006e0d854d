package oracle

import (
	"slices"
	"strings"
	"time"

	getmetric "sb/lib/query/request"
	"sb/lib/test/sbtest"
)

// options are the arguments that both tools take.
type options struct {
	grain         string
	timeDimension string
	days          window
	timeZone      string
	weekStart     string
	fill          bool
	via           []string
}

var allTime = window{dawn, dusk}

// scope returns that of a definition.
func (w *world) scope() *scope { return &scope{world: w, calendar: w.calendar} }

// scopeOf returns that of a call.
func (w *world) scopeOf(o *options) *scope {
	s := w.scope()
	if o.timeZone != "" {
		s.zone = sbtest.Must(time.LoadLocation(o.timeZone))
	}
	for o.weekStart != "" && !strings.EqualFold(s.weekStart.String(), o.weekStart) {
		s.weekStart = (s.weekStart + 1) % 7
	}
	return s
}

// isUneven reports whether the zone is one whose clocks have moved by half an hour.
func isUneven(zone string) bool {
	return slices.Contains([]string{"America/Caracas", "Australia/Lord_Howe", "Asia/Pyongyang"}, zone)
}

func (w *world) anyZone(d dice) string {
	return pick(d, w.zone.String(), w.zone.String(), w.zone.String(), pick(d, moments...).zone)
}

func (o *options) argument() getmetric.Options {
	args := getmetric.Options{TimeGrain: o.grain, TimeDimension: o.timeDimension, TimeZone: o.timeZone, WeekStart: o.weekStart, Fill: o.fill, Via: o.via}
	if o.days != allTime {
		args.TimeRange = &getmetric.TimeRange{}
	}
	if !o.days.start.Equal(dawn) {
		args.TimeRange.Start = o.days.start.Format(time.DateOnly)
	}
	if !o.days.end.Equal(dusk) {
		args.TimeRange.End = o.days.end.Add(-day).Format(time.DateOnly)
	}
	return args
}

// addTime picks a grain and a range that make at most some hundreds of buckets.
func (w *world) addTime(d dice, o *options) {
	suited := grains[3:]
	switch {
	case w.monthEnds:
		suited = []string{"day", "day", "day", "week", "month"}
	case w.spread < 2*day:
		suited = append([]string{"hour", "hour", "hour", "day"}, grains...)
	case w.spread < 20*day:
		suited = append([]string{"day", "day"}, grains[1:]...)
	case w.spread < 100*day:
		suited = append([]string{"week", "month"}, grains[1:]...)
	}
	if d.chance(82) {
		o.grain, o.fill = pick(d, suited...), d.chance(25)
	}
	if d.chance(30) {
		o.weekStart = pick(d, "monday", "sunday", "saturday", "wednesday")
	}
	if o.grain != "" && d.chance(45) {
		return
	}
	edge := func() time.Time {
		t := w.focus.Add(time.Duration(d.Int64N(int64(2*w.spread))) - w.spread).Truncate(day)
		if w.monthEnds {
			return w.monthEnd(d)
		}
		if w.spread > 20*day && d.chance(40) {
			return t.AddDate(0, 0, 1-t.Day()-pick(d, 0, 0, 1, 2))
		}
		return t
	}
	a, b := edge(), edge()
	o.days = window{earlier(a, b), later(a.Add(day), b)}
	if !w.monthEnds && d.chance(50) { // most rows lie near the focus
		o.days = window{earlier(o.days.start, w.focus.Truncate(day).Add(-day)), later(o.days.end, w.focus.Truncate(day).Add(day))}
	}
	switch d.IntN(6) {
	case 0:
		o.days.start = dawn
	case 1:
		o.days.end = dusk
	}
}
