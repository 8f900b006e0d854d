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
	// perRow is set where the use gives each row a figure of its own, which no size of a group can cover.
	perRow bool
	// membership is set when the column only has a say in which rows the table holds.
	membership *membership
}

func (u columnUse) field() *model.Field { return u.scan.Entity.Field(u.column) }

func (u columnUse) id() catalog.ColumnID {
	if u.membership != nil {
		return u.membership.ColumnID
	}
	return u.scan.Entity.Table.ColumnID(u.column.Name)
}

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
		c.imply(func(own *collector) { own.step(s.Rows()) })
	case *plan.Table:
		c.table(s.Scan)
	case *plan.Filter:
		c.condition(s.Condition)
	case *plan.Project:
		c.project(s.Columns)
	case *plan.Window:
		c.values(Show, plan.Values(s.Columns)...)
	case *plan.Join:
		c.pairs(s.On)
		c.imply(func(join *collector) { join.condition(s.Where) })
	case *plan.SemiJoin:
		c.semiJoin(s)
		return
	case *plan.Aggregate:
		c.aggregate(s)
		return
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
		c.values(Group, s.Cell, s.Until)
	case *plan.Periods, *plan.Result:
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

// within returns the uses that collect finds, and keeps them apart from the collector's own.
func (c *collector) within(collect func(*collector)) []columnUse {
	inner := &collector{checker: c.checker, grouped: c.grouped}
	collect(inner)
	return inner.finish()
}

func (c *collector) imply(collect func(*collector)) {
	c.implied = append(c.implied, c.within(collect)...)
}

// project takes what is computed for shown. What a scan computes is put to its uses where it is read.
func (c *collector) project(columns []plan.Assignment) {
	for _, a := range columns {
		if a.Column.Scan == nil {
			c.values(Show, a.Value)
		}
	}
}

func (c *collector) aggregate(a *plan.Aggregate) {
	if a.IsByKeys() {
		inner := c.newCollector()
		inner.values(Show, plan.Values(a.Measures())...)
		inner.imply(func(keys *collector) { keys.values(Join, plan.Values(a.Groups())...) })
		inner.step(a.In())
		c.implied = append(c.implied, perRow(inner.finish(), func(columnUse) bool { return true })...)
		return
	}
	c.values(Show, plan.Values(a.Measures())...)
	for _, g := range a.Groups() {
		c.value(g.Value, Group, g.Value.Type().HoursApart == 0)
	}
	c.step(a.In())
}

// semiJoin lets the small-group rule cover a test for rows only where that asks no more than
// whether there are any.
func (c *collector) semiJoin(s *plan.SemiJoin) {
	c.pairs(s.On)
	c.imply(func(join *collector) { join.condition(s.Where) })
	inner := &collector{checker: c.checker, grouped: c.grouped}
	inner.step(s.Right)
	c.uses = append(c.uses, perRow(inner.uses, func(u columnUse) bool { return s.On == nil || u.use != TestNull })...)
	c.implied = append(c.implied, perRow(inner.implied, func(columnUse) bool { return s.On == nil })...)
	c.joins = append(c.joins, inner.joins...)
	c.step(s.Left)
}

func perRow(uses []columnUse, is func(columnUse) bool) []columnUse {
	for i, u := range uses {
		uses[i].perRow = u.perRow || is(u)
	}
	return uses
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

func (c *collector) table(s *plan.Scan) {
	for _, m := range c.memberships(c.model.Catalog, s.Entity.Table) {
		if !m.ordersOnly || !c.grouped {
			c.implied = append(c.implied, columnUse{scan: s, column: m.column, membership: &m})
		}
	}
}

func (c *collector) pairs(pairs []plan.Pair) {
	for _, p := range pairs {
		c.imply(func(keys *collector) { keys.values(Join, p.Left, p.Right) })
		c.equate(p.Left, p.Right)
	}
}

func (c *collector) equate(x, y expr.Expr) {
	for _, left := range expr.All[*plan.Column](x) {
		for _, right := range expr.All[*plan.Column](y) {
			c.joins = append(c.joins, [2]*plan.Column{left, right}, [2]*plan.Column{right, left})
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

// finish returns all the uses. Joined keys are equal, so a use of one is a use of the other.
func (c *collector) finish() []columnUse {
	all := slices.Concat(c.uses, c.implied)
	for _, keys := range c.joins {
		for _, u := range c.uses {
			if u.column == keys[0].Stored && keys[1].Stored != nil && u.use != Count {
				all = append(all, columnUse{scan: keys[1].Scan, column: keys[1].Stored, use: u.use, perRow: u.perRow})
			}
		}
	}
	return all
}
