package expr

// AllOf returns the conditions joined by AND, or nil if there are none. It passes
// over those that are nil.
func AllOf(conditions ...Expr) Expr {
	var all []Expr
	for _, c := range conditions {
		all = append(all, Conjuncts(c)...)
	}
	switch len(all) {
	case 0:
		return nil
	case 1:
		return all[0]
	}
	return And.Of(all...)
}

// Conjuncts returns the parts of a condition that AND joins. Nil has none.
func Conjuncts(condition Expr) []Expr {
	if condition == nil {
		return nil
	}
	and := CallOf(condition, And)
	if and == nil {
		return []Expr{condition}
	}
	var parts []Expr
	for _, arg := range and.Args {
		parts = append(parts, Conjuncts(arg)...)
	}
	return parts
}

// NotNull returns the condition that e is not NULL.
func NotNull(e Expr) Expr { return Not.Of(IsNull.Of(e)) }

// IsNotNull reports whether a condition is just that x is not NULL.
func IsNotNull(condition, x Expr) bool {
	not := CallOf(condition, Not)
	return not != nil && CallOf(not.Args[0], IsNull) != nil && Pins(not.Args[0], x)
}

// If returns x where the condition holds, and otherwise NULL.
func If(condition, x Expr) Expr { return newCall(Case, x.Type(), condition, x) }

// An Outcome is what is known of a value before any row is read.
type Outcome int

// The outcomes.
const (
	Varies Outcome = iota
	AlwaysNull
	AlwaysTrue
	AlwaysFalse
)

// OfNulls returns what e comes to when every column in it is NULL, as in a row that
// a left join found no match for.
func OfNulls(e Expr) Outcome {
	switch e := e.(type) {
	case *Literal:
		if e.Null {
			return AlwaysNull
		}
		return Varies
	case *Call:
		return e.ofNulls()
	case interface{ OfNulls() Outcome }:
		return e.OfNulls()
	}
	return AlwaysNull
}

func (c *Call) ofNulls() Outcome {
	var seen [AlwaysFalse + 1]int
	for _, arg := range c.Args {
		seen[OfNulls(arg)]++
	}
	varies, nulls, trues, falses := seen[Varies] > 0, seen[AlwaysNull] > 0, seen[AlwaysTrue] > 0, seen[AlwaysFalse] > 0
	switch {
	case c.Func.Kind != Scalar:
		return Varies
	case c.Func.Strict && nulls, c.Func == In && OfNulls(c.Args[0]) == AlwaysNull:
		return AlwaysNull
	case c.Func == IsDistinct && nulls && IsValue(c.Args[1]), c.Func == Or && trues:
		return AlwaysTrue
	case c.Func == And && falses:
		return AlwaysFalse
	case c.Func == Case && len(c.Args) == 2 && OfNulls(c.Args[0]) == AlwaysFalse:
		return AlwaysNull
	case varies:
		return Varies
	case c.Func == IsNull:
		return outcomeOf(nulls)
	case c.Func == Not:
		return outcomeOf(falses)
	case (c.Func == And || c.Func == Or) && nulls:
		return AlwaysNull
	case c.Func == And, c.Func == Or, c.Func == IsTrue:
		return outcomeOf(trues)
	}
	return Varies
}

// IsValue reports whether e is written out, and is not NULL.
func IsValue(e Expr) bool {
	if day := CallOf(e, WholeDay); day != nil {
		e = day.Args[0]
	}
	l, ok := e.(*Literal)
	return ok && !l.Null
}

func outcomeOf(b bool) Outcome {
	if b {
		return AlwaysTrue
	}
	return AlwaysFalse
}
