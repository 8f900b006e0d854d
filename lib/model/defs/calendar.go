package defs

import (
	"strconv"
	"strings"
	"time"

	"sb/lib/cli/text"
	"sb/lib/model/semantic"
)

// readCalendar leaves the zones for package model to look up.
func readCalendar(o object) *semantic.Calendar {
	checkVersion(o)
	readDescription(o.get("description"))
	if v := o.get("name"); v.given() && !isCalendarName(v.node.Value) {
		v.failf("there is one calendar, and its name is %s", Calendar)
	}
	return &semantic.Calendar{
		TimeZone:        readLabel(o.get("time_zone")),
		StoredTimeZone:  readLabel(o.get("stored_time_zone")),
		WeekStart:       oneOf(o.get("week_start"), "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
		FiscalYearStart: readMonth(o.get("fiscal_year_start")),
	}
}

func isCalendarName(name string) bool { return strings.EqualFold(name, string(Calendar)) }

// readMonth reads a month's number, its name, or the first three letters of that.
func readMonth(v value) time.Month {
	s, ok := v.word()
	if !ok {
		return 0
	}
	s = strings.TrimSpace(s)
	number, _ := strconv.Atoi(s) // 0 for a name
	for m := time.January; m <= time.December; m++ {
		if number == int(m) || strings.EqualFold(s, m.String()) || strings.EqualFold(s, m.String()[:3]) {
			return m
		}
	}
	v.failf("%q is no month: give a name such as february, or a number from 1 to 12; the year begins on that month's first day", text.Clip(s, 20))
	return 0
}
