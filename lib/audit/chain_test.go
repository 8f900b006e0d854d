package audit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sb/lib/catalog"
	"sb/lib/serve/envelope"
	"sb/lib/test/sbtest"
)

// docBlock returns the first code block of a language in the format's page.
func docBlock(t testing.TB, language string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/audit-log.md")
	sbtest.Check(t, err)
	_, rest, _ := strings.Cut(string(page), "```"+language+"\n")
	block, _, _ := strings.Cut(rest, "```")
	return block
}

var vectorTime = time.Date(2026, 6, 13, 0, 0, 0, 0, time.UTC)

func TestDocumentedVector(t *testing.T) {
	entries := []Entry{
		{
			Source: "shop", Caller: "zoë", Tool: "get_metric", Status: envelope.Success, Rows: new(12), Duration: 1500 * time.Microsecond,
			PolicyHash: "9f2c", Arguments: `{"name":"revenue"}`, SQL: "SELECT sum(total)\nFROM invoices WHERE total > $1",
		},
		{
			Source: "shop", Tool: "get_metric", Status: envelope.Refused, ErrorKind: envelope.PIIBlocked,
			Categories: catalog.Credential | catalog.PaymentCard, Anchor: "invoice", Duration: 80 * time.Microsecond,
		},
		{
			Source: "shop", Person: "ada", Role: "support", Tool: "query", Status: envelope.Refused, ErrorKind: envelope.PIIBlocked, Categories: catalog.Contact,
			Columns: []catalog.ColumnID{{Schema: "public", Table: "users", Column: "email"}}, LinkID: "5f1c", SealedCall: []byte{0xca, 0x11},
		},
	}
	h, head, got := hasher{layout: ourLayout}, Hash{}, ""
	for i, e := range entries {
		r := recordAt(e, int64(i+1), vectorTime.Add(time.Duration(i)*time.Second))
		head, _ = h.next(head, &r)
		got += string(h.buf[len(head):]) + "\n" + head.String() + "\n"
	}
	if want := docBlock(t, "text"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestAnyBytesRoundTrip(t *testing.T) {
	s := newStore(t, 2)
	var every []byte
	for c := range 256 {
		every = append(every, byte(c))
	}
	for i, odd := range []string{string(every), "\x00", "a\x00b", "\xff\xfe", "\xed\xa0\x80", "\u2028<&>/é", "007", `\u0000"`} {
		r := recordAt(sample(0), 0, time.Now())
		r[colTool], r[colCaller], r[colArguments], r[colSQL] = odd, odd, odd, odd // as format 1 kept them
		s.addRecord(r)
		row, err := s.reader().Get(t.Context(), int64(i+3))
		sbtest.Check(t, err)
		if row.Tool != odd || row.Caller.Value != odd || string(row.Arguments) != odd || row.SQL.Value != odd {
			t.Errorf("%q came back as %+v", odd, row)
		}
	}
	dir := t.TempDir()
	s.wantDocumentedVerifierAgrees(dir)
	sbtest.Must(s.log.Archive(t.Context(), time.Now(), ArchiveDirs{Named: dir}))
	s.wantDocumentedVerifierAgrees(dir)
}

func (s testStore) wantDocumentedVerifierAgrees(archiveDir string) {
	s.Helper()
	head := s.wantFaults(VerifyOptions{Archives: ArchiveDirs{Named: archiveDir}}, "").Head
	archives := sbtest.Must(filepath.Glob(filepath.Join(archiveDir, "audit-*.gz")))
	out, err := exec.Command(sbtest.Program(s, "python3"), append([]string{"-c", docBlock(s, "python"), s.path}, archives...)...).CombinedOutput()
	if want := fmt.Sprint(head.Rows, " ", head.Hash); err != nil || strings.TrimSpace(string(out)) != want {
		s.Errorf("the documented verifier printed %s (%v), want %s", out, err, want)
	}
}

func TestNewRowsHoldOnlyPortableText(t *testing.T) {
	s := newStore(t, 0)
	columns := []catalog.ColumnID{{Schema: "s", Table: "t", Column: "b, c"}, {Schema: "s", Table: "t", Column: "a"}, {Schema: "s", Table: "t", Column: "a"}}
	sbtest.Check(t, s.log.Append(t.Context(), Entry{Tool: "a\x00b\xff", Columns: columns, Status: envelope.Failed}))
	row := sbtest.Must(s.reader().Get(t.Context(), 1))
	if row.Tool != "a\uFFFDb\uFFFD" || !slices.Equal(row.Columns, []string{`s.t."b, c"`, "s.t.a"}) {
		t.Errorf("the row is %+v", row)
	}
}

func TestLongFieldsAreClipped(t *testing.T) {
	s := newStore(t, 0)
	long := strings.Repeat("é", 1<<20)
	e := Entry{Tool: long, SQL: long, Arguments: long, Status: envelope.Failed}
	sbtest.Check(t, s.log.Append(t.Context(), e))
	row, err := s.reader().Get(t.Context(), 1)
	sbtest.Check(t, err)
	if row.Tool != strings.Repeat("é", maxName-1)+"…" || row.SQL.Value != strings.Repeat("é", maxText-1)+"…" || string(row.Arguments) != row.SQL.Value {
		t.Errorf("kept %d, %d and %d bytes", len(row.Tool), len(row.SQL.Value), len(row.Arguments))
	}
	if row.Fingerprint != e.Fingerprint() {
		t.Error("the row does not have the entry's fingerprint")
	}
	s.wantFaults(VerifyOptions{}, "")
}

func TestFingerprintIsTheShape(t *testing.T) {
	base := sample(1)
	same := base
	same.Arguments, same.Caller, same.Rows = "{}", "other", nil
	if same.Fingerprint() != base.Fingerprint() {
		t.Error("values changed the fingerprint")
	}
	tool, query, categories := base, base, base
	tool.Tool, query.SQL, categories.Categories = "x", "x", catalog.Health
	for _, e := range []Entry{tool, query, categories} {
		if e.Fingerprint() == base.Fingerprint() {
			t.Errorf("%+v has the same fingerprint", e)
		}
	}
}
