package remote_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sb/lib/serve"
	"sb/lib/store"
	"sb/lib/test/agenttest"
	"sb/lib/test/sbtest"
)

const (
	newVersion = "Mcp-Protocol-Version: 2026-07-28"
	newMeta    = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},` +
		`"io.modelcontextprotocol/clientInfo":{"name":"host","version":"2"}}`
)

func message(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":%q,"params":{%s}}`, method, params)
}

// newHeaders are those of a message in 2026-07-28.
func newHeaders(method, name string) []string {
	return []string{newVersion, "Mcp-Method: " + method, "Mcp-Name: " + name}
}

func TestRevisionsWithAHandshake(t *testing.T) {
	r := start(t)
	token := r.token(nil)
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		hello := r.Post(t.Context(), token, message("initialize", `"protocolVersion":"`+revision+`","capabilities":{},"clientInfo":{"name":"h","version":"1"}`))
		if hello.Get("result.protocolVersion").Str != revision || hello.Get("result.instructions").Str == "" || hello.Header.Get("Mcp-Session-Id") != "" {
			t.Errorf("%s: %+v", revision, hello)
		}
		headers := []string{"Mcp-Protocol-Version: " + revision, "User-Agent: host/" + revision}
		noted := r.Post(t.Context(), token, `{"jsonrpc":"2.0","method":"notifications/initialized"}`, headers...)
		list, call := r.Post(t.Context(), token, message("tools/list", ""), headers...), r.Post(t.Context(), token, takings, headers...)
		if noted.Status != http.StatusAccepted || list.Get("result.tools.#").Int() != 13 || !answered(call) || call.Header.Get("Content-Type") != "application/json" {
			t.Errorf("%s: %+v\n%.200s\n%+v", revision, noted, list.Body, call)
		}
		if rows := r.calls(t); rows[len(rows)-1].Caller.Value != "host/"+revision {
			t.Errorf("%s: the row is %+v", revision, rows[len(rows)-1])
		}
	}
	for _, method := range []string{http.MethodGet, http.MethodDelete} {
		if got := r.Do(t.Context(), method, "/mcp", "", "Authorization: Bearer "+token); got.Status != http.StatusMethodNotAllowed {
			t.Errorf("%s: %+v", method, got)
		}
	}
}

func TestRevisionWithNoHandshake(t *testing.T) {
	r := start(t)
	for _, c := range []struct {
		method, params string
		status         int
		path, want     string
	}{
		{"server/discover", newMeta, 200, "result.[resultType,supportedVersions.0]", `["complete","2026-07-28"]`},
		{"tools/list", newMeta, 200, "result.[resultType,tools.#,cacheScope]", `["complete",13,"private"]`},
		{"tools/call", newMeta + `,"name":"list_metrics"`, 200, "[id,result.resultType,result.structuredContent.status]", `[7,"complete","success"]`},
		{"no/such", newMeta, 404, "error.code", "-32601"},
	} {
		if got := r.Post(t.Context(), r.token(nil), message(c.method, c.params), newHeaders(c.method, "list_metrics")...); got.Status != c.status || got.Get(c.path).Raw != c.want {
			t.Errorf("%s: %d %.500s", c.method, got.Status, got.Body)
		}
	}
	subscribe := message("subscriptions/listen", newMeta+`,"notifications":{"toolsListChanged":true}`)
	if got := r.Post(t.Context(), r.token(nil), subscribe, newHeaders("subscriptions/listen", "")...); !strings.Contains(got.Body, "acknowledged") {
		t.Errorf("a subscription, which has nothing to wait for: %+v", got)
	}
	if rows := r.calls(t); len(rows) != 1 || rows[0].Caller.Value != "host 2" {
		t.Errorf("the log has %+v", rows)
	}
}

