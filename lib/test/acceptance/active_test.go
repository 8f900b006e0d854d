package acceptance

import (
	"fmt"
	"testing"

	"sb/lib/serve/envelope"
)

func TestActiveMetrics(t *testing.T) {
	t.Parallel()
	// Many begin or end at the first moment of a month. One has not begun, and one never will.
	db := database(t, `
		CREATE TABLE subscription (id int PRIMARY KEY, account_id int, plan text, price int, started_at timestamptz, ended_at timestamptz, first_day date, gone_on date);
		INSERT INTO subscription
		SELECT i, i % 9, (ARRAY['free', 'team', 'pro'])[1 + i % 3], i * 10, at, CASE WHEN i % 4 > 0 THEN at + (i % 5) * interval '1 month' END
		FROM generate_series(1, 60) i, LATERAL (SELECT timestamptz '2024-01-01 00:00Z' + (i % 6) * interval '1 month' + (i % 7 / 3) * interval '370 hours' AS at) t;
		INSERT INTO subscription VALUES (61, 1, 'pro', 7, '2999-01-01 00:00Z', NULL), (62, 1, 'pro', 9, NULL, NULL);
		UPDATE subscription SET first_day = started_at AT TIME ZONE 'UTC', gone_on = ended_at AT TIME ZONE 'UTC'`)
	const span = "active: {from: started_at, to: ended_at}"
	a := serveKeys(t, db, metric("mrr", "sum", "subscription.price", span, "where: plan <> 'free'")+
		metric("accounts", "count_distinct", "subscription.account_id", span)+
		metric("by_dates", "count", "subscription.id", "active: {from: first_day, to: gone_on}")+
		document("name: mean_price", "formula: round(sum(subscription.price) / count(subscription.*))", span))

	// at gives an aggregate of the rows that count just before a moment.
	at := func(aggregate, moment string) string {
		return fmt.Sprintf("(SELECT %s FROM subscription WHERE started_at < %s AND (ended_at IS NULL OR ended_at >= %[2]s))", aggregate, moment)
	}
	const (
		mrr, accounts = "coalesce(sum(price) FILTER (WHERE plan <> 'free'), 0)", "count(DISTINCT account_id)"
		months        = " FROM generate_series(timestamp '2024-02-01', '2024-09-01', '1 month') m ORDER BY 1"
		monthEnd      = "(m + interval '1 month') AT TIME ZONE 'UTC'"
		byMonth       = `"time_grain":"month","time_range":{"start":"2024-02-01","end":"2024-09-30"}`
	)
	likeSQL(t, a, db, []answer{
		{"at each bucket's end", `{"name":"mrr",` + byMonth + `}`, "SELECT m::date, " + at(mrr, monthEnd) + months},
		{"a distinct count", `{"name":"accounts",` + byMonth + `}`, "SELECT m::date, " + at(accounts, monthEnd) + months},
		{"between dates", `{"name":"by_dates",` + byMonth + `}`, "SELECT m::date, " + at("count(*)", monthEnd) + months},
		{"a formula", `{"name":"mean_price",` + byMonth + `}`, "SELECT m::date, " + at("round(avg(price))", monthEnd) + months},
		{"in another zone", `{"name":"mrr","time_zone":"Asia/Tokyo",` + byMonth + `}`,
			"SELECT m::date, " + at(mrr, "(m + interval '1 month') AT TIME ZONE 'Asia/Tokyo'") + months},
		{"prior", `{"select":["mrr - prior(mrr)"],` + byMonth + `}`, "SELECT m::date, " + at(mrr, monthEnd) + " - " + at(mrr, "m AT TIME ZONE 'UTC'") + months},
		{"total", `{"select":["subscription.plan","total(accounts)"],"limit":1}`, "SELECT 'free', " + at(accounts, "now()")},
		{"now", `{"metrics":["mrr","accounts"]}`, "SELECT " + at(mrr, "now()") + ", " + at(accounts, "now()")},
		{"at the range's end", `{"name":"mrr","time_range":{"start":"2024-03-10","end":"2024-03-31"}}`, "SELECT " + at(mrr, "'2024-04-01 00:00Z'")},
		{"prior of a range", `{"select":["prior(mrr, 1, month)"],"time_range":{"start":"2024-03-01","end":"2024-03-31"}}`, "SELECT " + at(mrr, "'2024-03-01 00:00Z'")},
		{"a range with no end", `{"name":"mrr","time_range":{"start":"2024-03-01"}}`, "SELECT " + at(mrr, "now()")},
		{"buckets with no start", `{"name":"mrr","time_grain":"quarter","time_range":{"end":"2024-12-31"}}`,
			"SELECT m::date, " + at(mrr, "(m + interval '3 months') AT TIME ZONE 'UTC'") + " FROM generate_series(timestamp '2024-01-01', '2024-10-01', '3 months') m"},
		{"buckets up to now", `{"name":"accounts","time_grain":"year"}`,
			"SELECT m::date, " + at(accounts, "(m + interval '1 year') AT TIME ZONE 'UTC'") + " FROM generate_series(timestamp '2024-01-01', now() AT TIME ZONE 'UTC', '1 year') m"},
		{"by group", `{"name":"accounts","group_by":["subscription.plan"],"time_range":{"end":"2024-04-30"}}`,
			`SELECT plan, count(DISTINCT account_id) FROM subscription
			 WHERE started_at < '2024-05-01 00:00Z' AND (ended_at IS NULL OR ended_at >= '2024-05-01 00:00Z') GROUP BY 1 ORDER BY 1`},
	})
	wantMessage(t, a, `{"select":["running(mrr)"],`+byMonth+`}`, envelope.InvalidArgument, "has no meaning")
	wantFault(t, a, metric("bad", "sum", "subscription.price", "active:", "  from: started_at", "  to: price"),
		":5: metric bad: active.to: subscription.price is integer, not a date or timestamp")
}
