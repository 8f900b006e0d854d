package pages_test

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"

	"sb/lib/serve/pages"
	"sb/lib/test/agenttest"
	"sb/lib/test/oidctest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func overTLS(t *testing.T) *company { return newCompany(t, (*httptest.Server).StartTLS) }

func TestALinkSurvivesTheSignIn(t *testing.T) {
	c := overTLS(t)
	link := c.link(support, emails)
	groups := []string{"support"}
	for range 200 { // as many as Entra sends, which no one cookie holds
		groups = append(groups, rand.Text()+"-0123456789")
	}
	// The sign-in outlasts a short token.
	expiry := time.Now().Add(3 * time.Second)
	c.provider.SignIn(oidctest.Claims{"sub": "lee", "groups": groups, "preferred_username": "<i>Lee", "exp": expiry.Unix()})
	b := c.browser()
	page := b.get(link)
	expect(t, page, http.StatusOK, "&lt;i&gt;Lee", "one.example")
	if len(b.visited) != 3 || b.visited[2] != link || strings.Contains(b.visited[0], path.Base(link)) || page.Header.Get("Referrer-Policy") != "no-referrer" {
		t.Errorf("the browser went to %q", b.visited)
	}
	for _, cookie := range b.cookies() {
		if !strings.HasPrefix(cookie.Name, "__Host-sb-session.") || len(cookie.String()) > 4096 {
			t.Errorf("the browser has the cookie %s, of %d bytes", cookie.Name, len(cookie.String()))
		}
	}
	time.Sleep(time.Until(expiry))
	for range c.servers {
		expect(t, b.answer(link), http.StatusOK, `[["ann@one.example"],["bo@two.example"]]`)
	}
	if row := c.lastRow(); row.Tool != "view" || row.Person.Value != c.provider.URL+"#lee" || row.Role.Value != "support" {
		t.Errorf("the log has %+v", row)
	}
	expect(t, b.answer(link, "Sec-Fetch-Site: same-site"), http.StatusForbidden, "", "one.example")

	c.provider.SignIn(nil)
	expect(t, b.do(http.MethodPost, c.URL+"/auth/sign-out", "", "Sec-Fetch-Site: cross-site"), http.StatusForbidden, "")
	expect(t, b.do(http.MethodPost, c.URL+"/auth/sign-out", ""), http.StatusOK, "You are signed out")
	expect(t, b.answer(link), http.StatusUnauthorized, "run out")
	expect(t, b.get(link), http.StatusForbidden, "access_denied")
	if !strings.Contains(b.visited[3], "prompt=login") {
		t.Errorf("after signing out, the browser went to %s", b.visited[3])
	}
}

func TestWhoSeesWhat(t *testing.T) {
	c := overTLS(t)
	link, dashboard := c.link(support, emails), c.URL+"/dashboard/audit"

	bearer := "Authorization: Bearer " + c.token(admin)
	expect(t, c.browser().get(link, bearer), http.StatusUnauthorized, "takes no token")
	expect(t, c.browser().get(dashboard, bearer), http.StatusUnauthorized, "takes no token")
	expect(t, c.browser().answer(link, bearer), http.StatusUnauthorized, "takes no token")
	expect(t, c.browser().answer(link, "Cookie: __Host-sb-session.0="+c.token(admin)), http.StatusUnauthorized, "run out")
	expect(t, c.signedIn(admin).do(http.MethodPost, c.URL+"/mcp", agenttest.CallMessage("query", emails)), http.StatusUnauthorized, "Sign in")

	b := c.signedIn(stranger)
	expect(t, b.get(dashboard), http.StatusForbidden, "no role")
	expect(t, b.answer(link), http.StatusForbidden, "no role")
	if row := c.lastRow(); row.Person.Value != c.provider.URL+"#nobody" || row.ErrorKind.Value != "policy_blocked" {
		t.Errorf("the log has %+v", row)
	}
	expect(t, c.signedIn(admin.With(oidctest.Claims{"hasgroups": true})).get(dashboard), http.StatusForbidden, "left some of your groups out")

	expect(t, c.signedIn(support).get(dashboard), http.StatusForbidden, "for operators", "budget")
	expect(t, c.signedIn(admin).get(dashboard), http.StatusOK, "Audit log")
	expect(t, c.signedIn(admin).do(http.MethodPost, dashboard, ""), http.StatusMethodNotAllowed, "")

	// A link runs under the role of whoever opens it, and tells no more than that role may know.
	expect(t, c.signedIn(admin).answer(link), http.StatusOK, "ann@one.example")
	expect(t, c.signedIn(intern).answer(link), http.StatusForbidden, "asked by someone else", "one.example", "email")
	if row := c.lastRow(); row.Person.Value != c.provider.URL+"#ian" || row.Role.Value != "intern" || row.Status != "refused" {
		t.Errorf("the log has %+v", row)
	}
	budget := c.link(admin, `{"from":"budget","select":["cents"]}`)
	expect(t, c.signedIn(support).answer(budget), http.StatusForbidden, "asked by someone else", "budget", "7654321")

	// One who may not see their own answer can pass its link on.
	passedOn := c.link(intern, emails)
	expect(t, c.signedIn(intern).answer(passedOn), http.StatusForbidden, "user.email", "one.example")
	expect(t, c.signedIn(support).answer(passedOn), http.StatusOK, "ann@one.example")
}

