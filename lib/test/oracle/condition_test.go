package oracle

import (
	"cmp"
	"slices"
	"strings"
)

// condition returns a test, an exists, or a few of those joined.
func (w writer) condition() *term {
	var c *term
	if w.start != nil && w.nesting < 2 && w.chance(22) {
		c = w.deeper().exists()
	} else {
		c = w.test(w.term())
	}
	if w.nesting < 2 && w.chance(25) {
		return w.deeper().ofCondition(c)
	}
	return c
}

// maybeCondition returns one by that chance, and otherwise nil. Many let most rows through, or too
// many answers would have none.
func (w writer) maybeCondition(percent int) *term {
	switch {
	case !w.chance(percent):
		return nil
	case w.chance(35):
		return isTrue(w.condition(), true, true)
	}
	return w.condition()
}

func (w writer) ofCondition(x *term) *term {
	switch w.IntN(9) {
	case 0, 1:
		return connect(x, "and", w.condition())
	case 2, 3, 4:
		return connect(x, "or", w.condition())
	case 5:
		return not(x)
	case 6:
		return isTrue(x, w.chance(50), w.chance(50))
	}
	digit := w.cast(x, "int", wholeNumber, unary(func(b bool) value { return integer(ifElse(b, 1, 0)) }))
	return w.test(digit)
}

// isTrue returns x is true, is false, is not true or is not false.
func isTrue(x *term, want, negated bool) *term {
	words := "is " + ifElse(negated, "not ", "") + spell(want, boolKind)
	return apply("is true or false", "%s "+words, isTest, comparison, boolean, func(_ calendar, args []value) value { return (args[0] == want) != negated }, x)
}

func not(x *term) *term {
	return apply("not", "not %s", negation, negation, boolean, unary(func(b bool) value { return !b }), x)
}

// connect joins two conditions by and, or by or.
func connect(x *term, op string, y *term) *term {
	p := ifElse(op == "and", conjunction, disjunction)
	return infix(x, op, y, p, boolean, func(_ calendar, args []value) value { return settledBy(op == "or", args...) })
}

// settledBy is the logic of three values: it is the decisive one if any is that, and else NULL if any is.
func settledBy(decisive bool, truths ...value) value {
	switch {
	case slices.Contains(truths, value(decisive)):
		return decisive
	case slices.Contains(truths, nil):
		return nil
	}
	return !decisive
}

// comparisons gives the outcomes of compare for which each holds.
var comparisons = map[string][]int{"=": {0}, "<>": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}

// compared returns the function x op y. A constant date against a timestamp is its whole day.
func compared(x *term, op string, y *term) function {
	return strict(func(c calendar, args []value) value {
		if o, ok := y.meaning.(operand); ok && o.wholeDay {
			return slices.Contains(comparisons[op], o.against(args[0], x.kind, c.zone))
		}
		common := commonType(x, y)
		args = c.aligned([]*term{x, y}, args)
		return slices.Contains(comparisons[op], compare(asShown(common.hold(args[0])), asShown(common.hold(args[1]))))
	})
}

// test returns a condition on x.
func (w writer) test(x *term) *term {
	op := pick(w.dice, "=", "<>", "<>", "<", "<=", ">", ">=")
	switch y := w.comparand(x); w.IntN(14) {
	case 0:
		return apply("is null", "%s is null", isTest, symbolic, boolean, func(_ calendar, args []value) value { return args[0] == nil }, x)
	case 1:
		return apply("is not null", "%s is not null", isTest, symbolic, boolean, func(_ calendar, args []value) value { return args[0] != nil }, x)
	case 2, 3:
		return w.membership(x)
	case 4:
		high := w.comparand(x)
		if order(y.meaning.(operand).value, high.meaning.(operand).value, false) > 0 {
			y, high = high, y
		}
		return apply("between", "%s between %s and %s", worded, symbolic, boolean, func(c calendar, args []value) value {
			return settledBy(false, compared(x, ">=", y)(c, args[:2]), compared(x, "<=", high)(c, []value{args[0], args[2]}))
		}, x, y, high)
	case 5, 6:
		if w.chance(50) {
			x, y = w.pair(x)
		}
		negated := w.chance(25)
		return infix(x, "is "+ifElse(negated, "not ", "")+"distinct from", y, isTest, boolean, func(c calendar, args []value) value {
			return (compared(x, "=", y)(c, args) == true || args[0] == nil && args[1] == nil) == negated
		})
	case 7, 8:
		x, y = w.pair(x)
		return infix(x, op, y, comparison, boolean, compared(x, op, y))
	case 9:
		flipped := strings.NewReplacer("<>", "<>", "<", ">", ">", "<").Replace(op)
		return infix(y, flipped, x, comparison, boolean, func(c calendar, args []value) value { return compared(x, op, y)(c, []value{args[1], args[0]}) })
	default:
		if x.kind == textKind && w.chance(70) {
			return w.matching(x)
		}
		if x.kind == boolKind && w.chance(70) {
			return x
		}
		return infix(x, op, y, comparison, boolean, compared(x, op, y))
	}
}

