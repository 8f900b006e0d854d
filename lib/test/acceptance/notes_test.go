package acceptance

import (
	"testing"

	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
)

func marketplace(t *testing.T) *agenttest.Agent {
	t.Helper()
	t.Parallel()
	return agenttest.New(t, database(t, `
		CREATE TABLE buyers (tenant_id int, id int, deleted_at timestamptz, PRIMARY KEY (tenant_id, id));
		CREATE TABLE orders (id int PRIMARY KEY, tenant_id int, buyer_id int, total int, placed_on date, FOREIGN KEY (tenant_id, buyer_id) REFERENCES buyers);
		CREATE TABLE views (id int PRIMARY KEY, tenant_id int, buyer_id int, seen_on date, FOREIGN KEY (tenant_id, buyer_id) REFERENCES buyers);
		INSERT INTO buyers VALUES (1, 1), (2, 1);
		INSERT INTO orders VALUES (1, 1, 1, 10, '2025-01-10'), (2, 2, 1, 20, '2025-02-10');
		INSERT INTO views VALUES (1, 1, 1, '2025-02-01')`), `
{version: 1, name: buyer, binding: {single_table: buyers}, identity: [tenant_id, id], filters: [{column: deleted_at, op: is_null}]}
--- {version: 1, name: order, binding: {single_table: orders}, identity: id}
--- {version: 1, name: view, binding: {single_table: views}, identity: id}
--- {version: 1, name: ob, source_entity: order, target_entity: buyer, on: [{source: tenant_id, target: tenant_id}, {source: buyer_id, target: id}]}
--- {version: 1, name: vb, source_entity: view, target_entity: buyer, on: [{source: tenant_id, target: tenant_id}, {source: buyer_id, target: id}]}
--- {version: 1, name: revenue, entity: order, measure: {agg: sum, column: total}, time_dimension: order.placed_on}
--- {version: 1, name: views, entity: view, measure: {agg: count, column: id}}
--- {version: 1, name: buyers, entity: buyer, measure: {agg: count, column: id}}`)
}

func TestARecoveryNeverMovesAMetricOffItsOwnTime(t *testing.T) {
	a := marketplace(t)
	env := a.Call(t, "get_metric", `{"formulas":[{"name":"x","formula":"revenue / views"}],"time_grain":"month"}`)
	if got := env.Get("error.[kind,recovery.suggested_tool]").Raw; got != `["ambiguous_time_dimension","list_metrics"]` {
		t.Errorf("got %s", env.Get("error"))
	}
}

func TestAColumnThatIsAlwaysNullIsNoTimeColumn(t *testing.T) {
	wantError(t, marketplace(t), `{"name":"buyers","time_range":{"start":"2025-01-01"}}`, envelope.InvalidArgument)
}

func TestNotesWarnOfNumbersThatAreEasilyMisread(t *testing.T) {
	a := marketplace(t)
	const growth = `"formulas":[{"name":"x","formula":"revenue / prior(revenue)"}],"time_grain":"month"`
	for request, note := range map[string]string{
		`{"name":"revenue","group_by":["buyer.id"]}`:                                                "group by buyer.tenant_id too",
		`{` + growth + `,"time_range":{"end":"2025-02-15"}}`:                                        "prior() reads a whole month",
		`{` + growth + `,"filters":[{"column":"order.placed_on","op":"gte","value":"2025-02-01"}]}`: "use time_range",
		`{"metrics":["views","revenue"],"time_grain":"month","time_dimension":"view.seen_on"}`:      "not by its own order.placed_on",
	} {
		wantText(t, a.Call(t, "get_metric", request).Get("notes").Raw, note)
	}
	if notes := a.Call(t, "get_metric", `{"name":"revenue","group_by":["buyer.tenant_id","buyer.id"]}`).Get("notes").Raw; notes != "[]" {
		t.Errorf("a whole key got the notes %s", notes)
	}
	joins := a.Call(t, "suggest_joins", `{"tables":["orders","views"]}`)
	if parent := joins.Get("data.paths.0.shared_parent").Str; parent != "public.buyers" {
		t.Errorf("got %s", joins)
	}
}
