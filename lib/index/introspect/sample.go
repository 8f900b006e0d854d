package introspect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/source"
)

// The bounds of one table's sample.
const (
	sampleBytes   = 48 * 8192 // of pages, on average
	sampleRows    = 300
	sampleValues  = 12_000 // so a wide table gives fewer rows
	minSampleRows = 30
	sampleParts   = 8    // partitions or children
	valueLength   = 1000 // characters read of a value
	// A value that must be printed whole before it can be cut, as JSON must,
	// is not read if it takes more than this on disk.
	maxPrintedBytes = 4096
	sampleTimeout   = 5 * time.Second
	// maxParentParts bounds the locks of a sample taken through a parent.
	maxParentParts = 1000
)

var (
	errUnreadable = errors.New("the database role may not read them")
	errPartitions = errors.New("the database role may not read their partitions one by one")
)

// stored reports whether the relation has rows of its own on this server.
func (rel *relation) stored() bool {
	return rel.populated && (rel.Type == catalog.PlainTable || rel.Type == catalog.MaterializedView)
}

// sizeJobs measures the tables to sample. The planner's figures will not do:
// they are zero for any table that was never analysed.
func (r *reader) sizeJobs() []job {
	var parts []*relation
	for _, rel := range r.relations {
		switch {
		case rel.listed && rel.Unreadable:
			r.lose(rel, "tables with no profile", errUnreadable)
		case rel.listed:
			parts = append(parts, slices.DeleteFunc(rel.family(), func(part *relation) bool { return !part.stored() })...)
		}
	}
	return probe{
		expr: "pg_relation_size(oid)",
		use:  func(rel *relation, size string) { scan(row{&size}, &rel.bytes) },
		fail: func(rel *relation, err error) { r.lose(rel, "tables with no profile", err) },
	}.jobs(inOrder(parts), probeSize)
}

// readSamples profiles each listed table that has rows.
func (r *reader) readSamples(ctx context.Context) error {
	var jobs []job
	done := 0
	step := func() {
		done++
		if r.Progress != nil {
			r.Progress(done, len(jobs))
		}
	}
	for _, rel := range r.relations {
		if !rel.listed || rel.Unreadable || len(rel.grantedColumns) == 0 {
			continue
		}
		sql, err := rel.sampleSQL()
		if err != nil {
			r.lose(rel, "tables with no profile", err)
		} else if sql != "" {
			jobs = append(jobs, job{
				Statement: source.Statement{SQL: sql},
				use:       func(rows []row) { rel.profile(rows); step() },
				fail:      func(err *source.Error) { r.lose(rel, "tables with no profile", err); step() },
			})
		}
	}
	return r.runAroundLocks(ctx, source.Limits{Timeout: sampleTimeout}, jobs)
}

// sampleSQL returns a query for the same rows each time, spread over the
// table, or "" if it has none. Values are cut only after the rows are chosen,
// so that no other row's are fetched.
func (rel *relation) sampleSQL() (string, error) {
	sources, err := rel.sampleSources()
	if len(sources) == 0 {
		return "", err
	}
	var names, values []string
	for _, c := range rel.grantedColumns {
		names, values = append(names, catalog.Quote(c.Name)), append(values, boundedValue(c))
	}
	for i, from := range sources {
		sources[i] = "SELECT " + strings.Join(names, ", ") + " FROM " + from
	}
	return fmt.Sprintf("SELECT %s FROM (SELECT * FROM (%s) AS pages ORDER BY hashint8(row_number() OVER ()) LIMIT %d) AS sample",
		strings.Join(values, ", "), strings.Join(sources, " UNION ALL "),
		min(max(sampleValues/len(names), minSampleRows), sampleRows)), nil
}

// sampleSources returns FROM items that read a few pages in all. Partitions
// are read directly where the role may: through the parent, Postgres locks
// every one, and reads a foreign one whole.
func (rel *relation) sampleSources() ([]string, error) {
	family := rel.family()
	var parts []*relation
	var bytes int64
	direct, foreign := true, false
	for _, part := range family {
		foreign = foreign || part.Type == catalog.ForeignTable
		if part.bytes > 0 {
			parts, bytes = append(parts, part), bytes+part.bytes
			direct = direct && (part.granted || part == rel)
		}
	}
	if !direct {
		if foreign || len(family) > maxParentParts+1 {
			return nil, errPartitions
		}
		return []string{pagesOf(rel, float64(sampleBytes)/float64(bytes))}, nil
	}
	sources := make([]string, min(len(parts), sampleParts))
	for i := range sources {
		part := parts[(2*i+1)*len(parts)/(2*len(sources))]
		sources[i] = "ONLY " + pagesOf(part, float64(sampleBytes/len(sources))/float64(part.bytes))
	}
	return sources, nil
}

func pagesOf(rel *relation, share float64) string {
	return fmt.Sprintf("%s TABLESAMPLE SYSTEM (%g) REPEATABLE (1)", rel.SQL(), 100*min(share, 1))
}

// boundedValue returns an expression for a column's value, or for its beginning.
func boundedValue(c *catalog.Column) string {
	name := catalog.Quote(c.Name)
	switch c.Class() {
	case catalog.Text:
		return fmt.Sprintf("left(%s::text, %d)", name, valueLength)
	case catalog.Binary:
		return fmt.Sprintf("substring(%s FOR 32)", name)
	case catalog.Decimal, catalog.JSON, catalog.Array, catalog.Other:
		return fmt.Sprintf("CASE WHEN pg_column_size(%[1]s) > %d THEN '' ELSE left(%[1]s::text, %[3]d) END", name, maxPrintedBytes, valueLength)
	}
	return name
}
