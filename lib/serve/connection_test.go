package serve_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sb/lib/audit"
	"sb/lib/serve"
	"sb/lib/test/agenttest"
	"sb/lib/test/sbtest"
)

func callLine(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}

func TestBadLinesEndNothing(t *testing.T) {
	r := newRig(t)
	s := agenttest.Stdio(t, r.env)
	const call = `{"jsonrpc":"2.0","id":7,"method":"tools/call"`
	nest := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	query := func(bytes int) string { return `{"query":"` + strings.Repeat("x", bytes) + `"}` }
	rows := 0
	for _, c := range []struct {
		line, reply string
		rows        int
	}{
		{" \t\r", "", 0},
		{"hello", "[null,-32700]", 0},
		{"\xff\x00", "[null,-32700]", 0},
		{"42", "[null,-32600]", 0},
		{`{"id":7,"method":"ping"}`, "[7,-32600]", 0},
		{`{"jsonrpc":"2.0","id":7,"result":{}}`, "", 0},
		{`{"jsonrpc":"2.0","id":"a","method":"no/such"}`, `["a",-32601]`, 0},
		{`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":[]}}`, "", 0},
		{nest(1_000_000), "[null,-32700]", 0},

		{callLine(7, "list_metrics", "{}") + " \r", `[7,"success"]`, 1},
		{callLine(7, "no_such", "{}"), `[7,true,"error"]`, 1},
		{callLine(7, "list_metrics", `"x"`), `[7,"error"]`, 1},
		{callLine(7, "get_metric", `{"filters":[{"value":`+nest(900)+`}]}`), `[7,"error"]`, 1},
		{callLine(7, "get_metric", nest(5000)), "[7,-32600]", 1},
		{callLine(7, "get_metric", nest(1_000_000)), "[null,-32700]", 1},
		{callLine(7, "find_relevant_tables", query(2<<20)), `[7,"error"]`, 1},
		{callLine(7, "find_relevant_tables", query(serve.MaxMessageBytes)), "[7,-32600]", 1},
		{"[" + callLine(7, "list_metrics", "{}") + "]", "[null,-32600]", 1},
		{call, "[null,-32700]", 1},
		{call + "}", "[7,-32600]", 1},
		{call + `,"params":null}`, "[7,-32600]", 1},
		{call + `,"params":[1]}`, "[7,-32602]", 1},
		{call + `,"params":{"name":5}}`, "[7,-32602]", 1},
		{call + `,"params":{}}`, `[7,true,"error"]`, 1},
		{`{"jsonrpc":"1.0","id":7,"method":"tools\/call"}`, "[7,-32600]", 1},
		{`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"list_metrics"}}`, "", 1},
	} {
		s.Send(t, c.line)
		if c.reply != "" {
			if got := s.Receive(t); got.Get("[id,error.code,result.isError,result.structuredContent.status]").Raw != c.reply {
				t.Errorf("%.120q: got %.400s, want %s", c.line, got, c.reply)
			}
		}
		s.Request(t, "ping", "{}")
		rows += c.rows
		r.expectRows(t, rows)
	}
	expectClean(t, s.Close())
}

func TestPipedRequestsAreAllAnswered(t *testing.T) {
	r := newRig(t)
	const calls = serve.MaxOpenCalls + 50
	lines := []string{"\ufeff" + `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18"}}`}
	for id := range calls {
		lines = append(lines, callLine(id, "get_metric", `{"name":"takings"}`))
	}
	got := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-mcp"}, Env: r.env, Stdin: strings.Join(lines, "\r\n")})
	if n := strings.Count(got.Stdout, `"status":"success"`); n != calls || got.Code != 0 {
		t.Errorf("%d of %d calls succeeded, exit status %d: %s", n, calls, got.Code, got.Stderr)
	}
	r.expectRows(t, calls)
}

