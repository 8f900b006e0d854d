package audit

import (
	"cmp"
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"time"

	"sb/lib/serve/envelope"
	"sb/lib/store/sqlite"
)

// ErrNoRow means that the log has no row with the id asked for.
var ErrNoRow = errors.New("the audit log has no such row")

// A Reader reads a store's log, or that of a store that SchemaBrain wrote. It
// never writes, is safe for concurrent use, and sees rows as servers add them.
type Reader struct {
	db          *sql.DB
	layout      *layout
	schemaBrain bool
}

// NewReader reads the log in db, which stays the caller's to close.
func NewReader(ctx context.Context, db *sql.DB) (*Reader, error) {
	format, err := sqlite.Identify(db)
	switch {
	case err != nil:
		return nil, err
	case format == sqlite.Ours:
		return &Reader{db: db, layout: ourLayout}, nil
	case format == sqlite.Newer:
		return nil, errors.New("the store was written by a newer version of sb\nupgrade sb to read it; the file is as it was")
	case format != sqlite.SchemaBrain:
		return nil, errors.New("the file is not a store: it holds no audit log\ncheck --store-path")
	}
	var n int
	if err := db.QueryRowContext(ctx, "SELECT count(*) FROM pragma_table_xinfo('mcp_audit')").Scan(&n); err != nil {
		return nil, err
	}
	switch {
	case n > colAnchor+1: // one of ours, whatever its header says
		return &Reader{db: db, layout: ourLayout}, nil
	case n < colAnchor: // older stores lack only the anchor
		return nil, errors.New("this SchemaBrain store has no audit log")
	}
	return &Reader{db: db, layout: newLayout(n, colAnchor), schemaBrain: true}, nil
}

// A Head is the state of a log: its number of rows and its last chain hash.
type Head struct {
	Rows int64 `json:"rows"`
	Hash Hash  `json:"head"`
}

// Head returns the log's last id and hash as they are stored, unverified.
func (r *Reader) Head(ctx context.Context) (Head, error) {
	last, err := r.through(ctx, math.MaxInt64)
	return Head{last.id, last.hash}, err
}

// through returns the link of the last row whose id is at most the given one.
func (r *Reader) through(ctx context.Context, id int64) (link, error) {
	records, err := r.records(ctx, "id <= ? ORDER BY id DESC LIMIT 1", id)
	if len(records) == 0 {
		return link{}, err
	}
	return records[0].link(), nil
}

// Get returns one row, or [ErrNoRow].
func (r *Reader) Get(ctx context.Context, id int64) (Row, error) {
	rows, err := r.rows(ctx, "id = ?", id)
	if len(rows) == 0 {
		return Row{}, cmp.Or(err, ErrNoRow)
	}
	return rows[0], nil
}

// After returns up to limit rows that follow the given id, oldest first.
func (r *Reader) After(ctx context.Context, id int64, limit int) ([]Row, error) {
	return r.rows(ctx, "id > ? ORDER BY id LIMIT ?", id, limit)
}

// A Filter chooses rows. Zero fields choose any, except that Limit is required.
type Filter struct {
	Since  time.Time
	Status envelope.Status
	Tool   string
	// Before is an id. For the next page, give the last one of this page.
	Before int64
	Limit  int
}

//go:embed matching.sql
var matchingSQL string

// List returns the rows that f chooses, newest first. In our stores its time
// does not grow with the log, however rare the status or the tool.
func (r *Reader) List(ctx context.Context, f Filter) ([]Row, error) {
	first, since := int64(math.MinInt64), ""
	if !f.Since.IsZero() {
		var err error
		if first, err = r.FirstSince(ctx, f.Since); err != nil {
			return nil, err
		}
		since = formatTime(f.Since)
	}
	where := `id >= :first AND id < :before AND +occurred_at >= :since
		AND (:status = '' OR status = :status) AND (:tool = '' OR tool_name = :tool)`
	if !r.schemaBrain && (f.Status != "" || f.Tool != "") {
		where = "id IN (\n" + matchingSQL + ")"
	}
	return r.rows(ctx, where+" ORDER BY id DESC LIMIT :limit",
		sql.Named("first", first), sql.Named("before", cmp.Or(f.Before, math.MaxInt64)), sql.Named("since", since),
		sql.Named("status", string(f.Status)), sql.Named("tool", f.Tool), sql.Named("limit", f.Limit))
}

func (r *Reader) rows(ctx context.Context, where string, args ...any) ([]Row, error) {
	records, err := r.records(ctx, where, args...)
	rows := make([]Row, len(records))
	for i := range records {
		rows[i] = records[i].row()
	}
	return rows, err
}

func (r *Reader) records(ctx context.Context, where string, args ...any) ([]record, error) {
	records, err := scanRecords(r.db.QueryContext(ctx, r.layout.query(where), args...))
	if err != nil {
		return nil, fmt.Errorf("read the audit log: %w", err)
	}
	return records, nil
}
