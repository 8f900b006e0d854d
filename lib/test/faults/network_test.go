//go:build linux

package faults

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"sb/lib/operate/postgres"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// onLoopback restarts the rig's server on a port, where the role needs its
// password, and connects the rig there.
func (r *rig) onLoopback(settings ...string) (address string) {
	port := r.freePort()
	r.db.Exec(r, "ALTER ROLE analyst PASSWORD '"+password+"'")
	r.must(r.db.Server.Restart(r.Context(), append(settings, "listen_addresses=127.0.0.1", fmt.Sprint("port=", port))...))
	r.db.URL = r.db.Server.URL(r.db.Name)
	address = fmt.Sprint("127.0.0.1:", port)
	r.connect(address, "")
	return address
}

func (r *rig) connect(addresses, options string) {
	r.conn = fmt.Sprintf("postgres://analyst:%s@%s/%s?%s", password, addresses, r.db.Name, options)
}

// standby returns a rig with the same store, on a server that streams from r's
// and lets no query hold up replay.
func (r *rig) standby() (s *rig, address string) {
	const where = "SHOW data_directory"
	s = r.in(r.T)
	s.db = pgtest.Server(r)
	from, to := r.db.Rows(r, where)[0][0], s.db.Rows(r, where)[0][0]
	r.must(r.db.Server.Stop(r.Context()))
	r.must(s.db.Server.Stop(r.Context()))
	r.must(os.RemoveAll(to))
	r.ok("", sbtest.Program(r, "cp"), "-a", from, to)
	r.must(s.db.Server.WriteFile("standby.signal", nil))
	r.must(r.db.Server.Start(r.Context()))
	port := r.freePort()
	r.must(s.db.Server.Restart(r.Context(), "primary_conninfo="+r.db.URL, "max_standby_streaming_delay=0", "listen_addresses=127.0.0.1", fmt.Sprint("port=", port)))
	s.db.Name, address = r.db.Name, fmt.Sprint("127.0.0.1:", port)
	s.connect(address, "")
	return s, address
}

func TestStandby(t *testing.T) {
	t.Parallel()
	primary := rigOn(t, pgtest.Server(t, "synchronous_commit=on"))
	first := primary.onLoopback()
	standby, second := primary.standby()
	standby.setUp()

	t.Run("recovery conflict", func(t *testing.T) { recoveryConflict(primary.in(t), standby.in(t)) })
	t.Run("failover", func(t *testing.T) {
		primary, standby := primary.in(t), standby.in(t)
		standby.connect(first+","+second, "")
		anyHost := standby.serve()
		standby.connect(first+","+second, "target_session_attrs=primary")
		onlyPrimary := standby.serve()
		anyHost.ask(takings, rightTakings)
		onlyPrimary.ask(takings, rightTakings)

		primary.must(primary.db.Server.Stop(t.Context()))
		anyHost.ask(takings, rightTakings)
		onlyPrimary.ask(takings, "source_unavailable")

		standby.db.Exec(t, "SELECT pg_promote()")
		standby.db.Exec(t, "INSERT INTO sales VALUES (3, 1, 8)")
		anyHost.ask(takings, `[{"takings":20}]`)
		onlyPrimary.ask(takings, `[{"takings":20}]`)
		standby.index()
		anyHost.finish()
		onlyPrimary.finish(first, second)
	})
}

// recoveryConflict has replay take a lock that a query on the standby holds.
func recoveryConflict(primary, standby *rig) {
	const migrate = "ALTER TABLE sales ALTER cents SET DEFAULT 0"
	h := standby.serve()
	h.begin(100, sleepy)
	standby.awaitSleepers(1)
	ctx, stop := context.WithCancel(primary.Context())
	defer stop()
	var migrations sync.WaitGroup
	migrations.Go(func() {
		for ctx.Err() == nil && primary.db.Server.Exec(context.WithoutCancel(ctx), primary.db.Name, migrate) == nil {
			time.Sleep(20 * time.Millisecond)
		}
	})
	h.expect("source_unavailable")
	stop()
	migrations.Wait()
	standby.awaitIdle()
	standby.await(fmt.Sprintf("SELECT pg_last_wal_replay_lsn() >= '%s'", primary.db.Rows(primary, "SELECT pg_current_wal_flush_lsn()")[0][0]))

	// One conflict alone costs a second try, and no error.
	h.begin(101, sleepy)
	standby.awaitSleepers(1)
	primary.db.Exec(primary, "UPDATE pace SET seconds = 0; "+migrate)
	h.expect(`[{"sleepy":2}]`)
	h.finish()
	if log, err := standby.db.Server.Log(); err != nil || !strings.Contains(log, "conflict with recovery") {
		standby.Errorf("the standby saw no conflict: %v\n%s", err, log)
	}
}

