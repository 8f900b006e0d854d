package tools_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sb/lib/audit"
	"sb/lib/serve"
	"sb/lib/store"
	"sb/lib/store/sqlite"
	"sb/lib/test/agenttest"
	"sb/lib/test/sbtest"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	sbtest.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	sbtest.Check(t, os.WriteFile(path, []byte(content), 0o600))
}

func TestPolicyEditedWhileServing(t *testing.T) {
	a, _ := shop(t)
	const byCountry, byEmail = `get_metric {"name":"orders","group_by":["customer.country"]}`, `get_metric {"name":"orders","group_by":["customer.email"]}`
	const samples = `describe_table {"qualified_name":"customers"}`
	policy := store.PolicyPath(a.StorePath)
	expect(t, a, byCountry, "status", `"success"`)
	expect(t, a, samples, "data.columns.3.sample_values.#", "2")

	write(t, policy, "version: 1\nblock: []\ncolumn_overrides:\n  public.customers.country: {sensitivity: pii}\n  public.customers.email: {sensitivity: public}\n")
	expect(t, a, byCountry, "error.kind", `"pii_blocked"`)
	expect(t, a, byEmail, "error.kind", `"pii_blocked"`)
	expect(t, a, samples, "data.columns.3.sample_values", "")

	for _, broken := range []string{"version: 1\nblock: [helth]\n", ""} {
		write(t, policy, broken)
		expect(t, a, "list_entities", "[status,error.kind,data]", `["refused","policy_blocked",null]`)
		expect(t, a, byCountry, "error.kind", `"policy_blocked"`)
	}
	if !strings.Contains(a.Log(), "pii_policy.yaml:2") {
		t.Errorf("the operator was told: %s", a.Log())
	}
	sbtest.Check(t, os.Remove(policy))
	expect(t, a, byCountry, "status", `"success"`)
}

func TestNamedPolicyMustStay(t *testing.T) {
	policy := filepath.Join(t.TempDir(), "policy.yaml")
	write(t, policy, "version: 1\nblock: [contact]\n")
	a, _ := shop(t, func(o *serve.Options) { o.PolicyPath = policy })
	expect(t, a, `describe_column {"qualified_name":"customers.email"}`, "error.kind", `"pii_blocked"`)
	sbtest.Check(t, os.Remove(policy))
	expect(t, a, `describe_column {"qualified_name":"customers.email"}`, "error.kind", `"policy_blocked"`)
}

func TestStoreChangedWhileServing(t *testing.T) {
	a, db := shop(t)
	expect(t, a, `get_metric {"name":"biggest"}`, "error.kind", `"unknown_metric"`)
	sbtest.Check(t, a.Apply(t, documents("name: biggest, entity: order, measure: {agg: max, column: total}")))
	expect(t, a, `get_metric {"name":"biggest"}`, "data.rows", `[{"biggest":30000}]`)

	db.Exec(t, "ALTER TABLE orders DROP total, DROP payer_id; ALTER TABLE customers DROP is_test, DROP email; DROP TABLE public.products CASCADE")
	expect(t, a, `get_metric {"name":"biggest"}`, "error.kind", `"schema_drift"`)
	a.Reindex(t)
	for _, call := range []string{
		`get_metric {"name":"basket"}`, `describe_entity {"name":"product"}`, `describe_entity {"name":"customer"}`,
		`resolve_join {"entity_a":"order","entity_b":"customer","name":"payer"}`,
	} {
		expect(t, a, call, "error.kind", `"schema_drift"`)
	}
	for _, call := range []string{
		"list_entities", "list_metrics", "list_joins", `get_metric {"name":"orders"}`, `describe_entity {"name":"line"}`, `describe_entity {"name":"order"}`,
		`find_relevant_entities {"query":"product customer"}`, `suggest_joins {"tables":["customers","order_products"]}`,
	} {
		expect(t, a, call, "error", "null")
	}
	// Without its filter, no row of the table is known to be one that may be shown.
	expect(t, a, `describe_table {"qualified_name":"customers"}`, "[status,data.columns.#.sample_values]", `["success",[]]`)
}

func TestDatabaseFailures(t *testing.T) {
	_, db := shop(t)
	db.Exec(t, "CREATE VIEW slow AS SELECT id FROM orders, pg_sleep(60)")
	yaml := shopYAML + "---\n" + documents("name: slow, binding: {single_table: public.slow}, identity: id\nname: sleepy, entity: slow, measure: {agg: count, column: id}")
	a := agenttest.New(t, db, yaml, func(o *serve.Options) { o.Connection, o.Timeout = db.Role(t, "analyst"), 300*time.Millisecond })
	expect(t, a, `get_metric {"name":"orders"}`, "error.kind", `"permission_denied"`)
	db.Exec(t, "GRANT SELECT ON slow, orders TO analyst; ALTER TABLE orders ENABLE ROW LEVEL SECURITY")
	expect(t, a, `get_metric {"name":"sleepy"}`, "error.kind", `"query_timeout"`)
	expect(t, a, `get_metric {"name":"orders"}`, "[status,degradation_reason]", `["degraded","row_security"]`)
}

