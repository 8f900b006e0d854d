package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestCompile(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, `CREATE TABLE sales (id int PRIMARY KEY, kind text, cents int, email text);
		INSERT INTO sales VALUES (1, 'it''s \q :x $1', 5), (2, 'b', 7), (3, 'b', 1)`)
	a := agenttest.New(t, db, `{version: 1, name: sale, binding: {single_table: public.sales}, identity: id}
--- {version: 1, name: takings, entity: sale, measure: {agg: sum, column: cents}}`)
	compile := func(flags, stdin string) sbtest.Result { // with no connection string
		return sbtest.Run(t, sbtest.Cmd{Args: strings.Fields("sb-compile " + flags), Stdin: stdin, Dir: filepath.Dir(a.StorePath)})
	}
	const (
		odd     = `{"name": "takings",` + "\r\n" + `"filters": [{"column": "sale.kind", "op": "eq", "value": "it's \\q :x $1"}]}`
		grouped = `{"name":"takings","group_by":["sale.kind"],"limit":1}`
		refused = `{"name":"takings","group_by":["sale.email"]}`
		counted = `{"name":"takings","filters":[{"column":"sale.email","op":"is_null"}]}`
	)

	got := compile("", "\ufeff"+odd)
	served := a.Call(t, "get_metric", odd).Get("data.[sql_skeleton,sql_params]").Raw
	if got.Code != 0 || gjson.Get(got.Stdout, "data.[sql_skeleton,sql_params]").Raw != served {
		t.Errorf("got %+v, and the server ran %s", got, served)
	}
	got = compile("", odd+refused+"\n\n"+grouped)
	if got.Code != 1 || gjson.Get(got.Stdout, "..#.status").Raw != `["success","refused","success"]` {
		t.Errorf("%+v", got)
	}
	got = compile("--sql", odd+refused+grouped)
	if rows := db.Psql(t, got.Stdout); strings.TrimSpace(rows) != "5\nb|8" || got.Code != 1 || !strings.Contains(got.Stderr, "request 2: pii_blocked") {
		t.Errorf("psql printed %q for %+v", rows, got)
	}

	if err := os.WriteFile(filepath.Join(filepath.Dir(a.StorePath), "strict.yaml"), []byte("{version: 1, block: [contact]}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		flags, stdin string
		code         int
		want         string
	}{
		{"--pii-block contact", counted, 1, "pii_blocked"},
		{"--policy-path strict.yaml", counted, 1, "pii_blocked"},
		{"--policy-path missing.yaml", counted, 2, "cannot read the policy"},
		{"", "[" + counted + ", 5]", 1, "must be an object"},
		{"--sql", "[" + counted + "," + grouped + "]", 0, "LIMIT 1;"},
		{"", " \n", 2, "no request"},
		{"", counted + `{"name":`, 2, "request 2 is not JSON"},
		{"", `{"name":"` + strings.Repeat("x", 3<<20), 2, "over the limit"},
		{"--store-path missing.db", counted, 2, "no store at missing.db"},
	} {
		if got := compile(c.flags, c.stdin); got.Code != c.code || !strings.Contains(got.Stdout+got.Stderr, c.want) {
			t.Errorf("%s < %.80s: %+v", c.flags, c.stdin, got)
		}
	}
}
