package policy

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// ForRole returns the policy with what a role adds to it. It goes with [model.Model.ForRole].
func (g *Guard) ForRole(r *semantic.Role) *Guard {
	own := *g
	own.Lookup, own.Allow, own.Block = g.Lookup.Join(r.Lookup), g.Allow.Join(r.Allow), g.Block|r.Block
	if inFile := g.file.Role(r.Name); inFile != nil {
		own.Block |= inFile.Block
	}
	own.view = own.Allow.Join(r.View)
	own.hasRole = true
	return &own
}

// WithClaims returns the policy for one tenant, at the cost of a small copy. Without claims,
// no row is the caller's.
func (g *Guard) WithClaims(claim func(name string) []string) *Guard {
	own := *g
	own.claim = claim
	return &own
}

// HasRole reports whether the guard is a role's, under which a person sees only what that may view.
func (g *Guard) HasRole() bool { return g.hasRole }

// ShowsOnlyOnPage reports whether a role's person may see on a page a column that their agent may not.
func (g *Guard) ShowsOnlyOnPage(c *catalog.Column) bool {
	return g.hasRole && g.Decide(c, Show) != Allow && g.ForPerson().Decide(c, Show) == Allow
}

// ForAnyPerson is like [Guard.ForPerson], whatever the role may view.
func (g *Guard) ForAnyPerson() *Guard {
	person := g.ForPerson()
	person.hasRole = false
	return person
}

// outOfReach denies a call for a reason that would name what the role may not reach.
func outOfReach() *Denial {
	return &Denial{Message: "The call reads confidential data in a way that is not open to this role."}
}

// restrict finds the caller's rows of each table that a plan reads, and denies a table that is hidden.
func (c *checker) restrict(root plan.Step) *Denial {
	if c.model.Role() == nil {
		return nil
	}
	c.result.ownRows = map[*plan.Scan]*plan.Joined{}
	for step := range plan.Walk(root) {
		t, isTable := step.(*plan.Table)
		if !isTable || c.result.ownRows[t.Scan] != nil {
			continue
		}
		paths, reached := c.model.RowPaths(t.Scan.Entity)
		if !reached { // as one that is needed only to count the people in a cell
			return outOfReach()
		}
		c.result.ownRows[t.Scan] = c.rowsAlong(paths)
	}
	return nil
}

// rowsAlong returns the rows of a table that pass all the paths, or nil if there are no paths. The
// role's rule is the operator's and shows nothing, so the columns that it tests need no verdict.
func (c *checker) rowsAlong(paths []*model.RowPath) *plan.Joined {
	if paths == nil {
		return nil
	}
	rows := plan.From(plan.NewScan(paths[0].Entity.Unfiltered(), nil))
	for _, p := range paths {
		rows.Keep(rows.Place(c.belongs(p)))
	}
	tests := (&checker{Guard: c.Guard, model: c.model.Whole()}).newCollector()
	tests.step(rows.Rows)
	for _, u := range slices.DeleteFunc(tests.finish(), func(u columnUse) bool { return u.membership != nil }) {
		c.noteRead(u)
	}
	return &rows
}

func (g *Guard) belongs(p *model.RowPath) expr.Expr {
	if g.claim != nil {
		if condition, err := p.Condition(g.claim(p.Rule.Claim)); err == nil {
			return condition
		}
	}
	return expr.Bool(false)
}

// OwnRows returns the caller's rows of a scan's table, which are all that the SQL may read of it.
// It returns nil if all are theirs, and panics for a scan that the policy has not seen.
func (c Checked) OwnRows(s *plan.Scan) *plan.Joined {
	rows, seen := c.ownRows[s]
	if !seen && c.ownRows != nil {
		panic("the plan reads " + s.Entity.Name + " in a scan that the policy has not seen")
	}
	return rows
}

// HidesRows reports whether some table is kept to the caller's rows.
func (c Checked) HidesRows() bool {
	for _, rows := range c.ownRows {
		if rows != nil {
			return true
		}
	}
	return false
}