// whileSleeping tests a session whose call 100 is running on the database. It does so with no
// earlier call, and with one, after which calls are direct.
func whileSleeping(t *testing.T, test func(t *testing.T, r rig, s *agenttest.Session, earlier int)) {
	t.Parallel()
	for earlier, name := range []string{"through the SDK", "direct"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			s := agenttest.Stdio(t, r.env, "--statement-timeout-ms", "0")
			for range earlier {
				s.Call(t, "list_metrics", "{}")
			}
			s.Send(t, callLine(100, "get_metric", `{"name":"sleepy"}`))
			r.awaitSleepers(t, "1")
			test(t, r, s, earlier)
		})
	}
}

func (r rig) awaitSleepers(t *testing.T, n string) {
	t.Helper()
	const sleepers = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
	for end := time.Now().Add(30 * time.Second); r.db.Rows(t, sleepers)[0][0] != n; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("there are not %s queries running", n)
		}
	}
}

func TestCancellingEndsTheQuery(t *testing.T) {
	whileSleeping(t, func(t *testing.T, r rig, s *agenttest.Session, earlier int) {
		s.Send(t, callLine(100, "list_metrics", "{}"))
		if got := s.Receive(t); !strings.Contains(got.Get("error.message").Str, "still open") {
			t.Errorf("an id in use got %s", got)
		}
		s.Call(t, "get_metric", `{"name":"takings"}`)
		s.Send(t, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":100}}`)
		r.awaitSleepers(t, "0")
		if got := s.Close(); got.Code != 0 || got.Stdout != "" {
			t.Errorf("%+v", got)
		}
		r.expectRows(t, earlier+3)
	})
}

func TestTerminationEndsTheQuery(t *testing.T) {
	sbtest.SkipOnWindows(t, "Windows has no SIGTERM")
	whileSleeping(t, func(t *testing.T, r rig, s *agenttest.Session, earlier int) {
		sbtest.Check(t, s.Process.Signal(syscall.SIGTERM))
		if got := s.Wait(); got.Code != 130 {
			t.Errorf("%+v", got)
		}
		r.awaitSleepers(t, "0")
		r.expectRows(t, earlier+1)
	})
}

func TestAHostThatLeavesEndsTheQuery(t *testing.T) {
	whileSleeping(t, func(t *testing.T, r rig, s *agenttest.Session, earlier int) {
		sbtest.Check(t, s.Out.Close())
		s.Send(t, callLine(101, "list_metrics", "{}"))
		if got := s.Wait(); got.Code != 2 {
			t.Errorf("%+v", got)
		}
		r.awaitSleepers(t, "0")
		r.expectRows(t, earlier+2)
	})
}

// The SDK answers a session's first call, and the second is direct.
func TestADirectCallIsAnsweredAsByTheSDK(t *testing.T) {
	const handshake = `{"protocolVersion":"%s","clientInfo":{"name":"host","version":"1"}}`
	r := newRig(t)
	log := sbtest.Must(audit.Location{}.OpenReadOnly(t.Context(), r.store))
	defer log.Close()
	for _, revision := range mcp.SupportedProtocolVersions() {
		s, arguments := agenttest.Start(t, r.env), "{},"+newMeta
		if revision < serve.NoHandshakeRevision {
			s.Request(t, "initialize", fmt.Sprintf(handshake, revision))
			arguments = "{}"
		}
		var replies [2]string
		for i := range replies {
			s.Send(t, callLine(7, "list_metrics", arguments))
			replies[i] = s.Receive(t).Get(`@pretty:{"sortKeys":true}`).Raw
		}
		if replies[0] != replies[1] || !strings.Contains(replies[0], "takings") {
			t.Errorf("in %s, the SDK gives %s\nand then comes %s", revision, replies[0], replies[1])
		}
		expectClean(t, s.Close())
		if rows := sbtest.Must(log.List(t.Context(), audit.Filter{Limit: 2})); rows[0].Caller != rows[1].Caller {
			t.Errorf("in %s, the callers are %v and %v", revision, rows[1].Caller, rows[0].Caller)
		}
	}
}
