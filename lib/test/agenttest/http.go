package agenttest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/test/sbtest"
)

// A Remote is a running sb-mcp --listen, seen from the network. It is safe for concurrent use.
type Remote struct {
	// URL is that of the address which it listens on, with no path.
	URL     string
	Client  *http.Client
	Process *os.Process

	cmd    *exec.Cmd
	stderr sbtest.Buffer
	exited chan struct{}
}

var listening = regexp.MustCompile(`listening on (\S+),`)

// Listen is like [Start], for a server on a free port of the loopback address.
func Listen(t testing.TB, env []string, args ...string) *Remote {
	t.Helper()
	sbtest.Bin(t, "sb-server")
	cmd := exec.CommandContext(t.Context(), sbtest.Bin(t, "sb-mcp"), append([]string{"--listen", "127.0.0.1:0"}, args...)...)
	r := &Remote{Client: &http.Client{Transport: &http.Transport{}, Timeout: sessionTimeout}, cmd: cmd, exited: make(chan struct{})}
	cmd.Env, cmd.Stderr = slices.Concat(os.Environ(), []string{"DATABASE_URL="}, env), &r.stderr
	must(t, "start sb-mcp", cmd.Start())
	r.Process = cmd.Process
	go func() {
		_ = cmd.Wait() // the exit status tells
		close(r.exited)
	}()
	t.Cleanup(func() { r.Wait() })
	sbtest.Eventually(t, "the server to listen", func() bool {
		select {
		case <-r.exited:
			t.Fatalf("sb-mcp ended: %+v", r.Wait())
		default:
		}
		return listening.MatchString(r.Log())
	})
	r.URL = "http://" + listening.FindStringSubmatch(r.Log())[1]
	return r
}

// Log returns what the operator has been told so far.
func (r *Remote) Log() string { return r.stderr.String() }

// Wait waits for the server to exit.
func (r *Remote) Wait() sbtest.Result {
	<-r.exited
	return sbtest.Result{Stderr: r.Log(), Code: r.cmd.ProcessState.ExitCode()}
}

// A Response is a whole reply. If there was none, its status is 0 and its body the error.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Get returns a part of the body, by a path of gjson.
func (r Response) Get(path string) gjson.Result { return gjson.Get(r.Body, path) }

// Do sends a request. Each header is written as "Name: value".
func (r *Remote) Do(ctx context.Context, method, path, body string, headers ...string) Response {
	req := sbtest.Must(http.NewRequestWithContext(ctx, method, r.URL+path, strings.NewReader(body)))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	resp, err := r.Client.Do(req)
	if err != nil {
		return Response{Body: err.Error()}
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err != nil {
		return Response{Body: err.Error()}
	}
	return Response{resp.StatusCode, resp.Header, string(reply)}
}

// Post sends a message to /mcp, with a bearer token unless that is empty.
func (r *Remote) Post(ctx context.Context, token, message string, headers ...string) Response {
	usual := []string{"Content-Type: application/json", "Accept: application/json, text/event-stream"}
	if token != "" {
		usual = append(usual, "Authorization: Bearer "+token)
	}
	return r.Do(ctx, http.MethodPost, "/mcp", message, append(usual, headers...)...)
}

// CallMessage returns the message of a call, in a revision with a handshake.
func CallMessage(tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments)
}

// Call is like [Agent.Call], for the holder of a token.
func (r *Remote) Call(t testing.TB, token, tool, arguments string) gjson.Result {
	t.Helper()
	response := r.Post(t.Context(), token, CallMessage(tool, arguments))
	if response.Status != http.StatusOK || !response.Get("result").Exists() {
		t.Fatalf("%s has no result: %d %s\n%s", tool, response.Status, response.Body, r.Log())
	}
	return checked(t, response.Get("result.content.0.text").Str)
}
