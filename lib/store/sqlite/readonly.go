package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"runtime"
)

const (
	queryOnlyParams = "mode=rw&_pragma=query_only(1)"
	immutableParams = "mode=ro&immutable=1" // takes no lock, and ignores a -wal file
)

// OpenReadOnly opens a file to read it: while servers write, in a read-only
// folder, or as a copy made with or without its -wal file. It changes nothing
// and leaves no file behind. A missing file is an [io/fs.ErrNotExist].
func OpenReadOnly(path string) (*sql.DB, error) {
	f, err := find(path)
	if err != nil {
		return nil, err
	}
	db := f.readOnly()
	if _, err := db.Exec("PRAGMA schema_version"); err != nil {
		return nil, Explain(path, errors.Join(err, db.Close()))
	}
	return db, nil
}

func (f *file) readOnly() *sql.DB {
	// To read beside a server that may start later takes -wal and -shm files,
	// and only a connection that could write removes them again.
	if !f.has("-wal") && !f.has("-journal") {
		db := f.pool(func() string { return queryOnlyParams })
		if couldWrite(db) {
			return db
		}
		_ = db.Close() // nothing was written
	}
	// The way to read depends on whether a server has the file open, so no
	// connection is kept for later.
	db := f.pool(f.readParams)
	db.SetMaxIdleConns(0)
	return db
}

// couldWrite reports whether both the file and its folder can be written.
func couldWrite(db *sql.DB) bool {
	if checkWritable(db) != nil {
		return false
	}
	_, err := db.Exec("PRAGMA schema_version")
	return err == nil
}

// checkWritable fails if SQLite fell back to opening the file read-only. It
// reads nothing, and so makes no -wal or -shm file.
func checkWritable(db *sql.DB) error {
	c, err := db.Conn(context.Background())
	if err != nil {
		return err
	}
	defer c.Close()
	return c.Raw(func(raw any) error {
		readOnly, err := raw.(*conn).IsReadOnly("main")
		if readOnly {
			return errReadOnly
		}
		return err
	})
}

// readParams chooses a way to read that creates no file.
func (f *file) readParams() string {
	const shmPage = 32 << 10 // a shorter -shm file is what a full disk leaves
	wal, shm := f.size("-wal"), f.size("-shm")
	switch {
	case wal > 0 && shm >= 0, wal == 0 && shm >= shmPage, f.has("-journal"):
		return "mode=ro"
	case wal > 0:
		// A copy. In exclusive mode SQLite indexes the -wal file in memory, and
		// this VFS grants the lock without taking it.
		vfs := "unix-none"
		if runtime.GOOS == "windows" {
			vfs = "win32-none"
		}
		return "mode=ro&_pragma=locking_mode(exclusive)&vfs=" + vfs
	}
	return immutableParams
}

func (f *file) has(suffix string) bool { return f.size(suffix) >= 0 }

// size returns the size of a file beside the store, or -1 if there is none.
func (f *file) size(suffix string) int64 {
	info, err := os.Stat(f.path + suffix)
	if err != nil {
		return -1
	}
	return info.Size()
}
