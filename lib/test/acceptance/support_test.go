package acceptance

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/serve/envelope"
	"sb/lib/store"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// database returns a new database in which sql has run.
func database(t *testing.T, sql string) *pgtest.DB {
	t.Helper()
	db := pgtest.New(t)
	db.Exec(t, sql)
	return db
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// quote writes a value as JSON, which is also YAML.
func quote(v any) string { return string(envelope.Marshal(v)) }

func document(lines ...string) string { return "---\nversion: 1\n" + strings.Join(lines, "\n") + "\n" }

func entity(name, table, identity string, more ...string) string {
	return document(append(more, "name: "+name, "binding: {single_table: "+quote(table)+"}", "identity: "+identity)...)
}

// join declares a many-to-one join between two of entity.column.
func join(name, from, to string) string {
	source, sourceColumn, _ := strings.Cut(from, ".")
	target, targetColumn, _ := strings.Cut(to, ".")
	return document("name: "+name, "source_entity: "+source, "target_entity: "+target, "cardinality: many_to_one",
		fmt.Sprintf("on: [{source: %s, target: %s}]", sourceColumn, targetColumn))
}

// metric aggregates an entity.column.
func metric(name, agg, of string, more ...string) string {
	anchor, column, _ := strings.Cut(of, ".")
	return document(append(more, "name: "+name, "entity: "+anchor, fmt.Sprintf("measure: {agg: %s, column: %s}", agg, quote(column)))...)
}

func sumOf(name, anchor, expression string) string {
	return document("name: "+name, "entity: "+anchor, "measure: {agg: sum, expression: "+quote(expression)+"}")
}

// policy is a policy with these lines under column_overrides.
func policy(block string, overrides ...string) string {
	return document("block: ["+block+"]", "column_overrides:", "  "+strings.Join(overrides, "\n  "))
}

func apply(t *testing.T, a *agenttest.Agent, documents ...string) {
	t.Helper()
	if err := a.Apply(t, strings.Join(documents, "")); err != nil {
		t.Fatal(err)
	}
}

func writePolicyFile(t *testing.T, a *agenttest.Agent, yaml string) {
	t.Helper()
	path := store.PolicyPath(a.StorePath)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
}

func catalogOf(t *testing.T, a *agenttest.Agent) *catalog.Catalog {
	t.Helper()
	snapshot, err := a.Server.Store.Snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return snapshot.Catalog
}

// serveKeys serves a database with an entity for each table that has a primary
// key, a join for each foreign key, and more. InvoiceLine is called
// invoice_line, and its join by TrackId invoice_line_to_track.
func serveKeys(t *testing.T, db *pgtest.DB, more string) *agenttest.Agent {
	t.Helper()
	a := agenttest.New(t, db, "")
	snake := func(name string) string { return strings.Join(names.Words(name), "_") }
	var documents []string
	for _, table := range catalogOf(t, a).Tables {
		if table.PrimaryKey() == nil {
			continue
		}
		name := snake(table.Name)
		documents = append(documents, entity(name, table.String(), quote(table.PrimaryKey())))
		for _, k := range table.ForeignKeys {
			role := strings.TrimSuffix(snake(k.Columns[0]), "_id")
			documents = append(documents, join(name+"_to_"+role, name+"."+k.Columns[0], snake(k.Target.Name)+"."+k.TargetColumns[0]))
		}
	}
	apply(t, a, append(documents, more)...)
	return a
}

// An answer is a request with its right rows: "|" stands between
// values, and "; " between rows.
type answer struct{ behaviour, request, rows string }

func answers(t *testing.T, a *agenttest.Agent, cases []answer) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.behaviour, func(t *testing.T) { wantRows(t, a, c.request, c.rows) })
	}
}

func wantRows(t *testing.T, a *agenttest.Agent, request, want string) {
	t.Helper()
	if got := strings.Join(a.Rows(t, request), "; "); got != want {
		t.Errorf("%s\n got %s\nwant %s", request, got, want)
	}
}

// bySQL returns the rows of a query as an answer has them.
func bySQL(t *testing.T, db *pgtest.DB, sql string) string {
	t.Helper()
	var rows []string
	for _, row := range db.Rows(t, sql) {
		rows = append(rows, strings.ReplaceAll(strings.Join(row, "|"), "NULL", "null"))
	}
	if rows == nil {
		t.Fatalf("no rows to compare with: %s", sql)
	}
	return strings.Join(rows, "; ")
}

// wantFields checks pairs of a path and its value.
func wantFields(t *testing.T, env gjson.Result, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := env.Get(pair[0]).String(); got != pair[1] {
			t.Errorf("%s is %q, want %q, in %.1500s", pair[0], got, pair[1], env.Raw)
		}
	}
}

func wantText(t *testing.T, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(text, piece) {
			t.Errorf("%q is not in %.1500s", piece, text)
		}
	}
}

// wantError checks that a call of query or get_metric fails with the kind, and that the call which
// it suggests works as it is. It returns both envelopes.
func wantError(t *testing.T, a *agenttest.Agent, request string, kind envelope.Kind) (failure, replay gjson.Result) {
	t.Helper()
	failure = a.Call(t, agenttest.ToolOf(request), request)
	if got := failure.Get("error.kind").Str; got != string(kind) || failure.Get("data").Type != gjson.Null {
		t.Errorf("%.300s\n got %.700s\nwant %s", request, cmp.Or(failure.Get("data.rows").Raw, failure.Get("error").Raw), kind)
		return failure, replay
	}
	recovery := failure.Get("error.recovery")
	replay = a.Call(t, recovery.Get("suggested_tool").Str, recovery.Get("suggested_args").Raw)
	if replay.Get("error").IsObject() {
		t.Errorf("%.300s\nthe recovery %.500s fails: %s", request, recovery.Raw, replay.Get("error"))
	}
	return failure, replay
}

func wantRefused(t *testing.T, a *agenttest.Agent, requests ...string) {
	t.Helper()
	for _, request := range requests {
		failure, _ := wantError(t, a, request, envelope.PIIBlocked)
		if failure.Get("error").IsObject() {
			wantFields(t, failure, "status", "refused")
		}
	}
}

func grouped(name string, columns ...string) string {
	return fmt.Sprintf(`{"name":%q,"group_by":%s}`, name, quote(columns))
}

// filtered is a request with one filter, whose value is JSON.
func filtered(name, column, op, value string) string {
	return fmt.Sprintf(`{"name":%q,"filters":[{"column":%s,"op":%q,"value":%s}]}`, name, quote(column), op, value)
}
