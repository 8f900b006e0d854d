package schemabrain_test

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"sb/lib/audit"
	"sb/lib/schemabrain"
	"sb/lib/store"
	"sb/lib/test/sbtest"
)

var full = audit.VerifyOptions{Full: true}

// A testStore is a copy of a store, open for any change.
type testStore struct {
	*testing.T
	path string
	db   *sql.DB
}

func copyStore(t *testing.T, original string) testStore {
	t.Helper()
	path := filepath.Join(t.TempDir(), "store.db")
	sbtest.Check(t, os.WriteFile(path, sbtest.Must(os.ReadFile(original)), 0o600))
	db := sbtest.Must(sql.Open("sqlite", path))
	t.Cleanup(func() { db.Close() })
	return testStore{t, path, db}
}

// theirStore holds 15 rows that SchemaBrain 0.6.0 wrote.
func theirStore(t *testing.T) testStore {
	return copyStore(t, sbtest.Shared(t, "schemabrain/audit-0.6.0.db"))
}

func ourStore(t *testing.T) testStore {
	return copyStore(t, filepath.Join(sbtest.Root(), "testdata", "stores", "v1.db"))
}

func (s testStore) exec(query string, args ...any) {
	s.Helper()
	_, err := s.db.Exec(query, args...)
	sbtest.Check(s, err)
}

// tamper runs an update behind the back of the trigger that forbids it.
func (s testStore) tamper(update string, args ...any) {
	s.Helper()
	var trigger string
	sbtest.Check(s, s.db.QueryRow("SELECT sql FROM sqlite_schema WHERE name = 'mcp_audit_no_update'").Scan(&trigger))
	s.exec("DROP TRIGGER mcp_audit_no_update")
	s.exec(update, args...)
	s.exec(trigger)
}

func (s testStore) reader() *audit.Reader { return sbtest.Must(schemabrain.NewReader(s.db)) }

// chain gives a row the hash that SchemaBrain would, after the row parent.
func (s testStore) chain(id, parent int64) {
	s.Helper()
	theirs := audit.NewFormatReader(s.db, audit.Format{Columns: 15, HashedColumns: 14})
	var prev audit.Hash
	if parent > 0 {
		prev = sbtest.Must(theirs.Get(s.Context(), parent)).ChainHash
	}
	hash := sha256.Sum256(append(prev[:], sbtest.Must(theirs.Canonical(s.Context(), id))...))
	s.tamper("UPDATE mcp_audit SET chain_hash = ? WHERE id = ?", hash[:], id)
}

// wantFaults verifies the log, and compares its faults with "kind@row ...".
func (s testStore) wantFaults(opts audit.VerifyOptions, want string) *audit.Result {
	s.Helper()
	res := sbtest.Must(schemabrain.Verify(s.Context(), s.reader(), opts))
	var got []string
	for _, f := range res.Faults {
		got = append(got, fmt.Sprintf("%s@%d", f.Kind, f.Row))
	}
	if strings.Join(got, " ") != want || res.Intact() != (want == "") {
		s.Errorf("the faults are %q, want %q", got, want)
	}
	return res
}

// audit runs sb-audit, and matches its stdout, then "|", then its stderr.
func (s testStore) audit(line string, code int, pattern string) {
	s.Helper()
	got := sbtest.Run(s, sbtest.Cmd{Args: strings.Fields("sb-audit " + line), Env: []string{"SB_STORE_PATH=" + s.path}})
	if got.Code != code || !regexp.MustCompile("(?s)"+pattern).MatchString(got.Stdout+"|"+got.Stderr) {
		s.Errorf("%s: got %+v, want exit %d and %s", line, got, code, pattern)
	}
}

// The hashes here are SchemaBrain 0.6.0's own output.
func TestVector(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	s := testStore{t, path, sbtest.Must(sql.Open("sqlite", path))}
	defer s.db.Close()
	s.exec(`CREATE TABLE schemabrain_meta (key, value);
		CREATE TABLE mcp_audit (id INTEGER PRIMARY KEY, occurred_at, source_connection_id, caller_id, tool_name, status, refusal_reason,
			cost_class, pii_categories, ast_shape_hash, rule_id, fingerprint, fingerprint_version, chain_hash, anchor_entity);
		INSERT INTO mcp_audit VALUES
			(1, '2026-06-13T00:00:00.000000Z', '87c80af69c3b0547', NULL, 'list_entities', 'success', NULL, 'small', '', NULL, NULL,
				x'501af286a571b5e12e8e5f8d6e0b9e376b9d4e526aa3683dc522e95c4a6d0a06', 'fp-v1', NULL, NULL),
			(2, '2026-06-13T00:00:01.000000Z', '87c80af69c3b0547', NULL, 'get_metric', 'refused', 'pii_blocked', 'refused', 'credential,payment_card', NULL, NULL,
				x'cc1fdff52c3c7d4e1a3cbf725b8f6429cba4db2b0a295d2baebd722855dcedd7', 'fp-v1', NULL, NULL)`)
	var head audit.Hash
	for i, want := range []string{
		"d97ecb13bf2d6b46c83cf55a5ecb715e8ac6e76e218a528b4ab8fa43114cce71", "cb936d29d6737055e26a5fad79e7fb2cd4f88399acf849bfb5daba5c4c6c3ad6",
	} {
		head = sha256.Sum256(append(head[:], sbtest.Must(s.reader().Canonical(t.Context(), int64(i+1)))...))
		if head.String() != want {
			t.Errorf("row %d hashes to %s, want %s", i+1, head, want)
		}
	}
}

