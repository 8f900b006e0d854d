package expr

import (
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/query/syntax"
)

// A Function is a function or an operator. The SQL calls no others than those below.
type Function struct {
	// Name is its name in the syntax tree. It is also its name in SQL, unless the
	// printer has a form for it.
	Name string
	// Tells is what its result gives away of its arguments, for the policy.
	Tells Telling
	// Strict is set if it is NULL when an argument is.
	Strict bool
	// Aggregate is set if it folds many rows into one value, and IgnoresRepeats if
	// it does not matter how often a row occurs.
	Aggregate, IgnoresRepeats bool

	// signature checks the arguments, casts those that need it in place, and
	// returns the type of the result.
	signature func(args []Expr) (Type, error)
}

// Telling is what the result of a function gives away of its arguments.
type Telling int

// The kinds of telling.
const (
	TellsValue      Telling = iota // as much as the result itself shows
	TellsCount                     // how many are not NULL, or are distinct
	TellsSum                       // their sum or their average
	TellsOne                       // the value of one row
	TellsPresence                  // whether it is NULL
	TellsEquality                  // whether it is one given value
	TellsMembership                // whether it is among some values, or is not
	TellsOrder                     // where it lies in a range, or what part of it is
	TellsTruth                     // whether a condition holds
)

// The functions that a syntax tree can name.
var (
	Add      = named(Function{Name: "+", Strict: true, signature: arithmetic('+')})
	Subtract = named(Function{Name: "-", Strict: true, signature: arithmetic('-')})
	Multiply = named(Function{Name: "*", Strict: true, signature: arithmetic('*')})
	Divide   = named(Function{Name: "/", Strict: true, signature: arithmetic('/')})
	Negate   = named(Function{Name: syntax.Negate, Strict: true, signature: negation})

	Equal          = named(Function{Name: "=", Tells: TellsEquality, Strict: true, signature: equality})
	In             = named(Function{Name: syntax.In, Tells: TellsMembership, Strict: true, signature: equality})
	IsDistinct     = named(Function{Name: syntax.IsDistinct, Tells: TellsMembership, signature: equality})
	Less           = named(Function{Name: "<", Tells: TellsOrder, Strict: true, signature: ordering})
	LessOrEqual    = named(Function{Name: "<=", Tells: TellsOrder, Strict: true, signature: ordering})
	Greater        = named(Function{Name: ">", Tells: TellsOrder, Strict: true, signature: ordering})
	GreaterOrEqual = named(Function{Name: ">=", Tells: TellsOrder, Strict: true, signature: ordering})
	Contains       = named(Function{Name: "contains", Tells: TellsOrder, Strict: true, signature: textMatch})
	StartsWith     = named(Function{Name: "starts_with", Tells: TellsOrder, Strict: true, signature: textMatch})
	IsNull         = named(Function{Name: syntax.IsNull, Tells: TellsPresence, signature: nullTest})

	And    = named(Function{Name: syntax.And, Tells: TellsTruth, signature: returns(Boolean)})
	Or     = named(Function{Name: syntax.Or, Tells: TellsTruth, signature: returns(Boolean)})
	Not    = named(Function{Name: syntax.Not, Tells: TellsTruth, Strict: true, signature: returns(Boolean)})
	IsTrue = named(Function{Name: syntax.IsTrue, Tells: TellsTruth, signature: returns(Boolean)})

	Count      = named(Function{Name: "count", Tells: TellsCount, Aggregate: true, signature: returns(Bigint)})
	Sum        = named(Function{Name: "sum", Tells: TellsSum, Aggregate: true, signature: summing})
	Avg        = named(Function{Name: "avg", Tells: TellsSum, Aggregate: true, signature: averaging})
	Min        = named(Function{Name: "min", Tells: TellsOne, Aggregate: true, IgnoresRepeats: true, signature: extreme})
	Max        = named(Function{Name: "max", Tells: TellsOne, Aggregate: true, IgnoresRepeats: true, signature: extreme})
	Median     = named(Function{Name: "median", Tells: TellsOne, Aggregate: true, signature: interpolating})
	Percentile = named(Function{Name: "percentile", Tells: TellsOne, Aggregate: true, signature: interpolating})
)

// The functions that only the compiler calls.
var (
	Cast    = &Function{Name: "cast", Strict: true}    // see [CastTo]
	Convert = &Function{Name: "convert", Strict: true} // a cast that keeps distinct values distinct
	Collate = &Function{Name: "collate", Strict: true} // see [Collated]

	Case     = &Function{Name: syntax.Case, signature: like(1)}
	Coalesce = &Function{Name: "coalesce", signature: like(0)}
	Least    = &Function{Name: "least", signature: like(0)}
	Greatest = &Function{Name: "greatest", signature: like(0)}
	Row      = &Function{Name: "row", signature: returns(Type{})}
	// Assert is true, or ends the query. See [Assertion].
	Assert = &Function{Name: "assert", signature: returns(Boolean)}

	Length  = &Function{Name: "length", Strict: true, signature: returns(integer)}
	Lower   = &Function{Name: "lower", Strict: true, signature: like(0)}
	Matches = &Function{Name: "~", Tells: TellsOrder, Strict: true, signature: textMatch}

	DateTrunc  = &Function{Name: "date_trunc", Strict: true, signature: like(1)}
	DateBin    = &Function{Name: "date_bin", Strict: true, signature: like(1)}
	AtTimeZone = &Function{Name: "at time zone", Strict: true, signature: zoneShift}
	IsFinite   = &Function{Name: "isfinite", Tells: TellsOrder, Strict: true, signature: returns(Boolean)}

	BoolOr  = &Function{Name: "bool_or", Tells: TellsTruth, Aggregate: true, IgnoresRepeats: true, signature: returns(Boolean)}
	AnyRows = &Function{Name: "any rows", Tells: TellsCount, Aggregate: true, IgnoresRepeats: true, signature: returns(Boolean)}
	Lead    = &Function{Name: "lead", signature: like(0)}
)

var byName = map[string]*Function{}

func named(f Function) *Function {
	byName[f.Name] = &f
	return &f
}

// Call applies the function, or says why it does not take those arguments. Its
// error never repeats a value, which may be personal.
func (f *Function) Call(args ...Expr) (*Call, error) {
	args = slices.Clone(args)
	t, err := f.signature(args)
	if err != nil {
		return nil, err
	}
	return &Call{Func: f, Args: args, typ: t}, nil
}

// Of is like [Function.Call], for arguments that are known to fit.
func (f *Function) Of(args ...Expr) *Call {
	call, err := f.Call(args...)
	if err != nil {
		panic(fmt.Errorf("%s: %w", f.Name, err))
	}
	return call
}

// Assertion returns a condition that ends the query unless holds is true or NULL.
// The error carries the name. The witness must not be a constant, or Postgres
// would raise the error while it plans.
func Assertion(name string, holds, witness Expr) Expr {
	return Assert.Of(holds, Constant(Text, name), witness)
}

// OfNoRows returns what an aggregate is taken to be where there are no rows: 0
// for a count or a sum, and otherwise nil.
func (c *Call) OfNoRows() Expr {
	switch {
	case c.Func != Count && c.Func != Sum:
		return nil
	case c.typ.Class == catalog.Interval:
		return Constant(Interval, "0")
	}
	return Int(0)
}
