package pgtest_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5/pgconn"

	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestParallelTestsGetTheirOwnDatabases(t *testing.T) {
	for i := range 4 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			db := pgtest.New(t)
			db.Exec(t, fmt.Sprintf("CREATE TABLE t (n int, s text); INSERT INTO t VALUES (%d, ''), (NULL, lower('É'))", i))
			want := [][]string{{fmt.Sprint(i), ""}, {"NULL", "é"}}
			if diff := cmp.Diff(want, db.Rows(t, "SELECT * FROM t ORDER BY n")); diff != "" {
				t.Error(diff)
			}
			conn, err := pgconn.Connect(t.Context(), db.Role(t, "Odd reader"))
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close(t.Context())
			if _, err := conn.Exec(t.Context(), "SELECT * FROM t").ReadAll(); err == nil || !strings.Contains(err.Error(), "permission denied") {
				t.Errorf("a role with no grants read the table: %v", err)
			}
		})
	}
}

func TestLoad(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Load(t, sbtest.Shared(t, "data/samples/pagila.sql.gz"))
	if got := db.Psql(t, "SELECT count(*), min(title) FROM film"); got != "1000|ACADEMY DINOSAUR\n" {
		t.Errorf("got %q", got)
	}
}

func TestServerOfATestsOwn(t *testing.T) {
	t.Parallel()
	db := pgtest.Server(t, "log_statement=all")
	db.Exec(t, "CREATE EXTENSION pg_stat_statements; SELECT count(*) AS needle FROM pg_stat_statements")
	if log, err := db.Server.Log(); err != nil || !strings.Contains(log, "needle") {
		t.Errorf("the statement is not in the log: %v\n%s", err, log)
	}
}

func TestServerEndsWithAKilledTest(t *testing.T) {
	if os.Getenv("BE_KILLED") != "" {
		fmt.Println(pgtest.New(t).URL)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	t.Parallel()
	tmp := t.TempDir()
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "BE_KILLED=1", "TMPDIR="+tmp)
	stdin, _ := cmd.StdinPipe()
	defer stdin.Close()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	url, _ := bufio.NewReader(stdout).ReadString('\n')
	conn, err := pgconn.Connect(t.Context(), strings.TrimSpace(url))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())

	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	if _, err := conn.Exec(t.Context(), "SELECT pg_sleep(60)").ReadAll(); err == nil {
		t.Fatal("the server outlived the test")
	}
	for range 3000 {
		if left, _ := os.ReadDir(tmp); len(left) == 0 {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Error("the server's folder was left behind")
}
