package sqlparse

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/sqlc-dev/oliphant/ast"

	"sb/lib/catalog"
)

// query evaluates a SELECT, a VALUES list or a set operation.
func (t *tracer) query(q *ast.SelectStmt, outer *scope) relation {
	if !t.countSteps(1) {
		return relation{}
	}
	s := &scope{outer: outer, windows: q.WindowClause}
	t.with(q.WithClause, s)
	var out relation
	switch {
	case q.Larg != nil:
		out = t.union(t.query(q.Larg, s), t.query(q.Rarg, s))
	case len(q.ValuesLists) > 0:
		out = t.values(q.ValuesLists, s)
	default:
		for _, item := range q.FromClause {
			r := t.from(item, s)
			s.from = s.from.concat(r)
		}
		out = t.targets(q.TargetList, s)
		out.tested = s.from.tested.with(t.condition(q.WhereClause, s)).with(t.condition(q.HavingClause, s))
	}
	// The other clauses show no values, and may name result columns.
	s.outer = &scope{outer: outer, from: out}
	t.all(slices.Concat(q.GroupClause, q.WindowClause, []*ast.Node{q.LimitCount, q.LimitOffset}), s)
	out.tested = out.tested.with(t.order(q, out, s))
	return out
}

func (t *tracer) with(clause *ast.WithClause, s *scope) {
	if clause == nil {
		return
	}
	s.ctes = map[string]relation{}
	for _, node := range clause.Ctes {
		cte := node.GetCommonTableExpr()
		q := cte.Ctequery.GetSelectStmt()
		evaluate := func(q *ast.SelectStmt, s *scope) relation { return t.query(q, s).as(cte.Ctename, cte.Aliascolnames) }
		if cte.SearchClause != nil || cte.CycleClause != nil {
			t.fail(errUntraceable)
		}
		if !clause.Recursive || q.Op != ast.SetOperation_SETOP_UNION {
			s.ctes[cte.Ctename] = evaluate(q, s)
			continue
		}
		// Each turn can move a value one column further, so repeat until none moves.
		first := &scope{outer: s}
		t.with(q.WithClause, first)
		for rows := evaluate(q.Larg, first); t.err == nil; {
			s.ctes[cte.Ctename] = rows
			more := t.union(rows, evaluate(q, s))
			if slices.Equal(more.columns, rows.columns) && more.rest == rows.rest && more.tested == rows.tested {
				break
			}
			rows = more
		}
	}
}

// union lays the rows of b under those of a.
func (t *tracer) union(a, b relation) relation {
	a.tested = a.tested.with(b.tested)
	if a.open || b.open {
		a.open, a.rest = true, a.rest.with(b.row())
		return a.withUnknownPositions()
	}
	if len(a.columns) != len(b.columns) {
		t.fail(errUnknownName)
		return a
	}
	t.countSteps(len(a.columns))
	a.columns = slices.Clone(a.columns)
	for i, c := range b.columns {
		a.columns[i].value = a.columns[i].or(c.value)
	}
	return a
}

func (t *tracer) values(lists []*ast.Node, s *scope) relation {
	var out relation
	for i, list := range lists {
		var row relation
		for j, item := range list.GetList().GetItems() {
			row.columns = append(row.columns, column{"column" + strconv.Itoa(j+1), t.expr(item, s)})
		}
		if i > 0 {
			row = t.union(out, row)
		}
		out = row
	}
	return out
}

func (t *tracer) targets(list []*ast.Node, s *scope) relation {
	var out relation
	for _, node := range list {
		target := node.GetResTarget()
		if star, ok := t.star(target.Val, s); ok && t.countSteps(len(out.columns)+len(star.columns)) {
			out = out.concat(star)
			continue
		}
		out.columns = append(out.columns, column{cmp.Or(target.Name, columnName(target.Val)), t.expr(target.Val, s)})
	}
	return out
}

// star expands *, name.* and (expression).*
func (t *tracer) star(node *ast.Node, s *scope) (relation, bool) {
	endsInStar := func(path []*ast.Node) bool { return len(path) > 0 && path[len(path)-1].GetAStar() != nil }
	path := node.GetColumnRef().GetFields()
	switch {
	case endsInStar(node.GetAIndirection().GetIndirection()):
		return relation{open: true, rest: t.expr(node, s)}, true
	case !endsInStar(path):
		return relation{}, false
	}
	r, ok := s.from, true
	if len(path) > 1 {
		r, ok = s.relation(identifiers(path[:len(path)-1]))
	}
	if !ok {
		t.fail(errUnknownName)
	}
	t.recordUse(r.row())
	return r, true
}

// columnName is the name that Postgres gives a result column with no alias.
func columnName(node *ast.Node) string {
	var path []*ast.Node
	switch n := node.GetNode().(type) {
	case *ast.Node_ColumnRef:
		path = n.ColumnRef.Fields
	case *ast.Node_FuncCall:
		path = n.FuncCall.Funcname
	case *ast.Node_AIndirection:
		return cmp.Or(qualified(n.AIndirection.Indirection).Name, columnName(n.AIndirection.Arg))
	case *ast.Node_TypeCast:
		return columnName(n.TypeCast.Arg)
	case *ast.Node_CoalesceExpr:
		return "coalesce"
	}
	return qualified(path).Name
}

// qualified reads the last two parts of a dotted name.
func qualified(path []*ast.Node) catalog.Relation {
	words := append([]string{"", ""}, identifiers(path)...)
	return catalog.Relation{Schema: words[len(words)-2], Name: words[len(words)-1]}
}
