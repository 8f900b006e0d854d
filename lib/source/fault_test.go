package source

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"sb/lib/catalog"
	"sb/lib/serve/envelope"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// A proxy stands between a loopback port and a test's database.
type proxy struct {
	port   int
	login  string // keywords, without host and port
	writes atomic.Int32
	silent atomic.Bool
}

func newProxy(t *testing.T, pg *pgtest.DB) *proxy {
	c := sbtest.Must(pgconn.ParseConfig(pg.URL))
	network, address := pgconn.NetworkAddress(c.Host, c.Port)
	l := sbtest.Must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { l.Close() })
	p := &proxy{port: l.Addr().(*net.TCPAddr).Port, login: fmt.Sprintf("user=%s dbname=%s", c.User, c.Database)}
	go func() {
		for {
			client, err := l.Accept()
			if err != nil {
				return
			}
			go p.serve(client, sbtest.Must(net.Dial(network, address)))
		}
	}()
	return p
}

func (p *proxy) serve(client, server net.Conn) {
	defer server.Close()
	go func() {
		_, _ = io.Copy(client, server)
		client.Close()
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		p.writes.Add(1)
		if !p.silent.Load() {
			_, _ = server.Write(buffer[:n])
		}
	}
}

func (p *proxy) conn() string { return fmt.Sprintf("host=127.0.0.1 port=%d %s", p.port, p.login) }

func freePort() int {
	l := sbtest.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}

var one = Query{SQL: "SELECT 1"}

func TestOneRoundTripThenSilence(t *testing.T) {
	t.Parallel()
	p := newProxy(t, pgtest.New(t))
	db := open(t, p.conn())
	expect(t, db, one, "1")
	before := p.writes.Load()
	expect(t, db, Query{SQL: "SELECT 1", Tagged: Tagged{Catalog: new(catalog.Catalog)}}, "1")
	if n := p.writes.Load() - before; n != 1 {
		t.Errorf("a read took %d writes", n)
	}
	p.silent.Store(true)
	expectError(t, db, Query{SQL: "SELECT 1", Timeout: time.Millisecond}, envelope.SourceUnavailable)
	p.silent.Store(false)
	expect(t, db, one, "1")
}

func TestFailover(t *testing.T) {
	p := newProxy(t, pgtest.New(t))
	dead := "host=" + t.TempDir()
	expect(t, open(t, fmt.Sprintf("%s,127.0.0.1 port=%d %s", dead, p.port, p.login)), one, "1")
}

func TestRestartsAndStandby(t *testing.T) {
	t.Parallel()
	pg := pgtest.Server(t, "default_transaction_isolation=serializable", "wal_level=replica")
	db := open(t, pg.URL+"&password=hunter2")
	id := sbtest.Must(db.Identify(t.Context()))
	indexed := Tagged{Catalog: &catalog.Catalog{Source: catalog.Source{Database: id.Name, SystemID: id.SystemID}}}

	sbtest.Check(t, pg.Server.Restart(t.Context()))
	expect(t, db, one, "1")

	sbtest.Check(t, pg.Server.Stop(t.Context()))
	e := expectError(t, db, one, envelope.SourceUnavailable)
	if told := Explain(&e).Error(); e.Cause == "" || !strings.Contains(told, e.Cause) || strings.Contains(told, "hunter2") {
		t.Errorf("the operator is told: %s", told)
	}

	sbtest.Check(t, pg.Server.WriteFile("standby.signal", nil))
	sbtest.Check(t, pg.Server.Start(t.Context()))
	expect(t, db, Query{SQL: "SELECT pg_is_in_recovery()", Tagged: indexed}, "t")

	expect(t, db, Query{SQL: "SELECT pg_promote()"}, "t")
	expect(t, db, Query{SQL: "SELECT pg_is_in_recovery()", Tagged: indexed}, "f")
}

