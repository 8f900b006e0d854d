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

var (
	identitySQL = "SELECT pg_catalog.current_database(), (pg_catalog.pg_control_system()).system_identifier,\n" + versionColumns
	nameOnlySQL = "SELECT pg_catalog.current_database(), '',\n" + versionColumns
)

// An Origin says where rows come from.
type Origin struct {
	Database catalog.DatabaseID
	// Version is that of just before they were read.
	Version Version
}

// noSystemID holds the SQLSTATEs of a server that lacks pg_control_system, or keeps it from the role.
var noSystemID = []string{"42501", "42883", "0A000"}

// Identify returns the database that the connection leads to. Any error is an [*Error].
func (db *DB) Identify(ctx context.Context) (catalog.DatabaseID, error) {
	origin, _, err := db.readIdentified(ctx, Limits{Timeout: time.Minute, IsLight: true}, nil)
	if err != nil {
		return origin.Database, err
	}
	return origin.Database, nil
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
func (db *DB) readFromIndexed(ctx context.Context, q Query, statements []Statement) (Origin, [][][]*string, *Error) {
	if q.Tagged.Catalog == nil {
		results, err := db.readAll(ctx, q.limits(), statements)
		return Origin{}, results, err
	}
	origin, results, err := db.readIdentified(ctx, q.limits(), statements)
	if origin.Database.Name != "" {
		err = cmp.Or(db.CheckIdentity(q.Tagged.Catalog, origin.Database), err)
	}
	return origin, results, err
}

// readIdentified asks in the statements' own transaction, since a pooler may lead elsewhere from one
// transaction to the next. It asks first, so that the answer outlives their failure.
func (db *DB) readIdentified(ctx context.Context, limits Limits, statements []Statement) (Origin, [][][]*string, *Error) {
	ask := identitySQL
	if db.hidesSystemID.Load() {
		ask = nameOnlySQL
	}
	results, err := db.readAll(ctx, limits, append([]Statement{{SQL: ask}}, statements...))
	switch {
	case len(results) > 0:
		row := results[0][0]
		return Origin{catalog.DatabaseID{Name: *row[0], SystemID: *row[1]}, versionOf(row[2:])}, results[1:], err
	case ask == identitySQL && slices.Contains(noSystemID, err.SQLState):
		db.hidesSystemID.Store(true)
		return db.readIdentified(ctx, limits, statements)
	}
	return Origin{}, nil, err
}
