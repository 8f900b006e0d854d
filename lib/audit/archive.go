package audit

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"sb/lib/serve/envelope"
)

const (
	archiveTool = "archive"
	// removeRows is how many rows one transaction removes. Servers wait for it on SQLite.
	removeRows = 2000
)

// Archived says how much of a log lies in archives. It is the arguments of a row of the log, so
// the chain vouches for it. The zero Archived means that nothing does.
type Archived struct {
	// Head is that of the last row that was archived.
	Head
	// Dir is the folder that was named for the archives, if one was.
	Dir string `json:"dir,omitempty"`
}

// Archived returns what the log says of its archives, unverified.
func (r *Reader) Archived(ctx context.Context) (furthest Archived, err error) {
	if r, err = r.upToDate(ctx); err != nil || !r.format.isCurrent() {
		return Archived{}, err
	}
	// The newest row goes furthest, unless two runs overlapped.
	rows, err := r.List(ctx, Filter{Status: envelope.Success, Tool: archiveTool, Limit: 16})
	for _, row := range rows {
		var a Archived
		if json.Unmarshal([]byte(row.Arguments), &a) == nil && a.Rows > furthest.Rows && a.Rows < row.ID {
			furthest = a
		}
	}
	return furthest, err
}

// ArchiveDirs says where archives are. The folder is the one that is Named, or else the one that
// was last named to [Log.Archive], or else the Default.
type ArchiveDirs struct{ Named, Default string }

func (d ArchiveDirs) choose(a Archived) string { return cmp.Or(d.Named, a.Dir, d.Default) }

// A Move is what [Log.Archive] did.
type Move struct {
	// Path is the new archive, with the rows from First to Last. It is empty if no row was old enough.
	Path        string
	First, Last int64
	// Removed counts the rows that left the log, with any that an interrupted run had left behind.
	Removed int64
}

// Archive moves the rows that are older than a time to a compressed file. It leaves the newest
// row, by which a server checks the log's end. Servers may write meanwhile.
//
// The file is synced and read back, then a row records it, and only then are rows removed. So each
// row is in the log or in a recorded archive at every moment, and the next run finishes this one.
func (l *Log) Archive(ctx context.Context, before time.Time, dirs ArchiveDirs) (_ Move, err error) {
	defer func() { err = l.Explain(err) }()
	if err := l.Check(ctx); err != nil {
		return Move{}, err
	}
	if err := l.database.remove(ctx, 1, 0); err != nil { // no rows: to learn early if this role may not
		return Move{}, fmt.Errorf("remove rows from the audit log: %w", err)
	}
	r, err := l.Reader(ctx)
	if err != nil {
		return Move{}, err
	}
	archived, err := r.Archived(ctx)
	if err != nil {
		return Move{}, err
	}
	dir := dirs.choose(archived)
	lock, err := lockArchives(dir)
	if err != nil {
		return Move{}, err
	}
	defer lock.Close()
	if archived, err = r.Archived(ctx); err != nil { // a run may have ended just before the lock was taken
		return Move{}, err
	}
	if dirs.Named != "" {
		if archived.Dir, err = filepath.Abs(dirs.Named); err != nil {
			return Move{}, err
		}
	}
	return l.archive(ctx, r, before, archived, dir)
}

func lockArchives(dir string) (*flock.Flock, error) {
	if dir == "" {
		return nil, errors.New("a log in Postgres has no folder of its own for archives\nname one with --archive-dir")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the folder for archives: %w", err)
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if locked, err := lock.TryLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("another sb-audit archive is writing to %s", dir))
	}
	return lock, nil
}

func (l *Log) archive(ctx context.Context, r *Reader, before time.Time, archived Archived, dir string) (m Move, err error) {
	last, err := r.lastToArchive(ctx, before)
	if err != nil {
		return m, err
	}
	if last > archived.Rows {
		m.First, m.Last = archived.Rows+1, last
		if archived.Head, err = r.writeArchive(ctx, dir, archived.link(), last); err != nil {
			return m, err
		}
		m.Path = archivePath(dir, archived.link())
	}
	oldest, err := r.After(ctx, math.MinInt64, 1)
	if err != nil || len(oldest) == 0 {
		return m, err
	}
	first := max(oldest[0].ID, 1)
	check := archiveCheck{reader: r, dir: dir, result: &Result{}, copied: m.First}
	if err := check.backTo(ctx, archived.link(), first-1); err != nil {
		return m, err
	}
	if !check.result.Intact() {
		return m, fmt.Errorf("%s\nno row was removed from the log; see sb-audit verify --full", check.result.Faults[0].Message)
	}
	if m.Path != "" {
		if err := l.Append(ctx, CommandEntry(archiveTool, archived)); err != nil {
			return m, err
		}
	}
	for ; first <= archived.Rows; first += removeRows {
		end := min(first+removeRows-1, archived.Rows)
		if err := l.database.remove(ctx, first, end); err != nil {
			return m, fmt.Errorf("remove the archived rows from the audit log: %w", err)
		}
		m.Removed += end - first + 1
	}
	return m, nil
}

func (r *Reader) lastToArchive(ctx context.Context, before time.Time) (int64, error) {
	head, err := r.Head(ctx)
	if err != nil {
		return 0, err
	}
	kept, err := r.FirstSince(ctx, before)
	return min(kept, head.Rows) - 1, err
}

// removeRange deletes rows in one transaction, between the statements that allow and forbid that.
func removeRange(ctx context.Context, db *sql.DB, first, last int64, allow, forbid string) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	where := fmt.Sprintf(" WHERE id BETWEEN %d AND %d", first, last)
	for _, statement := range []string{allow, "DELETE FROM mcp_audit" + where, "DELETE FROM mcp_audit_clock_steps" + where, forbid} {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return tx.Commit()
}