func TestConflictsAreRetriedButNotForEver(t *testing.T) {
	pg := pgtest.New(t)
	// Each try leaves a session lock, which a rollback does not release.
	pg.Exec(t, `CREATE FUNCTION conflict(times int) RETURNS int LANGUAGE plpgsql AS $$
		DECLARE tries int := (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND classid = times);
		BEGIN
			PERFORM pg_advisory_lock(times, tries);
			IF tries < times THEN RAISE serialization_failure; END IF;
			RETURN tries;
		END $$`)
	db := open(t, pg.URL)
	expect(t, db, Query{SQL: "SELECT conflict(2)"}, "2")
	expectError(t, db, Query{SQL: "SELECT conflict(3)"}, envelope.SourceUnavailable)
}

func TestKilledQueryIsNotRunAgain(t *testing.T) {
	pg := pgtest.New(t)
	db := open(t, pg.URL)
	failed := make(chan error)
	go func() {
		_, err := db.Read(t.Context(), Query{SQL: "SELECT pg_sleep(5)"})
		failed <- err
	}()
	await(t, pg, sleepers, "1")
	pg.Exec(t, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'")
	if err := <-failed; err == nil || !strings.Contains(err.Error(), "57P01") {
		t.Errorf("got %v", err)
	}
}

func TestOutOfConnections(t *testing.T) {
	pg := pgtest.New(t)
	db := open(t, pg.Role(t, "latecomer"))
	pg.Exec(t, "ALTER ROLE latecomer CONNECTION LIMIT 0")
	if e := expectError(t, db, one, envelope.SourceUnavailable); !strings.Contains(e.Cause, "too many connections") {
		t.Errorf("cause: %s", e.Cause)
	}
	pg.Exec(t, "ALTER ROLE latecomer CONNECTION LIMIT -1")
	expect(t, db, one, "1")
}

func TestARotatedPasswordIsReadAgain(t *testing.T) {
	t.Parallel()
	pg := pgtest.Server(t)
	pg.Role(t, "rotated")
	sbtest.Check(t, pg.Server.WriteFile("pg_hba.conf", []byte("local all rotated scram-sha-256\nlocal all all trust\n")))
	sbtest.Check(t, pg.Server.Restart(t.Context()))
	file := filepath.Join(t.TempDir(), "pgpass")
	db := open(t, pg.Server.RoleURL("rotated", pg.Name)+"&passfile="+file)
	for _, password := range []string{"first", "second"} {
		pg.Exec(t, "ALTER ROLE rotated PASSWORD '"+password+"'; SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = 'rotated'")
		expectError(t, db, one, envelope.SourceUnavailable)
		sbtest.Check(t, os.WriteFile(file, []byte("*:*:*:rotated:"+password+"\n"), 0o600))
		expect(t, db, one, "1")
	}
}

func TestTheLimitOnTemporaryFilesIsNoOutage(t *testing.T) {
	pg := pgtest.New(t)
	pg.Exec(t, "ALTER DATABASE "+pg.Name+" SET temp_file_limit = 0; ALTER DATABASE "+pg.Name+" SET work_mem = '64kB'")
	expectError(t, open(t, pg.URL), Query{SQL: "SELECT count(*) FROM generate_series(1, 100000)"}, envelope.InvalidArgument)
}

func TestClientCertificate(t *testing.T) {
	t.Parallel()
	pg := pgtest.Server(t)
	pg.Role(t, "certified")
	// One self-signed certificate is the authority, the server and the client.
	key := sbtest.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "certified"}, DNSNames: []string{"db.test"},
		NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	bundle := append(
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: sbtest.Must(x509.MarshalPKCS8PrivateKey(key))}),
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: sbtest.Must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))})...)
	file, port := filepath.Join(t.TempDir(), "tls.pem"), freePort()
	sbtest.Check(t, os.WriteFile(file, bundle, 0o600))
	sbtest.Check(t, pg.Server.WriteFile("tls.pem", bundle))
	sbtest.Check(t, pg.Server.WriteFile("pg_hba.conf", []byte("local all all trust\nhostssl all all 127.0.0.1/32 cert\n")))
	sbtest.Check(t, pg.Server.Restart(t.Context(), "ssl=on", "ssl_cert_file=tls.pem", "ssl_key_file=tls.pem", "ssl_ca_file=tls.pem", "listen_addresses=127.0.0.1",
		fmt.Sprint("port=", port)))

	conn := fmt.Sprintf("host=db.test hostaddr=127.0.0.1 port=%d user=certified dbname=%s sslmode=verify-full sslrootcert=%s", port, pg.Name, file)
	expect(t, open(t, conn+" sslcert="+file+" sslkey="+file), Query{SQL: "SELECT current_user"}, "certified")
	if e := expectError(t, open(t, conn), one, envelope.SourceUnavailable); !strings.Contains(e.Cause, "certificate") {
		t.Errorf("cause: %s", e.Cause)
	}
}

