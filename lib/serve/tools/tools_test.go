package tools_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/serve"
	"sb/lib/serve/tools"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const shopSQL = `
CREATE TYPE tier AS ENUM ('basic', 'gold');
CREATE TABLE customers (id int PRIMARY KEY, email text, password_hash text DEFAULT 'unset', country text, tier tier, referrer_id int REFERENCES customers, is_test bool);
CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, payer_id int REFERENCES customers, status text NOT NULL DEFAULT 'new', total int, coupon text, placed_at date);
CREATE TABLE products (id int PRIMARY KEY, title text);
CREATE TABLE order_products (order_id int REFERENCES orders, product_id int REFERENCES products, PRIMARY KEY (order_id, product_id));
CREATE TABLE "Odd ""Name""" (id int PRIMARY KEY, "Unit Price" numeric(10,2));
CREATE SCHEMA archive;
CREATE TABLE archive.products (id int);
COMMENT ON COLUMN orders.total IS 'In euros.';
COMMENT ON COLUMN customers.password_hash IS 'Made with a secret recipe.';
INSERT INTO customers VALUES (1, 'ann@example.com', 'x', 'France', 'gold', NULL, false), (2, 'bob@example.com', 'y', 'Germany', 'basic', 1, false), (3, 'qa@example.com', 'z', 'Testland', 'basic', NULL, true);
INSERT INTO orders SELECT n, 1 + n % 2, 1, (ARRAY['paid', 'paid', 'refunded'])[1 + n % 3], n * 10, 'SPRING-' || n, date '2025-01-01' + n % 90 FROM generate_series(1, 3000) n;`

// documents makes a YAML document of each line, which holds a flow mapping's pairs.
func documents(lines string) string {
	return "{version: 1, " + strings.ReplaceAll(strings.TrimSpace(lines), "\n", "}\n---\n{version: 1, ") + "}\n"
}

var shopYAML = documents(`
name: customer, description: A buyer., binding: {single_table: public.customers}, identity: id, filters: [{column: customer.is_test, op: eq, value: false}]
name: order, binding: {single_table: public.orders}, identity: id
name: product, binding: {single_table: public.products}, identity: id
name: line, binding: {single_table: public.order_products}, identity: [order_id, product_id]
name: buyer, source_entity: order, target_entity: customer, on: [{source: customer_id, target: id}], default: true
name: payer, source_entity: order, target_entity: customer, on: [{source: payer_id, target: id}]
name: referrer, source_entity: customer, target_entity: customer, on: [{source: referrer_id, target: id}]
name: line_order, source_entity: line, target_entity: order, on: [{source: order_id, target: id}]
name: line_product, source_entity: line, target_entity: product, on: [{source: product_id, target: id}]
name: revenue, entity: order, measure: {agg: sum, column: total}, time_dimension: order.placed_at, time_grains: [day, month]
name: orders, entity: order, measure: {agg: count, column: id}
name: anns_orders, entity: order, measure: {agg: count, column: id}, filters: [{column: customer.email, op: eq, value: ann@example.com}]
name: basket, formula: revenue / orders`)

func shop(t *testing.T, options ...func(*serve.Options)) (*agenttest.Agent, *pgtest.DB) {
	t.Helper()
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(t, shopSQL)
	return agenttest.New(t, db, shopYAML, options...), db
}

// expect makes a call, and compares what a gjson path picks from its envelope.
func expect(t *testing.T, a *agenttest.Agent, call, path, want string) gjson.Result {
	t.Helper()
	tool, arguments, _ := strings.Cut(call, " ")
	env := a.Call(t, tool, arguments)
	if got := env.Get(path).Raw; got != want {
		t.Errorf("%.300s: %s is\n     %s\nwant %s\n%.1500s\n%s", call, path, got, want, env.Raw, a.Log())
	}
	return env
}

