package audit

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"sb/lib/serve/envelope"
)

// ErrTampered means that the log takes no more rows, because its end or its
// triggers are not as they were written.
var ErrTampered = errors.New("the audit log has been tampered with or damaged")

// A Log appends to a store's log. Any number of them, in any number of
// processes, may share a store. It needs no closing.
type Log struct {
	db *sql.DB

	mu      sync.Mutex // guards waiting
	waiting *batch

	writing sync.Mutex // guards writer
	writer  *writer
}

// A batch is the entries that arrived during one commit. They share the next.
type batch struct {
	entries []Entry
	once    sync.Once
	err     error
}

// NewLog returns the log of a store that was opened for writing.
func NewLog(db *sql.DB) *Log { return &Log{db: db} }

// Append adds a row, which is durable once it returns nil. After an error no
// data may be given out. It is safe for concurrent use, and carries on if ctx
// ends: a cancelled call is on the record too.
func (l *Log) Append(ctx context.Context, e Entry) error {
	if err := e.validate(); err != nil {
		return err
	}
	l.mu.Lock()
	if l.waiting == nil {
		l.waiting = &batch{}
	}
	b := l.waiting
	b.entries = append(b.entries, e)
	l.mu.Unlock()

	b.once.Do(func() {
		l.writing.Lock()
		defer l.writing.Unlock()
		l.mu.Lock()
		l.waiting = nil
		l.mu.Unlock()
		b.err = writeError(l.commit(context.WithoutCancel(ctx), b.entries))
	})
	return b.err
}

// Check returns the error that [Log.Append] would find in the log, and writes
// nothing. It lets a server refuse to start.
func (l *Log) Check(ctx context.Context) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	return writeError(l.commit(ctx, nil))
}

func (l *Log) commit(ctx context.Context, entries []Entry) error {
	write, err := l.prepare(ctx)
	if err != nil {
		return err
	}
	tx, err := l.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := write(ctx, tx, entries); err != nil || len(entries) == 0 {
		_ = tx.Rollback() // SQLite has often done so already
		return err
	}
	return tx.Commit()
}

// prepare returns the function that appends. Its statements can be kept only once the table is upgraded.
func (l *Log) prepare(ctx context.Context) (func(context.Context, *sql.Tx, []Entry) error, error) {
	if l.writer == nil {
		format, err := tableFormat(ctx, l.db)
		if err != nil || !format.isCurrent() {
			return upgradeAndAppend, err
		}
		if l.writer, err = newWriter(ctx, l.db); err != nil {
			return nil, err
		}
	}
	return l.writer.append, nil
}

// AppendTx adds a row in the transaction of the change that it records, so
// that both are stored or neither is.
func AppendTx(ctx context.Context, tx *sql.Tx, e Entry) error {
	if err := e.validate(); err != nil {
		return err
	}
	return writeError(upgradeAndAppend(ctx, tx, []Entry{e}))
}

func upgradeAndAppend(ctx context.Context, tx *sql.Tx, entries []Entry) error {
	if err := upgrade(ctx, tx); err != nil {
		return err
	}
	w, err := newWriter(ctx, tx)
	if err != nil {
		return err
	}
	return w.append(ctx, tx, entries)
}

func (e Entry) validate() error {
	if !slices.Contains(envelope.Statuses, e.Status) {
		return fmt.Errorf("audit entry has the unknown status %q", e.Status)
	}
	return nil
}

func writeError(err error) error {
	if err == nil || errors.Is(err, ErrTampered) {
		return err
	}
	return fmt.Errorf("write the audit log: %w", err)
}

func tamperedError(f Fault) error {
	return fmt.Errorf("%w: %s\nkeep the file, and run: sb-audit verify --full", ErrTampered, f.Message)
}

var insertSQL = "INSERT INTO mcp_audit (" + ourLayout.columns + ") VALUES (?" + strings.Repeat(", ?", numColumns-1) + ")"

// A writer holds the prepared statements of an append.
type writer struct {
	schemaVersion, issued, lastTwo, insert *sql.Stmt

	hasher  hasher
	guarded int64 // the schema version at which the triggers were last seen whole
}

// A preparer is a pool or a transaction. Each closes its own statements.
type preparer interface {
	querier
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
}

func newWriter(ctx context.Context, p preparer) (*writer, error) {
	// Checked first, because a missing table would fail less clearly below.
	if err := checkGuards(ctx, p, ourSchema()); err != nil {
		return nil, err
	}
	w := &writer{hasher: hasher{layout: ourLayout}, guarded: -1}
	for stmt, query := range map[**sql.Stmt]string{
		&w.schemaVersion: "PRAGMA schema_version",
		&w.issued:        issuedSQL,
		&w.lastTwo:       ourLayout.query("true ORDER BY id DESC LIMIT 2"),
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
	faults, err := want.check(ctx, q)
	if len(faults) > 0 {
		return tamperedError(faults[0])
	}
	return err
}

// append reads the head under the write lock, which tx holds, so no other
// writer can chain to the same row.
func (w *writer) append(ctx context.Context, tx *sql.Tx, entries []Entry) error {
	var version int64
	if err := tx.StmtContext(ctx, w.schemaVersion).QueryRowContext(ctx).Scan(&version); err != nil {
		return err
	}
	if version != w.guarded {
		if err := checkGuards(ctx, tx, ourSchema()); err != nil {
			return err
		}
		w.guarded = version
	}
	head, err := w.head(ctx, tx)
	if err != nil {
		return err
	}
	insert := tx.StmtContext(ctx, w.insert)
	for _, e := range entries {
		r := e.record(head.id+1, time.Now())
		hash, _ := w.hasher.next(head.hash, &r)
		r[colChainHash], head = hash[:], link{head.id + 1, hash}
		if _, err := insert.ExecContext(ctx, r.args()...); err != nil {
			return err
		}
	}
	return nil
}

// head returns the end of the chain, having checked it: a row added after a
// cut or an edit would help to hide it.
func (w *writer) head(ctx context.Context, tx *sql.Tx) (link, error) {
	var issued int64
	if err := tx.StmtContext(ctx, w.issued).QueryRowContext(ctx).Scan(&issued); err != nil {
		return link{}, err
	}
	last, err := scanRecords(tx.StmtContext(ctx, w.lastTwo).QueryContext(ctx))
	if err != nil {
		return link{}, err
	}
	var prev, head link
	if len(last) > 1 {
		prev = last[1].link()
	}
	if len(last) > 0 {
		if fault, found := w.hasher.check(prev, &last[0]); found {
			return link{}, tamperedError(fault)
		}
		head = last[0].link()
	}
	if fault, found := checkIssued(head.id, issued); found {
		return link{}, tamperedError(fault)
	}
	return head, nil
}
