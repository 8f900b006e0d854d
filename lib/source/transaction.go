package source

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	maxRetries = 2
	retryPause = 50 * time.Millisecond
	// grace is how long after its own time limit a silent server counts as hung.
	grace = 2 * time.Second
)

// An outcome is what came of a step: a list of statements that stand or fall
// together. It has the rows of each, or an error.
type outcome struct {
	results [][][]*string
	err     *Error
}

// run delivers the outcome of each step once, in order. After a stale
// connection or a conflict it takes up again at the step that failed.
func (db *DB) run(ctx context.Context, limits Limits, steps [][]Statement, deliver func(outcome)) *Error {
	leave, failure := db.queue.enter(ctx, limits)
	if failure != nil {
		return failure
	}
	defer db.lull.Reset(maxSpareIdle)
	defer leave()
	for retries := 0; len(steps) > 0; {
		t := transaction{limits: limits, steps: steps, deliver: deliver, mayPrepare: len(steps) == 1 && !db.losesStatements.Load()}
		err := t.run(ctx, db.pool)
		steps = steps[t.done:]
		switch {
		case err == nil || len(steps) == 0:
		case err == errTooLarge:
			deliver(outcome{err: err})
			steps = steps[1:]
		case retries == maxRetries:
			return err
		case t.mayPrepare && err.lostStatement():
			retries++
			db.losesStatements.Store(true)
		case t.stale:
			retries++
			db.pool.Reset() // whatever broke one connection broke the rest
		case err.conflict():
			retries++
			if err := pause(ctx, time.Duration(retries)*retryPause); err != nil {
				return err
			}
		default:
			return err
		}
	}
	return nil
}

// A transaction is one round trip:
//
//	BEGIN, settings, SAVEPOINT, step, Sync
//	ROLLBACK TO SAVEPOINT, step, Sync       for each further step
//	ROLLBACK, Sync
//
// An error skips to the next Sync, so no step runs unless the lines before it
// did. Only the last Sync finds the session idle, so a pooler cannot hand the
// server to another client halfway.
type transaction struct {
	limits  Limits
	steps   [][]Statement
	deliver func(outcome)
	// mayPrepare lets it use prepared statements, if the connection is fit for them.
	mayPrepare bool

	citus bool // the database has that extension
	done  int  // steps delivered
	begun bool // the server acknowledged BEGIN
	stale bool // the connection was dead before that, or has settings that are out of date
}

func (t *transaction) run(ctx context.Context, pool *pgxpool.Pool) *Error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	conn, failure := acquire(ctx, pool, t.limits.Timeout)
	if failure != nil {
		return failure
	}
	defer conn.Release()

	progress := func() {}
	if t.limits.Timeout > 0 {
		watchdog := time.AfterFunc(t.limits.Timeout+grace, func() { abort(errHung) })
		defer watchdog.Stop()
		progress = func() { watchdog.Reset(t.limits.Timeout + grace) }
	}
	// When ctx ends, pgx sends the server a cancel request and hangs up.
	pg, s, settings := conn.Conn().PgConn(), &session{}, t.limits.settingsSQL()
	citus, err := hasCitus(ctx, pg)
	if err == nil {
		t.citus = citus
		if t.mayPrepare {
			s = sessionOf(pg)
			s.prepare(ctx, conn.Conn(), settings, t.steps[0])
		}
		p := pg.StartPipeline(ctx)
		defer p.Close() // a connection that does not close cleanly leaves the pool
		err = t.exchange(pg, p, s, settings, progress)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ended(ctx)
	}
	failure = classify(err)
	t.stale = pg.IsClosed() && !t.begun || failure == errDefaultsChanged
	if failure == errTooLarge || failure == errDefaultsChanged || len(t.steps) > 1 {
		abort(nil) // or Close would wait for all that is still to come
	}
	return failure
}

