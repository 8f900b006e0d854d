package audit

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sb/lib/store/sqlite"
	"sb/lib/test/sbtest"
)

var full = VerifyOptions{Full: true}

func TestEveryColumnIsHashed(t *testing.T) {
	s := newStore(t, 4)
	columns, err := sqlite.ScanColumn[string](s.db.Query("SELECT name FROM pragma_table_info('mcp_audit') WHERE name <> 'id'"))
	sbtest.Check(t, err)
	if len(columns) != numColumns-1 {
		t.Fatalf("the table has the columns %v", columns)
	}
	for _, column := range columns {
		var was any
		sbtest.Check(t, s.db.QueryRow("SELECT "+column+" FROM mcp_audit WHERE id = 2").Scan(&was))
		want := "mismatch@2"
		if column == "chain_hash" {
			want += " mismatch@3"
		}
		// Another value, then the same one in another storage class.
		for _, change := range []string{
			`CASE typeof(@) WHEN 'blob' THEN zeroblob(32) WHEN 'integer' THEN @ + 1 WHEN 'null' THEN '' ELSE @ || char(0) END`,
			`CASE typeof(@) WHEN 'blob' THEN lower(hex(@)) WHEN 'integer' THEN @ + 0.5 WHEN 'null' THEN 'null'
				ELSE coalesce(unhex(@), CAST(@ AS BLOB)) END`,
		} {
			t.Run(column, func(t *testing.T) {
				s.TB = t
				s.tamper(strings.ReplaceAll("UPDATE mcp_audit SET @ = "+change+" WHERE id = 2", "@", column))
				s.wantFaults(full, want)
			})
		}
		s.TB = t
		s.tamper("UPDATE mcp_audit SET "+column+" = coalesce(?, CASE WHEN ? THEN '' END) WHERE id = 2", was, was == "")
		s.wantFaults(full, "")
	}
}

func TestTampering(t *testing.T) {
	for _, c := range []struct{ name, rows, schema, want string }{
		{name: "first row gone", rows: "DELETE FROM mcp_audit WHERE id = 1", want: "gap@2"},
		{name: "middle gone", rows: "DELETE FROM mcp_audit WHERE id IN (2, 3)", want: "gap@4"},
		{name: "end cut", rows: "DELETE FROM mcp_audit WHERE id > 3", want: "cut@4"},
		{name: "emptied", rows: "DELETE FROM mcp_audit", want: "cut@1"},
		{name: "two edits", rows: "UPDATE mcp_audit SET status = 'empty' WHERE id IN (2, 4)", want: "mismatch@2 mismatch@4"},
		{name: "person removed", rows: "UPDATE mcp_audit SET person = NULL WHERE id = 2", want: "mismatch@2"},
		{name: "person added", rows: "UPDATE mcp_audit SET person = '' WHERE id = 3", want: "mismatch@3"},
		{name: "made format 1 again", schema: downgradeSQL, want: "mismatch@2 mismatch@4"},
		{name: "far id", rows: fmt.Sprint("UPDATE mcp_audit SET id = ", math.MaxInt64, " WHERE id = 5"), want: fmt.Sprint("gap@", math.MaxInt64)},
		{name: "negative id", rows: fmt.Sprint("UPDATE mcp_audit SET id = ", math.MinInt64, " WHERE id = 1"), want: "mismatch@0 gap@2"},
		{name: "row of an earlier version", rows: "UPDATE mcp_audit SET fingerprint_version = 'fp-v1' WHERE id = 5", want: "mismatch@5"},
		{name: "trigger gone", schema: "DROP TRIGGER mcp_audit_no_delete", want: "unguarded@0"},
		{name: "trigger idle", schema: "DROP TRIGGER mcp_audit_no_update; CREATE TRIGGER mcp_audit_no_update BEFORE UPDATE ON mcp_audit BEGIN SELECT 1; END", want: "unguarded@0"},
		{name: "trigger added", schema: "create trigger eat before insert on MCP_AUDIT begin select raise(ignore); end", want: "unguarded@0"},
		{name: "column added", schema: "ALTER TABLE mcp_audit ADD approved_by TEXT", want: "unguarded@0"},
		{name: "column gone", schema: "ALTER TABLE mcp_audit DROP sql", want: "unguarded@0"},
		{name: "table gone", schema: "DROP TABLE mcp_audit", want: strings.TrimSpace(strings.Repeat("unguarded@0 ", 5))},
		{name: "index added", schema: "CREATE INDEX mine ON mcp_audit (caller_id)"},
		{name: "vacuumed", schema: "VACUUM"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newStore(t, 5)
			if c.rows != "" {
				s.tamper(c.rows)
			} else {
				s.exec(c.schema)
			}
			s.wantFaults(full, c.want)
		})
	}
}

