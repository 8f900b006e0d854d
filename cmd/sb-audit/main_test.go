package main

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sb/lib/audit"
	"sb/lib/catalog"
	"sb/lib/cli"
	"sb/lib/serve/envelope"
	"sb/lib/store/sqlite"
	"sb/lib/test/sbtest"
)

var (
	answer  = audit.Entry{Tool: "get_metric", Status: envelope.Success, Arguments: `{"name":"revenue"}`, SQL: "SELECT 1", Rows: new(12), Person: "ada", Role: "finance", LinkID: "0123456789ab"}
	refusal = audit.Entry{Tool: "evil\x1b[2J\n", Status: envelope.Refused, ErrorKind: envelope.PIIBlocked, Categories: catalog.Credential,
		Columns: []catalog.ColumnID{{Schema: "public", Table: "users", Column: "password"}}}
)

// newStore moves to a new folder whose store holds n answers, then a refusal.
func newStore(t *testing.T, n int) *sql.DB {
	t.Helper()
	t.Chdir(t.TempDir())
	db, err := sqlite.Create("schemabrain.db")
	sbtest.Check(t, err)
	t.Cleanup(func() { db.Close() })
	tx, err := db.Begin()
	sbtest.Check(t, err)
	sbtest.Check(t, errors.Join(audit.Install(tx), sqlite.Mark(tx), tx.Commit()))
	log := audit.NewLog(db, "schemabrain.db")
	for range n {
		sbtest.Check(t, log.Append(t.Context(), answer))
	}
	sbtest.Check(t, log.Append(t.Context(), refusal))
	return db
}

// expect runs a command line, and matches its stdout, then "|", then its stderr.
func expect(t *testing.T, line string, code int, pattern string) string {
	t.Helper()
	var out, errs strings.Builder
	got := command.Execute(t.Context(), cli.Streams{Out: &out, Err: &errs}, strings.Fields(line))
	if all := out.String() + "|" + errs.String(); got != code || !regexp.MustCompile("(?s)"+pattern).MatchString(all) {
		t.Errorf("%s: exit %d and\n%.2000s\nwant exit %d and %s", line, got, all, code, pattern)
	}
	return out.String()
}

func TestList(t *testing.T) {
	newStore(t, 2)
	expect(t, "list", 0, `^id .*chain_hash +detail\n3 .*evil\\x1b\[2J\\n +refused +[0-9a-f]{16} +pii_blocked public.users.password \[credential\].*\n2 .* ada .*12 rows.* link 01234567 .*revenue.*\n1 `)
	expect(t, "list --json --tool get_metric --limit 1 --since 1h", 0, `^\{"id":2,"occurred_at":"[^"]+","tool_name":"get_metric","status":"success",`+
		`"cost_class":"small","pii_categories":"","fingerprint":"\w{64}","fingerprint_version":"fp-v2","chain_hash":"\w{64}",[^\n]*"arguments":\{"name":"revenue"\},"sql":"SELECT 1",[^\n]*`+
		`"person":"ada","role":"finance","tenant":null,"columns_touched":null,"link_id":"0123456789ab"\}\n\|$`)
	expect(t, "list --status empty", 0, `^\|sb-audit: no rows match`)
	expect(t, "list --search users.password --until 0s", 0, `detail\n3 [^\n]*\n\|$`)
	expect(t, "list --search revenue --caller FINANCE --limit 1", 0, `detail\n2 [^\n]* ada +finance [^\n]* name: revenue\n\|$`)
	expect(t, "list --until 1h", 0, `^\|sb-audit: no rows match`)
	expect(t, "list --limit 0", 0, `^\|$`)
	expect(t, "list --limit -1", 2, `--limit`)
	expect(t, "list --status fine", 2, `use success, empty`)
	expect(t, "list --since soon", 2, `such as 5m`)
}

func TestLongListsArePaged(t *testing.T) {
	newStore(t, pageRows)
	for _, line := range []string{"list --json --limit 5000", "tail --no-follow"} {
		if n := strings.Count(expect(t, line, 0, `\|$`), "\n"); n != pageRows+1 {
			t.Errorf("%s printed %d lines", line, n)
		}
	}
}

