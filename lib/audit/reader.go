package audit

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"time"

	"sb/lib/serve/envelope"
	"sb/lib/store/sqlite"
)

// ErrNoRow means that the log has no such row as was asked for.
var ErrNoRow = errors.New("the audit log has no such row")

// A Reader reads a store's log. It never writes, is safe for concurrent use, and
// sees rows as servers add them.
type Reader struct {
	db     *sql.DB
	format Format
	layout *layout
	// guardFaults checks the table and its triggers.
	guardFaults func(context.Context) ([]Fault, error)
}

// NewReader reads the log in db, which stays the caller's to close.
func NewReader(db *sql.DB) (*Reader, error) {
	switch format, err := sqlite.Identify(db); {
	case err != nil:
		return nil, err
	case format == sqlite.Newer:
		return nil, errors.New("the store was written by a newer version of sb\nupgrade sb to read it; the file is as it was")
	case format != sqlite.Ours:
		return nil, errors.New("the file is not a store: it holds no audit log\ncheck --store-path")
	}
	return NewTableReader(context.Background(), db)
}

// NewTableReader is like [NewReader], for a table that is ours whatever the file's header says.
func NewTableReader(ctx context.Context, db *sql.DB) (*Reader, error) {
	format, err := tableFormat(ctx, db)
	if err != nil {
		return nil, fmt.Errorf("read the audit log: %w", err)
	}
	return NewFormatReader(db, format), nil
}

// upToDate returns a reader of the log as it is now: a server may have upgraded it since r was made.
func (r *Reader) upToDate(ctx context.Context) (*Reader, error) {
	if r.format.Columns != format1Columns {
		return r, nil
	}
	return NewTableReader(ctx, r.db)
}

// NewFormatReader is like [NewReader], for a caller that knows the log's format.
func NewFormatReader(db *sql.DB, f Format) *Reader {
	guardFaults := func(ctx context.Context) ([]Fault, error) { return f.schema().check(ctx, db) }
	return &Reader{db, f, newLayout(f.Columns, f.HashedColumns), guardFaults}
}

// DB returns the database that holds the log.
func (r *Reader) DB() *sql.DB { return r.db }

// Format returns the log's format.
func (r *Reader) Format() Format { return r.format }

// A Head is the state of a log: its number of rows and its last chain hash.
type Head struct {
	Rows int64 `json:"rows"`
	Hash Hash  `json:"head"`
}

func (h Head) valid() bool { return h.Rows >= 0 && (h.Rows == 0) == (h.Hash == Hash{}) }

// Head returns the log's last id and hash as they are stored, unverified.
func (r *Reader) Head(ctx context.Context) (Head, error) {
	last, err := r.linkAtOrBefore(ctx, math.MaxInt64)
	return last.head(), err
}

// linkAtOrBefore returns the link of the last row whose id is at most the given one.
func (r *Reader) linkAtOrBefore(ctx context.Context, id int64) (link, error) {
	records, err := r.records(ctx, "id <= $1 ORDER BY id DESC LIMIT 1", id)
	if len(records) == 0 {
		return link{}, err
	}
	return records[0].link(), nil
}

// Get returns one row, or [ErrNoRow].
func (r *Reader) Get(ctx context.Context, id int64) (Row, error) {
	return r.one(ctx, "id = $1", id)
}

func (r *Reader) one(ctx context.Context, where string, args ...any) (Row, error) {
	rows, err := r.rows(ctx, where, args...)
	if len(rows) == 0 {
		return Row{}, cmp.Or(err, ErrNoRow)
	}
	return rows[0], nil
}

// Canonical returns the bytes of a row that are hashed after the previous row's
// hash. It returns nil if there is no such row, or a column has the wrong type.
func (r *Reader) Canonical(ctx context.Context, id int64) ([]byte, error) {
	records, err := r.records(ctx, "id = $1", id)
	if len(records) == 0 {
		return nil, err
	}
	if canonical, ok := r.layout.appendCanonical(nil, &records[0]); ok {
		return canonical, nil
	}
	return nil, nil
}

// After returns up to limit rows that follow the given id, oldest first.
func (r *Reader) After(ctx context.Context, id int64, limit int) ([]Row, error) {
	return r.rows(ctx, "id > $1 ORDER BY id LIMIT $2", id, limit)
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
	where, args := "id >= $1 AND id < $2 AND "+unindexedTime+" >= $3", []any{first, cmp.Or(f.Before, math.MaxInt64), since, f.Limit}
	if f.Status != "" || f.Tool != "" {
		where, args = r.format.MatchSQL, append(args, clip(string(f.Status), maxName), clip(f.Tool, maxName))
	}
	return r.rows(ctx, where+" ORDER BY id DESC LIMIT $4", args...)
}

// unindexedTime keeps a query from any index on the time, which would cost it the order of ids.
const unindexedTime = "occurred_at || ''"

func (r *Reader) rows(ctx context.Context, where string, args ...any) ([]Row, error) {
	r, err := r.upToDate(ctx)
	if err != nil {
		return nil, err
	}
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