func TestTLSWithAClientCertificate(t *testing.T) {
	t.Parallel()
	r := rigOn(t, pgtest.Server(t))
	// Each certificate is its own authority.
	for _, name := range []string{"server", "analyst"} {
		r.ok("", sbtest.Program(r, "openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
			"-subj", "/CN="+name, "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", name+".key", "-out", name+".crt")
	}
	for _, name := range []string{"server.key", "server.crt", "analyst.crt"} {
		content, err := os.ReadFile(r.path(name))
		r.must(err)
		r.must(r.db.Server.WriteFile(name, content))
	}
	r.must(r.db.Server.WriteFile("pg_hba.conf", []byte("local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256 clientcert=verify-full\n")))
	address := r.onLoopback("ssl=on", "ssl_ca_file=analyst.crt")
	file := func(name string) string { return url.QueryEscape(r.path(name)) }
	trust, identity := "sslmode=verify-full&sslrootcert=", "&sslcert="+file("analyst.crt")+"&sslkey="+file("analyst.key")

	r.connect(address, trust+file("server.crt")+identity)
	r.setUp()
	h := r.serve()
	h.ask(takings, rightTakings)
	h.begin(100, sleepy)
	r.awaitSleepers(1)
	h.Send(t, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":100}}`)
	h.finish()

	for options, cause := range map[string]string{
		trust + file("server.crt"):             "requires a valid client certificate",
		trust + file("analyst.crt") + identity: "unknown authority",
		"sslmode=disable":                      "no encryption",
		trust + file("server.crt") + identity + "&password=not-" + password: "password authentication failed",
	} {
		r.connect(address, options)
		r.couldNotRun(r.run("", "sb-introspect"), cause)
		h := r.serve()
		h.ask(takings, "source_unavailable")
		h.finish(cause)
	}
}

func TestPasswordWithSpecialCharacters(t *testing.T) {
	t.Parallel()
	r := rigOn(t, pgtest.Server(t))
	address := r.onLoopback()
	const odd = password + "@ss#/%x"
	r.db.Exec(t, "ALTER ROLE analyst PASSWORD '"+odd+"'")
	at := "@" + address + "/" + r.db.Name

	r.conn = "postgres://" + url.UserPassword("analyst", odd).String() + at
	r.setUp()
	r.conn = "postgres://analyst" + at
	if got := r.runAfter("export PGPASSWORD='"+odd+"'", "", "sb-mcp", "call", "get_metric", takings); !strings.Contains(got.Stdout, rightTakings) {
		t.Errorf("with PGPASSWORD: %+v", got)
	}
	for _, r.conn = range []string{"postgres://analyst:" + odd + at, "analyst:" + odd + at} {
		r.couldNotRun(r.run("", "sb-introspect"), "%40")
		r.couldNotRun(r.run("", "sb-mcp"), "%40")
	}
}

// throughPgBouncer connects the rig through a pooler that has one connection
// for all its clients.
func (r *rig) throughPgBouncer() {
	server, err := url.Parse(r.db.URL)
	r.must(err)
	port := r.freePort()
	args := []string{r.write("pgbouncer.ini", fmt.Sprintf(`[databases]
* = host=%s port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %s
pool_mode = transaction
default_pool_size = 1
`, server.Query().Get("host"), server.Query().Get("port"), port, r.write("users.txt", `"analyst" "`+password+`"`)))}
	if os.Geteuid() == 0 { // it refuses root, and few others may enter the socket's folder
		owner := r.ok("", sbtest.Program(r, "stat"), "--printf", "%U", server.Query().Get("host"))
		r.openTo(owner, r.dir)
		args = append(args, "--user", owner)
	}
	bouncer := exec.CommandContext(r.Context(), sbtest.Program(r, "pgbouncer"), args...)
	r.must(bouncer.Start())
	r.Cleanup(func() { _ = bouncer.Wait() }) // it was killed
	address := fmt.Sprint("127.0.0.1:", port)
	sbtest.Eventually(r, "PgBouncer", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	r.connect(address, "")
}

func TestPgBouncerWithAPoolOfOne(t *testing.T) {
	t.Parallel()
	r := rigOn(t, pgtest.New(t))
	r.db.Exec(t, "GRANT INSERT ON sales TO analyst")
	direct := r.ok("", "sb-introspect")
	r.throughPgBouncer()
	if pooled := r.ok("", "sb-introspect"); pooled != direct {
		t.Errorf("through the pooler the stream is\n%s\nand not\n%s", pooled, direct)
	}
	r.setUp()

	h := r.serve()
	const calls = 30
	for id := range calls {
		h.begin(100+id, variant(takings, id))
	}
	for range calls {
		h.expect(rightTakings)
	}
	h.begin(200, sleepy)
	r.awaitSleepers(1)
	h.Send(t, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":200}}`)
	r.awaitIdle()
	withShortTimeout := r.serve("--statement-timeout-ms", "100")
	withShortTimeout.ask(sleepy, "query_timeout")

	psql, err := postgres.Client(t.Context(), "psql")
	sbtest.Need(t, "psql", err)
	const next = "INSERT INTO sales VALUES (3, 1, 8); SELECT current_setting('statement_timeout'), count(*) FROM pg_prepared_statements"
	if got := r.ok(next, psql, "-XqAt", r.conn); got != "0|0\n" {
		t.Errorf("the next client finds on its session: %s", got)
	}
	h.ask(takings, `[{"takings":20}]`)
	h.finish()
}
