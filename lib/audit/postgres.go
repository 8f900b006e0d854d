package audit

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"

	"sb/lib/source"
)

const (
	// writeTimeout bounds one commit, with its wait for a connection and for the lock.
	writeTimeout = 10 * time.Second
	readerConns  = 8
	// keepaliveSQL makes Postgres notice a server whose machine has vanished, and so free its lock.
	keepaliveSQL = "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 1; SET tcp_keepalives_count = 3"
)

var (
	//go:embed sql/postgres/lock.sql
	lockSQL string
	//go:embed sql/postgres/version.sql
	versionSQL string
	// endSQL gives the highest id ever written, the one clock of all servers, and the schema's version.
	endSQL = "SELECT (SELECT coalesce(max(id), 0) FROM mcp_audit_issued), clock_timestamp(), (\n" + versionSQL + ")"
	//go:embed sql/postgres/matching.sql
	postgresMatchingSQL string
)

// A postgresLog is the [database] of a log in Postgres. A commit takes two round trips: one locks
// the log and reads its end, and one writes. Nothing about the chain is remembered between commits,
// so one whose outcome is unknown needs no repair: the next waits for its lock, and reads the result.
type postgresLog struct {
	config        *pgx.ConnConfig
	beforeConnect func(context.Context, *pgx.ConnConfig) error
	db            *sql.DB // for readers

	conn    *pgx.Conn // the writer's own; nil until it is needed, and after any failure
	guarded string    // the schema version at which the triggers were last seen whole
}

func newPostgresLog(connection string) (*postgresLog, error) {
	config, err := source.ParseConnection(connection)
	if err != nil {
		return nil, fmt.Errorf("--audit-url-env: %w", err)
	}
	db := stdlib.OpenDB(*unprepared(config.ConnConfig), stdlib.OptionBeforeConnect(config.BeforeConnect), stdlib.OptionAfterConnect(turnOffJIT))
	db.SetMaxOpenConns(readerConns)
	db.SetConnMaxIdleTime(time.Minute)
	return &postgresLog{config: config.ConnConfig, beforeConnect: config.BeforeConnect, db: db}, nil
}

// turnOffJIT keeps Postgres from compiling a search of a long log, which takes ten times as long as the search.
// A pooler may hand the setting on, but only to other users of the log.
func turnOffJIT(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, "SET jit = off")
	return err
}

// unprepared returns a copy that leaves no statement in a session, which a pooler may hand to another client.
func unprepared(config *pgx.ConnConfig) *pgx.ConnConfig {
	config = config.Copy()
	if config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	return config
}

func (p *postgresLog) write(ctx context.Context, c *change, extend func(end) ([]record, error)) (err error) {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	defer func() {
		if err != nil {
			p.disconnect()
		}
	}()
	reused := p.conn != nil
	at, err := p.begin(ctx)
	if err != nil && reused && p.conn.IsClosed() && ctx.Err() == nil {
		// The session ended while it was idle, as in a restart. Nothing has been written yet.
		p.disconnect()
		at, err = p.begin(ctx)
	}
	if err != nil {
		return err
	}
	records, err := extend(at)
	if err != nil {
		return err
	}
	if c != nil {
		if tag, err := p.conn.Exec(ctx, c.sql, c.args...); err != nil {
			return err
		} else if tag.RowsAffected() == 0 {
			return c.unchanged
		}
	}
	var b pgx.Batch
	b.Queue(insertArraysSQL, columnArrays(records)...) // with no records, it still needs the right to
	b.Queue("COMMIT")
	return p.conn.SendBatch(ctx, &b).Close()
}

// begin takes the lock and reads the end. Each statement must see what was committed before it
// began, whatever the database's default isolation.
func (p *postgresLog) begin(ctx context.Context) (at end, err error) {
	if err := p.connect(ctx); err != nil {
		return at, err
	}
	var version string
	var b pgx.Batch
	b.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
	b.Queue(lockSQL)
	b.Queue(endSQL).QueryRow(func(row pgx.Row) error { return row.Scan(&at.issued, &at.now, &version) })
	b.Queue(lastTwoSQL).Query(func(rows pgx.Rows) (err error) {
		at.last, err = pgx.CollectRows(rows, collectRecord)
		return err
	})
	if err := p.conn.SendBatch(ctx, &b).Close(); err != nil {
		return at, err
	}
	if version == p.guarded {
		return at, nil
	}
	rows, _ := p.conn.Query(ctx, guardsSQL) // the rows hold its error
	defer rows.Close()
	if err := refuseFaults(postgresGuardFaults(rows)); err != nil {
		return at, err
	}
	p.guarded = version
	return at, nil
}

