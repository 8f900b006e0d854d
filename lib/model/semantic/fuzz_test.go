package semantic

import (
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/query/syntax"
)

// FuzzParse checks that whatever is read is within the limits, and is read the
// same again when written out.
func FuzzParse(f *testing.F) {
	for _, s := range []string{
		"a", `-"unit price" * (qty - 1.5e3) / .5`, "a - b - c / d / --e", "(revenue - prior(revenue)) / PRIOR(revenue, 1, year)",
		"trailing(users, 7, 'days') + running(total(a), year) - running(b)", "prior(a, 99999999999999999999, day)", "a; DROP TABLE t", `"é""" + 1.`,
	} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		formula, err := ParseFormula(s)
		if expr, exprErr := ParseExpression(s); exprErr == nil && !reflect.DeepEqual(expr, formula) {
			t.Fatalf("%q is %v as an expression, and %v as a formula", s, expr, formula)
		}
		if err != nil {
			if len(err.Error()) > 400 {
				t.Errorf("the error is too long: %v", err)
			}
			return
		}
		if len(slices.Collect(Names(formula))) == 0 {
			t.Errorf("%q names nothing", s)
		}
		written := write(t, formula, 0)
		if again, err := ParseFormula(written); !reflect.DeepEqual(again, formula) && len(written) <= syntax.MaxLength {
			t.Errorf("%q was written as %q, and read as %v, %v", s, written, again, err)
		}
	})
}

// write spells n with only the parentheses that an operand of that precedence needs.
func write(t *testing.T, n syntax.Node, precedence int) string {
	switch n := n.(type) {
	case *syntax.Name:
		if n.Quoted {
			return catalog.Quote(n.Parts[0])
		}
		return n.Parts[0]
	case *syntax.Literal:
		if n.IsString {
			return "'" + n.Text + "'"
		}
		if _, ok := new(big.Rat).SetString(n.Text); !ok {
			t.Errorf("%q is not a number", n.Text)
		}
		return n.Text
	}
	call := n.(*syntax.Call)
	if call.Func == syntax.Negate {
		return "-" + write(t, call.Args[0], 3)
	}
	if own := map[string]int{"+": 1, "-": 1, "*": 2, "/": 2}[call.Func]; own > 0 {
		s := write(t, call.Args[0], own) + call.Func + write(t, call.Args[1], own+1)
		if own < precedence {
			return "(" + s + ")"
		}
		return s
	}
	if w, err := ReadWindow(call); err != nil || w.N < 0 || w.N > MaxPeriods || w.Unit != "" && !slices.Contains(Grains, w.Unit) {
		t.Errorf("%+v is out of bounds: %v", w, err)
	}
	var args []string
	for _, arg := range call.Args {
		args = append(args, write(t, arg, 0))
	}
	return call.Func + "(" + strings.Join(args, ",") + ")"
}
