package sql

import (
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
	return source{alias: table.alias, rows: q}
}

// subject writes the left side of a comparison. To estimate a match, the planner tries the pattern on
// the whole table's commonest values, and one that was computed can fail on some of those. It
// has no such values for an expression.
func (p *printer) subject(c *expr.Call, in *scope) phrase {
	x := p.expr(c.Args[0], in)
	_, isLiteral := c.Args[1].(*expr.Literal)
	if isLiteral || c.Func.IsComparison() || !p.hidesRows {
		return x
	}
	return atom("CASE WHEN " + is(x, "NOT NULL").sql + " THEN " + x.sql + " END")
}
