package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/test/sbtest"
)

// answers checks the rows of each query, or a part of its refusal.
func (u *user) answers(cases map[string]string) {
	u.Helper()
	for call, want := range cases {
		reply := gjson.Parse(sbtest.Run(u, sbtest.Cmd{Args: []string{"sb-mcp", "call", "query", call}, Env: u.env, Dir: u.dir}).Stdout)
		if rows := reply.Get("data.rows"); want[0] != '[' {
			u.expect(reply.Get("error.message").Str, want)
		} else if rows.Raw != want {
			u.Errorf("%s\n got %s%s\nwant %s", call, rows, reply.Get("error.message"), want)
		}
	}
}

func selecting(items string) string { return fmt.Sprintf(`{"select":[%s]}`, items) }

func TestAnAgentsOwnSumsAreSafe(t *testing.T) {
	t.Parallel()
	u := newUser(t, `
		CREATE TABLE countries (id int PRIMARY KEY, iso_code text);
		CREATE TABLE customers (id int PRIMARY KEY, email text, country_id int REFERENCES countries);
		CREATE TABLE fees (id int PRIMARY KEY, customer_id int REFERENCES customers, amount numeric);
		CREATE TABLE tips (id int PRIMARY KEY, cur text, amount numeric);
		INSERT INTO countries VALUES (1, 'USD'), (2, 'JPY');
		INSERT INTO customers VALUES (1, 'a@example.com', 1), (2, 'b@example.com', 2);
		INSERT INTO fees VALUES (1, 1, 10), (2, 2, 1500);
		INSERT INTO tips VALUES (1, 'usd', 10), (2, 'jpy', 1500);
		CREATE TABLE operations (id int PRIMARY KEY, type text, amount numeric);
		INSERT INTO operations VALUES (1, 'deposit', 100), (2, 'withdrawal', 100);
		CREATE TABLE subscription_periods (id int PRIMARY KEY, mrr_cents int, started_at timestamptz, ended_at timestamptz);
		INSERT INTO subscription_periods VALUES (1, 700, '2025-01-01', '2025-06-01'), (2, 1000, '2025-06-01', NULL), (3, 50, '2025-09-01', NULL);
		CREATE TABLE orders (id int PRIMARY KEY, total numeric, placed_at timestamptz, deleted_at timestamptz);
		CREATE TABLE parcels (id int PRIMARY KEY, order_id int REFERENCES orders, amount numeric);
		CREATE TABLE order_items (id int PRIMARY KEY, order_id int REFERENCES orders, price numeric, quantity int, created_at timestamptz);
		INSERT INTO orders VALUES (1, 30, '2025-01-31', NULL), (2, 99, '2025-01-31', now());
		INSERT INTO parcels VALUES (1, 1, 30), (2, 1, 30);
		INSERT INTO order_items VALUES (1, 1, 10, 3, '2025-02-01'), (2, 2, 99, 1, '2025-02-01');
		CREATE TABLE checkins (business_id int, day text, count int);
		INSERT INTO checkins VALUES (1, 'Monday', 20), (1, 'Tuesday', 5);
		CREATE TABLE ad_days (day date, revenue numeric);
		INSERT INTO ad_days VALUES ('2025-01-01', 4)`)
	u.run(0, again)
	u.answers(map[string]string{
		selecting(`"sum(fee.amount)"`):       `[["JPY",1500],["USD",10]]`,
		selecting(`"sum(tip.amount)"`):       `[["jpy",1500],["usd",10]]`,
		selecting(`"sum(operation.amount)"`): `[["deposit",100],["withdrawal",100]]`,
		selecting(`"sum(operation.amount) filter (where operation.type = 'deposit') - sum(operation.amount) filter (where operation.type = 'withdrawal')"`): `[[0]]`,
		selecting(`"mrr"`): `[[1050]]`,
		selecting(`"sum(subscription_period.mrr_cents)"`):                                 "use the metric mrr",
		selecting(`"sum(parcel.amount)"`):                                                 "its plain sum means nothing",
		selecting(`"checkin_count"`):                                                      `[[25]]`,
		selecting(`"sum(ad_day.revenue)"`):                                                `[[4]]`,
		`{"select":["sum(order_item.price * order_item.quantity)"],"time_grain":"month"}`: `[["2025-01-01",30]]`,
	})
}

