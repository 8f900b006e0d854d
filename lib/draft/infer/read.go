package infer

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/source"
)

// The bounds of reading.
const (
	// budget is for all the statements together. What is not asked by then stays unchecked.
	budget     = 20 * time.Second
	sampleRows = 2000
	// maxSampleRows are read where few have a value.
	maxSampleRows = 50_000
	// shardRows is the least that is sampled of each shard.
	shardRows = 1000
)

var limits = source.Limits{Timeout: 2 * time.Second, LockTimeout: 200 * time.Millisecond}

// A reader puts questions to a database, which may be nil.
type reader struct {
	db      *source.DB
	catalog *catalog.Catalog
	left    time.Duration
	// err is why the database can be asked no more.
	err error
}

func newReader(db *source.DB, cat *catalog.Catalog) *reader {
	return &reader{db: db, catalog: cat, left: budget}
}

// A question is a statement whose every value is a count.
type question struct {
	sql    string
	params []string
	use    func(rows [][]int)
	// fail, which may be nil, is told why there is no answer.
	fail func(why string)
}

// ask calls use or fail for each question, in order.
func (r *reader) ask(ctx context.Context, questions []question) {
	done := 0
	if r.db != nil && r.err == nil && r.left > 0 && len(questions) > 0 {
		statements := make([]source.Statement, len(questions))
		for i, q := range questions {
			statements[i] = source.Statement{SQL: q.sql, Params: q.params}
		}
		limited, cancel := context.WithTimeout(ctx, r.left)
		defer cancel()
		began := time.Now()
		err := r.db.ReadEach(limited, limits, statements, func(i int, rows [][]*string, err *source.Error) {
			questions[i].answer(rows, err)
			done++
		})
		r.left -= time.Since(began)
		if err != nil && (limited.Err() == nil || ctx.Err() != nil) {
			r.err = source.Explain(err)
		}
	}
	why := "no database was at hand"
	if r.left <= 0 {
		why = fmt.Sprintf("the %s for checking ran out", budget)
	}
	for _, q := range questions[done:] {
		if q.fail != nil {
			q.fail(why)
		}
	}
}

func (q question) answer(rows [][]*string, err *source.Error) {
	if err != nil {
		if q.fail != nil {
			q.fail(strings.TrimSuffix(err.Error(), "."))
		}
		return
	}
	counts := make([][]int, len(rows))
	for i, row := range rows {
		for _, value := range row {
			n, _ := strconv.Atoi(*value) // a count is a number, and never NULL
			counts[i] = append(counts[i], n)
		}
	}
	q.use(counts)
}

// obstacle says why a table is not to be read, or is "".
func (r *reader) obstacle(t *catalog.Table) string {
	switch scope := r.catalog.Source.Scope; {
	case scope != nil && scope.NoSample:
		return "the database was indexed with --no-sample"
	case t.Type == catalog.ForeignTable:
		return "foreign tables are not sampled"
	case t.Type == catalog.View && copiesTables(r.catalog, t):
		return "views over indexed tables are not sampled"
	}
	return ""
}

// sampleSQL selects columns from so many rows. Those of a large table are spread over it,
// since its first rows are the oldest, and may be unlike the rest.
func sampleSQL(t *catalog.Table, rows int, columns ...string) string {
	from, wanted := t.SQL(), rows
	if t.Distribution != nil { // one seed picks the same pages in each shard, and those must not be none
		wanted = max(rows, t.Distribution.Shards*shardRows)
	}
	if t.RowEstimate > 2*int64(wanted) && t.Type != catalog.View {
		from += fmt.Sprintf(" TABLESAMPLE SYSTEM (%g) REPEATABLE (0)", 100*float64(wanted)/float64(t.RowEstimate))
	}
	return fmt.Sprintf("SELECT %s FROM %s LIMIT %d", quoted(columns), from, rows)
}

func quoted(columns []string) string { return strings.Join(quoteEach(columns), ", ") }

func quoteEach(columns []string) []string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = catalog.Quote(c)
	}
	return list
}

// sentences joins those that are not empty.
func sentences(a, b string) string { return strings.TrimSpace(a + " " + b) }
