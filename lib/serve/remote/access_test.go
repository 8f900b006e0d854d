package remote_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"sb/lib/audit"
	"sb/lib/test/agenttest"
	"sb/lib/test/oidctest"
	"sb/lib/test/sbtest"
)

type claims = oidctest.Claims

// requests would each tell something of the store.
var requests = []string{
	takings,
	`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`,
	`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"h","version":"1"}}}`,
}

func (r *rig) expectNothing(t *testing.T, token string, status int, why string, headers ...string) (last agenttest.Response) {
	t.Helper()
	for _, message := range requests {
		last = r.Post(t.Context(), token, message, headers...)
		if last.Status != status || last.Get("@keys").Raw != `["jsonrpc","id","error"]` || !strings.Contains(last.Get("error.message").Str, why) {
			t.Errorf("want %d and %q, got %d %.300s", status, why, last.Status, last.Body)
		}
	}
	return last
}

func TestTheChallengeLeadsToTheProvider(t *testing.T) {
	r := start(t, "--scopes", "sb:read, offline_access")
	want := fmt.Sprintf(`Bearer realm="schemabrain", resource_metadata="%s/.well-known/oauth-protected-resource/mcp", scope="sb:read offline_access"`, r.URL)
	if got := r.expectNothing(t, "", http.StatusUnauthorized, "Sign in").Header.Get("WWW-Authenticate"); got != want {
		t.Errorf("the challenge is %s", got)
	}
	for _, path := range []string{"", "/mcp"} {
		got := r.Do(t.Context(), http.MethodGet, "/.well-known/oauth-protected-resource"+path, "").Get("[resource,authorization_servers,scopes_supported]").Raw
		if got != fmt.Sprintf(`["%s/mcp",[%q],["sb:read","offline_access"]]`, r.URL, r.provider.URL) {
			t.Errorf("the metadata has %s", got)
		}
	}
	lacking := r.expectNothing(t, r.token(claims{"scope": "sb:read:not other"}), http.StatusForbidden, "sb:read")
	if got := lacking.Header.Get("WWW-Authenticate"); !strings.Contains(got, `error="insufficient_scope"`) {
		t.Errorf("the challenge is %s", got)
	}
	r.Call(t, r.token(claims{"scope": "other sb:read"}), "list_metrics", "{}")
}

// Entra has a second address for hosts, whose access tokens still name the first.
func TestHostsMayBeSentElsewhereThanTheIssuer(t *testing.T) {
	const elsewhere = "https://login.example.com/oauth21"
	r := start(t, "--authorization-server", elsewhere)
	if got := r.Do(t.Context(), http.MethodGet, "/.well-known/oauth-protected-resource", "").Get("authorization_servers.0").Str; got != elsewhere {
		t.Errorf("hosts are sent to %s", got)
	}
	r.Call(t, r.token(nil), "list_metrics", "{}")
	r.expectNothing(t, r.token(claims{"iss": elsewhere}), http.StatusUnauthorized, "different provider")
}

func TestBadTokensGetNothing(t *testing.T) {
	r := start(t)
	other, encode := oidctest.New(t), base64.RawURLEncoding.EncodeToString
	good, lee := strings.Split(r.token(nil), "."), strings.Split(r.token(claims{"sub": "lee"}), ".")
	for name, c := range map[string]struct{ token, why string }{
		"expired":            {r.token(claims{"exp": time.Now().Add(-time.Second).Unix()}), "expired"},
		"with no expiry":     {r.token(claims{"exp": nil}), "no expiry"},
		"not yet valid":      {r.token(claims{"nbf": time.Now().Add(time.Hour).Unix()}), "not before"},
		"another audience's": {r.token(claims{"aud": "https://wiki.example.com"}), "audience"},
		"with no audience":   {r.token(claims{"aud": nil}), "audience"},
		"the pages' ID":      {r.token(claims{"aud": oidctest.ClientID}), "audience"},
		"another tenant's":   {r.token(claims{"iss": other.URL}), "different provider"},
		"with no subject":    {r.token(claims{"sub": nil}), "no subject"},
		"unsigned":           {encode([]byte(`{"alg":"none"}`)) + "." + good[1] + ".", "not a signed JWT"},
		"with a shared key":  {encode([]byte(`{"alg":"HS256"}`)) + "." + good[1] + "." + good[2], "not a signed JWT"},
		"opaque":             {"ya29.opaque", "not a signed JWT"},
		"never issued":       {audit.TokenPrefix + "AAAAAAAAAAAAAAAAAAAAAAAAAA", "unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			got := r.expectNothing(t, c.token, http.StatusUnauthorized, c.why)
			if !strings.Contains(got.Header.Get("WWW-Authenticate"), `error="invalid_token"`) || strings.Contains(got.Body+r.Log(), c.token) {
				t.Errorf("%+v", got)
			}
		})
	}
	// Each of these makes the server fetch the keys again, which is paced.
	for _, token := range []string{good[0] + "." + lee[1] + "." + good[2], other.Token(claims{"sub": "kim", "aud": r.URL + "/mcp", "groups": "data"})} {
		if got := r.Post(t.Context(), token, takings); got.Status != http.StatusUnauthorized || !strings.Contains(got.Body, "no key of the provider") {
			t.Errorf("%+v", got)
		}
	}
	r.expectNothing(t, "", http.StatusUnauthorized, "Sign in", "Authorization: Basic "+strings.Join(good, "."))
	if got := r.Do(t.Context(), http.MethodPost, "/mcp?access_token="+strings.Join(good, "."), takings); got.Status != http.StatusUnauthorized {
		t.Errorf("with the token in the URL: %+v", got)
	}
	r.expectCalls(t)
}

