package schemabrain

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"sb/lib/audit"
	"sb/lib/cli/text"
)

// Fork is the fault of a row that is whole, but chained to an earlier row than
// the one before it. SchemaBrain's server reads the head only as it starts, so
// with two on one store each chains to its own last row.
const Fork audit.FaultKind = "fork"

// maxMisses bounds the searches that find no fork, each of which reads every
// earlier hash. By then the log has plainly been edited.
const maxMisses = 10

// Verify is [audit.Reader.Verify], and in a log of SchemaBrain's
// also tells forks from edits. A fork does not end the check, because only the
// whole log shows that forks are all there is. Without Full, only the first is listed.
func Verify(ctx context.Context, log *audit.Reader, opts audit.VerifyOptions) (*audit.Result, error) {
	if log.Format().HashedColumns != hashedColumns {
		return log.Verify(ctx, opts)
	}
	finder := &forkFinder{log: log, maxListed: 1}
	if opts.Full {
		finder.maxListed = audit.MaxFaults
	}
	opts.Claim = finder.claim
	res, err := log.Verify(ctx, opts)
	if err != nil || finder.found == 0 {
		return res, err
	}
	if res.Intact() {
		res.Summary = fmt.Sprintf("only forks: %s chained to an earlier row, as when two SchemaBrain servers share a store; no row fails its own hash",
			text.Count(finder.found, "row"))
	}
	res.Found += finder.found
	res.Faults = withForks(res.Faults, finder.listed)
	return res, nil
}

// withForks puts forks in order among the faults of rows, which come before
// those of the whole log.
func withForks(faults, forks []audit.Fault) []audit.Fault {
	end := slices.IndexFunc(faults, func(f audit.Fault) bool { return f.Kind != audit.Mismatch && f.Kind != audit.Gap })
	if end < 0 {
		end = len(faults)
	}
	rows := slices.Concat(faults[:end], forks)
	slices.SortStableFunc(rows, func(a, b audit.Fault) int { return cmp.Compare(a.Row, b.Row) })
	return append(rows[:min(len(rows), audit.MaxFaults)], faults[end:]...)
}

// A forkFinder collects the mismatches that turn out to be forks.
type forkFinder struct {
	log       *audit.Reader
	maxListed int

	listed []audit.Fault
	found  int64
	misses int
}

func (ff *forkFinder) claim(ctx context.Context, f audit.Fault) (bool, error) {
	if f.Kind != audit.Mismatch || f.Row == 0 || ff.misses >= maxMisses {
		return false, nil
	}
	parent, err := ff.parent(ctx, f.Row)
	if parent == "" {
		ff.misses++
		return false, err
	}
	ff.found++
	if len(ff.listed) < ff.maxListed {
		ff.listed = append(ff.listed, audit.Fault{Kind: Fork, Row: f.Row, Message: f.Message + "  (a fork: the row is whole, and follows " + parent + ")"})
	}
	return true, nil
}

// parent names the place in the log that a row is chained to, if there is one.
func (ff *forkFinder) parent(ctx context.Context, id int64) (string, error) {
	canonical, err := ff.log.Canonical(ctx, id)
	if canonical == nil {
		return "", err
	}
	row, err := ff.log.Get(ctx, id)
	if err != nil {
		return "", err
	}
	input := append(make([]byte, sha256.Size), canonical...) // the previous hash, then the row
	if sha256.Sum256(input) == row.ChainHash {
		return "the start", nil
	}
	earlier, err := ff.log.DB().QueryContext(ctx, `SELECT id, chain_hash FROM mcp_audit
		WHERE id < ? AND typeof(chain_hash) = 'blob' AND length(chain_hash) = 32 ORDER BY id DESC`, id)
	if err != nil {
		return "", err
	}
	defer earlier.Close()
	for earlier.Next() {
		var parent int64
		var hash []byte
		if err := earlier.Scan(&parent, &hash); err != nil {
			return "", err
		}
		copy(input, hash)
		if sha256.Sum256(input) == row.ChainHash {
			return fmt.Sprintf("row %d", parent), nil
		}
	}
	return "", earlier.Err()
}
