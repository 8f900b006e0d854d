package dashboard

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sb/lib/audit"
	"sb/lib/catalog"
	"sb/lib/cli/web"
	"sb/lib/model/defs"
	"sb/lib/store"
	"sb/lib/test/sbtest"
)

// fixture returns a store of that many tables, each with an entity. All but the
// last three are joined to the first.
func fixture(t *testing.T, path string, tables int) string {
	cat := &catalog.Catalog{Source: catalog.Source{Database: fmt.Sprint("db", tables)}}
	var yaml []string
	for i := range tables {
		cat.Tables = append(cat.Tables, &catalog.Table{
			Relation: catalog.Relation{Schema: "public", Name: fmt.Sprintf("t%03d", i)}, Type: catalog.PlainTable,
			Columns: []*catalog.Column{
				{Name: "id", DataType: "integer", BaseType: "int4", Tag: catalog.Tag{Sensitivity: catalog.Public}},
				{Name: "email", DataType: "text", BaseType: "text", Tag: catalog.Tag{Sensitivity: catalog.PII, Categories: catalog.Contact}},
			},
		})
		yaml = append(yaml, fmt.Sprintf("{version: 1, name: e%03d, binding: {single_table: t%03[1]d}, identity: id}", i))
		if 0 < i && i < tables-3 {
			yaml = append(yaml, fmt.Sprintf("{version: 1, name: j%03d, source_entity: e%03[1]d, target_entity: e000, on: [{source: id, target: id}]}", i))
		}
	}
	s, dir := sbtest.Must(store.Create(path)), t.TempDir()
	defer s.Close()
	if err := (defs.File{Path: "all.yaml", YAML: strings.Join(yaml, "\n---\n")}).Create(dir); err != nil {
		t.Fatal(err)
	}
	sbtest.Must(s.Load(t.Context(), cat))
	sbtest.Must(s.Apply(t.Context(), sbtest.Must(defs.Read(dir)), store.ApplyOptions{}))
	return path
}

func storePath(t *testing.T) string { return filepath.Join(t.TempDir(), "s.db") }

func TestGate(t *testing.T) {
	g := newGate(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "page ", r.URL.Path) }))
	for _, c := range []struct {
		method, host, path string
		want               int
	}{
		{"GET", "127.0.0.1:7878", "/TOKEN/audit", 200},
		{"HEAD", "LOCALHOST:9000", "/TOKEN/", 200},
		{"GET", "[::1]:7878", "/TOKEN/", 200},
		{"GET", "localhost", "/TOKEN", 303},
		{"GET", "localhost", "/", 403},
		{"GET", "localhost", "/assets/style.css", 403},
		{"GET", "localhost", "/TOKENx/", 403},
		{"GET", "localhost", "/x/TOKEN/", 403},
		{"GET", "site.example:7878", "/TOKEN/", 403},
		{"GET", "localhost.example", "/TOKEN/", 403},
		{"GET", "127.0.0.1.example", "/TICKET/", 403},
		{"GET", "", "/TOKEN/", 403},
		{"POST", "localhost", "/TOKEN/", 405},
		{"DELETE", "localhost", "/TOKEN/audit", 405},
		{"GET", "localhost", "/TICKET/", 303},
		{"GET", "localhost", "/TICKET/", 403},
	} {
		r := httptest.NewRequest(c.method, strings.NewReplacer("TOKEN", g.token, "TICKET", g.ticket).Replace(c.path), nil)
		r.Host = c.host
		w := httptest.NewRecorder()
		web.Local(g).ServeHTTP(w, r)
		if w.Code != c.want || strings.HasPrefix(w.Body.String(), "page /") != (c.want == 200) {
			t.Errorf("%v: got %d, %q", c, w.Code, w.Body)
		}
		if told := strings.Contains(fmt.Sprint(w.Header(), w.Body), g.token); told != (c.want == 303) {
			t.Errorf("%v: told the token: %t", c, told)
		}
		if h := w.Header(); h.Get("Referrer-Policy") != "no-referrer" || !strings.HasPrefix(h.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%v: headers %v", c, h)
		}
	}
}

