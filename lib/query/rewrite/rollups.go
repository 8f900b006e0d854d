package rewrite

import (
	"math"
	"slices"

	"sb/lib/model"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// A rollup is an aggregate that gives each row a figure of the rows that it reaches. It is
// computed for all of them at once, and then joined.

// rollupOf returns the aggregate that a link joins, if that is a rollup, and otherwise nil.
func rollupOf(l *link) *plan.Aggregate {
	if a, ok := l.right.(*plan.Aggregate); ok && a.IsByKeys() {
		return a
	}
	return nil
}

// ShareRollups computes in one pass the rollups that read the same rows for the same entity.
func ShareRollups(s plan.Step) plan.Step {
	if _, isJoin := s.(*plan.Join); !isJoin {
		return s
	}
	flat, ok := flatten(s)
	if !ok || rollupOf(flat.links[len(flat.links)-1]) == nil {
		return s
	}
	last := flat.links[len(flat.links)-1]
	flat.links = flat.links[:len(flat.links)-1]
	for _, l := range flat.links {
		if rollupOf(l) == nil || !slices.EqualFunc(l.reads(), last.reads(), expr.Same) {
			continue
		}
		if pass := []sharer{newSharer(plan.Part{In: l.right}), newSharer(plan.Part{In: last.right})}; pass[0].canShare(pass[1]) {
			l.right = share(pass).In.(*plan.Aggregate).ByKeys()
			return flat.build()
		}
	}
	return s
}

// FilterRollups tests a rollup before it is joined, where a row that reaches nothing would fail
// the test too. The few figures that pass then lead to their rows.
func FilterRollups(s plan.Step) plan.Step {
	if _, isFilter := s.(*plan.Filter); !isFilter {
		return s
	}
	flat, ok := flatten(s)
	changed := false
	for _, l := range flat.links {
		a := rollupOf(l)
		if !ok || a == nil {
			continue
		}
		var tests []expr.Expr
		for _, condition := range flat.where {
			if test := testOfFigure(condition, l.adds); test != nil {
				tests = append(tests, test)
			}
		}
		if tests != nil {
			l.right, l.step, changed = plan.Where(a, tests...), &plan.Join{On: l.on}, true
		}
	}
	if !changed {
		return s
	}
	return flat.build()
}

// testOfFigure returns a comparison of one figure with a constant, in terms of the figure's own
// column, if no row can pass it without that figure. Otherwise it returns nil.
func testOfFigure(condition expr.Expr, isFigure func(*plan.Column) bool) expr.Expr {
	test, ok := condition.(*expr.Call)
	if !ok || len(test.Args) != 2 || !test.Func.IsComparison() || test.Func == expr.IsDistinct || !expr.IsConstant(test.Args[1]) {
		return nil
	}
	figure := test.Args[0]
	if ifPresent := expr.CallOf(figure, expr.Case); ifPresent != nil && len(ifPresent.Args) == 2 {
		figure = ifPresent.Args[1]
	}
	if orZero := expr.CallOf(figure, expr.Coalesce); orZero != nil && len(orZero.Args) == 2 && expr.Same(orZero.Args[1], expr.Int(0)) && !passesZero(test) {
		figure = orZero.Args[0]
	}
	if column, ok := figure.(*plan.Column); !ok || !isFigure(column) {
		return nil
	}
	return withOperand(test, test.Args[0], figure)
}

// withOperand returns a call with one operand in place of another.
func withOperand(call *expr.Call, before, after expr.Expr) *expr.Call {
	return call.Map(func(operand expr.Expr) expr.Expr {
		if operand == before {
			return after
		}
		return operand
	})
}

// passesZero reports whether 0 may pass a comparison with a constant.
func passesZero(test *expr.Call) bool {
	n, isNumber := expr.NumberIn(test.Args[1])
	switch test.Func {
	case expr.Greater:
		return !isNumber || math.Signbit(n)
	case expr.GreaterOrEqual, expr.Equal:
		return !isNumber || n <= 0
	}
	return true
}

// MaterializeRollups computes a large rollup once, ahead of a step that needs all of it: an
// aggregate, or a sort that no key serves. Postgres would compute it afresh in each of its
// parallel workers.
func MaterializeRollups(s plan.Step) plan.Step {
	_, isAggregate := s.(*plan.Aggregate)
	if limit, ok := s.(*plan.Limit); isAggregate || ok && limit.Order != nil && !isKey(limit.Order[0].Expr) {
		return materializeBeneath(s)
	}
	return s
}

func materializeBeneath(s plan.Step) plan.Step {
	inputs := s.Inputs()
	if _, isJoin := s.(*plan.Join); isJoin {
		inputs[1] = materialized(inputs[1])
	}
	switch inputs[0].(type) {
	case *plan.Join, *plan.Filter, *plan.First, *plan.SemiJoin, *plan.Slide, *plan.Window:
		inputs[0] = materializeBeneath(inputs[0])
	}
	if slices.Equal(inputs, s.Inputs()) {
		return s
	}
	return s.WithInputs(inputs)
}

func materialized(right plan.Step) plan.Step {
	inner := right
	if filter, ok := right.(*plan.Filter); ok {
		inner = filter.In
	}
	if a, ok := inner.(*plan.Aggregate); ok && a.IsByKeys() {
		if e := largeAnchorOf(a); e != nil {
			return &plan.Shared{Name: e.Name + "_figures", In: right, Materialized: true}
		}
	}
	return right
}

// largeAnchorOf returns the entity whose rows are aggregated, if they are many.
func largeAnchorOf(a *plan.Aggregate) *model.Entity {
	if joined, ok := a.Joined(); ok && joined.Anchor.Entity.Table.RowEstimate >= fewestRows {
		return joined.Anchor.Entity
	}
	return nil
}