func TestARailsApplication(t *testing.T) {
	t.Parallel()
	u := newUser(t, `
		CREATE TABLE ar_internal_metadata (key text PRIMARY KEY, value text, created_at timestamp);
		CREATE TABLE events (id int PRIMARY KEY, created_at timestamp, properties jsonb);
		INSERT INTO events SELECT n, '2025-01-31 20:00', jsonb_build_object('plan', (ARRAY['free', 'pro'])[n % 2 + 1], 'seats', n, 'email', n || '@example.com')
		FROM generate_series(1, 40) n`)
	u.run(0, again)
	u.db.Exec(t, `INSERT INTO events VALUES (41, '2025-01-31 20:00', '{"plan": "ann@example.com", "seats": 1}')`)
	u.answers(map[string]string{
		`{"select":["count(event.*)"],"time_grain":"month","time_zone":"Asia/Tokyo"}`: `[["2025-02-01",41]]`,
		selecting(`"event.plan", "sum(event.seats)"`):                                 `[["[email]",1],["free",420],["pro",400]]`,
		selecting(`"event.email"`):                                                    "no column",
		selecting(`"event.properties ->> 'email'"`):                                   "It is pii",
	})

	// What the policy opened stays, though the sample no longer has it, and a deleted calendar stays so.
	u.db.Exec(t, `UPDATE events SET properties = '{}'`)
	u.remove("calendar.yaml")
	u.expect(u.run(0, again).Stderr, "0 new files")
	u.answers(map[string]string{selecting(`"count(event.plan)"`): `[[0]]`})
}

func TestAPlatformsSchemasAreLeftOutUnlessAskedFor(t *testing.T) {
	t.Parallel()
	u := newUser(t, shop+`CREATE SCHEMA storage;
		CREATE TABLE storage.buckets (id text PRIMARY KEY); CREATE TABLE storage.objects (id int PRIMARY KEY, name text)`)
	u.expect(u.run(0, again).Stderr, "left out storage")
	u.run(0, again+" --schema *")
	u.expect(u.run(0, "sb-store dump").Stdout, "!buckets")
	u.expect(u.run(0, again+" --schema public --schema storage").Stderr, "bucket, object")
}

func TestAHandWrittenModelIsNotBuried(t *testing.T) {
	t.Parallel()
	u := newUser(t, shop)
	u.run(0, again+" --no-entities")
	u.write("mine.yaml", "{version: 1, name: purchase, binding: {single_table: orders}, identity: id}")
	u.run(0, "sb-store apply mine.yaml")

	u.db.Exec(t, "CREATE TABLE refunds (id int PRIMARY KEY, order_id int REFERENCES orders, amount numeric)")
	u.expect(u.run(0, again).Stderr, "only for new tables", "added               3  refund, refund_order, refund_amount")
	u.expect(u.run(0, again).Stderr, "no change", "!out of date")

	// A table that something else has indexed since is still new.
	u.db.Exec(t, "CREATE TABLE coupons (id int PRIMARY KEY)")
	u.pipe("sb-introspect", "sb-tag", "sb-store")
	u.expect(u.run(0, again).Stderr, "added               1  coupon")

	u.pipe("sb-store dump", "sb-suggest")
	u.expect(u.run(0, again).Stderr, "customer, product, secret", "!out of date")
}

func (u *user) pipe(lines ...string) {
	u.Helper()
	var stream string
	for _, line := range lines {
		r := sbtest.Run(u, sbtest.Cmd{Args: strings.Fields(line), Stdin: stream, Env: u.env, Dir: u.dir})
		if r.Code != 0 {
			u.Fatalf("%s: %s", line, r.Stderr)
		}
		stream = r.Stdout
	}
}

