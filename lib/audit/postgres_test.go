package audit

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sb/lib/source"
	"sb/lib/store/sqlite"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// locate returns the location of a database. It holds until the next call.
func locate(t testing.TB, url string) Location {
	t.Setenv("AUDIT_TEST_URL", url)
	return Location{URLEnv: "AUDIT_TEST_URL"}
}

func openURL(t testing.TB, url string) *Log {
	t.Helper()
	log, err := locate(t, url).Open(t.Context(), "")
	sbtest.Check(t, err)
	t.Cleanup(func() { log.Close() })
	return log
}

// setUp makes a log with n rows and its roles, and opens it as its owner. Its path is the URL.
func setUp(t testing.TB, db *pgtest.DB, n int) testStore {
	t.Helper()
	grants, _, err := locate(t, db.URL).Setup(t.Context(), Roles{Server: db.Name + "_server", Reader: db.Name + "_reader"})
	sbtest.Check(t, err)
	db.Exec(t, grants)
	log := openURL(t, db.URL)
	s := testStore{t, db.URL, log.db, log}
	s.add(n)
	return s
}

func (s testStore) inPostgres() bool {
	_, ok := s.log.database.(*postgresLog)
	return ok
}

// inBoth runs a test on a log of n rows in each database.
func inBoth(t *testing.T, n int, test func(*testing.T, testStore)) {
	t.Run("SQLite", func(t *testing.T) { test(t, newStore(t, n)) })
	t.Run("Postgres", func(t *testing.T) { test(t, setUp(t, pgtest.New(t), n)) })
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want %q", err, want)
	}
}

func TestTheLogsRotatedPasswordIsReadAgain(t *testing.T) {
	db := pgtest.Server(t)
	setUp(t, db, 0)
	role, file := db.Name+"_server", filepath.Join(t.TempDir(), "pgpass")
	sbtest.Check(t, db.Server.WriteFile("pg_hba.conf", []byte("local all "+role+" scram-sha-256\nlocal all all trust\n")))
	sbtest.Check(t, db.Server.Restart(t.Context()))
	rotate := func(password string) {
		db.Exec(t, "ALTER ROLE "+role+" LOGIN PASSWORD '"+password+"'")
		db.Exec(t, "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = '"+role+"'")
		sbtest.Check(t, os.WriteFile(file, []byte("*:*:*:*:"+password+"\n"), 0o600))
	}
	rotate("first")
	log := openURL(t, db.Server.RoleURL(role, db.Name)+"&passfile="+file)
	sbtest.Check(t, log.Append(t.Context(), sample(0)))
	rotate("second")
	sbtest.Check(t, log.Append(t.Context(), sample(1)))
	sbtest.Check(t, log.Check(t.Context()))
}

func TestBothDatabasesGiveTheSameChain(t *testing.T) {
	var heads []Head
	inBoth(t, 0, func(t *testing.T, s testStore) {
		for i, text := range []string{"", "NULL", `{"a\,b"}`, "zoë\x00\xff\r\n\t😀", strings.Repeat("é", 1<<17)} {
			e := sample(i)
			e.Tool, e.Caller, e.Arguments, e.Source = text, text, text, text
			s.addAt(vectorTime, e)
		}
		heads = append(heads, s.wantFaults(full, "").Head)
		if row, err := s.log.FindLink(t.Context(), "5f1c", vectorTime); err != nil || row.ID != 4 || string(row.SealedCall) != "sealed" {
			t.Errorf("the link gave row %d, %v", row.ID, err)
		}
		if rows, err := s.log.List(t.Context(), Filter{Tool: "\x00\xff", Limit: 1}); err != nil || len(rows) > 0 {
			t.Errorf("an odd tool gave %v, %v", rows, err)
		}
	})
	if len(heads) == 2 && heads[0] != heads[1] {
		t.Errorf("heads = %v", heads)
	}
}

