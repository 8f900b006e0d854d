package policy

import (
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
	query       plan.Query
	categories  catalog.Categories
	smallGroups bool
	canFail     bool
	// read holds the columns whose uses were put to the guard.
	read   []*catalog.Column
	ids    []catalog.ColumnID
	masked []*expr.Literal
}

// Query returns the plan, with all that the policy has added to it.
func (c Checked) Query() plan.Query { return c.query }

// Categories returns those of all the columns that the plan reads.
func (c Checked) Categories() catalog.Categories { return c.categories }

// DropsSmallGroups reports whether the small-group rule is in force.
func (c Checked) DropsSmallGroups() bool { return c.smallGroups }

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
	// merges holds the uses within each part of each merge.
	merges map[*plan.Merge][][]columnUse
	// unknown is the first step or expression that there is no rule for.
	unknown any
}

// Check rules on every use that a plan makes of a column. It returns the plan with
// the small-group rule added where that is in force. The error is a [*Denial].
func (g *Guard) Check(m *model.Model, q plan.Query) (Checked, error) {
	c := &checker{Guard: g, model: m, merges: map[*plan.Merge][][]columnUse{}}
	rows := c.newCollector()
	rows.values(Show, plan.Values(q.Columns)...)
	rows.step(q.In)
	if c.unknown != nil {
		return Checked{}, &Denial{Message: fmt.Sprintf("The policy has no rule for %T, so it denies the call.", c.unknown)}
	}
	// Outside a merge there are no groups, and so none that is large enough.
	confidential, err := c.decide(rows.finish())
	if err != nil {
		return Checked{}, err
	}
	if confidential != nil {
		return Checked{}, c.deny(confidential[0])
	}
	if len(c.merges) > 0 {
		q.In = plan.Transform(q.In, func(s plan.Step) plan.Step {
			if merge, ok := s.(*plan.Merge); ok && err == nil {
				s, err = c.guardMerge(merge)
			}
			return s
		})
	}
	if err != nil {
		return Checked{}, err
	}
	c.result.query = q
	return c.result, nil
}

// decide puts uses to the guard, and returns those that it allows only in large groups.
func (c *checker) decide(uses []columnUse) (confidential []columnUse, err error) {
	for _, u := range uses {
		c.result.categories |= c.Tag(u.column).Categories
		if !c.result.Reads(u.column) {
			c.result.read, c.result.ids = append(c.result.read, u.column), append(c.result.ids, u.id())
		}
		switch verdict := c.Decide(u.column, u.use); {
		case u.membership != nil && (u.membership.blocked || u.perRow), u.membership == nil && verdict == Deny, verdict == LargeGroups && u.perRow:
			return nil, c.deny(u)
		case u.membership != nil, verdict == LargeGroups:
			confidential = append(confidential, u)
		}
	}
	return confidential, nil
}

func (c *checker) deny(u columnUse) *Denial {
	if u.membership == nil {
		return c.Denial(c.model.Catalog, u.field(), u.use)
	}
	return &Denial{fmt.Sprintf("The rows of %s cannot be used. %s", u.scan.Entity.Name, c.explain(u)), c.Blocked(u.column), u.id()}
}
