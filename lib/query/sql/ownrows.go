package sql

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// Postgres tests conditions in any order, so one of the agent's could meet another tenant's row, and
// tell of it by failing. This file keeps the agent's expressions away from such rows.

// rowsOf returns the source of a scan: its table or, for a tenant, a subquery of their rows.
// OFFSET 0 keeps Postgres from merging that into the query around it, and from moving conditions in.
func (p *printer) rowsOf(s *plan.Scan) source {
	table := p.table(s)
	if p.wholeTables {
		return table
	}
	own := p.checked.OwnRows(s)
	if own == nil {
		return table
	}
	p.wholeTables = true
	q := p.step(own.Rows, nil)
	p.wholeTables = false
	for _, c := range s.Columns() {
		q.define(q.scope, plan.Assignment{Column: c, Value: own.Anchor.Column(c.Stored)})
	}
	q.fenced = true
	if p.citus {
		return q.gather()
	}
	return source{alias: table.alias, rows: q}
}

// conjunct writes one part of a WHERE or an ON. A tenant's is kept from the planner, which would try it
// on the commonest values of the whole table, where a pattern can fail. The planner then expects half of
// the rows to pass. If it expected one, it would find the caller's rows of the next table anew for each.
func (p *printer) conjunct(c expr.Expr, in *scope) string {
	if !p.hidesRows || p.wholeTables || p.joinsBy(c) {
		return p.expr(c, in).at(andLevel)
	}
	return "coalesce(" + p.sql(c, in) + ", false)"
}

// joinsBy reports whether Postgres can make a hash join of a condition, provided that it sees it.
func (p *printer) joinsBy(c expr.Expr) bool {
	switch c := c.(type) {
	case *plan.Column:
		return slices.Contains(p.found, c)
	case *expr.Call:
		isKey := func(side expr.Expr) bool { return !expr.IsConstant(side) && side.Type().Class != catalog.Boolean }
		return c.Func == expr.Not && p.joinsBy(c.Args[0]) || c.Func == expr.Equal && isKey(c.Args[0]) && isKey(c.Args[1])
	}
	return false
}
