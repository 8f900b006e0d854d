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
	// inCells is set where the use only goes into a table of cells.
	inCells bool
	// isComputed is set on a computed column that has a tag of its own.
	isComputed bool
	// membership is set when the column only has a say in which rows the table holds.
	membership *membership
}

func (u columnUse) field() *model.Field { return u.scan.Entity.Field(u.column) }

func (u columnUse) id() catalog.ColumnID {
	if u.membership != nil {
		return u.membership.ColumnID
	}
	return idOf(u.field())
}

// idOf returns the name by which the policy's file overrides a field.
func idOf(f *model.Field) catalog.ColumnID {
	if f.Computed != nil {
		return catalog.ColumnID{Table: f.Entity.Name, Column: f.Column.Name}
	}
	return f.Entity.Table.ColumnID(f.Column.Name)
}

// A collector lists the uses that steps make of stored columns. What a step computes
// counts as shown, or as grouped by, so later steps are free to use it.
type collector struct {
	*checker
	// grouped is set where the order of a table's rows cannot show.
	grouped bool
	// fixed is set within a table of cells, in which the agent has no say.
	fixed bool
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
		c.pairs(s.On)
		c.imply(func(join *collector) { join.condition(s.Where) })
	case *plan.Aggregate:
		c.aggregate(s)
		return
	case *plan.First:
		c.values(Join, s.Per...)
		c.orders(Range, slices.Concat(s.Order, s.TieBreak))
	case *plan.Limit:
		c.orders(Range, s.Order)
	case *plan.Union:
		for _, b := range s.Branches {
			c.values(Show, b.Values...)
		}
	case *plan.Slide:
		c.values(Group, s.Cell, s.Until)
	case *plan.Periods, *plan.Result, *plan.Shared:
	case *plan.Cells:
		c.cells(s)
		return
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
	inner := &collector{checker: c.checker, grouped: c.grouped, fixed: c.fixed}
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
		c.imply(func(rollup *collector) {
			rollup.values(Show, plan.Values(a.Measures())...)
			rollup.imply(func(keys *collector) { keys.values(Join, plan.Values(a.Groups())...) })
			rollup.step(a.In())
		})
		return
	}
	c.values(Show, plan.Values(a.Measures())...)
	c.values(Group, plan.Values(a.Groups())...)
	c.step(a.In())
}

// cells collects what a table of cells is made of. What it offers may be put to any use.
func (c *collector) cells(s *plan.Cells) {
	if s.MinPeople < c.MinGroupSize {
		c.noRuleFor(s)
	}
	table := &collector{checker: c.checker, grouped: true, fixed: true}
	table.values(Group, plan.Values(slices.Concat(s.Splits, s.Parts))...)
	table.values(Count, s.People...)
	table.values(Show, plan.Values(s.Figures)...)
	table.condition(s.Counts)
	table.step(s.In)
	for _, u := range table.finish() {
		u.inCells = true
		c.implied = append(c.implied, u)
	}
}

func (c *checker) noRuleFor(what any) {
	if c.unknown == nil {
		c.unknown = what
	}
}

// merge collects from each part alone, since one's joins do not hold in another.
func (c *collector) merge(m *plan.Merge) {
	for _, p := range m.Parts {
		c.imply(func(part *collector) {
			part.grouped = true
			part.step(p.In)
		})
	}
}

func (c *collector) table(s *plan.Scan) {
	for _, m := range c.memberships(c.model.Whole().Catalog, s.Entity.Table) {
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
		c.value(e, use)
	}
}

// finish returns all the uses. Joined keys are equal, so a use of one is a use of the other.
func (c *collector) finish() []columnUse {
	all := slices.Concat(c.uses, c.implied)
	for _, keys := range c.joins {
		for _, u := range c.uses {
			if u.column == keys[0].Stored && keys[1].Stored != nil && u.use != Count && u.use != CountDistinct {
				all = append(all, columnUse{scan: keys[1].Scan, column: keys[1].Stored, use: u.use})
			}
		}
	}
	return all
}
