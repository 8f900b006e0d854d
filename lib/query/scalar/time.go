package scalar

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // for hosts with no zone files

	"sb/lib/catalog"
)

// In this package a clock is a date and time of day with no zone. It is held
// as a time.Time in UTC.

var zoneName = regexp.MustCompile(`^[A-Z][A-Za-z]+(/[A-Z][A-Za-z0-9_+-]*){1,2}$`)

// Zone returns UTC or the zone named Area/City. Postgres misreads the other
// spellings: it flips the sign of +05:30, and gives CET no daylight saving.
func Zone(name string) (*time.Location, error) {
	if name == "" || strings.EqualFold(name, "UTC") || name == "Etc/UTC" {
		return time.UTC, nil
	}
	if zoneName.MatchString(name) {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone, nil
		}
	}
	if near := NearZone(name); near != "" {
		return nil, fmt.Errorf("a zone's name has capitals, and _ for a space (did you mean %s?)", near)
	}
	return nil, errors.New("a time zone is UTC or an Area/City name such as Europe/Paris, and not an offset or abbreviation")
}

var wordInZone = regexp.MustCompile(`[a-z]+`)

// NearZone returns the zone that a name spells in another letter case or with spaces, or "".
func NearZone(name string) string {
	name = strings.ReplaceAll(strings.ToLower(name), " ", "_")
	name = wordInZone.ReplaceAllStringFunc(name, func(word string) string { return strings.ToUpper(word[:1]) + word[1:] })
	if !zoneName.MatchString(name) {
		return ""
	}
	if _, err := time.LoadLocation(name); err != nil {
		return ""
	}
	return name
}

// Instant returns the first instant at which the zone's clocks show clock or
// later. Daylight saving makes some clock times happen twice, and some never.
func Instant(clock time.Time, zone *time.Location) time.Time {
	for t := clock.Add(-24 * time.Hour).In(zone); ; {
		_, offset := t.Zone()
		_, end := t.ZoneBounds()
		at := clock.Add(-time.Duration(offset) * time.Second).In(zone)
		switch {
		case at.Before(t):
			return t
		case end.IsZero() || at.Before(end) || !end.After(t):
			return at
		}
		t = end
	}
}

// Clock returns what the zone's clocks show at an instant.
func Clock(instant time.Time, zone *time.Location) time.Time {
	_, offset := instant.In(zone).Zone()
	return instant.UTC().Add(time.Duration(offset) * time.Second)
}

// TimeParam binds t for comparison with a column of the class. It is an
// instant for TimestampTZ, and a clock for the others.
func TimeParam(class catalog.Class, t time.Time) Param {
	layout, cast := "-01-02 15:04:05.999999", "timestamp"
	switch _, offset := t.Zone(); {
	case class == catalog.TimestampTZ && offset%60 != 0:
		layout, cast = layout+"-07:00:00", "timestamptz"
	case class == catalog.TimestampTZ:
		layout, cast = layout+"-07:00", "timestamptz"
	case class == catalog.Date && t.Equal(t.Truncate(24*time.Hour)):
		layout, cast = "-01-02", "date"
	}
	return Param{Text: formatTime(t, layout), Cast: cast}
}

// formatTime writes the year as Postgres does, and the rest by a layout.
func formatTime(t time.Time, layout string) string {
	year, era := t.Year(), ""
	if year < 1 {
		year, era = 1-year, " BC"
	}
	return fmt.Sprintf("%04d%s%s", year, t.Format(layout), era)
}

var timeValue = regexp.MustCompile(`^(\d{4,7})-(\d\d)-(\d\d)` +
	`(?:[Tt ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)? ?([Zz]|([+-])(\d\d)(?::?(\d\d))?(?::(\d\d))?)?)?( BC)?$`)

// A moment is a date or time as it was written.
type moment struct {
	clock           time.Time
	hasTime, zoned  bool
	secondsEastward int
}

