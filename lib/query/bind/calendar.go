package bind

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"sb/lib/model/semantic"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/scalar"
	"sb/lib/serve/envelope"
)

// readCalendar reads how a request cuts time. What it leaves out is as the definitions have it.
func readCalendar(o request.Options, clock expr.Clock) (*calendar.Calendar, error) {
	grain := semantic.Grain(request.Fold(o.TimeGrain))
	if grain != "" && !slices.Contains(semantic.AllGrains, grain) {
		return nil, request.Errorf(envelope.InvalidTimeGrain, "time_grain is hour, day, week, month, quarter, year, fiscal_quarter or fiscal_year.").MendOptions(useGrain(likelyGrain(grain)))
	}
	var err error
	if name := strings.TrimSpace(o.TimeZone); name != "" {
		if clock.Zone, err = scalar.Zone(name); err != nil {
			instead := cmp.Or(scalar.NearZone(name), "UTC")
			return nil, request.Invalid("time_zone: %v. The suggested call uses %s.", err, instead).MendOptions(func(o *request.Options) { o.TimeZone = instead })
		}
	}
	if o.WeekStart != "" {
		var ok bool
		if clock.WeekStart, ok = semantic.Weekday(o.WeekStart); !ok {
			return nil, request.Invalid("week_start is a day of the week, such as monday or sunday.").MendOptions(func(o *request.Options) { o.WeekStart = "monday" })
		}
	}
	days, err := readRange(o.TimeRange)
	return &calendar.Calendar{Grain: grain, Clock: clock, Days: days}, err
}

func useGrain(g semantic.Grain) func(*request.Options) {
	return func(r *request.Options) { r.TimeGrain = string(g) }
}

func useUTC(r *request.Options) { r.TimeZone = "UTC" }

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

func readRange(given *request.TimeRange) (calendar.Bounds, error) {
	if given == nil {
		return calendar.Bounds{}, nil
	}
	useRange := func(start, end string) func(*request.Options) {
		return func(r *request.Options) { r.TimeRange = &request.TimeRange{Start: start, End: end} }
	}
	start, end := strings.TrimSpace(given.Start), strings.TrimSpace(given.End)
	first, okFirst := day(start)
	last, okLast := day(end)
	switch {
	case !okFirst || !okLast:
		err := request.Invalid(`time_range takes whole days, such as {"start":"2026-01-01","end":"2026-03-31"}, and includes both. For a time of day, filter on the column.`)
		start, okFirst = wholeDay(start, false)
		end, okLast = wholeDay(end, true)
		if okFirst && okLast {
			err.MendOptions(useRange(start, end))
		}
		return calendar.Bounds{}, err
	case first != nil && last != nil && last.Before(*first):
		return calendar.Bounds{}, request.Invalid("time_range ends before it starts.").MendOptions(useRange(end, start))
	case last != nil:
		last = new(last.AddDate(0, 0, 1))
	}
	return calendar.Bounds{From: first, Until: last}, nil
}

func day(s string) (*time.Time, bool) {
	if s == "" {
		return nil, true
	}
	t, err := time.Parse(time.DateOnly, s)
	return &t, err == nil && t.Year() > 0
}

// wholeDay returns the first or last day of a timestamp, month or year.
func wholeDay(s string, last bool) (string, bool) {
	for layout, g := range map[string]semantic.Grain{time.DateOnly: semantic.Day, "2006-01": semantic.Month, "2006": semantic.Year} {
		t, err := time.Parse(layout, s[:min(len(s), len(time.DateOnly))])
		if err != nil || t.Year() == 0 {
			continue
		}
		if last {
			t = calendar.Length(1, g).After(t).AddDate(0, 0, -1)
		}
		return t.Format(time.DateOnly), true
	}
	return "", s == ""
}
