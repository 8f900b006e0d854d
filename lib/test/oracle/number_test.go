package oracle

import (
	"fmt"
	"math/big"
)

func calculate(x *term, op byte, y *term) *term {
	t, p := commonType(x, y), sum
	if op == '*' || op == '/' {
		p = product
	}
	if op == '/' {
		t.rounded, t.whole = true, false
	}
	return infix(x, string(op), y, p, t, func(_ calendar, args []value) value { return arithmetic(op, args[0], args[1]) })
}

func negated(x *term) *term {
	return apply("minus", "-%s", signed, primary, x.valueType, unary(func(n number) value { return arithmetic('-', integer(0), n) }), x)
}

// ofNumber returns an operation on a number.
func (w writer) ofNumber(x *term) *term {
	switch y := w.like(x); w.IntN(14) {
	case 0:
		return negated(x)
	case 1:
		return call("abs", x.valueType, unary(func(n number) value {
			n.Rat = new(big.Rat).Abs(n.Rat)
			return n
		}), x)
	case 2, 3:
		return w.rounding(x)
	case 4:
		if x.isExact() && y.isExact() {
			return w.wholeDivision(x, y)
		}
		return w.cast(x, "numeric", valueType{kind: numberKind, rounded: x.rounded}, unary(asNumeric))
	case 5:
		return w.cast(x, "float", valueType{kind: numberKind, double: true, rounded: x.rounded}, unary(func(n number) value { return n }))
	case 6:
		if x.whole {
			return w.toText(x)
		}
		small := call("least", x.valueType, extreme("min"), call("greatest", x.valueType, extreme("max"), x, numeral("-99")), numeral("99"))
		return w.cast(small, "int", wholeNumber, unary(func(n number) value { return roundTo(n, 0, x.double) }))
	default:
		op := pick[byte](w.dice, '+', '-', '*', '/')
		require(op == '+' || op == '-' || !x.isLevel && !y.isLevel, "a product of a level may add up")
		if w.chance(30) {
			x, y = y, x
		}
		return calculate(x, op, y)
	}
}

// asNumeric allows for the 15 digits that a cast keeps of a double.
func asNumeric(n number) value {
	if n.double {
		n = asShown(n).(number)
	}
	n.double = false
	return n
}

func (w writer) rounding(x *term) *term {
	t := valueType{kind: numberKind, double: x.double}
	switch w.IntN(5) {
	case 0:
		return call("floor", t, unary(func(n number) value { return floorOf(n) }), x)
	case 1:
		return call("ceil", t, unary(func(n number) value { return opposite(floorOf(opposite(n))) }), x)
	case 2:
		return call("trunc", t, unary(func(n number) value { return truncated(n) }), x)
	case 3:
		return call("round", t, unary(func(n number) value { return roundTo(n, 0, x.double) }), x)
	}
	digits := pick(w.dice, 2, 1, 0, -1)
	return enclosed("round to digits", fmt.Sprintf("round(%%s, %d)", digits), numeric, unary(func(n number) value {
		return roundTo(asNumeric(n).(number), digits, false)
	}), x)
}

func (w writer) wholeDivision(x, y *term) *term {
	div := strict(func(_ calendar, args []value) value {
		if b := args[1].(number); compare(b, integer(0)) != 0 {
			a := args[0].(number)
			return truncated(number{Rat: new(big.Rat).Quo(a.Rat, b.Rat), slack: (a.slack + b.slack*a.size()/b.size()) / b.size()})
		}
		return nil
	})
	if w.chance(40) {
		return call("div", numeric, div, x, y)
	}
	return infix(x, "%", y, product, commonType(x, y), func(c calendar, args []value) value {
		return arithmetic('-', args[0], arithmetic('*', args[1], div(c, args)))
	})
}

func opposite(n number) number {
	n.Rat = new(big.Rat).Neg(n.Rat)
	return n
}

func floorOf(n number) number {
	floor := number{Rat: new(big.Rat).SetInt(new(big.Int).Div(n.Num(), n.Denom()))}
	compare(n, floor) // which panics if rounding could put it on the other side
	compare(n, arithmetic('+', floor, integer(1)))
	return floor
}

func truncated(n number) number {
	if n.Sign() < 0 {
		return opposite(floorOf(opposite(n)))
	}
	return floorOf(n)
}

// roundTo rounds a half away from zero or, as a double is rounded, to even.
func roundTo(n number, digits int, toEven bool) number {
	if n.Sign() < 0 {
		return opposite(roundTo(opposite(n), digits, toEven))
	}
	n.double = false
	raised := arithmetic('+', arithmetic('*', n, parseNumber(fmt.Sprint("1e", digits))), parseNumber("0.5")).(number)
	rounded := floorOf(raised)
	if toEven && raised.IsInt() && rounded.Num().Bit(0) == 1 {
		rounded = arithmetic('-', rounded, integer(1)).(number)
	}
	return arithmetic('*', rounded, parseNumber(fmt.Sprint("1e", -digits))).(number)
}
