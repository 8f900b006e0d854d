package query_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/query"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
	"sb/lib/test/sbtest"
)

func TestCostlyCallsAreRefused(t *testing.T) {
	_, agent := shop(t)
	sbtest.Check(t, agent.Apply(t, `{version: 1, roles: {buyer: {members: ["group:buyers"], rows: {customer.id: claim.customer}}}}`))
	snapshot := sbtest.Must(agent.Server.Store.Snapshot(t.Context()))
	sized := func(orders int64) *query.Compiler {
		snapshot.Catalog.Table(catalog.Relation{Schema: "public", Name: "orders"}).RowEstimate = orders
		snapshot.Catalog.Table(catalog.Relation{Schema: "public", Name: "customers"}).RowEstimate = orders / 5
		return &query.Compiler{Model: model.New(snapshot.Catalog, snapshot.Definitions), Guard: policy.NewGuard(snapshot.Catalog, policy.Rules{}), MaxCost: 30 * time.Second}
	}
	const (
		million, huge = 1e6, 1e11
		highest       = `{"select":["order.customer_id","running(revenue) as total"],"time_grain":"day","order_by":["total desc"],"limit":10`
		answered      = "answered"
	)
	for _, c := range []struct {
		orders int64
		// want is a part of the refusal, such as of its suggested call.
		call, want string
	}{
		{million, highest + `}`, `"time_grain":"month"`},
		{million, highest + `,"time_range":{"start":"2024-01-01","end":"2026-12-31"}}`, `"time_grain":"month"`},
		{million, highest + `,"time_range":{"start":"2026-01-01","end":"2026-01-07"}}`, answered},
		{million, highest + `,"where":"customer.country = 'FR'"}`, answered},
		{million, highest + `,"explain":true}`, answered},
		{1000, highest + `}`, answered},
		{million, `{"select":["trailing(stddev(order.total), 365, day)"],"time_grain":"month"}`, answered},
		{10 * million, `{"select":["trailing(stddev(order.total), 365, day)"],"time_grain":"day"}`, `"time_grain":"year"`},
		{million, `{"select":["order.customer_id","revenue"],"time_grain":"day","fill":true}`, `"time_grain":"month"`},
		{million, `{"from":"order","select":["id","max(id) over (order by total % 7 rows between current row and unbounded following)"]}`, "covers only"},
		{million, `{"from":"order","select":["id","max(id) over (order by total % 7 rows 10 preceding)"]}`, answered},
		{million, `{"let":["order.m = max(id) over (order by total % 7 rows 200000 preceding)"],"select":["avg(order.m)"]}`, "a shorter window.\""},
		{million, `{"let":["order.m = avg(weight) over (order by placed_at range interval '90 days' preceding)"],"select":["max(order.m)"]}`, "a shorter window"},
		{million, `{"let":["order.m = avg(weight) over (order by placed_at range interval '1 hour' preceding)"],"select":["max(order.m)"]}`, answered},
		{million, `{"let":["order.m = avg(total) over (order by placed_at range interval '90 days' preceding)"],"select":["max(order.m)"]}`, answered},
		{million, `{"let":["order.m = max(total) over (order by placed_at::date range interval '90 days' preceding)"],"select":["avg(order.m)"]}`, answered},
		{million, `{"let":["order.m = string_agg(state::text, ',') over (order by id)"],"select":["max(length(order.m))"]}`, "Ask for less"},
		{million, `{"select":["count(order.*)"],"where":"order.total > click.seconds"}`, answered},

		{huge, `{"select":["count(order.*)"],"where":"order.total > click.seconds"}`, "Ask for less"},
		{huge, `{"select":["count(order.*)"],"where":"order.total > click.seconds and customer.id = 7"}`, answered},
		{huge, `{"name":"revenue"}`, `"time_range"`},
		{huge, `{"select":["customer.country","revenue"],"order_by":["revenue desc"]}`, `"time_range"`},
		{huge, `{"name":"revenue","filters":[{"column":"order.customer_id","op":"eq","value":7}]}`, answered},
		{huge, `{"name":"revenue","time_range":{"start":"2026-01-01"}}`, answered},
		{huge, `{"name":"revenue","time_range":{"start":"2026-01-01","end":"2026-01-01"}}`, answered},
		{huge, `{"select":["revenue"],"where":"order.customer_id = 7 and customer.country = 'JP' or order.customer_id = 8 and customer.country = 'FR'"}`, answered},
		{huge, `{"name":"paid"}`, answered},
		{huge, `{"name":"latest"}`, answered},
		{huge, `{"select":["revenue"],"where":"label.label = 'gift'"}`, answered},
		{huge, `{"select":["revenue"],"where":"exists(label where label = 'gift')"}`, answered},
		{huge, `{"select":["order.customer_id","revenue"],"limit":10}`, answered},
		{huge, `{"select":["order.customer_id","revenue"],"then":[{"select":["revenue"],"where":"customer_id = 7"}]}`, answered},
		{huge, `{"select":["order.id","customer.country"],"order_by":["order.placed_at desc"],"limit":10}`, answered},
		{huge, `{"let":["customer.n = count(order.*)"],"select":["customer.n"],"where":"customer.id = 7"}`, answered},
	} {
		compiler := sized(c.orders)
		_, err := compiler.CompileJSON([]byte(c.call))
		refusal, _ := errors.AsType[*envelope.Error](err)
		if c.want == answered || refusal == nil || refusal.Kind != envelope.QueryTooCostly {
			if c.want != answered || err != nil {
				t.Errorf("on %d orders, %s gives %v, want %s", c.orders, c.call, err, c.want)
			}
			continue
		}
		if got := string(envelope.Marshal(refusal)); !strings.Contains(got, c.want) {
			t.Errorf("on %d orders, %s gives %s, want %s", c.orders, c.call, got, c.want)
		} else if suggested, ok := refusal.Recovery.Args.(request.Call); ok {
			if _, err := compiler.Compile(suggested); err != nil {
				t.Errorf("the call that is suggested for %s gives %v", c.call, err)
			}
		}

		lifted := *compiler
		lifted.MaxCost = 0
		if _, err := lifted.CompileJSON([]byte(c.call)); err != nil {
			t.Errorf("with no limit, %s gives %v", c.call, err)
		}
		role := snapshot.Definitions.Policy.Roles[0]
		tenants := query.Compiler{Model: compiler.Model.ForRole(role), Guard: compiler.Guard.ForRole(role), MaxCost: compiler.MaxCost}
		_, err = sbtest.Must(tenants.ForTenant(func(string) []string { return []string{"7"} })).CompileJSON([]byte(c.call))
		if refusal, ok := errors.AsType[*envelope.Error](err); !ok || refusal.Kind != envelope.QueryTooCostly {
			t.Errorf("for a tenant, %s gives %v", c.call, err)
		}
	}
}

