package demo_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"

	"sb/lib/model/defs"
	"sb/lib/operate/demo"
	"sb/lib/operate/postgres"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// checksum is of every row of every table.
const checksum = `
SET timezone = 'UTC';
SELECT md5(string_agg(query_to_xml(format('SELECT t::text FROM %I t ORDER BY id', tablename), false, true, '')::text, '' ORDER BY tablename))
FROM pg_tables WHERE schemaname = 'public'`

func TestRows(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, "SET timezone = 'America/New_York';"+demo.SQL)
	for _, c := range []struct{ what, sql, want string }{
		{"the same rows on any Postgres", checksum, "fb1063ef36c7069d537bda757db15eee"},
		{"tables and columns", "SELECT count(DISTINCT table_name), count(*) FROM information_schema.columns WHERE table_schema = 'public'", "12 84"},
		{"a year of invoices", "SELECT count(DISTINCT date_trunc('month', issued_at)), count(DISTINCT status) FROM invoices", "12 4"},
		{"only paid invoices have a date of payment", "SELECT bool_and((status = 'paid') = (paid_at IS NOT NULL)) FROM invoices", "t"},
		{"NULL keys", "SELECT EXISTS (SELECT FROM invoices WHERE subscription_id IS NULL), EXISTS (SELECT FROM support_tickets WHERE user_id IS NULL)", "t t"},
		{"two cards of a brand", "SELECT EXISTS (SELECT FROM payment_methods GROUP BY workspace_id, card_brand HAVING count(*) > 1)", "t"},
		{"cards of two brands", "SELECT EXISTS (SELECT FROM payment_methods GROUP BY workspace_id HAVING count(DISTINCT card_brand) > 1)", "t"},
		{"invoices with no card", "SELECT EXISTS (SELECT FROM invoices WHERE workspace_id NOT IN (SELECT workspace_id FROM payment_methods))", "t"},
		{"every state of subscription", "SELECT count(DISTINCT status) FROM subscriptions", "4"},
		{"nobody real", "SELECT bool_and(email LIKE '%@example.com') FROM users", "t"},
	} {
		if got := strings.Join(db.Rows(t, c.sql)[0], " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.what, got, c.want)
		}
	}
}

func TestStart(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("SB_CACHE_DIR", cache)
	server := postgres.New(filepath.Join(cache, "demo", "postgres"))
	t.Cleanup(func() { sbtest.Check(t, demo.Stop(context.Background())) })

	var racers errgroup.Group
	for range 4 {
		racers.Go(func() error { _, err := demo.Start(t.Context()); return err })
	}
	sbtest.Check(t, racers.Wait())
	sbtest.Check(t, server.Start(t.Context()))

	ask := func(sql string) (string, error) {
		url, err := demo.Start(t.Context())
		sbtest.Check(t, err)
		conn, err := pgconn.Connect(t.Context(), url)
		sbtest.Check(t, err)
		defer conn.Close(t.Context())
		results, err := conn.Exec(t.Context(), sql).ReadAll()
		if err != nil || len(results[0].Rows) == 0 {
			return "", err
		}
		return string(results[0].Rows[0][0]), nil
	}
	expect := func(when, sql, want string) {
		t.Helper()
		if got, err := ask(sql); got != want {
			t.Errorf("%s: got %q (%v), want %s", when, got, err, want)
		}
	}
	const plans = "SELECT count(*) FROM plans"
	expect("at first", plans, "4")
	expect("example queries", "SELECT sum(calls) FROM pg_stat_statements WHERE query LIKE '%owed_cents DESC%'", "1")
	expect("hidden queries", "SELECT count(*) FROM pg_stat_statements s JOIN pg_database d ON d.oid = dbid WHERE datname = 'demo' AND s.queryid IS NULL", "0")
	for _, write := range []string{"DELETE FROM sessions", "CREATE TABLE t ()", "CREATE TEMP TABLE t ()"} {
		if _, err := ask("BEGIN READ WRITE;" + write); err == nil || !strings.Contains(err.Error(), "permission denied") {
			t.Errorf("%s: got %v", write, err)
		}
	}

	sbtest.Check(t, server.Exec(t.Context(), "demo", "INSERT INTO plans VALUES (5, 'x', 'X', 0, 0, 'none', false)"))
	sbtest.Check(t, server.Stop(t.Context()))
	expect("a restart does not load again", plans, "5")

	sbtest.Check(t, server.Exec(t.Context(), "demo", "COMMENT ON DATABASE demo IS 'another version'"))
	expect("another version's rows are replaced", plans, "4")

	sbtest.Check(t, server.Stop(t.Context()))
	sbtest.Check(t, os.RemoveAll(filepath.Join(cache, "demo", "postgres", "home", "data", "pg_wal")))
	expect("damaged data is made anew", plans, "4")
}

func TestDefinitionsAreValid(t *testing.T) {
	dir := t.TempDir()
	sbtest.Check(t, demo.WriteDefinitions(dir))
	set, err := defs.Read(dir)
	sbtest.Check(t, err)
	if len(set.Entities) != 12 || len(set.Joins) != 12 || len(set.Metrics) != 10 || set.Policy == nil {
		t.Errorf("got %d entities, %d joins, %d metrics and policy %v", len(set.Entities), len(set.Joins), len(set.Metrics), set.Policy)
	}
}

func TestWriteDefinitionsKeepsEdits(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "schemabrain")
	sbtest.Check(t, demo.WriteDefinitions(dir))
	edited, lost := filepath.Join(dir, "pii_policy.yaml"), filepath.Join(dir, "entities", "user.yaml")
	sbtest.Check(t, os.WriteFile(edited, []byte("mine"), 0o600))
	sbtest.Check(t, os.Remove(lost))

	sbtest.Check(t, demo.WriteDefinitions(dir))
	if got, _ := os.ReadFile(edited); string(got) != "mine" {
		t.Errorf("the edit became %q", got)
	}
	if got, _ := os.ReadFile(lost); !strings.Contains(string(got), "public.users") {
		t.Errorf("the missing file became %q", got)
	}
}
