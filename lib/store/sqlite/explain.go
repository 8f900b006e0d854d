package sqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	modernc "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrMoved means that the open store is no longer the file at its path.
var ErrMoved = errors.New("the store was deleted or replaced while in use")

var errReadOnly = errors.New("the store is read-only")

const readOnlyMessage = "cannot write to the store %s: it is read-only\nthis user must be able to write both the file and its folder"

// An explained error has our words, and keeps its cause for [errors.Is].
type explained struct {
	message string
	cause   error
}

func (e *explained) Error() string { return e.message }
func (e *explained) Unwrap() error { return e.cause }

// Explain words a failure of the store at path for its operator, with a hint
// on a second line. It returns nil, an error that it has already explained,
// and one that is not about the file as they are.
func Explain(path string, err error) error {
	if _, done := errors.AsType[*explained](err); done || err == nil {
		return err
	}
	if other, ok := errors.AsType[*fs.PathError](err); ok && other.Path != path {
		return err
	}
	if isInterruptedCreate(path, err) {
		err = fs.ErrNotExist
	}
	if format := messageFormat(err); format != "" {
		return &explained{fmt.Sprintf(format, path), err}
	}
	return err
}

// isInterruptedCreate reports whether err comes of a Create that died as it switched the
// journal mode, which leaves a rollback journal and one page with nothing in it.
func isInterruptedCreate(path string, err error) bool {
	const page = 4096
	if e, ok := errors.AsType[*modernc.Error](err); !ok || e.Code() != sqlite3.SQLITE_READONLY_ROLLBACK {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Size() <= page
}

// messageFormat returns a format that takes the path.
func messageFormat(err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "there is no store at %s\nname it with --store-path, or make one with sb-init"
	case errors.Is(err, ErrMoved):
		return "%s, or its -wal file, was deleted or replaced while in use\nrestart to use the file that is there now"
	case errors.Is(err, errReadOnly):
		return readOnlyMessage
	}
	switch code(err) {
	case sqlite3.SQLITE_NOTADB:
		return "%s is not a store: it is not a SQLite file, or its header is damaged\ncheck --store-path"
	case sqlite3.SQLITE_CORRUPT:
		return "the store %s is damaged\nkeep the file, which holds the audit log: restore a backup, or index into a new --store-path"
	case sqlite3.SQLITE_FULL:
		return "cannot write to the store %s: the disk is full\nfree some space and try again; what was stored before is safe"
	case sqlite3.SQLITE_IOERR:
		return "cannot read or write the store %s: the disk is full or failing\ncheck its free space, quotas and health"
	case sqlite3.SQLITE_READONLY:
		return readOnlyMessage
	case sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM:
		return "cannot open the store %s\ncheck this user's permissions on the file, its -wal and -shm files, and its folder"
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
		return "the store %s is locked by another program\nlook for a transaction left open, as in a sqlite3 shell"
	}
	return ""
}

// code returns SQLite's primary result code, or 0 for any other error.
func code(err error) int {
	if e, ok := errors.AsType[*modernc.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}
