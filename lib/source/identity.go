package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/serve/envelope"
)

const (
	identitySQL = "SELECT pg_catalog.current_database(), (pg_catalog.pg_control_system()).system_identifier"
	nameOnlySQL = "SELECT pg_catalog.current_database(), ''"
)

// noSystemID holds the SQLSTATEs of a server that lacks pg_control_system, or keeps it from the role.
var noSystemID = []string{"42501", "42883", "0A000"}

// OpenExpecting is like [Open]. Unless expected is zero, [DB.Read] takes its answers from that database
// and no other, in place of the one that was indexed.
func OpenExpecting(conn string, expected catalog.DatabaseID) (*DB, error) {
	db, err := Open(conn)
	if err == nil {
		db.expected = expected
	}
	return db, err
}

// Identify returns the database that the connection leads to. Any error is an [*Error].
func (db *DB) Identify(ctx context.Context) (catalog.DatabaseID, error) {
	id, _, err := db.readIdentified(ctx, time.Minute, nil)
	if err != nil {
		return id, err
	}
	return id, nil
}

// CheckIdentity returns the error that a read under a catalog gets from the database that was found,
// or nil if that is the right one.
func (db *DB) CheckIdentity(indexed *catalog.Catalog, found catalog.DatabaseID) *Error {
	want := cmp.Or(db.expected, indexed.Source.ID())
	if want.Name == "" || want.Matches(found) {
		return nil
	}
	cause := fmt.Sprintf("the connection leads to the database %q, and not to %q", found, want)
	if want.Name == found.Name && found.SystemID == "" {
		cause = fmt.Sprintf("the role may not call pg_control_system(), so the database %q cannot be told from others of that name", found)
	}
	return &Error{
		Kind: envelope.SchemaDrift, Database: found,
		text:  "the connection leads to another database than the one that was indexed, and the operator must run sb-doctor",
		Cause: cause + "\ncheck the connection string; if that database is the right one, index again, or add --expect-database " + text.ShellWord(found.String()),
	}
}

// readFromIndexed is like readAll, and also returns the database that answered. It refuses the
// wrong one, whatever else has come of the statements there.
func (db *DB) readFromIndexed(ctx context.Context, q Query, statements []Statement) (catalog.DatabaseID, [][][]*string, *Error) {
	if q.Tagged.Catalog == nil {
		results, err := db.readAll(ctx, q.Timeout, statements)
		return catalog.DatabaseID{}, results, err
	}
	id, results, err := db.readIdentified(ctx, q.Timeout, statements)
	if id.Name != "" {
		err = cmp.Or(db.CheckIdentity(q.Tagged.Catalog, id), err)
	}
	return id, results, err
}

// readIdentified asks in the statements' own transaction, since a pooler may lead elsewhere from one
// transaction to the next. It asks first, so that the answer outlives their failure.
func (db *DB) readIdentified(ctx context.Context, timeout time.Duration, statements []Statement) (catalog.DatabaseID, [][][]*string, *Error) {
	ask := identitySQL
	if db.hidesSystemID.Load() {
		ask = nameOnlySQL
	}
	results, err := db.readAll(ctx, timeout, append([]Statement{{SQL: ask}}, statements...))
	switch {
	case len(results) > 0:
		row := results[0][0]
		return catalog.DatabaseID{Name: *row[0], SystemID: *row[1]}, results[1:], err
	case ask == identitySQL && slices.Contains(noSystemID, err.SQLState):
		db.hidesSystemID.Store(true)
		return db.readIdentified(ctx, timeout, statements)
	}
	return catalog.DatabaseID{}, nil, err
}
