package audit

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"sb/lib/cli/batch"
	"sb/lib/serve/envelope"
)

// ErrTampered means that the log takes no more rows, because its end or its
// triggers are not as they were written.
var ErrTampered = errors.New("the audit log has been tampered with or damaged")

// A Log is an open audit log, with the tokens that are kept beside it. Any number of them, in any
// number of processes, may share one chain. It is safe for concurrent use.
type Log struct {
	db       *sql.DB
	database database
	tokens   tokenCache

	commits batch.Queue[record, struct{}]
	writing sync.Mutex // held around database.write
}

// A database is what SQLite and Postgres each do in their own way. It knows nothing of hashes.
type database interface {
	// write takes the lock that all writers share, checks the table and its triggers, and gives
	// extend the end of the log. It commits the records that come back together with the change,
	// if there is one. With no records it only finds out whether it could.
	write(ctx context.Context, c *change, extend func(end) ([]record, error)) error
	// remove deletes a range of rows that an archive holds, past the trigger that forbids it.
	remove(ctx context.Context, first, last int64) error
	// reader returns a reader of the log as it is now.
	reader(ctx context.Context) (*Reader, error)
	// hasTokens reports whether the table of tokens exists.
	hasTokens(ctx context.Context) (bool, error)
	// explain words an error for the operator.
	explain(err error) error
	close() error
}

// An end is the end of the log, as read under the write lock.
type end struct {
	last   []record // the last two rows, newest first
	issued int64    // the highest id ever written
	now    time.Time
}

// A change is a statement on the table of tokens, which is committed with its row.
type change struct {
	sql  string
	args []any
	// unchanged is the error if it changes no row.
	unchanged error
}

// Append adds a row, which is durable once it returns nil. After an error no data may be given
// out, though the row may exist. It carries on if ctx ends: a cancelled call is on the record too.
func (l *Log) Append(ctx context.Context, e Entry) error {
	if err := e.validate(); err != nil {
		return err
	}
	return l.commit(context.WithoutCancel(ctx), e.record())
}

// Check returns the error that [Log.Append] would meet now, and writes nothing. It lets a server
// refuse to start, and say whether it is ready. It shares a transaction with the calls and checks
// that arrive beside it, and returns when ctx ends.
func (l *Log) Check(ctx context.Context) error {
	return l.commit(ctx)
}

// commit writes records in the next transaction, with all others that have arrived by then.
func (l *Log) commit(ctx context.Context, records ...record) error {
	_, err := l.commits.Do(ctx, func(all []record) (struct{}, error) {
		l.writing.Lock()
		defer l.writing.Unlock()
		return struct{}{}, l.database.write(context.WithoutCancel(ctx), nil, chainOn(all...))
	}, records...)
	return l.Explain(writeError(err))
}

// commitChange makes a change and adds its row, or does neither.
func (l *Log) commitChange(ctx context.Context, c change, e Entry) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	return l.Explain(l.database.write(ctx, &c, chainOn(e.record())))
}

// chainOn returns the function that makes records the next rows of a log.
func chainOn(records ...record) func(end) ([]record, error) {
	return func(at end) ([]record, error) {
		h := hasher{layout: ourLayout, buf: make([]byte, 0, 2048)}
		head, err := at.head(&h)
		if err != nil {
			return nil, err
		}
		now := formatTime(at.now)
		for i := range records {
			records[i][colID], records[i][colOccurredAt] = head.id+1, now
			hash, _ := h.next(head.hash, &records[i])
			records[i][colChainHash], head = hash[:], link{head.id + 1, hash}
		}
		return records, nil
	}
}

// head returns the end of the chain, having checked it: a row added after a
// cut or an edit would help to hide it.
func (e end) head(h *hasher) (link, error) {
	var prev, head link
	if len(e.last) > 1 {
		prev = e.last[1].link()
	}
	if len(e.last) > 0 {
		if fault, found := h.check(prev, &e.last[0]); found {
			return link{}, tamperedError(fault)
		}
		head = e.last[0].link()
	}
	if fault, found := checkIssued(head.id, e.issued); found {
		return link{}, tamperedError(fault)
	}
	return head, nil
}

// Reader returns a reader of the log, which lasts until the log is closed.
// Pass the reader's errors to [Log.Explain].
func (l *Log) Reader(ctx context.Context) (*Reader, error) {
	r, err := l.database.reader(ctx)
	return r, l.Explain(err)
}

// FindLink is [Reader.FindLink].
func (l *Log) FindLink(ctx context.Context, id string, since time.Time) (Row, error) {
	r, err := l.Reader(ctx)
	if err != nil {
		return Row{}, err
	}
	row, err := r.FindLink(ctx, id, since)
	return row, l.Explain(err)
}

// List is [Reader.List].
func (l *Log) List(ctx context.Context, f Filter) ([]Row, error) {
	r, err := l.Reader(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := r.List(ctx, f)
	return rows, l.Explain(err)
}

// Explain words a failure of the log's database for the operator, with a hint on a second line.
// It returns any other error as it is. The methods of a Log have done this already.
func (l *Log) Explain(err error) error { return l.database.explain(err) }

// Close closes the log's database, once any commit has ended.
func (l *Log) Close() error {
	l.writing.Lock()
	defer l.writing.Unlock()
	return l.database.close()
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

// refuseFaults takes what a check of the table and its triggers returns.
func refuseFaults(faults []Fault, err error) error {
	if len(faults) > 0 {
		return tamperedError(faults[0])
	}
	return err
}

func tamperedError(f Fault) error {
	return fmt.Errorf("%w: %s\nkeep it as evidence, and run: sb-audit verify --full", ErrTampered, f.Message)
}
