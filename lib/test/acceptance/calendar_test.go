package acceptance

import (
	"strings"
	"testing"

	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
)

// bookings has each time twice: with its zone, and without as UTC. The first is a Saturday
// evening in January in UTC, and a Sunday morning in February in Tokyo.
func bookings(t *testing.T) *agenttest.Agent {
	t.Helper()
	t.Parallel()
	return agenttest.New(t, database(t, `
		CREATE TABLE booking (id int PRIMARY KEY, seats int, made_at timestamptz, stored_at timestamp);
		INSERT INTO booking VALUES (1, 1, '2026-01-31 20:00Z'), (2, 2, '2026-01-31 10:00Z'), (3, 4, '2026-04-30 10:00Z'), (4, 8, '2026-05-01 10:00Z'), (5, 16, '2025-02-01 10:00Z');
		UPDATE booking SET stored_at = made_at AT TIME ZONE 'UTC'`),
		entity("booking", "booking", "id", "time: made_at", "columns:", "  day: {expr: made_at::date}", `  year: {expr: "date_trunc('fiscal_year', made_at)::date"}`)+
			metric("seats", "sum", "booking.seats")+metric("stored_seats", "sum", "booking.seats", "time_dimension: stored_at"))
}

func calendarOf(lines ...string) string { return document(append(lines, "name: calendar")...) }

func TestCalendarGivesTheDefaults(t *testing.T) {
	a := bookings(t)
	apply(t, a, calendarOf("time_zone: Asia/Tokyo", "week_start: sunday", "fiscal_year_start: February"))
	const winter = `"time_range":{"start":"2026-01-01","end":"2026-02-28"}`
	answers(t, a, []answer{
		{"the zone", `{"name":"seats","time_grain":"month",` + winter + `}`, "2026-01-01|2; 2026-02-01|1"},
		{"the call's own zone", `{"name":"seats","time_grain":"month","time_zone":"UTC",` + winter + `}`, "2026-01-01|3"},
		{"the week", `{"name":"seats","time_grain":"week",` + winter + `}`, "2026-01-25|2; 2026-02-01|1"},
		{"the call's own week", `{"name":"seats","time_grain":"week","week_start":"monday",` + winter + `}`, "2026-01-26|3"},
		{"fiscal years", `{"name":"seats","time_grain":"fiscal_year"}`, "2025-02-01|18; 2026-02-01|13"},
		{"fiscal quarters", `{"name":"seats","time_grain":"fiscal_quarter","fill":true}`,
			"2025-02-01|16; 2025-05-01|0; 2025-08-01|0; 2025-11-01|2; 2026-02-01|5; 2026-05-01|8"},
		{"the fiscal year so far", `{"select":["running(seats, fiscal_year)"],"time_grain":"month",` + winter + `}`, "2026-01-01|18; 2026-02-01|1"},
		{"a definition keeps the calendar's zone", `{"select":["booking.day","booking.year"],"where":"booking.id = 1","time_zone":"UTC"}`, "2026-02-01|2026-02-01"},
	})
	apply(t, a, calendarOf("fiscal_year_start: 5"))
	wantRows(t, a, `{"name":"seats","time_grain":"fiscal_year"}`, "2024-05-01|16; 2025-05-01|7; 2026-05-01|8")
	apply(t, a, calendarOf())
	wantRows(t, a, `{"name":"seats","time_grain":"fiscal_year"}`, "2025-01-01|16; 2026-01-01|15")
	wantFault(t, a, calendarOf("week_start: monday", "stored_time_zone: asia/tokyo"), ":4: calendar: stored_time_zone:", "did you mean Asia/Tokyo?")
	failure, _ := wantError(t, a, `{"name":"seats","time_zone":"america/new york"}`, envelope.InvalidArgument)
	wantFields(t, failure, "error.recovery.suggested_args.time_zone", "America/New_York")
}

func TestTimestampsWithNoZone(t *testing.T) {
	a := bookings(t)
	const inTokyo = `{"name":"stored_seats","time_grain":"month","time_zone":"Asia/Tokyo","time_range":{"start":"2026-01-01","end":"2026-02-28"}}`
	failure, replay := wantError(t, a, inTokyo, envelope.InvalidArgument)
	wantText(t, failure.Get("error.message").Str, "stored_time_zone")
	wantFields(t, replay, "data.rows.#.stored_seats", "[3]")

	apply(t, a, entity("booking", "booking", "id", "columns:", "  in_utc: {expr: stored_at at time zone 'UTC'}"))
	wantRows(t, a, strings.Replace(inTokyo, "{", `{"time_dimension":"booking.in_utc",`, 1), "2026-01-01|2; 2026-02-01|1")

	apply(t, a, calendarOf("stored_time_zone: UTC"))
	answers(t, a, []answer{
		{"buckets", inTokyo, "2026-01-01|2; 2026-02-01|1"},
		{"a day", `{"select":["booking.id"],"where":"booking.stored_at = '2026-02-01'","time_zone":"Asia/Tokyo"}`, "1"},
		{"an instant", `{"select":["count(booking.*)"],"where":"booking.stored_at = booking.made_at","time_zone":"Asia/Tokyo"}`, "5"},
	})
	apply(t, a, calendarOf("stored_time_zone: America/New_York"))
	wantRows(t, a, `{"name":"stored_seats","time_grain":"day","time_range":{"start":"2026-01-31","end":"2026-02-01"}}`, "2026-01-31|2; 2026-02-01|1")
}
