package tools_test

import (
	"strings"
	"testing"

	"sb/lib/test/agenttest"
)

// richShop serves the shop with definitions that use expressions. Each value that
// stands beside a guarded column has "hidden" in it.
func richShop(t *testing.T) *agenttest.Agent {
	t.Helper()
	a, db := shop(t)
	db.Exec(t, "ALTER TABLE customers ADD salary int, ADD joined_on date, ADD left_on date; ALTER TABLE orders ADD currency text, ADD balance int")
	a.Reindex(t)
	if err := a.Apply(t, `
version: 1
name: customer
binding: {single_table: public.customers}
identity: id
where: country = 'France' and email = 'hidden@example.com'
filters: [{column: domain, op: eq, value: hidden.org}]
columns:
  password_hash: {description: A hidden recipe., synonyms: [hidden]}
  domain: {expr: "split_part(email, '@', 2)"}
  is_staff: {expr: domain = 'hidden.com'}
  has_email: {expr: email is not null}
  is_locked: {expr: password_hash = 'hidden', description: A hidden lockout.}
  monthly: {expr: salary / 12}
  place: {expr: rank() over (order by salary)}
---
version: 1
name: order
binding: {single_table: public.orders}
identity: id
time: placed_at
synonyms: [purchase]
columns:
  total: {unit: cents, split_by: [currency], synonyms: [takings], description: With tax.}
  balance: {additive: false}
  size: {expr: "case when total < 5000 then 'small' else 'large' end", description: Whether it goes by freight.}
  twice: {expr: total + total}
  code: {expr: lower(coupon)}
---
`+documents(`
name: referrer, source_entity: customer, target_entity: customer, on: [{source: referrer_id, target: id}], reverse: recruits
name: payer, source_entity: order, target_entity: customer, on: [{source: payer_id, target: id}], reverse: bills, where: status = 'paid' and email <> 'hidden'
name: promoted, source_entity: order, target_entity: product, on: [{source: code, target: title}]
name: same_number, source_entity: customer, target_entity: product, on: [{source: id, target: id}], where: tier = 'gold'
name: paid, entity: order, measure: {agg: sum, column: total}, where: status = 'paid' and customer.email <> 'hidden', synonyms: [turnover]
name: members, entity: customer, measure: {agg: count, expression: "nullif(email, 'hidden')"}, active: {from: joined_on, to: left_on}, unit: people
name: staff, formula: count(customer.*) filter (where customer.domain = 'hidden'), time_dimension: joined_on, time_grains: [year]
name: calendar, time_zone: Asia/Tokyo, week_start: sunday, fiscal_year_start: 2`)); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestDefinitionsAreShown(t *testing.T) {
	a := richShop(t)
	const (
		order, customer = `describe_entity {"name":"order"}`, `describe_entity {"name":"customer"}`
		calendar        = `["Unless a call says otherwise, time is in Asia/Tokyo and weeks start on Sunday. The fiscal year starts on 1 February."]`
	)
	column := func(name, fields string) string { return `data.columns.#(name=="` + name + `").[` + fields + `]` }
	item := func(name, fields string) string { return `data.#(name=="` + name + `").[` + fields + `]` }
	for _, c := range [][3]string{
		{order, "data.[time,synonyms]", `["order.placed_at",["purchase"]]`},
		{order, "notes", calendar},
		{order, column("total", "description,description_source,unit,split_by,synonyms,additive"), `["With tax.","operator","cents",["order.currency"],["takings"]]`},
		{order, column("balance", "additive"), `[false]`},
		{order, column("twice", "unit,split_by"), `["cents",["order.currency"]]`},
		{order, column("size", "data_type,expression,description,pii_sensitivity,redacted,allowed_uses"),
			`["text","case when total < 5000 then 'small' else 'large' end","Whether it goes by freight.","public",false]`},
		{customer, "data.[where,filters,redacted_columns]", `["country = 'France' and email = '<masked>'",[{"column":"customer.domain","op":"eq"}],["password_hash","is_locked"]]`},
		{customer, column("domain", "pii_sensitivity,pii_categories,allowed_uses"), `["pii",["contact"],"join, count, null test"]`},
		{customer, column("is_locked", "data_type,expression,description,allowed_uses"), `["boolean","","nothing"]`},
		{customer, column("has_email", "expression,allowed_uses"), `["email is not null"]`},
		{customer, column("monthly", "allowed_uses"), `["sum, avg, count, in cells of 5 people or more"]`},
		{customer, column("place", "redacted,allowed_uses"), `[false,"nothing"]`},
		{customer, "data.related_entities.#(reverse)#.[entity,join,rows,reverse]", `[["order","payer","many","bills"],["customer","referrer","many","recruits"]]`},
		{`describe_table {"qualified_name":"orders"}`, "data.columns.[#,4.description,4.unit]", `[9,"In euros."]`},
		{`describe_column {"qualified_name":"order.size"}`, "error.recovery.[suggested_tool,suggested_args]", `["describe_entity",{"name":"order"}]`},

		{"list_metrics", "notes", calendar},
		{"list_metrics", item("paid", "where,unit,split_by,synonyms,time_dimension,time_grains"),
			`["status = 'paid' and customer.email <> '<masked>'","cents",["order.currency"],["turnover"],"order.placed_at",["day","week","month","quarter","year","fiscal_quarter","fiscal_year"]]`},
		{"list_metrics", item("members", "measure_expression,active,unit,time_dimension,time_grains.0"), `["nullif(email, '<masked>')",{"from":"joined_on","to":"left_on"},"people",null,"day"]`},
		{"list_metrics", item("staff", "entity,formula,time_dimension,time_grains"),
			`["customer","count(customer.*) filter (where customer.domain = '<masked>')","customer.joined_on",["year","fiscal_year"]]`},

		{"list_joins", item("payer", "where,reverse"), `["status = 'paid' and email <> '<masked>'","bills"]`},
		{`resolve_join {"entity_a":"customer","entity_b":"order","name":"bills"}`, "[data.name,data.sql_skeleton,notes.#]", `["payer",null,1]`},
		{`resolve_join {"entity_a":"order","entity_b":"product"}`, "data.[on,sql_skeleton]", `[[{"source_column":"code","target_column":"title","source_expression":"lower(coupon)"}],null]`},
		{`suggest_joins {"tables":["orders","public.products"]}`, "data.paths.0.hops", "2"},
		{`suggest_joins {"tables":["customers","public.products"]}`, "data.paths.0.edges.#.[fk_name,where]", `[["same_number","tier = 'gold'"]]`},

		{`find_relevant_entities {"query":"purchases"}`, "data.0.name", `"order"`},
		{`find_relevant_entities {"query":"turnover"}`, "data.0.metrics", `["paid"]`},
		{`find_relevant_entities {"query":"takings"}`, "data.0.[name,best_column,best_column_description]", `["order","total","With tax."]`},
		{`find_relevant_entities {"query":"freight"}`, "data.0.[name,best_column]", `["order","size"]`},
		{`find_relevant_tables {"query":"freight"}`, "data.0.[qualified_name,best_column]", `["public.orders",""]`},
		{`find_relevant_entities {"query":"hidden"}`, "data", "[]"},
	} {
		if env := expect(t, a, c[0], c[1], c[2]); strings.Contains(env.Raw, "hidden") {
			t.Errorf("%s shows a guarded value: %s", c[0], env)
		}
	}
}

func TestNoTraceOfQueryWithoutAdHoc(t *testing.T) {
	a, _ := shop(t)
	const eachCustomer = `get_metric {"name":"customers","filters":[{"column":"revenue","op":"gt","value":1}]}`
	apply := func(lines string) {
		if err := a.Apply(t, documents(lines)); err != nil {
			t.Fatal(err)
		}
	}
	apply("name: customers, entity: customer, measure: {agg: count, column: id}")
	expect(t, a, eachCustomer, "error.recovery.suggested_tool", `"query"`)
	expect(t, a, "querry", "error.recovery.fuzzy_matches", `["query"]`)

	apply("ad_hoc: false")
	expect(t, a, `query {"select":["revenue"]}`, "error.[kind,recovery.suggested_tool]", `["unknown_name","list_metrics"]`)
	for _, c := range [][3]string{
		{eachCustomer, "error.recovery.suggested_tool", `"describe_entity"`},
		{"querry", "error.recovery.fuzzy_matches", "[]"},
		{`get_metric {"formulas":[{"name":"f","formula":"sum(order.total)"}]}`, "error.kind", `"invalid_argument"`},
		{`get_metric {"formulas":[{"name":"f","formula":"orders filter (where order.total > 1)"}]}`, "error.kind", `"invalid_argument"`},
		{`get_metric {"formulas":[{"name":"f","formula":"orders / total(orders)"}]}`, "data.rows", `[{"f":1}]`},
		{"list_metrics", "status", `"success"`},
	} {
		if env := expect(t, a, c[0], c[1], c[2]); strings.Contains(env.Raw, "query") {
			t.Errorf("%s names query: %s", c[0], env)
		}
	}
	if got := len(a.Server.Offer(t.Context()).Tools); got != 12 {
		t.Errorf("%d tools are offered", got)
	}
}