func TestEveryCallHasOneRow(t *testing.T) {
	r := start(t)
	const malformed = "list_metrics invalid_argument analyst"
	plain, modern := message("tools/call", `"name":"list_metrics"`), message("tools/call", `"name":"list_metrics",`+newMeta)
	var want []string
	for _, c := range []struct {
		body         string
		headers      []string
		status, code int
		row          string
	}{
		{"\ufeff \r\n" + plain + "\r\n", []string{"Accept: application/json", "Content-Type: application/json; charset=utf-8"}, 200, 0, "list_metrics  analyst"},
		{agenttest.CallMessage("no_such", "{}"), nil, 200, 0, "no_such unknown_name analyst"},
		{agenttest.CallMessage("list_metrics", "[1]"), nil, 200, 0, malformed},
		{message("tools/call", `"name":5`), nil, 200, -32602, "(none) invalid_argument analyst"},
		{`{"jsonrpc":"2.0","id":1,"method":"tools/call"}`, nil, 400, 0, "(none) invalid_argument analyst"},
		{strings.Replace(plain, `"id":7,`, "", 1), nil, 400, 0, malformed},
		{strings.Replace(plain, "2.0", "1.0", 1), nil, 400, 0, malformed},
		{plain[:len(plain)-2], nil, 400, -32700, malformed},
		{"[" + plain + "]", nil, 400, -32600, "(none) invalid_argument analyst"},
		{plain, []string{"Content-Type: text/plain"}, 415, 0, malformed},
		{plain, []string{"Mcp-Protocol-Version: 1999-01-01"}, 400, 0, malformed},
		{plain, newHeaders("tools/call", "list_metrics"), 400, -32602, malformed},
		{modern, nil, 400, -32020, malformed},
		{modern, newHeaders("tools/list", "list_metrics"), 400, -32020, malformed},
		{modern, newHeaders("tools/call", "query"), 400, -32020, malformed},
		{strings.Replace(modern, "2026", "2099", 1), append(newHeaders("tools/call", "list_metrics"), "Mcp-Protocol-Version: 2099-07-28"), 400, -32022, malformed},
		{agenttest.CallMessage("list_metrics", `{"x":"`+strings.Repeat("x", serve.MaxMessageBytes)+`"}`), nil, 413, -32600, malformed},
		{"", nil, 400, -32700, ""},
		{"hello", nil, 400, -32700, ""},
	} {
		if got := r.Post(t.Context(), r.token(nil), c.body, c.headers...); got.Status != c.status || got.Get("error.code").Int() != int64(c.code) {
			t.Errorf("%.200s %v: %d %.300s", c.body, c.headers, got.Status, got.Body)
		}
		if c.row != "" {
			want = append(want, c.row)
		}
		r.expectCalls(t, want...)
	}
}

func TestHangingUpCancelsTheQuery(t *testing.T) {
	r := start(t)
	r.holdQueries(t)
	ctx, hangUp := context.WithCancel(t.Context())
	go r.Post(ctx, r.token(nil), items)
	r.awaitHeld(t, 1)
	hangUp()
	r.awaitHeld(t, 0)
	sbtest.Eventually(t, "the row", func() bool { return len(r.calls(t)) > 0 })
	r.expectCalls(t, "get_metric query_timeout analyst")
	if !strings.Contains(r.Log(), "cancelled") {
		t.Errorf("the server says %s", r.Log())
	}
}

func TestOneCallerCannotStarveAnother(t *testing.T) {
	r := start(t, "--max-concurrent-requests", "2", "--max-wait", "50ms")
	kim, release := r.token(nil), r.holdQueries(t)
	first, second := r.async(t, kim, items), r.async(t, kim, items)
	r.awaitHeld(t, 2)
	// A new token is still kim's.
	if got := r.Post(t.Context(), r.token(claims{"jti": "2"}), takings); got.Status != http.StatusTooManyRequests || got.Get("id").Int() != 1 || got.Header.Get("Retry-After") == "" {
		t.Errorf("a third call: %+v", got)
	}
	if got := r.Post(t.Context(), r.token(claims{"sub": "lee"}), takings); !answered(got) {
		t.Errorf("another caller: %+v", got)
	}
	release()
	if !answered(<-first) || !answered(<-second) {
		t.Errorf("the calls that waited have no answers: %s", r.Log())
	}
	r.expectCalls(t, append([]string{"get_metric rate_limited analyst"}, slices.Repeat([]string{"get_metric  analyst"}, 3)...)...)
}

