package introspect

import (
	"context"
	"errors"
	"slices"
	"time"

	"sb/lib/catalog"
	"sb/lib/serve/envelope"
	"sb/lib/source"
)

const sampleTimeout = 5 * time.Second

// The kinds of loss that sampling reports.
const (
	noProfile      = "tables with no profile"
	partialProfile = "tables with a column that has no profile"
)

var (
	errUnreadable  = errors.New("the database role may not read them")
	errPartitions  = errors.New("the database role may not read their partitions one by one")
	errRowSecurity = errors.New("row security shows the database role none of their rows")
)

// A sample is one try at some columns of a table.
type sample struct {
	rel     *relation
	columns []*catalog.Column
	// firstRows reads from the start of the table, and not from chosen pages.
	firstRows bool
}

// A sampler takes samples in rounds. One that falls short may queue others.
type sampler struct {
	*reader
	queue       []sample
	done, total int
}

// readSamples profiles each listed table that has rows, and marks the columns
// whose values stay unknown.
func (r *reader) readSamples(ctx context.Context) error {
	s := &sampler{reader: r}
	for _, rel := range r.relations {
		if rel.listed {
			s.plan(rel)
		}
	}
	for s.total = len(s.queue); len(s.queue) > 0; {
		var jobs []job
		for _, next := range s.queue {
			jobs = append(jobs, s.job(next))
		}
		s.queue = nil
		if err := r.runAroundLocks(ctx, source.Limits{Timeout: sampleTimeout}, jobs); err != nil {
			return err
		}
	}
	return nil
}

// plan queues a table's sample. Its columns count as unsampled until that arrives.
func (s *sampler) plan(rel *relation) {
	if rel.Unreadable && !s.NoSample {
		s.lose(rel, noProfile, errUnreadable)
	}
	switch {
	case !rel.hasPages():
		rel.markUnsampled(rel.Columns, rel.unseenPart())
	case s.NoSample:
		rel.markUnsampled(rel.Columns, catalog.SampleNotAsked)
	case rel.Unreadable || len(rel.grantedColumns) == 0:
		rel.markUnsampled(rel.Columns, catalog.SampleDenied)
	case !rel.partsAreGranted() && !rel.isReadableWhole():
		rel.markUnsampled(rel.Columns, catalog.SampleDenied)
		s.lose(rel, noProfile, errPartitions)
	default:
		rel.markUnsampled(rel.Columns, catalog.SampleDenied)
		s.queue = append(s.queue, sample{rel: rel, columns: rel.grantedColumns})
	}
}

func (s *sampler) job(try sample) job {
	sql, whole := try.sql()
	return job{
		Statement: source.Statement{SQL: sql},
		use:       func(rows []row) { s.use(try, rows, whole); s.step() },
		fail:      func(err *source.Error) { s.fail(try, err); s.step() },
	}
}

// step tells of progress through the first round.
func (s *sampler) step() {
	s.done++
	if s.Progress != nil && s.done <= s.total {
		s.Progress(s.done, s.total)
	}
}

// use takes the rows of a sample that covered the whole table, or some of its pages.
func (s *sampler) use(try sample, rows []row, whole bool) {
	rel := try.rel
	switch {
	case len(rows) > 0:
		rel.SampledWhole = whole && len(rows) < rel.sampleLimit() && !rel.RowSecurity && rel.unseenPart() == ""
		if rel.SampledWhole && rel.Distribution != nil {
			rel.RowEstimate = int64(len(rows))
		}
		for i, c := range try.columns {
			rel.profile(c, rows, i)
		}
	case !whole && rel.isReadableWhole(): // the chosen pages held only deleted or hidden rows
		try.firstRows = true
		s.queue = append(s.queue, try)
	case rel.RowSecurity:
		rel.markUnsampled(try.columns, catalog.SampleRowSecurity)
		s.lose(rel, noProfile, errRowSecurity)
	case !whole:
		rel.markUnsampled(try.columns, catalog.SampleFailed)
	default:
		rel.markUnsampled(try.columns, rel.unseenPart())
	}
}

// fail tries each column alone where a stored value was at fault, so that a bad
// byte costs only its own column.
func (s *sampler) fail(try sample, err *source.Error) {
	if err.Unsupported() && !try.firstRows && try.rel.isReadableWhole() { // a columnar table has no pages to choose
		try.firstRows = true
		s.queue = append(s.queue, try)
		return
	}
	if err.InData && len(try.columns) > 1 {
		for one := range slices.Chunk(try.columns, 1) {
			s.queue = append(s.queue, sample{try.rel, one, try.firstRows})
		}
		return
	}
	try.rel.markUnsampled(try.columns, whyUnsampled(err))
	if len(try.columns) < len(try.rel.grantedColumns) {
		s.lose(try.rel, partialProfile, err)
	} else {
		s.lose(try.rel, noProfile, err)
	}
}

// markUnsampled passes over a view, which is judged by its sources.
func (rel *relation) markUnsampled(columns []*catalog.Column, why catalog.Unsampled) {
	if rel.IsView() {
		return
	}
	for _, c := range columns {
		c.Unsampled = why
	}
}

func whyUnsampled(err *source.Error) catalog.Unsampled {
	switch {
	case err.Locked():
		return catalog.SampleLocked
	case err.Kind == envelope.QueryTimeout:
		return catalog.SampleTimedOut
	case err.Kind == envelope.PermissionDenied:
		return catalog.SampleDenied
	}
	return catalog.SampleFailed
}
