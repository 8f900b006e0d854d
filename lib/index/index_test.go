package index_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// A shell runs the real binaries in a folder of its own.
type shell struct {
	t        *testing.T
	dir, url string
}

// try runs a pipeline. Like a shell, it gives the last stage's status, and
// what all the stages said.
func (sh shell) try(stdin string, stages ...string) (last sbtest.Result) {
	sh.t.Helper()
	last.Stdout = stdin
	for _, stage := range stages {
		said := last.Stderr
		last = sbtest.Run(sh.t, sbtest.Cmd{Args: strings.Fields(stage), Stdin: last.Stdout, Dir: sh.dir, Env: []string{"DATABASE_URL=" + sh.url}})
		last.Stderr = said + last.Stderr
	}
	return last
}

func (sh shell) run(stages ...string) string {
	sh.t.Helper()
	got := sh.try("", stages...)
	if got.Code != 0 {
		sh.t.Fatalf("%s: %.2000s%s", stages, got.Stdout, got.Stderr)
	}
	return got.Stdout
}

func (sh shell) write(name, content string) {
	sh.t.Helper()
	if err := os.WriteFile(filepath.Join(sh.dir, name), []byte(content), 0o600); err != nil {
		sh.t.Fatal(err)
	}
}

var stages = []string{"sb-introspect", "sb-tag", "sb-embed", "sb-store"}

// twoJoins defines a sum on the first of three tables, each of which has a key to the next.
const twoJoins = `{version: 1, name: a, binding: {single_table: %s}, identity: %s}
--- {version: 1, name: b, binding: {single_table: %s}, identity: %[4]s}
--- {version: 1, name: c, binding: {single_table: %s}, identity: %[6]s}
--- {version: 1, name: ab, source_entity: a, target_entity: b, on: [{source: %[4]s, target: %[4]s}]}
--- {version: 1, name: bc, source_entity: b, target_entity: c, on: [{source: %[6]s, target: %[6]s}]}
--- {version: 1, name: m, entity: a, measure: {agg: sum, expression: %s}}`

var questions = map[string]struct{ yaml, group, want string }{
	"samples/pagila": {
		fmt.Sprintf(twoJoins, "public.payment", "payment_id", "public.rental", "rental_id", "public.inventory", "inventory_id", "amount"),
		"c.store_id", "[[2,33726.77],[1,33689.74]]",
	},
	"samples/chinook_quoted": {
		fmt.Sprintf(twoJoins, "public.InvoiceLine", "InvoiceLineId", "public.Track", "TrackId", "public.Genre", "GenreId", "UnitPrice * Quantity"),
		"c.Name", `[["Rock",826.65],["Latin",382.14]]`,
	},
}

var dumps = []string{
	"samples/chinook_quoted", "samples/pagila",
	"schemas/discourse", "schemas/gitlab", "schemas/musicbrainz", "schemas/open_path_warehouse", "schemas/supabase_auth",
}

func TestRealSchemas(t *testing.T) {
	sbtest.Model(t)
	for _, name := range dumps {
		t.Run(name, func(t *testing.T) {
			dump := sbtest.Shared(t, "data/"+name+".sql.gz")
			t.Parallel()
			db := pgtest.New(t)
			db.Load(t, dump)
			sh := shell{t, t.TempDir(), db.URL}
			pipeline := slices.Clone(stages)
			if name == "schemas/supabase_auth" { // a platform's schema is read only if it is named
				pipeline[0] += " --schema auth"
			}
			sh.run(pipeline...)

			tables := gjson.Get(sh.run("sb-store dump"), `..#(kind=="table")#`)
			want := db.Rows(t, `SELECT count(*) FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
				WHERE relkind IN ('r', 'p', 'v', 'm') AND NOT relispartition AND nspname !~ '^pg_|^information_schema'`)[0][0]
			if got := tables.Get("#.vector|#").Raw; got != want {
				t.Errorf("%s tables have vectors, of %s", got, want)
			}

			if q, ok := questions[name]; ok {
				sh.write("all.yaml", q.yaml)
				sh.run("sb-store apply all.yaml")
				env := sh.run(`sb-mcp call get_metric {"name":"m","group_by":["` + q.group + `"],"order_by":[{"column":"m","direction":"desc"}],"limit":2}`)
				if gjson.Get(env, "data.rows.#.@values").Raw != q.want {
					t.Errorf("want %s, got %s", q.want, env)
				}
			}
		})
	}
}

func TestFailuresLeaveTheStore(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(t, "CREATE TABLE closed (id int, password text); INSERT INTO closed VALUES (1, 'x')")
	sh := shell{t, t.TempDir(), db.Role(t, "stranger")}
	sh.run(stages...)
	if env := sh.run(`sb-mcp call describe_table {"qualified_name":"closed"}`); gjson.Get(env, "data.columns.#.redacted").Raw != "[false,true]" {
		t.Errorf("a table that the role cannot read is indexed as %s", env)
	}
	before := sh.run("sb-store dump") + sh.run("sb-audit verify")

	db.Exec(t, "CREATE TABLE later (id int)")
	stream := sh.run("sb-introspect", "sb-tag")
	sh.write("bad.yaml", "version: 1\nname: [")
	lost := shell{t, sh.dir, db.Server.URL("missing")}
	for want, got := range map[string]sbtest.Result{
		"cut":                      sh.try(stream[:strings.LastIndex(stream, `{"kind":"end"`)], "sb-store"),
		"line 2":                   sh.try(strings.Split(stream, "password")[0], "sb-store"),
		"sb-tag":                   sh.try(sh.run("sb-introspect"), "sb-store"),
		"bad.yaml:2":               sh.try("", "sb-store apply bad.yaml"),
		`"missing" does not exist`: lost.try("", stages...),
		"no store at":              sh.try("", "sb-store apply bad.yaml --store-path missing.db"),
	} {
		if first, _, _ := strings.Cut(got.Stderr, "\nsb-"); got.Code == 0 || !strings.Contains(first, want) {
			t.Errorf("want a first message with %q, got %+v", want, got)
		}
	}
	if after := sh.run("sb-store dump") + sh.run("sb-audit verify"); after != before {
		t.Errorf("the store went from\n%s\nto\n%s", before, after)
	}
}
