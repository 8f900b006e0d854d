package audit

import (
	"cmp"
	"context"
	"database/sql"
	"strings"
	"time"

	"sb/lib/store/sqlite"
)

// NewLog returns the log in a store that is open as db. Closing either closes both.
func NewLog(db *sql.DB, path string) *Log {
	return &Log{db: db, database: &sqliteLog{db: db, path: path}}
}

// A sqliteLog is the [database] of a store's own log.
type sqliteLog struct {
	db     *sql.DB
	path   string
	writer *sqliteWriter // nil until the table is known to be of the current format
}

func (s *sqliteLog) write(ctx context.Context, c *change, extend func(end) ([]record, error)) error {
	if err := s.prepare(ctx); err != nil {
		return err
	}
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	w := s.writer
	if w == nil {
		if w, err = upgradedWriter(ctx, tx); err != nil {
			return err
		}
	}
	if added, err := w.append(ctx, tx, extend); err != nil || added == 0 {
		return err
	}
	if c != nil {
		if err := changeTokens(ctx, tx, c); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// prepare keeps the statements of an append, which it can do only once the table is upgraded.
func (s *sqliteLog) prepare(ctx context.Context) error {
	if s.writer != nil {
		return nil
	}
	format, err := tableFormat(ctx, s.db)
	if err == nil && format.isCurrent() {
		s.writer, err = newSQLiteWriter(ctx, s.db)
	}
	return err
}

// changeTokens makes the table on first use, so a store's format says nothing of it.
func changeTokens(ctx context.Context, tx *sql.Tx, c *change) error {
	if _, err := tx.ExecContext(ctx, tokensSQL); err != nil {
		return err
	}
	result, err := tx.ExecContext(ctx, c.sql, c.args...)
	if err != nil {
		return err
	}
	if n, err := result.RowsAffected(); n == 0 {
		return cmp.Or(err, c.unchanged)
	}
	return nil
}

func (s *sqliteLog) remove(ctx context.Context, first, last int64) error {
	defer time.Sleep(5 * time.Millisecond) // so that a server which polls for the lock is next
	return removeRange(ctx, s.db, first, last, "DROP TRIGGER mcp_audit_no_delete", ourSchema()["trigger mcp_audit_no_delete"])
}

func (s *sqliteLog) hasTokens(ctx context.Context) (has bool, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT count(*) FROM sqlite_schema WHERE name = 'mcp_tokens'").Scan(&has)
	return has, err
}

func (s *sqliteLog) reader(context.Context) (*Reader, error) { return NewReader(s.db) }
func (s *sqliteLog) explain(err error) error                 { return sqlite.Explain(s.path, err) }
func (s *sqliteLog) close() error                            { return s.db.Close() }

// AppendTx adds a row to a store's log in the transaction of the change that it records, so
// that both are stored or neither is.
func AppendTx(ctx context.Context, tx *sql.Tx, e Entry) error {
	if err := e.validate(); err != nil {
		return err
	}
	w, err := upgradedWriter(ctx, tx)
	if err == nil {
		_, err = w.append(ctx, tx, chainOn(e.record()))
	}
	return writeError(err)
}

func upgradedWriter(ctx context.Context, tx *sql.Tx) (*sqliteWriter, error) {
	if err := upgrade(ctx, tx); err != nil {
		return nil, err
	}
	return newSQLiteWriter(ctx, tx)
}

var (
	insertSQL  = "INSERT INTO mcp_audit (" + ourLayout.columns + ") VALUES (?" + strings.Repeat(", ?", numColumns-1) + ")"
	lastTwoSQL = ourLayout.query("true ORDER BY id DESC LIMIT 2")
)

// A sqliteWriter holds the prepared statements of an append.
type sqliteWriter struct {
	schemaVersion, issued, lastTwo, insert *sql.Stmt

	guarded int64 // the schema version at which the triggers were last seen whole
}

// A preparer is a pool or a transaction. Each closes its own statements.
type preparer interface {
	querier
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
}

func newSQLiteWriter(ctx context.Context, p preparer) (*sqliteWriter, error) {
	// Checked first, because a missing table would fail less clearly below.
	if err := checkGuards(ctx, p, ourSchema()); err != nil {
		return nil, err
	}
	w := &sqliteWriter{guarded: -1}
	for stmt, query := range map[**sql.Stmt]string{
		&w.schemaVersion: "PRAGMA schema_version",
		&w.issued:        issuedSQL,
		&w.lastTwo:       lastTwoSQL,
		&w.insert:        insertSQL,
	} {
		var err error
		if *stmt, err = p.PrepareContext(ctx, query); err != nil {
			return nil, err
		}
	}
	return w, nil
}

func checkGuards(ctx context.Context, q querier, want schema) error {
	return refuseFaults(want.check(ctx, q))
}

// append reads the end under the write lock, which tx holds, so no other
// writer can chain to the same row.
func (w *sqliteWriter) append(ctx context.Context, tx *sql.Tx, extend func(end) ([]record, error)) (added int, err error) {
	at, err := w.end(ctx, tx)
	if err != nil {
		return 0, err
	}
	records, err := extend(at)
	if err != nil {
		return 0, err
	}
	insert := tx.StmtContext(ctx, w.insert)
	for i := range records {
		if _, err := insert.ExecContext(ctx, records[i].args()...); err != nil {
			return 0, err
		}
	}
	return len(records), nil
}

func (w *sqliteWriter) end(ctx context.Context, tx *sql.Tx) (at end, err error) {
	var version int64
	if err := tx.StmtContext(ctx, w.schemaVersion).QueryRowContext(ctx).Scan(&version); err != nil {
		return at, err
	}
	if version != w.guarded {
		if err := checkGuards(ctx, tx, ourSchema()); err != nil {
			return at, err
		}
		w.guarded = version
	}
	if err := tx.StmtContext(ctx, w.issued).QueryRowContext(ctx).Scan(&at.issued); err != nil {
		return at, err
	}
	at.now = time.Now()
	at.last, err = scanRecords(tx.StmtContext(ctx, w.lastTwo).QueryContext(ctx))
	return at, err
}
