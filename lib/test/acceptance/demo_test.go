package acceptance

import (
	"fmt"
	"testing"

	"sb/lib/operate/demo"
	"sb/lib/test/agenttest"
)

func TestDemo(t *testing.T) {
	t.Parallel()
	db := database(t, demo.SQL)
	a, dir := agenttest.New(t, db, ""), t.TempDir()
	if err := demo.WriteDefinitions(dir); err != nil {
		t.Fatal(err)
	}
	a.ApplyFolder(t, dir)
	oncePerGroup := func(table, column string) string {
		return bySQL(t, db, fmt.Sprintf(`SELECT %[2]s, sum(invoice_total_cents) FROM invoices
			LEFT JOIN (SELECT DISTINCT workspace_id, %[2]s FROM %[1]s) x USING (workspace_id) GROUP BY 1 ORDER BY 1`, table, column))
	}
	monthly := func(value, table, column, rest string) string {
		return bySQL(t, db, fmt.Sprintf(`SELECT date_trunc('month', %s AT TIME ZONE 'UTC')::date, %s FROM %s GROUP BY 1 ORDER BY 1 %s`, column, value, table, rest))
	}
	const revenue = "sum(invoice_total_cents)"

	answers(t, a, []answer{
		{"an invoice counts once for each role", grouped("total_revenue", "user.role"), oncePerGroup("users", "role")},
		{"an invoice counts once for each card brand", grouped("total_revenue", "payment_method.card_brand"), oncePerGroup("payment_methods", "card_brand")},
		{"invoices with no subscription form a NULL group", grouped("total_revenue", "plan.title"),
			bySQL(t, db, `SELECT title, `+revenue+` FROM invoices i LEFT JOIN subscriptions s ON s.id = subscription_id
				LEFT JOIN plans p ON p.id = plan_id GROUP BY 1 ORDER BY 1`)},
		{"the anchor's own time column comes first", `{"name":"user_count","time_grain":"month"}`, monthly("count(*)", "users", "created_at", "")},
		{"the request's time dimension is used", `{"name":"total_revenue","time_grain":"month","time_dimension":"invoice.paid_at"}`,
			monthly(revenue, "invoices", "paid_at", "")},
		{"a series is in order of time", `{"name":"total_revenue","time_grain":"month","limit":3}`, monthly(revenue, "invoices", "issued_at", "LIMIT 3")},
		{"a series can be reversed", `{"name":"total_revenue","time_grain":"month","order_by":[{"column":"time_bucket","direction":"desc"}],"limit":3}`,
			monthly(revenue, "invoices", "issued_at", "DESC LIMIT 3")},
		{"metrics carry their filters", `{"metrics":["active_subscriptions","paid_revenue"]}`,
			bySQL(t, db, `SELECT (SELECT count(*) FROM subscriptions WHERE status = 'active'), `+revenue+` FROM invoices WHERE status = 'paid'`)},
	})
	t.Run("filters cannot spell out an address", func(t *testing.T) {
		for _, op := range []string{"eq", "gte", "gt", "lte", "lt", "contains", "starts_with", "ne"} {
			wantRefused(t, a, filtered("user_count", "user.email", op, `"m"`))
		}
		wantRefused(t, a, filtered("user_count", "user.email", "in", `["a","b"]`))
	})
	t.Run("quoting a table does not undo redaction", func(t *testing.T) {
		for _, name := range []string{`public.users`, `public."users"`, `"public"."users"`, `USERS`} {
			wantFields(t, a.Call(t, "describe_table", `{"qualified_name":`+quote(name)+`}`), "data.redacted_columns", `["password_hash"]`)
			wantFields(t, a.Call(t, "describe_column", `{"qualified_name":`+quote(name+".password_hash")+`}`), "status", "refused")
		}
	})
}
