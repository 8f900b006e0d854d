// Package audit keeps the tamper-evident log: one row for each tool
// call, each viewing of a link and each change to definitions, chained by SHA-256.
//
// A log lies in the store or in Postgres: begin with [Location.Open]. A server writes with
// [Log.Append], and a change to the store with [AppendTx]. A [Reader] lists and verifies, and
// [Log.Archive] moves old rows to files. Bearer tokens are kept beside the log, which is the one
// thing that all servers share. The formats are given byte for byte in docs/audit-log.md.
package audit

import (
	"crypto/sha256"
	"database/sql/driver"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/serve/envelope"
)

// The most characters that a field keeps. A longer one is cut, and ends in "…".
const (
	maxName = 256
	maxText = 65_536 // arguments and SQL
)

const (
	timeLayout         = "2006-01-02T15:04:05.000000Z"
	fingerprintVersion = "fp-v2"
)

// An Entry is what a caller supplies for one row. Only Tool and Status are
// required.
type Entry struct {
	// Source is the database's name.
	Source string
	// Caller is the program that asks, and Person whom it asks for, in which Role.
	Caller, Person, Role string
	// Claims are those that keep a tenant to their rows.
	Claims map[string][]string

	Tool       string
	Status     envelope.Status
	ErrorKind  envelope.Kind
	Categories catalog.Categories
	Anchor     string
	// Arguments is JSON, already masked.
	Arguments  string
	SQL        string
	Rows       *int
	Duration   time.Duration
	PolicyHash string
	// Columns are those that the call reads or, if it is refused, the one at fault.
	Columns []catalog.ColumnID
	// LinkID names the link that the call was given, or that was opened. SealedCall is set only in
	// the first case: it holds the call, which only that link can decrypt.
	LinkID     string
	SealedCall []byte
}

// LocalUser returns the name of the user who runs this process.
var LocalUser = sync.OnceValue(func() string {
	if u, err := user.Current(); err == nil {
		return u.Username
	}
	return "uid " + strconv.Itoa(os.Getuid())
})

// CommandEntry returns the entry of an operator's command that this process has carried out.
func CommandEntry(command string, arguments any) Entry {
	return Entry{
		Caller:    filepath.Base(os.Args[0]) + " (" + LocalUser() + ")",
		Person:    LocalUser(),
		Tool:      command,
		Status:    envelope.Success,
		Arguments: string(envelope.Marshal(arguments)),
	}
}

// Fingerprint identifies the shape of the call: its tool, SQL and categories.
// Calls that differ only in bound values share one.
func (e Entry) Fingerprint() Hash {
	b := make([]byte, 0, 256+len(e.SQL))
	b = appendString(append(b, `{"pii":`...), e.Categories.String())
	b = appendString(append(b, `,"sql":`...), clip(e.SQL, maxText))
	b = appendString(append(b, `,"tool":`...), clip(e.Tool, maxName))
	return sha256.Sum256(append(b, `,"v":"`+fingerprintVersion+`"}`...))
}

// record returns the entry's row, short of what depends on its place in the log: its id, time and chain hash.
func (e Entry) record() record {
	fingerprint := e.Fingerprint()
	r := record{
		colSource:             clip(e.Source, maxName),
		colCaller:             optional(e.Caller, maxName),
		colTool:               clip(e.Tool, maxName),
		colStatus:             string(e.Status),
		colCostClass:          "small",
		colCategories:         e.Categories.String(),
		colFingerprint:        fingerprint[:],
		colFingerprintVersion: fingerprintVersion,
		colAnchor:             optional(e.Anchor, maxName),
		colErrorKind:          optional(string(e.ErrorKind), maxName),
		colDuration:           e.Duration.Microseconds(),
		colPolicyHash:         optional(e.PolicyHash, maxName),
		colArguments:          optional(e.Arguments, maxText),
		colSQL:                optional(e.SQL, maxText),
		colPerson:             optional(e.Person, maxName),
		colRole:               roleWithClaims(e.Role, e.Claims),
		colColumns:            columnList(e.Columns),
		colLinkID:             optional(e.LinkID, maxName),
	}
	if len(e.SealedCall) > 0 {
		r[colSealedCall] = e.SealedCall
	}
	if e.Status == envelope.Refused {
		r[colCostClass], r[colRefusalReason] = "refused", r[colErrorKind]
	}
	if e.Rows != nil {
		r[colRowCount] = int64(*e.Rows)
	}
	return r
}

// columnList returns a JSON list of the names, in order and each once, or NULL for none.
func columnList(columns []catalog.ColumnID) driver.Value {
	if len(columns) == 0 {
		return nil
	}
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.String()
	}
	slices.Sort(names)
	return string(envelope.Marshal(slices.Compact(names)))
}

// clip bounds a text. It also replaces NUL and invalid UTF-8, which SQLite would keep and other databases would not.
func clip(s string, n int) string {
	s = strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
	if len(s) <= n {
		return s
	}
	return text.Clip(s, n)
}

// optional returns NULL for an empty string.
func optional(s string, n int) driver.Value {
	if s == "" {
		return nil
	}
	return clip(s, n)
}
