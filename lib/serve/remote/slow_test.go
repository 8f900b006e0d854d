package remote_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sb/lib/audit"
	"sb/lib/serve"
	"sb/lib/serve/limit"
	"sb/lib/serve/remote"
	"sb/lib/test/agenttest"
	"sb/lib/test/sbtest"
)

// pipes is a listener with no network, so that a server can run on the test's own clock.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Addr() net.Addr { return &net.UnixAddr{} }

// send opens a connection, and writes some bytes at once and the rest at one a second.
func (p pipes) send(atOnce, slowly string) net.Conn {
	client, server := net.Pipe()
	p <- server
	go func() {
		_, err := io.WriteString(client, atOnce)
		for i := 0; err == nil && i < len(slowly); i++ {
			time.Sleep(time.Second)
			_, err = io.WriteString(client, slowly[i:i+1])
		}
	}()
	return client
}

// servePipes runs a server in this process, until stop is called.
func (r *rig) servePipes(t *testing.T) (p pipes, stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	tools := sbtest.Must(serve.Open(ctx, serve.Options{StorePath: r.agent.StorePath, Logf: t.Logf}))
	server := sbtest.Must(remote.Listen(ctx, tools, remote.Options{Address: "127.0.0.1:0", Limits: limit.Limits{Concurrent: 1, MaxWait: time.Second}}))
	p, served := make(pipes), make(chan error)
	sbtest.Check(t, server.SwapListener(p).Close())
	go func() { served <- server.Serve(ctx) }()
	return p, func() {
		cancel()
		sbtest.Check(t, <-served)
		sbtest.Check(t, tools.Close())
	}
}

func TestSlowClientsAreCutOff(t *testing.T) {
	r := prepare(t)
	token := sbtest.Must(r.agent.Server.Log.AddToken(t.Context(), audit.Token{Name: "nightly", Role: "robot"}))
	call, padding := agenttest.CallMessage("list_metrics", "{}"), strings.Repeat(" ", 100)
	head := func(token string) string {
		return fmt.Sprintf("POST /mcp HTTP/1.1\r\nHost: sb\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n", token, len(call+padding))
	}
	synctest.Test(t, func(t *testing.T) {
		p, stop := r.servePipes(t)
		for _, c := range []struct {
			name, atOnce, slowly string
			pause, closedAfter   time.Duration // the pause comes before any reading
			status               string
		}{
			{"silence", "", "", 0, 10 * time.Second, ""},
			{"slow headers", "POST /mcp HTTP/1.1\r\nHost:", padding, 0, 10 * time.Second, ""},
			{"a slow body", head(token) + call, padding, 0, 30 * time.Second, "HTTP/1.1 408"},
			{"a stranger's slow body", head("none") + call, padding, 0, 30 * time.Second, ""},
			{"a reply that is not taken", head(token) + call + padding, "", 31 * time.Second, 31 * time.Second, ""},
			{"an idle connection", head(token) + call + padding, "", 29 * time.Second, 11*time.Minute + 29*time.Second, "HTTP/1.1 200"},
		} {
			began, conn := time.Now(), p.send(c.atOnce, c.slowly)
			time.Sleep(c.pause)
			reply := string(sbtest.Must(io.ReadAll(conn)))
			if took := time.Since(began).Truncate(time.Second); took != c.closedAfter || !strings.HasPrefix(reply, c.status) || c.status == "" && strings.Contains(reply, "result") {
				t.Errorf("%s: closed after %v, with %q", c.name, took, reply)
			}
		}

		p.send(head(token)+call, padding)
		synctest.Wait()
		began := time.Now()
		stop()
		if took := time.Since(began).Truncate(time.Second); took != 25*time.Second {
			t.Errorf("with a request open, the drain took %v", took)
		}
		time.Sleep(2 * time.Second) // for the sender to notice
	})
	const cutOff, answered = "list_metrics invalid_argument robot", "list_metrics  robot"
	r.expectCalls(t, cutOff, answered, answered, cutOff)
}
