package sqlparse

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"sb/lib/catalog"
)

// from evaluates one item of a FROM clause, and adds its names to s.
func (t *tracer) from(node *ast.Node, s *scope) relation {
	var r relation
	switch n := node.GetNode().(type) {
	case *ast.Node_JoinExpr:
		return t.join(n.JoinExpr, s)
	case *ast.Node_RangeTableSample:
		t.all(n.RangeTableSample.Args, s)
		return t.from(n.RangeTableSample.Relation, s)
	case *ast.Node_RangeVar:
		r = t.table(n.RangeVar, s)
	case *ast.Node_RangeSubselect:
		visible := s
		if !n.RangeSubselect.Lateral {
			visible = &scope{outer: s.outer, ctes: s.ctes}
		}
		r = t.query(n.RangeSubselect.Subquery.GetSelectStmt(), visible).aliased(n.RangeSubselect.Alias)
	case *ast.Node_RangeFunction:
		name := columnName(n.RangeFunction.Functions[0].GetList().GetItems()[0])
		r = relation{name: name, open: true, rest: t.expr(node, s)}.aliased(n.RangeFunction.Alias)
	case *ast.Node_RangeTableFunc:
		r = relation{name: "xmltable", open: true, rest: t.expr(node, s)}.aliased(n.RangeTableFunc.Alias)
	case *ast.Node_JsonTable:
		r = relation{name: "json_table", open: true, rest: t.expr(node, s)}.aliased(n.JsonTable.Alias)
	default:
		t.fail(errUntraceable)
	}
	if !t.countSteps(len(s.from.columns) + len(r.columns)) {
		return relation{}
	}
	s.named = append(s.named, r)
	return r
}

func (t *tracer) table(v *ast.RangeVar, s *scope) relation {
	if cte, ok := s.cte(v.Relname); ok && v.Schemaname == "" {
		return cte.aliased(v.Alias)
	}
	table := t.schema.Table(catalog.Relation{Schema: v.Schemaname, Name: v.Relname})
	switch {
	case table == nil:
		t.fail(errUnknownName)
		return relation{}
	case table.Name != v.Relname && len(v.Alias.GetColnames()) > 0:
		t.fail(errUntraceable) // a partition may order its columns unlike its parent
	case !slices.Contains(t.trace.Tables, table.Relation):
		t.trace.Tables = append(t.trace.Tables, table.Relation)
	}
	r := relation{schema: cmp.Or(v.Schemaname, table.Schema), name: v.Relname, columns: t.columnsOf(table)}
	return r.aliased(v.Alias)
}

func (t *tracer) join(j *ast.JoinExpr, s *scope) relation {
	before, named := s.from, len(s.named)
	left := t.from(j.Larg, s)
	s.from = before.concat(left) // for a lateral right side
	right := t.from(j.Rarg, s)
	s.from = before

	using := identifiers(j.UsingClause)
	for _, c := range left.columns {
		if j.IsNatural && slices.ContainsFunc(right.columns, func(d column) bool { return d.name == c.name }) {
			using = append(using, c.name)
		}
	}
	merged, both := t.merge(using, j.Jointype, left, right), left.concat(right)
	both.columns = slices.DeleteFunc(both.columns, func(c column) bool { return slices.Contains(using, c.name) })
	r := merged.concat(both)
	r.tested = r.tested.with(t.condition(j.Quals, &scope{outer: s.outer, ctes: s.ctes, named: s.named[named:], from: r}))

	switch {
	case !t.countSteps(len(r.columns)):
		return relation{}
	case j.Alias != nil:
		r = r.aliased(j.Alias)
		s.named = append(s.named[:named], r)
	case j.JoinUsingAlias != nil:
		s.named = append(s.named, merged.aliased(j.JoinUsingAlias))
	}
	return r
}

// merge returns the columns that USING makes of each pair.
func (t *tracer) merge(using []string, kind ast.JoinType, left, right relation) relation {
	var merged relation
	for _, name := range using {
		path := []string{name}
		l, r := t.reference(path, &scope{from: left}), t.reference(path, &scope{from: right})
		t.equate(l, r)
		switch kind {
		case ast.JoinType_JOIN_RIGHT:
			l = r
		case ast.JoinType_JOIN_INNER, ast.JoinType_JOIN_FULL:
			l = l.or(r)
		}
		merged.columns = append(merged.columns, column{name, l})
	}
	return merged
}
