package audit

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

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

// String writes the head as ROWS:HASH.
func (h Head) String() string { return fmt.Sprintf("%d:%s", h.Rows, h.Hash) }

// ParseHead reads what [Head.String] writes.
func ParseHead(s string) (h Head, err error) {
	rows, hash, _ := strings.Cut(s, ":")
	h.Rows, err = strconv.ParseInt(rows, 10, 64)
	if err != nil || h.Hash.UnmarshalText([]byte(hash)) != nil || !h.valid() {
		return Head{}, errors.New("give a row's id, a colon, and the 64 digits of its chain hash")
	}
	return h, nil
}

// Extends reports whether the log still has an earlier head, as it is stored and unverified. A row
// that was archived is not found.
func (r *Reader) Extends(ctx context.Context, earlier Head) (bool, error) {
	at, err := r.linkAtOrBefore(ctx, earlier.Rows)
	return at == earlier.link(), err
}

// SchemaVersion returns a text that changes whenever the log's table or triggers do, as they must
// for a row to be edited. It may also change for harmless reasons.
func (r *Reader) SchemaVersion(ctx context.Context) (version string, err error) {
	err = r.db.QueryRowContext(ctx, cmp.Or(r.format.versionSQL, "PRAGMA schema_version")).Scan(&version)
	return version, err
}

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
	rows, err := r.rows(ctx, "id = $1", id)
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
