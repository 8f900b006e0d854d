package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/model/defs"
	"sb/lib/test/llmtest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// A project is a database with a folder in which it has been indexed.
type project struct {
	*pgtest.DB
	dir, stream string
	env         []string
}

func index(t *testing.T, db *pgtest.DB) *project {
	p := &project{DB: db, dir: t.TempDir(), env: []string{"DATABASE_URL=" + db.URL}}
	p.stream = p.must(t, p.must(t, "", "sb-introspect"), "sb-tag")
	p.must(t, p.stream, "sb-store")
	return p
}

// suggested loads a shared dump, and applies what sb-suggest makes of it.
func suggested(t *testing.T, dump string) *project {
	path := sbtest.Shared(t, "data/"+dump+".sql.gz")
	db := pgtest.New(t)
	db.Load(t, path)
	p := index(t, db)
	p.must(t, p.stream, "sb-suggest")
	p.must(t, "", "sb-store", "apply", defs.Dir)
	return p
}

func (p *project) run(t *testing.T, stdin string, args ...string) sbtest.Result {
	t.Helper()
	return sbtest.Run(t, sbtest.Cmd{Args: args, Stdin: stdin, Dir: p.dir, Env: p.env})
}

func (p *project) must(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	r := p.run(t, stdin, args...)
	if r.Code != 0 {
		t.Fatalf("%v: exit %d\n%s%s", args, r.Code, r.Stderr, r.Stdout)
	}
	return r.Stdout
}

func (p *project) getMetric(t *testing.T, arguments string) gjson.Result {
	t.Helper()
	return gjson.Parse(p.run(t, "", "sb-mcp", "call", "get_metric", arguments).Stdout)
}

func (p *project) query(t *testing.T, arguments string) gjson.Result {
	t.Helper()
	return gjson.Parse(p.run(t, "", "sb-mcp", "call", "query", arguments).Stdout)
}

