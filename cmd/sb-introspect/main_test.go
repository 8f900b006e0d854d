package main

import (
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestStream(t *testing.T) {
	pg := pgtest.New(t)
	pg.Exec(t, "CREATE TABLE kept AS SELECT 1 AS n; CREATE TABLE old (); CREATE SCHEMA other; CREATE TABLE other.t ()")
	got := sbtest.Run(t, sbtest.Cmd{
		Args: strings.Fields("sb-introspect --url-env APP_URL --schema public --exclude old --no-sample"),
		Env:  []string{"APP_URL=" + pg.URL},
	})
	c, err := catalog.Read(strings.NewReader(got.Stdout))
	if err != nil || got.Code != 0 || got.Stderr != "" {
		t.Fatalf("%v: %+v", err, got)
	}
	if len(c.Tables) != 1 || c.Tables[0].Columns[0].Profile != nil || c.Source.Database != pg.Name {
		t.Errorf("got %s", got.Stdout)
	}
}

func TestCannotRun(t *testing.T) {
	pg := pgtest.New(t)
	for conn, want := range map[string]string{
		"":                                     "DATABASE_URL is not set",
		"u:hunter2@localhost/db":               "malformed",
		"password=hunter2 host=" + t.TempDir(): "cannot connect",
		pg.Server.URL("missing") + "&password=hunter2": `"missing" does not exist`,
	} {
		got := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-introspect"}, Env: []string{"DATABASE_URL=" + conn}})
		if got.Code != 2 || got.Stdout != "" || !strings.Contains(got.Stderr, want) || strings.Contains(got.Stderr, "hunter2") {
			t.Errorf("%s: %+v", conn, got)
		}
	}
}