func TestAuditReadsTheirStore(t *testing.T) {
	s := testStore{T: t, path: sbtest.Shared(t, "schemabrain/audit-0.6.0.db")}
	s.audit("verify", 0, `^intact: 15 rows.*\nhead: 40a97b943d69c38e9eebfde701d8452fa4a806bd5df9049c892d471786d59ce5\n\|$`)
	s.audit("verify --since 32637798", 0, `^intact: the last 3 of 15 rows`)
	s.audit("list --status degraded --json", 0, `^\{"id":7,[^\n]*\n\|$`)
}

func TestForks(t *testing.T) {
	s := theirStore(t)
	s.wantFaults(full, "")
	// As two servers would: each row repeats row 1, chained to the row given.
	s.exec("CREATE TABLE spare AS SELECT * FROM mcp_audit WHERE id = 1")
	for i, parent := range []int64{15, 15, 16, 0, 19} {
		s.exec("UPDATE spare SET id = ?; INSERT INTO mcp_audit SELECT * FROM spare", 16+i)
		s.chain(int64(16+i), parent)
	}
	if res := s.wantFaults(full, "fork@17 fork@18 fork@19"); !strings.Contains(res.Faults[1].Message, "follows row 16") {
		t.Errorf("message = %s", res.Faults[1].Message)
	}
	if res := s.wantFaults(audit.VerifyOptions{}, "fork@17"); res.Found != 3 {
		t.Errorf("result = %+v", res)
	}
	s.audit("verify", 1, `^row 17: [^\n]*a fork[^\n]*\nonly forks: 3 rows `)

	s.exec("DROP TRIGGER mcp_audit_no_update; UPDATE mcp_audit SET tool_name = 'x' WHERE id = 18")
	s.wantFaults(audit.VerifyOptions{}, "fork@17 mismatch@18 unguarded@0")
	s.wantFaults(full, "fork@17 mismatch@18 fork@19 unguarded@0")
	s.audit("verify", 1, `\nfailed: --full`)
}

func TestOlderStore(t *testing.T) {
	s := theirStore(t)
	s.exec("ALTER TABLE mcp_audit DROP anchor_entity")
	s.wantFaults(full, "")
	rows, err := s.reader().List(t.Context(), audit.Filter{Status: "refused", Tool: "get_metric", Since: time.Date(2026, 6, 13, 0, 0, 0, 0, time.UTC), Limit: 9})
	var ids []int64
	for _, row := range rows {
		ids = append(ids, row.ID)
	}
	if err != nil || fmt.Sprint(ids) != "[12 6 5]" {
		t.Errorf("listed %v, %v", ids, err)
	}
}

func TestClockThatSteppedBack(t *testing.T) {
	s := theirStore(t)
	s.tamper("UPDATE mcp_audit SET occurred_at = '2031-01-01T00:00:00.000000Z' WHERE id = 4")
	for year, want := range map[int]int64{2020: 1, 2030: 4, 2040: 16} {
		if got, err := s.reader().FirstSince(t.Context(), time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)); got != want || err != nil {
			t.Errorf("the first row since %d is %d (%v), want %d", year, got, err, want)
		}
	}
}

const disguise = "PRAGMA application_id = 0; PRAGMA user_version = 0; CREATE TABLE schemabrain_meta (key, value)"

func TestOurStoreCannotPassAsTheirs(t *testing.T) {
	s := ourStore(t)
	s.tamper("UPDATE mcp_audit SET sql = 'forged' WHERE id = 2")
	s.chain(1, 0)
	s.chain(2, 1)
	s.exec(disguise)
	s.wantFaults(full, "mismatch@1 mismatch@2")
}

func TestTheirStoreIsLeftAlone(t *testing.T) {
	s := ourStore(t)
	s.exec(disguise)
	sbtest.Check(t, s.db.Close())
	before := sbtest.Must(os.ReadFile(s.path))
	stream := sbtest.Must(os.ReadFile(filepath.Join(sbtest.Root(), "testdata", "stores", "shop.jsonl")))
	if _, err := store.LoadStream(t.Context(), s.path, bytes.NewReader(stream)); err == nil || !strings.Contains(err.Error(), "written by SchemaBrain") {
		t.Errorf("got the error %v", err)
	}
	if !bytes.Equal(before, sbtest.Must(os.ReadFile(s.path))) {
		t.Error("the file was changed")
	}
}
