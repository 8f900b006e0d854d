//go:build linux

package faults

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// password is in every connection string, and must be nowhere else.
const password = "hunter2"

// Reading the view slow takes as many seconds as the table pace says.
const schema = `
CREATE TABLE shops (id int PRIMARY KEY, region text);
CREATE TABLE sales (id int PRIMARY KEY, shop_id int REFERENCES shops, cents int);
CREATE TABLE pace AS SELECT 600 AS seconds;
CREATE VIEW slow AS SELECT id FROM sales WHERE (SELECT pg_sleep(seconds) IS NOT NULL FROM pace);
INSERT INTO shops VALUES (1, 'north'); INSERT INTO sales VALUES (1, 1, 5), (2, 1, 7);
GRANT SELECT ON shops, sales, slow TO analyst`

const definitions = `{version: 1, name: shop, binding: {single_table: public.shops}, identity: id}
--- {version: 1, name: sale, binding: {single_table: public.sales}, identity: id}
--- {version: 1, name: slow, binding: {single_table: public.slow}, identity: id}
--- {version: 1, name: sale_shop, source_entity: sale, target_entity: shop, on: [{source: shop_id, target: id}]}
--- {version: 1, name: takings, entity: sale, measure: {agg: sum, column: cents}}
--- {version: 1, name: sleepy, entity: slow, measure: {agg: count, column: id}}
`

// The two metrics, and the right answer to the first.
const (
	takings, rightTakings = `{"name":"takings"}`, `[{"takings":12}]`
	sleepy                = `{"name":"sleepy"}`
)

// variant returns a call with the same answer, which shares no run with the other variants.
func variant(call string, n int) string { return fmt.Sprintf(`{"limit":%d,%s`, 1+n, call[1:]) }

// A rig is a database, and a folder that is both home and working folder.
type rig struct {
	*testing.T
	db         *pgtest.DB
	conn       string
	dir, store string
	hub        string // has no model
}

// newRig returns a rig on the shared server, with an indexed store.
func newRig(t *testing.T) *rig {
	t.Parallel()
	r := rigOn(t, pgtest.New(t))
	r.setUp()
	return r
}

// rigOn returns a rig that has no store yet.
func rigOn(t *testing.T, db *pgtest.DB) *rig {
	hub := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(hub.Close)
	r := &rig{T: t, db: db, conn: db.Role(t, "analyst") + "&password=" + password, dir: t.TempDir(), hub: hub.URL}
	r.store = r.path("schemabrain.db")
	db.Exec(t, schema)
	t.Cleanup(func() {
		for _, suffix := range []string{"", "-wal"} {
			data, _ := os.ReadFile(r.store + suffix) // there need be none
			r.noPassword("the store", string(data))
		}
	})
	return r
}

// in returns the rig for use in a subtest.
func (r rig) in(t *testing.T) *rig {
	r.T = t
	return &r
}

func (r *rig) setUp() {
	r.Helper()
	r.index()
	r.ok("", "sb-store", "apply", r.write("definitions.yaml", definitions))
}

