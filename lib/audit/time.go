package audit

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var daysOrWeeks = regexp.MustCompile(`^(\d{1,4})([dw])$`)

// timeForms are the ways to write a time, each with how long a time it names.
var timeForms = []struct {
	layout string
	length time.Duration
}{
	{time.RFC3339, time.Second},
	{"2006-01-02T15:04:05Z0700", time.Second},
	{"2006-01-02T15:04:05Z07", time.Second},
	{"2006-01-02T15:04Z07:00", time.Minute},
	{time.DateOnly, 24 * time.Hour},
}

// shownTime matches a time as the dashboard shows it. With a T and no zone, ISO 8601 means a local one.
var shownTime = regexp.MustCompile(`^(\S+) (\d\d:[\d:.]+)( UTC)?$`)

// ParseSince reads a moment in the past: how long before now (30s, 5m, 1h30m, 7d, 2w), or an ISO 8601
// time with its zone. A date, or a time such as "2026-06-13 09:00:00", is taken in UTC.
func ParseSince(s string, now time.Time) (time.Time, error) {
	start, _, err := parseTime(s, now)
	return start, err
}

// ParseUntil is like [ParseSince], but returns the end of the day, the minute or the second that s names.
func ParseUntil(s string, now time.Time) (time.Time, error) {
	start, length, err := parseTime(s, now)
	return start.Add(length), err
}

func parseTime(s string, now time.Time) (start time.Time, length time.Duration, err error) {
	if m := daysOrWeeks.FindStringSubmatch(s); m != nil {
		days, _ := strconv.Atoi(m[1])
		if m[2] == "w" {
			days *= 7
		}
		return now.UTC().AddDate(0, 0, -days), 0, nil
	}
	if d, err := time.ParseDuration(s); err == nil && d >= 0 {
		return now.Add(-d), 0, nil
	}
	iso := strings.Replace(shownTime.ReplaceAllString(strings.ToUpper(s), "${1}T${2}Z"), " ", "T", 1)
	for _, form := range timeForms {
		t, err := time.Parse(form.layout, iso)
		switch {
		case err != nil:
		case strings.Contains(iso, "."):
			return t, time.Microsecond, nil
		default:
			return t, form.length, nil
		}
	}
	return time.Time{}, 0, errors.New("give a duration such as 5m or 7d, a date, a time in UTC such as 2026-06-13 09:00, or one with its zone such as 2026-06-13T09:00:00Z")
}

func formatTime(t time.Time) string { return t.UTC().Format(timeLayout) }

// ToSeconds shortens a time of the log for a person to read.
func ToSeconds(timestamp string) string {
	if whole, _, ok := strings.Cut(timestamp, "."); ok {
		return whole + "Z"
	}
	return timestamp
}
