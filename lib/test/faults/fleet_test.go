//go:build linux

package faults

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

var fleetRounds = flag.Int("rounds", 3, "how many times the log's Postgres goes down under a fleet")

// nginxConf takes the folder, the servers and the port. A call that met a dead server is sent to the next.
const nginxConf = `daemon off; master_process off; pid %[1]s/nginx.pid; error_log /dev/null;
events {}
http {
	access_log off;
	client_body_temp_path %[1]s; proxy_temp_path %[1]s; fastcgi_temp_path %[1]s; uwsgi_temp_path %[1]s; scgi_temp_path %[1]s;
	upstream sb { %[2]s keepalive 8; }
	server {
		listen 127.0.0.1:%[3]d;
		location / {
			proxy_pass http://sb;
			proxy_http_version 1.1;
			proxy_set_header Connection "";
			proxy_next_upstream error non_idempotent;
		}
	}
}`

// A fleet is three servers behind nginx. Each has its own copy of the store, and all share one log.
type fleet struct {
	*rig
	log       *pgtest.DB
	servers   [3]*agenttest.Remote
	addresses [3]string
	proxy     *agenttest.Remote
	token     string
}

func newFleet(t *testing.T) *fleet {
	nginx := sbtest.Program(t, "nginx")
	// The log's Postgres does not wait for its write-ahead log unless sb makes it.
	f := &fleet{rig: newRig(t), log: pgtest.Server(t, "synchronous_commit=off")}
	f.ok("", "sb-store", "apply", f.write("roles.yaml", "{version: 1, roles: {robot: {}}}"))
	f.log.Exec(t, f.asOwner("sb-audit", "setup"))
	f.token = strings.TrimSpace(f.asOwner("sb-store", "token", "add", "reports", "--role", "robot"))
	f.log.Role(t, "sb_server")
	var upstreams string
	for i := range f.servers {
		f.ok("", "sb-store", "backup", fmt.Sprint("copy", i))
		f.addresses[i] = "127.0.0.1:0"
		f.start(i)
		upstreams += "server " + f.addresses[i] + " max_fails=0; "
	}
	port := f.freePort()
	cmd := exec.CommandContext(t.Context(), nginx, "-e", "stderr", "-c", f.write("nginx.conf", fmt.Sprintf(nginxConf, t.TempDir(), upstreams, port)))
	cmd.Stderr = t.Output()
	f.must(cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // it was killed
	f.proxy = &agenttest.Remote{URL: fmt.Sprint("http://127.0.0.1:", port), Client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 8}}}
	sbtest.Eventually(t, "nginx", func() bool { return f.proxy.Do(t.Context(), http.MethodGet, "/readyz", "").Status == http.StatusOK })
	return f
}

// asOwner runs a command that must succeed, on the log.
func (f *fleet) asOwner(args ...string) string {
	f.Helper()
	got := sbtest.Run(f, sbtest.Cmd{Args: append(args, "--audit-url-env", "LOG"), Env: append(f.env(), "LOG="+f.log.URL), Dir: f.dir})
	if got.Code != 0 {
		f.Fatalf("%s: %+v", args, got)
	}
	return got.Stdout
}

func (f *fleet) start(i int) {
	f.servers[i] = agenttest.Listen(f, append(f.env(), "LOG="+f.log.Server.RoleURL("sb_server", f.log.Name)),
		"--listen", f.addresses[i], "--store-path", f.path(fmt.Sprint("copy", i)), "--audit-url-env", "LOG", "--max-requests-per-minute", "0")
	f.addresses[i] = strings.TrimPrefix(f.servers[i].URL, "http://")
}

func (f *fleet) kill(i int) {
	f.must(f.servers[i].Process.Kill())
	f.servers[i].Wait()
}

// crashLog ends the log's Postgres with no checkpoint, so that it loses what it had not written.
func (f *fleet) crashLog() {
	postmaster := gjson.Parse(f.log.Rows(f, `SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)`)[0][0]).Int()
	f.must(syscall.Kill(int(postmaster), syscall.SIGQUIT))
	f.must(f.log.Server.Stop(f.Context()))
}

