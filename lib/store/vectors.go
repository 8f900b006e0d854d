package store

import (
	"bytes"
	"context"
	"database/sql"

	"sb/lib/catalog"
	"sb/lib/search"
	"sb/lib/store/sqlite"
)

// LoadVectors gives the stored tables the vectors that they have in cat, and
// changes nothing else. A table whose text has changed since cat was read gets
// none. So it is safe after a newer catalog was loaded, which [Store.Load] would
// undo. It returns the number of tables that it changed.
func (s *Store) LoadVectors(ctx context.Context, cat *catalog.Catalog) (changed int, err error) {
	err = s.change(ctx, func(snap *Snapshot) (*update, error) {
		if snap.Catalog == nil {
			return nil, ErrNoCatalog
		}
		lines := linesWithVectors(snap.Catalog, cat)
		changed = len(lines)
		if changed == 0 {
			return nil, nil
		}
		report := newLoadReport(snap.Catalog)
		report.NewVectors = changed
		write := func(ctx context.Context, tx *sql.Tx) error { return writeVectors(ctx, tx, cat.Source.Model, lines) }
		return &update{next: snap, write: write, tool: "load", arguments: report}, nil
	})
	return changed, err
}

// linesWithVectors returns the new line of each stored table whose vector
// changes, by the table's index. Vectors of another model than the given
// catalog's are dropped, since the two cannot be compared.
func linesWithVectors(stored, given *catalog.Catalog) map[int][]byte {
	if given.Source.Model == "" {
		return nil
	}
	sameModel := stored.Source.Model == given.Source.Model
	lines := map[int][]byte{}
	for i, was := range stored.Tables {
		now := *was
		if t := given.Table(was.Relation); t != nil && t.Vector != nil && search.Passage(t) == search.Passage(was) {
			now.Vector, now.EmbeddedFrom = t.Vector, t.EmbeddedFrom
		} else if !sameModel {
			now.Vector, now.EmbeddedFrom = nil, ""
		}
		if !bytes.Equal(now.Vector, was.Vector) || now.EmbeddedFrom != was.EmbeddedFrom {
			lines[i] = now.AppendRecord(nil)
		}
	}
	return lines
}

// setModelSQL edits the line in place, which keeps the fields that sb does not know.
const setModelSQL = `UPDATE records SET line = CAST(json_set(CAST(line AS TEXT), '$.embedding_model', ?) AS BLOB) WHERE kind = 'source'`

func writeVectors(ctx context.Context, tx *sql.Tx, model string, lines map[int][]byte) error {
	positions, err := sqlite.ScanColumn[int64](tx.QueryContext(ctx, "SELECT position FROM records WHERE kind = 'table' ORDER BY position"))
	if err != nil {
		return err
	}
	for i, line := range lines {
		if _, err := tx.ExecContext(ctx, "UPDATE records SET line = ? WHERE position = ?", line, positions[i]); err != nil {
			return err
		}
	}
	_, err = tx.ExecContext(ctx, setModelSQL, model)
	return err
}
