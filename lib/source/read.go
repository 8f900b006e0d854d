package source

import (
	"context"
	_ "embed"
	"slices"
	"time"

	"sb/lib/catalog"
)

// MaxResultBytes is the most that one statement may return.
const MaxResultBytes = 64 << 20

// lockTimeout is how long a query waits behind a migration.
const lockTimeout = 5 * time.Second

// A Query is one SELECT, and what must be true for its answer to be right.
type Query struct {
	SQL string
	// Params are $1, $2 and so on, sent as text for Postgres to give a type.
	Params []string
	// Timeout limits the query. With 0, only the server's own limit applies.
	Timeout time.Duration
	// Guarded lists the base tables to ask about row security.
	Guarded []catalog.Relation
	// Indexes lists the unique indexes that the SQL relies on. If one no
	// longer proves its table's rows unique, the read fails as schema drift.
	Indexes []catalog.Uniqueness
}

// A Result holds a query's rows.
type Result struct {
	// Rows are in Postgres's text form, with nil for NULL.
	Rows [][]*string
	// RowSecurity is whether a policy may have hidden rows of a guarded table.
	RowSecurity bool
}

var (
	//go:embed row_security.sql
	rowSecuritySQL string
	//go:embed indexes.sql
	indexesSQL string
)

// Read runs a query in one round trip. Ending ctx cancels it on the server.
// Any error is an [*Error].
func (db *DB) Read(ctx context.Context, q Query) (*Result, error) {
	// The checks come last, when the query's locks hold the tables still.
	statements := []Statement{{q.SQL, q.Params}}
	var schemas, tables, indexes, keys []string
	for _, r := range q.Guarded {
		schemas, tables = append(schemas, catalog.Quote(r.Schema)), append(tables, r.Name)
	}
	for _, u := range q.Indexes {
		indexes, keys = append(indexes, u.Table.SQL()), append(keys, Array(u.Columns))
	}
	if len(tables) > 0 {
		statements = append(statements, Statement{rowSecuritySQL, []string{Array(schemas), Array(tables)}})
	}
	if len(indexes) > 0 {
		statements = append(statements, Statement{indexesSQL, []string{Array(indexes), Array(keys)}})
	}

	var answer outcome
	limits := Limits{Timeout: q.Timeout, LockTimeout: lockTimeout}
	if err := db.run(ctx, limits, [][]Statement{statements}, func(o outcome) { answer = o }); err != nil {
		return nil, err
	}
	switch {
	case answer.err != nil:
		return nil, answer.err
	case len(indexes) > 0 && len(answer.results[len(statements)-1]) != len(indexes):
		return nil, errIndexGone
	}
	return &Result{Rows: answer.results[0], RowSecurity: len(tables) > 0 && len(answer.results[1]) > 0}, nil
}

// A Statement is a SELECT with its parameters.
type Statement struct {
	SQL    string
	Params []string
}

// Limits hold for each statement of a batch.
type Limits struct {
	Timeout, LockTimeout time.Duration
	// Qualified hides the role's search path, so that Postgres prints each
	// name outside pg_catalog with its schema.
	Qualified bool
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
