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

// A Leaf that has this method may be the same as another, without being ==.
type Leaf interface{ Same(Expr) bool }

// MaxTerms is the most that an expression may have, with all that it names written out.
// Postgres does that too, and would take too long over more.
const MaxTerms = 5000

// Terms returns how large an expression is. A leaf that stands for more than one term says
// so by a method of this name.
func Terms(e Expr) int {
	if sized, ok := e.(interface{ Terms() int }); ok {
		return sized.Terms()
	}
	return 1
}

// A Call applies a function.
type Call struct {
	Func *Function
	Args []Expr
	// Distinct, Order and Filter belong to an aggregate. Filter may be nil.
	Distinct bool
	Order    []Order
	Filter   Expr
	// Over is set on a call that runs over a window.
	Over *Over
	// Requested is set on a call that the agent wrote, and so can vary at will.
	// The others come from a definition or from the compiler.
	Requested bool
	// Declared is set on a test that the operator wrote in an entity, a join or a metric.
	Declared bool

	typ   Type
	terms int
}

func newCall(f *Function, t Type, args ...Expr) *Call {
	return (&Call{Func: f, Args: args, typ: t}).measured()
}

// measured counts the terms of a call that is being made, and returns it.
func (c *Call) measured() *Call {
	c.terms = 1
	for _, arg := range c.Args {
		c.terms += Terms(arg)
		if CallOf(arg, WholeDay) != nil { // each end is compared with the subject
			c.terms += 2 * Terms(c.Args[0])
		}
	}
	if c.Func.Kind != Scalar {
		for operand := range c.Operands() {
			c.terms += Terms(operand)
		}
	}
	if c.Func == replace { // its text grows that much
		c.terms *= growth(c.Args[2])
	}
	return c
}

// growth returns how many times as long a text can become, when parts of it are replaced by e.
func growth(e Expr) int {
	if l, ok := e.(*Literal); ok {
		return max(1, len(l.Text)/4)
	}
	return 100
}

// Terms returns how large the call was when it was made. See [Terms].
func (c *Call) Terms() int { return c.terms }

// Type implements [Expr].
func (c *Call) Type() Type { return c.typ }

// Operands yields all that the call reads: its arguments, its filter and its window.
func (c *Call) Operands() iter.Seq[Expr] {
	return func(yield func(Expr) bool) {
		stopped := false
		c.Map(func(e Expr) Expr {
			stopped = stopped || !yield(e)
			return e
		})
	}
}

// Map returns the call with f applied to each operand: c itself, if f
// changes none.
func (c *Call) Map(f func(Expr) Expr) *Call {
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
				if &list[0] == &old[0] {
					list = slices.Clone(old)
				}
				list[i] = next
			}
		}
		return list
	}
	orders := func(old []Order) []Order {
		orders := slices.Clone(old)
		for i, o := range old {
			orders[i].Expr = one(o.Expr)
		}
		return orders
	}
	mapped.Args, mapped.Order, mapped.Filter = list(c.Args), orders(c.Order), one(c.Filter)
	if c.Over != nil {
		mapped.Over = &Over{list(c.Over.Partition), orders(c.Over.Order), c.Over.Frame}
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
		return e.Map(func(operand Expr) Expr { return Replace(operand, replace) })
	}
	return replace(e)
}

// Rewrite returns e with each expression replaced for which change returns another. It
// looks beneath those for which change returns nil.
func Rewrite(e Expr, change func(Expr) Expr) Expr {
	if e == nil {
		return nil
	}
	if changed := change(e); changed != nil {
		return changed
	}
	if call, ok := e.(*Call); ok {
		return call.Map(func(operand Expr) Expr { return Rewrite(operand, change) })
	}
	return e
}

// Same reports whether two expressions are written alike. One that the agent wrote
// is never the same as a definition's, or the SQL would tell it of a lucky guess.
func Same(a, b Expr) bool {
	if a == b {
		return true
	}
	switch a := a.(type) {
	case Leaf:
		return a.Same(b)
	case *Call:
		b, ok := b.(*Call)
		return ok && a.Func == b.Func && a.typ == b.typ && a.Distinct == b.Distinct && a.Requested == b.Requested &&
			sameOver(a.Over, b.Over) && Same(a.Filter, b.Filter) && slices.EqualFunc(a.Args, b.Args, Same) && slices.EqualFunc(a.Order, b.Order, sameOrder)
	}
	return false
}

func sameOver(a, b *Over) bool {
	return a == b || a != nil && b != nil && a.Frame == b.Frame && slices.EqualFunc(a.Partition, b.Partition, Same) && slices.EqualFunc(a.Order, b.Order, sameOrder)
}

func sameOrder(a, b Order) bool {
	return a.Descending == b.Descending && a.NullsFirst == b.NullsFirst && Same(a.Expr, b.Expr)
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
	distinct.Distinct, distinct.Args = true, append([]Expr{Comparable(c.Args[0])}, c.Args[1:]...)
	return &distinct
}

// IgnoresRepeats reports whether an aggregate is the same however often a row occurs.
func (c *Call) IgnoresRepeats() bool { return c.Distinct || c.Func.IgnoresRepeats }