func TestPages(t *testing.T) {
	s, _, _ := newShop(t)
	s.shows("", "3 Tables 3 Entities 2 Joins 2 Metrics 5 Audit rows", "intact through row 5", "No drift", "has not been compared", "refused 1")
	s.shows("graph", "customer 2 joins", "order 1 join · 2 metrics", "odd 0 joins", "buyer", "referrer")
	s.shows("entities?q=ORDERS", "1 found", htmlInjection, "!public.customers")
	s.shows("joins", "order.customer_id = customer.id")
	s.shows("metrics", "sum(total) where order.status ne <u id=owned>", "2 * revenue")
	s.shows("entity?name=Order", "public.orders", "buyer", "revenue", "customer_id integer", "!referrer")
	s.shows("pii", "blocked credential nothing the name means a password", "in cells of 5", "!total integer")
	s.shows("pii?q=orders+total", "1 column ", "total integer")
	s.shows("pii?category=contact&table=public.customers", "1 column ", "email text")
	s.shows("refusals", "pii_blocked 1", "public.customers.email pii", "1 call Agents are told", "contact 1", "customer.email", "!order.status")
	s.shows("audit?status=success&tool=get_metric&since=1h", "order.status", "verified", "!unverified", "!customer.email")
	s.shows("audit?since=2999-01-01", "No rows.")
	s.shows("call?id=3", `"name": "revenue"`, "SELECT", "Rows returned 1", "Chain verified",
		"Person "+audit.LocalUser(), "Role (local)", "Columns public.orders.")
	s.shows("call?id=4", "Column at fault public.customers.email")
	s.shows("column?name=public.customers.email", "sb-store policy set public.customers.email public")
	s.shows("call?id=5", htmlInjection)
	s.shows("entity?name=custmer", "did you mean customer")

	for path, want := range map[string]int{
		"nowhere": 404, "entity?name=x": 404, "call?id=99": 404, "pii?table=x": 404, "assets/x": 404,
		"call?id=x": 400, "audit?since=soon": 400, "audit?status=x": 400, "audit?before=x": 400, "pii?level=x": 400,
		"column?name=x": 404, "role?name=x": 404, "pii?show=x": 400,
		"entities?page=99999999999999999999": 200, "pii?columns=-1": 200,
	} {
		if status, _ := s.get(path); status != want {
			t.Errorf("%s: status %d, want %d", path, status, want)
		}
	}
}

var link = regexp.MustCompile(`(?:href|src)="([^"]*)"`)

// crawl follows every link from the paths, and returns the pages that it finds.
func (s site) crawl(paths ...string) map[string]string {
	pages := map[string]string{}
	for ; len(paths) > 0; paths = paths[1:] {
		if _, seen := pages[paths[0]]; seen {
			continue
		}
		status, body := s.get(paths[0])
		pages[paths[0]] = body
		if status != http.StatusOK {
			s.t.Errorf("%s: status %d", paths[0], status)
		}
		for _, m := range link.FindAllStringSubmatch(body, -1) {
			to := sbtest.Must(sbtest.Must(url.Parse(s.URL() + paths[0])).Parse(html.UnescapeString(m[1])))
			to.Fragment = ""
			if path, inside := strings.CutPrefix(to.String(), s.URL()); inside {
				paths = append(paths, path)
			} else {
				s.t.Errorf("%s leads outside, to %s", paths[0], to)
			}
		}
	}
	return pages
}

func TestEveryLinkWorksAndTextStaysText(t *testing.T) {
	s, _, _ := newShop(t)
	q := url.QueryEscape(htmlInjection)
	pages := s.crawl("", "pii?q="+q, "entities?q="+q, "audit?tool="+q)
	if len(pages) < 40 {
		t.Errorf("found only %d pages", len(pages))
	}
	for path, body := range pages {
		if markup := regexp.MustCompile(`<\w+ (src=x )?id=owned`).FindString(body); markup != "" {
			t.Errorf("%s has %s", path, markup)
		}
		if strings.Contains(body, s.gate.token) || strings.Contains(body, "ada@example.com") {
			t.Errorf("%s has the token or a row's value", path)
		}
	}
}

func TestFollowsThePolicy(t *testing.T) {
	s := serve(t, Options{StorePath: fixture(t, storePath(t), 1)})
	s.shows("pii", "pii contact join")
	s.writePolicy("\ufeffversion: 1\r\nblock: [contact]\r\ncolumn_overrides: {t000.id: {sensitivity: confidential}}\r\n")
	s.shows("pii", "blocked contact nothing", "override in the policy The tagger says public")
	s.shows("drift", "pii_policy.yaml", "only_on_disk")
	s.writePolicy("version: 1\nblock: [contcat]\n")
	s.shows("pii", "policy file is broken", "contcat", "No policy is in force", "!email")
	for path, body := range s.crawl("") {
		if !strings.HasPrefix(path, "assets/") && !strings.Contains(body, "policy file is broken") {
			t.Errorf("%s does not tell", path)
		}
	}
	s.writePolicy("version: 1\nblock: []\n")
	s.shows("pii", "pii contact join", "!broken")
}

