package calendar

import (
	"fmt"
	"strings"
	"time"

	"sb/lib/model/semantic"
)

// A Span is a length of calendar time. Like Postgres's interval, it applies its
// months first, and stays within the month that it lands in.
type Span struct{ Months, Hours int }

var spans = map[semantic.Grain]Span{
	semantic.Hour: {0, 1}, semantic.Day: {0, 24}, semantic.Week: {0, 7 * 24},
	semantic.Month: {1, 0}, semantic.Quarter: {3, 0}, semantic.Year: {12, 0},
}

// Length returns n of a grain.
func Length(n int, g semantic.Grain) Span {
	one := spans[g.Plain()]
	return Span{n * one.Months, n * one.Hours}
}

// IsZero reports whether the span has no length.
func (s Span) IsZero() bool { return s == Span{} }

// Plus returns the two spans together.
func (s Span) Plus(t Span) Span { return Span{s.Months + t.Months, s.Hours + t.Hours} }

// Before returns the time that long before t.
func (s Span) Before(t time.Time) time.Time { return Span{-s.Months, -s.Hours}.After(t) }

// After returns the time that long after t.
func (s Span) After(t time.Time) time.Time {
	moved := t.AddDate(0, s.Months, 0)
	if moved.Day() != t.Day() {
		moved = moved.AddDate(0, 0, -moved.Day())
	}
	return moved.AddDate(0, 0, s.Hours/24).Add(time.Duration(s.Hours%24) * time.Hour)
}

// isMultipleOf reports whether the span is a whole number of buckets.
func (s Span) isMultipleOf(g semantic.Grain) bool {
	if bucket := Length(1, g); bucket.Months > 0 {
		return s.Hours == 0 && s.Months%bucket.Months == 0
	}
	return s.Months == 0 && s.Hours%spans[g.Plain()].Hours == 0
}

// AboutHours returns about how long the span is.
func (s Span) AboutHours() int { return s.Hours + s.Months*730 }

// Years returns about how long the span is.
func (s Span) Years() int { return s.Months/12 + s.Hours/(24*366) }

// String spells a span that is not zero: "1 year 2 days".
func (s Span) String() string {
	var parts []string
	for i, n := range []int{s.Months / 12, s.Months % 12, s.Hours / 24, s.Hours % 24} {
		if unit := []string{"year", "month", "day", "hour"}[i]; n == 1 {
			parts = append(parts, "1 "+unit)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d %ss", n, unit))
		}
	}
	return strings.Join(parts, " ")
}
