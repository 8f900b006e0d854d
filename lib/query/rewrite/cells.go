package rewrite

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// ShareCells computes a part of a merge from the cells that [SweepWindows] has made of the same rows.
// A running total then reads its table once, and not again for the plain total or for where its buckets end.
func ShareCells(s plan.Step) plan.Step {
	m, ok := s.(*plan.Merge)
	if !ok || m.Calendar.Grain == "" {
		return s
	}
	parts := slices.Clone(m.Parts)
	for step := range plan.Walk(m) {
		cells, ok := step.(*plan.Shared)
		if !ok {
			continue
		}
		for i, p := range parts {
			if a, ok := p.In.(*plan.Aggregate); ok {
				parts[i].In = fromCells(a, cells, m.Calendar)
			}
		}
	}
	return m.WithParts(parts)
}

// fromCells returns an aggregate as one of a finer aggregate of the same rows, or else as it is.
func fromCells(a *plan.Aggregate, shared *plan.Shared, c *calendar.Calendar) plan.Step {
	cells, ok := shared.In.(*plan.Aggregate)
	if !ok || !countSameRows(a, cells) {
		return a
	}
	var groups, measures []plan.Assignment
	for _, g := range a.Groups() {
		value := coarser(g.Value, cells.Groups(), c)
		if value == nil {
			return a
		}
		groups = append(groups, plan.Assignment{Column: g.Column, Value: value})
	}
	for _, m := range a.Measures() {
		split, ok := splitOf(m)
		var partials []*plan.Column
		for _, partial := range split.partials {
			partials = append(partials, columnOf(partial.Value, cells.Measures()))
		}
		if !ok || slices.Contains(partials, nil) {
			return a
		}
		measures = append(measures, plan.Assignment{Column: m.Column, Value: split.combine(partials, nil)})
	}
	rows := plan.NewResult(shared)
	return plan.MustAggregate(rows, rows, groups, measures)
}

// countSameRows reports whether two aggregates read the same rows, none of them twice.
func countSameRows(a, b *plan.Aggregate) bool {
	x, okX := flatten(a.In())
	y, okY := flatten(b.In())
	changesRows := func(l *link) bool { return l.branch != nil || l.requiresMatch() }
	return okX && okY && x.root == y.root && x.slide == nil && y.slide == nil &&
		!slices.ContainsFunc(slices.Concat(x.links, y.links), changesRows) && slices.EqualFunc(x.where, y.where, expr.Same)
}

// coarser returns a group in terms of finer ones, or nil.
func coarser(group expr.Expr, finer []plan.Assignment, c *calendar.Calendar) expr.Expr {
	if same := columnOf(group, finer); same != nil {
		return same
	}
	for _, f := range finer {
		clock := f.Value
		if day := expr.CallOf(clock, expr.DateBin); day != nil && expr.Same(clock, c.Bucket(semantic.Day, day.Args[1])) {
			clock = day.Args[1]
		} else {
			clock = expr.Spaced(clock, 0) // a date's cell is the date itself
		}
		if clock.Type().Class == catalog.Timestamp && c.Grain != semantic.Hour && expr.Same(group, c.Bucket(c.Grain, clock)) {
			return c.Bucket(c.Grain, f.Column)
		}
	}
	return nil
}

func columnOf(value expr.Expr, assignments []plan.Assignment) *plan.Column {
	if i := slices.IndexFunc(assignments, func(a plan.Assignment) bool { return expr.Same(a.Value, value) }); i >= 0 {
		return assignments[i].Column
	}
	return nil
}
