package policy

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// A columnUse is one use of one column.
type columnUse struct {
	scan   *plan.Scan
	column *catalog.Column
	use    Use
	// requested is set where the agent chose to group or filter by the column.
	requested bool
	// membership is set when the column only has a say in which rows the table holds.
	membership *membership
}

func (u columnUse) field() *model.Field { return u.scan.Entity.Field(u.column) }

// A collector lists the uses that steps make of stored columns. What a step computes
// counts as shown, or as grouped by, so later steps are free to use it.
type collector struct {
	*checker
	// grouped is set within a part of a merge.
	grouped bool
	// uses are those of the plan's expressions, and implied those that come with
	// reading an entity or joining it.
	uses, implied []columnUse
	joins         [][2]*plan.Column
}

func (c *checker) newCollector() *collector { return &collector{checker: c} }

// step collects from a step and from all beneath it. A step that is not listed here
// is denied.
func (c *collector) step(s plan.Step) {
	switch s := s.(type) {
	case *plan.Scan:
		c.scan(s)
	case *plan.Filter:
		c.values(Match, s.Condition)
	case *plan.Project:
		c.values(Show, plan.Values(s.Columns)...)
	case *plan.Join:
		c.pairs(s.On)
		c.values(Match, s.Where)
	case *plan.SemiJoin:
		c.pairs(s.On)
	case *plan.Aggregate:
		c.values(Show, plan.Values(s.Measures())...)
		for _, g := range s.Groups() {
			_, bare := expr.Unwrapped(g.Value).(*plan.Column)
			c.value(g.Value, Group, bare)
		}
	case *plan.First:
		c.values(Join, s.Per...)
		c.orders(Range, s.Order)
		c.orders(Join, s.TieBreak)
	case *plan.Limit:
		c.orders(Range, s.Order)
	case *plan.Union:
		for _, b := range s.Branches {
			c.values(Show, b.Values...)
		}
	case *plan.Slide:
		c.values(Group, s.Cell)
	case *plan.Periods:
	case *plan.Merge:
		c.merge(s)
		return
	default:
		c.noRuleFor(s)
		return
	}
	for _, in := range s.Inputs() {
		c.step(in)
	}
}

func (c *checker) noRuleFor(what any) {
	if c.unknown == nil {
		c.unknown = what
	}
}

// merge collects from each part alone, since the small-group rule counts the people
// behind each.
func (c *collector) merge(m *plan.Merge) {
	if c.grouped {
		c.noRuleFor(m)
	}
	for _, p := range m.Parts {
		part := &collector{checker: c.checker, grouped: true}
		part.step(p.In)
		c.merges[m] = append(c.merges[m], part.finish())
	}
}

func (c *collector) scan(s *plan.Scan) {
	filters := c.newCollector()
	filters.values(Match, s.Where)
	c.implied = append(c.implied, filters.uses...)
	for _, m := range c.memberships(c.model.Catalog, s.Entity.Table) {
		if !m.ordersOnly || !c.grouped {
			c.implied = append(c.implied, columnUse{scan: s, column: m.column, membership: &m})
		}
	}
}

func (c *collector) pairs(pairs []plan.Pair) {
	for _, p := range pairs {
		keys := c.newCollector()
		keys.values(Join, p.Left, p.Right)
		c.implied = append(c.implied, keys.uses...)
		for _, left := range expr.All[*plan.Column](p.Left) {
			for _, right := range expr.All[*plan.Column](p.Right) {
				c.joins = append(c.joins, [2]*plan.Column{left, right}, [2]*plan.Column{right, left})
			}
		}
	}
}

func (c *collector) orders(use Use, orders []expr.Order) {
	for _, o := range orders {
		c.values(use, o.Expr)
	}
}

func (c *collector) values(use Use, values ...expr.Expr) {
	for _, e := range values {
		c.value(e, use, false)
	}
}

// usesByTelling gives the use that a function makes of its arguments.
var usesByTelling = map[expr.Telling]Use{
	expr.TellsCount: Count, expr.TellsSum: Sum, expr.TellsOne: Pick, expr.TellsPresence: TestNull,
	expr.TellsEquality: Equal, expr.TellsMembership: Match, expr.TellsOrder: Range, expr.TellsTruth: Match,
}

// value collects from an expression whose result is put to a use.
func (c *collector) value(e expr.Expr, use Use, requested bool) {
	switch e := e.(type) {
	case nil, *expr.Literal:
	case *plan.Column:
		if e.Stored != nil {
			c.uses = append(c.uses, columnUse{scan: e.Scan, column: e.Stored, use: use, requested: requested})
		}
	case *expr.Call:
		c.call(e, use, requested || e.Requested)
	default:
		c.noRuleFor(e)
	}
}

func (c *collector) call(e *expr.Call, use Use, requested bool) {
	if own, ok := usesByTelling[e.Func.Tells]; ok {
		use = own
	} else if e.Requested { // with functions of its own choice, an agent can get at any part of a value
		use = Show
	}
	if e.Over != nil {
		c.noRuleFor(e.Over)
	}
	before := len(c.uses)
	for _, arg := range e.Args {
		c.value(arg, use, requested)
	}
	if !e.Requested && slices.ContainsFunc(c.uses[before:], func(u columnUse) bool { return c.Decide(u.column, Show) != Allow }) {
		c.mask(e.Args)
	}
	c.value(e.Filter, Match, requested)
}

// mask hides the values that a definition sets beside a guarded column.
func (c *collector) mask(args []expr.Expr) {
	for _, arg := range args {
		if l, ok := arg.(*expr.Literal); ok && l.Given != "" && l.Argument == "" {
			c.result.masked = append(c.result.masked, l, l.Until)
		}
	}
}

// finish returns all the uses. Joined keys are equal, so a use of one is a use of the other.
func (c *collector) finish() []columnUse {
	all := slices.Concat(c.uses, c.implied)
	for _, keys := range c.joins {
		for _, u := range c.uses {
			if u.column == keys[0].Stored && keys[1].Stored != nil && u.use != Count {
				all = append(all, columnUse{scan: keys[1].Scan, column: keys[1].Stored, use: u.use})
			}
		}
	}
	return all
}