func (r *rig) index() {
	r.Helper()
	r.ok(r.ok(r.ok("", "sb-introspect"), "sb-tag"), "sb-store")
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) write(name, content string) (path string) {
	r.Helper()
	path = r.path(name)
	r.must(os.MkdirAll(filepath.Dir(path), 0o700))
	r.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (r *rig) noPassword(where, text string) {
	r.Helper()
	if strings.Contains(text, password) {
		r.Errorf("the password is in %s: %.1000q", where, text)
	}
}

func (r *rig) env() []string {
	return []string{
		"DATABASE_URL=" + r.conn, "SB_STORE_PATH=" + r.store, "HF_ENDPOINT=" + r.hub, "SB_CACHE_DIR=" + r.path("cache"),
		"HOME=" + r.dir, "XDG_CONFIG_HOME=", "CODEX_HOME=", "CLAUDE_CONFIG_DIR=",
	}
}

func (r *rig) run(stdin string, args ...string) sbtest.Result {
	r.Helper()
	got := sbtest.Run(r, sbtest.Cmd{Args: args, Stdin: stdin, Env: r.env(), Dir: r.dir})
	r.noPassword("the output", got.Stdout+got.Stderr)
	return got
}

// runAfter is like run, in a shell that first runs a line of its own.
func (r *rig) runAfter(line, stdin string, args ...string) sbtest.Result {
	r.Helper()
	return r.run(stdin, slices.Concat([]string{"/bin/sh", "-ec", line + `; exec "$@"`, "sh", sbtest.Bin(r, args[0])}, args[1:])...)
}

// ok returns the output of a command that must succeed.
func (r *rig) ok(stdin string, args ...string) string {
	r.Helper()
	got := r.run(stdin, args...)
	if got.Code != 0 {
		r.Fatalf("%s: exit status %d: %.1000s%s", args, got.Code, got.Stdout, got.Stderr)
	}
	return got.Stdout
}

// couldNotRun checks for exit status 2, a message that names the cause, and no data.
func (r *rig) couldNotRun(got sbtest.Result, cause string) {
	r.Helper()
	if got.Code != 2 || got.Stdout != "" || !strings.Contains(got.Stderr, cause) {
		r.Errorf("want exit status 2 and %q, got %d: %.300s%.1000s", cause, got.Code, got.Stdout, got.Stderr)
	}
}

// audited verifies the chain, and returns one tool's rows.
func (r *rig) audited(tool string) []gjson.Result {
	r.Helper()
	r.ok("", "sb-audit", "verify")
	var rows []gjson.Result
	for line := range strings.Lines(r.ok("", "sb-audit", "list", "--json", "--limit", "1000000", "--tool", tool)) {
		rows = append(rows, gjson.Parse(line))
	}
	return rows
}

// await polls until the superuser's query gives true.
func (r *rig) await(sql string) {
	r.Helper()
	sbtest.Eventually(r, sql, func() bool { return r.db.Rows(r, sql)[0][0] == "t" })
}

const analysts = "FROM pg_stat_activity WHERE datname = current_database() AND usename = 'analyst'"

func (r *rig) awaitSleepers(n int) {
	r.Helper()
	r.await(fmt.Sprintf("SELECT count(*) = %d %s AND wait_event = 'PgSleep'", n, analysts))
}

// awaitIdle waits until the role has no query running and no transaction open.
func (r *rig) awaitIdle() {
	r.Helper()
	r.await("SELECT count(*) = 0 " + analysts + " AND state <> 'idle'")
}

func (r *rig) freePort() int {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	r.must(err)
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}

// A host talks to one sb-mcp.
type host struct {
	*agenttest.Session
	r *rig
}

func (r *rig) serve(args ...string) host {
	r.Helper()
	return host{agenttest.Stdio(r, r.env(), args...), r}
}

func callLine(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}

// begin asks for a metric and does not wait.
func (h host) begin(id int, arguments string) {
	h.r.Helper()
	h.Send(h.r, callLine(id, "get_metric", arguments))
}

// expect checks that the next reply has these rows, or an error of this kind.
func (h host) expect(want string) {
	h.r.Helper()
	reply := h.Receive(h.r)
	h.r.noPassword("a reply", reply.Raw)
	if got := outcome(reply); got != want {
		h.r.Errorf("got %s, want %s: %.1000s", got, want, reply)
	}
}

func outcome(reply gjson.Result) string {
	env := reply.Get("result.structuredContent")
	return env.Get("data.rows").Raw + env.Get("error.kind").Str
}

func (h host) ask(arguments, want string) {
	h.r.Helper()
	h.begin(0, arguments)
	h.expect(want)
}

// finish checks that the server left no query running, ends well, and has told
// the operator these things.
func (h host) finish(told ...string) {
	h.r.Helper()
	h.r.awaitIdle()
	got := h.Close()
	h.r.noPassword("the server's log", got.Stderr)
	if got.Code != 0 || got.Stdout != "" || slices.ContainsFunc(told, func(s string) bool { return !strings.Contains(got.Stderr, s) }) {
		h.r.Errorf("want a clean end and %q, got %+v", told, got)
	}
}

// stream returns a tagged stream of the rig's database with n more tables.
func (r *rig) stream(prefix string, n int) string {
	r.Helper()
	body, _, _ := strings.Cut(r.ok("", "sb-introspect"), `{"kind":"end"`)
	var s strings.Builder
	s.WriteString(body)
	for i := range n {
		fmt.Fprintf(&s, `{"kind":"table","schema":"public","name":"%s%d","type":"table","comment":%q,"columns":[{"name":"id","data_type":"integer"}]}`+"\n",
			prefix, i, strings.Repeat(prefix, 1500/len(prefix)))
	}
	fmt.Fprintf(&s, `{"kind":"end","tables":%d}`+"\n", strings.Count(s.String(), `{"kind":"table"`))
	return r.ok(s.String(), "sb-tag")
}

// moreMetrics returns the rig's definitions and n more.
func moreMetrics(prefix string, n int) string {
	var s strings.Builder
	for i := range n {
		fmt.Fprintf(&s, "--- {version: 1, name: %s%d, description: %s, entity: sale, measure: {agg: sum, column: cents}}\n",
			prefix, i, strings.Repeat(prefix, 1500/len(prefix)))
	}
	return definitions + s.String()
}
