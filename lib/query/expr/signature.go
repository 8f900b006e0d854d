package expr

import (
	"errors"
	"fmt"
	"strings"

	"sb/lib/catalog"
)

// returns is the signature of a function whose result always has one type.
func returns(t Type) func([]Expr) (Type, error) {
	return func([]Expr) (Type, error) { return t, nil }
}

// likeFirst is the signature of a function whose result has the type of its first argument.
func likeFirst(args []Expr) (Type, error) { return args[0].Type(), nil }

// widest is the signature of a function whose result has the class of an argument.
func widest(argument int) func([]Expr) (Type, error) {
	return func(args []Expr) (Type, error) { return Type{Class: args[argument].Type().Class}, nil }
}

func equality(args []Expr) (Type, error) { return compared(args, false) }
func ordering(args []Expr) (Type, error) { return compared(args, true) }

func membership(args []Expr) (t Type, err error) {
	element := *args[1].Type().Declared
	element.Array, element.DataType = false, element.BaseType
	if args[0], err = read(args[0], TypeOf(&element)); err != nil {
		return Boolean, err
	}
	x, y := args[0].Type(), TypeOf(&element)
	common, ok := widerType(x, y)
	asIs := func(t Type) bool { e := Null(t); return Comparable(asCommonText(e, common)) == e }
	if !ok || !asIs(x) || !asIs(y) {
		return Boolean, mismatch(x, y)
	}
	return Boolean, nil
}

// bytewise is the collation under which any text can be searched.
var bytewise = &catalog.Collation{Schema: "pg_catalog", Name: "C"}

func searchable(e Expr) Expr {
	if e.Type().Collation.IsExact() {
		return e
	}
	return Collated(e, bytewise)
}

func textMatch(args []Expr) (t Type, err error) {
	args[0] = Settled(args[0])
	switch t := args[0].Type(); {
	case !t.IsTextual():
		return Type{}, errors.New("like, contains and starts_with work on text only")
	case t.Class == catalog.Enum:
		args[0] = converted(args[0], Text)
	}
	args[0] = searchable(args[0])
	pattern, ok := args[1].(*Literal)
	if ok && pattern.Given != "" && pattern.typ.Class == catalog.Text {
		args[1], err = read(pattern.unreadAgain(nil), args[0].Type())
		return Boolean, err
	}
	if args[1], err = asText(args[1]); err != nil {
		return Boolean, err
	}
	args[1] = searchable(args[1])
	return Boolean, nil
}

func likeMatch(args []Expr) (Type, error) {
	if pattern, ok := args[1].(*Literal); ok {
		if escapes := len(pattern.Text) - len(strings.TrimRight(pattern.Text, `\`)); escapes%2 == 1 {
			return Boolean, errors.New(`a pattern cannot end with \, which escapes the character after it`)
		}
		if len(pattern.Text) > MaxPattern {
			return Boolean, fmt.Errorf("a pattern has at most %d bytes", MaxPattern)
		}
	}
	return textMatch(args)
}

// caselessMatch folds the case of text that is searched bytewise, since only ASCII has a case there.
func caselessMatch(args []Expr) (t Type, err error) {
	if t := args[0].Type(); t.Class == catalog.Text && !t.Collation.IsExact() {
		if _, err := likeMatch([]Expr{args[0], args[1]}); err != nil {
			return Boolean, err
		}
		args[0], args[1] = Lower.Of(args[0]), Lower.Of(args[1])
	}
	return likeMatch(args)
}

func regexpMatch(args []Expr) (Type, error) {
	if _, err := asTextConstant(args[1]); err != nil {
		return Boolean, errors.New("a regular expression is a constant in single quotes")
	}
	return likeMatch(args)
}

func nullTest(args []Expr) (Type, error) {
	if args[0].Type().Class == catalog.Other { // or it would look at the fields of a composite value
		args[0] = Comparable(args[0])
	}
	return Boolean, nil
}

func oneOf(args []Expr) (Type, error) {
	values := make([]*Expr, len(args))
	for i := range args {
		values[i] = &args[i]
	}
	return unify(values...)
}

// choice is the signature of case, whose arguments are each condition and its result, and
// then any else.
func choice(args []Expr) (t Type, err error) {
	var results []*Expr
	for i := range args {
		if i%2 == 1 || i == len(args)-1 {
			results = append(results, &args[i])
		} else if args[i], err = AsCondition(args[i]); err != nil {
			return t, fmt.Errorf("when: %w", err)
		}
	}
	return unify(results...)
}

func neighbour(args []Expr) (Type, error) {
	if len(args) < 3 {
		args[0] = Settled(args[0])
		return args[0].Type(), nil
	}
	return unify(&args[0], &args[2])
}

func zoneShift(args []Expr) (Type, error) {
	if args[0].Type().Class == catalog.TimestampTZ {
		return Timestamp, nil
	}
	return TimestampTZ, nil
}

// ErrNoAggregate reports that an aggregate does not take values of that type.
var ErrNoAggregate = errors.New("the aggregate does not take values of that type")

// quantity prepares the argument of an aggregate that adds values up.
func quantity(args []Expr) (Type, error) {
	switch t := args[0].Type(); {
	case t.Class == catalog.Boolean:
		return Type{}, fmt.Errorf("%w: boolean. To count where it is true, write count(*) filter (where …), or cast it with ::int", ErrNoAggregate)
	case !t.Class.IsNumber() && t.Class != catalog.Interval:
		return Type{}, fmt.Errorf("%w: %s", ErrNoAggregate, t)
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
	if !t.Class.IsNumber() && !t.Class.IsTime() && !t.IsTextual() && t.Class != catalog.Interval && !t.Is("time") {
		return Type{}, fmt.Errorf("%w: %s", ErrNoAggregate, t)
	}
	return picking(args)
}

// picking is the signature of an aggregate whose result is one of the values.
func picking(args []Expr) (Type, error) {
	if t := args[0].Type(); t.Class == catalog.Array {
		return Type{}, fmt.Errorf("%w: %s", ErrNoAggregate, t)
	}
	args[0] = Comparable(Settled(args[0]))
	return args[0].Type(), nil
}
