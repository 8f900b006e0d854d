package sql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// A relation is a query that another can read from. It selects a column only once that
// is asked for, so nothing is computed that no step needs.
type relation interface {
	offers(c *plan.Column) bool
	// export returns the name under which it selects the column.
	export(c *plan.Column) string
	String() string
}

// A source is a table or a relation in a FROM clause.
type source struct {
	alias string
	// Either scan or rows is set.
	scan *plan.Scan
	rows relation
	// shared is set if rows is defined in the WITH clause, under the alias.
	shared, materialized bool
	// join and on are empty for the first source.
	join, on string
	site     site
}

func (s source) offers(c *plan.Column) bool {
	if s.scan != nil {
		return c.Scan == s.scan && c.Stored != nil
	}
	return s.rows.offers(c)
}

func (s source) String() string {
	sql := s.alias
	if s.scan != nil {
		sql = Table(s.scan.Entity.Table.Relation) + " AS " + s.alias
	} else if !s.shared {
		sql = indented(s.rows.String()) + " AS " + s.alias
	}
	return s.join + sql + s.on
}

// indented puts a query in parentheses. Names and literals are each written on one
// line, so indenting changes none.
func indented(query string) string { return "(\n  " + strings.ReplaceAll(query, "\n", "\n  ") + "\n)" }

// A scope holds the columns that can be named at one point of a SELECT.
type scope struct {
	sources []source
	// computed columns are written out wherever they are named.
	computed []computed
	// outer is the scope around an EXISTS.
	outer *scope
}

type computed struct {
	column *plan.Column
	print  func() phrase
}

func (s *scope) offers(c *plan.Column) bool {
	return slices.ContainsFunc(s.computed, func(d computed) bool { return d.column == c }) ||
		slices.ContainsFunc(s.sources, func(from source) bool { return from.offers(c) })
}

// column writes a column in the nearest scope that has it.
func (p *printer) column(c *plan.Column, in *scope) phrase {
	for s := in; s != nil; s = s.outer {
		for _, d := range s.computed {
			if d.column == c {
				return d.print()
			}
		}
		for _, from := range s.sources {
			switch {
			case !from.offers(c):
			case from.rows != nil:
				return atom(from.alias + "." + from.rows.export(c))
			case p.checked.Reads(c.Stored):
				return atom(from.alias + "." + Ident(c.Stored.Name))
			}
		}
	}
	panic(fmt.Errorf("the plan names the column %q, which no step offers or the policy has not seen", c.Name))
}

// A selection is one SELECT in the making. Each step adds to it, for as long as SQL
// applies that clause after those that it has.
type selection struct {
	printer *printer
	// from is the scope of the FROM clause, and scope that of the select list. They
	// differ once the rows are grouped.
	from, scope *scope
	items       []item
	names       names

	where, groupBy, having []string
	// grouped is set by an aggregate, and aggregated once an aggregate function is written.
	grouped, aggregated bool
	windowed            bool
	distinct            string // with its ON
	orderBy             []ordering
	limit, offset       int // a limit of 0 is none
	// fenced is set on a tenant's rows. See [printer.rowsOf].
	fenced bool

	// These matter only on Citus. NeedsMerge is set once a step has combined rows of different shards.
	site       site
	needsMerge bool
	feeds      []feed
	// tests holds the computed columns that are written with an EXISTS.
	tests []*plan.Column
}

type item struct {
	column    *plan.Column
	sql, name string
}

type ordering struct{ sql, direction string }

func (p *printer) newSelection(outer *scope, from ...source) *selection {
	s := &scope{sources: from, outer: outer}
	q := &selection{printer: p, from: s, scope: s}
	if len(from) > 0 {
		q.site = from[0].site
	}
	return q
}

// isCut reports whether rows have been dropped by a clause that SQL applies last.
func (q *selection) isCut() bool { return q.distinct != "" || q.limit > 0 }

// isPlain reports whether the selection has only FROM and WHERE.
func (q *selection) isPlain() bool { return !q.grouped && !q.windowed && !q.isCut() }

// asSource returns the selection as a subquery, which takes the alias of its first source.
func (q *selection) asSource() source {
	if q.needsMerge {
		return q.gather()
	}
	return source{alias: q.from.sources[0].alias, rows: q, site: q.site}
}

// nestedUnless returns the selection if ok, and otherwise a new one that reads from it.
func (q *selection) nestedUnless(ok bool) *selection {
	if ok {
		return q
	}
	return q.printer.newSelection(q.from.outer, q.asSource())
}

// define adds columns whose values are written in the given scope.
func (q *selection) define(in *scope, columns ...plan.Assignment) {
	q.renameKeys(columns)
	for _, c := range columns {
		if q.readsTest(c.Value) {
			q.tests = append(q.tests, c.Column)
		}
		q.scope.computed = append(q.scope.computed, computed{c.Column, func() phrase { return q.printer.key(c.Value, in) }})
	}
}

