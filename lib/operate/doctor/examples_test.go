package doctor

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"sb/lib/operate/demo"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

const orders = `INSERT INTO orders SELECT n, n, n * 1.5, 'paid', timestamp '2025-01-01' + n * interval '2 days', n % 3 FROM generate_series(1, 40) n;`

// findings returns those of one check that are no pass, as lines.
func findings(t *testing.T, opts Options, name string) (lines []string) {
	t.Helper()
	for _, c := range sbtest.Must(Run(t.Context(), opts)).Checks {
		if c.Name == name && c.Outcome != Pass {
			lines = append(lines, fmt.Sprint(c.Outcome, " ", c.Message))
		}
	}
	return lines
}

func TestExamples(t *testing.T) {
	defer func(was time.Duration) { exampleTimeout = was }(exampleTimeout)
	exampleTimeout = time.Second
	_, agent, opts := openShop(t, orders+"CREATE SEQUENCE numbers;")
	const revenue, byUnits = "{name: revenue}", "{select: [order.units, revenue]}"
	cases := []struct{ call, sql, want string }{
		{revenue, "select sum(total)::numeric(12, 4) from orders; -- all are paid", ""},
		{byUnits, "select units, sum(total) from orders group by 1 order by 2 desc", ""},
		{"{name: revenue, time_grain: month}", "select date_trunc('month', placed), sum(total) from orders group by 1", ""},
		{"{select: [order.units, avg(order.id) / 7]}", "select units, avg(id::float8) / 7 from orders group by 1", ""},
		{"{select: [order.id], order_by: order.total desc, limit: 2}", "values (39), (40)", ""},
		{"{select: [order.id], where: order.id < 0}", "select 1 where false", ""},
		{byUnits, "", ""},

		{revenue, "select sum(total) + 0.000000001 from orders", "fail: its call and its SQL differ in revenue"},
		{revenue, "select null", "fail: its call and its SQL differ in revenue"},
		{revenue, "select email from users limit 1", "fail: its call and its SQL differ in revenue"},
		{byUnits, "select (units + 1) % 3, sum(total) from orders group by 1", "fail: its call and its SQL have the same values in each column, but not in the same rows"},
		{byUnits, "select units, total from orders", "fail: its call gives 3 rows, and its SQL 40"},
		{byUnits, "select 1", "fail: its call gives 2 columns (units, revenue), and its SQL 1"},
		{revenue, "select email::int from users", "fail: its SQL failed: a value does not fit its type"},
		{revenue, "select nothing from users", "fail: its SQL failed: Postgres refused it with SQLSTATE 42703"},
		{revenue, "delete from orders returning id", "fail: its SQL failed: it is not one valid query that only reads"},
		{revenue, "with gone as (delete from orders returning id) select 1", "fail: its SQL failed: it is not one valid query that only reads"},
		{revenue, "select 1) a; commit; delete from orders; select * from (select 1", "fail: its SQL failed: it is not one valid query that only reads"},
		{revenue, "select nextval('numbers')", "fail: its SQL failed: the query calls something that writes, and the transaction is read-only"},
		{revenue, "select pg_sleep(60)", "fail: its SQL failed: the query ran past its time limit, or was cancelled"},
		{"{select: [order.id], where: order.id < 0}", "", "warn: its call finds no rows"},
		{"{select: [user.email]}", "select email from users", "warn: the policy refuses its call"},
	}
	yaml := "version: 1\nname: shop\nexamples:\n"
	for i, c := range cases {
		yaml += fmt.Sprintf("- question: q%d\n  call: %s\n", i, c.call)
		if c.sql != "" {
			yaml += "  sql: |\n    " + c.sql + "\n"
		}
	}
	sbtest.Check(t, agent.Apply(t, yaml))
	got := findings(t, opts, "examples")
	for i, c := range cases {
		if c.want == "" {
			continue
		}
		outcome, message, _ := strings.Cut(c.want, ":")
		if len(got) == 0 || !strings.HasPrefix(got[0], fmt.Sprintf("%s example %d of shop", outcome, i+1)) || !strings.Contains(got[0], message) || strings.Contains(got[0], "@") {
			t.Fatalf("%+v: got %q", c, got)
		}
		got = got[1:]
	}
	if rows := agent.Rows(t, `{"select":["count(order.*)"]}`); rows[0] != "40" {
		t.Errorf("%s orders are left", rows[0])
	}
}

func TestExampleThatTheCatalogBreaks(t *testing.T) {
	db, agent, opts := openShop(t, orders)
	sbtest.Check(t, agent.Apply(t, "{version: 1, name: shop, examples: [{question: Units sold, call: {select: sum(order.units)}, sql: select 40}]}"))
	check(t, opts, "examples", Pass, "1 example ran, and the 1 with SQL gave the same rows")
	db.Exec(t, "ALTER TABLE orders DROP units")
	agent.Reindex(t)
	check(t, opts, "examples", Fail, "does not compile")
	if got := drifts(t, opts); len(got) != 1 || got[0] != "fail shop example_broken" {
		t.Errorf("got %q", got)
	}
}

func TestValuesThatNoRowHas(t *testing.T) {
	_, agent, opts := openShop(t, "UPDATE users SET tier = 'été' WHERE id = 1; UPDATE users SET tier = 'cancelled' WHERE id = 2; CREATE TABLE notes (id int PRIMARY KEY, kind text);")
	const users = "{version: 1, name: user, binding: {single_table: users}, identity: id, where: %q}\n---\n" +
		"{version: 1, name: note, binding: {single_table: notes}, identity: id, where: kind <> 'draft'}"
	for where, want := range map[string]string{
		"tier <> 'cancelled' and email <> '1@example.com'": "",
		"tier <> 'canceled'":        `warn the entity user compares user.tier with what no row has: "canceled" (did you mean "cancelled"?)`,
		"tier in ('basic', 'gold')": `warn the entity user compares user.tier with what no row has: "gold"`,
		"tier <> 'e\u0301te\u0301'": "warn the entity user compares user.tier with what no row has: \"e\u0301te\u0301\" " +
			`(the accents are encoded differently: the definition has "e\u0301te\u0301", and the database "\u00e9t\u00e9")`,
		"email <> '1@example.org'": "warn the entity user compares user.email with 1 value that no row has; the column is guarded, so none is shown",
	} {
		sbtest.Check(t, agent.Apply(t, fmt.Sprintf(users, where)))
		if got := strings.Join(findings(t, opts, "source_values"), "\n"); got != want {
			t.Errorf("%s:\n got %s\nwant %s", where, got, want)
		}
	}
}

func TestMetricThatIsAlwaysRefused(t *testing.T) {
	_, agent, opts := openShop(t, "")
	check(t, opts, "store_refused_metrics", Pass, "")
	sbtest.Check(t, agent.Apply(t, "{version: 1, name: last_email, entity: user, measure: {agg: max, column: email}}"))
	check(t, opts, "store_refused_metrics", Warn, "the policy refuses every call of the metric last_email")
}

func TestExamplesOfTheDemo(t *testing.T) {
	db, dir := pgtest.New(t), t.TempDir()
	for _, file := range []string{"schema.sql", "rows.sql"} {
		db.Exec(t, string(sbtest.Must(os.ReadFile("../demo/"+file))))
	}
	sbtest.Check(t, demo.WriteDefinitions(dir))
	agent := agenttest.New(t, db, "")
	agent.ApplyFolder(t, dir)
	opts := Options{StorePath: agent.StorePath, Connection: db.URL}
	check(t, opts, "examples", Pass, "4 examples ran, and the 4 with SQL")
	check(t, opts, "source_values", Pass, "")
}