func (m moment) instant() time.Time {
	return m.clock.Add(-time.Duration(m.secondsEastward) * time.Second)
}

func parseMoment(s string) (moment, bool) {
	parts := timeValue.FindStringSubmatch(s)
	if parts == nil {
		return moment{}, false
	}
	n := func(i int) int { v, _ := strconv.Atoi(cmp.Or(parts[i], "0")); return v }
	year := n(1)
	if parts[13] != "" {
		year = 1 - year
	}
	nanoseconds, _ := strconv.Atoi((parts[7] + "000000000")[:9])
	m := moment{
		clock:           time.Date(year, time.Month(n(2)), n(3), n(4), n(5), n(6), nanoseconds, time.UTC),
		hasTime:         parts[4] != "",
		zoned:           parts[8] != "",
		secondsEastward: n(10)*3600 + n(11)*60 + n(12),
	}
	if parts[9] == "-" {
		m.secondsEastward *= -1
	}
	valid := n(1) > 0 && year > -4713 && int(m.clock.Month()) == n(2) && m.clock.Day() == n(3) && n(5) < 60 && n(6) < 60 && n(10) < 16
	return m, valid
}

func readTime(class catalog.Class, v string, zone *time.Location) (value Param, until *Param, err error) {
	if v == "infinity" || v == "-infinity" {
		return Param{Text: v}, nil, nil
	}
	m, ok := parseMoment(v)
	switch {
	case !ok:
		return Param{}, nil, errors.New("the value must be a date such as 2026-01-31, or a time such as 2026-01-31T09:30:00")
	case m.secondsEastward != 0 && class != catalog.TimestampTZ:
		return Param{}, nil, errors.New("the column has no time zone, so the value must have no offset")
	}
	at := func(clock time.Time) Param {
		switch {
		case class != catalog.TimestampTZ:
			return TimeParam(class, clock)
		case m.zoned:
			return TimeParam(class, m.instant())
		}
		return TimeParam(class, Instant(clock, zone))
	}
	if !m.hasTime && class != catalog.Date {
		until = new(at(m.clock.AddDate(0, 0, 1)))
	}
	return at(m.clock), until, nil
}

// isoTime rewrites a timestamp from Postgres in ISO 8601. One that has an
// offset is shown in zone.
func isoTime(s string, zone *time.Location) string {
	m, ok := parseMoment(s)
	year := m.instant().Year()
	switch isISO := ok && year >= 2 && year <= 9998; { // which infinity is not
	case !isISO && m.zoned:
		return TimesInUTC(s)
	case !isISO:
		return s
	case !m.zoned:
		return strings.Replace(s, " ", "T", 1)
	}
	t := m.instant().In(zone)
	if _, offset := t.Zone(); offset%60 != 0 {
		t = t.UTC() // a local mean time, whose offset has seconds
	}
	return t.Format(time.RFC3339Nano)
}

// element matches one of an array, a bound of a range, or a value that stands alone.
var element = regexp.MustCompile(`[^][(){},"\\]+`)

// TimesInUTC rewrites an instant, or each in an array or a range, as Postgres prints it in UTC.
// One that has no offset is taken to be in UTC.
func TimesInUTC(s string) string {
	return element.ReplaceAllStringFunc(s, func(text string) string {
		m, ok := parseMoment(strings.TrimSpace(text))
		if !ok {
			return text
		}
		return formatTime(m.instant().Round(time.Microsecond), "-01-02 15:04:05.999999-07")
	})
}

// ZoneOfHour returns the zone in which to show the start of an hour. That is zone itself,
// unless its clocks moved by part of an hour just then. The hour then begins on the full
// hour only by the clocks as they are afterwards.
func ZoneOfHour(start string, zone *time.Location) *time.Location {
	m, ok := parseMoment(start)
	if !ok || Clock(m.instant(), zone).Minute() == 0 {
		return zone
	}
	return time.FixedZone(m.instant().Add(time.Hour).In(zone).Zone())
}