// TestContract holds each tool to the fields and hints that SchemaBrain's clients know.
func TestContract(t *testing.T) {
	a, _ := shop(t)
	const trust, table, column = " inference_method validation_state", `{"qualified_name":"public.orders"}`, `{"qualified_name":"public.orders.customer_id"}`
	for _, c := range []struct{ tool, arguments, path, fields, hints string }{
		{"find_relevant_tables", `{"query":"orders"}`, "data.0", "qualified_name score best_column best_column_description token_estimate", "describe_table"},
		{"find_relevant_entities", `{"query":"orders"}`, "data.0", "name score qualified_table best_column best_column_description token_estimate", "describe_entity"},
		{"describe_table", table, "data", "qualified_name schema_name name columns foreign_keys token_estimate redacted_columns", "describe_column suggest_joins"},
		{"describe_table", table, "data.columns.0", "name data_type nullable default is_primary_key description description_source redacted", ""},
		{"describe_table", table, "data.foreign_keys.0", "name source_columns target_qualified_name target_columns", ""},
		{"describe_column", column, "data", "qualified_name schema_name table_name name data_type nullable default is_primary_key description outgoing_foreign_keys incoming_foreign_keys token_estimate", "describe_table"},
		{"get_example_queries", table, "data", "qualified_name queries token_estimate", "describe_table"},
		{"suggest_joins", `{"tables":["orders","customers"]}`, "data", "paths unreachable_pairs token_estimate", "describe_table"},
		{"suggest_joins", `{"tables":["orders","customers"]}`, "data.paths.0", "start_qualified_name end_qualified_name hops edges confidence token_estimate", ""},
		{"suggest_joins", `{"tables":["orders","customers"]}`, "data.paths.0.edges.0", "fk_name left_qualified_name left_columns right_qualified_name right_columns confidence via", ""},
		{"list_entities", "", "data.0", "name description qualified_table identity origin" + trust, "describe_entity"},
		{"list_metrics", "null", "data.0", "name description entity aggregation measure_column measure_expression time_dimension time_grains origin" + trust, "get_metric describe_entity"},
		{"list_joins", "{}", "data.0", "name description source_entity target_entity cardinality origin via_junction via_joins" + trust, "resolve_join"},
		{"describe_entity", `{"name":"order"}`, "data", "name description qualified_table identity origin columns token_estimate redacted_columns" + trust, "describe_table describe_column"},
		{"describe_entity", `{"name":"order"}`, "data.columns.0", "name data_type nullable description pii_sensitivity pii_categories redacted", ""},
		{"resolve_join", `{"entity_a":"order","entity_b":"line"}`, "data", "name description source_entity target_entity on sql_skeleton token_estimate" + trust, "describe_entity"},
		{"get_metric", `{"name":"revenue"}`, "data", "rows row_count sql_skeleton sql_params fingerprint token_estimate required_joins fan_out_join_names pii_categories truncated", "describe_entity"},
	} {
		env := a.Call(t, c.tool, c.arguments)
		for field := range strings.FieldsSeq(c.fields) {
			if !env.Get(c.path + "." + field).Exists() {
				t.Errorf("%s has no %s.%s: %s", c.tool, c.path, field, env)
			}
		}
		if hints := strings.Join(agenttest.Strings(env.Get("follow_up_hints")), " "); c.hints != "" && hints != c.hints {
			t.Errorf("%s hints at %q, want %q", c.tool, hints, c.hints)
		}
	}
}

