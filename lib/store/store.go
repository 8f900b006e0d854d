// Package store keeps what sb knows of one database in one SQLite file: its
// catalog, the operator's definitions and policy, and the audit log.
//
// [Store.Load] replaces the catalog and [Store.Apply] changes the definitions,
// each whole or not at all, and each with a row in the log. A reader takes a
// [Snapshot] of what is stored, or a [View], which adds the model and the policy
// in force. Any number of processes may share a store.
package store

import (
	"cmp"
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"sb/lib/audit"
	"sb/lib/schemabrain"
	"sb/lib/store/sqlite"
)

//go:embed schema.sql
var schemaSQL string

// A Store is an open store. It is safe for concurrent use.
type Store struct {
	path       string
	db         *sql.DB
	log        *audit.Log
	generation *sql.Stmt
}

// Open opens a store for writing. If there is none, the error is an
// [fs.ErrNotExist]. A file that this version cannot read is left untouched. A store
// of an earlier format is upgraded by the first row that is added to its log.
func Open(path string) (*Store, error) {
	db, err := sqlite.Open(path)
	if err != nil {
		return nil, err
	}
	return newStore(path, db)
}

// OpenReadOnly is like [Open], but changes nothing and needs no right to.
func OpenReadOnly(path string) (*Store, error) {
	db, err := sqlite.OpenReadOnly(path)
	if err != nil {
		return nil, err
	}
	return newStore(path, db)
}

// Create is like [Open], but first makes an empty store if there is none.
func Create(path string) (*Store, error) {
	db, err := sqlite.Create(path)
	if err != nil {
		return nil, err
	}
	if format, err := sqlite.Identify(db); err == nil && format == sqlite.Empty {
		if err := install(db); err != nil {
			return nil, sqlite.Explain(path, errors.Join(err, db.Close()))
		}
	}
	return newStore(path, db)
}

func install(db *sql.DB) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	var objects int
	if err := tx.QueryRow("SELECT count(*) FROM sqlite_schema").Scan(&objects); err != nil || objects > 0 {
		return err // another process got there first
	}
	if _, err := tx.Exec(schemaSQL); err != nil {
		return err
	}
	if err := errors.Join(audit.Install(tx), sqlite.Mark(tx)); err != nil {
		return err
	}
	return tx.Commit()
}

const generationSQL = "SELECT generation FROM state"

// newStore closes db if it fails.
func newStore(path string, db *sql.DB) (*Store, error) {
	s := &Store{path: path, db: db, log: audit.NewLog(db, path)}
	err := s.checkFormat()
	if err == nil {
		s.generation, err = db.Prepare(generationSQL)
		err = s.unreadable(err)
	}
	if err != nil {
		_ = db.Close() // nothing was written
		return nil, err
	}
	return s, nil
}

func (s *Store) checkFormat() error {
	format, err := sqlite.Identify(s.db)
	if err != nil {
		return s.unreadable(err)
	}
	switch format {
	case sqlite.Ours:
		return nil
	case sqlite.Empty:
		return sqlite.Explain(s.path, fs.ErrNotExist)
	case sqlite.Newer:
		return fmt.Errorf("the store %s was written by a newer release of sb\nupgrade sb; keep the file, which holds the audit log", s.path)
	}
	return cmp.Or(schemabrain.RefuseStore(s.db, s.path),
		fmt.Errorf("%s is not a store: it is another program's SQLite file\ncheck --store-path", s.path))
}

// unreadable words an error that arose in reading the store. Whatever has no
// other explanation means that the contents are not what was written.
func (s *Store) unreadable(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if explained := sqlite.Explain(s.path, err); explained != err { //nolint:errorlint // Explain returns err itself
		return explained
	}
	return fmt.Errorf("the store %s is damaged: %w\nkeep the file, which holds the audit log: restore a backup, or index into a new --store-path", s.path, err)
}

// CheckPages has SQLite look for damage in all of a store's file.
func CheckPages(ctx context.Context, path string) error {
	s, err := OpenReadOnly(path)
	if err != nil {
		return err
	}
	defer s.Close()
	var finding string
	if err = s.db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&finding); err == nil && finding != "ok" {
		err = errors.New(strings.Join(strings.Fields(finding), " "))
	}
	return s.unreadable(err)
}

// Path returns the path that the store was opened with.
func (s *Store) Path() string { return s.path }

// Log returns the log in the store's own file.
func (s *Store) Log() *audit.Log { return s.log }

// OpenLog returns the log that calls are recorded in: the store's own, or one in Postgres.
// Close it when the store is closed, and no sooner.
func (s *Store) OpenLog(ctx context.Context, at audit.Location) (*audit.Log, error) {
	if at.InPostgres() {
		return at.Open(ctx, s.path)
	}
	return s.log, nil
}

// Backup is [sqlite.Backup].
func (s *Store) Backup(ctx context.Context, path string) error { return sqlite.Backup(ctx, s.db, path) }

// Close closes the store, and its log with it.
func (s *Store) Close() error { return s.db.Close() }

// Generation returns a number that changes whenever a [Snapshot] would.
func (s *Store) Generation(ctx context.Context) (int64, error) {
	var generation int64
	// The query never waits for a writer, and watching ctx would cost a goroutine.
	err := s.generation.QueryRowContext(context.WithoutCancel(ctx)).Scan(&generation)
	return generation, s.unreadable(err)
}
