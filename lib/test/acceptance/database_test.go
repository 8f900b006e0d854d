package acceptance

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/serve"
	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// lastSource returns the database that the log has for the last call.
func lastSource(t *testing.T, a *agenttest.Agent) string {
	t.Helper()
	got := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-audit", "list", "--json", "--limit", "1", "--store-path", a.StorePath}})
	return gjson.Get(got.Stdout, "source_connection_id").Str
}

func TestOnlyTheIndexedDatabaseAnswers(t *testing.T) {
	t.Parallel()
	const sales, total = "CREATE TABLE sales (id int PRIMARY KEY, cents int, shelf text); INSERT INTO sales VALUES ", `{"select":["sum(sale.cents)"]}`
	prod := database(t, sales+"(1, 5, 'top')")
	serveFrom := func(url, expected string) *agenttest.Agent {
		return agenttest.New(t, prod, entity("sale", "sales", "id"), func(o *serve.Options) {
			o.Connection = url
			sbtest.Check(t, o.ExpectedDatabase.Set(expected))
		})
	}
	a := serveFrom(prod.URL, "")
	wantRows(t, a, total, "5")
	if got := lastSource(t, a); got != prod.Name {
		t.Errorf("the log has %q", got)
	}

	namesake := pgtest.Server(t).Sibling(t, prod.Name)
	for _, staging := range []*pgtest.DB{pgtest.New(t), namesake} {
		id := staging.Name + "@" + staging.Rows(t, "SELECT system_identifier FROM pg_control_system()")[0][0]
		a := serveFrom(staging.URL, "")
		wantMessage(t, a, total, envelope.SchemaDrift, "another database") // and not that it lacks the table
		staging.Exec(t, sales+"(1, 7, 'bottom')")
		wantMessage(t, a, total, envelope.SchemaDrift, "another database")
		if got := lastSource(t, a); got != id {
			t.Errorf("the refusal's row has %q, want %q", got, id)
		}
		if env := a.Call(t, "describe_table", `{"qualified_name":"sales"}`); strings.Contains(env.Raw, "bottom") {
			t.Errorf("a sample came from the wrong database: %s", env)
		}

		advised := regexp.MustCompile(`--expect-database (\S+)`).FindStringSubmatch(a.Log())[1]
		for _, expected := range []string{advised, staging.Name} {
			a := serveFrom(staging.URL, expected)
			wantRows(t, a, total, "7")
			if got := lastSource(t, a); got != id {
				t.Errorf("the answer's row has %q, want %q", got, id)
			}
		}
		wantMessage(t, serveFrom(prod.URL, advised), total, envelope.SchemaDrift, "another database")
	}
}

func TestAServerThatHidesItsSystemIdentifier(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	url := db.Role(t, "unprivileged")
	db.Exec(t, `CREATE TABLE sales AS SELECT 1 AS id; GRANT SELECT ON sales TO unprivileged;
		REVOKE EXECUTE ON FUNCTION pg_control_system FROM PUBLIC`)
	const count = `{"select":["count(sale.id)"]}`
	a := agenttest.New(t, db, entity("sale", "sales", "id"), func(o *serve.Options) { o.Connection = url })
	wantMessage(t, a, count, envelope.SchemaDrift)
	wantText(t, a.Log(), "pg_control_system", "--expect-database "+db.Name)

	db.URL = url
	a.Reindex(t)
	wantRows(t, a, count, "1")
}
