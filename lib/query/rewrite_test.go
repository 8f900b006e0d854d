package query_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/query"
	"sb/lib/query/plan"
	"sb/lib/query/rewrite"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// TestEachRewriteAlone checks that a rule changes the SQL as it says, and not the rows.
func TestEachRewriteAlone(t *testing.T) {
	db, agent := shop(t)
	snapshot := sbtest.Must(agent.Server.Store.Snapshot(t.Context()))
	snapshot.Catalog.Table(catalog.Relation{Schema: "public", Name: "orders"}).RowEstimate = 60_000
	plain := query.Compiler{
		Model: model.New(snapshot.Catalog, snapshot.Definitions), Guard: policy.NewGuard(snapshot.Catalog, policy.Rules{}), Rewrites: []rewrite.Rule{},
	}
	const lets = `"let":["customer.n = count(order.*)","customer.paid = count(order.*) filter (where order.state = 'paid')"]`
	const steps = `"let":["customer.first = min(order.placed_at)","customer.later = count(order.*) filter (where order.placed_at > customer.first)"]`
	thenShareCells := func(s plan.Step) plan.Step { return rewrite.ShareCells(rewrite.SweepWindows(s)) }
	thenAggregateEarly := func(s plan.Step) plan.Step { return rewrite.AggregateBeforeJoins(rewrite.ShrinkBranches(s)) }
	for _, c := range []struct {
		rule          rewrite.Rule
		request, mark string
	}{
		{rewrite.CountRows, `{"name":"customers"}`, "count(*)"},
		{rewrite.ShareScans, `{"metrics":["revenue","paid"],"group_by":["customer.country"]}`, "FILTER (WHERE"},
		{rewrite.ShrinkBranches, `{"name":"gifts"}`, "WHERE EXISTS"},
		{rewrite.ShrinkBranches, `{"name":"revenue","group_by":["label.label"]}`, `GROUP BY "label"."order_id", "label"."label"`},
		{rewrite.SweepWindows, `{"formulas":[{"name":"f","formula":"trailing(buyers, 40, day)"}],"time_grain":"week"}`, "lead("},
		{rewrite.SweepWindows, `{"formulas":[{"name":"f","formula":"running(paid, month)"}],"time_grain":"day"}`, "UNBOUNDED PRECEDING"},
		{rewrite.AggregateBeforeJoins, `{"name":"dwell","group_by":["customer.country"]}`, `GROUP BY "click"."customer_id"`},
		{rewrite.ShrinkBranches, `{"from":"customer","select":["id"],"where":"order.state = 'paid'"}`, "EXISTS"},
		{rewrite.AggregateBeforeJoins, `{"select":["customer.country","count(distinct click.page)"]}`, `"click"."page" AS "counted"`},
		{rewrite.AggregateBeforeJoins, `{"select":["customer.country","avg(click.seconds)","count(distinct click.page) filter (where click.seconds > 5)"]}`, `"counted"`},
		{thenAggregateEarly, `{"select":["order.state","avg(click.seconds)"],"where":"order.total > 200 and customer.country = 'FR'"}`, "EXISTS"},
		{rewrite.CompareWithExtremes, `{"from":"order","select":["id"],"where":"not exists(order as o where o.total > order.total + 20)"}`, "max("},
		{rewrite.CompareWithExtremes, `{"from":"order","select":["id"],"where":"id > 2 and exists(order as o where order.placed_at > o.placed_at and o.customer_id = order.customer_id)"}`, "min("},
		{rewrite.CompareWithExtremes, `{"from":"customer","select":["id"],"where":"exists(click where seconds >= customer.id and page = 'page 1')"}`, "max("},
		{rewrite.CompareWithExtremes, `{"from":"order","select":["id"],"where":"customer.country is null and exists(order as o where o.customer_id = coalesce(customer.id, 1) and o.total > order.total)"}`, "max("},
		{rewrite.ShareRollups, `{` + lets + `,"select":["customer.id","customer.n","customer.paid"]}`, "FILTER (WHERE"},
		{rewrite.NarrowRollups, `{` + lets + `,"select":["customer.id","customer.n"],"where":"customer.country = 'FR'"}`, "EXISTS"},
		{rewrite.NarrowRollups, `{` + steps + `,"select":["sum(customer.later)"],"where":"customer.country = 'FR'"}`, `"customer"."id" = "order_2"."customer_id"`},
		{rewrite.NarrowTests, `{"let":["order.labels = count(label.*)"],"from":"customer","select":["id"],"where":"country = 'FR' and exists(order where labels > 0)"}`, `    FROM "public"."customers"`},
		{rewrite.FilterRollups, `{` + lets + `,"select":["count(order.*)"],"where":"customer.n > 1"}`, "HAVING count(*) >"},
		{rewrite.MaterializeRollups, `{"let":["customer.clicks = count(click.*)"],"select":["avg(customer.clicks)"]}`, "MATERIALIZED"},
		{rewrite.MaterializeRollups, `{` + steps + `,"select":["count(customer.first)","sum(customer.later)"]}`, `FROM "order_figures"` + "\n)"},
		{rewrite.BareBounds, `{"select":["order.id"],"where":"date(placed_at) = '2026-01-05'","time_zone":"Pacific/Kiritimati"}`, `"order"."placed_at" >=`},
		{rewrite.BareBounds, `{"select":["stock.units"],"where":"timestamptz '2026-01-31 00:00Z' >= day"}`, `"stock"."day" <=`},
		{rewrite.BareBounds, `{"select":["order.id"],"where":"date_trunc('month', placed_at) = '2026-02-01'","time_zone":"Asia/Tokyo"}`, `"order"."placed_at" <=`},
		{rewrite.BareBounds, `{"select":["stock.units"],"where":"extract(year from day) in (2024, 2026)"}`, `"stock"."day" >=`},
		{thenShareCells, `{"select":["customer.country","revenue","running(revenue)"],"time_grain":"month"}`, `date_trunc('month', "revenue_running_cells"`},
		{rewrite.IndexOrder, `{"select":["click.page"],"order_by":["click.id desc"],"limit":10}`, "DESC\n"},
		{rewrite.SweepQuantiles, `{"select":["trailing(typical, 40, day)"],"time_grain":"day"}`, "row_number()"},
		{rewrite.SweepQuantiles, `{"select":["order.customer_id","running(percentile(order.total, 0.9))"],"time_grain":"week"}`, "dense_rank()"},
		{rewrite.LimitPeriods, `{"select":["order.total","running(revenue)"],"time_grain":"day","limit":10,"offset":5}`, "rows_ahead"},
		{rewrite.LimitPeriods, `{"select":["order.total","running(revenue)"],"time_grain":"day","order_by":["time_bucket desc"],"limit":40}`, "rows_ahead"},
		{rewrite.FenceGroups, `{"select":["customer.country","order.id % 2","count(order.*)"]}`, "FROM (\n"},
	} {
		fast := plain
		fast.Rewrites = []rewrite.Rule{c.rule}
		before, after := sbtest.Must(plain.CompileJSON([]byte(c.request))).SQL(), sbtest.Must(fast.CompileJSON([]byte(c.request))).SQL()
		if strings.Contains(before, c.mark) || !strings.Contains(after, c.mark) {
			t.Errorf("%s should gain %q, and goes from\n%s\nto\n%s", c.request, c.mark, before, after)
		}
		if want, got := db.Rows(t, before), db.Rows(t, after); len(want) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %v, and without the rule %v", c.request, got, want)
		}
	}
}