// pair returns x and another term that can be set beside it. Two times need not be of one kind.
func (w writer) pair(x *term) (*term, *term) {
	x = w.unpadded(x)
	if x.kind.isTime() {
		if y := w.find(func(t *term) bool { return t.kind.isTime() }); y != nil {
			return x, y
		}
	}
	return x, w.like(x)
}

func (w writer) membership(x *term) *term {
	terms := []*term{x}
	for range 1 + w.IntN(3) {
		terms = append(terms, w.comparand(x))
	}
	if w.chance(8) {
		terms = append(terms, literal(operand{text: "null"}, boolean))
		terms[len(terms)-1].valueType = x.valueType
	}
	op := pick(w.dice, "in", "not in")
	return apply(op, "%s "+op+" ("+strings.Repeat(", %s", len(terms)-1)[2:]+")", worded, symbolic, boolean, func(c calendar, args []value) value {
		var equalities []value
		for i := 1; i < len(args); i++ {
			equalities = append(equalities, compared(x, "=", terms[i])(c, []value{args[0], args[i]}))
		}
		if found := settledBy(true, equalities...); found != nil {
			return found == (op == "in")
		}
		return nil
	}, terms...)
}

// choice returns a term that is one of x and some others.
func (w writer) choice(x *term) *term {
	x, y := w.pair(x)
	t := commonType(x, y)
	oneOf := func(f function) function {
		return func(c calendar, args []value) value { return f(c, each(c.aligned([]*term{x, y}, args), t.hold)) }
	}
	switch w.IntN(8) {
	case 0, 1:
		return call("coalesce", t, oneOf(func(_ calendar, args []value) value { return cmp.Or(args...) }), x, y)
	case 2:
		return call("greatest", t, oneOf(extreme("max")), x, y)
	case 3:
		return call("least", t, oneOf(extreme("min")), x, y)
	case 4:
		nullIf := call("nullif", x.valueType, func(c calendar, args []value) value {
			if compared(x, "=", y)(c, args) == true {
				return nil
			}
			return args[0]
		}, x, y)
		nullIf.facts = factsOf(x.valueType, x)
		return nullIf
	case 5:
		return when(w.condition(), x)
	case 6:
		subject := w.leaf()
		match := w.comparand(subject)
		simple := enclosed("simple case", "case %s when %s then %s else %s end", t, func(c calendar, args []value) value {
			return c.aligned([]*term{x, y}, args[2:])[ifElse(compared(subject, "=", match)(c, args[:2]) == true, 0, 1)]
		}, subject, match, x, y)
		simple.facts = factsOf(t, x, y)
		return simple
	}
	return enclosed("case", "case when %s then %s else %s end", t, func(c calendar, args []value) value {
		return c.aligned([]*term{x, y}, args[1:])[ifElse(args[0] == true, 0, 1)]
	}, w.condition(), x, y)
}

// when returns x where a condition holds, and NULL elsewhere.
func when(condition, x *term) *term {
	return enclosed("case", "case when %s then %s end", x.valueType, func(_ calendar, args []value) value {
		return ifElse(args[0] == true, args[1], nil)
	}, condition, x)
}

// extreme returns greatest for "max", and least for "min".
func extreme(aggregate string) function {
	return func(_ calendar, args []value) value {
		return fold{function: aggregate}.of(each(args, func(v value) sample { return sample{v} }))
	}
}
