package agenttest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"sb/lib/test/sbtest"
)

// sessionTimeout is how long a session may last, so that a hang fails its own test.
const sessionTimeout = time.Minute

// A Session is a running sb-mcp, seen from its host. It is for one goroutine.
type Session struct {
	In      io.WriteCloser
	Out     io.ReadCloser
	Process *os.Process

	cmd    *exec.Cmd
	lines  *bufio.Reader
	stderr strings.Builder
	lastID int
}

// Stdio is like [Start], and also makes the handshake.
func Stdio(t testing.TB, env []string, args ...string) *Session {
	t.Helper()
	s := Start(t, env, args...)
	s.Request(t, "initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"agenttest","version":"1"}}`)
	s.Send(t, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return s
}

// Start runs sb-mcp until the test ends. Env holds NAME=value pairs to add to
// the test's environment, whose own DATABASE_URL is not passed on.
func Start(t testing.TB, env []string, args ...string) *Session {
	t.Helper()
	program := sbtest.Bin(t, "sb-mcp")
	ctx, cancel := context.WithTimeout(context.Background(), sessionTimeout)
	s := &Session{cmd: exec.CommandContext(ctx, program, args...)}
	s.cmd.Env, s.cmd.Stderr = slices.Concat(os.Environ(), []string{"DATABASE_URL="}, env), &s.stderr
	var err error
	s.In, err = s.cmd.StdinPipe()
	must(t, "open stdin", err)
	s.Out, err = s.cmd.StdoutPipe()
	must(t, "open stdout", err)
	must(t, "start sb-mcp", s.cmd.Start())
	s.Process, s.lines = s.cmd.Process, bufio.NewReader(s.Out)
	t.Cleanup(func() {
		cancel()
		s.Wait()
	})
	return s
}

// Send writes one line.
func (s *Session) Send(t testing.TB, line string) {
	t.Helper()
	_, err := io.WriteString(s.In, line+"\n")
	must(t, "write to sb-mcp", err)
}

// Receive reads the next message, and fails the test if there is none.
func (s *Session) Receive(t testing.TB) gjson.Result {
	t.Helper()
	line, err := s.lines.ReadString('\n')
	if err != nil {
		t.Fatalf("read from sb-mcp: %v\n%+v", err, s.Wait())
	}
	if !gjson.Valid(line) {
		t.Fatalf("sb-mcp wrote a line that is not JSON: %.500s", line)
	}
	return gjson.Parse(line)
}

// Request sends a request and returns the whole response, which must come next.
func (s *Session) Request(t testing.TB, method, params string) gjson.Result {
	t.Helper()
	s.lastID++
	s.Send(t, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, s.lastID, method, params))
	response := s.Receive(t)
	if response.Get("id").Int() != int64(s.lastID) {
		t.Fatalf("%s was not answered next: %.500s", method, response.Raw)
	}
	return response
}

// Call is like [Agent.Call]. The arguments must be on one line.
func (s *Session) Call(t testing.TB, tool, arguments string) gjson.Result {
	t.Helper()
	response := s.Request(t, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
	if !response.Get("result").Exists() {
		t.Fatalf("%s has no result: %s", tool, response.Raw)
	}
	return checked(t, response.Get("result.content.0.text").Str)
}

// Close ends the server's input, and is otherwise like [Session.Wait].
func (s *Session) Close() sbtest.Result {
	s.In.Close()
	return s.Wait()
}

// Wait waits for the server to exit. Stdout holds what was not yet received.
func (s *Session) Wait() sbtest.Result {
	rest, _ := io.ReadAll(s.lines) // the test may have closed it
	_ = s.cmd.Wait()               // the exit status tells
	return sbtest.Result{Stdout: string(rest), Stderr: s.stderr.String(), Code: s.cmd.ProcessState.ExitCode()}
}