func TestSomeSearchesAreLeftAsTheyAre(t *testing.T) {
	_, agent := shop(t)
	snapshot := sbtest.Must(agent.Server.Store.Snapshot(t.Context()))
	snapshot.Catalog.Table(catalog.Relation{Schema: "public", Name: "orders"}).RowEstimate = 1e6
	compiler := query.Compiler{Model: model.New(snapshot.Catalog, snapshot.Definitions), Guard: policy.NewGuard(snapshot.Catalog, policy.Rules{})}
	for _, where := range []string{
		"exists(order where total > case when exists(label) then 10 else 200 end)",
		"exists(order where total > customer.id and total < customer.id + 9)",
		"exists(order where total > customer.id) or country = 'FR'",
		"exists(order where total > customer.id) and id = 7",
	} {
		if sql := sbtest.Must(compiler.CompileJSON([]byte(`{"from":"customer","select":["id"],"where":"` + where + `"}`))).SQL(); strings.Contains(sql, "extremes") {
			t.Errorf("%s gives\n%s", where, sql)
		}
	}
}

func TestSparseWindowsAreNotSwept(t *testing.T) {
	_, agent := shop(t)
	snapshot := sbtest.Must(agent.Server.Store.Snapshot(t.Context()))
	orders := snapshot.Catalog.Table(catalog.Relation{Schema: "public", Name: "orders"})
	orders.RowEstimate = 1e6
	compiler := query.Compiler{Model: model.New(snapshot.Catalog, snapshot.Definitions), Guard: policy.NewGuard(snapshot.Catalog, policy.Rules{})}
	for distinct, want := range map[int]bool{20: true, 700: true, 995: false} {
		orders.Column("total").Profile = &catalog.Profile{Sampled: 1000, Distinct: distinct}
		sql := sbtest.Must(compiler.CompileJSON([]byte(`{"select":["order.total","trailing(revenue, 7, day)"],"time_grain":"day"}`))).SQL()
		if got := strings.Contains(sql, "RANGE BETWEEN"); got != want {
			t.Errorf("with %d distinct groups in a sample of 1000, the window is swept: %v", distinct, got)
		}
	}
}

func TestWorkersSuitManyRowsToAKey(t *testing.T) {
	_, agent := shop(t)
	snapshot := sbtest.Must(agent.Server.Store.Snapshot(t.Context()))
	snapshot.Catalog.Table(catalog.Relation{Schema: "public", Name: "orders"}).RowEstimate = 1e6
	compiler := query.Compiler{Model: model.New(snapshot.Catalog, snapshot.Definitions), Guard: policy.NewGuard(snapshot.Catalog, policy.Rules{})}
	const rollup = `{"let":["customer.n = count(order.*)"],"select":["avg(customer.n)"]}`
	for _, c := range []struct {
		request   string
		customers int64
		want      bool
	}{{rollup, 1e5, true}, {rollup, 5e5, false}, {`{"select":["customer.id","revenue"]}`, 1e5, true}, {`{"name":"revenue"}`, 1e5, false}} {
		snapshot.Catalog.Table(catalog.Relation{Schema: "public", Name: "customers"}).RowEstimate = c.customers
		if got := sbtest.Must(compiler.CompileJSON([]byte(c.request))).Query().SuitsWorkers; got != c.want {
			t.Errorf("with %d customers, %s suits workers: %v", c.customers, c.request, got)
		}
	}
}

// shop serves the database that the golden files are of.
func shop(t *testing.T) (*pgtest.DB, *agenttest.Agent) {
	db := pgtest.New(t)
	db.Exec(t, string(sbtest.Must(os.ReadFile("testdata/shop.sql"))))
	return db, agenttest.New(t, db, string(sbtest.Must(os.ReadFile("testdata/shop.yaml"))))
}
