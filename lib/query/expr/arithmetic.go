package expr

import (
	"errors"
	"fmt"

	"sb/lib/catalog"
)

// arithmetic is the signature of + - * and /, which neither overflow nor truncate.
func arithmetic(op byte) func([]Expr) (Type, error) {
	return func(args []Expr) (Type, error) {
		if err := readOperands(op, args); err != nil {
			return Type{}, err
		}
		x, y := args[0].Type(), args[1].Type()
		t := arithmeticType(op, x, y)
		switch {
		case t.Class == catalog.Other:
			return t, fmt.Errorf("%c works on numbers and intervals, and + and - on times; here it has %s and %s", op, x, y)
		case x.Class == catalog.Date && y.Class.IsNumber():
			args[1], _ = asInteger(args[1])
		case t.Class.IsNumber() && x.Class.IsNumber():
			args[0] = widened(args[0], t)
		}
		if t.Class == catalog.Float || y.Class == catalog.Money { // otherwise it follows the first
			args[1] = widened(args[1], t)
		}
		if x.Class == catalog.Money && t.Class == catalog.Interval {
			args[0] = widened(args[0], t)
		}
		return t, nil
	}
}

// readOperands gives a type to an operand in single quotes, and puts a time first in a sum.
func readOperands(op byte, args []Expr) (err error) {
	if op == '+' && args[1].Type().Class.IsTime() {
		args[0], args[1] = args[1], args[0]
	}
	for i, arg := range args {
		other := args[1-i].Type()
		switch {
		case unread(arg) == nil:
		case !other.Class.IsTime() && other.Class != catalog.Interval:
			args[i], err = read(arg, Numeric)
		default:
			args[i], err = read(arg, other)
			if err != nil || op == '+' || other.Class == catalog.Interval {
				args[i], err = castLiteral(unread(arg), Interval)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func negation(args []Expr) (Type, error) {
	x := args[0].Type()
	if !x.Class.IsNumber() && x.Class != catalog.Interval {
		return Type{}, errors.New("- works on numbers and intervals, and on two times of one type")
	}
	t := arithmeticType('-', x, x)
	args[0] = widened(args[0], t)
	return t, nil
}

// maxIntegerBits is the most bits for which arithmetic is done in bigint.
const maxIntegerBits = 62

// arithmeticType returns the type of x op y, whose class is Other if there is none.
func arithmeticType(op byte, x, y Type) Type {
	adds := op == '+' || op == '-'
	numbers := x.Class.IsNumber() && y.Class.IsNumber()
	rounded := op == '/' || x.Rounded || y.Rounded
	bits := x.Bits + y.Bits
	if adds {
		bits = max(x.Bits, y.Bits) + 1
	}
	switch {
	case numbers && (x.Class == catalog.Float || y.Class == catalog.Float):
		return Type{Class: catalog.Float, Rounded: rounded}
	case x.Class == catalog.Integer && y.Class == catalog.Integer && op != '/' && bits <= maxIntegerBits:
		return Type{Class: catalog.Integer, Bits: bits}
	case numbers:
		return Type{Class: catalog.Decimal, Rounded: rounded}
	case op == '-' && x.Class == catalog.Date && y.Class == catalog.Date:
		return integer
	case adds && x.Class == catalog.Date && (y.Class == catalog.Integer || y.Class == catalog.Decimal && !y.Rounded):
		return Date
	case adds && x.Class == catalog.TimestampTZ && y.Class == catalog.Interval:
		return TimestampTZ
	case adds && x.Class.IsTime() && y.Class == catalog.Interval:
		return Timestamp
	case op == '-' && (x.Class.IsTime() && x.Class == y.Class || x.Is("time") && y.Is("time")),
		x.Class == catalog.Interval && (adds && y.Class == catalog.Interval || !adds && y.Class.IsNumber()),
		op == '*' && x.Class.IsNumber() && y.Class == catalog.Interval:
		return Interval
	}
	return Type{}
}

// widened returns an operand in the type that its operator computes in.
func widened(e Expr, result Type) Expr {
	if e.Type().Class == catalog.Money {
		e = CastTo(e, Numeric)
	}
	switch t := e.Type(); {
	case !t.Class.IsNumber():
	case result.Class == catalog.Float && (t.Class != catalog.Float || t.Is("float4")):
		return CastTo(e, Double)
	case result.Class == catalog.Decimal && t.Class == catalog.Integer:
		return CastTo(e, Numeric)
	case result.Class == catalog.Integer && t.Bits <= integer.Bits:
		return CastTo(e, Bigint)
	}
	return e
}

func remainder(args []Expr) (Type, error) {
	if x, y := args[0].Type(), args[1].Type(); x.Class == catalog.Integer && y.Class == catalog.Integer {
		return Type{Class: catalog.Integer, Bits: max(x.Bits, y.Bits)}, nil
	}
	args[0], _ = asNumeric(args[0])
	args[1], _ = asNumeric(args[1])
	return arithmeticType('+', args[0].Type(), args[1].Type()), nil
}

// rounding is the signature of a function whose result is exact, whatever went into it.
func rounding(args []Expr) (Type, error) {
	if args[0].Type().Class == catalog.Float && len(args) == 1 {
		args[0] = widened(args[0], Double)
		return Double, nil
	}
	args[0], _ = asNumeric(args[0])
	return Numeric, nil
}

// inexact is the signature of a function whose result has more digits than are worth showing.
func inexact(args []Expr) (Type, error) {
	t := arithmeticType('/', args[0].Type(), args[len(args)-1].Type())
	for i, arg := range args {
		args[i] = widened(arg, t)
	}
	return t, nil
}

func raising(args []Expr) (Type, error) {
	exponent, isConstant := NumberIn(args[1])
	exact := isConstant && exponent >= 0 && args[1].Type().Class == catalog.Integer && args[0].Type().Class == catalog.Integer
	t, err := inexact(args)
	t.Rounded = !exact
	return t, err
}

// smallestUnitFactor is the least number by which people divide a duration to change its
// unit, as 7 turns days into weeks.
const smallestUnitFactor = 7

// quotient divides. Two durations give a number.
func quotient(x, y Expr) (Expr, error) {
	if x.Type().Class == catalog.Interval && y.Type().Class == catalog.Interval {
		return Divide.Call(seconds(x), seconds(y))
	}
	n, isNumber := NumberIn(y)
	if x.Type().Class == catalog.Interval && IsConstant(y) && (!isNumber || n >= smallestUnitFactor) {
		return nil, errors.New("an interval divided by a number is a shorter interval, and not a count of hours or days. " +
			"For hours, write (b - a) / interval '1 hour', or extract(epoch from b - a) / 3600")
	}
	return Divide.Call(x, y)
}

func seconds(interval Expr) Expr { return Extract.Of(Constant(Text, "epoch"), interval) }

// WithLongQuotients gives 40 decimals to each quotient in e that goes on into a
// sum or a difference, since those can cancel its leading digits.
func WithLongQuotients(e Expr) Expr { return longQuotients(e, false) }

func longQuotients(e Expr, summed bool) Expr {
	call, ok := e.(*Call)
	if !ok || call.Func.Kind != Scalar {
		return e
	}
	summed = summed || call.Func == Add || call.Func == Subtract
	call = call.Map(func(operand Expr) Expr { return longQuotients(operand, summed) })
	if !summed || call.Func != Divide || call.typ.Class != catalog.Decimal {
		return call
	}
	long := *call
	long.Args = []Expr{Add.Of(call.Args[0], Constant(Numeric, "0e-40")), call.Args[1]}
	return &long
}
