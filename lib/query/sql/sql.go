// Package sql is the compiler's last stage, and the only code in it that knows
// Postgres's syntax. [Print] takes only a plan that the policy has checked.
//
// The SQL holds names from the catalog and the definitions, and the compiler's own
// words. Every value of a request is a bound parameter.
package sql

import (
	"slices"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/policy"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
	"sb/lib/query/scalar"
)

// A Statement is a printed plan.
type Statement struct {
	// Tables are those that it reads.
	Tables []*catalog.Table
	// Indexes are the unique indexes that its result depends on.
	Indexes []catalog.Uniqueness
	// ExactKeys are the pairs of text columns that it joins in the belief that only
	// identical texts are equal there.
	ExactKeys [][2]catalog.ColumnID
	// NotNull are the columns that it sorts in the belief that they hold no NULL.
	NotNull []catalog.ColumnID
	// ReadsDate is set if its result depends on the date in some zone, and ReadsTime if on the time of day.
	ReadsDate, ReadsTime bool

	// The text is in three pieces, to which each form adds. Each value stands in
	// them as its index in params between two NULs, which no name can hold.
	selectList, flags, clauses string
	limit, offset              int
	params                     []Param
}

// A Param is a bound value.
type Param struct {
	scalar.Param
	// Masked is set on a definition's value that the agent may not see.
	Masked bool
	// Argument names the part of the request that it comes from, if any.
	Argument string

	// untyped tells apart the values whose type Postgres infers from their place, by that type.
	untyped string
}

// Print writes a checked plan as one SELECT.
func Print(checked policy.Checked) *Statement {
	return (&printer{checked: checked, hidesRows: checked.HidesRows()}).print()
}

// PrintForTenant writes the plan as it would be in a database of the tenant's rows alone. That
// is for them to read, since the way to their rows may lead through hidden tables. It must not be run.
func PrintForTenant(checked policy.Checked) *Statement {
	return (&printer{checked: checked, wholeTables: true}).print()
}

func (p *printer) print() *Statement {
	p.statement, p.scans, p.shared, p.groups = new(Statement), map[*plan.Scan]string{}, map[*plan.Shared]source{}, map[*plan.Column]expr.Expr{}
	query := p.checked.Query()
	p.citus = p.readsCitus(query.In)
	top := p.step(query.In, nil)
	for _, c := range query.Columns {
		top.items = append(top.items, item{c.Column, p.sql(c.Value, top.scope), Ident(c.Column.Name)})
	}
	s := p.statement
	for _, flag := range query.Flags() {
		s.flags += itemSeparator + p.sql(flag, top.scope)
	}
	p.keepCollations(top)
	var b strings.Builder
	for i, shared := range p.with {
		b.WriteString([]string{"WITH ", ",\n"}[min(i, 1)] + shared.alias + " AS ")
		if shared.materialized {
			b.WriteString("MATERIALIZED ")
		}
		b.WriteString(indented(p.withQuery(shared.rows)))
	}
	if p.with != nil {
		b.WriteString("\n")
	}
	s.selectList, s.clauses, s.limit, s.offset = b.String()+top.selectList(), top.clauses(), top.limit, top.offset
	return s
}

// WithLimit returns the statement for only its first so many rows.
func (s *Statement) WithLimit(rows int) *Statement {
	first := *s
	first.limit = rows
	return &first
}

// Text returns the query with the placeholders $1, $2 and so on, and their values.
func (s *Statement) Text() (string, []Param) {
	return s.number(s.selectList + s.clauses + limitClause(s.limit, s.offset))
}

// Probe is like [Statement.Text], and asks for one row past the limit, to tell whether
// there are more. Each row ends with more columns: the plan's flags.
func (s *Statement) Probe() (string, []Param) {
	return s.number(s.selectList + s.flags + s.clauses + limitClause(s.limit+1, s.offset))
}

// Script returns the query with its values written out, for psql.
func (s *Statement) Script() string {
	sql := s.selectList + s.clauses + limitClause(s.limit, s.offset) + ";"
	return s.place(sql, func(p Param) string { return p.typed(quoteText(p.Text)) })
}

func (p Param) typed(sql string) string {
	if p.Cast == "" {
		return sql
	}
	return sql + "::" + p.Cast
}

// bind returns what stands for a value until it is placed. Equal values get the same,
// so that an expression matches its copy in GROUP BY.
func (s *Statement) bind(p Param) string {
	i := slices.Index(s.params, p)
	if i < 0 {
		i, s.params = len(s.params), append(s.params, p)
	}
	return "\x00" + strconv.Itoa(i) + "\x00"
}

// place fills in each value of a text.
func (s *Statement) place(sql string, as func(Param) string) string {
	pieces := strings.Split(sql, "\x00")
	for i := 1; i < len(pieces); i += 2 {
		n, _ := strconv.Atoi(pieces[i]) // written by bind
		pieces[i] = as(s.params[n])
	}
	return strings.Join(pieces, "")
}

// number gives the values of a text their placeholders, in the order in which they occur.
func (s *Statement) number(sql string) (string, []Param) {
	var params []Param
	placeholders := map[Param]string{}
	sql = s.place(sql, func(p Param) string {
		if placeholders[p] == "" {
			params = append(params, p)
			placeholders[p] = p.typed("$" + strconv.Itoa(len(params)))
		}
		return placeholders[p]
	})
	return sql, params
}