func TestTheServersRoleCanOnlyAppend(t *testing.T) {
	db := pgtest.New(t)
	s := setUp(t, db, 2)
	server, reader := openURL(t, db.Role(t, db.Name+"_server")), openURL(t, db.Role(t, db.Name+"_reader"))
	sbtest.Check(t, server.Append(t.Context(), sample(0)))
	for _, statement := range []string{
		"UPDATE mcp_audit SET status = 'empty'", "SET sb.archiving = on; DELETE FROM mcp_audit", "TRUNCATE mcp_audit",
		"ALTER TABLE mcp_audit DISABLE TRIGGER USER", "DROP TABLE mcp_audit", "SET session_replication_role = replica",
		"UPDATE mcp_audit_issued SET id = 0", "INSERT INTO mcp_audit_clock_steps VALUES (2)", "UPDATE mcp_tokens SET role = 'x'",
		"CREATE TABLE mine ()", "CREATE TEMPORARY TABLE mine ()",
	} {
		_, err := server.db.Exec(statement)
		wantError(t, err, "42501")
	}
	_, err := server.AddToken(t.Context(), Token{Name: "mine", Role: "finance"})
	wantError(t, err, "the role that ran it")
	_, err = server.Archive(t.Context(), time.Now(), ArchiveDirs{Named: t.TempDir()})
	wantError(t, err, "the role that ran it")
	wantError(t, reader.Check(t.Context()), "permission denied")

	outOfOrder := recordAt(sample(0), 9, time.Now())
	outOfOrder[colChainHash] = make([]byte, 32)
	wantError(t, server.database.write(t.Context(), nil, func(end) ([]record, error) { return []record{outOfOrder}, nil }), "append-only")
	for _, accident := range []string{"UPDATE mcp_audit SET status = 'empty'", "DELETE FROM mcp_audit", "TRUNCATE mcp_audit"} {
		_, err := s.db.Exec(accident)
		wantError(t, err, "append-only")
	}
	for log, want := range map[*Log]bool{s.log: true, server: false} {
		if risks := sbtest.Must(log.Risks(t.Context())); strings.Contains(fmt.Sprint(risks), "more than append") != want {
			t.Errorf("risks = %q", risks)
		}
	}
	s.log = reader
	if res := s.wantFaults(full, ""); res.Checked != 3 {
		t.Errorf("the log has %d rows, want 3", res.Checked)
	}
}