func TestOnlySmallWorkIsLight(t *testing.T) {
	_, agent := shop(t)
	snapshot := sbtest.Must(agent.Server.Store.Snapshot(t.Context()))
	snapshot.Catalog.Table(catalog.Relation{Schema: "public", Name: "orders"}).RowEstimate = 50_000
	snapshot.Catalog.Table(catalog.Relation{Schema: "public", Name: "labels"}).RowEstimate = 1e8
	compiler := query.Compiler{Model: model.New(snapshot.Catalog, snapshot.Definitions), Guard: policy.NewGuard(snapshot.Catalog, policy.Rules{})}
	for call, want := range map[string]bool{
		`{"name":"revenue","group_by":["customer.country"]}`:                        true,
		`{"select":["trailing(stddev(order.total), 365, day)"],"time_grain":"day"}`: false,
		`{"name":"gifts"}`: false,
		`{"name":"customers","group_by":["region.region"]}`: false, // a view
	} {
		if got := sbtest.Must(compiler.CompileJSON([]byte(call))).Query().IsLight; got != want {
			t.Errorf("%s is light: %v, want %v", call, got, want)
		}
	}
}

func TestAJoinThroughASharedParentMultiplies(t *testing.T) {
	_, agent := shop(t)
	snapshot := sbtest.Must(agent.Server.Store.Snapshot(t.Context()))
	for customers, want := range map[int64]bool{100: true, 1e6: false, 0: false} {
		for table, rows := range map[string]int64{"orders": 1e6, "clicks": 1e6, "customers": customers} {
			snapshot.Catalog.Table(catalog.Relation{Schema: "public", Name: table}).RowEstimate = rows
		}
		compiler := query.Compiler{Model: model.New(snapshot.Catalog, snapshot.Definitions), Guard: policy.NewGuard(snapshot.Catalog, policy.Rules{}), MaxCost: 30 * time.Second}
		_, err := compiler.CompileJSON([]byte(`{"select":["count(order.*)"],"where":"order.total > click.seconds"}`))
		if refusal, ok := errors.AsType[*envelope.Error](err); ok != want || ok && refusal.Kind != envelope.QueryTooCostly {
			t.Errorf("with %d customers, it gives %v", customers, err)
		}
	}
}
