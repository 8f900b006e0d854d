package policy

import (
	"slices"

	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// usesByTelling gives the use that a function makes of its arguments.
var usesByTelling = map[expr.Telling]Use{
	expr.TellsCount: Count, expr.TellsSum: Sum, expr.TellsOne: Pick, expr.TellsPresence: TestNull,
	expr.TellsEquality: Equal, expr.TellsMembership: Match, expr.TellsOrder: Range, expr.TellsTruth: Match,
}

// condition collects from a condition that rows must pass. Only there, and only on its own, does
// the agent's = look one value up. Anywhere else many could be tried at once.
func (c *collector) condition(e expr.Expr) {
	for _, part := range expr.Conjuncts(e) {
		if lookup := expr.CallOf(part, expr.Equal); lookup != nil && !lookup.Declared && expr.IsValue(lookup.Args[1]) {
			c.operands(lookup, Equal)
		} else {
			c.value(part, Match)
		}
	}
}

// value collects from an expression whose result is put to a use.
func (c *collector) value(e expr.Expr, use Use) {
	switch e := e.(type) {
	case nil, *expr.Literal:
	case *plan.Column:
		if e.Stored != nil {
			c.uses = append(c.uses, columnUse{scan: e.Scan, column: e.Stored, use: use})
		}
		if e.Defined != nil && e.Defined.IsOverridden {
			c.uses = append(c.uses, columnUse{scan: e.Scan, column: e.Defined.Column, use: use, isComputed: true})
			use = Describe // which only a block denies
		}
		c.value(e.Computed, use)
	case *expr.Call:
		c.operands(e, useOf(e, use))
	default:
		c.noRuleFor(e)
	}
}

// useOf returns the use that a call makes of its arguments, when its result is put to a use.
func useOf(e *expr.Call, use Use) Use {
	own, tells := usesByTelling[e.Func.Tells]
	if own == Count && e.Distinct {
		own = CountDistinct
	}
	switch {
	case !e.Requested && (use == Describe || use == Test):
		return use
	case !e.Requested && e.Declared:
		return Test
	case e.Over != nil:
		return Show
	case !e.Requested && tells:
		return own
	case !e.Requested:
		return use
	case e.Func == expr.Equal && isSameColumn(e.Args[0], e.Args[1]):
		return Join
	case e.Func.IsComparison() && !slices.ContainsFunc(e.Args[1:], func(arg expr.Expr) bool { return !expr.IsConstant(arg) }):
		return max(own, Match)
	case tells && !e.Func.IsComparison():
		return own
	}
	return Show // with functions of its own choice, an agent can get at any part of a value
}

// isSameColumn reports whether two values are one stored column, of two rows.
func isSameColumn(x, y expr.Expr) bool {
	a, _ := expr.Unwrapped(x).(*plan.Column)
	b, _ := expr.Unwrapped(y).(*plan.Column)
	return a != nil && b != nil && a.Stored != nil && a.Stored == b.Stored
}

func (c *collector) operands(e *expr.Call, use Use) {
	if e.Requested && c.fixed {
		c.noRuleFor(e)
	}
	c.result.canFail = c.result.canFail || e.Requested && !cannotFail(e)
	before := len(c.uses)
	for _, arg := range e.Args {
		c.value(arg, use)
	}
	if !e.Requested && slices.ContainsFunc(c.uses[before:], func(u columnUse) bool { return c.Decide(u.column, Show) != Allow }) {
		c.mask(e.Args)
	}
	c.condition(e.Filter)
	c.orders(Range, e.Order)
	if e.Over != nil {
		c.values(Show, e.Over.Partition...)
		c.orders(Show, e.Over.Order)
	}
}

// cannotFail reports whether a call is one that no row can make end the query.
func cannotFail(e *expr.Call) bool {
	arithmetic := slices.Contains([]*expr.Function{expr.Add, expr.Subtract, expr.Multiply, expr.Divide, expr.Negate, expr.Round, expr.Coalesce}, e.Func)
	return e.Func.Tells != expr.TellsValue || arithmetic && e.Type().Class.IsNumber()
}

// mask hides the values that a definition sets beside a guarded column.
func (c *collector) mask(args []expr.Expr) {
	for _, arg := range args {
		for _, l := range expr.All[*expr.Literal](arg) {
			if l.Given != "" && l.Argument == "" {
				c.result.masked = append(c.result.masked, l)
			}
		}
	}
}