func TestRate(t *testing.T) {
	r := start(t, "--max-requests-per-minute", "1", "--max-wait", "1ms")
	r.Call(t, r.token(nil), "list_metrics", "{}")
	r.expectNothing(t, r.token(nil), http.StatusTooManyRequests, "a minute")
	r.Call(t, r.token(claims{"sub": "lee"}), "list_metrics", "{}")
	r.expectCalls(t, "list_metrics  analyst", "get_metric rate_limited analyst", "list_metrics  analyst")
}

func TestABrokenPolicyServesNothing(t *testing.T) {
	r := start(t)
	awaitReadiness := func(status int) {
		sbtest.Eventually(t, fmt.Sprint("the status ", status), func() bool { return r.Do(t.Context(), http.MethodGet, "/readyz", "").Status == status })
	}
	awaitReadiness(http.StatusOK)
	path := store.PolicyPath(r.agent.StorePath)
	write(t, path, "version: 1\nblock: [helth]\n")
	r.expectNothing(t, r.token(nil), http.StatusServiceUnavailable, "policy file")
	awaitReadiness(http.StatusServiceUnavailable)
	if got := r.Do(t.Context(), http.MethodGet, "/healthz", ""); got.Status != http.StatusOK || !strings.Contains(r.Log(), "helth") {
		t.Errorf("%+v\n%s", got, r.Log())
	}
	sbtest.Check(t, os.Remove(path))
	awaitReadiness(http.StatusOK)
	r.Call(t, r.token(nil), "list_metrics", "{}")
	r.expectCalls(t, "get_metric policy_blocked ", "list_metrics  analyst")
}

// A key that JSON-RPC does not know sends a call by way of the SDK.
func TestDirectRepliesAreTheSDKs(t *testing.T) {
	r := start(t, "--max-requests-per-minute", "0")
	for _, params := range []string{
		`"name":"list_metrics"`,
		`"arguments":{"name":"Île <&> \u2028 \"x\""},"name":"describe_entity"`,
		`"name":"describe_entity","arguments":{"name":"sale"},"_meta":{"progressToken":1}`,
		`"name":"describe_entity","arguments":{"name":"sale"},` + newMeta,
		`"name":"describe_entity",` + strings.Replace(newMeta, "Capabilities", "", 1),
		`"name":"list_metrics","name":"describe_entity",` + newMeta,
	} {
		for _, headers := range [][]string{nil, {"Mcp-Protocol-Version: 2025-06-18"}, newHeaders("tools/call", "describe_entity")} {
			for _, id := range []string{"7", `"a-1"`} {
				body := strings.Replace(message("tools/call", params), "7", id, 1)
				direct, sdk := r.Post(t.Context(), r.token(nil), body, headers...), r.Post(t.Context(), r.token(nil), `{"x":1,`+body[1:], headers...)
				if direct.Status != sdk.Status || !reflect.DeepEqual(direct.Get("@this").Value(), sdk.Get("@this").Value()) {
					t.Errorf("%s %v:\n%+v\n%+v", body, headers, direct, sdk)
				}
			}
		}
	}
	for pair := range slices.Chunk(r.calls(t), 2) {
		if a, b := pair[0], pair[1]; a.Tool != b.Tool || a.Caller != b.Caller || a.Arguments != b.Arguments || a.ErrorKind != b.ErrorKind {
			t.Errorf("the rows differ:\n%+v\n%+v", a, b)
		}
	}
}
