package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// FindLink returns the row of the call that was given a link, if that was written since a time,
// or else [ErrNoRow].
func (r *Reader) FindLink(ctx context.Context, id string, since time.Time) (Row, error) {
	rows, err := r.FindLinks(ctx, []string{id}, since)
	if len(rows) == 0 {
		return Row{}, cmp.Or(err, ErrNoRow)
	}
	return rows[0], nil
}

// FindLinks is like [Reader.FindLink], for several links. It leaves out those that it does not find.
// A store is searched from its end, and no further back than the time. An index there would be one
// more page to sync on every call, and few links are ever opened.
func (r *Reader) FindLinks(ctx context.Context, ids []string, since time.Time) ([]Row, error) {
	r, err := r.upToDate(ctx)
	if err != nil || !r.format.isCurrent() || len(ids) == 0 {
		return nil, err
	}
	first, err := r.FirstSince(ctx, since)
	if err != nil {
		return nil, err
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	args, params := []any{first, formatTime(since), len(ids)}, make([]string, len(ids))
	for i, id := range ids {
		args = append(args, id)
		params[i] = fmt.Sprint("$", len(args))
	}
	return r.rows(ctx, "id >= $1 AND link_id IN ("+strings.Join(params, ", ")+") AND sealed_call IS NOT NULL AND "+unindexedTime+" >= $2 ORDER BY id DESC LIMIT $3", args...)
}
