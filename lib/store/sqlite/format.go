package sqlite

import (
	"database/sql"
	"fmt"
)

// The marks of our files, in SQLite's header.
const (
	// ApplicationID is PRAGMA application_id: "sbdb" in ASCII.
	ApplicationID = 0x73626462
	// Version is PRAGMA user_version: the format that this build writes. It reads the earlier ones too.
	Version = 2
)

// A Format says what wrote a SQLite file.
type Format int

// The formats.
const (
	Foreign Format = iota // some other program's database
	Empty                 // no tables yet, as after Create
	Ours                  // marked with ApplicationID, and Version or an earlier one
	Newer                 // marked with ApplicationID and a later version
)

// Mark makes a store [Ours], of this Version. It belongs in the transaction that creates
// or upgrades the tables, so that a file is either as it was or whole.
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
	case id == ApplicationID && version >= 1 && version <= Version:
		return Ours, nil
	case id == ApplicationID && version > Version:
		return Newer, nil
	case id == 0 && objects == 0:
		return Empty, nil
	}
	return Foreign, nil
}