func TestARotatedKeyWorksAtOnce(t *testing.T) {
	r := start(t)
	for range 2 {
		r.Call(t, r.token(nil), "list_metrics", "{}")
		r.provider.Rotate()
	}
}

func TestTheLogHasThePersonAndTheRole(t *testing.T) {
	r := start(t)
	lee := claims{"sub": "lee", "groups": nil, "email": "lee@example.com"}
	r.Call(t, r.token(nil), "list_metrics", "{}")
	r.Call(t, r.token(lee.With(claims{"email_verified": true})), "list_metrics", "{}")
	r.expectNothing(t, r.token(lee), http.StatusForbidden, "no role")
	r.expectNothing(t, r.token(lee.With(claims{"email_verified": false})), http.StatusForbidden, "no role")
	r.expectNothing(t, r.token(claims{"hasgroups": true}), http.StatusForbidden, "left groups out")

	const refused = "get_metric policy_blocked "
	r.expectCalls(t, "list_metrics  analyst", "list_metrics  analyst", refused, refused, refused)
	rows := r.calls(t)
	for i, want := range []string{"#kim", "#lee <lee@example.com>", "#lee"} {
		if got := rows[i].Person.Value; got != r.provider.URL+want {
			t.Errorf("the person is %q, want %q", got, want)
		}
	}
}

func TestTokensAlone(t *testing.T) {
	r := prepare(t)
	r.Remote = agenttest.Listen(t, append(r.env(), "SB_OIDC_ISSUER="))
	log := r.agent.Server.Log
	token := sbtest.Must(log.AddToken(t.Context(), audit.Token{Name: "nightly", Role: "robot"}))
	if got := r.Post(t.Context(), token, takings); !answered(got) {
		t.Errorf("%+v", got)
	}
	if got := r.Post(t.Context(), token, requests[2]).Get("result.instructions").Str; got == "" || strings.Contains(got, "link") {
		t.Errorf("answers have no links, and the instructions are %q", got)
	}
	if got := r.expectNothing(t, "", http.StatusUnauthorized, "bearer token").Header.Get("WWW-Authenticate"); got != `Bearer realm="schemabrain"` {
		t.Errorf("the challenge is %s", got)
	}
	r.expectNothing(t, r.token(nil), http.StatusUnauthorized, "unknown")
	r.expectNothing(t, sbtest.Must(log.AddToken(t.Context(), audit.Token{Name: "old", Role: "gone"})), http.StatusForbidden, "no role")
	sbtest.Check(t, log.RevokeToken(t.Context(), "nightly"))
	r.expectNothing(t, token, http.StatusUnauthorized, "revoked")
	r.expectCalls(t, "get_metric  robot", "get_metric policy_blocked ")
	if got := r.calls(t)[0].Person.Value; got != "token#nightly" {
		t.Errorf("the person is %q", got)
	}
}

func TestOrigins(t *testing.T) {
	r := start(t, "--allow-origin", "https://Chat.example.com:443/", "--public-url", "https://sb.example.com/mcp")
	token := r.token(claims{"aud": "https://sb.example.com/mcp"})
	for _, origin := range []string{"https://elsewhere.example", "null", "", "http://sb.example.com", "https://sb.example.com:8443", r.URL} {
		if got := r.expectNothing(t, token, http.StatusForbidden, "origin", "Origin: "+origin); got.Header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s: %+v", origin, got)
		}
	}
	for origin, allowed := range map[string]string{"https://sb.example.com": "", "https://chat.example.com": "https://chat.example.com"} {
		preflight := r.Do(t.Context(), http.MethodOptions, "/mcp", "", "Origin: "+origin)
		got := r.Post(t.Context(), token, takings, "Origin: "+origin)
		if !answered(got) || preflight.Status != http.StatusNoContent || preflight.Header.Get("Access-Control-Allow-Origin") != allowed {
			t.Errorf("%s: %+v after %+v", origin, got, preflight)
		}
	}
}
