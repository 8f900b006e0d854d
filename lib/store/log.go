package store

import (
	"context"
	"time"

	"sb/lib/audit"
	"sb/lib/store/sqlite"
)

// A Log is a store's audit log. When the file is at fault, its errors name the
// file, the cause and the way out.
type Log struct{ store *Store }

// Log returns the store's audit log.
func (s *Store) Log() Log { return Log{s} }

// Append is [audit.Log.Append].
func (l Log) Append(ctx context.Context, e audit.Entry) error {
	return sqlite.Explain(l.store.path, l.store.log.Append(ctx, e))
}

// FindLink is [audit.Reader.FindLink].
func (l Log) FindLink(ctx context.Context, id string, since time.Time) (audit.Row, error) {
	reader, err := audit.NewReader(l.store.db)
	if err != nil {
		return audit.Row{}, sqlite.Explain(l.store.path, err)
	}
	row, err := reader.FindLink(ctx, id, since)
	return row, sqlite.Explain(l.store.path, err)
}

// List is [audit.Reader.List].
func (l Log) List(ctx context.Context, f audit.Filter) ([]audit.Row, error) {
	reader, err := audit.NewReader(l.store.db)
	if err != nil {
		return nil, sqlite.Explain(l.store.path, err)
	}
	rows, err := reader.List(ctx, f)
	return rows, sqlite.Explain(l.store.path, err)
}

// Check is [audit.Log.Check].
func (l Log) Check(ctx context.Context) error {
	return sqlite.Explain(l.store.path, l.store.log.Check(ctx))
}