func TestAnswers(t *testing.T) {
	a, _ := shop(t)
	for _, c := range [][3]string{
		{`list_entities`, `[status,confidence,data.#.name,data.1.identity]`, `["success","HIGH",["customer","line","order","product"],["order_id","product_id"]]`},
		{`list_entities {"offset":"9"}`, `[status,data,confidence]`, `["empty",[],null]`},
		{`list_metrics`, `data.#.[name,entity,aggregation]`, `[["anns_orders","order","count"],["basket","order","formula"],["orders","order","count"],["revenue","order","sum"]]`},
		{`list_metrics`, `data.0.filters`, `[{"column":"customer.email","op":"eq"}]`},
		{`list_joins`, `data.#(name=="buyer").cardinality`, `"many_to_one"`},
		{`list_joins`, `data.#(via_junction=="line").[name,origin,via_joins]`, `["order_product_via_line","suggested",["line_order","line_product"]]`},

		{`describe_entity {"name":"Customer"}`, `[confidence,data.redacted_columns]`, `["MEDIUM",["password_hash"]]`},
		{`describe_entity {"name":"order"}`, `[confidence,data.metrics,data.related_entities.#.rows]`, `["HIGH",["anns_orders","basket","orders","revenue"],["one","one","many"]]`},
		{`describe_table {"qualified_name":"public.\"customers\""}`, `data.columns.2.[name,default,description,pii_categories,redacted,sample_values]`, `["password_hash",null,"",["credential"],true]`},
		{`describe_table {"qualified_name":"ORDERS"}`, `data.columns.4.[data_type,description,description_source]`, `["integer","In euros.","comment"]`},
		{`describe_table {"qualified_name":"customers"}`, `data.[description,description_source,entities]`, `["A buyer.","operator",["customer"]]`},
		{`describe_column {"qualified_name":"public.\"Odd \"\"Name\"\"\".\"Unit Price\""}`, `data.[name,data_type]`, `["Unit Price","numeric(10,2)"]`},
		{`describe_column {"qualified_name":"customer.id"}`, `data.incoming_foreign_keys.#.source_columns.0`, `["referrer_id","customer_id","payer_id"]`},

		{`resolve_join {"entity_a":"order","entity_b":"line"}`, `data.sql_skeleton`, `"JOIN \"public\".\"orders\" AS \"order\" ON \"line\".\"order_id\" = \"order\".\"id\""`},
		{`resolve_join {"entity_a":"customer","entity_b":"customer"}`, `data.on`, `[{"source_column":"referrer_id","target_column":"id"}]`},
		{`resolve_join {"entity_a":"product","entity_b":"order","name":"order_product_via_line"}`, `data.cardinality`, `"many_to_many"`},
		{`suggest_joins {"tables":"[\"public.products\",\"customers\",\"archive.products\"]"}`, `data.[paths.#.edges.#.right_qualified_name,unreachable_pairs]`,
			`[[["public.order_products","public.orders","public.customers"]],[["archive.products","public.customers"],["archive.products","public.products"]]]`},
		{`suggest_joins {"tables":["public.products","customers"],"max_hops":2}`, `[status,data.paths]`, `["success",[]]`},

		{`find_relevant_tables {"query":"coupon","limit":1}`, `[status,degradation_reason,data.#.[qualified_name,best_column]]`, `["degraded","keyword_only",[["public.orders","coupon"]]]`},
		{`find_relevant_entities {"query":"revenue","limit":999999999}`, `data.0.name`, `"order"`},
		{`find_relevant_tables {"query":" "}`, `[status,data]`, `["empty",[]]`},
		{`find_relevant_entities {"query":"order","limit":0}`, `[status,follow_up_hints]`, `["empty",["list_entities","find_relevant_tables"]]`},
		{`get_example_queries {"qualified_name":"orders"}`, `[status,data.queries]`, `["empty",[]]`},
	} {
		expect(t, a, c[0], c[1], c[2])
	}
	if env := a.Call(t, "find_relevant_tables", `{"query":"customers password hash"}`); strings.Contains(env.Raw, "recipe") {
		t.Errorf("a search shows a redacted column's comment: %s", env)
	}
}

func TestErrorsAndTheirRecoveries(t *testing.T) {
	a, _ := shop(t)
	for _, c := range []struct{ call, kind, recovery, near string }{
		{`describe_tabel`, "unknown_name", "list_metrics", "describe_table"},
		{`describe_table {"qualified_name":"public.order"}`, "unknown_name", "find_relevant_tables", "public.orders"},
		{`describe_table {"qualified_name":"products"}`, "unknown_name", "describe_table", "public.products"},
		{`describe_table {"qualified_name":"a.b.c.d"}`, "malformed_name", "find_relevant_tables", ""},
		{`describe_table {"qualified_name":"public.\"orders"}`, "malformed_name", "find_relevant_tables", ""},
		{`describe_table {"qualified_name":"` + strings.Repeat("x", 100_000) + `"}`, "malformed_name", "find_relevant_tables", ""},
		{`describe_table {}`, "invalid_argument", "list_entities", ""},
		{`describe_table {"qualified_name":5}`, "invalid_argument", "list_entities", ""},
		{`describe_table {"table":"orders"}`, "invalid_argument", "list_entities", ""},
		{`describe_table {"qualified_name":"orders","offset":-1}`, "invalid_argument", "list_entities", ""},
		{`get_example_queries {"qualified_name":"public.nope"}`, "unknown_name", "find_relevant_tables", ""},
		{`describe_column {"qualified_name":"public.orders.totl"}`, "unknown_name", "describe_table", "total"},
		{`describe_column {"qualified_name":"public.orders"}`, "malformed_name", "describe_table", ""},
		{`describe_column {"qualified_name":"public.customers.PASSWORD_HASH"}`, "pii_blocked", "describe_table", ""},
		{`describe_entity {"name":"orders"}`, "unknown_name", "list_entities", "order"},
		{`describe_entity {"name":"or der;"}`, "malformed_name", "list_entities", ""},
		{`list_metrics []`, "invalid_argument", "list_entities", ""},
		{`list_joins {"offset":-1}`, "invalid_argument", "list_entities", ""},
		{`find_relevant_tables {"query":"` + strings.Repeat("x ", 3000) + `"}`, "invalid_argument", "list_entities", ""},
		{`suggest_joins {"tables":["orders","public.orders"]}`, "malformed_name", "find_relevant_tables", ""},
		{`suggest_joins {"tables":["orders","customers"],"max_hops":0}`, "invalid_argument", "suggest_joins", ""},
		{`resolve_join {"entity_a":"customer","entity_b":"product"}`, "no_canonical_join", "suggest_joins", ""},
		{`resolve_join {"entity_a":"order","entity_b":"order"}`, "no_canonical_join", "list_joins", ""},
		{`resolve_join {"entity_a":"customer","entity_b":"order"}`, "ambiguous_join", "resolve_join", "payer"},
		{`resolve_join {"entity_a":"customer","entity_b":"order","name":"x"}`, "unknown_join_name", "resolve_join", "buyer"},
		{`resolve_join {"entity_a":"line","entity_b":"order","name":"x"}`, "join_name_mismatch", "resolve_join", "line_order"},
		{`get_metric {"name":"revenue","group_by":["customer.email"]}`, "pii_blocked", "get_metric", ""},
		{`get_metric {"name":"revenue","group_by":["order.statu"]}`, "unknown_group_by_column", "", ""},
		{`get_metric {"name":"revenu"}`, "unknown_metric", "", "revenue"},
		{`get_metric {"name":"revenue","filters":[{"column":"order.total","op":"eq","value":"ten"}]}`, "invalid_argument", "", ""},
	} {
		env := expect(t, a, c.call, "[error.kind,data,confidence,follow_up_hints]", `["`+c.kind+`",null,null,null]`)
		if (env.Get("status").Str == "refused") != (c.kind == "pii_blocked") {
			t.Errorf("%.200s has the status %s", c.call, env.Get("status"))
		}
		r := env.Get("error.recovery")
		tool := r.Get("suggested_tool").Str
		if c.recovery != "" && tool != c.recovery || c.near != "" && !slices.Contains(agenttest.Strings(r.Get("fuzzy_matches")), c.near) {
			t.Errorf("%.200s recovers by %s", c.call, r)
		}
		if replay := a.Call(t, tool, r.Get("suggested_args").Raw); replay.Get("error").IsObject() {
			t.Errorf("the recovery of %.200s fails: %s", c.call, replay)
		}
	}
}

