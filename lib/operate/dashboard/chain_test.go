package dashboard

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sb/lib/audit"
	"sb/lib/serve/envelope"
	"sb/lib/store/sqlite"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func appendRows(t *testing.T, path string, n int) {
	db := sbtest.Must(sqlite.Open(path))
	defer db.Close()
	tx := sbtest.Must(db.Begin())
	for i := range n {
		if err := audit.AppendTx(t.Context(), tx, audit.Entry{Tool: "get_metric", Status: envelope.Refused, Arguments: fmt.Sprintf("[%d]", i)}); err != nil {
			t.Fatal(err)
		}
	}
	if err := tx.Commit(); err != nil {
		t.Fatal(err)
	}
}

// tamper runs a statement with the log's triggers out of the way, and puts them back.
func tamper(path, statement string) {
	db := sbtest.Must(sqlite.Open(path))
	defer db.Close()
	var triggers string
	if err := db.QueryRow("SELECT group_concat(sql, ';') FROM sqlite_schema WHERE name IN ('mcp_audit_no_update', 'mcp_audit_no_delete')").Scan(&triggers); err != nil {
		panic(err)
	}
	sbtest.Must(db.Exec("BEGIN; DROP TRIGGER mcp_audit_no_update; DROP TRIGGER mcp_audit_no_delete;" + statement + ";" + triggers + "; COMMIT"))
}

// tamperUnseen is like tamper, but leaves the schema's version as it was, as an edit of the file's bytes would.
func tamperUnseen(path, statement string) {
	db := sbtest.Must(sqlite.Open(path))
	defer db.Close()
	var version int
	if err := db.QueryRow("PRAGMA schema_version").Scan(&version); err != nil {
		panic(err)
	}
	tamper(path, statement)
	sbtest.Must(db.Exec(fmt.Sprint("PRAGMA schema_version = ", version)))
}

// postponeFullPass makes the last whole pass seem so slow that no other is due.
func (s site) postponeFullPass() {
	s.chain.finish()
	s.chain.start(func(c chain) chain {
		c.Whole.Began = c.Whole.Ended.Add(-time.Hour)
		return c
	})
	s.chain.finish()
}

func TestTamperingShows(t *testing.T) {
	for statement, want := range map[string]string{
		"UPDATE mcp_audit SET arguments = '{}' WHERE id = 4":                     "row 4: chain mismatch",
		"DELETE FROM mcp_audit WHERE id = 4":                                     "row 4 is missing",
		"DELETE FROM mcp_audit WHERE id > 4; UPDATE sqlite_sequence SET seq = 4": "the log had 7 rows and now has 4",
	} {
		path := fixture(t, storePath(t), 1)
		appendRows(t, path, 5)
		s := serve(t, Options{StorePath: path})
		s.shows("audit", "intact through row 7")
		tamper(path, statement)
		s.shows("audit", "chain is broken", want, "!intact")
		s.shows("call?id=3", "Chain unverified")
	}
}

func TestLargeLogIsVerifiedByIncrements(t *testing.T) {
	path := fixture(t, storePath(t), 1)
	s := serve(t, Options{StorePath: path})
	s.shows("audit", "intact through row 2")
	s.postponeFullPass()
	whole, _ := s.chain.result()

	tamperUnseen(path, "UPDATE mcp_audit SET arguments = '{}' WHERE id = 1")
	appendRows(t, path, 3)
	s.shows("audit", "intact through row 5", "Checked from row 1 at "+whole.Whole.Began.UTC().Format(time.DateTime))

	s.chain.finish()
	appendRows(t, path, 2)
	tamperUnseen(path, "UPDATE mcp_audit SET arguments = '{}' WHERE id = 6")
	s.shows("audit", "row 6: chain mismatch", "!row 1: chain")
	s.shows("verify", "2 faults", "row 1: chain mismatch")
	s.shows("call?id=6", "Chain broken")
}

func TestUncheckedRowsAreNotCalledVerified(t *testing.T) {
	path := fixture(t, storePath(t), 1)
	s := serve(t, Options{StorePath: path})
	stall := func() (resume func()) {
		proceed := make(chan struct{})
		s.chain.finish()
		s.chain.start(func(c chain) chain { <-proceed; return c })
		return func() { close(proceed) }
	}
	resume := stall()
	s.shows("audit", "Verifying the audit chain", "!intact", "!success verified")
	resume()
	s.shows("audit", "intact through row 2")

	defer stall()()
	appendRows(t, path, 3)
	s.shows("audit", "intact through row 2", "3 newer rows not yet checked")
	s.shows("call?id=2", "Chain verified")
	s.shows("call?id=3", "Chain unverified")
}

func TestLogIsPaged(t *testing.T) {
	path := fixture(t, storePath(t), 1)
	appendRows(t, path, 120)
	s := serve(t, Options{StorePath: path})
	s.shows("refusals", "[119]", "[70]", "![69]")
	if _, body := s.get("audit?status=refused"); !strings.Contains(body, `href="?before=73&amp;status=refused"`) {
		t.Errorf("no link to the next page:\n%s", body)
	}
	s.shows("audit?status=refused&before=73", "[69]", "[20]", "![70]", "![19]", "Newest Older")
	s.shows("audit?status=refused&before=23", "[0]", "!Older")
}

func TestALogInPostgresWithArchives(t *testing.T) {
	t.Setenv("LOG_URL", pgtest.New(t).URL)
	at, path := audit.Location{URLEnv: "LOG_URL"}, fixture(t, storePath(t), 1)
	_, _, err := at.Setup(t.Context(), audit.Roles{})
	sbtest.Check(t, err)
	log := sbtest.Must(at.Open(t.Context(), path))
	defer log.Close()
	add := func(tool string) {
		sbtest.Check(t, log.Append(t.Context(), audit.Entry{Tool: tool, Status: envelope.Success}))
	}
	add("first_tool")
	s := serve(t, Options{StorePath: path, Audit: at})
	s.shows("audit", "intact through row 1", "first_tool", "!archived")
	s.chain.finish()

	add("second_tool")
	add("third_tool")
	sbtest.Must(log.Archive(t.Context(), time.Now(), audit.ArchiveDirs{Default: t.TempDir()}))
	s.shows("verify", "intact through row 4", "Checked from row 3", "Older rows are archived", "third_tool", "!second_tool")
	s.shows("audit?q=second", "No rows", "Rows 1 to 2 are archived, and were not searched")
	s.shows("call?id=2", "Row 2 is archived", "Later", "!Earlier")
}