func TestFaultsAtTheEdgesOfSpans(t *testing.T) {
	s := newStore(t, spanRows+10)
	if res := s.wantFaults(full, ""); res.Checked != spanRows+10 || res.Head.Rows != res.Checked {
		t.Errorf("result = %+v", res)
	}
	s.tamper("UPDATE mcp_audit SET chain_hash = zeroblob(32) WHERE id = ?", spanRows)
	s.wantFaults(full, fmt.Sprintf("mismatch@%d mismatch@%d", spanRows, spanRows+1))
	s.wantFaults(VerifyOptions{}, fmt.Sprintf("mismatch@%d", spanRows))
	s.tamper("DELETE FROM mcp_audit WHERE id = ?", spanRows)
	s.wantFaults(full, fmt.Sprintf("gap@%d", spanRows+1))
}

func TestVerifySince(t *testing.T) { inBoth(t, 0, verifySince) }

func verifySince(t *testing.T, s testStore) {
	for hours := 5; hours > 0; hours-- {
		s.addAt(time.Now().Add(-time.Duration(hours)*time.Hour), sample(0))
	}
	prefix := func(id int64) string {
		row, err := s.reader().Get(t.Context(), id)
		sbtest.Check(t, err)
		return row.ChainHash.String()[:9]
	}
	s.tamper("UPDATE mcp_audit SET caller_id = 'x' WHERE id = 2")
	s.wantFaults(VerifyOptions{Since: prefix(1)}, "mismatch@2")
	s.wantFaults(VerifyOptions{Since: "210m"}, "mismatch@2")
	for since, want := range map[string]int64{strings.ToUpper(prefix(2)): 3, prefix(5): 0, "150m": 3, "1s": 1} {
		if res := s.wantFaults(VerifyOptions{Since: since}, ""); res.Checked != want {
			t.Errorf("since %s: checked %d rows, want %d", since, res.Checked, want)
		}
	}
	s.tamper("UPDATE mcp_audit SET occurred_at = '2001' WHERE id = 5")
	s.wantFaults(VerifyOptions{Since: "150m"}, "mismatch@5")

	s.tamper("UPDATE mcp_audit SET chain_hash = (SELECT chain_hash FROM mcp_audit WHERE id = 1) WHERE id = 3")
	for since, want := range map[string]string{prefix(1): "rows 1 and 3", "0123456789": "no row has", "abc": "8 or more"} {
		if _, err := s.reader().Verify(t.Context(), VerifyOptions{Since: since}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("since %s: error = %v, want %q", since, err, want)
		}
	}
}

func TestCheckpoint(t *testing.T) {
	saved := func(s testStore) VerifyOptions { return VerifyOptions{Checkpoint: &s.verify(full).Head} }
	s := newStore(t, 0)
	empty := saved(s)
	s.add(5)
	five := saved(s)
	s.add(1)
	s.wantFaults(empty, "")
	s.wantFaults(five, "")

	s.tamper("DELETE FROM mcp_audit WHERE id > 3; UPDATE sqlite_sequence SET seq = 3")
	s.wantFaults(full, "")
	s.wantFaults(five, "diverged@0") // cut
	s.add(4)
	s.wantFaults(full, "")
	s.wantFaults(five, "diverged@0")              // rebuilt
	newStore(t, 5).wantFaults(five, "diverged@0") // swapped
}

func TestCheckpointFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoint")
	if head, err := ReadCheckpoint(path); head != nil || err != nil {
		t.Fatalf("a missing file gave %v, %v", head, err)
	}
	line := docBlock(t, "json")
	sbtest.Check(t, os.WriteFile(path, []byte("\ufeff\r\n"+line+"\r\n"), 0o600))
	head, err := ReadCheckpoint(path)
	sbtest.Check(t, err)
	sbtest.Check(t, WriteCheckpoint(path, *head))
	if got, _ := os.ReadFile(path); string(got) != line {
		t.Errorf("wrote %s, want %s", got, line)
	}
	for _, bad := range []string{"", "{}", "null", line[:40], line + line, `{"sb_checkpoint":1}`, `{"sb_checkpoint":1,"rows":2}`, `{"sb_checkpoint":2}`} {
		sbtest.Check(t, os.WriteFile(path, []byte(bad), 0o600))
		if head, err := ReadCheckpoint(path); err == nil {
			t.Errorf("%q was read as %v", bad, head)
		}
	}
}
