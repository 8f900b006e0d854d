package audit

import (
	"context"
	"fmt"
)

// maxMisses bounds the searches that find no fork, each of which reads every
// earlier hash. By then the log has plainly been edited.
const maxMisses = 10

// A forkFinder tells forks from edits. SchemaBrain's server reads the head only
// as it starts, so with two on one store each chains to its own last row.
type forkFinder struct {
	*Reader
	misses int
}

// classify returns f, or the fork that it turns out to be.
func (ff *forkFinder) classify(ctx context.Context, f Fault) (Fault, error) {
	if !ff.schemaBrain || f.Kind != Mismatch || ff.misses >= maxMisses {
		return f, nil
	}
	records, err := ff.records(ctx, "id = ?", f.Row)
	if len(records) == 0 {
		return f, err
	}
	parent, err := ff.parent(ctx, &records[0])
	if parent == "" {
		ff.misses++
		return f, err
	}
	return Fault{Fork, f.Row, f.Message + "  (a fork: the row is whole, and follows " + parent + ")"}, nil
}

// parent names the place in the log that r is chained to, if there is one.
func (ff *forkFinder) parent(ctx context.Context, r *record) (string, error) {
	h, stored := hasher{layout: ff.layout}, r.link().hash
	if sum, ok := h.next(Hash{}, r); !ok {
		return "", nil
	} else if sum == stored {
		return "the start", nil
	}
	rows, err := ff.db.QueryContext(ctx, `SELECT id, chain_hash FROM mcp_audit
		WHERE id < ? AND typeof(chain_hash) = 'blob' AND length(chain_hash) = 32 ORDER BY id DESC`, r.id())
	if err != nil {
		return "", err
	}
	defer rows.Close()
	for rows.Next() {
		var id int64
		var hash []byte
		if err := rows.Scan(&id, &hash); err != nil {
			return "", err
		}
		if h.after(Hash(hash)) == stored {
			return fmt.Sprintf("row %d", id), nil
		}
	}
	return "", rows.Err()
}
