package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"sb/lib/audit"
	"sb/lib/policy"
	"sb/lib/store/sqlite"
)

// An update is a change to the store, worked out and ready to write.
type update struct {
	// next is the store as it will be.
	next  *Snapshot
	write func(context.Context, *sql.Tx) error
	// The rest is for the audit row. The caller is this process when empty.
	tool, caller string
	arguments    any
}

// A planner works out an update from the store's contents. It returns nil when
// there is nothing to change.
type planner func(*Snapshot) (*update, error)

// change commits an update together with its audit row. Servers cannot log
// while it holds the write lock, so it plans before taking that, and plans again
// under it only if another change came between.
func (s *Store) change(ctx context.Context, plan planner) error {
	start := time.Now()
	snap, err := s.Snapshot(ctx)
	if err != nil {
		return err
	}
	u, err := plan(snap)
	if u == nil {
		return err
	}
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return sqlite.Explain(s.path, err)
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	var generation int64
	if err := tx.QueryRowContext(ctx, generationSQL).Scan(&generation); err != nil {
		return s.unreadable(err)
	}
	if generation != snap.Generation {
		if snap, err = s.readSnapshot(ctx, tx); err != nil {
			return s.unreadable(err)
		}
		u, err = plan(snap)
		if u == nil {
			return err
		}
	}
	return sqlite.Explain(s.path, u.commit(ctx, tx, start))
}

func (u *update) commit(ctx context.Context, tx *sql.Tx, start time.Time) error {
	if err := u.write(ctx, tx); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, "UPDATE state SET generation = generation + 1"); err != nil {
		return err
	}
	e := audit.CommandEntry(u.tool, u.arguments)
	e.Source, e.Caller = u.next.Catalog.Source.Database, cmp.Or(u.caller, e.Caller)
	e.Duration, e.PolicyHash = time.Since(start), u.next.guard(policy.Rules{}).Hash()
	if err := audit.AppendTx(ctx, tx, e); err != nil {
		return err
	}
	return tx.Commit()
}