// acquire returns a connection. If the server allows no more, it waits for one of those that the pool
// has. A patience of 0 has no end.
func acquire(ctx context.Context, pool *pgxpool.Pool, patience time.Duration) (*pgxpool.Conn, *Error) {
	for began, tries := time.Now(), 1; ; tries++ {
		conn, err := pool.Acquire(ctx)
		switch {
		case err == nil:
			return conn, nil
		case ctx.Err() != nil:
			return nil, ended(ctx)
		}
		// Postgres may also turn away all of several that connect at once.
		failure, mayHelp := connectError(err), tries <= maxRetries || pool.Stat().TotalConns() > 0
		if !failure.isOutOfConnections() || !mayHelp || patience > 0 && time.Since(began) > patience {
			return nil, failure
		}
		if failure := pause(ctx, rand.N(time.Duration(tries)*retryPause)); failure != nil {
			return nil, failure
		}
	}
}

func pause(ctx context.Context, d time.Duration) *Error {
	select {
	case <-ctx.Done():
		return ended(ctx)
	case <-time.After(d):
		return nil
	}
}

func (t *transaction) exchange(pg *pgconn.PgConn, p *pgconn.Pipeline, s *session, settings string, progress func()) error {
	// READ COMMITTED takes a query's snapshot once it has its locks. An older
	// one would find a table empty after a reload that it waited for.
	prelude := []string{"BEGIN ISOLATION LEVEL READ COMMITTED, READ ONLY", settings}
	if t.citus {
		prelude = append(prelude, onWorkers(pg, t.limits.settings())...)
	}
	if len(t.steps) > 1 {
		prelude = append(prelude, "SAVEPOINT step")
	}
	preludes := make([]int, len(t.steps))
	for i, step := range t.steps {
		for _, sql := range prelude {
			s.send(p, Statement{SQL: sql})
		}
		for _, statement := range step {
			s.send(p, statement)
		}
		p.SendPipelineSync()
		preludes[i], prelude = len(prelude), []string{"ROLLBACK TO SAVEPOINT step"}
	}
	s.send(p, Statement{SQL: "ROLLBACK"})
	if err := p.Sync(); err != nil {
		return err
	}
	for i, step := range t.steps {
		for j := range preludes[i] {
			rows, err := receive(p)
			if err != nil {
				return err
			}
			t.begun = true
			if isSettings := i == 0 && j == 1; isSettings && hasOldDefaults(pg, *rows[0][0]) {
				return errDefaultsChanged
			}
		}
		o, err := t.receiveStep(p, len(step))
		if err != nil {
			return err
		}
		if hasLostRows(pg) && o.err == nil {
			o = outcome{err: errLostRows}
		}
		t.deliver(o)
		t.done++
		progress()
	}
	return nil
}

// receiveStep reads n results and a Sync. It returns an error when the failure
// is the transaction's, and not just the step's.
func (t *transaction) receiveStep(p *pgconn.Pipeline, n int) (outcome, error) {
	var o outcome
	for range n {
		rows, err := receive(p)
		if err != nil {
			o.err = classify(err)
			if o.err.SQLState == "" || o.err.conflict() || t.mayPrepare && o.err.lostStatement() {
				return o, o.err
			}
			break
		}
		o.results = append(o.results, rows)
	}
	_, err := p.GetResults()
	if err != nil && o.err != nil {
		err = o.err // the server's reason for hanging up
	}
	return o, err
}

func receive(p *pgconn.Pipeline) ([][]*string, error) {
	result, err := p.GetResults()
	if err != nil {
		return nil, err
	}
	reader, ok := result.(*pgconn.ResultReader)
	if !ok {
		return nil, errLost
	}
	var rows [][]*string
	for size := 0; reader.NextRow(); {
		values := reader.Values()
		row, cells := make([]*string, len(values)), make([]string, len(values))
		size += rowOverhead
		for i, value := range values {
			size += cellOverhead + len(value)
			if value != nil {
				cells[i] = string(value)
				row[i] = &cells[i]
			}
		}
		if size > MaxResultBytes {
			return nil, errTooLarge
		}
		rows = append(rows, row)
	}
	_, err = reader.Close()
	return rows, err
}

// What a row and a cell count for beyond their text, so that a flood of NULLs
// meets the limit too.
const rowOverhead, cellOverhead = 24, 8
