package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
)

// ticks serves a count, called n, of one row at each of the times that a query gives.
func ticks(t *testing.T, times string) *agenttest.Agent {
	t.Helper()
	t.Parallel()
	return serveKeys(t, database(t, `CREATE TABLE tick (id serial PRIMARY KEY, at timestamptz); INSERT INTO tick (at) `+times),
		metric("n", "count", "tick.id", "time_dimension: tick.at"))
}

func over(text, more string) string { return formula(text, ","+more) }

func between(start, end string) string {
	return fmt.Sprintf(`"time_range":{"start":%q,"end":%q}`, start, end)
}

func TestPriorOfARangeThatEndsAMonth(t *testing.T) {
	answers(t, ticks(t, `SELECT generate_series(timestamptz '2024-01-01 12:00Z', '2026-05-01', '24 hours')`), []answer{
		{"a week is a week", over("prior(n, 1, month)", between("2026-02-22", "2026-02-28")), "7"},
		{"after a leap year too", over("prior(n, 1, year)", between("2025-02-22", "2025-02-28")), "7"},
		{"and after a month of 31 days", over("prior(n, 1, month)", between("2026-04-24", "2026-04-30")), "7"},
		{"a whole month is a whole month", over("prior(n, 1, month)", between("2026-02-01", "2026-02-28")), "31"},
		{"days that the month before lacks are left out", over("prior(n, 1, month)", between("2026-03-22", "2026-03-31")), "7"},
	})
}

func TestANoteSaysThatThePresentPeriodIsNotOver(t *testing.T) {
	// There are rows on either side of now, so the period may change while the test runs.
	a := ticks(t, `SELECT generate_series(now() - interval '70 days', now() + interval '2 hours', '30 minutes')`)
	day := func(offset int) string { return time.Now().UTC().AddDate(0, 0, offset).Format(time.DateOnly) }
	for request, want := range map[string]bool{
		over("n / prior(n) - 1", `"time_grain":"month"`):                                           true,
		`{"name":"n","time_grain":"week",` + between(day(-20), day(20)) + `}`:                      true,
		`{"name":"n","time_grain":"hour","time_zone":"Asia/Kolkata",` + between(day(-1), "") + `}`: true,
		over("n / prior(n, 1, month)", between(day(-9), day(9))):                                   true,
		`{"name":"n","time_grain":"day",` + between(day(-20), day(-2)) + `}`:                       false,
		`{"name":"n","time_grain":"day","limit":3}`:                                                false,
		`{"name":"n"}`: false,
	} {
		if notes := a.Call(t, "get_metric", request).Get("notes").Raw; strings.Contains(notes, "is not over") != want {
			t.Errorf("%s has the notes %s", request, notes)
		}
	}
}

func TestHoursWhereTheClocksMovedByHalfAnHour(t *testing.T) {
	// At 07:00 UTC on 1 May 2016, Caracas went from 02:30 to 03:00.
	a := ticks(t, `VALUES (timestamptz '2016-05-01 04:45Z'), ('2016-05-01 06:45Z'), ('2016-05-01 08:15Z'), ('2016-05-03 08:15Z'), ('2016-05-03 09:15Z')`)
	const hourly = `"time_grain":"hour","time_zone":"America/Caracas"`
	const want = "2016-05-01T00:00:00-04:30|1; 2016-05-01T01:00:00-04:30|0; 2016-05-01T02:00:00-04:30|1; 2016-05-01T03:00:00-04:00|0; 2016-05-01T04:00:00-04:00|1"
	answers(t, a, []answer{
		{"fill", `{"name":"n","fill":true,"limit":5,` + hourly + `}`, want},
		{"fill in a range", `{"name":"n","fill":true,"limit":5,` + hourly + `,` + between("2016-05-01", "2016-05-01") + `}`, want},
		{"a window after the change", over("prior(n)", hourly+`,"limit":2,`+between("2016-05-03", "")), "2016-05-03T04:00:00-04:00|0; 2016-05-03T05:00:00-04:00|1"},
	})
	if rows := a.Rows(t, `{"name":"n","fill":true,`+hourly+`,`+between("2016-05-01", "2016-05-01")+`}`); len(rows) != 24 {
		t.Errorf("the day has %d hours: %v", len(rows), rows)
	}
	for _, request := range []string{over("prior(n)", hourly), over("running(n)", hourly+","+between("2016-05-01", "2016-05-02"))} {
		failure, _ := wantError(t, a, request, envelope.InvalidArgument)
		wantText(t, failure.Get("error.message").Str, "move by less than an hour")
	}
}

func TestAViewThatFailsIsNotTakenForTooManyPeriods(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, `
		CREATE TABLE raw (id int PRIMARY KEY, amount text, day date);
		INSERT INTO raw VALUES (1, '5', '1990-01-01'), (2, 'oops', '2026-01-02');
		CREATE VIEW sales AS SELECT id, amount::int AS amount, day FROM raw`),
		entity("sale", "sales", "id")+metric("revenue", "sum", "sale.amount", "time_dimension: sale.day")+metric("n", "count", "sale.id", "time_dimension: sale.day"))
	failure, _ := wantError(t, a, `{"name":"revenue","time_grain":"year","fill":true}`, envelope.InvalidArgument)
	message := failure.Get("error.message").Str
	if !strings.Contains(message, "public.sales computes a column that fails") || strings.Contains(message, "periods") || strings.Contains(message, "oops") {
		t.Errorf("got %s", message)
	}
	failure, _ = wantError(t, a, `{"name":"n","time_grain":"day","fill":true}`, envelope.InvalidArgument)
	wantText(t, failure.Get("error.message").Str, "at most 10000 periods")
}