func (p *project) definitions(t *testing.T, folder string) *defs.Set {
	t.Helper()
	set, err := defs.Read(filepath.Join(p.dir, defs.Dir, folder))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// checkCoverage wants nine in ten tables and foreign keys defined, and every metric to run.
func (p *project) checkCoverage(t *testing.T) {
	cat, err := catalog.Read(strings.NewReader(p.stream))
	if err != nil {
		t.Fatal(err)
	}
	set := p.definitions(t, "")
	entities, joined := map[catalog.Relation]string{}, map[string]bool{}
	for _, e := range set.Entities {
		entities[e.Table] = e.Name
	}
	for _, j := range set.Joins {
		joined[fmt.Sprintln(j.Source, j.On[0].Source, j.Target)] = true
	}
	var tables, named, keys, linked int
	for _, table := range slices.DeleteFunc(cat.Tables, (*catalog.Table).IsView) {
		tables++
		if entities[table.Relation] != "" {
			named++
		}
		for _, k := range table.ForeignKeys {
			keys++
			if joined[fmt.Sprintln(entities[table.Relation], k.Columns[0], entities[k.Target])] {
				linked++
			}
		}
	}
	t.Logf("%d of %d tables, %d of %d foreign keys, %d metrics", named, tables, linked, keys, len(set.Metrics))
	if named*10 < tables*9 || linked*10 < keys*9 {
		t.Error("too little is covered")
	}
	for _, m := range set.Metrics {
		if answer := p.getMetric(t, fmt.Sprintf(`{"name":%q}`, m.Name)); !answer.Get("data.rows").Exists() {
			t.Errorf("%s: %s", m.Name, answer.Get("error.message"))
		}
	}
}

func TestSchemas(t *testing.T) {
	dumps := []string{"schemas/gitlab"}
	if os.Getenv("SB_TEST_ALL_DUMPS") != "" { // too slow for every run
		dumps = append(dumps, "schemas/discourse", "schemas/musicbrainz", "schemas/open_path_warehouse", "retrieval/defog", "retrieval/spider")
	}
	for _, dump := range dumps {
		t.Run(dump, func(t *testing.T) {
			t.Parallel()
			suggested(t, dump).checkCoverage(t)
		})
	}
}

func shop(t *testing.T) *project {
	db := pgtest.New(t)
	db.Exec(t, `
		CREATE TABLE customers (id int PRIMARY KEY, tier text);
		CREATE TABLE orders (id int PRIMARY KEY, customer_id int, total numeric(8,2), tip numeric(8,2));
		INSERT INTO customers VALUES (1, 'gold');
		INSERT INTO orders VALUES (1, 1, 5, 1)`)
	return index(t, db)
}

func TestAGuessIsServedOnlyOnceMoved(t *testing.T) {
	t.Parallel()
	p := shop(t)
	const byTier = `{"name":"revenue","group_by":["customer.tier"]}`
	guess := filepath.Join(p.dir, "schemabrain/suggested/joins/order_customer.yaml")
	for _, run := range []struct{ url, want string }{
		{"", "Unchecked"}, {"host=" + t.TempDir(), "Unchecked"}, {p.URL, "1 of 1 distinct value found a row"},
	} {
		r := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-suggest"}, Stdin: p.stream, Dir: p.dir, Env: []string{"DATABASE_URL=" + run.url}})
		if yaml, _ := os.ReadFile(guess); r.Code != 0 || !strings.Contains(string(yaml), run.want) {
			t.Errorf("with %q: %+v\n%s", run.url, r, yaml)
		}
	}
	p.must(t, "", "sb-store", "apply", defs.Dir)
	if answer := p.getMetric(t, byTier); answer.Get("status").Str != "error" {
		t.Errorf("a guess was served: %s", answer)
	}

	if err := os.CopyFS(filepath.Join(p.dir, "schemabrain/joins"), os.DirFS(filepath.Dir(guess))); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(guess); err != nil {
		t.Fatal(err)
	}
	p.must(t, p.stream, "sb-suggest") // which builds on the join
	if r := p.run(t, p.stream, "sb-suggest"); r.Stdout != "" || r.Stderr != "sb-suggest: nothing new for schemabrain\n" {
		t.Errorf("a second run is not quiet: %+v", r)
	}
	p.must(t, "", "sb-store", "apply", defs.Dir)
	if answer := p.getMetric(t, byTier); answer.Get("data.rows.0.revenue").Num != 5 || answer.Get("confidence").Str != "MEDIUM" {
		t.Errorf("got %s", answer)
	}
}

func TestDryRunAndPolicy(t *testing.T) {
	t.Parallel()
	p := shop(t)
	yaml := p.must(t, p.stream, "sb-suggest", "--dry-run")
	if _, err := os.Stat(filepath.Join(p.dir, defs.Dir)); err == nil {
		t.Error("a dry run wrote files")
	}
	p.write(t, "elsewhere/all.yaml", yaml)
	if set, err := defs.Read(filepath.Join(p.dir, "elsewhere")); err != nil || len(set.Entities) != 2 || set.Joins != nil || !strings.Contains(yaml, "order_customer") {
		t.Errorf("the output should be valid, and show the guess without defining it: %v\n%s", err, yaml)
	}

	p.write(t, "own/pii_policy.yaml", "version: 1\ncolumn_overrides: {public.orders.tip: {sensitivity: pii}}\n")
	if paths := p.must(t, p.stream, "sb-suggest", "--out-dir", "own"); strings.Contains(paths, "tip") || !strings.Contains(paths, "revenue") {
		t.Errorf("wrote:\n%s", paths)
	}
}

func (p *project) write(t *testing.T, name, content string) {
	t.Helper()
	path := filepath.Join(p.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestFromDBTThenTheRest(t *testing.T) {
	t.Parallel()
	project := filepath.Join(sbtest.Root(), "testdata", "dbt")
	db := pgtest.New(t)
	db.Load(t, filepath.Join(project, "warehouse.sql"))
	p := index(t, db)
	fromDBT := []string{"sb-suggest", "--from-dbt", filepath.Join(project, "manifest.json")}
	if paths := p.must(t, p.stream, fromDBT...); !strings.Contains(paths, "paid_month_to_date.yaml") {
		t.Errorf("wrote:\n%s", paths)
	}
	if paths := p.must(t, p.stream, "sb-suggest"); strings.Contains(paths, filepath.Join("entities", "order.yaml")) || paths == "" {
		t.Errorf("the catalog should only fill the gaps, and wrote:\n%s", paths)
	}
	p.must(t, "", "sb-store", "apply", defs.Dir)
	if paths := p.must(t, p.stream, fromDBT...); paths != "" {
		t.Errorf("a second import wrote:\n%s", paths)
	}
}

func TestLLM(t *testing.T) {
	p := shop(t)
	server := llmtest.New(t, func(string) llmtest.Reply {
		return llmtest.Reply{Text: `{"description":"In the model's words.","metrics":[{"name":"top_id","description":"x","agg":"count_distinct","column":"id"}]}`}
	})
	for _, name := range []string{"ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "SB_CACHE_DIR"} { // as the stand-in set them
		p.env = append(p.env, name+"="+os.Getenv(name))
	}
	if requests := p.must(t, p.stream, "sb-suggest", "--llm", "--dry-run"); !strings.Contains(requests, "public.orders") || len(server.Bodies()) > 0 {
		t.Errorf("a dry run printed %q and sent %q", requests, server.Bodies())
	}
	if r := p.run(t, p.stream, "sb-suggest", "--llm", "--max-cost", "0.0000001"); r.Code != 3 || !strings.Contains(r.Stdout, "revenue") {
		t.Errorf("over budget, the catalog's draft should still be written: %+v", r)
	}
	p.must(t, p.stream, "sb-suggest", "--llm")
	p.must(t, p.stream, "sb-suggest")
	if got := p.definitions(t, "").Entities[0].Description; got != "In the model's words." {
		t.Errorf("after a plain run, the description is %q", got)
	}
	p.must(t, "", "sb-store", "apply", defs.Dir)
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.write(t, "broken/entities/x.yaml", "version: 1\nname: x\nbinding: 7\n")
	for _, c := range []struct {
		stdin, args, want string
		code              int
	}{
		{p.must(t, "", "sb-introspect"), "", "has no tag", 2},
		{p.stream[:strings.LastIndex(p.stream, `{"kind":"end"`)], "", "no end record", 2},
		{p.stream, "--url-env SB_NO_SUCH_VARIABLE", "is not set", 2},
		{p.stream, "--from-dbt nowhere.json", "nowhere.json", 2},
		{p.stream, "--from-dbt x --llm", "cannot be used together", 2},
		{p.stream, "--out-dir broken", "x.yaml:", 1},
	} {
		r := p.run(t, c.stdin, append([]string{"sb-suggest"}, strings.Fields(c.args)...)...)
		if r.Code != c.code || !strings.Contains(r.Stderr, c.want) || r.Stdout != "" {
			t.Errorf("%q: want exit %d and %q, got %+v", c.args, c.code, c.want, r)
		}
	}
	if _, err := os.Stat(filepath.Join(p.dir, defs.Dir)); err == nil {
		t.Error("a refused run wrote files")
	}
}
