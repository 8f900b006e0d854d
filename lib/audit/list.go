package audit

import (
	"cmp"
	"context"
	"math"
	"time"

	"sb/lib/serve/envelope"
)

// A Filter chooses rows. Zero fields choose any, except that Limit is required.
type Filter struct {
	// Since is the first moment that counts, and Until the first that does not.
	Since, Until time.Time
	Status       envelope.Status
	Tool         string
	// Search holds words that must each be in the row's tool, error kind, entity, arguments, columns,
	// categories or link. Caller is like it, for the program, the person and the role. Letter case
	// and double quotes do not count, and a word with a dot is not found within a longer name.
	Search, Caller string
	// Before is an id. For the next page, give the last one of this page.
	Before int64
	Limit  int
}

// candidateRows is how many rows are read at once, after some were read in vain.
const candidateRows = 1000

// unindexedTime keeps a query from any index on the time, which would cost it the order of ids.
const unindexedTime = "occurred_at || ''"

// List returns the rows that f chooses, newest first. In our stores its time does not grow with the
// log, however rare the status or the tool. A search reads the rows between Since and Until or,
// with a status other than success, only those that have it.
func (r *Reader) List(ctx context.Context, f Filter) (rows []Row, err error) {
	if r, err = r.upToDate(ctx); err != nil {
		return nil, err
	}
	s, err := r.newSelection(ctx, f)
	if err != nil {
		return nil, err
	}
	for n := f.Limit; len(rows) < f.Limit; n = candidateRows {
		where, args := s.condition(r.format, n)
		candidates, err := r.rows(ctx, where+" ORDER BY id DESC LIMIT $4", args...)
		if err != nil {
			return nil, err
		}
		for _, row := range candidates {
			if len(rows) < f.Limit && s.keeps(row) {
				rows = append(rows, row)
			}
			s.end = row.ID
		}
		if len(candidates) < n {
			break
		}
	}
	return rows, nil
}

// A selection is a filter, made ready for one log. The database finds candidates, and
// [selection.keeps] has the last word, so that SQLite and Postgres agree.
type selection struct {
	// first and end bound the ids. The end is not among them.
	first, end int64
	// since and until are empty where they are not given.
	since, until string
	status, tool string
	words        []word
}

func (r *Reader) newSelection(ctx context.Context, f Filter) (s selection, err error) {
	s = selection{
		first: math.MinInt64, end: cmp.Or(f.Before, math.MaxInt64),
		status: clip(string(f.Status), maxName), tool: clip(f.Tool, maxName),
	}
	if s.words, err = searchWords(f); err != nil {
		return s, err
	}
	if !f.Since.IsZero() {
		s.since = formatTime(f.Since)
		if s.first, err = r.FirstSince(ctx, f.Since); err != nil {
			return s, err
		}
	}
	if !f.Until.IsZero() {
		var last int64
		last, err = r.lastBefore(ctx, f.Until)
		s.until, s.end = formatTime(f.Until), min(s.end, last+1)
	}
	return s, err
}

// condition returns that of the newest n candidates, with the parameters of [Format.MatchSQL] first.
func (s selection) condition(format Format, n int) (where string, args []any) {
	const inRange = "id >= $1 AND id < $2 AND " + unindexedTime + " >= $3"
	args = []any{s.first, s.end, s.since, n}
	if s.status == "" && s.tool == "" && s.words == nil {
		return inRange, args
	}
	args = append(args, s.status, s.tool)
	if s.words == nil {
		return format.MatchSQL, args
	}
	where = inRange + " AND ($5 = '' OR status = $5) AND ($6 = '' OR tool_name = $6)"
	if s.status != "" && s.status != string(envelope.Success) {
		// Most calls succeed, so the index has far fewer rows of any other status than the range has.
		where += " AND id IN (SELECT id FROM mcp_audit WHERE status = $5 AND id >= $1 AND id < $2)"
	}
	for _, w := range s.words {
		args = append(args, w.likePattern())
		where += " AND " + w.condition(format, len(args))
	}
	return where, args
}

func (s selection) keeps(row Row) bool {
	for _, w := range s.words {
		if !w.isIn(row) {
			return false
		}
	}
	return s.until == "" || row.OccurredAt < s.until
}
