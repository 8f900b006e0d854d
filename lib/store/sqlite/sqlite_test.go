package sqlite

import (
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sb/lib/test/sbtest"
)

func opened(t *testing.T, open func(string) (*sql.DB, error), path string) *sql.DB {
	t.Helper()
	db, err := open(path)
	sbtest.Check(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func plain(path string) (*sql.DB, error) { return sql.Open("sqlite", path) }

func write(db *sql.DB, query string) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if _, err := tx.Exec(query); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

const addRow = "INSERT INTO t VALUES (1)"

// newStore returns an open store with one row.
func newStore(t *testing.T, name string) (*sql.DB, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	db := opened(t, Create, path)
	tx, err := db.Begin()
	sbtest.Check(t, err)
	sbtest.Check(t, errors.Join(Mark(tx), tx.Commit(), write(db, "CREATE TABLE t (n);"+addRow)))
	return db, path
}

func want(t *testing.T, db *sql.DB, query, value string) {
	t.Helper()
	var got string
	if err := db.QueryRow(query).Scan(&got); err != nil || got != value {
		t.Errorf("%s = %s (%v), want %s", query, got, err, value)
	}
}

// folder describes the files beside path.
func folder(t *testing.T, path string) (files string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(path))
	sbtest.Check(t, err)
	for _, e := range entries {
		data, err := os.ReadFile(filepath.Join(filepath.Dir(path), e.Name()))
		sbtest.Check(t, err)
		files += fmt.Sprintf("%s %.4x; ", e.Name(), sha256.Sum256(data))
	}
	return files
}

func copyOf(t *testing.T, path string, mode fs.FileMode, suffixes ...string) string {
	t.Helper()
	to := filepath.Join(t.TempDir(), "copy.db")
	for _, suffix := range append(suffixes, "") {
		data, err := os.ReadFile(path + suffix)
		sbtest.Check(t, errors.Join(err, os.WriteFile(to+suffix, data, mode)))
	}
	return to
}

func TestCreateAndOpen(t *testing.T) {
	db, path := newStore(t, "a b?mode=ro#%41é.db")
	sbtest.Check(t, db.Close())
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || info.Size() == 0 {
		t.Errorf("the file is %v, %v", info, err)
	}
	db = opened(t, Open, path)
	sbtest.Check(t, write(db, addRow))
	want(t, db, "PRAGMA journal_mode", "wal")
	want(t, db, "PRAGMA synchronous", "2")
	want(t, db, "PRAGMA busy_timeout", "20000")
	want(t, opened(t, OpenReadOnly, path), "SELECT count(*) FROM t", "2")
}

func TestBadFilesAreExplainedAndLeftAlone(t *testing.T) {
	db, store := newStore(t, "store.db")
	sbtest.Check(t, db.Close())
	data, err := os.ReadFile(store)
	sbtest.Check(t, err)
	for message, content := range map[string][]byte{"there is no store": nil, "not a SQLite file": []byte(strings.Repeat("text\n", 50)), "is damaged": data[:2000]} {
		path := filepath.Join(t.TempDir(), "store.db")
		if content != nil {
			sbtest.Check(t, os.WriteFile(path, content, 0o600))
		}
		before := folder(t, path)
		for _, open := range []func(string) (*sql.DB, error){Open, OpenReadOnly} {
			_, err := open(path)
			if err == nil || !strings.Contains(err.Error(), message) || errors.Is(err, fs.ErrNotExist) != (content == nil) {
				t.Errorf("error = %v, want %q", err, message)
			}
		}
		if after := folder(t, path); after != before {
			t.Errorf("%s: %s became %s", message, before, after)
		}
	}
}

func TestOtherFormatsAreLeftAlone(t *testing.T) {
	for setup, format := range map[string]Format{
		"CREATE TABLE t (n)":                            Foreign,
		"PRAGMA journal_mode = wal; CREATE TABLE t (n)": Foreign,
		fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = 99; CREATE TABLE t (n)", ApplicationID): Newer,
	} {
		path := filepath.Join(t.TempDir(), "other.db")
		other := opened(t, plain, path)
		_, err := other.Exec(setup)
		sbtest.Check(t, err)
		paths := []string{path}
		if strings.Contains(setup, "wal") {
			paths = append(paths, copyOf(t, path, 0o600, "-wal"))
		}
		sbtest.Check(t, other.Close())
		for _, path := range paths {
			before := folder(t, path)
			for _, open := range []func(string) (*sql.DB, error){Create, Open, OpenReadOnly} {
				db := opened(t, open, path)
				if got, err := Identify(db); got != format || err != nil {
					t.Errorf("format = %v (%v), want %v", got, err, format)
				}
				if write(db, addRow) == nil {
					t.Errorf("wrote to a file of format %v", format)
				}
				sbtest.Check(t, db.Close())
			}
			if after := folder(t, path); after != before {
				t.Errorf("%s became %s", before, after)
			}
		}
	}
}

// Root ignores file modes, so only another user takes every way to read.
func TestReadingCopies(t *testing.T) {
	db, path := newStore(t, "store.db")
	live := copyOf(t, path, 0o600, "-wal")
	sbtest.Check(t, db.Close())
	for _, modes := range [][2]fs.FileMode{{0o600, 0o700}, {0o400, 0o700}, {0o600, 0o500}, {0o400, 0o500}} {
		for _, path := range []string{copyOf(t, path, modes[0]), copyOf(t, live, modes[0], "-wal")} {
			sbtest.Check(t, os.Chmod(filepath.Dir(path), modes[1]))
			before := folder(t, path)
			db := opened(t, OpenReadOnly, path)
			want(t, db, "SELECT count(*) FROM t", "1")
			sbtest.Check(t, db.Close())
			if after := folder(t, path); after != before {
				t.Errorf("modes %v: %s became %s", modes, before, after)
			}
			sbtest.Check(t, os.Chmod(filepath.Dir(path), 0o700))
		}
	}
}

func TestReaderSeesServersComeAndGo(t *testing.T) {
	db, path := newStore(t, "store.db")
	early := opened(t, OpenReadOnly, path)
	sbtest.Check(t, db.Close())
	late := opened(t, OpenReadOnly, path)
	for _, rows := range []string{"2", "3"} {
		db = opened(t, Open, path)
		sbtest.Check(t, write(db, addRow))
		want(t, early, "SELECT count(*) FROM t", rows)
		sbtest.Check(t, db.Close())
		want(t, late, "SELECT count(*) FROM t", rows)
	}
}

func TestMovedFilesStopWrites(t *testing.T) {
	for name, move := range map[string]func(string) error{
		"deleted":     os.Remove,
		"replaced":    func(path string) error { return os.Rename(copyOf(t, path, 0o600), path) },
		"wal deleted": func(path string) error { return os.Remove(path + "-wal") },
	} {
		db, path := newStore(t, "store.db")
		sbtest.Check(t, move(path))
		for range 2 {
			if err := write(db, addRow); !errors.Is(err, ErrMoved) {
				t.Errorf("%s: error = %v", name, err)
			}
		}
	}
}