func TestFollowsTheStore(t *testing.T) {
	path := storePath(t)
	if _, err := Listen(t.Context(), Options{StorePath: path}); err == nil || !strings.Contains(err.Error(), "there is no store") {
		t.Fatalf("without a store: %v", err)
	}
	sbtest.Must(store.Create(path)).Close()
	s := serve(t, Options{StorePath: path})
	s.shows("", "The store is empty")
	s.shows("audit", "The audit log is empty")
	s.crawl("")

	fixture(t, path, 1)
	s.shows("", "1 Tables", "intact through row 2")
	s.chain.finish()
	before := sbtest.Must(os.ReadFile(path))
	s.crawl("")
	s.chain.finish()
	s.suggestions.finish()
	if !bytes.Equal(before, sbtest.Must(os.ReadFile(path))) || len(sbtest.Must(os.ReadDir(filepath.Dir(path)))) != 1 {
		t.Error("reading changed the store, or left files beside it")
	}

	os.Remove(path)
	s.shows("", "The store cannot be read", "there is no store")
	fixture(t, path, 2) // of the same generation
	s.shows("", "2 Tables", "chain is broken", "replaced the store on purpose")
}

func TestLargeStoreIsPaged(t *testing.T) {
	s := serve(t, Options{StorePath: fixture(t, storePath(t), 120)})
	s.shows("graph", "too many for one picture", "e000 116 neighbours", "1–14 of 116", "e000 117 entities")
	s.shows("graph?near=9", "113–116 of 116", "e116")
	s.shows("graph?q=E077", "e077 1 neighbour", "!e078")
	s.shows("graph?focus=e119", "e119 0 neighbours")
	s.shows("entities?page=3", "101–120 of 120", "e119", "!e099")
	s.shows("pii?tables=2&columns=3", "16–30 of 120", "public.t015 1", "101–120 of 120", "public.t119 pii")
}

func TestDrift(t *testing.T) {
	s, agent, db := newShop(t)
	db.Exec(t, "ALTER TABLE orders DROP COLUMN total")
	s.shows("drift", "No drift", "Not compared")
	s.get("compare")
	s.shows("drift", "breaks revenue metric", "measure_column_missing")
	s.shows("", "The database has drifted")

	agent.Reindex(t)
	s.shows("drift", "breaks revenue metric", "Not compared with the store as it is now")
	s.shows("metrics", "broken public.orders has no column total")
	db.Exec(t, "DROP TABLE customers CASCADE")
	agent.Reindex(t)
	s.shows("entity?name=customer", "is not in the catalog")
	s.crawl("")
}

func TestSlowDatabaseHoldsUpNoPage(t *testing.T) {
	path, proceed := fixture(t, storePath(t), 1), make(chan struct{})
	serve(t, Options{StorePath: path}).shows("compare", "DATABASE_URL", "!Compare now")
	s := serve(t, Options{StorePath: path, Connection: func(context.Context) (string, error) {
		<-proceed
		return "postgres://ada:hunter2@127.0.0.1:port/shop", nil
	}})
	s.shows("compare", "Comparing")
	s.shows("", "intact through row 2")
	close(proceed)
	s.shows("drift", "The comparison failed", "!hunter2")
}

func TestComputedColumns(t *testing.T) {
	s, agent, db := newShop(t)
	sbtest.Check(t, agent.Apply(t, `
{version: 1, name: customer, binding: {single_table: customers}, identity: id, where: id > 0, synonyms: [client], columns: {domain: {expr: "right(email, 3)"}, pay: {expr: salary}}}
--- {version: 1, name: buyers, formula: count(distinct order.customer_id)}`))
	s.shows("entity?name=customer", "id > 0", "Also called client", "customer.domain text right(email, 3) join, count, null test")
	s.shows("entity?name=order", "count(distinct order.customer_id)")
	db.Exec(t, "ALTER TABLE customers DROP salary")
	agent.Reindex(t)
	s.shows("entities", "broken customer has no column salary")
}