func TestAuditRows(t *testing.T) {
	a, _ := shop(t)
	sbtest.Check(t, a.Apply(t, "version: 1\nblock: []\nlookup: [contact]"))
	db, err := sqlite.Open(a.StorePath)
	sbtest.Check(t, err)
	defer db.Close()
	log, err := audit.NewReader(db)
	sbtest.Check(t, err)
	last := func(tool, arguments string) audit.Row {
		a.Call(t, tool, arguments)
		rows, err := log.List(t.Context(), audit.Filter{Limit: 1})
		sbtest.Check(t, err)
		if r := rows[0]; r.Tool != tool || r.Caller.Value != t.Name() || r.PolicyHash.Value == "" || strings.Contains(string(r.Arguments), "hidden") {
			t.Errorf("%s %s is logged as %+v", tool, arguments, r)
		}
		return rows[0]
	}

	r := last("get_metric", `{"name":"orders","filters":[{"column":"customer.email","op":"eq","value":"hidden"},{"column":"order.status","op":"eq","value":"paid"}]}`)
	if r.Rows == nil || r.Categories != "contact" || r.Anchor.Value != "order" || !strings.HasPrefix(r.SQL.Value, "SELECT") || !strings.Contains(string(r.Arguments), "paid") {
		t.Errorf("%+v", r)
	}
	r = last("get_metric", `{"name":"orders","group_by":["customer.password_hash"]}`)
	if r.Status != "refused" || r.ErrorKind.Value != "pii_blocked" || r.Categories != "credential" {
		t.Errorf("%+v", r)
	}
	for call, want := range map[[2]string]string{
		{"query", `{"select":["order.id"],"where":"order.status = 'paid'"}`}: "public.orders.id public.orders.status",
		{"query", `{"select":["order.status","customer.email"]}`}:            "public.customers.email",
		{"get_metric", `{"name":"orders","group_by":["customer.email"]}`}:    "public.customers.email",
		{"describe_column", `{"qualified_name":"customers.password_hash"}`}:  "public.customers.password_hash",
		{"list_entities", `{}`}: "",
	} {
		if r := last(call[0], call[1]); strings.Join(r.Columns, " ") != want || r.Person.Value != audit.LocalUser() || r.Role.Value != "(local)" {
			t.Errorf("%s: %+v", call, r)
		}
	}
	last("get_metric", `{"name":"orders","filters":[{"column":"customer.emial","op":"eq","value":"hidden"}],"email":"hidden"}`)
	r = last("query", `{"select":["count(order.*)"],"where":"customer.email = 'hidden' and order.status = 'paid'"}`)
	if r.Rows == nil || r.Categories != "contact" || !strings.Contains(string(r.Arguments), "'paid'") || strings.Contains(r.SQL.Value, "hidden") {
		t.Errorf("%+v", r)
	}
	for _, rest := range []string{
		`"where":"lower(customer.email) in ('hidden', 'x')"`, `"where":"customer.emial = 'hidden'"`, `"where":"customer.email = \"hidden\""`,
		`"where":"customer.email = 'hidden"`, `"where":"exists(customer as c where c.email like 'hidden%')"`,
		`"let":["order.e = customer.email"],"where":"e = 'hidden'"`, `"order_by":["customer.email = 'hidden'"]`,
		`"then":[{"where":"email = 'hidden'"}]`, `"having":"max(customer.email) = 'hidden'"`,
	} {
		last("query", `{"select":["order.id"],`+rest+`}`)
	}
	last("find_relevant_tables", `{"query":"orders of hidden@example.com"}`)
	r = last("find_relevant_tables", `{"query":"ssn\n123-45-6789"}`)
	if r.Arguments != `{"query":"ssn\n[national_id]"}` {
		t.Errorf("%+v", r)
	}
	r = last("get_metric", `{"filters":[{"column":"order.id","op":"eq","value":4111111111111111}]}`)
	if !strings.Contains(string(r.Arguments), `"value":"[card]"`) {
		t.Errorf("%+v", r)
	}
	last("nope", `{"secret":"hidden"}`)

	_, err = db.ExecContext(t.Context(), "DROP TRIGGER mcp_audit_no_delete")
	sbtest.Check(t, err)
	expect(t, a, `get_metric {"name":"orders"}`, "[error.kind,data]", `["audit_unavailable",null]`)
	expect(t, a, "list_entities", "[error.kind,data]", `["audit_unavailable",null]`)
	if !strings.Contains(a.Log(), "mcp_audit_no_delete") {
		t.Errorf("the operator was told: %s", a.Log())
	}
}