func TestTamperingInPostgres(t *testing.T) {
	const idle = "RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'"
	db := pgtest.New(t)
	for _, c := range []struct{ rows, schema, want string }{
		{rows: "DELETE FROM mcp_audit WHERE id = 4", want: "gap@5"},
		{rows: "DELETE FROM mcp_audit WHERE id > 3", want: "cut@4"},
		{rows: "TRUNCATE mcp_audit", want: "cut@1"},
		{rows: "UPDATE mcp_audit SET person = 'eve' WHERE id IN (2, 5)", want: "mismatch@2 mismatch@5"},
		{schema: "DROP TRIGGER mcp_audit_no_change ON mcp_audit"},
		{schema: "ALTER TABLE mcp_audit DISABLE TRIGGER mcp_audit_in_order"},
		{schema: "CREATE OR REPLACE FUNCTION mcp_audit_no_change() " + idle},
		{schema: "CREATE FUNCTION eat() " + idle + "; CREATE TRIGGER eat BEFORE INSERT ON mcp_audit FOR EACH ROW EXECUTE FUNCTION eat()"},
		{schema: "CREATE RULE eat AS ON INSERT TO mcp_audit DO INSTEAD NOTHING"},
		{schema: "ALTER TABLE mcp_audit ENABLE ROW LEVEL SECURITY"},
		{schema: "ALTER TABLE mcp_audit SET UNLOGGED"},
		{schema: "ALTER TABLE mcp_audit ADD approved_by text"},
		{schema: "CREATE TABLE child () INHERITS (mcp_audit)"},
	} {
		t.Run(c.rows+c.schema, func(t *testing.T) {
			db.Exec(t, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
			_, _, err := locate(t, db.URL).Setup(t.Context(), Roles{})
			sbtest.Check(t, err)
			log := openURL(t, db.URL)
			s := testStore{t, db.URL, log.db, log}
			s.add(5)
			if c.rows != "" {
				s.tamper(c.rows)
			} else {
				s.exec(c.schema)
				c.want = "unguarded@0"
			}
			s.wantFaults(full, c.want)
			if err := log.Append(t.Context(), sample(0)); !errors.Is(err, ErrTampered) {
				t.Errorf("the next append gave %v", err)
			}
		})
	}
}

func TestTheLogNeedsADatabaseOfItsOwn(t *testing.T) {
	shop := pgtest.New(t)
	_, err := locate(t, shop.URL).Open(t.Context(), "")
	wantError(t, err, "sb-audit setup")
	shop.Exec(t, "CREATE SCHEMA sales; CREATE TABLE sales.orders ()")
	_, _, err = locate(t, shop.URL).Setup(t.Context(), Roles{})
	wantError(t, err, "such as sales.orders")

	db, other := pgtest.New(t), pgtest.New(t)
	s, _ := setUp(t, db, 1), setUp(t, other, 0)
	if _, created, err := locate(t, db.URL).Setup(t.Context(), Roles{}); created || err != nil {
		t.Errorf("setting up again gave %v, %v", created, err)
	}
	for url, same := range map[string]bool{db.Role(t, db.Name+"_reader"): true, shop.URL: false, other.URL: false} {
		src := sbtest.Must(source.Open(url))
		if err := s.log.RefuseSource(t.Context(), src); (err != nil) != same {
			t.Errorf("%s: error = %v", url, err)
		}
		src.Close()
	}
	_, err = Location{URLEnv: "postgres://ada:hunter2@host/db"}.Open(t.Context(), "")
	if wantError(t, err, "the name of a variable"); strings.Contains(fmt.Sprint(err), "hunter2") {
		t.Error("the error has the password")
	}
}

// A flakyConn now and then sends only the start of what it is given, or all of it, and hangs up.
type flakyConn struct {
	net.Conn
	random *rand.Rand
}

func (c flakyConn) Write(b []byte) (int, error) {
	if c.random.IntN(20) > 0 {
		return c.Conn.Write(b)
	}
	n, _ := c.Conn.Write(b[:min(len(b), c.random.IntN(4*len(b)))])
	return n, c.Close()
}

func TestUnknownOutcomesNeitherForkNorBreakTheChain(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, "ALTER DATABASE "+db.Name+" SET default_transaction_isolation = 'serializable'")
	s := setUp(t, db, 0)
	var replied sync.Map
	var replies atomic.Int64
	var wg sync.WaitGroup
	for server := range 3 {
		log := openURL(t, db.URL)
		config := log.database.(*postgresLog).config
		var dials atomic.Uint64
		dial := config.DialFunc
		config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			return flakyConn{conn, rand.New(rand.NewPCG(uint64(server), dials.Add(1)))}, err
		}
		for client := range 2 {
			wg.Go(func() {
				for i := range 150 {
					e := sample(i)
					e.Caller = fmt.Sprint(server, "/", client, "/", i)
					if err := log.Append(t.Context(), e); err == nil {
						replied.Store(e.Caller, true)
						replies.Add(1)
					} else if errors.Is(err, ErrTampered) {
						t.Error(err)
					}
				}
			})
		}
	}
	wg.Wait()
	rows := s.wantFaults(full, "").Checked
	callers := sbtest.Must(sqlite.ScanColumn[string](s.db.Query("SELECT DISTINCT caller_id FROM mcp_audit")))
	for _, caller := range callers {
		replied.Delete(caller)
	}
	for caller := range replied.Range {
		t.Errorf("the reply to %s has no row", caller)
	}
	if int64(len(callers)) != rows || rows <= replies.Load() || replies.Load() < 450 {
		t.Errorf("%d rows of %d calls, with %d replies: want no row twice, and some with no reply", rows, len(callers), replies.Load())
	}
}

func TestTheLogComesBack(t *testing.T) {
	db := pgtest.Server(t)
	s := setUp(t, db, 1)
	sbtest.Check(t, db.Server.Restart(t.Context()))
	s.add(1) // with no error from the session that the restart ended
	sbtest.Check(t, db.Server.Stop(t.Context()))
	wantError(t, s.log.Append(t.Context(), sample(0)), "cannot connect to the audit log's database")
	wantError(t, s.log.Check(t.Context()), "cannot connect")
	if _, err := s.log.Token(t.Context(), TokenPrefix+"x"); err == nil || errors.Is(err, ErrNoToken) {
		t.Errorf("a token's lookup gave %v", err)
	}
	sbtest.Check(t, db.Server.Start(t.Context()))
	sbtest.Check(t, s.log.Check(t.Context()))
	s.add(1)
	s.log = openURL(t, db.URL)
	if res := s.wantFaults(full, ""); res.Checked != 3 {
		t.Errorf("the log has %d rows, want 3", res.Checked)
	}
}
