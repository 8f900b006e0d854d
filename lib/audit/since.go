package audit

import (
	"context"
	"encoding/hex"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"sb/lib/store/sqlite"
)

// FirstSince returns the id of the first row written at or after t, or the id
// that the next row will have if there is none.
func (r *Reader) FirstSince(ctx context.Context, t time.Time) (int64, error) {
	bounds, err := r.stretches(ctx)
	if err != nil {
		return 0, err
	}
	for i, stop := range bounds[1:] {
		if id, err := r.bisect(ctx, bounds[i], stop, formatTime(t)); err != nil || id < stop {
			return id, err
		}
	}
	return bounds[len(bounds)-1], nil
}

// lastBefore returns the id of the last row written before t, or 0 if there is none.
func (r *Reader) lastBefore(ctx context.Context, t time.Time) (int64, error) {
	bounds, err := r.stretches(ctx)
	for i := len(bounds) - 1; i > 0; i-- {
		if id, err := r.bisect(ctx, bounds[i-1], bounds[i], formatTime(t)); err != nil || id > bounds[i-1] {
			return id - 1, err
		}
	}
	return 0, err
}

// stretches returns the first id of each stretch in which the clock never stepped back, and then
// the id that the next row will have.
func (r *Reader) stretches(ctx context.Context) ([]int64, error) {
	head, err := r.Head(ctx)
	if err != nil {
		return nil, err
	}
	steps, err := sqlite.ScanColumn[int64](r.db.QueryContext(ctx, r.format.ClockStepsSQL, head.Rows))
	if err != nil {
		return nil, err
	}
	return slices.Concat([]int64{1}, steps, []int64{head.Rows + 1}), nil
}

// bisect returns the first id in [lo, hi), a stretch in which the clock never
// stepped back, whose time is not before since; or else hi.
func (r *Reader) bisect(ctx context.Context, lo, hi int64, since string) (int64, error) {
	// The last row is tried first, which rules out most stretches at once.
	for mid := hi - 1; lo < hi; mid = lo + (hi-lo)/2 {
		var earlier bool
		err := r.db.QueryRowContext(ctx, "SELECT coalesce((SELECT occurred_at < $1 FROM mcp_audit WHERE id >= $2 ORDER BY id LIMIT 1), false)",
			since, mid).Scan(&earlier)
		if err != nil {
			return 0, err
		}
		if earlier {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo, nil
}

var hashPrefix = regexp.MustCompile(`^[[:xdigit:]]{8,64}$`)

// start returns the id at which to begin verifying; see [VerifyOptions.Since].
func (r *Reader) start(ctx context.Context, since string, archived link) (int64, error) {
	if since == "" {
		return math.MinInt64, nil
	}
	if hashPrefix.MatchString(since) {
		if archived.id > 0 && strings.HasPrefix(archived.hash.String(), strings.ToLower(since)) {
			return archived.id + 1, nil
		}
		id, err := r.findHash(ctx, since)
		return id + 1, err
	}
	t, err := ParseSince(since, time.Now())
	if err != nil {
		return 0, fmt.Errorf("cannot read --since %q\n%w, or 8 or more digits of a chain hash", since, err)
	}
	first, err := r.FirstSince(ctx, t)
	if err != nil {
		return 0, err
	}
	// The row before is checked too: its time decided where to begin, and may
	// have been set back to hide it.
	anchor, err := r.linkAtOrBefore(ctx, first-1)
	if err == nil && anchor.id == 0 && archived.id == 0 {
		err = fmt.Errorf("no row is older than %s, so there is none to start from\nleave out --since to verify the whole log", t.UTC().Format(time.RFC3339))
	}
	return anchor.id, err
}

// findHash returns the id of the row whose chain hash begins with prefix. It
// searches from the end, and so reads little more than will be verified.
func (r *Reader) findHash(ctx context.Context, prefix string) (int64, error) {
	const duplicateSearchRows = 50_000 // rows before the match
	pad := hex.EncodedLen(len(Hash{})) - len(prefix)
	lo, _ := hex.DecodeString(prefix + strings.Repeat("0", pad))
	hi, _ := hex.DecodeString(prefix + strings.Repeat("f", pad))
	find := func(from, to int64) ([]int64, error) {
		return sqlite.ScanColumn[int64](r.db.QueryContext(ctx, // if Postgres saw how few hashes match, it would read all rows
			"SELECT id FROM mcp_audit WHERE id BETWEEN $1 AND $2 AND coalesce(chain_hash BETWEEN $3 AND $4, false) ORDER BY id DESC LIMIT 1", from, to, lo, hi))
	}
	match, err := find(1, math.MaxInt64-1)
	if err != nil {
		return 0, err
	}
	if len(match) == 0 {
		return 0, fmt.Errorf("no row has a chain hash that begins %s\nif one had, it has been archived, the log has been rewritten, or this is another store", prefix)
	}
	duplicate, err := find(match[0]-duplicateSearchRows, match[0]-1)
	if len(duplicate) > 0 {
		err = fmt.Errorf("rows %d and %d both have a chain hash that begins %s\ngive more digits", duplicate[0], match[0], prefix)
	}
	return match[0], err
}
