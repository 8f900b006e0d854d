package main

import (
	"net/http"
	"net/http/httptest"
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

const definitions = `{version: 1, name: invoice, binding: {single_table: public.invoices}, identity: id}
--- {version: 1, name: billed, entity: invoice, measure: {agg: sum, column: cents}}`

func database(t *testing.T) *pgtest.DB {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(t, `CREATE TABLE invoices (id int PRIMARY KEY, cents int, email text); INSERT INTO invoices VALUES (1, 5), (2, 7);
		CREATE TABLE physicians (id int); CREATE TABLE vehicles (id int); CREATE TABLE old_invoices (id int); CREATE SCHEMA other; CREATE TABLE other.t (id int)`)
	return db
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, env gjson.Result, path, want string) {
	t.Helper()
	if got := env.Get(path).Raw; got != want {
		t.Errorf("%s is %s, want %s: %s", path, got, want, env)
	}
}

func noModel(t *testing.T) []string {
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	return []string{"SB_CACHE_DIR=" + t.TempDir(), "HF_ENDPOINT=" + server.URL}
}

func TestIndex(t *testing.T) {
	db, dir := database(t), t.TempDir()
	model := sbtest.Model(t)
	write(t, filepath.Join(dir, "schemabrain", "all.yaml"), definitions)
	env := []string{"DATABASE_URL=" + db.URL, "SB_STORE_PATH=" + filepath.Join(dir, "store.db")}
	offline := append(noModel(t), env...)
	scope := strings.Fields("--index --schema public --exclude old_*")

	s := agenttest.Stdio(t, offline, scope...)
	expect(t, s.Call(t, "get_metric", `{"name":"billed"}`), "data.rows.0.billed", "12")
	expect(t, s.Call(t, "describe_table", `{"qualified_name":"old_invoices"}`), "error.kind", `"unknown_name"`)
	expect(t, s.Call(t, "describe_table", `{"qualified_name":"other.t"}`), "error.kind", `"unknown_name"`)
	expect(t, s.Call(t, "find_relevant_tables", `{"query":"vehicle"}`), "[status,data.0.qualified_name]", `["degraded","public.vehicles"]`)
	if got := s.Close(); got.Code != 0 || !strings.Contains(got.Stderr, "keywords alone") {
		t.Errorf("%+v", got)
	}

	const doctors, found = `{"query":"medical doctors"}`, `["success","public.physicians"]`
	expect(t, agenttest.Stdio(t, env, scope...).Call(t, "find_relevant_tables", doctors), "[status,data.0.qualified_name]", found)
	expect(t, agenttest.Stdio(t, offline, "--model-dir", model).Call(t, "find_relevant_tables", doctors), "[status,data.0.qualified_name]", found)
	expect(t, agenttest.Stdio(t, offline).Call(t, "find_relevant_tables", `{"query":"vehicle"}`), "degradation_reason", `"keyword_only"`)
}

func TestIndexThatFails(t *testing.T) {
	db, dir := database(t), t.TempDir()
	env := append(noModel(t), "SB_STORE_PATH="+filepath.Join(dir, "store.db"))
	s := agenttest.Stdio(t, append(env, "DATABASE_URL="+db.Server.URL("missing")), "--index")
	expect(t, s.Call(t, "list_entities", "{}"), "error.kind", `"index_not_ready"`)
	if got := s.Close(); !strings.Contains(got.Stderr, `"missing" does not exist`) {
		t.Errorf("%+v", got)
	}

	write(t, filepath.Join(dir, "schemabrain", "all.yaml"), strings.Replace(definitions, "cents", "cent", 1))
	s = agenttest.Stdio(t, append(env, "DATABASE_URL="+db.URL), "--index")
	expect(t, s.Call(t, "list_entities", "{}"), "status", `"empty"`)
	if got := s.Close(); !strings.Contains(got.Stderr, "all.yaml:2") {
		t.Errorf("%+v", got)
	}
}

func TestCommandLines(t *testing.T) {
	db := database(t)
	dir := filepath.Dir(agenttest.New(t, db, definitions).StorePath)
	write(t, filepath.Join(dir, "broken.yaml"), "version: 1\nblock: [helth]\n")
	write(t, filepath.Join(dir, "junk.db"), "not a store")
	const byID = `call get_metric {"name":"billed","group_by":["invoice.id"]}`
	for _, c := range []struct {
		line string
		code int
		want string
	}{
		{"--no-events --events-path e.jsonl", 0, "sb-audit tail"},
		{`call get_metric {"name":"billed"}`, 0, `"billed":12`},
		{"call get_metric -", 0, `"billed":12`},
		{byID + " --max-rows-per-result 1", 0, `"truncated":true`},
		{`call describe_column {"qualified_name":"invoices.email"} --pii-block contact`, 1, "pii_blocked"},
		{"call get_metric {", 1, "not valid JSON"},
		{byID + " --source host=" + dir, 2, "source_unavailable"},
		{"call", 2, "try: sb-mcp call list_metrics"},
		{"--store-path missing.db", 2, "no store at missing.db"},
		{"--store-path junk.db --index", 2, "junk.db"},
		{"--policy-path missing.yaml", 2, "missing.yaml"},
		{"--policy-path broken.yaml", 2, "broken.yaml:2"},
		{"--model-dir missing", 2, "missing"},
		{"--pii-block helth", 2, "helth"},
		{"--no-audit", 2, "refused"},
		{"--url-env NOT_SET", 2, "NOT_SET is not set"},
		{"--source postgres://u:hunter2@db.invalid/x", 2, "holds a password"},
		{"--exclude invoices", 2, "need --index"},
		{"--demo --url-env DATABASE_URL", 2, "a database of its own"},
		{"--min-group-size 0", 2, "1 or more"},
		{"--statement-timeout-ms 99999999999", 2, "from 0 to"},
	} {
		cmd := sbtest.Cmd{Args: strings.Fields("sb-mcp " + c.line), Env: []string{"DATABASE_URL=" + db.URL}, Dir: dir}
		if strings.HasSuffix(c.line, " -") {
			cmd.Stdin = "\ufeff{\"name\":\"billed\"}\r\n"
		}
		got := sbtest.Run(t, cmd)
		if all := got.Stdout + got.Stderr; got.Code != c.code || !strings.Contains(all, c.want) || strings.Contains(all, "hunter2") {
			t.Errorf("sb-mcp %s: %+v", c.line, got)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "missing.db")); err == nil {
		t.Error("a missing store was created")
	}
}