func TestTailFollows(t *testing.T) {
	db := newStore(t, 0)
	expect(t, "tail --no-follow --since 0s", 0, `^\|$`)
	ctx, interrupt := context.WithCancel(t.Context())
	r, w := io.Pipe()
	code := make(chan int)
	go func() {
		status := command.Execute(ctx, cli.Streams{Out: w, Err: os.Stderr}, []string{"tail"})
		w.Close()
		code <- status
	}()
	lines := bufio.NewScanner(r)
	if !lines.Scan() || !strings.Contains(lines.Text(), `evil\x1b[2J\n`) {
		t.Errorf("first line = %q", lines.Text())
	}
	sbtest.Check(t, audit.NewLog(db, "schemabrain.db").Append(ctx, answer))
	if !lines.Scan() || !strings.Contains(lines.Text(), "revenue") {
		t.Errorf("second line = %q", lines.Text())
	}
	interrupt()
	if got := <-code; got != 0 {
		t.Errorf("exit %d", got)
	}
}

func TestVerify(t *testing.T) {
	db := newStore(t, 2)
	expect(t, "verify --checkpoint saved", 0, `^intact: 3 rows, .*\nhead: \w{64}\n\|sb-audit: created the checkpoint saved`)
	sbtest.Check(t, audit.NewLog(db, "schemabrain.db").Append(t.Context(), answer))
	expect(t, "verify --checkpoint saved", 0, `held at row 3, now at row 4\n\|$`)
	expect(t, "verify --since 0s", 0, `^intact: the last 1 of 4 rows`)
	expect(t, "verify --since 1d", 2, `no row is older`)
	expect(t, "verify --since 1s --checkpoint saved", 2, `cannot go with`)
	expect(t, "verify --extends 9:"+strings.Repeat("a", 64), 1, `the log had 9 rows and now has 4`)
	expect(t, "verify --extends 9", 2, `a colon`)
	expect(t, "verify --checkpoint=", 2, `name a file`)
	expect(t, "verify --checkpoint nowhere/saved", 2, `write the checkpoint`)
	saved, err := os.ReadFile("saved")
	sbtest.Check(t, err)

	_, err = db.Exec("DROP TRIGGER mcp_audit_no_update; UPDATE mcp_audit SET row_count = 1 WHERE id < 3")
	sbtest.Check(t, err)
	expect(t, "verify", 1, `^row 1: chain mismatch  expected=\w{64}  actual=\w{64}\ntrigger mcp_audit_no_update is missing\nfailed`)
	expect(t, "verify --full --checkpoint saved", 1, `^row 1: .*\nrow 2: .*failed: 3 faults`)

	checkpoint, err := filepath.Abs("saved")
	sbtest.Check(t, err)
	newStore(t, 9)
	expect(t, "verify --checkpoint "+checkpoint, 1, `row 4 no longer has the hash`)
	if now, _ := os.ReadFile(checkpoint); !bytes.Equal(now, saved) {
		t.Errorf("the checkpoint became %s", now)
	}
}

func TestUnreadableStores(t *testing.T) {
	db := newStore(t, 0)
	_, err := db.Exec("PRAGMA user_version = 99")
	sbtest.Check(t, errors.Join(err, os.WriteFile("empty", nil, 0o600), os.WriteFile("notes", []byte("some text"), 0o600)))
	for path, message := range map[string]string{
		"schemabrain.db": "newer version", "missing": "no store at missing", "empty": "not a store", "notes": "not a SQLite file", ".": "not a file",
	} {
		for _, sub := range []string{"list", "tail", "verify"} {
			expect(t, sub+" --store-path "+path, 2, `^\|sb-audit: .*`+message)
		}
	}
}

func TestArchive(t *testing.T) {
	newStore(t, 4)
	expect(t, "archive", 2, `say which rows`)
	expect(t, "archive --before 1d", 0, `^no row is old enough`)
	expect(t, "verify --checkpoint saved", 0, `^intact: 5 rows`)
	expect(t, "archive --before 0s", 0, `^moved rows 1 to 4 of the store ./schemabrain.db to schemabrain.db-archive.audit-0+4-\w{16}.jsonl.gz\n\|$`)
	expect(t, "verify --checkpoint saved", 0, `^intact: 6 rows, .*rows 1 to 4 are archived \(1 file read\)`)
	expect(t, "list", 0, `\n6 .* archive .*\n5 [^\n]*\n\|sb-audit: rows 1 to 4 are archived`)
	sbtest.Check(t, os.Rename("schemabrain.db-archive", "vault"))
	expect(t, "verify", 1, `is missing\n.*--archive-dir`)
	expect(t, "verify --archive-dir vault", 0, `^intact: 6 rows`)
	expect(t, "verify --skip-archives", 0, `^intact: the last 2 of 6 rows`)
}