func (p *postgresLog) connect(ctx context.Context) (err error) {
	if p.conn != nil {
		return nil
	}
	config := p.config.Copy()
	if err := p.beforeConnect(ctx, config); err != nil {
		return err
	}
	if p.conn, err = pgx.ConnectConfig(ctx, config); err != nil {
		return err
	}
	var backend uint32
	if err := p.conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeExec).Scan(&backend); err != nil {
		return err
	}
	if backend == p.conn.PgConn().PID() {
		_, err = p.conn.Exec(ctx, keepaliveSQL)
		return err
	}
	p.disconnect() // a pooler has made up the id
	p.conn, err = pgx.ConnectConfig(ctx, unprepared(config))
	return err
}

// disconnect ends the session, and with it any transaction and its lock.
func (p *postgresLog) disconnect() {
	if p.conn != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = p.conn.Close(ctx) // the socket is closed either way
		p.conn, p.guarded = nil, ""
	}
}

func collectRecord(row pgx.CollectableRow) (r record, err error) {
	values, err := row.Values()
	for i, v := range values {
		r[i] = v
	}
	return r, err
}

// postgresType returns the type of a column of mcp_audit.
func postgresType(col int) string {
	switch {
	case isBlob(col):
		return "bytea"
	case col == colID || col == colRowCount || col == colDuration:
		return "bigint"
	}
	return "text"
}

// insertArraysSQL takes an array for each column, so one prepared statement adds any number of rows.
var insertArraysSQL = func() string {
	params := make([]string, numColumns)
	for col := range params {
		params[col] = fmt.Sprintf("unnest($%d::%s[])", col+1, postgresType(col))
	}
	return "INSERT INTO mcp_audit (" + ourLayout.columns + ") SELECT " + strings.Join(params, ", ")
}()

func columnArrays(records []record) []any {
	arrays := make([]any, numColumns)
	for col := range arrays {
		values := make(pgtype.FlatArray[any], len(records))
		for i := range records {
			values[i] = records[i][col]
		}
		arrays[col] = values
	}
	return arrays
}

func (p *postgresLog) reader(context.Context) (*Reader, error) {
	format := ourFormat(numColumns)
	format.IssuedSQL = "SELECT coalesce(max(id), 0) FROM mcp_audit_issued"
	format.MatchSQL = "id = ANY (ARRAY(\n" + postgresMatchingSQL + "))"
	format.versionSQL, format.like = versionSQL, `COLLATE "C" ILIKE`
	return &Reader{db: p.db, format: format, layout: ourLayout, guardFaults: p.guardFaults}, nil
}

func (p *postgresLog) remove(ctx context.Context, first, last int64) error {
	return removeRange(ctx, p.db, first, last, "SET LOCAL sb.archiving = on", "SET LOCAL sb.archiving = off")
}

func (p *postgresLog) hasTokens(context.Context) (bool, error) { return true, nil }

func (p *postgresLog) close() error {
	p.disconnect()
	return p.db.Close()
}

// An explainedError has our words, and keeps its cause for [errors.Is].
type explainedError struct {
	message string
	cause   error
}

func (e *explainedError) Error() string { return e.message }
func (e *explainedError) Unwrap() error { return e.cause }

func (p *postgresLog) explain(err error) error {
	if _, done := errors.AsType[*explainedError](err); done {
		return err
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return &explainedError{"cannot connect to the audit log's database\n" + source.ConnectCause(err), err}
	}
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok && postgresHints[pg.Code] != "" {
		return &explainedError{err.Error() + "\n" + postgresHints[pg.Code], err}
	}
	return err
}

const poolerHint = "through a pooler that passes for Postgres itself, add default_query_exec_mode=cache_describe to the connection string"

// postgresHints says what to do about each SQLSTATE.
var postgresHints = map[string]string{
	"42501": "servers need the grants that sb-audit setup prints; tokens and archives are changed by the role that ran it",
	"25006": "the log needs a primary: name that, or list each host and add target_session_attrs=read-write",
	"55P03": "another session holds the log's lock: look for it in pg_locks",
	"53100": "free some space; what was stored before is safe",
	"42P05": poolerHint,
	"26000": poolerHint,
}
