package expr

import (
	"cmp"
	"slices"

	"sb/lib/catalog"
)

// Facts are what the operator has said of a quantity. They follow it through expressions.
type Facts struct {
	Unit string
	// Splits are the values, such as a currency, across which it does not add up.
	Splits []Expr
	// NotAdditive is the column that makes its plain sum meaningless, or nil.
	NotAdditive Expr
	// MayBeRate is set if that column may be a price or a rate, which adds up once it is
	// multiplied by a quantity. IsQuantity is set on what can be that quantity.
	MayBeRate, IsQuantity bool
}

// A Described leaf has facts.
type Described interface{ Facts() Facts }

// Keeping is how much of the facts of a function's arguments holds for its result.
type Keeping int

// The kinds of keeping. The result of an aggregate is a new quantity, which adds up.
const (
	KeepsAllButUnit Keeping = iota
	KeepsUnit               // and all the rest, if the arguments agree on it
	KeepsAll                // of its first argument
	KeepsNothing
)

// FactsOf returns what is known of an expression's values.
func FactsOf(e Expr) Facts {
	if leaf, ok := e.(Described); ok {
		return leaf.Facts()
	}
	call, ok := e.(*Call)
	if !ok || call.Func.Keeps == KeepsNothing || len(call.Args) == 0 || call.typ.Class == catalog.Boolean {
		return Facts{}
	}
	if call.Func.Keeps == KeepsAll {
		return FactsOf(call.Args[0])
	}
	var all Facts
	parts, agree := make([]Facts, len(call.Args)), call.Func.Keeps == KeepsUnit
	for i, arg := range call.Args {
		f := FactsOf(arg)
		if call.Func == Divide && i == 1 {
			f.NotAdditive = nil
		}
		agree = agree && (f.Unit == "" || all.Unit == "" || f.Unit == all.Unit)
		all, parts[i] = all.with(f), f
	}
	weighs := func(rate, quantity Facts) bool {
		return rate.MayBeRate && quantity.IsQuantity && quantity.NotAdditive == nil
	}
	if call.Func.IsAggregate() || call.Func == Multiply && (weighs(parts[0], parts[1]) || weighs(parts[1], parts[0])) {
		all.NotAdditive = nil
	}
	if !agree {
		all.Unit = ""
	}
	return all
}

func (f Facts) with(g Facts) Facts {
	if f.NotAdditive == nil || g.NotAdditive != nil && !g.MayBeRate {
		f.NotAdditive, f.MayBeRate = g.NotAdditive, g.MayBeRate
	}
	f.Unit, f.IsQuantity, f.Splits = cmp.Or(f.Unit, g.Unit), f.IsQuantity || g.IsQuantity, Union(f.Splits, g.Splits...)
	return f
}

// Union returns a list with those of the expressions that it does not hold yet.
func Union(list []Expr, more ...Expr) []Expr {
	for _, e := range more {
		if !Holds(list, e) {
			list = append(slices.Clip(list), e)
		}
	}
	return list
}

// Pins reports whether all rows that pass a condition have one value of x.
func Pins(condition, x Expr) bool {
	return slices.ContainsFunc(Conjuncts(condition), func(part Expr) bool {
		test, ok := part.(*Call)
		return ok && len(test.Args) > 0 && Same(Unwrapped(test.Args[0]), Unwrapped(x)) &&
			(test.Func == IsNull || (test.Func == Equal || test.Func == In) && len(test.Args) == 2 && IsConstant(test.Args[1]) && CallOf(test.Args[1], WholeDay) == nil)
	})
}

// KeptApart returns e with each window partitioned by the splits of what it reads, so that none
// mixes euros with yen, and by the further values. It passes over a split that the window's
// filter pins, or that where does, which may be nil.
func KeptApart(e, where Expr, further ...Expr) Expr {
	call, ok := e.(*Call)
	if !ok {
		return e
	}
	call = call.Map(func(operand Expr) Expr { return KeptApart(operand, where, further...) })
	if call.Over == nil {
		return call
	}
	over := *call.Over
	for _, split := range slices.Concat(FactsOf(call).Splits, further) {
		if !Pins(AllOf(call.Filter, where), split) {
			over.Partition = Union(over.Partition, Comparable(split))
		}
	}
	return call.OverWindow(&over)
}
