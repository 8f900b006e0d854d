package audit

import (
	"cmp"
	"context"
	"time"
)

// FindLink returns the row of the call that was given a link, if that was written since a time,
// or else [ErrNoRow]. A store is searched from its end, and no further back than that time. An index
// there would be one more page to sync on every call, and few links are ever opened.
func (r *Reader) FindLink(ctx context.Context, id string, since time.Time) (Row, error) {
	r, err := r.upToDate(ctx)
	if err != nil || !r.format.isCurrent() {
		return Row{}, cmp.Or(err, ErrNoRow)
	}
	first, err := r.FirstSince(ctx, since)
	if err != nil {
		return Row{}, err
	}
	return r.one(ctx, "id >= $1 AND link_id = $2 AND sealed_call IS NOT NULL AND "+unindexedTime+" >= $3 ORDER BY id DESC LIMIT 1", first, id, formatTime(since))
}
