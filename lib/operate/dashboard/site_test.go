package dashboard

import (
	"context"
	"html"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"sb/lib/store"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// htmlInjection would break out of text, an attribute or a title, and mark the page.
const htmlInjection = `"'></title></pre><img src=x id=owned onerror=alert(1)>`

const shopSQL = `
CREATE TABLE customers (id int PRIMARY KEY, email text, password_hash text, salary int, referrer_id int REFERENCES customers);
CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, total int, status text);
CREATE TABLE "<b id=owned>&?#'""" (id int PRIMARY KEY, "<i id=owned> email" text, "a: b # c" text, "größe" int);
COMMENT ON TABLE orders IS $$` + htmlInjection + `$$;
COMMENT ON COLUMN customers.email IS $$` + htmlInjection + `$$;
INSERT INTO customers VALUES (1, 'ada@example.com', 'x', 1, NULL);
INSERT INTO orders VALUES (1, 1, 10, 'paid')`

const shopYAML = `
{version: 1, name: customer, binding: {single_table: customers}, identity: id}
---
version: 1
name: order
description: |
  ` + htmlInjection + `
binding: {single_table: orders}
identity: id
---
{version: 1, name: odd, binding: {single_table: 'public."<b id=owned>&?#''"""'}, identity: id}
---
{version: 1, name: buyer, source_entity: order, target_entity: customer, on: [{source: customer_id, target: id}]}
---
{version: 1, name: referrer, source_entity: customer, target_entity: customer, on: [{source: referrer_id, target: id}]}
---
{version: 1, name: revenue, entity: order, measure: {agg: sum, column: total}, filters: [{column: order.status, op: ne, value: "<u id=owned>"}]}
---
{version: 1, name: double_revenue, formula: 2 * revenue}
`

// A site is a dashboard that runs until its test ends.
type site struct {
	*Dashboard
	t *testing.T
}

func serve(t *testing.T, opts Options) site {
	ctx, stop := context.WithCancel(t.Context())
	d := sbtest.Must(Listen(ctx, opts))
	done := make(chan error)
	go func() { done <- d.Serve() }()
	t.Cleanup(func() {
		stop()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return site{d, t}
}

// newShop serves a store whose log has: 1 load, 2 apply, 3 an answer, 4 a
// refusal, and 5 a hostile call.
func newShop(t *testing.T) (site, *agenttest.Agent, *pgtest.DB) {
	db := pgtest.New(t)
	db.Exec(t, shopSQL)
	agent := agenttest.New(t, db, shopYAML)
	agent.Rows(t, `{"name": "revenue", "group_by": ["order.status"]}`)
	agent.Call(t, "get_metric", `{"name": "revenue", "group_by": ["customer.email"]}`)
	agent.Call(t, htmlInjection, `{"name": "</pre><script id=owned>alert(1)</script>"}`)
	connection := func(context.Context) (string, error) { return db.URL, nil }
	return serve(t, Options{StorePath: agent.StorePath, Connection: connection}), agent, db
}

func (s site) get(path string) (status int, body string) {
	res, err := http.Get(s.URL() + path)
	if err != nil {
		s.t.Fatal(err)
	}
	defer res.Body.Close()
	return res.StatusCode, string(sbtest.Must(io.ReadAll(res.Body)))
}

var tags = regexp.MustCompile(`<[^>]*>`)

// text returns what a reader sees of a page.
func (s site) text(path string) string {
	_, body := s.get(path)
	return visible(body)
}

func visible(body string) string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(body, " "))), " ")
}

// shows waits until the page has each phrase, and none that begins with "!".
func (s site) shows(path string, phrases ...string) {
	s.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		page := s.text(path)
		wrong := keep(phrases, func(p string) bool {
			p, absent := strings.CutPrefix(p, "!")
			return strings.Contains(page, p) == absent
		})
		if wrong == nil {
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("%q is wrong about %q:\n%s", path, wrong, page)
		}
	}
}

func (s site) writePolicy(yaml string) {
	path := store.PolicyPath(s.opts.StorePath)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(yaml), 0o600); err != nil {
		s.t.Fatal(err)
	}
}
