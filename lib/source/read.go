package source

import (
	"cmp"
	"context"
	_ "embed"
	"slices"
	"time"

	"sb/lib/catalog"
	"sb/lib/serve/envelope"
)

// MaxResultBytes is the most that one statement may return.
const MaxResultBytes = 64 << 20

// lockTimeout is how long a query waits behind a migration.
const lockTimeout = 5 * time.Second

// A query that was taken for light begins again as a heavy one after so long, or after waiting so long for a lock.
const lightTimeout, lightLockTimeout = 2 * time.Second, 100 * time.Millisecond

// A Query is one SELECT, and what must be true for its answer to be right.
type Query struct {
	SQL string
	// Params are $1, $2 and so on, sent as text for Postgres to give a type.
	Params []string
	// Timeout limits the query. With 0, only the server's own limit applies.
	Timeout time.Duration
	// IsLight and SuitsWorkers are as in [Limits].
	IsLight, SuitsWorkers bool
	// Tagged is what the SQL reads. If any of it is no longer what was tagged, the read fails as schema drift.
	Tagged Tagged
	// Indexes lists the unique indexes that the SQL relies on. If one no
	// longer proves its table's rows unique, the read fails as schema drift.
	Indexes []catalog.Uniqueness
	// ExactKeys lists the text columns that the SQL joins as if only identical texts were
	// equal. If one of a pair has a looser collation than the other, the read fails likewise.
	ExactKeys [][2]catalog.ColumnID
	// NotNull lists the columns whose NOT NULL constraint the SQL relies on, likewise.
	NotNull []catalog.ColumnID
	// Checks must each find no row, or the read fails with [Error.Check] set.
	Checks []Statement
}

func (q Query) limits() Limits {
	return Limits{Timeout: q.Timeout, IsLight: q.IsLight, SuitsWorkers: q.SuitsWorkers}
}

// A Result holds a query's rows.
type Result struct {
	// Rows are in Postgres's text form, with nil for NULL.
	Rows [][]*string
	// RowSecurity is whether a policy may have hidden rows of a tagged table, or of one beneath it.
	RowSecurity bool
	// Origin is known if the query has a catalog.
	Origin
}

var (
	//go:embed indexes.sql
	indexesSQL string
	//go:embed collations.sql
	collationsSQL string
	//go:embed notnull.sql
	notNullSQL string
)

// Read runs a query in one round trip. Ending ctx cancels it on the server.
// Any error is an [*Error].
func (db *DB) Read(ctx context.Context, q Query) (*Result, error) {
	// The checks come last, when the query's locks hold the tables still.
	ofData, ofCatalog, survey := q.dataChecks(), q.catalogChecks(), newSurvey(q.Tagged)
	statements := []Statement{{q.SQL, q.Params}}
	for _, c := range slices.Concat(ofData, ofCatalog) {
		statements = append(statements, c.Statement)
	}
	origin, results, err := db.readFromIndexed(ctx, q, append(statements, survey.statements()...))
	if err != nil {
		return nil, db.blameDrift(ctx, q, err)
	}
	if err := survey.failure(results[len(statements):]); err != nil {
		return nil, err
	}
	if err := cmp.Or(firstFailure(ofCatalog, results[1+len(ofData):]), firstFailure(ofData, results[1:])); err != nil {
		return nil, err
	}
	return &Result{Rows: results[0], RowSecurity: survey.hidesRows(), Origin: origin}, nil
}

// readAll runs statements that stand or fall together, and returns the rows of each.
func (db *DB) readAll(ctx context.Context, limits Limits, statements []Statement) ([][][]*string, *Error) {
	if limits.IsLight && (limits.Timeout == 0 || limits.Timeout > lightTimeout) {
		// It may hold the connection that is kept free, but only for as long as it seems light.
		began, brief := time.Now(), limits
		brief.Timeout, brief.LockTimeout = lightTimeout, lightLockTimeout
		results, err := db.readOnce(ctx, brief, statements)
		if err == nil || ctx.Err() != nil || !err.Locked() && !err.isOutOfConnections() && (!err.ranOutOfTime() || time.Since(began) < lightTimeout) {
			return results, err
		}
		limits.IsLight = false
	}
	limits.LockTimeout = lockTimeout
	if limits.Timeout > 0 { // so that a lock is not taken for a slow query
		limits.LockTimeout = min(lockTimeout, limits.Timeout*9/10)
	}
	return db.readOnce(ctx, limits, statements)
}

