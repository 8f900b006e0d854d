package remote_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"sb/lib/audit"
	"sb/lib/test/agenttest"
	"sb/lib/test/oidctest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const definitions = `
{version: 1, name: sale, binding: {single_table: public.sales}, identity: id}
--- {version: 1, name: stock, binding: {single_table: public.stock}, identity: id}
--- {version: 1, name: takings, entity: sale, measure: {agg: sum, column: cents}}
--- {version: 1, name: items, entity: stock, measure: {agg: count, column: id}}
--- {version: 1, roles: {analyst: {members: ["group:data", "email:lee@example.com"]}, robot: {}}}`

var (
	takings = agenttest.CallMessage("get_metric", `{"name":"takings"}`)
	// items waits for as long as [rig.holdQueries] says.
	items = agenttest.CallMessage("get_metric", `{"name":"items"}`)
)

// A rig is the real server, with its database and its provider.
type rig struct {
	*agenttest.Remote
	db       *pgtest.DB
	agent    *agenttest.Agent
	provider *oidctest.Provider
}

// prepare makes all but the server.
func prepare(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{db: pgtest.New(t), provider: oidctest.New(t)}
	r.db.Exec(t, `CREATE TABLE sales (id int PRIMARY KEY, region text, cents bigint); INSERT INTO sales VALUES (1, 'Zanzibar', 7654321);
		CREATE TABLE stock (id int PRIMARY KEY); INSERT INTO stock VALUES (1)`)
	r.agent = agenttest.New(t, r.db, definitions)
	return r
}

func (r *rig) env() []string {
	return []string{"DATABASE_URL=" + r.db.URL, "SB_STORE_PATH=" + r.agent.StorePath, "SB_OIDC_ISSUER=" + r.provider.URL}
}

func start(t *testing.T, args ...string) *rig {
	t.Helper()
	r := prepare(t)
	r.Remote = agenttest.Listen(t, r.env(), args...)
	return r
}

// token is that of an analyst named kim, but for the changes.
func (r *rig) token(changes oidctest.Claims) string {
	return r.provider.Token(oidctest.Claims{"sub": "kim", "aud": r.URL + "/mcp", "groups": []string{"staff", "data"}}.With(changes))
}

// calls returns the rows of the server's calls, oldest first.
func (r *rig) calls(t *testing.T) []audit.Row {
	t.Helper()
	rows := sbtest.Must(r.agent.Server.Log.List(t.Context(), audit.Filter{Limit: 1000}))
	slices.SortFunc(rows, func(a, b audit.Row) int { return int(a.ID - b.ID) })
	return slices.DeleteFunc(rows, func(row audit.Row) bool { return row.Role.Value == "" && row.Person.Value == audit.LocalUser() })
}

// expectCalls takes each row as "tool error-kind role".
func (r *rig) expectCalls(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, row := range r.calls(t) {
		got = append(got, fmt.Sprint(row.Tool, " ", row.ErrorKind.Value, " ", row.Role.Value))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the log has %q, want %q", got, want)
	}
}

// holdQueries makes each call of items wait, until release is called.
func (r *rig) holdQueries(t *testing.T) (release func()) {
	t.Helper()
	conn := sbtest.Must(pgx.Connect(t.Context(), r.db.URL))
	t.Cleanup(func() { conn.Close(context.WithoutCancel(t.Context())) })
	sbtest.Must(conn.Exec(t.Context(), "BEGIN; LOCK stock"))
	return func() { sbtest.Must(conn.Exec(t.Context(), "COMMIT")) }
}

func (r *rig) awaitHeld(t *testing.T, n int) {
	t.Helper()
	sbtest.Eventually(t, fmt.Sprint(n, " queries to wait"), func() bool {
		return len(r.db.Rows(t, "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")) == n
	})
}

// async sends a message, and gives the reply when it comes.
func (r *rig) async(t *testing.T, token, message string) <-chan agenttest.Response {
	reply := make(chan agenttest.Response, 1)
	go func() { reply <- r.Post(t.Context(), token, message) }()
	return reply
}

func answered(r agenttest.Response) bool {
	return r.Get("result.structuredContent.status").Str == "success"
}
