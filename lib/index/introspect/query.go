package introspect

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/index/shape"
	"sb/lib/index/sqlparse"
	"sb/lib/source"
)

// The bounds of the observed queries.
const (
	maxStatements   = 5000 // read from pg_stat_statements, most called first
	maxQueryBytes   = 10_000
	maxQueries      = 2000    // kept
	maxQueryColumns = 100_000 // named by all of those together
)

func (r *reader) queriesJob() job {
	j := catalogJob("statements", r.addQueries, source.Mark, strconv.Itoa(maxQueryBytes), strconv.Itoa(maxStatements))
	j.SQL = fmt.Sprintf(j.SQL, r.statsSchema)
	j.fail = func(*source.Error) {} // the extension is not preloaded, or not for this role
	return j
}

// addQueries keeps the statements that read listed tables and nothing else.
func (r *reader) addQueries(rows []row) {
	schema := r.querySchema()
	bySQL := map[string]*catalog.Query{}
	columns := 0
	for _, values := range rows {
		q := observe(values, schema)
		switch {
		case q == nil:
		case bySQL[q.SQL] != nil:
			bySQL[q.SQL].Calls += q.Calls
		case len(bySQL) < maxQueries && columns+len(q.Columns) <= maxQueryColumns:
			bySQL[q.SQL], columns = q, columns+len(q.Columns)
			r.catalog.Queries = append(r.catalog.Queries, q)
		}
	}
	slices.SortFunc(r.catalog.Queries, func(a, b *catalog.Query) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), strings.Compare(a.SQL, b.SQL))
	})
}

func observe(values row, schema querySchema) *catalog.Query {
	q := new(catalog.Query)
	scan(values, &q.SQL, &q.Calls)
	parsed, err := sqlparse.Parse(q.SQL)
	if err != nil {
		return nil
	}
	trace, err := parsed.Trace(schema)
	if err != nil || len(trace.Tables) == 0 {
		return nil
	}
	q.SQL, q.Tables, q.Columns, q.Joins = parsed.Bare(), trace.Tables, trace.Columns, trace.Joins
	if shape.Scrub(q.SQL) != q.SQL {
		return nil // a pivot turns values into aliases
	}
	return q
}

// querySchema resolves names without the search path that a query ran under,
// which is not recorded. A bare name means the table in public, or else the
// only one of that name. It maps to nil when that is not listed.
type querySchema map[catalog.Relation]*catalog.Table

func (r *reader) querySchema() querySchema {
	schema := querySchema{}
	for _, rel := range r.relations {
		var table *catalog.Table
		if rel.root().listed {
			table = rel.root().Table
		}
		schema[rel.Relation] = table
		bare := catalog.Relation{Name: rel.Name}
		if _, taken := schema[bare]; !taken || rel.Schema == "public" {
			schema[bare] = table
		} else if r.byName[catalog.Relation{Schema: "public", Name: rel.Name}] == nil {
			schema[bare] = nil
		}
	}
	return schema
}

func (s querySchema) Table(name catalog.Relation) *catalog.Table { return s[name] }

// Function claims no reads: an example shows a query's text, not its result.
func (querySchema) Function(catalog.Relation) ([]*catalog.Table, bool) { return nil, false }
