package expr

import (
	"errors"
	"fmt"

	"sb/lib/catalog"
)

// returns is the signature of a function whose result always has one type.
func returns(t Type) func([]Expr) (Type, error) {
	return func([]Expr) (Type, error) { return t, nil }
}

// like is the signature of a function whose result has the type of an argument.
func like(argument int) func([]Expr) (Type, error) {
	return func(args []Expr) (Type, error) { return args[argument].Type(), nil }
}

func equality(args []Expr) (Type, error) { return Boolean, readOperands(args, false) }
func ordering(args []Expr) (Type, error) { return Boolean, readOperands(args, true) }

// bytewise is the collation under which any text can be matched with a pattern.
var bytewise = &catalog.Collation{Schema: "pg_catalog", Name: "C"}

func textMatch(args []Expr) (Type, error) {
	switch t := args[0].Type(); {
	case !t.IsTextual():
		return Type{}, errors.New("contains and starts_with work on text only")
	case t.Class == catalog.Enum:
		args[0] = converted(args[0], Text)
	case !t.Collation.IsExact():
		args[0] = Collated(args[0], bytewise)
	}
	return Boolean, readOperands(args, false)
}

func nullTest(args []Expr) (Type, error) {
	if args[0].Type().Class == catalog.Other { // or it would look at the fields of a composite value
		args[0] = Comparable(args[0])
	}
	return Boolean, nil
}

func zoneShift(args []Expr) (Type, error) {
	if args[0].Type().Class == catalog.TimestampTZ {
		return Timestamp, nil
	}
	return TimestampTZ, nil
}

// arithmetic is the signature of + - * and /, which neither overflow nor truncate.
func arithmetic(op byte) func([]Expr) (Type, error) {
	return func(args []Expr) (Type, error) {
		t := arithmeticType(op, args[0].Type(), args[1].Type())
		if t.Class == catalog.Other {
			return t, fmt.Errorf("%c works on numbers and intervals, and - on two times of one type", op)
		}
		args[0] = widened(args[0], t)
		if t.Class == catalog.Float || args[1].Type().Class == catalog.Money { // otherwise it follows the first
			args[1] = widened(args[1], t)
		}
		return t, nil
	}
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
		return Type{Class: catalog.Integer, Bits: integer.Bits}
	case adds && x.Class == catalog.Timestamp && y.Class == catalog.Interval:
		return Timestamp
	case op == '-' && x.Class.IsTime() && x.Class == y.Class,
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

// WithLongQuotients gives 40 decimals to each quotient in e that goes on into a
// sum or a difference, since those can cancel its leading digits.
func WithLongQuotients(e Expr) Expr { return longQuotients(e, false) }

func longQuotients(e Expr, summed bool) Expr {
	call, ok := e.(*Call)
	if !ok || call.Func.Aggregate {
		return e
	}
	summed = summed || call.Func == Add || call.Func == Subtract
	call = call.mapOperands(func(operand Expr) Expr { return longQuotients(operand, summed) })
	if !summed || call.Func != Divide || call.typ.Class != catalog.Decimal {
		return call
	}
	long := *call
	long.Args = []Expr{Add.Of(call.Args[0], Constant(Numeric, "0e-40")), call.Args[1]}
	return &long
}

// ErrNoAggregate reports that an aggregate does not take values of that type.
var ErrNoAggregate = errors.New("the aggregate does not take values of that type")

// quantity prepares the argument of an aggregate that adds values up.
func quantity(args []Expr) (Type, error) {
	switch t := args[0].Type(); {
	case !t.Class.IsNumber() && t.Class != catalog.Interval:
		return Type{}, ErrNoAggregate
	case t.Is("float4"):
		args[0] = CastTo(args[0], Double) // a sum of reals keeps only seven digits
	}
	args[0] = Comparable(args[0])
	t := args[0].Type()
	return Type{Class: t.Class, Bits: t.Bits, Rounded: t.Rounded}, nil
}

func summing(args []Expr) (Type, error) {
	t, err := quantity(args)
	if t.Class == catalog.Integer {
		t.Bits += Bigint.Bits
	}
	return t, err
}

func averaging(args []Expr) (Type, error) {
	t, err := quantity(args)
	return arithmeticType('/', t, Bigint), err
}

func interpolating(args []Expr) (Type, error) {
	t, err := quantity(args)
	if t.Class.IsNumber() {
		t = Type{Class: catalog.Decimal, Rounded: true}
	}
	return t, err
}

func extreme(args []Expr) (Type, error) {
	t := args[0].Type()
	if !t.Class.IsNumber() && !t.Class.IsTime() && !t.IsTextual() && t.Class != catalog.Interval {
		return Type{}, ErrNoAggregate
	}
	args[0] = Comparable(args[0])
	return args[0].Type(), nil
}
