package planner

import (
	"slices"

	"sb/lib/query/bind"
	"sb/lib/query/cells"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// The pool of a table of cells has no value of the groups, and must not be taken for the group whose
// value is NULL. So where a call groups by a part, each stage has one more key, which tells the two apart.

// hasPoolKey reports whether the first stage needs that key.
func (p *planner) hasPoolKey() bool {
	st := p.First()
	return st.Bucket != nil && p.cells.Pools(st.Bucket) || slices.ContainsFunc(st.Keys, func(k *bind.Key) bool { return p.cells.Pools(k) })
}

// poolKey returns its value in one pass, or nil if that is a total which takes the pool together with the rest.
func poolKey(reading *cells.Reading, s *pass) expr.Expr {
	if reading != nil {
		for i, pools := range reading.PoolsGroup {
			if pools && s.window.Keeps(i) {
				return reading.Table.Step.Pooled
			}
		}
		if reading.PoolsTime {
			return reading.Table.Step.Pooled
		}
	}
	if s.window.Total {
		return nil
	}
	return expr.Bool(false)
}

// apartFromNull returns a call that would take the pool for the NULL group in a form that does not, and
// nil for anything else. The pool's groups are unknown, and so is whatever is computed from them.
func (p *planner) apartFromNull(e expr.Expr) expr.Expr {
	call, ok := e.(*expr.Call)
	if !ok {
		return nil
	}
	choosesAmong := call.Func == expr.Case || call.Func == expr.And || call.Func == expr.Or
	within := func() *expr.Call {
		return call.Map(func(operand expr.Expr) expr.Expr { return expr.Rewrite(operand, p.apartFromNull) })
	}
	switch {
	case p.cells.IsPooledGroup(call):
		return expr.If(expr.Not.Of(p.pooled), call)
	case call.Func.Kind == expr.Scalar && !choosesAmong && slices.ContainsFunc(call.Args, p.cells.IsPooledGroup):
		return expr.If(expr.Not.Of(p.pooled), within())
	case call.Over != nil && slices.ContainsFunc(call.Over.Partition, p.cells.Pools):
		window := within()
		over := *window.Over
		over.Partition = append(slices.Clip(over.Partition), p.pooled)
		return window.OverWindow(&over)
	}
	return nil
}

// finishCells settles what a reading is where it has no rows. From cells, that is 0 only if the pool
// cannot hold any. An open figure has no value in the pool's row.
func (p *planner) finishCells() {
	if p.Fill && p.pooled != nil {
		p.rows = plan.Where(p.rows, expr.Or.Of(expr.Not.Of(p.pooled), p.matched))
	}
	var incomplete *plan.Column
	for _, r := range p.Readings {
		switch zero := r.Measure.Call.OfNoRows(); {
		case p.cells.Of(r.Measure) == nil && p.pooled != nil && !r.Window.Total:
			p.leaves[r] = expr.If(expr.Not.Of(p.pooled), p.leaves[r])
		case p.cells.Of(r.Measure) != nil && zero != nil:
			if incomplete == nil {
				incomplete = p.addIncomplete()
			}
			p.leaves[r] = expr.WithDefault(p.leaves[r], expr.If(expr.Not.Of(incomplete), zero))
		}
	}
}

// addIncomplete gives the rows a column that says whether some of what was asked for may be in a pool, or withheld.
func (p *planner) addIncomplete() *plan.Column {
	exists := func(rows plan.Step) expr.Expr {
		test := &plan.SemiJoin{Left: p.rows, Right: rows, Found: plan.NewTest("found")}
		p.rows = test
		return test.Found
	}
	var reasons []expr.Expr
	for _, t := range p.cells.Tables {
		hides := t.Step.Withheld
		if t.IsDivided {
			hides = t.Step.Pooled
		}
		// A table with no rows must pass for one that is withheld.
		reasons = append(reasons, exists(plan.Where(t.Rows, hides)), expr.Not.Of(exists(t.Rows)))
	}
	incomplete := plan.Assign("incomplete", expr.Or.Of(reasons...))
	p.rows = &plan.Project{In: p.rows, Columns: []plan.Assignment{incomplete}}
	return incomplete.Column
}

// withPoolKey adds the key to the groups of a later stage, if any of those is made from a group
// that the pool has no value of. Otherwise the pool is a row like any other from here on.
func (p *planner) withPoolKey(groups []plan.Assignment, bound []expr.Expr) []plan.Assignment {
	if p.pooled == nil || !slices.ContainsFunc(bound, p.cells.Pools) {
		p.pooled = nil
		return groups
	}
	key := plan.Assign("pooled", p.pooled)
	p.pooled = key.Column
	return append([]plan.Assignment{key}, groups...)
}
