package reach

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

var (
	specification = flag.String("tpch-sql", "", "a `folder` with the specification's queries as 1.sql to 22.sql, with the values that it validates them by")
	update        = flag.Bool("update", false, "write the digests of their answers anew")
)

const (
	// testScale is small, and gives each question some rows.
	testScale = "0.05"
	digests   = "testdata/tpch/answers.txt"
	// tpchDigits is how many digits of a number are compared, which is to the cent.
	tpchDigits = 14
)

// TestTPCH asks the 22 questions, and expects the rows that the specification's SQL gave.
func TestTPCH(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	agent := loadTPCH(t, db, testScale)
	if *update {
		var want []string
		for i := range lines(t, "testdata/tpch/calls.jsonl") {
			want = append(want, digest(i+1, db.Rows(t, specified(i+1))))
		}
		sbtest.Check(t, os.WriteFile(digests, []byte(strings.Join(want, "\n")+"\n"), 0o600))
	}
	wantDigests(t, agent)
}

func wantDigests(t *testing.T, agent *agenttest.Agent) {
	t.Helper()
	var got []string
	for i, call := range lines(t, "testdata/tpch/calls.jsonl") {
		rows, err := allRows(t, agent, call)
		if err != nil {
			t.Errorf("question %d: %v", i+1, err)
		}
		got = append(got, digest(i+1, rows))
	}
	if diff := cmp.Diff(lines(t, digests), got); diff != "" {
		t.Errorf("(-specification +query)\n%s", diff)
	}
}

func digest(question int, rows [][]string) string {
	return fmt.Sprintf("%d: %d rows, %.8x", question, len(rows), sha256.Sum256([]byte(strings.Join(normalized(rows, tpchDigits), "\n"))))
}

func specified(question int) string {
	return string(sbtest.Must(os.ReadFile(filepath.Join(*specification, strconv.Itoa(question)+".sql"))))
}

// BenchmarkTPCH times the first page of each call at scale 1, in turns with the specification's
// SQL, and keeps the best of three. It compares all pages with that SQL's rows.
func BenchmarkTPCH(b *testing.B) {
	sbtest.SkipUnlessAsked(b, *specification != "", "give -tpch-sql")
	db := pgtest.Server(b, "shared_buffers=3GB", "jit=off", "max_wal_size=8GB", "maintenance_work_mem=1GB")
	agent := loadTPCH(b, db, "1")
	calls := lines(b, "testdata/tpch/calls.jsonl")
	var logs, worst float64
	for i, call := range calls {
		sql := specified(i + 1)
		rows, err := allRows(b, agent, call)
		if err != nil || !slices.Equal(normalized(rows, tpchDigits), normalized(db.Rows(b, sql), tpchDigits)) {
			b.Errorf("question %d has other rows than the specification's: %v", i+1, err)
		}
		ours, theirs := time.Hour, time.Hour
		for range 3 {
			db.Exec(b, "SELECT pg_current_xact_id()") // a commit, so that no rows are reused
			ours, theirs = min(ours, timed(func() { agent.Call(b, "query", call) })), min(theirs, timed(func() { db.Rows(b, sql) }))
		}
		ratio := ours.Seconds() / theirs.Seconds()
		logs, worst = logs+math.Log(ratio), max(worst, ratio)
		fmt.Printf("%2d %7.0f ms %7.0f ms %5.2f\n", i+1, ours.Seconds()*1000, theirs.Seconds()*1000, ratio)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(math.Exp(logs/float64(len(calls))), "mean-ratio")
	b.ReportMetric(worst, "worst-ratio")
}

func timed(run func()) time.Duration {
	began := time.Now()
	run()
	return time.Since(began)
}

// loadTPCH fills a database with tpchgen-cli, and serves it.
func loadTPCH(t testing.TB, db *pgtest.DB, scale string) *agenttest.Agent {
	fillTPCH(t, db, scale)
	return serveTPCH(t, db)
}

func serveTPCH(t testing.TB, db *pgtest.DB) *agenttest.Agent {
	return serve(t, db, "public", string(sbtest.Must(os.ReadFile("testdata/tpch/definitions.yaml"))))
}

func fillTPCH(t testing.TB, db *pgtest.DB, scale string) {
	generator, dir := filepath.Join(sbtest.Root(), ".tools", "python", "bin", "tpchgen-cli"), t.TempDir()
	_, err := os.Stat(generator)
	sbtest.Need(t, "tpchgen-cli", err)
	if output, err := exec.CommandContext(t.Context(), generator, "csv", "--scale-factor", scale, "--output-dir", dir).CombinedOutput(); err != nil {
		t.Fatalf("tpchgen-cli: %v\n%s", err, output)
	}
	db.Load(t, "testdata/tpch/tables.sql")
	for _, file := range sbtest.Must(os.ReadDir(dir)) {
		db.Psql(t, fmt.Sprintf(`\copy %s FROM '%s' CSV HEADER`, strings.TrimSuffix(file.Name(), ".csv"), filepath.Join(dir, file.Name())))
	}
	db.Load(t, "testdata/tpch/keys.sql")
}
