package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Backup writes a compact copy of db, as it is at one moment, to a new file with mode 0600.
// Writers carry on meanwhile. The file gets its name only when it is whole and durable.
func Backup(ctx context.Context, db *sql.DB, path string) error {
	// SQLite would take a stray -wal file for the copy's own.
	for _, name := range []string{path, path + "-wal"} {
		if _, err := os.Lstat(name); err == nil {
			return fmt.Errorf("%s exists already, and a backup replaces nothing\nname a new file", name)
		}
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return err
	}
	partial, err := os.CreateTemp(dir, "."+filepath.Base(path)+".partial-*")
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write in the folder %s: %v", dir, failed.Err) //nolint:errorlint // so that it is not taken for the store's
	}
	defer os.Remove(partial.Name())
	if err := errors.Join(vacuumInto(ctx, db, partial.Name()), partial.Sync(), partial.Close()); err != nil {
		return fmt.Errorf("copy the store to %s: %w", path, err)
	}
	if err := os.Rename(partial.Name(), path); err != nil {
		return err
	}
	return SyncDir(dir)
}

func vacuumInto(ctx context.Context, db *sql.DB, path string) error {
	c, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	// A connection that may only query may not write another file either.
	var queryOnly bool
	if err := c.QueryRowContext(ctx, "PRAGMA query_only").Scan(&queryOnly); err != nil {
		return err
	}
	_, err = c.ExecContext(ctx, "PRAGMA query_only = false; VACUUM INTO ?", path)
	_, restored := c.ExecContext(context.WithoutCancel(ctx), fmt.Sprint("PRAGMA query_only = ", queryOnly))
	return errors.Join(err, restored)
}

// SyncDir makes the names in a folder durable. Windows has no way to.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}
