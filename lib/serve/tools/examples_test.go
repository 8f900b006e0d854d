package tools_test

import (
	"strings"
	"testing"

	"sb/lib/test/agenttest"
	"sb/lib/test/sbtest"
)

const examplesYAML = `
version: 1
name: shop
examples:
  - question: What is our GMV by country?
    call: {select: [customer.country, revenue]}
    sql: select 'for the operator'
  - question: How many orders were refunded?
    call: {name: orders, filters: {column: order.status, op: eq, value: refunded}}
  - question: What is the GMV of Ann Smith?
    call: {select: [revenue], where: "customer.email = 'ann'"}
  - question: What is our GMV by email?
    call: {select: [customer.email, revenue]}
  - question: What is the GMV of bob@example.com?
    call: {select: [revenue], where: customer.id = 2}
  - question: What is the GMV of that coupon?
    call: {select: [revenue], where: "order.coupon = 'bob@example.com'"}
---
{version: 1, block: [], lookup: [contact]}`

func TestSearchOffersExamples(t *testing.T) {
	a, _ := shop(t)
	expect(t, a, `find_relevant_entities {"query":"GMV"}`, "status", `"empty"`)
	sbtest.Check(t, a.Apply(t, examplesYAML))

	// Only the example knows the word. Those that hold personal data, or are refused, stay out.
	const gmv = `[[{"question":"What is our GMV by country?","tool":"query","arguments":{"select":["customer.country","revenue"]}}]]`
	for _, tool := range []string{"find_relevant_entities", "find_relevant_tables"} {
		env := expect(t, a, tool+` {"query":"GMV"}`, "data.#.examples", gmv)
		if strings.Contains(env.Raw, "for the operator") {
			t.Errorf("the SQL is in %s", env)
		}
	}
	offered := a.Call(t, "find_relevant_entities", `{"query":"number of order refunds"}`).Get(`data.#(name=="order").examples.0`)
	if got := a.Call(t, offered.Get("tool").Str, offered.Get("arguments").Raw).Get("data.rows.0.orders").Int(); got != 1000 {
		t.Errorf("%s gave %d", offered, got)
	}
	expect(t, a, `find_relevant_entities {"query":"titles of products"}`, "data.#.examples", "[]")
	expect(t, a, `list_metrics {}`, `notes.#(%"*example calls*")#|#`, "1")

	sbtest.Check(t, a.Apply(t, "{version: 1, block: [], ad_hoc: false}"))
	expect(t, a, `find_relevant_entities {"query":"GMV"}`, "status", `"empty"`)
	expect(t, a, `find_relevant_entities {"query":"refunded orders"}`, "data.0.examples.#.tool", `["get_metric"]`)
}

