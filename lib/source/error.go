package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"sb/lib/catalog"
	"sb/lib/serve/envelope"
)

// An Error is any failure of a read. Its text is safe for an agent and a log:
// Postgres's own message can quote a row, and is dropped.
type Error struct {
	Kind     envelope.Kind
	SQLState string // empty when the server gave none
	// Param is the parameter that Postgres could not read, from 1; else 0.
	Param int
	// Check is the one of the query's own checks that found a row, from 1; else 0.
	Check int
	// Assertion is the name of an assertion in the query that did not hold.
	Assertion string
	// InData is set if a stored value, or a view's own query, was at fault.
	InData bool
	// Cause says why no connection could be made, or what has drifted. It names hosts, roles and
	// tables that are not indexed, so it is for the operator alone. It holds no password.
	Cause string
	// Database is the one that was reached, if it is the wrong one.
	Database catalog.DatabaseID

	text    string
	inQueue bool
	context error // why the caller's context ended, if it did
}

func (e *Error) Error() string { return e.text }

// Unwrap returns the error of the caller's context, if that ended the read.
func (e *Error) Unwrap() error { return e.context }

// Locked reports whether the read gave up waiting for a lock.
func (e *Error) Locked() bool { return e.SQLState == "55P03" }

// Unsupported reports whether the server cannot run such a statement on those tables.
func (e *Error) Unsupported() bool { return e.SQLState == "0A000" }

// Unnamed returns a drift that tells only the operator what has changed.
func (e *Error) Unnamed() *Error {
	unnamed := *e
	unnamed.text, unnamed.Cause = "the database has changed"+indexAgain, cmp.Or(e.Cause, e.text)
	return &unnamed
}

// ranOutOfTime reports whether the read met its time limit, in the queue or on the server, or was cancelled there.
func (e *Error) ranOutOfTime() bool { return e.SQLState == "57014" || e.inQueue || e == errHung }

// Explain adds the [Error.Cause] to err, for the operator.
func Explain(err error) error {
	if e, ok := errors.AsType[*Error](err); ok && e.Cause != "" {
		return fmt.Errorf("%w\n%s", err, e.Cause)
	}
	return err
}

// indexAgain ends the text of a drift that indexing mends.
const indexAgain = ", and the operator must index the database again"

// The failures that have no SQLSTATE.
var (
	errHung      = &Error{Kind: envelope.SourceUnavailable, text: "the database did not answer in time"}
	errLost      = &Error{Kind: envelope.SourceUnavailable, text: "the connection to the database was lost"}
	errIndexGone = &Error{Kind: envelope.SchemaDrift, text: "a unique index that the query relies on no longer holds"}
	errCollation = &Error{Kind: envelope.SchemaDrift, text: "the collation of a join key is not in the catalog" + indexAgain}
	errNullable  = &Error{Kind: envelope.SchemaDrift, text: "a column that the rows are sorted by is no longer NOT NULL" + indexAgain}
	errTooLarge  = &Error{Kind: envelope.InvalidArgument, text: fmt.Sprintf("the result is over the limit of %d MiB", MaxResultBytes>>20)}
)

