package oracle

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"
)

// A value is nil for NULL, or a number, string, caseless, padded, label, bool or time.Time. A
// date or zoneless timestamp is held as if its clock were UTC's.
type value any

// A label is a value of the enum, which does not sort as its text does.
type label int

var labels = []string{"open", "closed", "Won't fix", "archived"}

// A number is exact. Postgres's own may differ from it by slack, once a
// division or a double has had a part in it.
type number struct {
	*big.Rat
	slack float64
	// double is whether Postgres holds it in floating point, and rounded
	// whether an answer may cut it to 15 digits.
	double, rounded bool
}

// undecided is the panic of a case that has more than one right answer.
type undecided string

func parseNumber(s string) number {
	r, ok := new(big.Rat).SetString(s)
	if !ok {
		panic("not a number: " + s)
	}
	return number{Rat: r}
}

func integer(n int) number { return number{Rat: big.NewRat(int64(n), 1)} }

func (n number) size() float64 {
	f, _ := n.Float64()
	return math.Abs(f)
}

// blurred adds the error of one inexact step, unless both doubles and Postgres's
// quotients hold the number as it is.
func (n number) blurred() number {
	d := n.Denom()
	if n.Num().BitLen() > 40 || d.BitLen() > 8 || d.TrailingZeroBits() != uint(d.BitLen()-1) {
		n.slack += n.size() * 1e-15
	}
	return n
}

func (n number) asDouble() number {
	n.double, n.rounded = true, true
	return n.blurred()
}

// arithmetic is SQL's, except that nothing overflows and x / 0 is NULL.
func arithmetic(op byte, a, b value) value {
	if a == nil || b == nil {
		return nil
	}
	x, y := a.(number), b.(number)
	if x.double || y.double {
		x, y = x.asDouble(), y.asDouble()
	}
	z := number{new(big.Rat), x.slack + y.slack, x.double, x.rounded || y.rounded || op == '/'}
	switch op {
	case '+':
		z.Add(x.Rat, y.Rat)
	case '-':
		z.Sub(x.Rat, y.Rat)
	case '*':
		z.Mul(x.Rat, y.Rat)
		z.slack = x.slack*y.size() + y.slack*x.size() + x.slack*y.slack
	case '/':
		if compare(y, integer(0)) == 0 {
			return nil
		}
		z.Quo(x.Rat, y.Rat)
		z.slack = (x.slack + y.slack*z.size()) / (y.size() - y.slack)
	}
	if z.double || op == '/' {
		return z.blurred()
	}
	return z
}

// asShown allows for the digits that an answer leaves out, and that a filter on it ignores.
func asShown(v value) value {
	if n, ok := v.(number); ok && n.rounded && n.blurred().slack > 0 {
		n.slack += n.size() * 1e-14
		return n
	}
	return v
}

func distance(x, y number) float64 { return number{Rat: new(big.Rat).Sub(x.Rat, y.Rat)}.size() }

// compare orders two values of one type, neither of them NULL.
func compare(a, b value) int {
	switch a := a.(type) {
	case number:
		b := b.(number)
		if slack := a.slack + b.slack; slack > 0 && distance(a, b) <= 2*slack {
			panic(undecided("rounding decides a comparison"))
		}
		return a.Cmp(b.Rat)
	case string:
		return strings.Compare(a, b.(string))
	case caseless:
		return a.compare(b.(caseless))
	case padded:
		return strings.Compare(textOf(a), textOf(b))
	case label:
		return cmp.Compare(a, b.(label))
	case time.Time:
		return a.Compare(b.(time.Time))
	}
	return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) // false, then true
}

// order is like compare, with NULL last in either direction.
func order(a, b value, descending bool) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	case descending:
		return compare(b, a)
	}
	return compare(a, b)
}

// fingerprint is the same for lists that GROUP BY would put together.
func fingerprint(values ...value) string {
	var b strings.Builder
	for _, v := range values {
		switch held := v.(type) {
		case caseless:
			v = held.folded()
		case number:
			if held.slack > 0 {
				panic(undecided("rounding decides a group"))
			}
		}
		fmt.Fprintf(&b, "%T %v|", v, v)
	}
	return b.String()
}
