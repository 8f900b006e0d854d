package acceptance

import (
	"testing"

	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
)

func exporter(t *testing.T) *agenttest.Agent {
	t.Helper()
	t.Parallel()
	return agenttest.New(t, database(t, `
		CREATE TABLE orders (id int PRIMARY KEY, currency text, placed_on date);
		CREATE TABLE lines (id int PRIMARY KEY, order_id int REFERENCES orders, kind text, amount int, "ModifiedDate" date);
		CREATE TABLE kinds (id int PRIMARY KEY, etl_loaded_at timestamptz);
		INSERT INTO orders VALUES (1, 'EUR', '2026-01-05'), (2, 'JPY', '2026-02-05');
		INSERT INTO lines VALUES (1, 1, 'a', 1, '2026-09-01'), (2, 1, 'b', 3, '2026-09-01'), (3, 2, 'a', 500, '2026-09-01')`), `
{version: 1, name: order, binding: {single_table: orders}, identity: id}
--- {version: 1, name: line, binding: {single_table: lines}, identity: id}
--- {version: 1, name: kind, binding: {single_table: kinds}, identity: id}
--- {version: 1, name: of, source_entity: line, target_entity: order, on: [{source: order_id, target: id}]}
--- {version: 1, name: sales, entity: line, measure: {agg: sum, column: amount}, split_by: order.currency}
--- {version: 1, name: lines, entity: line, measure: {agg: count, column: id}}
--- {version: 1, name: kinds, entity: kind, measure: {agg: count, column: id}}
--- {version: 1, name: by_kind, entity: line, measure: {agg: sum, column: amount}, split_by: kind}
--- {version: 1, name: orders, entity: order, measure: {agg: count, column: id}}
--- {version: 1, name: held, entity: line, measure: {agg: sum, column: amount}, split_by: kind, snapshot: {take: last, per: [order_id]}, time_dimension: order.placed_on}
--- {version: 1, name: per_line, formula: sales / lines}`)
}

func TestASplitMetricNeverMixesItsValues(t *testing.T) {
	a := exporter(t)
	const share = `"formulas":[{"name":"share","formula":"sales / total(sales)"}],"group_by":["line.kind"]`
	for request, want := range map[string]string{
		`{"name":"sales"}`:               `[["EUR",4],["JPY",500]]`,
		`{"metrics":["orders","sales"]}`: `[["EUR",1,4],["JPY",1,500]]`,
		`{"name":"lines","order_by":[{"column":"sales","direction":"desc"}]}`: `[["JPY",1],["EUR",2]]`,
		`{"name":"held"}`:                                           `[["a",501],["b",3]]`,
		`{"name":"per_line"}`:                                       `[["EUR",2],["JPY",500]]`,
		grouped("sales", "order.currency"):                          `[["EUR",4],["JPY",500]]`,
		grouped("sales", "line.kind"):                               `[["a","EUR",1],["a","JPY",500],["b","EUR",3]]`,
		filtered("sales", "order.currency", "eq", `"EUR"`):          `[[4]]`,
		filtered("sales", "order.currency", "in", `["EUR", "JPY"]`): `[["EUR",4],["JPY",500]]`,
		`{` + share + `,"filters":[{"column":"order.currency","op":"eq","value":"EUR"}]}`: `[["a",0.25],["b",0.75]]`,
	} {
		if got := a.Call(t, "get_metric", request).Get("data.rows.#.@values").Raw; got != want {
			t.Errorf("%s gives %s, want %s", request, got, want)
		}
	}
	wantText(t, a.Call(t, "get_metric", `{"name":"sales"}`).Get("notes").Raw, "does not add up across values of order.currency")
	failure, _ := wantError(t, a, `{"metrics":["kinds","sales"]}`, envelope.UnreachableEntity)
	wantText(t, failure.Get("error.message").Str, "sales is split by order.currency, which kinds cannot reach")
	for _, request := range []string{`{` + share + `}`, `{"metrics":["sales","by_kind"]}`, `{"metrics":["orders","by_kind"]}`} {
		wantError(t, a, request, envelope.InvalidArgument)
	}
}

func TestAStampOfUpkeepIsNeverTakenForTheTime(t *testing.T) {
	a := exporter(t)
	_, replay := wantError(t, a, `{"name":"lines","time_grain":"month"}`, envelope.AmbiguousTimeDimension)
	if got := replay.Get("data.rows.#.@values").Raw; got != `[["2026-01-01",2],["2026-02-01",1]]` {
		t.Errorf("the suggested call gives %s", got)
	}
	failure, _ := wantError(t, a, `{"name":"kinds","time_grain":"month"}`, envelope.AmbiguousTimeDimension)
	wantText(t, failure.Get("error.message").Str, "kind.etl_loaded_at says only when")
	if env := a.Call(t, "get_metric", `{"name":"kinds","time_grain":"month","time_dimension":"kind.etl_loaded_at"}`); env.Get("error.kind").Exists() {
		t.Errorf("named, it is refused: %s", env)
	}
}

func TestTotalSpansTheGroupsThatASplitAdds(t *testing.T) {
	a := exporter(t)
	wantRows(t, a, `{"name":"sales","formulas":[{"name":"share","formula":"lines / total(lines)"}]}`, "EUR|4|0.666666666666667; JPY|500|0.333333333333333")
	failure, _ := wantError(t, a, `{"formulas":[{"name":"all","formula":"total(sales)"}]}`, envelope.InvalidArgument)
	wantText(t, failure.Get("error.message").Str, "total() would add sales across values of order.currency")
	wantRows(t, a, `{"select":["total(sales filter (where order.currency = 'JPY'))"]}`, "EUR|500; JPY|500")
}
