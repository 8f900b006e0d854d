package dbt

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"

	"sb/lib/index/sqlparse"
)

// parseSQL reads one expression with Postgres's grammar. No error here quotes
// the SQL, which may hold values.
func parseSQL(expression string) (*ast.Node, error) {
	sql := "SELECT (" + expression + "\n)"
	if _, err := sqlparse.Parse(sql); err != nil { // which bounds what the parser is given
		return nil, err
	}
	tree, err := oliphant.Parse(sql)
	if err != nil {
		return nil, err
	}
	s := tree.Stmts[0].Stmt.GetSelectStmt()
	if len(s.TargetList) != 1 || s.FromClause != nil || s.WhereClause != nil {
		return nil, errors.New("the SQL is not one expression")
	}
	return s.TargetList[0].GetResTarget().Val, nil
}

// identifier returns the name that n is, or "".
func identifier(n *ast.Node) string {
	if fields := n.GetColumnRef().GetFields(); len(fields) == 1 {
		return fields[0].GetString_().GetSval()
	}
	return ""
}

func lastName(names []*ast.Node) string {
	if len(names) == 0 {
		return ""
	}
	return names[len(names)-1].GetString_().GetSval()
}

// castType returns the type that n casts to, or "" if n is no cast, or one
// with a length or precision, which can change the value.
func castType(n *ast.Node) string {
	if t := n.GetTypeCast().GetTypeName(); t != nil && t.Typmods == nil && t.ArrayBounds == nil {
		return lastName(t.Names)
	}
	return ""
}

// number returns the digits of a numeric constant, or "".
func number(n *ast.Node) string {
	if i := n.GetAConst().GetIval(); i != nil {
		return strconv.Itoa(int(i.Ival))
	}
	return n.GetAConst().GetFval().GetFval()
}

func isZero(n *ast.Node) bool {
	x, err := strconv.ParseFloat(number(n), 64)
	return err == nil && x == 0
}

// orZero returns x if n is coalesce(x, 0), and otherwise nil.
func orZero(n *ast.Node) *ast.Node {
	if args := n.GetCoalesceExpr().GetArgs(); len(args) == 2 && isZero(args[1]) {
		return args[0]
	}
	return nil
}

// literal returns the text of a constant other than NULL.
func literal(n *ast.Node) (string, bool) {
	if slices.Contains([]string{"date", "timestamp", "text"}, castType(n)) {
		n = n.GetTypeCast().Arg
	}
	switch c := n.GetAConst(); {
	case c.GetSval() != nil:
		return c.GetSval().Sval, true
	case c.GetBoolval() != nil:
		return strconv.FormatBool(c.GetBoolval().Boolval), true
	}
	return number(n), number(n) != ""
}

// A term is arithmetic in the grammar of expressions and formulas.
type term struct {
	text string
	// compound is set if the text needs parentheses to be an operand.
	compound bool
	// integer is set if dbt's SQL gives it an integer type.
	integer bool
	// zero is set if coalesce(it, 0) is the term itself here.
	zero bool
}

func (t term) operand() string {
	if t.compound {
		return "(" + t.text + ")"
	}
	return t.text
}

var errArithmetic = errors.New("its expr is more than + - * / on names and numbers")

// arithmetic translates an expression, with named giving the meaning of names.
func arithmetic(n *ast.Node, named func(string) (term, error)) (term, error) {
	switch {
	case identifier(n) != "":
		return named(identifier(n))
	case number(n) != "":
		return term{text: number(n), integer: !strings.ContainsAny(number(n), ".eE")}, nil
	case castType(n) == "numeric" || castType(n) == "float8":
		t, err := arithmetic(n.GetTypeCast().Arg, named)
		t.integer = false
		return t, err
	case orZero(n) != nil:
		t, err := arithmetic(orZero(n), named)
		if err == nil && !t.zero {
			err = errors.New("its coalesce turns NULL into 0 where sb would not")
		}
		t.integer = t.integer && n.GetCoalesceExpr().Args[1].GetAConst().GetIval() != nil
		return t, err
	case n.GetAExpr().GetKind() == ast.A_Expr_Kind_AEXPR_OP:
		return operation(n.GetAExpr(), named)
	}
	return term{}, errArithmetic
}

func operation(e *ast.A_Expr, named func(string) (term, error)) (term, error) {
	op, right := lastName(e.Name), e.Rexpr
	if !slices.Contains([]string{"+", "-", "*", "/"}, op) || e.Lexpr == nil && op != "-" {
		return term{}, errArithmetic
	}
	// Division by zero is NULL here already.
	if guard := right.GetAExpr(); op == "/" && guard.GetKind() == ast.A_Expr_Kind_AEXPR_NULLIF && isZero(guard.Rexpr) {
		right = guard.Lexpr
	}
	y, err := arithmetic(right, named)
	if err != nil || e.Lexpr == nil {
		return term{text: "-" + y.operand(), compound: true, integer: y.integer}, err
	}
	x, err := arithmetic(e.Lexpr, named)
	if err == nil && op == "/" && x.integer && y.integer {
		err = errors.New("it divides integers, which Postgres rounds and sb does not; multiply by 1.0 first if the fraction is wanted")
	}
	return term{text: fmt.Sprintf("%s %s %s", x.operand(), op, y.operand()), compound: true, integer: x.integer && y.integer}, err
}
