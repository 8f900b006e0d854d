package audit

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"sb/lib/catalog"
	"sb/lib/serve/envelope"
	"sb/lib/store/sqlite"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// A testStore is a store that holds only a log.
type testStore struct {
	testing.TB
	path string
	db   *sql.DB
	log  *Log
}

// openStore creates the store unless another process just has.
func openStore(path string) (*sql.DB, error) {
	db, err := sqlite.Create(path)
	if err != nil {
		return nil, err
	}
	tx, err := db.Begin()
	if err != nil {
		return nil, err
	}
	var tables int
	if err := tx.QueryRow("SELECT count(*) FROM sqlite_schema").Scan(&tables); err != nil || tables > 0 {
		return db, errors.Join(err, tx.Rollback())
	}
	return db, errors.Join(Install(tx), sqlite.Mark(tx), tx.Commit())
}

// newStore returns a store with n rows.
func newStore(t testing.TB, n int) testStore {
	t.Helper()
	path := filepath.Join(t.TempDir(), "store.db")
	db, err := openStore(path)
	sbtest.Check(t, err)
	t.Cleanup(func() { db.Close() })
	s := testStore{t, path, db, NewLog(db, path)}
	s.add(n)
	return s
}

// sample returns a call like a real one: half are get_metric, with SQL.
func sample(i int) Entry {
	e := Entry{
		Source: "shop", Caller: "claude-desktop 1.2", Tool: "describe_entity", Status: envelope.Success,
		Arguments: `{"name":"invoice"}`, Duration: 1500 * time.Microsecond, PolicyHash: strings.Repeat("ab", 32),
	}
	if i%2 == 1 {
		e.Tool, e.Rows, e.Categories = "get_metric", new(12), catalog.Location
		e.Person, e.Role, e.LinkID, e.SealedCall = "ada", "finance", "5f1c", []byte("sealed")
		e.Columns = []catalog.ColumnID{{Schema: "public", Table: "invoices", Column: "total"}}
		e.Arguments = `{"name":"total_revenue","time_grain":"month","group_by":["workspace.region"]}`
		e.SQL = `SELECT date_trunc('month', "invoice"."issued_at" AT TIME ZONE 'UTC') AS time_bucket,
  "workspace"."region" AS group_col_0, coalesce(sum("invoice"."total"), 0) AS "total_revenue"
FROM "public"."invoices" AS "invoice"
LEFT JOIN "public"."workspaces" AS "workspace" ON "invoice"."workspace_id" = "workspace"."id"
GROUP BY 1, 2 ORDER BY 1, 2 LIMIT $1`
	}
	return e
}

func (s testStore) add(n int) {
	s.Helper()
	entries := make([]Entry, n)
	for i := range entries {
		entries[i] = sample(i)
	}
	sbtest.Check(s, s.log.commit(s.Context(), recordsOf(entries)...))
}

func recordsOf(entries []Entry) (records []record) {
	for _, e := range entries {
		records = append(records, e.record())
	}
	return records
}

func recordAt(e Entry, id int64, at time.Time) record {
	r := e.record()
	r[colID], r[colOccurredAt] = id, formatTime(at)
	return r
}

// addAt adds a row as if the clock showed the given time.
func (s testStore) addAt(at time.Time, e Entry) {
	s.Helper()
	s.addRecord(recordAt(e, 0, at))
}

// addRecord chains a row as it is.
func (s testStore) addRecord(r record) {
	s.Helper()
	head, err := s.reader().Head(s.Context())
	sbtest.Check(s, err)
	r[colID] = head.Rows + 1
	hash, _ := (&hasher{layout: ourLayout}).next(head.Hash, &r)
	r[colChainHash] = hash[:]
	sbtest.Check(s, s.log.database.write(s.Context(), nil, func(end) ([]record, error) { return []record{r}, nil }))
}

func (s testStore) exec(query string, args ...any) {
	s.Helper()
	_, err := s.db.Exec(query, args...)
	sbtest.Check(s, err)
}

// tamper runs a statement past the triggers, and then puts them back.
func (s testStore) tamper(query string, args ...any) {
	s.Helper()
	if s.inPostgres() {
		s.exec("ALTER TABLE mcp_audit DISABLE TRIGGER USER")
		s.exec(query, args...)
		s.exec("ALTER TABLE mcp_audit ENABLE TRIGGER USER")
		return
	}
	s.exec("DROP TRIGGER mcp_audit_no_update; DROP TRIGGER mcp_audit_no_delete; DROP TRIGGER mcp_audit_no_replace")
	s.exec(query, args...)
	for _, name := range []string{"update", "delete", "replace"} {
		s.exec(ourSchema()["trigger mcp_audit_no_"+name])
	}
}

func (s testStore) reader() *Reader {
	s.Helper()
	r, err := s.log.Reader(s.Context())
	sbtest.Check(s, err)
	return r
}

func (s testStore) verify(opts VerifyOptions) *Result {
	s.Helper()
	res, err := s.reader().Verify(s.Context(), opts)
	sbtest.Check(s, err)
	return res
}

// wantFaults checks the faults, given as "kind@row" joined by spaces.
func (s testStore) wantFaults(opts VerifyOptions, want string) *Result {
	s.Helper()
	res := s.verify(opts)
	var got []string
	for _, f := range res.Faults {
		got = append(got, fmt.Sprintf("%s@%d", f.Kind, f.Row))
	}
	if strings.Join(got, " ") != want || res.Intact() != (want == "") {
		s.Errorf("faults = %v, want %q", res.Faults, want)
	}
	return res
}

// BenchmarkAppend times durable rows, from one caller and from sixteen.
func BenchmarkAppend(b *testing.B) {
	durable := pgtest.Server(b, "fsync=on", "full_page_writes=on")
	for name, s := range map[string]testStore{"SQLite": newStore(b, 0), "Postgres": setUp(b, durable, 0)} {
		for _, callers := range []int{1, 16} {
			b.Run(fmt.Sprint(name, "/", callers), func(b *testing.B) {
				var group errgroup.Group
				group.SetLimit(callers)
				for i := range b.N {
					group.Go(func() error { return s.log.Append(b.Context(), sample(i)) })
				}
				sbtest.Check(b, group.Wait())
			})
		}
	}
}

func BenchmarkVerify(b *testing.B) {
	const rows = 200_000
	s := newStore(b, rows)
	for b.Loop() {
		s.wantFaults(VerifyOptions{}, "")
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/rows, "ns/row")
}
