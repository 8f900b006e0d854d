package introspect

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
)

// The bounds of one table's sample.
const (
	sampleBytes   = 48 * 8192 // of pages, on average
	sampleRows    = 300
	sampleValues  = 12_000 // so a wide table gives fewer rows
	minSampleRows = 30
	sampleParts   = 8    // partitions or children
	valueLength   = 1000 // characters read of a value
	// documentLength is the same for JSON, whose keys are read too.
	documentLength = 8000
	// A value that must be printed whole before it can be cut, as JSON must,
	// is not read if it takes more than this on disk.
	maxPrintedBytes = 4096
	// maxParentParts bounds the locks of a sample taken through a parent.
	maxParentParts = 1000
)

func (rel *relation) sampleLimit() int {
	return min(max(sampleValues/len(rel.grantedColumns), minSampleRows), sampleRows)
}

// sql returns a query for the same rows each time, and whether they are chosen
// from all of the table. Values are cut only after the rows are chosen, so that
// no other row's are fetched.
func (s sample) sql() (query string, whole bool) {
	var names, values []string
	for _, c := range s.columns {
		names, values = append(names, catalog.Quote(c.Name)), append(values, boundedValue(c))
	}
	selectFrom := "SELECT " + strings.Join(names, ", ") + " FROM "
	rows, whole := selectFrom+s.rel.SQL(), true
	if !s.firstRows {
		var sources []string
		sources, whole = s.rel.sampleSources()
		if s.rel.Distribution != nil {
			return s.shardedSQL(sources), whole
		}
		rows = "SELECT * FROM (" + selectFrom + strings.Join(sources, " UNION ALL "+selectFrom) + ") AS pages ORDER BY hashint8(row_number() OVER ())"
	}
	return fmt.Sprintf("SELECT %s FROM (%s LIMIT %d) AS sample", strings.Join(values, ", "), rows, s.rel.sampleLimit()), whole
}

// partsAreGranted reports whether the role may read each descendant that has rows.
func (rel *relation) partsAreGranted() bool {
	return !slices.ContainsFunc(rel.family(), func(part *relation) bool { return part.bytes > 0 && !part.granted && part != rel })
}

// isReadableWhole reports whether the table may be read with its descendants.
// Postgres then locks every one, and reads a foreign one to its end.
func (rel *relation) isReadableWhole() bool {
	family := rel.family()
	return len(family) <= maxParentParts+1 && !slices.ContainsFunc(family, func(part *relation) bool { return part.Type == catalog.ForeignTable })
}

// sampleSources returns FROM items that read a few pages spread over the table,
// and whether those are all that it has. Partitions are read directly where the
// role may.
func (rel *relation) sampleSources() (sources []string, whole bool) {
	parts := slices.DeleteFunc(rel.family(), func(part *relation) bool { return part.bytes == 0 })
	wanted := int64(sampleBytes)
	if d := rel.Distribution; d != nil {
		wanted = max(wanted, int64(d.Shards)*shardSampleBytes)
	}
	if bytes := rel.familyBytes(); !rel.partsAreGranted() {
		return []string{pagesOf(rel, float64(wanted)/float64(bytes))}, bytes <= wanted
	}
	sources = make([]string, min(len(parts), sampleParts))
	whole = len(sources) == len(parts)
	for i := range sources {
		part := parts[(2*i+1)*len(parts)/(2*len(sources))]
		share := float64(wanted/int64(len(sources))) / float64(part.bytes)
		sources[i], whole = "ONLY "+pagesOf(part, share), whole && share >= 1
	}
	return sources, whole
}

func pagesOf(rel *relation, share float64) string {
	return fmt.Sprintf("%s TABLESAMPLE SYSTEM (%g) REPEATABLE (1)", rel.SQL(), 100*min(share, 1))
}

// boundedValue returns an expression for a column's value, or for its beginning.
func boundedValue(c *catalog.Column) string {
	name, length := catalog.Quote(c.Name), valueLength
	if holdsJSON(c) {
		length = documentLength
	}
	switch {
	case c.Class() == catalog.Text:
		return fmt.Sprintf("left(%s::text, %d)", name, length)
	case c.Class() == catalog.Binary:
		return fmt.Sprintf("substring(%s FOR 32)", name)
	case isPrintedWhole(c):
		return fmt.Sprintf("CASE WHEN pg_column_size(%[1]s) > %d THEN '' ELSE left(%[1]s::text, %[3]d) END", name, maxPrintedBytes, length)
	}
	return name
}

// isPrintedWhole reports whether a large value of the column is sampled as an empty string.
func isPrintedWhole(c *catalog.Column) bool {
	return slices.Contains([]catalog.Class{catalog.Decimal, catalog.JSON, catalog.Array, catalog.Other}, c.Class())
}
