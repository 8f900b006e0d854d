package audit

import (
	"context"
	"database/sql"
	_ "embed"

	"sb/lib/store/sqlite"
)

//go:embed sql/sqlite/upgrade.sql
var upgradeSQL string

// upgrade gives a log of format 1 the columns of format 2. It belongs in the transaction of
// the first new row, so a store that is only read, or that takes no more rows, stays as it was.
func upgrade(ctx context.Context, tx *sql.Tx) error {
	format, err := tableFormat(ctx, tx)
	if err != nil || format.isCurrent() {
		return err
	}
	if err := checkGuards(ctx, tx, format.schema()); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, upgradeSQL); err != nil {
		return err
	}
	return sqlite.Mark(tx)
}

// tableFormat tells format 1 from format 2 by the table, whatever the file's header says.
func tableFormat(ctx context.Context, q querier) (Format, error) {
	var upgraded bool
	err := q.QueryRowContext(ctx, "SELECT count(*) FROM pragma_table_xinfo('mcp_audit') WHERE name = ?", columnNames[format1Columns]).Scan(&upgraded)
	if upgraded {
		return ourFormat(numColumns), err
	}
	return ourFormat(format1Columns), err
}
