package dbt

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sqlc-dev/oliphant/ast"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

var (
	comparisons = map[string]semantic.Op{"=": semantic.Eq, "<>": semantic.Ne, "<": semantic.Lt, "<=": semantic.Lte, ">": semantic.Gt, ">=": semantic.Gte}
	mirrored    = map[string]string{"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
	opposites   = map[semantic.Op]semantic.Op{
		semantic.Eq: semantic.Ne, semantic.Ne: semantic.Eq, semantic.In: semantic.NotIn, semantic.NotIn: semantic.In,
		semantic.Lt: semantic.Gte, semantic.Gte: semantic.Lt, semantic.Gt: semantic.Lte, semantic.Lte: semantic.Gt,
		semantic.IsNull: semantic.NotNull, semantic.NotNull: semantic.IsNull,
	}

	errCondition = errors.New("its condition is more than tests of columns against constants, joined by AND")
)

// filters returns the filters that keep exactly the rows where v is true or,
// if negated, where it is false. SQL's unknown is neither.
func (v value) filters(negated bool) ([]semantic.Filter, error) {
	v = v.plain()
	switch n := v.sql.GetNode().(type) {
	case *ast.Node_BoolExpr:
		return v.logic(n.BoolExpr, negated)
	case *ast.Node_AExpr:
		return v.comparison(n.AExpr, negated)
	case *ast.Node_NullTest:
		return v.at(n.NullTest.Arg).test(semantic.IsNull, negated != (n.NullTest.Nulltesttype == ast.NullTestType_IS_NOT_NULL))
	case *ast.Node_BooleanTest:
		if kind := n.BooleanTest.Booltesttype; !negated && (kind == ast.BoolTestType_IS_TRUE || kind == ast.BoolTestType_IS_FALSE) {
			return v.at(n.BooleanTest.Arg).filters(kind == ast.BoolTestType_IS_FALSE)
		}
	case *ast.Node_ColumnRef:
		if negated {
			return v.test(semantic.Eq, false, "false")
		}
		return v.test(semantic.Eq, false, "true")
	}
	return nil, errCondition
}

// at returns a part of v.
func (v value) at(n *ast.Node) value { return value{sql: n, in: v.in} }

func (v value) logic(e *ast.BoolExpr, negated bool) ([]semantic.Filter, error) {
	if e.Boolop == ast.BoolExprType_NOT_EXPR {
		return v.at(e.Args[0]).filters(!negated)
	}
	var all []semantic.Filter
	for _, arg := range e.Args {
		filters, err := v.at(arg).filters(negated)
		if err != nil {
			return nil, err
		}
		all = append(all, filters...)
	}
	if (e.Boolop == ast.BoolExprType_AND_EXPR) != negated {
		return all, nil
	}
	// The one OR that a filter can say is a list of values of one column.
	either := semantic.Filter{Column: all[0].Column, Op: semantic.In}
	for _, f := range all {
		if len(all) != len(e.Args) || f.Column != either.Column || f.Op != semantic.Eq && f.Op != semantic.In {
			return nil, errCondition
		}
		either.Values = append(either.Values, f.Values...)
	}
	return []semantic.Filter{either}, nil
}

func (v value) comparison(e *ast.A_Expr, negated bool) ([]semantic.Filter, error) {
	name, left, right := lastName(e.Name), v.at(e.Lexpr), e.Rexpr
	if _, constantFirst := literal(e.Lexpr); constantFirst && e.Kind == ast.A_Expr_Kind_AEXPR_OP {
		name, left, right = mirrored[name], v.at(e.Rexpr), e.Lexpr
	}
	values, ok := literals(right)
	switch {
	case !ok:
	case e.Kind == ast.A_Expr_Kind_AEXPR_OP && (name == "=" || name == "<>") && right.GetAConst().GetBoolval() != nil:
		return left.filters(negated != (name == "<>") != (values[0] == "false"))
	case e.Kind == ast.A_Expr_Kind_AEXPR_OP && comparisons[name] != "":
		return left.test(comparisons[name], negated, values...)
	case e.Kind == ast.A_Expr_Kind_AEXPR_IN:
		return left.test(semantic.In, negated != (name == "<>"), values...)
	case e.Kind == ast.A_Expr_Kind_AEXPR_BETWEEN && !negated:
		from, err := left.test(semantic.Gte, false, values[0])
		if err != nil {
			return nil, err
		}
		to, err := left.test(semantic.Lte, false, values[1])
		return append(from, to...), err
	case e.Kind == ast.A_Expr_Kind_AEXPR_DISTINCT && !negated:
		filters, err := left.test(semantic.Ne, false, values...)
		return filters[:min(len(filters), 1)], err // this one keeps NULL in SQL too
	}
	return nil, errCondition
}

// literals returns a constant, or those of a list.
func literals(n *ast.Node) ([]string, bool) {
	items := n.GetList().GetItems()
	if items == nil {
		items = []*ast.Node{n}
	}
	var values []string
	for _, item := range items {
		text, ok := literal(item)
		if !ok {
			return nil, false
		}
		values = append(values, text)
	}
	return values, true
}

func (v value) test(op semantic.Op, negated bool, values ...string) ([]semantic.Filter, error) {
	f, err := v.field()
	if err != nil {
		return nil, err
	}
	if negated {
		op = opposites[op]
	}
	if f.column.Class().IsTime() && !op.TakesNone() && !f.sameDays(op, values) {
		return nil, errors.New("it compares a time other than by whole days")
	}
	if f.column.BaseType == "float4" && slices.ContainsFunc(values, func(s string) bool { return strings.Contains(s, ".") }) {
		return nil, errors.New("it compares a real with a fraction, which SQL and sb round in different ways")
	}
	filters := []semantic.Filter{{Column: f.ref, Op: op, Values: values}}
	if op == semantic.Ne || op == semantic.NotIn { // which keep NULL here, and not in SQL
		filters = append(filters, semantic.Filter{Column: f.ref, Op: semantic.NotNull})
	}
	return filters, nil
}

// sameDays reports whether a test of a time keeps the same rows in both
// systems. Here a date means its whole day; in SQL it means midnight.
func (f field) sameDays(op semantic.Op, values []string) bool {
	if coarser(f.grain, "day") != "day" {
		return false
	}
	notDate := func(s string) bool {
		_, err := time.Parse(time.DateOnly, strings.TrimSpace(s))
		return err != nil
	}
	byDay := f.grain == "day" || f.column.Class() == catalog.Date
	return !slices.ContainsFunc(values, notDate) && (byDay || op == semantic.Gte || op == semantic.Lt)
}