func TestATenantOpensOnlyItsOwnLinks(t *testing.T) {
	c := overTLS(t)
	own, other := c.signedIn(customer("colleague", 1)), c.signedIn(customer("rival", 2))
	link := c.link(customer("asker", 1), `{"from":"user","select":["email"],"where":"plan in ('platinum', 'free')"}`)
	expect(t, own.answer(link), http.StatusOK, "ann@one.example", "two.example")

	unknown := other.answer(c.URL + "/view/" + strings.Repeat("x", 20))
	for _, link := range []string{link, c.link(support, emails)} {
		if got := other.answer(link); got.Status != http.StatusNotFound || got.Body != unknown.Body {
			t.Errorf("another tenant got %d %s", got.Status, got.Body)
		}
	}
	expect(t, c.signedIn(customer("asker", 2)).answer(link), http.StatusNotFound, "", "platinum")
}

func TestASignInBelongsToItsBrowser(t *testing.T) {
	c := overTLS(t)
	c.provider.SignIn(admin)
	b := c.browser()
	b.stopAt = "/auth/callback"
	for _, page := range []string{"/dashboard/graph", "/dashboard/audit?status=refused", "/"} { // three tabs at once
		b.get(c.URL + page)
	}
	first, second, third := b.visited[1], b.visited[3], b.visited[5]
	expect(t, c.browser().get(first), http.StatusBadRequest, "not started here")

	swapped := sbtest.Must(url.Parse(third))
	swapped.RawQuery = url.Values{"state": swapped.Query()["state"], "code": sbtest.Must(url.Parse(second)).Query()["code"]}.Encode()
	expect(t, b.get(swapped.String()), http.StatusForbidden, "could not be signed in")
	expect(t, b.get(first), http.StatusOK, "<title>Graph")
	expect(t, b.get(first), http.StatusBadRequest, "has expired")

	for claim, value := range map[string]string{"nonce": "another", "aud": "another", "iss": "https://other.example"} {
		c.provider.SignIn(admin.With(oidctest.Claims{claim: value}))
		expect(t, c.browser().get(c.URL+"/"), http.StatusForbidden, "could not be signed in")
	}
	if told := c.servers[0].Log() + c.servers[1].Log(); !strings.Contains(told, "another sign-in") || strings.Contains(told, oidctest.ClientSecret) {
		t.Errorf("the operator was told %s", told)
	}

	b = c.browser()
	b.stopAt = "/authorize"
	for range 20 {
		b.get(c.URL + "/")
	}
	if n := len(b.cookies()); n != 5 {
		t.Errorf("sign-ins that were never finished left %d cookies", n)
	}
}

func TestWithoutAClientThereAreNoLinks(t *testing.T) {
	t.Parallel()
	db, provider := pgtest.New(t), oidctest.New(t)
	db.Exec(t, schema)
	env := []string{"DATABASE_URL=" + db.URL, "SB_STORE_PATH=" + agenttest.New(t, db, definitions).StorePath, "SB_OIDC_ISSUER=" + provider.URL}
	server := agenttest.Listen(t, env)
	refusal := server.Call(t, provider.Token(support.With(oidctest.Claims{"aud": server.URL + "/mcp"})), "query", emails)
	if refusal.Get("status").Str != "refused" || strings.Contains(refusal.Raw, "recovery.view") || refusal.Get("error.recovery.view").Str != "" {
		t.Errorf("the agent got %s", refusal)
	}
	expect(t, server.Do(t.Context(), http.MethodGet, "/dashboard/", ""), http.StatusNotFound, "")

	for change, want := range map[string]string{"SB_OIDC_ISSUER=": "needs --oidc-issuer", pages.SecretVariable + "=": "set " + pages.SecretVariable, pages.SecretVariable + "=short": "under 20"} {
		r := sbtest.Run(t, sbtest.Cmd{Args: strings.Fields("sb-server --listen 127.0.0.1:0 --oidc-client-id c"), Env: append(env[:3:3], change)})
		if r.Code != 2 || !strings.Contains(r.Stderr, want) {
			t.Errorf("%s: %+v", change, r)
		}
	}
}
