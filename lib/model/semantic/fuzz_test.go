package semantic

import (
	"fmt"
	"math/big"
	"slices"
	"testing"

	"sb/lib/catalog"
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
		if expr, exprErr := ParseExpression(s); exprErr == nil && expr != formula {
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
		if again, err := ParseFormula(written); again != formula && len(written) <= MaxExprLength {
			t.Errorf("%q was written as %q, and read as %v, %v", s, written, again, err)
		}
	})
}

// write spells e with only the parentheses that an operand of that precedence needs.
func write(t *testing.T, e Expr, precedence int) string {
	switch e := e.(type) {
	case Name:
		return catalog.Quote(string(e))
	case Number:
		if _, ok := new(big.Rat).SetString(string(e)); !ok {
			t.Errorf("%q is not a number", e)
		}
		return string(e)
	case Negation:
		return "-" + write(t, e.X, 3)
	case Binary:
		own := map[byte]int{'+': 1, '-': 1, '*': 2, '/': 2}[e.Op]
		s := fmt.Sprintf("%s%c%s", write(t, e.X, own), e.Op, write(t, e.Y, own+1))
		if own < precedence {
			return "(" + s + ")"
		}
		return s
	}
	call := e.(Call)
	s := string(call.Func) + "(" + write(t, call.X, 0)
	if call.N != 0 {
		s += fmt.Sprint(",", call.N)
	}
	if call.Unit != "" {
		s += "," + string(call.Unit)
	}
	if call.N < 0 || call.N > MaxPeriods || call.Unit != "" && !slices.Contains(Grains, call.Unit) {
		t.Errorf("%+v is out of bounds", call)
	}
	return s + ")"
}
