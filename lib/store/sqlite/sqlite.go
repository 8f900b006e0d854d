// Package sqlite opens the store file, tells what wrote it, and puts SQLite's
// failures into plain words. What the file holds is the business of packages
// store and audit.
//
// Paths are taken as they are: ? # % and spaces mean nothing special. While a
// store is open, nothing else in the process may open and close its file,
// because POSIX would then drop SQLite's locks.
package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"

	modernc "modernc.org/sqlite"
)

func init() {
	// fdatasync is as durable as fsync, and spares a write of the file's times.
	// Systems without it say so, and keep fsync.
	_, _ = modernc.Fdatasync(true)
}

// writeParams make a commit durable. The write-ahead log is folded into the
// file early and then reused, since syncing a log that grows costs far more
// than syncing one that is overwritten. An append touches few pages, so the
// cache is small.
const writeParams = "mode=rw&_txlock=immediate&_pragma=synchronous(full)" +
	"&_pragma=wal_autocheckpoint(960)&_pragma=journal_size_limit(4194304)&_pragma=cache_size(-256)"

// Create is like [Open], but first makes an empty file, with mode 0600, if
// there is none.
func Create(path string) (*sql.DB, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = f.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("cannot create the store: %w", err)
	}
	return open(path, true)
}

// Open opens a store for writing. A missing file is an [fs.ErrNotExist]. A
// file that [Identify] does not call [Ours] is opened read-only, and so is left
// as it was.
//
// A transaction takes the write lock as it begins, unless it is marked
// read-only, and is durable once committed. Writers wait their turn for up to
// [LockTimeout]. Once the file is deleted or replaced, every use fails with
// [ErrMoved].
func Open(path string) (*sql.DB, error) { return open(path, false) }

func open(path string, mayBeEmpty bool) (*sql.DB, error) {
	f, err := find(path)
	if err != nil {
		return nil, err
	}
	db := f.readOnly()
	if mayBeEmpty && f.has("-journal") {
		// An earlier Create may have died as it switched the journal mode, and
		// only a connection that can write will undo that.
		_ = db.Close() // it has not been used
		db = f.pool(func() string { return queryOnlyParams })
	}
	format, err := Identify(db)
	if err == nil && format != Ours && (format != Empty || !mayBeEmpty) {
		return db, nil
	}
	if err := errors.Join(err, db.Close()); err != nil {
		return nil, Explain(path, err)
	}
	// SQLite would open a read-only file all the same, and leave read-only -wal
	// and -shm files that go on blocking writers once its mode is put right.
	db = f.pool(func() string { return queryOnlyParams })
	if err := errors.Join(checkWritable(db), db.Close()); err != nil {
		return nil, Explain(path, err)
	}
	db = f.pool(func() string { return writeParams })
	// SQLite does not wait for a process that is making the same switch.
	err = retry(func() error {
		_, err := db.Exec("PRAGMA journal_mode = wal")
		return err
	})
	if err != nil {
		return nil, Explain(path, errors.Join(err, db.Close()))
	}
	return db, nil
}
