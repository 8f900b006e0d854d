// Package expr holds typed expressions: what a syntax tree becomes once its names
// are known. Begin with [Binder], and with the table of functions in functions.go.
//
// An expression is a tree of [Call] nodes. Its leaves are each a [Literal], or
// whatever the stage at hand takes a name for: the model's fields, a request's
// metrics, a plan's columns. [Replace] carries a tree from one stage to the next.
// No expression changes once it is made.
package expr

import (
	"iter"
	"slices"
)

// An Expr is a [*Call], a [*Literal], or another package's leaf. A leaf must be
// comparable with ==.
type Expr interface {
	Type() Type
}

// A Call applies a function.
type Call struct {
	Func *Function
	Args []Expr
	// Distinct and Filter belong to an aggregate. Filter may be nil.
	Distinct bool
	Filter   Expr
	// Over is set on a call that runs over a window.
	Over *Over
	// Requested is set on a call that the agent wrote, and so can vary at will.
	// The others come from a definition or from the compiler.
	Requested bool

	typ Type
}

// Type implements [Expr].
func (c *Call) Type() Type { return c.typ }

// Over says which rows a window function sees.
type Over struct {
	Partition []Expr
	Order     []Order
	// Range, if set, keeps the rows that sort before the current one by at least
	// Range[1] and by at most Range[0], which is nil for no limit.
	Range *[2]Expr
}

// An Order is one key of a sort. NULLs come last in both directions.
type Order struct {
	Expr       Expr
	Descending bool
}

// Operands yields all that the call reads: its arguments, its filter and its window.
func (c *Call) Operands() iter.Seq[Expr] {
	return func(yield func(Expr) bool) {
		stopped := false
		c.mapOperands(func(e Expr) Expr {
			stopped = stopped || !yield(e)
			return e
		})
	}
}

// mapOperands returns the call with f applied to each operand: c itself, if f
// changes none.
func (c *Call) mapOperands(f func(Expr) Expr) *Call {
	mapped := *c
	changed := false
	one := func(e Expr) Expr {
		if e == nil {
			return nil
		}
		next := f(e)
		changed = changed || next != e
		return next
	}
	list := func(old []Expr) []Expr {
		list := old
		for i, e := range old {
			if next := one(e); next != e {
				list = slices.Clone(list)
				list[i] = next
			}
		}
		return list
	}
	mapped.Args, mapped.Filter = list(c.Args), one(c.Filter)
	if c.Over != nil {
		mapped.Over = &Over{Partition: list(c.Over.Partition), Range: c.Over.Range}
		for _, o := range c.Over.Order {
			mapped.Over.Order = append(mapped.Over.Order, Order{one(o.Expr), o.Descending})
		}
	}
	if !changed {
		return c
	}
	return new(mapped)
}

// Walk yields e and all the expressions beneath it, each before its operands.
// Of nil it yields nothing.
func Walk(e Expr) iter.Seq[Expr] {
	return func(yield func(Expr) bool) { walk(e, yield) }
}

func walk(e Expr, yield func(Expr) bool) bool {
	if e == nil {
		return true
	}
	if !yield(e) {
		return false
	}
	if call, ok := e.(*Call); ok {
		for operand := range call.Operands() {
			if !walk(operand, yield) {
				return false
			}
		}
	}
	return true
}

// All returns the expressions of type T in e, from left to right, each once.
func All[T interface {
	Expr
	comparable
}](e Expr) []T {
	var found []T
	for node := range Walk(e) {
		if t, ok := node.(T); ok && !slices.Contains(found, t) {
			found = append(found, t)
		}
	}
	return found
}

// Replace returns e with each leaf replaced by one of the same type.
func Replace(e Expr, replace func(leaf Expr) Expr) Expr {
	switch e := e.(type) {
	case nil:
		return nil
	case *Call:
		return e.mapOperands(func(operand Expr) Expr { return Replace(operand, replace) })
	}
	return replace(e)
}

// Same reports whether two expressions are written alike. One that the agent wrote
// is never the same as a definition's, or the SQL would tell it of a lucky guess.
func Same(a, b Expr) bool {
	if a == b {
		return true
	}
	switch a := a.(type) {
	case *Literal:
		b, ok := b.(*Literal)
		return ok && a.same(b)
	case *Call:
		b, ok := b.(*Call)
		return ok && a.Func == b.Func && a.typ == b.typ && a.Distinct == b.Distinct && a.Requested == b.Requested &&
			a.Over == b.Over && Same(a.Filter, b.Filter) && slices.EqualFunc(a.Args, b.Args, Same)
	}
	return false
}

// Holds reports whether the list has an expression that is the [Same] as e.
func Holds(list []Expr, e Expr) bool {
	return slices.ContainsFunc(list, func(item Expr) bool { return Same(item, e) })
}

// CallOf returns e if it calls the function, and otherwise nil.
func CallOf(e Expr, f *Function) *Call {
	if call, ok := e.(*Call); ok && call.Func == f {
		return call
	}
	return nil
}

// Where returns an aggregate that sees only the rows that pass the conditions.
func (c *Call) Where(conditions ...Expr) *Call {
	narrowed := *c
	narrowed.Filter = AllOf(append(Conjuncts(c.Filter), conditions...)...)
	return &narrowed
}

// OfDistinct returns an aggregate that sees each value once.
func (c *Call) OfDistinct() *Call {
	distinct := *c
	distinct.Distinct, distinct.Args = true, []Expr{Comparable(c.Args[0])}
	return &distinct
}

// OverWindow returns the call as a window function.
func (c *Call) OverWindow(over *Over) *Call {
	windowed := *c
	windowed.Over = over
	return &windowed
}

// IgnoresRepeats reports whether an aggregate is the same however often a row occurs.
func (c *Call) IgnoresRepeats() bool { return c.Distinct || c.Func.IgnoresRepeats }