func TestTheReviewIsShortAndItsEditsWork(t *testing.T) {
	t.Parallel()
	u := newUser(t, shop+`UPDATE orders SET status = 'cancelled' WHERE id = 10;
		DO $$ BEGIN FOR i IN 1..30 LOOP
			EXECUTE format('CREATE TABLE hop%s (id int PRIMARY KEY, departs_at date, arrives_at date)', i);
		END LOOP; END $$;
		ALTER TABLE customers ADD team_name text;
		INSERT INTO customers SELECT n, n || '@example.com', 'x', 'go ' || n FROM generate_series(2, 40) n`)
	story := u.run(0, again).Stderr
	const filter, override = "where: order.status not in ('cancelled') or order.status is null", "sb-store policy set public.customers.team_name pii"
	u.expect(story, "Review 5 decisions", "27 others", "1. Could public.customers.team_name", "2. Should revenue", "cancelled 10%", filter, override)

	u.write("schemabrain/metrics/revenue.yaml", u.read(u.dir, "schemabrain/metrics/revenue.yaml")+filter)
	u.run(0, override)
	u.expect(u.run(0, again).Stderr, "!Review")
	u.answers(map[string]string{selecting(`"revenue"`): "[[45]]", selecting(`"customer.team_name"`): "It is pii"})
}

func TestASumWhoseCurrencyADeletedRowHides(t *testing.T) {
	t.Parallel()
	u := newUser(t, `
		CREATE TABLE sites (id int PRIMARY KEY, currency text);
		CREATE TABLE desks (id int PRIMARY KEY, site_id int REFERENCES sites, deleted_at timestamptz);
		CREATE TABLE fees (id int PRIMARY KEY, desk_id int REFERENCES desks, amount numeric);
		INSERT INTO sites VALUES (1, 'EUR'), (2, 'JPY');
		INSERT INTO desks VALUES (1, 1, NULL), (2, 1, NULL), (3, 2, NULL);
		INSERT INTO fees VALUES (1, 1, 10), (2, 2, 5), (3, 3, 900)`)
	const euros = `{"select":["sum(fee.amount)"],"where":"site.currency='EUR'"}`
	u.run(0, again)
	u.db.Exec(t, "UPDATE desks SET deleted_at = now() WHERE id = 2")
	u.expect(u.run(0, "sb-mcp call query "+euros).Stdout, "whose desk is left out")

	u.remove("")
	u.must(os.Remove(filepath.Join(u.dir, "schemabrain.db")))
	u.expect(u.run(0, again).Stderr, "Should deleted desks count?")
	u.answers(map[string]string{euros: "its plain sum means nothing"})
	live, _, _ := strings.Cut(u.read(u.dir, "schemabrain/entities/desk.yaml"), "filters:")
	u.write("schemabrain/entities/desk.yaml", live)
	u.run(0, again)
	u.answers(map[string]string{euros: "[[15]]"})
}

func TestTheReviewOfStatusesAndWeakJoins(t *testing.T) {
	t.Parallel()
	u := newUser(t, `
		CREATE TABLE users AS SELECT n AS id FROM generate_series(1, 9) n;
		CREATE TABLE orders AS SELECT n AS id, n AS approved_by, 'paid' AS status, 2.5 AS total FROM generate_series(1, 9) n;
		CREATE TABLE leases AS SELECT n AS id, 'cancelled' AS status, now() AS started_at, now() AS ended_at FROM generate_series(1, 9) n`)
	u.expect(u.run(0, again).Stderr, "Should revenue and average_order_value count every order.status?", "!lease.status",
		"Does order.approved_by refer to user? The join is served.")
	u.expect(u.read(u.dir, "schemabrain/metrics/active_leases.yaml"), "!status")
}

func TestNoCalendarIsDraftedBesideAModel(t *testing.T) {
	t.Parallel()
	u := newUser(t, `CREATE TABLE events (id int PRIMARY KEY, created_at timestamp)`)
	u.run(0, again+" --no-entities")
	u.write("mine.yaml", "{version: 1, name: event, binding: {single_table: events}, identity: id}")
	u.run(0, "sb-store apply mine.yaml")
	u.db.Exec(t, "CREATE TABLE ar_internal_metadata (key text PRIMARY KEY, value text, created_at timestamp)")
	u.expect(u.run(0, again).Stderr, "only for new tables", "0 new files")
}
