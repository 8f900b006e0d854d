package hosts

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sb/lib/test/sbtest"
)

const team = "https://sb.example.com/mcp"

// wired returns the host's entry as compact JSON, after wiring each entry in turn.
func wired(t *testing.T, h *Host, entries ...Entry) string {
	t.Helper()
	for _, e := range entries {
		_, err := h.Wire(e)
		sbtest.Check(t, err)
	}
	encoded, err := h.format.read(contents(t, h.Path), h.key())
	sbtest.Check(t, err)
	var fields map[string]any
	sbtest.Check(t, json.Unmarshal(encoded, &fields))
	sorted, _ := json.Marshal(fields)
	return strings.ReplaceAll(string(sorted), team, "URL")
}

func TestEachHostsRemoteEntry(t *testing.T) {
	ways := []Remote{{URL: team}, {URL: team, ClientID: "c"}, {URL: team, TokenVariable: "T"}}
	for host, want := range map[string][3]string{ // empty where the host has no such setting
		"claude-code": {`{"type":"http","url":"URL"}`, `{"oauth":{"callbackPort":33418,"clientId":"c"},"type":"http","url":"URL"}`, `{"headers":{"Authorization":"Bearer ${T}"},"type":"http","url":"URL"}`},
		"cursor":      {`{"url":"URL"}`, `{"auth":{"CLIENT_ID":"c"},"url":"URL"}`, `{"headers":{"Authorization":"Bearer ${env:T}"},"url":"URL"}`},
		"windsurf":    {`{"serverUrl":"URL"}`, ``, `{"headers":{"Authorization":"Bearer ${env:T}"},"serverUrl":"URL"}`},
		"vscode":      {`{"type":"http","url":"URL"}`, `{"oauth":{"clientId":"c"},"type":"http","url":"URL"}`, `{"headers":{"Authorization":"Bearer ${env:T}"},"type":"http","url":"URL"}`},
		"zed":         {`{"url":"URL"}`, `{"oauth":{"client_id":"c"},"url":"URL"}`, ``},
		"gemini":      {`{"type":"http","url":"URL"}`, `{"oauth":{"clientId":"c","redirectUri":"http://localhost:33418/oauth/callback"},"type":"http","url":"URL"}`, `{"headers":{"Authorization":"Bearer ${T}"},"type":"http","url":"URL"}`},
		"codex":       {`{"url":"URL"}`, `{"oauth":{"client_id":"c"},"url":"URL"}`, `{"bearer_token_env_var":"T","url":"URL"}`},
	} {
		local := wired(t, hostWith(t, host, ""), ours)
		for i, r := range ways {
			h := hostWith(t, host, "")
			if err := h.CheckRemote(r); (err != nil) != (want[i] == "") {
				t.Errorf("%s, %+v: %v", host, r, err)
			}
			if want[i] == "" {
				continue
			}
			// Nothing is left of a local entry, of another server's, or of another way to sign in.
			earlier := []Entry{ours, {Remote: Remote{URL: "https://old.example.com/mcp"}}}
			for j, other := range ways {
				if i > 0 && want[j] != "" {
					earlier = append(earlier, Entry{Remote: other})
				}
			}
			for _, e := range earlier {
				if got := wired(t, h, ours, e, Entry{Remote: r}); got != want[i] {
					t.Errorf("%s, after %+v:\n got %s\nwant %s", host, e, got, want[i])
				}
			}
			if again, err := h.Wire(Entry{Remote: Remote{URL: team}}); again.Changed || err != nil {
				t.Errorf("%s: the address alone changed %s: %v", host, want[i], err)
			}
			if got := wired(t, h, ours); got != local {
				t.Errorf("%s, back from %s:\n got %s\nwant %s", host, want[i], got, local)
			}
		}
	}
}

func TestARemoteEntryKeepsSettingsAndNoSecret(t *testing.T) {
	for name, c := range map[string]struct{ host, before, after string }{
		"a table of variables": {"codex", `[mcp_servers.schemabrain] # sb
command = "/bin/sb-mcp"
args = [
  "--demo",
]
tool_timeout_sec = 20
  [mcp_servers.schemabrain.env]
  U = "postgres://u:secret@h/d"
[tui]
`, `[mcp_servers.schemabrain] # sb
tool_timeout_sec = 20
url = "https://sb.example.com/mcp"
[tui]
`},
		"another server's token": {"zed", `{"context_servers": {"schemabrain": {
  "url": "https://old.example.com/mcp", // ours
  "headers": {"Authorization": "Bearer secret"},
  "enabled": true,
}}}`, `{"context_servers": {"schemabrain": {
  "url": "https://sb.example.com/mcp",
  "enabled": true,
}}}`},
	} {
		h := hostWith(t, c.host, c.before)
		result, err := h.Wire(Entry{Remote: Remote{URL: team}})
		sbtest.Check(t, err)
		if diff := cmp.Diff(c.after, contents(t, h.Path)); diff != "" || !result.SecretLeft {
			t.Errorf("%s: %+v\n%s", name, result, diff)
		}
	}
}

func TestNewRemote(t *testing.T) {
	for typed, want := range map[string]string{
		"sb.example.com":                team,
		" HTTPS://SB.example.com/mcp/ ": team, //nolint:gocritic // pasted with its spaces
		"https://example.com/sb":        "https://example.com/sb/mcp",
		"http://[::1]:8080":             "http://[::1]:8080/mcp",
		"http://sb.example.com":         "needs https",
		"https://u:p@sb.example.com":    "no user",
		"postgres://u:p@db/shop":        "such as",
		"https://${HOST}":               "such as",
		"":                              "such as",
	} {
		r, err := NewRemote(typed, "", "")
		if r.URL != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %q, %v, want %s", typed, r.URL, err, want)
		}
	}
}