// meanings explains SQLSTATEs. The first entry with a matching prefix counts.
var meanings = []struct {
	prefixes string
	kind     envelope.Kind
	text     string
}{
	{"57014", envelope.QueryTimeout, "the query ran past its time limit, or was cancelled"},
	{"55P03", envelope.QueryTimeout, "a table is locked by another session"},
	{"42501", envelope.PermissionDenied, "the database role may not read a table or column"},
	{"25006", envelope.PermissionDenied, "the query calls something that writes, and the transaction is read-only"},
	{"42P01 42703 42704 42809 3F000", envelope.SchemaDrift, "a table, column or index is no longer as it was indexed" + indexAgain},
	{"42883 42804 42846 42725", envelope.SchemaDrift, "a column's type no longer fits the query" + indexAgain},
	{"42P21 42P22 0A000", envelope.SchemaDrift, "a column's collation or type, or a table's distribution, is not as it was indexed, or a view uses what this server cannot run"},
	{"2201B", envelope.InvalidArgument, "a regular expression is not valid"},
	{"22", envelope.InvalidArgument, "a value does not fit its type"},
	{"54", envelope.InvalidArgument, "the query is past one of Postgres's own limits"},
	{"40001 40P01", envelope.SourceUnavailable, "the query kept conflicting with other work on the database"},
	{"55000", envelope.SourceUnavailable, "a table cannot be read yet, such as a materialized view that was never refreshed"},
	{"53400", envelope.InvalidArgument, "the query needs more temporary disk space than the database allows, so ask for fewer rows or groups"},
	{"53", envelope.SourceUnavailable, "the database is short of memory, disk or connections"},
	{"08 57 58 HV 25P03 25P04", envelope.SourceUnavailable, "the database, or a server behind it, went away"},
	{"42P17", envelope.SourceUnavailable, "a view or a policy refers to itself without end"},
	{"42 XX", envelope.InternalError, "the database refused the query"},
	// A function may raise any code that it likes.
	{"", envelope.SourceUnavailable, "a view, or a function that it calls, raised an error"},
}

// assertion finds the name in the error that a failed assertion of ours causes.
var assertion = regexp.MustCompile(`sb asserts: ([a-z_]{1,40}) `)

// paramContext finds the parameter in an error's context, which from Postgres
// 13 on reads: unnamed portal parameter $2 = '...'
var paramContext = regexp.MustCompile(`(?m)^unnamed portal parameter \$(\d+)`)

// classify puts a failure on an open connection in our own words.
func classify(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return errTooLarge
	}
	pg, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return errLost
	}
	e := &Error{SQLState: pg.Code}
	matches := func(prefix string) bool { return strings.HasPrefix(pg.Code, prefix) }
	for _, m := range meanings {
		if slices.ContainsFunc(strings.Split(m.prefixes, " "), matches) {
			e.Kind, e.text, e.InData = m.kind, m.text, m.prefixes == "22" || m.prefixes == ""
			break
		}
	}
	if m := paramContext.FindStringSubmatch(pg.Where); m != nil {
		e.Param, _ = strconv.Atoi(m[1]) // the pattern admits only digits
		e.InData = false
	}
	if m := assertion.FindStringSubmatch(pg.Message); m != nil {
		e.Assertion = m[1]
	}
	e.text += " (SQLSTATE " + pg.Code + ")"
	return e
}

// conflict reports whether a standby's replay, or a deadlock, ended the read.
func (e *Error) conflict() bool { return e.SQLState == "40001" || e.SQLState == "40P01" }

func (e *Error) isOutOfConnections() bool { return e.SQLState == "53300" }

// ended explains why a context stopped a read.
func ended(ctx context.Context) *Error {
	if e, ok := errors.AsType[*Error](context.Cause(ctx)); ok {
		return e
	}
	e := &Error{Kind: envelope.QueryTimeout, text: "the query was cancelled", context: ctx.Err()}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		e.text = "the query ran past its time limit"
	}
	return e
}

// connectError explains a failure to connect. No query has run, so the
// server's message holds no row.
func connectError(err error) *Error {
	e := &Error{Kind: envelope.SourceUnavailable, text: "cannot connect to the database"}
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok {
		e.SQLState = pg.Code
	}
	e.Cause = ConnectCause(err)
	return e
}

// ConnectCause says why pgx could not connect, for the operator alone.
func ConnectCause(err error) string {
	if attempt, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		err = attempt.Unwrap()
	}
	// An address is tried with TLS and without, often to the same effect. If the server has given a
	// reason, its lack of TLS is not the cause.
	lines := slices.Compact(strings.Split(err.Error(), "\n"))
	if _, ok := errors.AsType[*pgconn.PgError](err); ok {
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasSuffix(line, "server refused TLS connection") })
	}
	return strings.Join(lines, "\n")
}