func (q *selection) sort(orders ...expr.Order) {
	for _, o := range orders {
		q.orderBy = append(q.orderBy, ordering{q.printer.key(o.Expr, q.scope).sql, direction(o)})
	}
}

func direction(o expr.Order) string {
	switch {
	case o.Descending && o.NullsFirst:
		return " DESC"
	case o.Descending:
		return " DESC NULLS LAST"
	case o.NullsFirst:
		return " NULLS FIRST"
	}
	return ""
}

func (q *selection) offers(c *plan.Column) bool {
	return q.scope.offers(c) || slices.ContainsFunc(q.items, func(i item) bool { return i.column == c })
}

func (q *selection) export(c *plan.Column) string {
	if i := slices.IndexFunc(q.items, func(i item) bool { return i.column == c }); i >= 0 {
		return q.items[i].name
	}
	return q.add(c, q.printer.sql(c, q.scope))
}

func (q *selection) add(c *plan.Column, sql string) string {
	name := q.names.fresh(c.Name)
	q.items = append(q.items, item{c, sql, name})
	return name
}

const itemSeparator = ",\n       "

func (q *selection) selectList() string {
	items := make([]string, max(len(q.items), 1))
	items[0] = "1"
	for i, item := range q.items {
		items[i] = item.sql
		if item.name != "" && !isNamed(item.sql, item.name) {
			items[i] += " AS " + item.name
		}
	}
	return "SELECT " + q.distinct + strings.Join(items, itemSeparator)
}

// isNamed reports whether sql is a column, and already has the name.
func isNamed(sql, name string) bool {
	alias, ok := strings.CutSuffix(sql, "."+name)
	return ok && strings.HasPrefix(alias, `"`) && strings.Count(alias, `"`) == 2
}

// clauses writes all from FROM to ORDER BY.
func (q *selection) clauses() string {
	var b strings.Builder
	clause := func(keyword, separator string, items []string) {
		if len(items) > 0 {
			b.WriteString(keyword + strings.Join(items, separator))
		}
	}
	var from, orderBy []string
	for _, s := range q.from.sources {
		from = append(from, s.String())
	}
	for _, o := range q.orderBy {
		if i := slices.IndexFunc(q.items, func(i item) bool { return i.sql == o.sql && i.name != "" }); i >= 0 {
			o.sql = q.items[i].name
		}
		orderBy = append(orderBy, o.sql+o.direction)
	}
	clause("\nFROM ", "\n", from)
	clause("\nWHERE ", "\n  AND ", q.where)
	clause("\nGROUP BY ", ", ", q.groupBy)
	having := q.having
	if q.grouped && q.groupBy == nil && !q.aggregated {
		if q.printer.citus { // which has no grouping sets
			having = append(slices.Clip(having), "count(*) >= 0")
		} else {
			b.WriteString("\nGROUP BY ()")
		}
	}
	clause("\nHAVING ", "\n   AND ", having)
	clause("\nORDER BY ", ", ", orderBy)
	return b.String()
}

func limitClause(limit, offset int) (sql string) {
	if limit > 0 {
		sql = "\nLIMIT " + strconv.Itoa(limit)
	}
	if offset > 0 {
		sql += " OFFSET " + strconv.Itoa(offset)
	}
	return sql
}

func (q *selection) String() string {
	if q.fenced {
		return q.selectList() + q.clauses() + "\nOFFSET 0"
	}
	return q.selectList() + q.clauses() + limitClause(q.limit, q.offset)
}

// A union is a UNION ALL in the making.
type union struct {
	step     *plan.Union
	branches []*selection
}

func (u *union) offers(c *plan.Column) bool { return slices.Contains(u.step.Columns, c) }

func (u *union) export(c *plan.Column) string {
	first := u.branches[0]
	if i := slices.IndexFunc(first.items, func(i item) bool { return i.column == c }); i >= 0 {
		return first.items[i].name
	}
	at := slices.Index(u.step.Columns, c)
	values := make([]string, len(u.branches))
	for i, q := range u.branches {
		values[i] = "NULL"
		if value := u.step.Branches[i].Values[at]; value != nil {
			values[i] = q.printer.sql(value, q.scope)
		}
	}
	if len(values) > 1 && values[0] == "NULL" && values[1] == "NULL" { // which Postgres would take for text
		values[0] += "::" + typeName(c.Type())
	}
	for i, q := range u.branches[1:] {
		q.items = append(q.items, item{sql: values[i+1]})
	}
	return first.add(c, values[0])
}

func (u *union) String() string {
	texts := make([]string, len(u.branches))
	for i, q := range u.branches {
		texts[i] = q.String()
	}
	return strings.Join(texts, "\nUNION ALL\n")
}
