package policy

import (
	"cmp"
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// Checked is a plan that the policy allows. Only [Guard.Check] makes one, and the
// printer takes nothing else.
type Checked struct {
	query      plan.Query
	categories catalog.Categories
	canFail    bool
	// read holds the columns whose uses were put to the guard.
	read   []*catalog.Column
	ids    []catalog.ColumnID
	masked []*expr.Literal
	// ownRows is set under a role that does not reach all. See [Checked.OwnRows].
	ownRows map[*plan.Scan]*plan.Joined
}

// Query returns the plan.
func (c Checked) Query() plan.Query { return c.query }

// Categories returns those of all the columns that the plan reads.
func (c Checked) Categories() catalog.Categories { return c.categories }

// CanFail reports whether the agent has called a function that some row may make fail.
func (c Checked) CanFail() bool { return c.canFail }

// Reads reports whether the column was in the plan when it was checked. The printer
// names no other, so a rewrite cannot bring one in.
func (c Checked) Reads(column *catalog.Column) bool { return slices.Contains(c.read, column) }

// Columns lists the stored columns that the plan reads, with those that choose a view's rows.
func (c Checked) Columns() []catalog.ColumnID { return c.ids }

// Masks reports whether a value comes from a definition, and is of a column whose
// values the agent may not see.
func (c Checked) Masks(l *expr.Literal) bool { return slices.Contains(c.masked, l) }

// Rewrite returns the plan after a rewrite, which must leave its rows as they are.
func (c Checked) Rewrite(rewrite func(plan.Step) plan.Step) Checked {
	c.query.In = rewrite(c.query.In)
	return c
}

// A checker puts one plan to a guard.
type checker struct {
	*Guard
	model  *model.Model
	result Checked
	// unknown is the first step or expression that there is no rule for.
	unknown any
}

// Check rules on every use that a plan makes of a column. The error is a [*Denial].
func (g *Guard) Check(m *model.Model, q plan.Query) (Checked, error) {
	c := &checker{Guard: g, model: m}
	rows := c.newCollector()
	rows.values(Show, plan.Values(q.Columns)...)
	rows.step(q.In)
	if c.unknown != nil {
		return Checked{}, &Denial{Message: fmt.Sprintf("The policy has no rule for %T, so it denies the call.", c.unknown)}
	}
	if denial := cmp.Or(c.restrict(q.In), c.decide(rows.finish())); denial != nil {
		return Checked{}, denial
	}
	c.result.query = q
	return c.result, nil
}

// decide puts uses to the guard. Of several faults, it returns one that cells cannot mend, if there is one.
func (c *checker) decide(uses []columnUse) *Denial {
	var byCells *Denial
	for _, u := range uses {
		c.result.categories |= c.Tag(u.column).Categories
		c.noteRead(u)
		switch verdict := c.verdict(u); {
		case verdict == Allow, verdict == ByCells && u.inCells:
		case u.inCells || !c.isConfidential(u):
			return c.deny(u)
		case byCells == nil:
			byCells = c.deny(u)
			byCells.IsConfidential = true
		}
	}
	return byCells
}

func (c *checker) noteRead(u columnUse) {
	if !u.isComputed && !c.result.Reads(u.column) {
		c.result.read, c.result.ids = append(c.result.read, u.column), append(c.result.ids, u.id())
	}
}

func (g *Guard) verdict(u columnUse) Verdict {
	switch {
	case u.membership == nil:
		return g.Decide(u.column, u.use)
	case u.membership.blocked:
		return Deny
	}
	return ByCells
}

// isConfidential reports whether a use is of what only cells may read.
func (g *Guard) isConfidential(u columnUse) bool {
	if u.membership != nil {
		return !u.membership.blocked
	}
	return g.IsConfidential(u.column) && u.use != Describe
}

// Confidential returns the columns that only cells may read, of those that some expressions over
// an entity's rows do. That includes the keys on their paths, and what chooses the rows.
func (g *Guard) Confidential(m *model.Model, e *model.Entity, exprs ...expr.Expr) (columns []*catalog.Column) {
	for _, u := range g.usesOf(m, e, Group, exprs...) {
		if g.isConfidential(u) && !slices.Contains(columns, u.column) {
			columns = append(columns, u.column)
		}
	}
	return columns
}

// usesOf returns the uses that come of putting expressions over an entity's rows to one use.
func (g *Guard) usesOf(m *model.Model, e *model.Entity, use Use, exprs ...expr.Expr) []columnUse {
	rows := plan.From(plan.NewScan(e, nil))
	uses := &collector{checker: &checker{Guard: g, model: m}, grouped: use != Show}
	for _, value := range exprs {
		uses.value(rows.Place(value), use)
	}
	uses.step(rows.Rows)
	return uses.finish()
}
