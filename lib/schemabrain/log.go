package schemabrain

import (
	"context"
	"database/sql"
	"errors"

	"sb/lib/audit"
)

// SchemaBrain's table has the first 15 columns of ours. It does not hash the
// last, anchor_entity, and older stores lack it.
const (
	hashedColumns = 14
	allColumns    = 15
)

// logFormat describes a log of that many columns. Its table differs from version
// to version, and has no counter of ids, list of clock steps or index of ours.
func logFormat(columns int) audit.Format {
	return audit.Format{
		Columns:       columns,
		HashedColumns: hashedColumns,
		Guards:        []string{"trigger mcp_audit_no_update", "trigger mcp_audit_no_delete"},
		IssuedSQL:     "SELECT 0",
		ClockStepsSQL: `SELECT id FROM mcp_audit a WHERE id BETWEEN 2 AND ?
			AND occurred_at < (SELECT occurred_at FROM mcp_audit WHERE id < a.id ORDER BY id DESC LIMIT 1) ORDER BY id`,
		MatchSQL: `id >= $1 AND id < $2 AND +occurred_at >= $3
			AND ($5 = '' OR status = $5) AND ($6 = '' OR tool_name = $6)`,
	}
}

// NewReader is [audit.NewReader], and also reads a store that SchemaBrain wrote.
func NewReader(db *sql.DB) (*audit.Reader, error) {
	if !wrote(db) {
		return audit.NewReader(db)
	}
	var columns int
	switch err := db.QueryRow("SELECT count(*) FROM pragma_table_xinfo('mcp_audit')").Scan(&columns); {
	case err != nil:
		return nil, err
	case columns > allColumns: // one of ours, whatever its header says
		return audit.NewTableReader(context.Background(), db)
	case columns < hashedColumns:
		return nil, errors.New("this SchemaBrain store has no audit log")
	}
	return audit.NewFormatReader(db, logFormat(columns)), nil
}
