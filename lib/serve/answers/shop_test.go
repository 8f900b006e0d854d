package answers_test

import (
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/audit"
	"sb/lib/serve/answers"
	"sb/lib/store/sqlite"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// Each customer's name and address has Zed in it, which nothing else has. Customer n has n orders of 100.25.
const shopSQL = `
CREATE TABLE customers (id int PRIMARY KEY, full_name text, email text, password_hash text, segment text, salary int);
CREATE TABLE orders (id serial PRIMARY KEY, customer_id int REFERENCES customers, total numeric(12, 2), status text, placed_at timestamptz);
CREATE TABLE ticks (id int PRIMARY KEY);
INSERT INTO customers SELECT n, 'Ann Zed' || n, 'zed' || n || '@example.com', 'x', (ARRAY['retail', 'trade'])[n % 2 + 1], 1000 * n FROM generate_series(1, 20) n;
UPDATE customers SET full_name = '=1+1 <img src=x id=owned> "Zed"' WHERE id = 19;
INSERT INTO orders (customer_id, total, status, placed_at)
SELECT c, 100.25, (ARRAY['paid', 'open'])[n % 2 + 1], timestamptz '2025-01-15 12:00Z' + n % 6 * interval '1 month'
FROM generate_series(1, 20) c, generate_series(1, c) n ORDER BY c, n;
INSERT INTO ticks SELECT generate_series(1, 10001)`

const shopYAML = `
{version: 1, name: customer, binding: {single_table: customers}, identity: id}
--- {version: 1, name: order, binding: {single_table: orders}, identity: id, columns: {total: {unit: EUR}}}
--- {version: 1, name: tick, binding: {single_table: ticks}, identity: id}
--- {version: 1, name: buyer, source_entity: order, target_entity: customer, on: [{source: customer_id, target: id}]}
--- {version: 1, name: revenue, description: All orders with tax., entity: order, measure: {agg: sum, column: total}, time_dimension: placed_at}`

const (
	bestCustomers = `{"name":"revenue","group_by":["customer.full_name"],"order_by":[{"column":"revenue","direction":"desc"}],"limit":10}`
	ordersOfEmail = `{"from":"order","select":["id","placed_at","status","total"],"where":"customer.email = 'zed3@example.com'"}`
)

// A shop is served in the test's own process. Its browser is the test, which gets each URL that is opened.
type shop struct {
	*agenttest.Agent
	t      *testing.T
	db     *pgtest.DB
	origin string
	opened chan string
	// openError is what opening a browser returns.
	openError error
}

func newShop(t *testing.T) *shop {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(t, shopSQL)
	s := &shop{Agent: agenttest.New(t, db, shopYAML), t: t, db: db, opened: make(chan string, 100)}
	local := answers.NewLocal(s.Server, func(url string) error {
		s.opened <- url
		return s.openError
	}, t.Logf)
	t.Cleanup(local.Close)
	s.Server.LinkPrefix, s.origin = local.Prefix, strings.TrimSuffix(local.Prefix(), "/")
	return s
}

func linkIn(t *testing.T, env gjson.Result) string {
	t.Helper()
	link := env.Get("error.recovery.view").Str + env.Get("data.view").Str
	if link == "" || strings.Contains(strings.ToLower(strings.Replace(env.Raw, link, "", 1)), " zed") {
		t.Fatalf("the agent got %s", env)
	}
	return link
}

// link makes a call, and returns its link.
func (s *shop) link(arguments string) string {
	s.t.Helper()
	return linkIn(s.t, s.Call(s.t, agenttest.ToolOf(arguments), arguments))
}

type reply struct {
	status int
	header http.Header
	body   string
}

func (r reply) get(path string) string { return gjson.Get(r.body, path).String() }

func send(req *http.Request) reply {
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return reply{body: err.Error()}
	}
	defer res.Body.Close()
	return reply{res.StatusCode, res.Header, string(sbtest.Must(io.ReadAll(res.Body)))}
}

// request is one as the page's script makes it. The form is names and values in turn.
func (s *shop) request(action string, form ...string) *http.Request {
	values := url.Values{}
	for i := 0; i < len(form); i += 2 {
		values.Set(form[i], form[i+1])
	}
	req := sbtest.Must(http.NewRequest(http.MethodPost, s.origin+"/"+action, strings.NewReader(values.Encode())))
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	req.Header.Set("Origin", s.origin)
	return req
}

func (s *shop) post(action string, form ...string) reply { return send(s.request(action, form...)) }

// admit plays the browser that sb opens, and returns its pass, and the ticket that it came with.
func (s *shop) admit() (pass, ticket string) {
	s.t.Helper()
	link, asked := s.link(`{"name":"revenue"}`), make(chan reply)
	go func() { asked <- s.post("open", "link", link) }()
	ticket = sbtest.Must(url.Parse(<-s.opened)).Query().Get("ticket")
	pass = s.post("pass", "ticket", ticket).get("@this")
	if got := <-asked; got.status != http.StatusNoContent || got.body != "" {
		s.t.Fatalf("the page that asked for a browser got %+v", got)
	}
	return pass, ticket
}

// viewer returns a function that views links as the person does.
func (s *shop) viewer() func(link string, form ...string) reply {
	pass, _ := s.admit()
	return func(link string, form ...string) reply {
		return s.post("answer", append(form, "pass", pass, "link", path.Base(link))...)
	}
}

// lastRows returns the newest rows of the log, newest first.
func (s *shop) lastRows(n int) []audit.Row {
	db := sbtest.Must(sqlite.OpenReadOnly(s.StorePath))
	defer db.Close()
	return sbtest.Must(sbtest.Must(audit.NewReader(db)).List(s.t.Context(), audit.Filter{Limit: n}))
}

// tamper runs an update behind the back of the trigger that forbids it.
func (s *shop) tamper(update string, args ...any) {
	db := sbtest.Must(sqlite.Open(s.StorePath))
	defer db.Close()
	trigger := sbtest.Must(sqlite.ScanColumn[string](db.Query("SELECT sql FROM sqlite_schema WHERE name = 'mcp_audit_no_update'")))[0]
	sbtest.Must(db.Exec("DROP TRIGGER mcp_audit_no_update"))
	sbtest.Must(db.Exec(update, args...))
	sbtest.Must(db.Exec(trigger))
}
