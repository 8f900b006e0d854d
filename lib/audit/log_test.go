package audit

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"sb/lib/store/sqlite"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// TestMain turns the test binary into a server when it is given a store.
func TestMain(m *testing.M) {
	if path := os.Getenv("AUDIT_TEST_STORE"); path != "" {
		n, _ := strconv.Atoi(os.Getenv("AUDIT_TEST_CALLS"))
		if err := serve(path, n); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	if os.Getenv("AUDIT_TEST_ARCHIVE") != "" {
		archiveForEver()
	}
	pgtest.Main(m)
}

// serve appends n rows, and prints each one's caller as its reply.
func serve(path string, n int) error {
	db, err := openStore(path)
	if err != nil {
		return err
	}
	log := NewLog(db, path)
	for i := range n {
		e := sample(i)
		e.Caller = fmt.Sprintf("%d/%d", os.Getpid(), i)
		if err := log.Append(context.Background(), e); err != nil {
			return err
		}
		fmt.Println(e.Caller)
	}
	return db.Close()
}

func startServer(t *testing.T, path string, calls int) (*exec.Cmd, *bufio.Reader) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), "AUDIT_TEST_STORE="+path, fmt.Sprint("AUDIT_TEST_CALLS=", calls))
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	sbtest.Check(t, err)
	sbtest.Check(t, cmd.Start())
	return cmd, bufio.NewReader(out)
}

func readStore(t *testing.T, path string) testStore {
	t.Helper()
	db, err := sqlite.OpenReadOnly(path)
	sbtest.Check(t, err)
	t.Cleanup(func() { db.Close() })
	return testStore{TB: t, path: path, db: db, log: NewLog(db, path)}
}

func TestFourProcessesShareANewStore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	var servers []*exec.Cmd
	var replies []*bufio.Reader
	for range 4 {
		cmd, out := startServer(t, path, 200)
		servers, replies = append(servers, cmd), append(replies, out)
	}
	for _, out := range replies {
		_, err := out.ReadString('\n')
		sbtest.Check(t, err)
		readStore(t, path).wantFaults(full, "") // while they write
	}
	for _, cmd := range servers {
		sbtest.Check(t, cmd.Wait())
	}
	if res := readStore(t, path).wantFaults(full, ""); res.Checked != 800 {
		t.Errorf("the log has %d rows, want 800", res.Checked)
	}
}

func TestEveryReplySurvivesAKill(t *testing.T) {
	path, random := filepath.Join(t.TempDir(), "store.db"), rand.New(rand.NewPCG(3, 4))
	for round := range 12 {
		cmd, out := startServer(t, path, 1<<30)
		first := ""
		if round > 3 { // the earlier rounds die while starting
			first, _ = out.ReadString('\n')
		}
		time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
		sbtest.Check(t, cmd.Process.Kill())
		rest, err := io.ReadAll(out)
		sbtest.Check(t, err)
		_ = cmd.Wait()
		if cmd.ProcessState.Exited() {
			t.Fatal("the server failed before it was killed")
		}
		replies := strings.Fields(first + string(rest))
		if len(replies) == 0 {
			continue
		}
		s := readStore(t, path)
		s.wantFaults(full, "")
		var rows int
		sbtest.Check(t, s.db.QueryRow("SELECT count(*) FROM mcp_audit WHERE caller_id LIKE ?", fmt.Sprint(cmd.Process.Pid, "/%")).Scan(&rows))
		if rows != len(replies) && rows != len(replies)+1 {
			t.Fatalf("%d replies left %d rows", len(replies), rows)
		}
	}
}

func TestConcurrentAndCancelledCalls(t *testing.T) { inBoth(t, 0, concurrentAndCancelledCalls) }

func concurrentAndCancelledCalls(t *testing.T, s testStore) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() {
			for i := range 25 {
				if err := s.log.Append(ctx, sample(i)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	if res := s.wantFaults(full, ""); res.Checked != 400 {
		t.Errorf("the log has %d rows, want 400", res.Checked)
	}
}

func TestAppendTxSharesItsTransactionsFate(t *testing.T) {
	s := newStore(t, 1)
	for _, commit := range []bool{false, true} {
		tx, err := s.db.Begin()
		sbtest.Check(t, err)
		sbtest.Check(t, AppendTx(t.Context(), tx, sample(0)))
		if commit {
			sbtest.Check(t, tx.Commit())
		} else {
			sbtest.Check(t, tx.Rollback())
		}
		s.add(1)
	}
	if res := s.wantFaults(full, ""); res.Checked != 4 {
		t.Errorf("the log has %d rows, want 4", res.Checked)
	}
}

func TestTriggersStopChanges(t *testing.T) {
	s := newStore(t, 3)
	for _, change := range []string{
		"UPDATE mcp_audit SET status = 'empty'",
		"DELETE FROM mcp_audit",
		"INSERT OR REPLACE INTO mcp_audit SELECT * FROM mcp_audit WHERE id = 2",
		"REPLACE INTO mcp_audit SELECT * FROM mcp_audit WHERE id = 3",
	} {
		if _, err := s.db.Exec(change); err == nil || !strings.Contains(err.Error(), "mcp_audit is append-only") {
			t.Errorf("%s: error = %v", change, err)
		}
	}
}

func TestAppendFailsClosed(t *testing.T) {
	for name, damage := range map[string]func(testStore){
		"short head":   func(s testStore) { s.tamper("UPDATE mcp_audit SET chain_hash = x'00' WHERE id = 3") },
		"edited head":  func(s testStore) { s.tamper("UPDATE mcp_audit SET status = 'empty' WHERE id = 3") },
		"cut end":      func(s testStore) { s.tamper("DELETE FROM mcp_audit WHERE id = 3") },
		"trigger gone": func(s testStore) { s.exec("DROP TRIGGER mcp_audit_no_update") },
		"table gone":   func(s testStore) { s.exec("DROP TABLE mcp_audit") },
		"rows swallowed": func(s testStore) {
			s.exec("CREATE TRIGGER eat BEFORE INSERT ON mcp_audit BEGIN SELECT RAISE(IGNORE); END")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStore(t, 3)
			sbtest.Check(t, s.log.Check(t.Context()))
			damage(s)
			for _, err := range []error{s.log.Append(t.Context(), sample(0)), NewLog(s.db, s.path).Check(t.Context())} {
				if !errors.Is(err, ErrTampered) {
					t.Errorf("error = %v", err)
				}
			}
		})
	}
}

func TestFullDisk(t *testing.T) {
	s := newStore(t, 1)
	s.db.SetMaxOpenConns(1)
	s.exec("PRAGMA max_page_count = 1") // no more than it has
	e := sample(0)
	e.SQL = strings.Repeat("x", 20_000)
	if err := sqlite.Explain(s.path, s.log.Append(t.Context(), e)); err == nil || !strings.Contains(err.Error(), "the disk is full") {
		t.Errorf("error = %v", err)
	}
	s.exec("PRAGMA max_page_count = 1000")
	sbtest.Check(t, s.log.Append(t.Context(), e))
	if res := s.wantFaults(full, ""); res.Checked != 2 {
		t.Errorf("the log has %d rows, want 2", res.Checked)
	}
}
