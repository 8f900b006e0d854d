// Package schemabrain holds all that exists only for people who come from the
// Python package SchemaBrain: reading its audit logs, recognising its stores and
// its entries in hosts' files, and the flags of its command lines that sb does
// not need. scripts/schemabrain translates the rest of those command lines.
//
// To drop that support, delete this package and the script. [NewReader] and
// [Verify] then give way to their namesakes in package audit, and every other
// call of this package can simply go.
package schemabrain

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// wrote reports whether SchemaBrain wrote the file. It marks its stores with a
// table, and not in SQLite's header.
func wrote(db *sql.DB) bool {
	var found bool
	err := db.QueryRow(`SELECT application_id = 0 AND EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'schemabrain_meta')
		FROM pragma_application_id`).Scan(&found)
	return err == nil && found
}

// RefuseStore says how to move over if db, the file at path, is a store of
// SchemaBrain's. For any other file it returns nil.
func RefuseStore(db *sql.DB, path string) error {
	if !wrote(db) {
		return nil
	}
	return fmt.Errorf("the store %s was written by SchemaBrain, and is left as it is\n"+
		"keep it for its audit log, which sb-audit reads; to move over, index into a new --store-path and apply your YAML files there", path)
}

// ServeCommand is the word in a host's entry after which the server's flags come.
const ServeCommand = "serve"

// CheckHostEntry fails if the arguments of a host's entry start the Python package.
func CheckHostEntry(args []string) error {
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "schemabrain==") }) {
		return errors.New("still starts SchemaBrain, and not sb-mcp")
	}
	return nil
}
