package tools_test

import (
	"fmt"
	"strings"
	"testing"

	"sb/lib/policy"
	"sb/lib/serve"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestSampleValues(t *testing.T) {
	a, db := shop(t)
	// Neither the test customer's country nor any email or hash is among them.
	const want = `[["id",[1,2]],["email"],["password_hash"],["country",["France","Germany"]],["tier",["gold","basic"]],["referrer_id",[1]],["is_test",[false]]]`
	expect(t, a, `describe_entity {"name":"customer"}`, "data.columns.#.[name,sample_values]", want)
	expect(t, a, `describe_table {"qualified_name":"customers"}`, "data.columns.#.[name,sample_values]", want)

	db.Exec(t, "DELETE FROM orders WHERE id > 3; UPDATE orders SET coupon = 'for eve@example.com' WHERE id > 1; UPDATE customers SET country = 'Peru'")
	expect(t, a, `describe_column {"qualified_name":"orders.coupon"}`, "data.sample_values", `["[email]","SPRING-1"]`)
	expect(t, a, `describe_column {"qualified_name":"customers.country"}`, "data.sample_values", `["France","Germany"]`)
}

func TestDatabaseAway(t *testing.T) {
	for kind, connection := range map[string]string{"missing_credential": "", "source_unavailable": "password=hunter2 host=" + t.TempDir()} {
		t.Run(kind, func(t *testing.T) {
			a, _ := shop(t, func(o *serve.Options) { o.Connection = connection })
			expect(t, a, `describe_entity {"name":"order"}`, "[status,data.columns.#.sample_values]", `["success",[]]`)
			env := expect(t, a, `get_metric {"name":"revenue"}`, "error.kind", `"`+kind+`"`)
			if strings.Contains(env.Raw+a.Log(), "hunter2") || connection != "" && !strings.Contains(a.Log(), "cannot connect") {
				t.Errorf("%s\n%s", env, a.Log())
			}
		})
	}
}

func TestNearValues(t *testing.T) {
	a, _ := shop(t)
	sbtest.Check(t, a.Apply(t, "version: 1\nblock: []\nlookup: [contact]"))
	for _, c := range []struct{ column, test, status, near string }{
		{"order.status", `"eq","value":"payd"`, "empty", `"paid"`},
		{"order.status", `"eq","value":"PAID"`, "empty", `"paid"`},
		{"order.status", `"starts_with","value":"Ref"`, "empty", `"refunded"`},
		{"order.status", `"in","values":["paid","refundd"]`, "success", `"refunded"`},
		{"order.status", `"ne","value":"Refunded"`, "success", `"refunded"`},
		{"order.status", `"in","values":["paid","refunded"]`, "success", ""},
		{"order.status", `"not_in","values":["paid","zzz"]`, "success", `"paid"`},
		{"order.total", `"eq","value":25`, "empty", "10"},
		{"order.coupon", `"eq","value":"spring-2999"`, "empty", `"SPRING-2999"`},
		{"customer.country", `"eq","value":"Testlant"`, "empty", `"Germany"`},
		{"customer.email", `"eq","value":"ann@example.org"`, "empty", ""},
	} {
		for _, groups := range []string{"", `"order.customer_id"`} {
			call := fmt.Sprintf(`get_metric {"name":"orders","group_by":[%s],"filters":[{"column":%q,"op":%s}]}`, groups, c.column, c.test)
			env := expect(t, a, call, "data.near_values.*.0", c.near)
			if env.Get("status").Str != c.status || strings.Contains(env.Raw, "Testland") {
				t.Errorf("%s: %s", call, env)
			}
		}
	}
}

func TestExampleQueries(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(t, shopSQL+"CREATE EXTENSION pg_stat_statements")
	db.Exec(t, `SELECT email FROM customers WHERE country = 'France';
		SELECT count(*) FROM customers; SELECT count(*) FROM customers;
		SELECT password_hash FROM customers; SELECT * FROM customers`)
	for n := range 10 { // quotes double in JSON
		db.Exec(t, "SELECT "+strings.Repeat(`"o"."id",`, 300+n)+"status FROM orders o LIMIT 1")
	}
	const call, path = `get_example_queries {"qualified_name":"customers"}`, "data.queries.#.[sql_text,observation_count,sensitivity]"
	a := agenttest.New(t, db, "")
	expect(t, a, call, path, `[["SELECT count(*) FROM customers",2,"public"],["SELECT email FROM customers WHERE country = $1",1,"pii"]]`)
	expect(t, a, `get_example_queries {"qualified_name":"orders"}`, "[status,confidence,provenance.source]", `["success","MEDIUM","inferred"]`)

	var rules policy.Rules
	if err := rules.Block.Set("contact"); err != nil {
		t.Fatal(err)
	}
	a = agenttest.New(t, db, "", func(o *serve.Options) { o.Rules = rules })
	expect(t, a, call, path, `[["SELECT count(*) FROM customers",2,"public"]]`)
}
