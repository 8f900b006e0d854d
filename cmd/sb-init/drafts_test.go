package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/model/defs"
	"sb/lib/test/sbtest"
)

const again = "sb-init --no-embed --yes"

func (u *user) remove(paths ...string) {
	u.Helper()
	for _, path := range paths {
		u.must(os.RemoveAll(filepath.Join(u.dir, defs.Dir, path)))
	}
}

// value returns a metric's total.
func (u *user) value(metric string) string {
	u.Helper()
	return gjson.Get(u.run(0, `sb-mcp call get_metric {"name":"`+metric+`"}`).Stdout, "data.rows.0."+metric).String()
}

func TestAFolderOutOfReachWithdrawsNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t, shop)
	u.run(0, again)
	u.expect(u.run(0, again+" --no-metrics").Stderr, "!out of date")
	u.must(os.RemoveAll(filepath.Join(u.dir, "schemabrain/metrics")))
	u.expect(u.run(0, again).Stderr, "no change")
}

func TestADeletedDraftIsWithdrawn(t *testing.T) {
	t.Parallel()
	u := newUser(t, shop+"CREATE TABLE refunds (id int PRIMARY KEY, amount numeric); CREATE TABLE payouts (LIKE refunds INCLUDING ALL)")
	u.run(0, again)
	u.write("elsewhere.yaml", `{version: 1, name: refund_amount, description: mine, entity: refund, measure: {agg: count, column: id}}
---
{version: 1, name: doubled, formula: revenue * 2}
---
{version: 1, name: kettles, entity: order, measure: {agg: count, column: id}, filters: [{column: product.name, op: eq, value: Kettle}]}`)
	u.run(0, "sb-store apply elsewhere.yaml")
	u.must(os.Rename(filepath.Join(u.dir, "schemabrain/metrics/payout_amount.yaml"), filepath.Join(u.dir, "schemabrain/moved.yaml")))
	u.remove("metrics/average_order_value.yaml", "metrics/refund_amount.yaml", "metrics/revenue.yaml", "joins/order_product.yaml", "entities/customer.yaml")

	u.expect(u.run(2, "sb-init --no-embed").Stderr, "removed             1", "    metric average_order_value\n", "not confirmed")
	u.expect(u.metrics(), "average_order_value")
	story := u.run(0, again).Stderr
	u.expect(story, "kept metric refund_amount, which differs", "metric doubled needs it", "metric kettles needs it", "kept entity customer", "!more")
	u.expect(u.metrics(), "!average_order_value", "mine", `"payout_amount"`, `"revenue"`)

	// All that rested on the deleted entity is listed, and goes with it.
	for word := range strings.FieldsSeq(story) {
		if path, ok := strings.CutPrefix(word, defs.Dir+"/"); ok {
			u.remove(path)
		}
	}
	u.expect(u.run(0, again).Stderr, "    entity customer\n", "    join order_customer\n", "!out of date")
	u.expect(u.run(0, again).Stderr, "no change")
	if u.value("doubled") != "110" || u.value("kettles") != "10" {
		t.Error("a hand-written metric has changed")
	}

	u.write("schemabrain/README.md", "Not a definition.")
	u.remove("entities", "joins", "metrics", "moved.yaml")
	u.expect(u.run(0, again).Stderr, "no change")
	u.remove("")
	u.expect(u.run(0, again).Stderr, "!removed")
}

func TestADraftThatAnExampleUsesIsKept(t *testing.T) {
	t.Parallel()
	u := newUser(t, shop)
	u.run(0, again)
	u.write("mine.yaml", "{version: 1, name: asked, examples: [{question: How much is sold, call: {name: revenue}}]}")
	u.run(0, "sb-store apply mine.yaml")
	u.remove("metrics/revenue.yaml", "metrics/average_order_value.yaml")
	u.expect(u.run(0, again).Stderr, "kept metric revenue", "examples asked needs it")
	u.expect(u.metrics(), "!average_order_value", `"revenue"`)
}

func TestAWarehouseWithNoForeignKeys(t *testing.T) {
	t.Parallel()
	u := newUser(t, `
		CREATE TABLE dim_date AS SELECT n AS date_key, date '2026-01-01' + n AS full_date, 'm' || n / 30 AS month_name FROM generate_series(1, 99) n;
		CREATE TABLE metricflow_time_spine AS SELECT full_date AS date_day FROM dim_date;
		CREATE TABLE channels AS SELECT n AS id, 'c' || n % 2 AS kind FROM generate_series(1, 9) n;
		CREATE TABLE sales AS SELECT n AS id, n AS date_key, 1 AS channel_id, 2.5 AS amount FROM generate_series(1, 9) n;
		ALTER TABLE dim_date ADD PRIMARY KEY (date_key); ALTER TABLE channels ADD PRIMARY KEY (id)`)
	r := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-init", "--no-embed", "--exclude", "it's $(x)*"}, Env: u.env, Dir: u.dir})
	_, questions, _ := strings.Cut(r.Stderr, "then ask:")
	questions, review, _ := strings.Cut(questions, "Review")
	u.expect(questions, "revenue", "!date.*", "!spine", "!channel.*")

	var commands string
	for _, command := range regexp.MustCompile(`(?:If so|After any change): (.*\n)`).FindAllStringSubmatch(review, -1) {
		commands += command[1]
	}
	shell := exec.CommandContext(t.Context(), sbtest.Program(t, "sh"), "-ec", commands)
	path := "PATH=" + filepath.Dir(sbtest.Bin(t, "sb-init")) + string(os.PathListSeparator) + os.Getenv("PATH")
	shell.Dir, shell.Env = u.dir, slices.Concat(os.Environ(), u.env, []string{path})
	story, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", commands, err, story)
	}
	u.expect(string(story), "leaving out it's $(x)*", "sale_channel", `"time_grain":"month"`, "!Review", "!date.month_name")
}

