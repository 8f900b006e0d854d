package audit

import (
	"cmp"
	"context"
	"time"
)

// FindLink returns the row of the call that was given a link, if that was written since a time,
// or else [ErrNoRow]. It searches from the end, and no further back than that time. An index
// would be one more page to sync on every call, and few links are ever opened.
func (r *Reader) FindLink(ctx context.Context, id string, since time.Time) (Row, error) {
	r, err := r.upToDate(ctx)
	if err != nil || !r.format.isCurrent() {
		return Row{}, cmp.Or(err, ErrNoRow)
	}
	first, err := r.FirstSince(ctx, since)
	if err != nil {
		return Row{}, err
	}
	return r.one(ctx, "id >= ? AND link_id = ? AND sealed_call IS NOT NULL AND +occurred_at >= ? ORDER BY id DESC LIMIT 1", first, id, formatTime(since))
}