func (db *DB) readOnce(ctx context.Context, limits Limits, statements []Statement) ([][][]*string, *Error) {
	var answer outcome
	if err := db.run(ctx, limits, [][]Statement{statements}, func(o outcome) { answer = o }); err != nil {
		return nil, err
	}
	return answer.results, answer.err
}

// blameDrift returns the error for a query that failed before its checks. Whether a row makes a
// query fail tells of that row, so such a failure is told only of columns that were tagged.
func (db *DB) blameDrift(ctx context.Context, q Query, failure *Error) *Error {
	if len(q.Tagged.Tables) == 0 || !failure.InData && failure.Kind != envelope.InvalidArgument {
		return failure
	}
	survey := newSurvey(q.Tagged)
	results, err := db.readAll(ctx, q.limits(), survey.statements())
	if err != nil {
		return err
	}
	return cmp.Or(survey.failure(results), failure)
}

// A check is a statement that should find a number of rows.
type check struct {
	Statement
	rows int
	// failure is what any other number means.
	failure *Error
}

func firstFailure(checks []check, results [][][]*string) *Error {
	for i, c := range checks {
		if len(results[i]) != c.rows {
			return c.failure
		}
	}
	return nil
}

func (q Query) catalogChecks() []check {
	checks := []check{{Statement: Statement{SQL: genericPlans}}}
	if len(q.Indexes) > 0 {
		checks = append(checks, check{Statement{indexesSQL, arrays(q.Indexes, func(u catalog.Uniqueness) []string {
			return []string{u.Table.SQL(), Array(u.Columns)}
		})}, len(q.Indexes), errIndexGone})
	}
	if len(q.ExactKeys) > 0 {
		checks = append(checks, check{Statement{collationsSQL, arrays(q.ExactKeys, func(k [2]catalog.ColumnID) []string {
			return []string{k[0].Relation().SQL(), k[0].Column, k[1].Relation().SQL(), k[1].Column}
		})}, 0, errCollation})
	}
	if len(q.NotNull) > 0 {
		checks = append(checks, check{Statement{notNullSQL, arrays(q.NotNull, func(c catalog.ColumnID) []string {
			return []string{c.Relation().SQL(), c.Column}
		})}, len(q.NotNull), errNullable})
	}
	return checks
}

func (q Query) dataChecks() (checks []check) {
	for i, s := range q.Checks {
		checks = append(checks, check{s, 0, &Error{Kind: envelope.InvalidArgument, Check: i + 1, text: "the data fails a check that the query depends on"}})
	}
	return checks
}

// arrays returns one array parameter for each field of the items.
func arrays[T any](items []T, fields func(T) []string) []string {
	var columns [][]string
	for _, item := range items {
		for i, field := range fields(item) {
			if i == len(columns) {
				columns = append(columns, nil)
			}
			columns[i] = append(columns[i], field)
		}
	}
	params := make([]string, len(columns))
	for i, column := range columns {
		params[i] = Array(column)
	}
	return params
}

// A Statement is a SELECT with its parameters.
type Statement struct {
	SQL    string
	Params []string
}

// Limits hold for each statement of a batch.
type Limits struct {
	Timeout, LockTimeout time.Duration
	// Qualified has Postgres print definitions alike for every role: each name
	// outside pg_catalog with its schema, and each instant in UTC.
	Qualified bool
	// IsLight says that the statements should end at once, and so need not queue behind long ones.
	IsLight bool
	// SuitsWorkers says that they gain from parallel workers even where Postgres does not expect it.
	SuitsWorkers bool
	// onlyVersion says that they read no table, so that most settings would only cost time.
	onlyVersion bool
}

// batchSize bounds what is in flight, and so what outlives a cancellation.
const batchSize = 500

// ReadEach runs many statements in few round trips, and calls each with their
// outcomes in order. A statement that fails spoils no other, and none keeps
// its locks. ReadEach itself fails, with an [*Error], only when it cannot go on.
func (db *DB) ReadEach(ctx context.Context, limits Limits, statements []Statement, each func(i int, rows [][]*string, err *Error)) error {
	i := 0
	deliver := func(o outcome) {
		if o.err != nil {
			each(i, nil, o.err)
		} else {
			each(i, o.results[0], nil)
		}
		i++
	}
	for batch := range slices.Chunk(statements, batchSize) {
		if err := db.run(ctx, limits, slices.Collect(slices.Chunk(batch, 1)), deliver); err != nil {
			return err
		}
	}
	return nil
}
