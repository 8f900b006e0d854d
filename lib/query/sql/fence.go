package sql

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// passFences repeats the parts of a WHERE that cannot fail within the subqueries of a tenant's rows,
// where an index can serve them. No NULL passes such a part, so it may also enter an outer join.
func (p *printer) passFences(q *selection, condition expr.Expr) {
	if !p.hidesRows || p.wholeTables {
		return
	}
	for _, part := range expr.Conjuncts(condition) {
		test, column := plainComparison(part)
		// Postgres multiplies the shares that the rule and the part leave. If it wrongly expects one row,
		// it finds the caller's rows of the next table anew for each.
		if column == nil || !picksByKey(test, column) && !p.readsOneTable() {
			continue
		}
		for _, from := range q.from.sources {
			if own, ok := from.rows.(*selection); ok && own.fenced && !from.shared && own.offers(column) {
				own.where = append(own.where, p.expr(test, own.scope).at(andLevel))
			}
		}
	}
}

var (
	comparisons = []*expr.Function{expr.Equal, expr.In, expr.Less, expr.LessOrEqual, expr.Greater, expr.GreaterOrEqual}
	// plainClasses are those in which any two values can be compared.
	plainClasses = []catalog.Class{
		catalog.Boolean, catalog.Integer, catalog.Decimal, catalog.Text, catalog.Enum, catalog.UUID,
		catalog.Date, catalog.Timestamp, catalog.TimestampTZ,
	}
	// storedTables compute nothing when they are read. A view's column may fail on some row.
	storedTables = []catalog.TableType{catalog.PlainTable, catalog.PartitionedTable, catalog.MaterializedView}
)

// plainComparison returns a test of a stored column against values of its own class, and that column.
// For any other condition it returns nil.
func plainComparison(condition expr.Expr) (*expr.Call, *plan.Column) {
	test, ok := condition.(*expr.Call)
	if !ok || !slices.Contains(comparisons, test.Func) {
		return nil, nil
	}
	c, ok := test.Args[0].(*plan.Column)
	if !ok || c.Stored == nil || c.Stored.Lineage != nil || !slices.Contains(storedTables, c.Scan.Entity.Table.Type) {
		return nil, nil
	}
	class := c.Type().Class
	isOther := func(e expr.Expr) bool { return !expr.IsValue(e) || e.Type().Class != class }
	if !slices.Contains(plainClasses, class) || slices.ContainsFunc(test.Args[1:], isOther) {
		return nil, nil
	}
	return test, c
}

// picksByKey reports whether a test gives the values of a key's last column, such as the id in (tenant_id, id).
func picksByKey(test *expr.Call, c *plan.Column) bool {
	endsKey := func(k catalog.UniqueKey) bool { return k.Columns[len(k.Columns)-1] == c.Stored.Name }
	return (test.Func == expr.Equal || test.Func == expr.In) && slices.ContainsFunc(c.Scan.Entity.Table.UniqueKeys, endsKey)
}

func (p *printer) readsOneTable() bool {
	tables := 0
	for step := range plan.Walk(p.checked.Query().In) {
		if _, ok := step.(*plan.Table); ok {
			tables++
		}
	}
	return tables == 1
}
