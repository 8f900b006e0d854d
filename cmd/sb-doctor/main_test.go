package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tidwall/gjson"

	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestDoctor(t *testing.T) {
	sbtest.Bin(t, "sb-mcp")
	db, dir := pgtest.New(t), t.TempDir()
	db.Exec(t, "CREATE TABLE users (id int PRIMARY KEY, password text, visits int)")
	storePath := filepath.Join(dir, "schemabrain.db")
	env := []string{"DATABASE_URL=" + db.URL, "HOME=" + dir, "XDG_CONFIG_HOME=" + dir, "CODEX_HOME=", "CLAUDE_CONFIG_DIR=", "SB_CACHE_DIR=" + dir}
	run := func(code int, args ...string) string {
		t.Helper()
		r := sbtest.Run(t, sbtest.Cmd{Args: args, Env: env, Dir: dir})
		if r.Code != code {
			t.Fatalf("%v: want exit %d, got %+v", args, code, r)
		}
		return r.Stdout
	}
	run(1, "sb-doctor")
	run(2, "sb-doctor", "--drift")
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		t.Errorf("the doctor made %v", files)
	}
	yaml := "{version: 1, name: user, binding: {single_table: public.users}, identity: id}\n---\n{version: 1, name: visits, entity: user, measure: {agg: sum, column: visits}}"
	if err := os.CopyFS(filepath.Join(dir, "schemabrain"), fstest.MapFS{"all.yaml": {Data: []byte(yaml)}}); err != nil {
		t.Fatal(err)
	}
	env = append(env, "HF_ENDPOINT=none://")
	run(0, "sb-mcp", "call", "--index", "list_metrics")

	before, _ := os.ReadFile(storePath)
	report := gjson.Parse(run(0, "sb-doctor", "--json"))
	if after, _ := os.ReadFile(storePath); !bytes.Equal(before, after) {
		t.Error("the doctor changed the store")
	}
	for path, want := range map[string]string{
		"@keys": `["checks","drifts","summary","exit_code"]`, "checks.0.@keys": `["name","outcome","message","suggested_next"]`,
		"drifts": "[]", "summary.fail": "0", "summary.metrics_healthy": "1", "checks.0.suggested_next": "null",
	} {
		if got := report.Get(path).Raw; got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	passed := agenttest.Strings(gjson.Get(run(0, "sb-doctor", "--verify", "--json"), `checks.#(outcome=="pass")#.name`))
	for _, name := range []string{"verify_server", "verify_describe_entity", "verify_get_metric", "verify_refusal", "verify_audit"} {
		if !slices.Contains(passed, name) {
			t.Errorf("%s is not among %v", name, passed)
		}
	}
	run(1, "sb-doctor", "--host", "cursor")
	run(0, "sb-doctor", "--drift")

	db.Exec(t, "ALTER TABLE users ADD ssn text")
	run(0, "sb-doctor")
	if out := run(1, "sb-doctor", "--drift"); !strings.Contains(out, "public.users.ssn") {
		t.Errorf("the new column is not reported:\n%s", out)
	}
	db.Exec(t, "ALTER TABLE users DROP visits")
	report = gjson.Parse(run(1, "sb-doctor", "--verify", "--json"))
	got := report.Get(`[drifts.0.def_kind,drifts.0.def_name,drifts.0.drift_kind,summary.metrics_healthy,exit_code,checks.#(name=="verify_get_metric").outcome]`).Raw
	if want := `["metric","visits","measure_column_missing",0,1,"fail"]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
