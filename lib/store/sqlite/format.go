package sqlite

import (
	"database/sql"
	"fmt"
)

// The marks of our files, in SQLite's header.
const (
	// ApplicationID is PRAGMA application_id: "sbdb" in ASCII.
	ApplicationID = 0x73626462
	// Version is PRAGMA user_version: the format that this build reads and writes.
	Version = 1
)

// A Format says what wrote a SQLite file.
type Format int

// The formats.
const (
	Foreign Format = iota // some other program's database
	Empty                 // no tables yet, as after Create
	Ours                  // marked with ApplicationID and Version
	Newer                 // marked with ApplicationID and a later version
)

// Mark makes a new store [Ours]. It belongs in the transaction that creates
// the tables, so that a file is either [Empty] or whole.
func Mark(tx *sql.Tx) error {
	_, err := tx.Exec(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", ApplicationID, Version))
	return err
}

// Identify tells what wrote the file, by the marks that [Mark] sets. It only reads.
// An error means that the file could not be read at all; see [Explain].
func Identify(db *sql.DB) (Format, error) {
	var id, version, objects int
	err := db.QueryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &version, &objects)
	switch {
	case err != nil:
		return Foreign, err
	case id == ApplicationID && version == Version:
		return Ours, nil
	case id == ApplicationID && version > Version:
		return Newer, nil
	case id == 0 && objects == 0:
		return Empty, nil
	}
	return Foreign, nil
}