// A dbtUser has the database that dbt built, with some orders deleted. Its
// manifest is in full.json, and in tests.json without the semantic layer.
type dbtUser struct {
	*user
	all, live string // the sum of the orders
}

func newDBTUser(t *testing.T) dbtUser {
	u, project := newUser(t, ""), filepath.Join(sbtest.Root(), "testdata", "dbt")
	u.db.Load(t, filepath.Join(project, "warehouse.sql"))
	u.db.Exec(t, `ALTER TABLE analytics_finance.fct_orders ADD deleted_at date;
		UPDATE analytics_finance.fct_orders SET deleted_at = '2024-06-01' WHERE id % 4 = 0;
		DROP VIEW analytics.shipments; ALTER TABLE raw.orders RENAME TO feed`)
	manifest := u.read(project, "manifest.json")
	u.write("full.json", manifest)
	u.write("tests.json", strings.NewReplacer(`"metrics":{`, `"a":{`, `"semantic_models":{`, `"b":{`).Replace(manifest))
	sums := u.db.Rows(t, "SELECT sum(total), sum(total) FILTER (WHERE deleted_at IS NULL) FROM analytics_finance.fct_orders")[0]
	return dbtUser{u, sums[0], sums[1]}
}

// checkStable checks the sums and the entities of orders, and that no later run changes them.
func (u dbtUser) checkStable(manifest string, sums map[string]string, entities ...string) {
	u.Helper()
	u.run(0, again)
	for _, line := range []string{again + " --from-dbt " + manifest, again} {
		u.expect(u.run(0, line+" --skip-index").Stderr, "no change", "!schemabrain/entities/", "!suggested/joins/order_customer")
	}
	for metric, want := range sums {
		if got := u.value(metric); gjson.Parse(got).Num != gjson.Parse(want).Num {
			u.Errorf("%s is %s, want %s", metric, got, want)
		}
	}
	set, err := defs.Read(filepath.Join(u.dir, defs.Dir))
	u.must(err)
	var got []string
	for _, e := range set.Entities {
		if e.Table.Name == "fct_orders" {
			got = append(got, e.Name)
		}
	}
	if !slices.Equal(got, entities) {
		u.Errorf("the entities of orders are %v, want %v", got, entities)
	}
}

func TestFromDBT(t *testing.T) {
	t.Parallel()
	u := newDBTUser(t)
	r := u.run(0, again+" --from-dbt full.json")
	u.expect(r.Stderr, "skipped metric since_month_start", "imported metric running_revenue as", "!skipped metric running_revenue")
	u.expect(u.metrics(), "paid_month_to_date", "!average_order_value")
	u.ask(r.Stdout, r.Stderr)
	u.checkStable("full.json", map[string]string{"revenue": u.all}, "order")
}

func TestDBTWithTestsAlone(t *testing.T) {
	t.Parallel()
	u := newDBTUser(t)
	r := u.run(0, again+" --from-dbt tests.json")
	u.ask(r.Stdout, r.Stderr)
	u.expect(u.read(u.dir, "schemabrain/entities/orders.yaml"), "time: placed_at")
	u.checkStable("tests.json", map[string]string{"revenue": u.live}, "orders")
}

func TestPlainThenDBT(t *testing.T) {
	t.Parallel()
	t.Run("tests use the draft", func(t *testing.T) {
		t.Parallel()
		u := newDBTUser(t)
		u.run(0, again)
		u.run(0, again+" --from-dbt tests.json")
		u.checkStable("tests.json", map[string]string{"revenue": u.live}, "order")
	})
	t.Run("metrics take it over", func(t *testing.T) {
		t.Parallel()
		u := newDBTUser(t)
		u.run(0, again+" --schema analytics* --no-entities")
		offline := *u.user // so that the join is only a guess
		offline.env = append(slices.Clone(u.env), "DATABASE_URL=")
		offline.pipe("sb-store dump", "sb-suggest", "sb-store apply")
		guess := filepath.Join(u.dir, "schemabrain/suggested/joins/order_customer.yaml")
		u.read(guess)
		u.expect(u.run(0, again+" --from-dbt full.json").Stderr, "imported metric revenue as revenue_dbt")
		if _, err := os.Stat(guess); err == nil {
			t.Error("what dbt tests is still a guess")
		}
		u.checkStable("full.json", map[string]string{"revenue": u.live, "revenue_dbt": u.all}, "order")

		u.remove("metrics/revenue.yaml")
		u.run(0, again+" --from-dbt full.json")
		if gjson.Parse(u.value("revenue")).Num != gjson.Parse(u.all).Num {
			t.Error("dbt's metric did not get the name of the deleted draft")
		}
	})
	t.Run("unless a number would change", func(t *testing.T) {
		t.Parallel()
		u := newDBTUser(t)
		u.run(0, again+" --schema analytics*")
		u.write("mine.yaml", "{version: 1, name: mine, entity: order, measure: {agg: sum, column: total}}")
		u.run(0, "sb-store apply mine.yaml")
		u.expect(u.run(0, again+" --from-dbt full.json").Stderr, "as orders, beside the entity order")
		for _, join := range []string{"order_customer", "orders_customer"} {
			u.read(u.dir, "schemabrain/joins", join+".yaml")
		}
		u.checkStable("full.json", map[string]string{"mine": u.live, "revenue": u.live, "revenue_dbt": u.all}, "order", "orders")
	})
}
