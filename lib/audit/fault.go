package audit

import "fmt"

// A Fault is one sign that a log is not as it was written.
type Fault struct {
	Kind FaultKind
	// Row is the id of the row at fault, or 0 if it is the log as a whole.
	Row int64
	// Message is one line, which names the row.
	Message string
}

// FaultKind says what sort of fault was found.
type FaultKind string

// The kinds of fault.
const (
	Mismatch   FaultKind = "mismatch"    // a row does not have the hash that it holds
	Gap        FaultKind = "gap"         // rows are missing before this one
	Cut        FaultKind = "cut"         // rows are missing from the end
	Unguarded  FaultKind = "unguarded"   // the table or its triggers were changed
	Diverged   FaultKind = "diverged"    // the log does not extend the checkpoint
	BadArchive FaultKind = "bad archive" // an archive is missing, damaged or another
)

func faultf(kind FaultKind, row int64, format string, a ...any) Fault {
	if row != 0 {
		format = fmt.Sprintf("row %d: %s", row, format)
	}
	return Fault{kind, row, fmt.Sprintf(format, a...)}
}

// A link is where the chain stands after a row. The zero link is its start.
type link struct {
	id   int64
	hash Hash
}

func (l link) head() Head { return Head{l.id, l.hash} }
func (h Head) link() link { return link{h.Rows, h.Hash} }

func (r *record) link() link {
	hash, _ := r.hash(colChainHash)
	return link{r.id(), hash}
}

// check returns r's fault, if it has one, as the row after prev.
func (h *hasher) check(prev link, r *record) (Fault, bool) {
	id := r.id()
	if fault, found := checkID(prev, id); found {
		return fault, true
	}
	want, typed := h.next(prev.hash, r)
	if !typed {
		return faultf(Mismatch, id, "chain mismatch: a column holds a value of the wrong type"), true
	}
	if got, ok := r.hash(colChainHash); !ok || got != want {
		stored, _ := r[colChainHash].([]byte)
		return mismatch(id, want, stored), true
	}
	return Fault{}, false
}

// checkID returns the fault, if any, of a row with this id after prev.
func checkID(prev link, id int64) (Fault, bool) {
	switch {
	case id < 1:
		return faultf(Mismatch, 0, "row %d: ids begin at 1", id), true
	case id <= prev.id:
		return faultf(Gap, id, "out of order: it follows row %d", prev.id), true
	case id == prev.id+2:
		return faultf(Gap, id, "gap: row %d is missing before it", id-1), true
	case id != max(prev.id, 0)+1:
		return faultf(Gap, id, "gap: rows %d to %d are missing before it", max(prev.id, 0)+1, id-1), true
	}
	return Fault{}, false
}

func mismatch(id int64, want Hash, stored []byte) Fault {
	return faultf(Mismatch, id, "chain mismatch  expected=%s  actual=%.64x", want.String(), stored)
}

const issuedSQL = `SELECT coalesce(max(CAST(seq AS INTEGER)), 0) FROM sqlite_sequence WHERE name = 'mcp_audit'`

// checkIssued returns the fault, if any, of a log that ends at row last.
func checkIssued(last, issued int64) (Fault, bool) {
	if last >= issued {
		return Fault{}, false
	}
	return faultf(Cut, last+1, "missing: the log ends at row %d, but the store has issued %d", last, issued), true
}