func TestPgBouncerInTransactionMode(t *testing.T) {
	program := sbtest.Program(t, "pgbouncer")
	t.Parallel()
	pg := pgtest.New(t)
	p, port, ini := newProxy(t, pg), freePort(), filepath.Join(t.TempDir(), "pgbouncer.ini")
	sbtest.Check(t, os.WriteFile(ini, fmt.Appendf(nil, `[databases]
single = %[1]s pool_size=1
double = %[1]s pool_size=2
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
`, p.conn(), port), 0o600))
	bouncer := exec.CommandContext(t.Context(), program, ini)
	if os.Geteuid() == 0 {
		bouncer.Args = append(bouncer.Args, "--user", "nobody")
	}
	sbtest.Check(t, bouncer.Start())
	t.Cleanup(func() { _ = bouncer.Wait() }) // it was killed
	conn := fmt.Sprintf("host=127.0.0.1 port=%d user=any dbname=", port)
	db := open(t, conn+"single")
	for range 500 {
		if _, err := db.Read(t.Context(), one); err == nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}

	direct := sbtest.Must(open(t, pg.URL).Identify(t.Context()))
	indexed := Tagged{Catalog: &catalog.Catalog{Source: catalog.Source{Database: direct.Name, SystemID: direct.SystemID}}}
	expect(t, db, Query{SQL: "SELECT $1", Params: []string{"x"}, Timeout: time.Second, Tagged: indexed}, "x")
	expectError(t, db, Query{SQL: "SELECT 1/0"}, envelope.InvalidArgument)
	checkReadEach(t, db)
	makeBusy(t, db, countPrepared, "0")
	other := sbtest.Must(pgconn.Connect(t.Context(), conn+"single"))
	defer other.Close(t.Context())
	results := sbtest.Must(other.Exec(t.Context(), "CREATE TABLE written (); SHOW statement_timeout").ReadAll())
	if got := string(results[1].Rows[0][0]); got != "0" {
		t.Errorf("the next client has statement_timeout = %s", got)
	}
	checkCancel(t, pg, open(t, conn+"double"))
}

func TestQueriesWaitForTheOnlyConnectionThatIsAllowed(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	db := open(t, pg.Role(t, "limited"))
	pg.Exec(t, "ALTER DATABASE "+pg.Name+" CONNECTION LIMIT 1")
	var reads sync.WaitGroup
	defer reads.Wait()
	read := func(q Query) {
		reads.Go(func() {
			if _, err := db.Read(t.Context(), q); err != nil {
				t.Errorf("%+v: %v", q, Explain(err))
			}
		})
	}
	read(Query{SQL: fmt.Sprintf("SELECT pg_sleep(%g)", lightTimeout.Seconds()+1)})
	sbtest.Eventually(t, "the first query to connect", func() bool { return db.pool.Stat().AcquiredConns() == 1 })
	read(Query{SQL: "SELECT 1"})
	read(Query{SQL: "SELECT 1", Timeout: time.Minute, IsLight: true})
}
