package query

import (
	"slices"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/query/scalar"
)

// A selection is one SELECT in the making.
type selection struct {
	distinct string // DISTINCT and its ON, if any
	columns  []string
	from     []string // the first item, then whole JOIN clauses
	where    []string
	groupBy  []string
	having   []string
	window   string
	orderBy  []string
	oneRow   bool
}

func (q *selection) add(sql, name string) {
	if sql != name {
		sql += " AS " + name
	}
	q.columns = append(q.columns, sql)
}

// group adds a column, and groups by it.
func (q *selection) group(sql, name string) {
	q.add(sql, name)
	q.groupBy = append(q.groupBy, sql)
}

func (q *selection) String() string {
	var b strings.Builder
	clause := func(keyword, separator string, items ...string) {
		for i, item := range items {
			if i == 0 {
				b.WriteString(keyword)
			} else {
				b.WriteString(separator)
			}
			b.WriteString(item)
		}
	}
	clause("SELECT "+q.distinct, ",\n       ", q.columns...)
	clause("\nFROM ", "\n", q.from...)
	clause("\nWHERE ", "\n  AND ", q.where...)
	clause("\nGROUP BY ", ", ", q.groupBy...)
	clause("\nHAVING ", "\n   AND ", q.having...)
	if q.window != "" {
		clause("\nWINDOW ", "", q.window)
	}
	clause("\nORDER BY ", ", ", q.orderBy...)
	if q.oneRow {
		b.WriteString("\nLIMIT 1")
	}
	return b.String()
}

// nested puts queries in parentheses, as one UNION ALL. Names and literals are
// each written on one line, so indenting changes none.
func nested(queries ...*selection) string {
	texts := make([]string, len(queries))
	for i, q := range queries {
		texts[i] = q.String()
	}
	return "(\n  " + strings.ReplaceAll(strings.Join(texts, "\nUNION ALL\n"), "\n", "\n  ") + "\n)"
}

// names hands out SQL names that differ within Postgres's 63 bytes.
type names []string

func (taken *names) fresh(base string) string {
	base = strings.ToValidUTF8(base[:min(len(base), 58)], "")
	name := base
	for n := 2; slices.Contains(*taken, name); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	*taken = append(*taken, name)
	return scalar.Ident(name)
}

// A statement is a query whose values are not yet placed. Each stands in the
// text as its index in params between two NULs, which no name can hold.
type statement struct {
	with   []string
	final  selection
	params []param
	// matched tells whether any row lies behind a result row. It is empty
	// when every result row has some.
	matched string

	tables  []*catalog.Table
	indexes []catalog.Uniqueness
}

type param struct {
	scalar.Param
	secret bool // a definition's value, which the agent may not see
	filter int  // 1 + an index of Request.Filters, or 0
}

func (s *statement) bindAs(p param) string {
	if p.Cast != "" && !p.secret {
		p.Column = nil // so that equal values share a parameter
	}
	s.params = append(s.params, p)
	return "\x00" + strconv.Itoa(len(s.params)-1) + "\x00"
}

func (s *statement) bind(p scalar.Param) string { return s.bindAs(param{Param: p}) }

// define adds a common table expression, and returns its name.
func (s *statement) define(name string, queries ...*selection) string {
	s.with = append(s.with, name+" AS "+nested(queries...))
	return name
}

func (s *statement) text(final *selection, limit, offset int) string {
	sql := final.String()
	if s.with != nil {
		sql = "WITH " + strings.Join(s.with, ",\n") + "\n" + sql
	}
	if limit > 0 {
		sql += "\nLIMIT " + strconv.Itoa(limit)
	}
	if offset > 0 {
		sql += " OFFSET " + strconv.Itoa(offset)
	}
	return sql
}

// place fills in each value of a text.
func (s *statement) place(sql string, as func(param) string) string {
	pieces := strings.Split(sql, "\x00")
	for i := 1; i < len(pieces); i += 2 {
		n, _ := strconv.Atoi(pieces[i]) // written by bindAs
		pieces[i] = as(s.params[n])
	}
	return strings.Join(pieces, "")
}

// number gives the values of a text the placeholders $1, $2 and so on. Equal
// values share one, so that an expression matches its copy in GROUP BY.
func (s *statement) number(sql string) (string, []param) {
	var params []param
	placeholders := map[param]string{}
	sql = s.place(sql, func(p param) string {
		if placeholders[p] == "" {
			params = append(params, p)
			placeholders[p] = p.Typed("$" + strconv.Itoa(len(params)))
		}
		return placeholders[p]
	})
	return sql, params
}

// A Query is SQL that is ready to run.
type Query struct {
	SQL    string
	Params []string
	// Tables are those that it reads, through any views.
	Tables []catalog.Relation
	// Indexes are the unique indexes that its result depends on.
	Indexes []catalog.Uniqueness
}

func (s *statement) query(m *model.Model, sql string) Query {
	q := Query{Indexes: s.indexes}
	var params []param
	q.SQL, params = s.number(sql)
	for _, p := range params {
		q.Params = append(q.Params, p.Text)
	}
	tables := slices.Clone(s.tables)
	for i := 0; i < len(tables); i++ {
		if tables[i].Type != catalog.View {
			q.Tables = append(q.Tables, tables[i].Relation)
			continue
		}
		for _, r := range tables[i].Reads {
			if t := m.Catalog.Table(r); t == nil {
				q.Tables = append(q.Tables, r)
			} else {
				tables = addOnce(tables, t)
			}
		}
	}
	return q
}

func addOnce[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Query returns the query to run. It asks for one row past the limit, to tell
// whether there are more, and may end with a column that [Plan.Answer] reads.
func (p *Plan) Query() Query {
	final := p.statement.final
	if p.statement.matched != "" {
		final.columns = append(slices.Clip(final.columns), p.statement.matched)
	}
	return p.statement.query(p.Model, p.statement.text(&final, p.limit()+1, p.req.Offset))
}

// skeleton returns the text of the query that gives exactly the answer's rows.
func (p *Plan) skeleton() string {
	return p.statement.text(&p.statement.final, p.limit(), p.req.Offset)
}

// SQL returns the query with its values written out, for psql.
func (p *Plan) SQL() string { return p.statement.place(p.skeleton(), param.Literal) + ";" }
