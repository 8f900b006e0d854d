package sqlparse

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
)

// expr evaluates an expression, which may be nil.
func (t *tracer) expr(node *ast.Node, s *scope) value {
	if node == nil || !t.countSteps(1) {
		return value{}
	}
	switch n := node.Node.(type) {
	case *ast.Node_ColumnRef:
		return t.reference(identifiers(n.ColumnRef.Fields), s)
	case *ast.Node_AConst:
		return value{copied: n.AConst.Isnull} // so that padding a union with NULL changes nothing
	case *ast.Node_TypeCast:
		v := t.expr(n.TypeCast.Arg, s)
		v.copied = v.copied && (v.shown.empty() || qualified(n.TypeCast.TypeName.Names).Name == "text")
		return v
	case *ast.Node_NullTest:
		return t.expr(n.NullTest.Arg, s).count()
	case *ast.Node_FuncCall:
		return t.call(n.FuncCall, s)
	case *ast.Node_SubLink:
		return t.subquery(n.SubLink, s)
	}
	var v value
	walk(node, func(child any) bool {
		operand, ok := child.(*ast.Node)
		if ok {
			v = v.with(t.expr(operand, s))
		}
		return !ok
	})
	return v
}

// all returns a value computed from all the expressions.
func (t *tracer) all(nodes []*ast.Node, s *scope) value {
	var v value
	for _, node := range nodes {
		v = v.with(t.expr(node, s))
	}
	return v
}

func (t *tracer) reference(path []string, s *scope) value {
	v, ok := s.resolve(path)
	if !ok {
		t.fail(errUnknownName)
	}
	t.countSteps(len(s.from.columns) / 16)
	return t.recordUse(v)
}

// subquery evaluates a subquery in an expression. Its conditions count among
// its sources: EXISTS (… WHERE code = 'x') tells of code.
func (t *tracer) subquery(link *ast.SubLink, s *scope) value {
	rows := t.query(link.Subselect.GetSelectStmt(), s)
	switch {
	case link.SubLinkType == ast.SubLinkType_EXISTS_SUBLINK:
		return rows.tested.with(value{counts: true})
	case link.SubLinkType == ast.SubLinkType_EXPR_SUBLINK && len(rows.columns) == 1 && !rows.open:
		if rows.tested.shown.empty() && !rows.tested.untraced {
			return rows.columns[0].value
		}
	}
	return rows.row().with(rows.tested).with(t.expr(link.Testexpr, s))
}

func (t *tracer) call(f *ast.FuncCall, s *scope) value {
	name := qualified(f.Funcname)
	isCount := name.Name == "count" && (name.Schema == "" || name.Schema == "pg_catalog")
	var v value
	switch {
	case isCount && len(f.Args) == 1:
		v = t.expr(f.Args[0], s).count()
	case isCount:
		v.counts = true
	default:
		v = t.all(f.Args, s)
	}
	// The order and the partition decide which rows' values come together: lag(id)
	// OVER (ORDER BY pay) ranks everyone by pay.
	v = v.with(t.all(f.AggOrder, s)).with(t.window(f.Over, s)).with(t.expr(f.AggFilter, s))

	reads, mayRead := t.schema.Function(name)
	for _, table := range reads {
		v = v.with(relation{columns: t.columnsOf(table)}.row())
	}
	v.untraced = v.untraced || mayRead
	return v
}

// window returns what a window is partitioned and ordered by, with the named ones that it builds on.
func (t *tracer) window(w *ast.WindowDef, s *scope) value {
	if w == nil {
		return value{}
	}
	inner := *s
	inner.windows = nil
	v, base := t.all(w.PartitionClause, &inner).with(t.all(w.OrderClause, &inner)), cmp.Or(w.Refname, w.Name)
	for _, node := range slices.Backward(s.windows) { // each can build only on an earlier one
		if named := node.GetWindowDef(); named.GetName() == base {
			v, base = v.with(t.all(named.PartitionClause, &inner)).with(t.all(named.OrderClause, &inner)), named.Refname
		}
	}
	return v
}

// condition evaluates a WHERE, HAVING or ON clause. It records the joins, and
// returns what the other conditions look at.
func (t *tracer) condition(node *ast.Node, s *scope) value {
	if b := node.GetBoolExpr(); b.GetBoolop() == ast.BoolExprType_AND_EXPR {
		var v value
		for _, arg := range b.Args {
			v = v.with(t.condition(arg, s))
		}
		return v
	}
	e := node.GetAExpr()
	switch op := qualified(e.GetName()).Name; {
	case e.GetKind() == ast.A_Expr_Kind_AEXPR_OP && (op == "=" || op == "<>") && isBlank(e.Rexpr):
		return t.expr(e.Lexpr, s).count() // as good as a test for NULL
	case e.GetKind() != ast.A_Expr_Kind_AEXPR_OP || op != "=":
		return t.expr(node, s)
	}
	l, r := t.expr(e.Lexpr, s), t.expr(e.Rexpr, s)
	if !l.copied || !r.copied {
		return l.with(r)
	}
	t.equate(l, r)
	return value{}
}
