package sql

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// This file writes aggregates, conditions and whole queries in the forms that Citus runs.

// beforeAggregate returns the rows that are aggregated, and the groups in terms of those.
//
// Citus writes each query out anew for its nodes, after which Postgres may not know a group's
// expression again. So a subquery computes the groups. The rows are gathered if the shards' figures
// would not add up to the whole.
func (p *printer) beforeAggregate(q *selection, s *plan.Aggregate) (*selection, []plan.Assignment) {
	if !p.citus {
		return q, s.Groups()
	}
	groups := slices.Clone(s.Groups())
	for i, value := range q.hideOuterKeys(plan.Values(groups)) {
		if _, isColumn := value.(*plan.Column); !isColumn {
			computed := plan.Assign(groups[i].Column.Name, value)
			q.define(q.scope, computed)
			value = computed.Column
		}
		groups[i].Value = value
	}
	if q.site.kind == onShards && !q.site.isToldBy(plan.Values(groups)) && !addsUp(s.Measures()) {
		return q.gathered(), groups
	}
	return q.nestedUnless(q.scope.computed == nil), groups
}

// hideOuterKeys returns values by which rows are taken together, in a form that Citus cannot mistake
// for a key. If it saw the key of an outer-joined table, it would keep each shard's NULLs apart.
func (q *selection) hideOuterKeys(values []expr.Expr) []expr.Expr {
	if s := q.site; s.kind != onShards || s.isToldBy(values) || len(s.outerKeys) == 0 && s.group != 0 {
		return values
	}
	hidden, in := make([]expr.Expr, len(values)), q.scope
	for i, value := range values {
		column := plan.NewColumn("key", value.Type())
		in.computed = append(in.computed, computed{column, func() phrase { return atom("coalesce(" + q.printer.key(value, in).sql + ")") }})
		hidden[i] = column
	}
	return hidden
}

// addsUp reports whether Citus can make the measures of each shard's own, and get what Postgres would.
func addsUp(measures []plan.Assignment) bool {
	for _, m := range measures {
		for _, call := range expr.All[*expr.Call](m.Value) {
			if call.Func.IsAggregate() && !isSplittable(call) {
				return false
			}
		}
	}
	return true
}

func isSplittable(call *expr.Call) bool {
	switch call.Func.Name {
	case "count":
		if call.Distinct { // the shards group by its columns
			_, isColumn := call.Args[0].(*plan.Column)
			return isColumn && call.Filter == nil
		}
		return true
	case "sum", "avg": // Citus would add up the reals of an average as reals
		return !call.Distinct && (call.Func == expr.Sum || !call.Args[0].Type().Is("float4"))
	case "min", "max":
		t := call.Type()
		return !call.Distinct && (t.Class.IsNumber() || t.Class.IsTime() || t.Class == catalog.Text && !t.Is("citext"))
	}
	return !call.Distinct && (slices.Contains([]*expr.Function{expr.BoolOr, expr.BitOr, expr.AnyRows}, call.Func) || call.Func.Name == "bool_and")
}

// ofEachRow returns a condition in a form that Postgres tests for each row, on Citus. Before Postgres 17,
// that refuses a query which has both an outer join and a condition that is tested once. Postgres also
// makes such a condition of two that each pin one column.
func (p *printer) ofEachRow(sql string, condition expr.Expr) string {
	switch {
	case p.citus && (expr.IsConstant(condition) || dividesByZero(condition)):
		return "(" + sql + " OR random() < 0)"
	case p.citus && p.pinsAgain(condition):
		return "(" + sql + ") IS TRUE"
	}
	return sql
}

// dividesByZero reports whether a condition has a quotient that is always NULL, as Postgres will see.
func dividesByZero(condition expr.Expr) bool {
	return slices.ContainsFunc(expr.All[*expr.Call](condition), func(c *expr.Call) bool {
		if c.Func != expr.Divide && c.Func != expr.Remainder && c.Func != expr.Div {
			return false
		}
		divisor, isNumber := expr.NumberIn(c.Args[1])
		return isNumber && divisor == 0
	})
}

// pinsAgain reports whether a condition leaves one value of a column, as another one has before.
func (p *printer) pinsAgain(condition expr.Expr) bool {
	columns := expr.All[*plan.Column](condition)
	if len(columns) != 1 || !expr.Pins(condition, columns[0]) {
		return false
	}
	i := slices.IndexFunc(p.pins, func(earlier expr.Expr) bool { return expr.Pins(earlier, columns[0]) })
	if i < 0 {
		p.pins = append(p.pins, condition)
	}
	return i >= 0 && !expr.Same(p.pins[i], condition)
}

// keepCollations adds a join that changes no row to each query on shards, if any value has been given
// a collation. Citus then sends those as they are written. It would otherwise send what Postgres's planner
// made of them, and lose some casts and collations.
func (p *printer) keepCollations(top *selection) {
	if !p.citus || !p.collates {
		return
	}
	for _, from := range append(slices.Clip(p.with), source{rows: top}) {
		if q, ok := from.rows.(*selection); ok && q.site.kind == onShards {
			q.from.sources = append(q.from.sources, source{alias: p.aliases.fresh("once"), rows: oneRow{}, join: "CROSS JOIN "})
		}
	}
}

// oneRow is a relation that offers no column.
type oneRow struct{}

func (oneRow) offers(*plan.Column) bool   { return false }
func (oneRow) export(*plan.Column) string { return "" }
func (oneRow) String() string             { return "VALUES (1)" }

// withQuery writes a query of the WITH clause.
//
// Where one reads no distributed table, and Postgres turns its WHERE into a join or finds it true, Citus
// 13.2 leaves out the rows that were gathered for it, or crashes. It looks only at the outermost WHERE.
func (p *printer) withQuery(rows relation) string {
	if q, ok := rows.(*selection); ok && p.citus && q.site.kind == anywhere && q.where != nil {
		return "SELECT * FROM " + indented(q.String()) + ` AS "rows"`
	}
	return rows.String()
}
