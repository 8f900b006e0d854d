package pages_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"
	"sync/atomic"
	"testing"

	"sb/lib/audit"
	"sb/lib/serve/pages"
	"sb/lib/test/agenttest"
	"sb/lib/test/oidctest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const schema = `
CREATE TABLE workspaces (id int PRIMARY KEY);
CREATE TABLE users (id int PRIMARY KEY, workspace_id int REFERENCES workspaces, email text, plan text);
CREATE TABLE budgets (id int PRIMARY KEY, cents int);
INSERT INTO workspaces VALUES (1), (2);
INSERT INTO users VALUES (1, 1, 'ann@one.example', 'platinum'), (2, 2, 'bo@two.example', 'free');
INSERT INTO budgets VALUES (1, 7654321)`

const definitions = `
{version: 1, name: workspace, binding: {single_table: public.workspaces}, identity: id}
--- {version: 1, name: user, binding: {single_table: public.users}, identity: id}
--- {version: 1, name: budget, binding: {single_table: public.budgets}, identity: id}
--- {version: 1, name: home, source_entity: user, target_entity: workspace, on: [{source: workspace_id, target: id}]}
--- {version: 1, roles: {
  admin: {members: ["group:data"], view: [contact], operator: true},
  support: {members: ["group:support"], entities: [workspace, user], view: [contact]},
  intern: {members: ["group:interns"]},
  customer: {members: ["claim:kind=customer"], rows: {workspace.id: claim.workspace_id}, view: [contact]}}}`

const emails = `{"from":"user","select":["email"],"order_by":["id"]}`

var (
	admin    = member("ada", "data")
	support  = member("sam", "support")
	intern   = member("ian", "interns")
	stranger = member("nobody", "sales")
)

func member(name, group string) oidctest.Claims {
	return oidctest.Claims{"sub": name, "groups": []string{group}}
}

func customer(name string, workspace int) oidctest.Claims {
	return oidctest.Claims{"sub": name, "kind": "customer", "workspace_id": workspace}
}

// A company has two real servers behind a proxy, which gives them requests in turn.
type company struct {
	*httptest.Server
	t        *testing.T
	provider *oidctest.Provider
	servers  [2]*agenttest.Remote
	log      *audit.Log
}

func newCompany(t *testing.T, start func(*httptest.Server)) *company {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(t, schema)
	agent := agenttest.New(t, db, definitions)
	c := &company{t: t, provider: oidctest.New(t), log: agent.Server.Log}
	var turn atomic.Uint32
	c.Server = httptest.NewUnstartedServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(sbtest.Must(url.Parse(c.servers[turn.Add(1)%2].URL)))
	}})
	start(c.Server)
	t.Cleanup(c.Close)
	env := []string{"DATABASE_URL=" + db.URL, "SB_STORE_PATH=" + agent.StorePath, pages.SecretVariable + "=" + oidctest.ClientSecret}
	for i := range c.servers {
		c.servers[i] = agenttest.Listen(t, env, "--public-url", c.URL, "--oidc-issuer", c.provider.URL, "--oidc-client-id", oidctest.ClientID)
	}
	return c
}

func (c *company) token(person oidctest.Claims) string {
	return c.provider.Token(person.With(oidctest.Claims{"aud": c.URL + "/mcp"}))
}

// link has a person's agent make a call, and returns its link.
func (c *company) link(person oidctest.Claims, arguments string) string {
	c.t.Helper()
	env := c.servers[0].Call(c.t, c.token(person), "query", arguments)
	link := env.Get("error.recovery.view").Str + env.Get("data.view").Str
	if !strings.HasPrefix(link, c.URL+"/view/") || strings.Contains(env.Raw, ".example") {
		c.t.Fatalf("the agent got %s", env)
	}
	return link
}

func (c *company) lastRow() audit.Row {
	return sbtest.Must(c.log.List(c.t.Context(), audit.Filter{Limit: 1}))[0]
}

// A browser keeps cookies and follows redirects, and runs no script.
type browser struct {
	*company
	client *http.Client
	// visited has each address that it was sent to.
	visited []string
	// stopAt ends the following of redirects at an address that has this in it.
	stopAt string
}

func (c *company) browser() *browser {
	b := &browser{company: c, client: &http.Client{Transport: c.Client().Transport, Jar: sbtest.Must(cookiejar.New(nil))}}
	b.client.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		r.Header.Del("Referer") // as the pages' policy says
		b.visited = append(b.visited, r.URL.String())
		if b.stopAt != "" && strings.Contains(r.URL.String(), b.stopAt) {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return b
}

// signedIn returns the browser of a person who has opened the first page.
func (c *company) signedIn(person oidctest.Claims) *browser {
	c.provider.SignIn(person)
	b := c.browser()
	b.get(c.URL + "/")
	return b
}

// do takes headers as "Name: value".
func (b *browser) do(method, address, body string, headers ...string) agenttest.Response {
	req := sbtest.Must(http.NewRequestWithContext(b.t.Context(), method, address, strings.NewReader(body)))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	reply, err := b.client.Do(req)
	sbtest.Check(b.t, err)
	defer reply.Body.Close()
	return agenttest.Response{Status: reply.StatusCode, Header: reply.Header, Body: string(sbtest.Must(io.ReadAll(reply.Body)))}
}

func (b *browser) get(address string, headers ...string) agenttest.Response {
	return b.do(http.MethodGet, address, "", headers...)
}

// answer asks as the page's script does.
func (b *browser) answer(link string, headers ...string) agenttest.Response {
	usual := []string{"Content-Type: application/x-www-form-urlencoded", "Sec-Fetch-Site: same-origin", "Sec-Fetch-Dest: empty"}
	return b.do(http.MethodPost, b.URL+"/view/answer", "link="+path.Base(link), append(usual, headers...)...)
}

func (b *browser) cookies() []*http.Cookie {
	return b.client.Jar.Cookies(sbtest.Must(url.Parse(b.URL)))
}

// expect checks a reply's status, a text that it has, and texts that it lacks.
func expect(t *testing.T, r agenttest.Response, status int, has string, lacks ...string) {
	t.Helper()
	if r.Status != status || !strings.Contains(r.Body, has) {
		t.Errorf("want %d with %q, got %d\n%s", status, has, r.Status, r.Body)
	}
	for _, text := range lacks {
		if strings.Contains(r.Body, text) {
			t.Errorf("the reply has %q:\n%s", text, r.Body)
		}
	}
}
