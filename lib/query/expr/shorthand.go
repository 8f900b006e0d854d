package expr

import (
	"cmp"
	"errors"
	"slices"

	"sb/lib/catalog"
)

// This file writes out the conditions and the text functions that are shorthand for others.

// flipped gives each comparison with its operands exchanged.
var flipped = map[*Function]*Function{
	Equal: Equal, IsDistinct: IsDistinct, Less: Greater, Greater: Less, LessOrEqual: GreaterOrEqual, GreaterOrEqual: LessOrEqual,
}

// IsComparison reports whether the function sets a value against others of its type.
func (f *Function) IsComparison() bool { return flipped[f] != nil || f == In }

// Compare applies a comparison. A constant goes on the right, where a date that is set
// against a timestamp stands for its whole day.
func (c Clock) Compare(f *Function, args ...Expr) (Expr, error) {
	args = slices.Clone(args)
	if len(args) == 2 && f != In && IsConstant(args[0]) && !IsConstant(args[1]) {
		f, args[0], args[1] = flipped[f], args[1], args[0]
	}
	if subject := args[0].Type(); subject.Class == catalog.Timestamp || subject.Class == catalog.TimestampTZ {
		for i, arg := range args {
			if arg.Type().Class == catalog.Date && IsConstant(arg) {
				args[i] = c.wholeDay(arg, subject.Class)
			}
		}
	}
	return f.Call(c.align(args)...)
}

func notEqual(c Clock, args []Expr) (Expr, error) {
	equal, err := c.Compare(Equal, args...)
	if err != nil {
		return nil, err
	}
	return Not.Of(equal), nil
}

func between(c Clock, args []Expr) (Expr, error) {
	low, lowErr := c.Compare(GreaterOrEqual, args[0], args[1])
	high, highErr := c.Compare(LessOrEqual, args[0], args[2])
	if lowErr != nil || highErr != nil {
		return nil, cmp.Or(lowErr, highErr)
	}
	return And.Of(low, high), nil
}

func isFalse(_ Clock, args []Expr) (Expr, error) { return IsTrue.Of(Not.Of(args[0])), nil }

func caseOf(c Clock, args []Expr) (e Expr, err error) {
	subject, args := args[0], args[1:]
	for i := 0; i+1 < len(args); i += 2 {
		if args[i], err = c.Compare(Equal, subject, args[i]); err != nil {
			return nil, err
		}
	}
	return Case.Call(c.align(args)...)
}

func nullIf(c Clock, args []Expr) (Expr, error) {
	equal, err := c.Compare(Equal, args...)
	if err != nil {
		return nil, err
	}
	x := Comparable(Settled(args[0]))
	return newCall(Case, x.Type(), equal, Null(x.Type()), x), nil
}

func joinTexts(c Clock, args []Expr) (e Expr, err error) {
	isList := func(e Expr) bool { return e.Type().Class == catalog.Array || e.Type().Class == catalog.JSON }
	if !args[0].Type().IsTextual() && !args[1].Type().IsTextual() || slices.ContainsFunc(args, isList) {
		return nil, errors.New("|| joins texts; cast a value with ::text")
	}
	for i, arg := range args {
		if !arg.Type().IsTextual() {
			args[i] = c.asText(arg)
		}
	}
	return Append.Call(args...)
}

// maxArguments is the most that Postgres lets a function take.
const maxArguments = 100

func concatenate(c Clock, args []Expr) (Expr, error) {
	if len(args) > maxArguments {
		return nil, errors.New("concat takes at most 100 values")
	}
	for i, arg := range args {
		if arg.Type().Class == catalog.TimestampTZ {
			args[i] = c.asText(arg)
		}
	}
	return concat.Call(args...)
}

func position(c Clock, args []Expr) (Expr, error) {
	return searching(strpos)(c, []Expr{args[1], args[0]})
}

// searching applies a function that looks for one text in another, which Postgres cannot do
// under a nondeterministic collation.
func searching(f *Function) func(Clock, []Expr) (Expr, error) {
	return func(_ Clock, args []Expr) (Expr, error) {
		own := args[0].Type().Collation
		for i, arg := range args {
			args[i] = searchable(arg)
		}
		call := f.Of(args...)
		if call.typ.Class == catalog.Text && !call.typ.Collation.Is(own) && own != nil {
			return Collated(call, own), nil
		}
		return call, nil
	}
}
