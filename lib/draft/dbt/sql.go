package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sb/lib/query/syntax"
)

// parseSQL reads one expression. No error here quotes the SQL, which may hold values.
func parseSQL(expression string) (syntax.Node, error) {
	n, err := syntax.ParseSQL(expression)
	if err != nil || hasClause(n) {
		return nil, errors.New("its SQL is not one expression that sb can read")
	}
	return n, nil
}

// hasClause reports whether a call in n has a filter, an order or a window.
func hasClause(n syntax.Node) bool {
	for node := range syntax.Walk(n) {
		if call, ok := node.(*syntax.Call); ok && len(call.Operands()) > len(call.Args) || ok && call.Over != nil {
			return true
		}
	}
	return false
}

// identifier returns the name that n is, or "".
func identifier(n syntax.Node) string {
	if syntax.Keyword(n) != "" {
		return ""
	}
	return syntax.Word(n)
}

// castOf returns what n casts to one of the types. It returns nil if n is no such cast,
// or one with a length or precision, which can change the value.
func castOf(n syntax.Node, types ...string) syntax.Node {
	if cast, ok := n.(*syntax.Cast); ok && cast.Modifiers == nil && slices.Contains(types, cast.Type) {
		return cast.X
	}
	return nil
}

// number returns the digits of a numeric constant, with its sign, or "".
func number(n syntax.Node) string {
	sign := ""
	if negated := syntax.ArgsOf(n, syntax.Negate); negated != nil {
		sign, n = "-", negated[0]
	}
	if l, ok := n.(*syntax.Literal); ok && !l.IsString {
		return sign + l.Text
	}
	return ""
}

func isInteger(number string) bool { return !strings.ContainsAny(number, ".eE") }

func isZero(n syntax.Node) bool {
	x, err := strconv.ParseFloat(number(n), 64)
	return err == nil && x == 0
}

// besideZero returns x if n is function(x, 0), and otherwise nil.
func besideZero(n syntax.Node, function string) syntax.Node {
	if args := syntax.ArgsOf(n, function); len(args) == 2 && isZero(args[1]) {
		return args[0]
	}
	return nil
}

// literal returns the text of a constant other than NULL.
func literal(n syntax.Node) (string, bool) {
	n = cmp.Or(castOf(n, "date", "timestamp", "text"), n)
	if l, ok := n.(*syntax.Literal); ok {
		return l.Text, true
	}
	text := cmp.Or(number(n), syntax.Keyword(n))
	return text, number(n) != "" || text == "true" || text == "false"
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
func arithmetic(n syntax.Node, named func(string) (term, error)) (term, error) {
	call, isCall := n.(*syntax.Call)
	switch widened, coalesced := castOf(n, "numeric", "float8"), besideZero(n, "coalesce"); {
	case identifier(n) != "":
		return named(identifier(n))
	case number(n) != "":
		return term{text: number(n), integer: isInteger(number(n))}, nil
	case widened != nil:
		t, err := arithmetic(widened, named)
		t.integer = false
		return t, err
	case coalesced != nil:
		t, err := arithmetic(coalesced, named)
		if err == nil && !t.zero {
			err = errors.New("its coalesce turns NULL into 0 where sb would not")
		}
		t.integer = t.integer && isInteger(number(call.Args[1]))
		return t, err
	case isCall && slices.Contains([]string{"+", "-", "*", "/", syntax.Negate}, call.Func):
		return operation(call, named)
	}
	return term{}, errArithmetic
}

func operation(call *syntax.Call, named func(string) (term, error)) (term, error) {
	x, err := arithmetic(call.Args[0], named)
	if err != nil || call.Func == syntax.Negate {
		return term{text: "-" + x.operand(), compound: true, integer: x.integer}, err
	}
	right := call.Args[1]
	if call.Func == "/" { // division by zero is NULL here already
		right = cmp.Or(besideZero(right, "nullif"), right)
	}
	y, err := arithmetic(right, named)
	if err == nil && call.Func == "/" && x.integer && y.integer {
		err = errors.New("it divides integers, which Postgres rounds and sb does not; multiply by 1.0 first if the fraction is wanted")
	}
	return term{text: fmt.Sprintf("%s %s %s", x.operand(), call.Func, y.operand()), compound: true, integer: x.integer && y.integer}, err
}
