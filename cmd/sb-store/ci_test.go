package main

import (
	"os"
	"strings"
	"testing"

	"sb/lib/test/sbtest"
)

const examples = `version: 1
name: sales
examples:
  - question: "Revenue by country: who is #1?"
    call:
      select: [customer.country, "round(revenue, 2) as sales"]
      where: order.status <> 'void'
      limit: 5
    sql: |
      select country, -- of the buyer
        sum(total) from orders;
  - question: Orders with a note
    call: '{"filters": [{"column": "order.note", "op": "in", "values": ["007", 1.10, "no"]}], "name": "orders"}'
`

func TestDryRunNeedsNoStore(t *testing.T) {
	enterShop(t)
	write(t, "schemabrain/examples/sales.yaml", examples)
	run(t, "sb-store apply --dry-run", 0, "added examples sales")
	run(t, "sb-store list entities", 0, "the store has no entities")
	write(t, "catalog.jsonl", run(t, "sb-store dump", 0, ""))
	sbtest.Check(t, os.Remove("schemabrain.db"))

	run(t, "sb-store apply --dry-run", 2, "--catalog")
	run(t, "sb-store apply --catalog catalog.jsonl", 2, "--dry-run")
	run(t, "sb-store apply --dry-run --catalog catalog.jsonl", 0, "nothing was stored")
	run(t, "sb-store apply --dry-run --catalog -", 0, "added metric revenue")
	write(t, "cut.jsonl", strings.Join(strings.SplitAfter(read(t, "catalog.jsonl"), "\n")[:2], ""))
	run(t, "sb-store apply --dry-run --catalog cut.jsonl", 2, "cut.jsonl")
	write(t, "schemabrain/examples/sales.yaml", strings.Replace(examples, "customer.country", "customer.contry", 1))
	run(t, "sb-store apply --dry-run --catalog catalog.jsonl", 1, "sales.yaml:5: examples sales: examples.0.call: ")
	if _, err := os.Stat("schemabrain.db"); err == nil {
		t.Error("a dry run made a store")
	}
}

func TestExamplesAreDefinitions(t *testing.T) {
	enterShop(t)
	write(t, "schemabrain/examples/sales.yaml", examples)
	run(t, "sb-store apply", 0, "added examples sales")
	run(t, "sb-store list", 0, "Orders with a note")
	run(t, "sb-store list examples --json", 0, `"values":["007","1.10","no"]`)
	run(t, "sb-store docs", 0, "Orders with a note")
	run(t, "sb-store export --dir copy", 0, "sales.yaml")
	run(t, "sb-store diff copy", 0, "agree")
	write(t, "schemabrain/examples/sales.yaml", strings.Replace(examples, "limit: 5", "limit: 6", 1))
	run(t, "sb-store diff", 1, "+       limit: 6")

	sbtest.Check(t, os.Remove("copy/metrics/orders.yaml"))
	sbtest.Check(t, os.Remove("copy/metrics/average_order.yaml"))
	run(t, "sb-store apply --prune copy/metrics", 1, "this would break the stored examples sales: examples.1.call")
	write(t, "strict.yaml", "{version: 1, block: [location]}")
	run(t, "sb-store apply strict.yaml", 0, "warning: example 1 of sales is not offered to agents")
	sbtest.Check(t, os.Remove("copy/examples/sales.yaml"))
	run(t, "sb-store apply --prune copy/examples", 0, "removed examples sales")
}

func TestFaultsOfExamples(t *testing.T) {
	enterShop(t)
	run(t, "sb-store apply", 0, "")
	for item, want := range map[string]string{
		"question: a":                                                                 "call: this key is required",
		"question: a\n  call: select 1":                                               "expected the arguments of query or get_metric",
		"question: a\n  call: {nmae: orders}":                                         `there is no argument "nmae"`,
		"question: a\n  call: {name: ordres}":                                         "ordres",
		"question: a\n  call: {select: [round(revenue, 2)]}":                          "a comma ends a value",
		"question: a\n  call: {name: orders, name: revenue}":                          "given twice",
		"question: who is #1\n  call: {name: orders}":                                 "put the question in double quotes",
		"question: a\n  call: {name: orders}\n  sql: >\n    select 1 -- one\n    + 1": "a comment would hide",
		"{question: a, call: {name: orders}}\n- {question: a, call: {name: orders}}":  "repeated from line 4",
		"question: a\n  call: {select: [customer.email, nothing]}":                    "nothing",
	} {
		write(t, "x.yaml", "version: 1\nname: x\nexamples:\n- "+item+"\n")
		run(t, "sb-store apply x.yaml", 1, want)
	}
}

func TestForceThatIsWrittenDown(t *testing.T) {
	enterShop(t)
	const policy = "version: 1\ncolumn_overrides:\n  customers.password_hash: {sensitivity: public%s}\n"
	free := func(more string) { write(t, "policy/pii_policy.yaml", strings.Replace(policy, "%s", more, 1)) }
	free(", force: [payment_card]")
	run(t, "sb-store apply policy", 1, "force: [credential, payment_card]")
	free(", force: [contact]")
	run(t, "sb-store apply policy", 1, `"contact" is unknown`)
	free("")
	run(t, "sb-store apply policy --force-catastrophic-downgrade", 0, "write `force: [credential]`")
	run(t, "sb-store diff policy", 0, "agree")
	run(t, "sb-store export --dir policy", 0, "nothing to write")
	run(t, "sb-store export --dir exported", 0, "pii_policy.yaml")

	run(t, "sb-store --store-path fresh.db", 0, "")
	run(t, "sb-store apply --store-path fresh.db policy", 1, "always blocked")
	run(t, "sb-store apply --store-path fresh.db exported", 0, "forced public.customers.password_hash out of the floor")
	if got := run(t, "sb-store policy --store-path fresh.db customers", 0, ""); strings.Contains(got, "blocked") {
		t.Errorf("the column is not free:\n%s", got)
	}
}

func TestMetricsThatThePolicyRefuses(t *testing.T) {
	enterShop(t)
	run(t, "sb-store apply", 0, "")
	for _, metric := range []string{
		"entity: customer, measure: {agg: max, column: email}",
		"entity: customer, measure: {agg: count, column: password_hash}",
		"entity: order, measure: {agg: count, column: id}, where: customer.password_hash is null",
		"entity: order, measure: {agg: sum, column: total}, split_by: customer.email",
		`entity: order, formula: "prior(count(distinct customer.password_hash) + count(order.*))", time_dimension: order.placed_at`,
	} {
		write(t, "m.yaml", "{version: 1, name: m, "+metric+"}")
		run(t, "sb-store apply m.yaml", 0, "warning: the policy refuses every call of the metric m: ")
	}
	write(t, "strict.yaml", "{version: 1, column_overrides: {orders.total: {sensitivity: pii, categories: government_id}}}")
	run(t, "sb-store apply strict.yaml", 0, "every call of the metric average_order")
}