// ask reports whether a call got its data. The filter's value names the call in the log.
func (f *fleet) ask(server *agenttest.Remote, id int64) bool {
	arguments := fmt.Sprintf(`{"name":"takings","filters":[{"column":"sale.id","op":"lt","value":%d}]}`, id)
	response := server.Post(f.Context(), f.token, agenttest.CallMessage("get_metric", arguments))
	switch got := outcome(gjson.Parse(response.Body)); {
	case response.Status == http.StatusOK && got == rightTakings:
		return true
	case got == "audit_unavailable", response.Status == http.StatusServiceUnavailable:
	case response.Status == http.StatusBadGateway, response.Status == 0: // a server died before its reply, or within it
	default:
		f.Errorf("call %d: %d %.1000s", id, response.Status, response.Body)
	}
	return false
}

// A load is clients that call without pause.
type load struct {
	calls, answers atomic.Int64
	answered       sync.Map
	stop           func()
}

func (f *fleet) startLoad() *load {
	l := &load{}
	ctx, cancel := context.WithCancel(f.Context())
	var clients sync.WaitGroup
	for range 8 {
		clients.Go(func() {
			for ctx.Err() == nil {
				if id := 100 + l.calls.Add(1); f.ask(f.proxy, id) {
					l.answered.Store(id, true)
					l.answers.Add(1)
				} else {
					time.Sleep(10 * time.Millisecond)
				}
			}
		})
	}
	l.stop = func() { cancel(); clients.Wait() }
	f.Cleanup(l.stop)
	return l
}

func (l *load) await(t *testing.T, more int64) {
	goal := l.answers.Load() + more
	sbtest.Eventually(t, "more answers", func() bool { return l.answers.Load() >= goal })
}

func TestFleetUnderKillsAndRestarts(t *testing.T) {
	f, random := newFleet(t), rand.New(rand.NewPCG(4, 4))
	load := f.startLoad()
	for round := range *fleetRounds {
		load.await(t, 20+random.Int64N(100))
		first, second := random.IntN(3), random.IntN(3)
		f.kill(first)
		load.await(t, random.Int64N(20))
		if round%3 == 2 {
			f.must(f.log.Server.Stop(t.Context()))
		} else {
			f.crashLog()
		}
		for _, server := range f.servers {
			if f.ask(server, 99) {
				t.Error("data left while the log was away")
			}
		}
		f.must(f.log.Server.Start(t.Context()))
		f.start(first)
		f.kill(second)
		f.start(second)
		if round%2 == 1 {
			f.asOwner("sb-audit", "verify", "--checkpoint", "checkpoint")
		}
	}
	load.await(t, 20)
	load.stop()

	f.asOwner("sb-audit", "verify", "--full", "--checkpoint", "checkpoint")
	rows := 0
	for line := range strings.Lines(f.asOwner("sb-audit", "list", "--json", "--limit", "100000000", "--tool", "get_metric", "--status", "success")) {
		load.answered.Delete(gjson.Get(line, "arguments.filters.0.value").Int())
		rows++
	}
	for id := range load.answered.Range {
		t.Fatalf("call %d was answered, and the log has no success for it", id)
	}
	t.Logf("%d calls, %d answers, %d rows", load.calls.Load(), load.answers.Load(), rows)
	f.checkDoctor()
	f.checkRevocation()
}

// checkDoctor wants sb-doctor to find its calls in the shared log, and to warn of the owner's role.
func (f *fleet) checkDoctor() {
	checks := f.asOwner("sb-doctor", "--verify", "--host", "manual", "--json")
	for _, want := range []string{"has a row for each", "may do more than append"} {
		if !strings.Contains(checks, want) {
			f.Errorf("want %q in %s", want, checks)
		}
	}
}

func (f *fleet) checkRevocation() {
	for i, server := range f.servers {
		if !f.ask(server, 99) {
			f.Errorf("server %d does not answer:\n%s", i, server.Log())
		}
	}
	f.asOwner("sb-store", "token", "revoke", "reports")
	for i, server := range f.servers {
		if got := server.Post(f.Context(), f.token, agenttest.CallMessage("list_metrics", "{}")); got.Status != http.StatusUnauthorized {
			f.Errorf("server %d gave a revoked token %d %s", i, got.Status, got.Body)
		}
	}
}