func TestNothingDefined(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(t, "CREATE TABLE bare ()")
	a := agenttest.New(t, db, "")
	for call, hint := range map[string]string{
		"list_entities": "find_relevant_tables", "list_metrics": "list_entities", "list_joins": "find_relevant_tables",
		`find_relevant_entities {"query":"bare"}`: "find_relevant_tables",
	} {
		expect(t, a, call, "[status,data,follow_up_hints]", `["empty",[],["`+hint+`"]]`)
	}
	expect(t, a, `describe_table {"qualified_name":"bare"}`, "data.[columns,foreign_keys,redacted_columns]", "[[],[],[]]")
}

// TestSchemas keeps to what every host can read, and compares each schema's
// arguments with those that the tool names when it is given an unknown one.
func TestSchemas(t *testing.T) {
	a, _ := shop(t)
	var check func(tool string, schema gjson.Result, wrap func(string) string)
	check = func(tool string, schema gjson.Result, wrap func(string) string) {
		for _, key := range agenttest.Strings(schema.Get("@keys")) {
			if !slices.Contains(strings.Fields("type properties items required description default enum"), key) {
				t.Errorf("%s uses the keyword %s", tool, key)
			}
		}
		switch kind := schema.Get("type").Str; kind {
		case "array":
			check(tool, schema.Get("items"), func(v string) string { return wrap("[" + v + "]") })
		case "object":
			_, list, _ := strings.Cut(a.Call(t, tool, wrap(`{"?":1}`)).Get("error.message").Str, ": use ")
			taken, declared := strings.Split(strings.TrimSuffix(list, "."), ", "), agenttest.Strings(schema.Get("properties.@keys"))
			if !slices.Equal(slices.Sorted(slices.Values(taken)), slices.Sorted(slices.Values(declared))) {
				t.Errorf("%s takes %v, and declares %v", tool, taken, declared)
			}
			for key, property := range schema.Get("properties").ForEach {
				check(tool, property, func(v string) string { return wrap("{" + key.Raw + ":" + v + "}") })
			}
		default:
			value, plain := map[string]string{"string": `"x"`, "integer": "1", "boolean": "true"}[kind]
			if env := a.Call(t, tool, wrap(value)); !plain || strings.HasPrefix(env.Get("error.message").Str, "Bad arguments") {
				t.Errorf("%s %s does not fit the type %q: %s", tool, wrap(value), kind, env)
			}
		}
	}
	for _, tool := range tools.All {
		check(tool.Name, gjson.ParseBytes(tool.Schema), func(v string) string { return v })
	}
}