func TestMisspeltValuesInDefinitions(t *testing.T) {
	const count, orders = "name: m, entity: order, measure: {agg: count, column: id}", "name: order, binding: {single_table: orders}, identity: id, "
	const plain, byCountry = `{"name":"m"}`, `{"name":"m","group_by":["customer.country"]}`
	const refunded = `{"order.status":["refunded"]}`
	a, db := shop(t)
	db.Exec(t, "INSERT INTO orders (id, status) VALUES (0, 'été')")
	for _, c := range []struct{ definitions, call, near string }{
		{count + ", filters: [{column: status, op: ne, value: refundd}]", plain, refunded},
		{count + `, where: "status not in ('paid', 'Refunded')"`, plain, refunded},
		{count + `, where: "status <> 'e\u0301te\u0301'"`, plain, `{"order.status":["été"]}`},
		{count + `, where: "status not like '%Refund%'"`, plain, refunded},
		{count + `, where: "upper(status) <> 'refunded'"`, plain, `{"order.status":["REFUNDED"]}`},
		{count + `, where: "customer.country <> 'france'"`, plain, `{"customer.country":["France"]}`},
		{`name: m, formula: "count(order.*) filter (where order.status <> 'refundd') / orders"`, plain, refunded},
		{"name: m, formula: n + 1\n" + strings.Replace(count, "m,", "n,", 1) + ", where: status <> 'refundd'", plain, refunded},
		{`name: m, entity: order, measure: {agg: sum, expression: "case status when 'refundd' then 0 else total end"}`, plain, refunded},
		{count + "\n" + orders + `where: "status in ('paid', 'refundd')"`, plain, refunded},
		{count + "\n" + orders + `where: status <> 'refundd'`, `{"select":["order.id"],"limit":1}`, refunded},
		{count + "\n" + orders + `columns: {back: {expr: "status = 'refundd'"}}`, `{"name":"m","group_by":["order.back"]}`, refunded},
		{count + ", where: size <> 'Large'\n" + orders + `columns: {size: {expr: "case when total > 50 then 'large' else 'tiny' end"}}`, plain, `{"order.size":["large"]}`},
		{count + "\nname: buyer, source_entity: order, target_entity: customer, on: [{source: customer_id, target: id}], default: true, where: status <> 'refundd'", byCountry, refunded},

		// The value is there, though the entity leaves it out; it is like none; the column is guarded; the call does not need it.
		{count + "\n" + orders + `where: status <> 'refunded'`, plain, ""},
		{count + `, where: "customer.country <> 'Testland'"`, plain, ""},
		{count + `, where: "customer.country <> 'Testlant'"`, plain, ""},
		{count + `, where: "status in ('paid', 'unpaid', 'void')"`, plain, ""},
		{count + `, where: "customer.email <> 'ann@example.org'"`, plain, ""},
		{count + "\n" + orders + `columns: {back: {expr: "status = 'refundd'"}}`, plain, ""},
	} {
		sbtest.Check(t, a.Apply(t, documents(count)+"---\n"+shopYAML))
		sbtest.Check(t, a.Apply(t, documents(c.definitions)))
		env := a.Call(t, agenttest.ToolOf(c.call), c.call)
		confidence, noted := "HIGH", strings.Contains(env.Get("notes").Raw, "not found in the data")
		if c.near != "" {
			confidence = "MEDIUM"
		}
		if env.Get("data.near_values").Raw != c.near || env.Get("confidence").Str != confidence || noted != (c.near != "") {
			t.Errorf("%s\nwant %s in %s\n%s", c.definitions, c.near, env, a.Log())
		}
	}
}

func TestUnknownEnumLabels(t *testing.T) {
	a, db := shop(t)
	const count, customers = "name: m, entity: customer, measure: {agg: count, column: id}, ", "name: customer, binding: {single_table: customers}, identity: id, "
	for _, definition := range []string{
		count + "filters: [{column: tier, op: eq, value: Gold}]",
		count + "filters: [{column: tier, op: not_in, values: [basic, Gold]}]",
		count + "filters: [{column: tier, op: starts_with, value: Gold}]",
		count + `where: "'Gold' <> tier"`,
		count + "where: exists(order where customer.tier = 'Gold')",
		`name: m, formula: "count(order.*) filter (where customer.tier is distinct from 'Gold')"`,
		customers + "where: tier = 'Gold'",
		customers + `columns: {rank: {expr: "case tier when 'Gold' then 1 end"}}`,
		"name: j, source_entity: order, target_entity: customer, on: [{source: payer_id, target: id}], where: tier = 'Gold'",
	} {
		const want = `is compared with a value that is no label of its enum: "Gold" (did you mean "gold"?)`
		if err := a.Apply(t, documents(definition)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", definition, err)
		}
	}

	sbtest.Check(t, a.Apply(t, documents(count+"where: tier = 'gold'")))
	db.Exec(t, "ALTER TYPE tier RENAME VALUE 'gold' TO 'golden'")
	a.Reindex(t)
	if env := expect(t, a, `get_metric {"name":"m"}`, "error.kind", `"schema_drift"`); strings.Contains(env.Raw, "gold") {
		t.Errorf("a value is in %s", env)
	}
}
