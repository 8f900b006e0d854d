package audit

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"runtime"

	"sb/lib/store/sqlite"

	"golang.org/x/sync/errgroup"
)

// spanRows is the length of a span. Each is read in a transaction of its own,
// so a long walk never keeps servers from recycling the write-ahead log.
const spanRows = 8192

// A span is a range of ids, and what was found in it. A row is checked against
// the hash stored in the one before, so spans do not depend on each other, and
// one edited row is one fault.
type span struct {
	lo, hi   int64
	checked  int64
	from, to string
	faults   []Fault
}

// walk checks the rows from one id to another on all cores.
func (r *Reader) walk(ctx context.Context, from, last int64, opts VerifyOptions, res *Result) error {
	for {
		spans, err := r.nextSpans(ctx, from, last)
		if err != nil || len(spans) == 0 {
			return err
		}
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for _, s := range spans {
			group.Go(func() error { return r.checkSpan(ctx, s, res.Archived.link()) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for _, s := range spans {
			if done, err := res.add(ctx, s, opts); done || err != nil {
				return err
			}
		}
		hi := spans[len(spans)-1].hi
		if hi == last {
			return nil
		}
		from = hi + 1
	}
}

// nextSpans returns a few spans for each core, from the first row that exists:
// a forged id may be far from the rest.
func (r *Reader) nextSpans(ctx context.Context, from, last int64) ([]*span, error) {
	ids, err := sqlite.ScanColumn[int64](r.db.QueryContext(ctx, "SELECT id FROM mcp_audit WHERE id BETWEEN $1 AND $2 ORDER BY id LIMIT 1", from, last))
	if len(ids) == 0 {
		return nil, err
	}
	var spans []*span
	for lo := ids[0]; len(spans) < 16*runtime.GOMAXPROCS(0); lo += spanRows {
		if uint64(last-lo) < spanRows { // unsigned, as ids may be any distance apart
			return append(spans, &span{lo: lo, hi: last}), nil
		}
		spans = append(spans, &span{lo: lo, hi: lo + spanRows - 1})
	}
	return spans, nil
}

// checkSpan takes the last link of the archives, which comes before the log's first row.
func (r *Reader) checkSpan(ctx context.Context, s *span, base link) (err error) {
	var prev link
	if s.lo > 1 {
		if prev, err = r.linkAtOrBefore(ctx, s.lo-1); err != nil {
			return err
		}
	}
	if prev.id <= base.id {
		prev = base
	}
	h := hasher{layout: r.layout}
	return r.each(ctx, s.lo, s.hi, func(rec *record) {
		if fault, found := h.check(prev, rec); found {
			s.faults = append(s.faults, fault)
		}
		s.to = rec.text(colOccurredAt)
		if s.checked == 0 {
			s.from = s.to
		}
		s.checked++
		if rec.id() > 0 {
			prev = rec.link()
		}
	})
}

// each visits a range of rows in order. It goes to the driver, which fills a
// record as it is, where database/sql would copy every column again.
func (r *Reader) each(ctx context.Context, lo, hi int64, visit func(*record)) error {
	conn, err := r.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Raw(func(raw any) error {
		rows, err := raw.(driver.QueryerContext).QueryContext(context.WithoutCancel(ctx), r.layout.query("id BETWEEN $1 AND $2 ORDER BY id"),
			[]driver.NamedValue{{Ordinal: 1, Value: lo}, {Ordinal: 2, Value: hi}})
		if err != nil {
			return err
		}
		defer rows.Close()
		var rec record
		for dest := rec[:len(rows.Columns())]; ; visit(&rec) {
			if err := rows.Next(dest); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
	})
}

// add takes in a span's findings, and reports whether the walk is done.
func (res *Result) add(ctx context.Context, s *span, opts VerifyOptions) (done bool, err error) {
	if s.checked > 0 {
		res.From, res.To = cmp.Or(res.From, s.from), s.to
	}
	res.Checked += s.checked
	for _, fault := range s.faults {
		if opts.Claim != nil {
			if claimed, err := opts.Claim(ctx, fault); err != nil {
				return false, err
			} else if claimed {
				continue
			}
		}
		res.note(fault)
		if !opts.Full {
			return true, nil
		}
	}
	return false, nil
}
