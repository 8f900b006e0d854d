package rewrite

import (
	"math"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
	"sb/lib/query/syntax"
)

// SweepWindows computes a sliding window in one pass, however many buckets each row
// counts towards. Rows are first aggregated into cells, a day or an hour long. Then a
// marker for the end of each bucket is sorted in among the cells, and a window
// function adds up those before it.
func SweepWindows(s plan.Step) plan.Step {
	w, ok := sweepOf(s)
	if !ok || w.isSparse() {
		return s
	}
	if w.Until != nil {
		return w.active(s)
	}
	if count := expr.CallOf(w.measure.Value, expr.Count); count != nil && count.Distinct && count.Filter == nil {
		return w.addUp(w.distinctCells(count.Args[0]), split{combiners: []*expr.Function{expr.Sum}}, nil)
	}
	split, ok := splitOf(w.measure)
	if !ok {
		return s
	}
	measures := append([]plan.Assignment{plan.Assign("row_count", expr.Count.Of())}, split.partials...)
	return w.addUp(plan.MustAggregate(w.In, w.anchor, append(w.innerGroups(), plan.Assign("cell", w.Cell)), measures), split, w.length())
}

// A sweep is an aggregate over a sliding window, taken apart.
type sweep struct {
	*plan.Slide
	anchor  *plan.Scan
	bucket  *plan.Column
	groups  []plan.Assignment
	measure plan.Assignment
	// rowCount is given the number of rows in each window.
	rowCount *plan.Column
}

// sweepOf takes a step apart, if it is such an aggregate.
func sweepOf(s plan.Step) (sweep, bool) {
	a, ok := s.(*plan.Aggregate)
	if !ok || len(a.Measures()) != 1 {
		return sweep{}, false
	}
	joined, ofScan := a.Joined()
	flat, ok := flatten(a.In())
	if !ok || !ofScan || flat.slide == nil || flat.slide.Cell == nil || a.Groups()[0].Value != flat.slide.Bucket {
		return sweep{}, false
	}
	return sweep{
		Slide: flat.build().(*plan.Slide), anchor: joined.Anchor, bucket: a.Groups()[0].Column, groups: a.Groups()[1:],
		measure: a.Measures()[0], rowCount: plan.NewColumn("row_count", expr.Bigint),
	}, true
}

// markers estimates how many combinations there are of a bucket and a group, or is infinite.
func (w sweep) markers() float64 {
	groups := 1.0
	for _, g := range w.groups {
		groups = max(groups, groupValues(g.Value))
	}
	return groups * hoursOfData / float64(w.Calendar.Step().AboutHours())
}

// isSparse reports whether most groups have no row in most windows, as with a customer's last 7 days.
// It is then less work to repeat each row for its buckets.
func (w sweep) isSparse() bool {
	rows, markers := w.anchor.Entity.Table.RowEstimate, w.markers()
	return w.Until == nil && w.Window.Kind != semantic.Running && rows >= fewestRows && !math.IsInf(markers, 1) && markers > float64(rows)*float64(max(w.Repeats(), 1))
}

// length returns that of the window, or nil for a running one.
func (w sweep) length() expr.Expr {
	if w.Window.Kind == semantic.Running {
		return nil
	}
	return w.Calendar.WindowLength(w.Window).Expr()
}

// innerGroups returns the groups, as new columns.
func (w sweep) innerGroups() []plan.Assignment {
	groups := make([]plan.Assignment, len(w.groups))
	for i, g := range w.groups {
		groups[i] = plan.Assign(g.Column.Name, g.Value)
	}
	return groups
}

// distinctCells turns a distinct count into a running sum. A value counts +1 from each
// cell that it is seen in, and -1 from when it is next seen or falls out of the window,
// whichever is sooner.
func (w sweep) distinctCells(counted expr.Expr) *plan.Aggregate {
	// The keys are in the order that is needed next, so that one sort serves both steps.
	seen := plan.MustAggregate(w.In, nil, append(w.innerGroups(), plan.Assign("value", counted), plan.Assign("cell", w.Cell)), nil)
	n, keys := len(w.groups), plan.Columns(seen.Groups())
	groups, value, cell := keys[:n:n], keys[n], keys[n+1]
	if w.Window.Kind == semantic.Running { // nothing falls out, so only the first sighting counts
		by, first := plan.Carry(append(groups, value)...), plan.Assign("cell", expr.Min.Of(cell))
		if w.Window.Since != "" {
			by = append(by, plan.Assign("restart", w.Calendar.Restart(w.Window, cell)))
		}
		sightings := plan.MustAggregate(seen, seen, by, []plan.Assignment{first})
		return plan.MustAggregate(sightings, sightings, plan.Carry(append(plan.Columns(by[:n]), first.Column)...), counts(by[n].Column))
	}

	next := expr.Lead.Of(cell).OverWindow(&expr.Over{Partition: plan.Exprs(append(groups, value)...), Order: []expr.Order{{Expr: cell}}})
	until := plan.Assign("until", expr.Least.Of(next, lastEndToHold(cell, w.Calendar.WindowLength(w.Window))))
	stays := plan.MustAggregate(&plan.Window{In: seen, Columns: []plan.Assignment{until}}, seen, plan.Carry(append(groups, cell, until.Column)...), counts(value))

	return changes(stays)
}

// active sweeps a sum, a count or an average of rows that count for a while. It leaves any other
// as it is, and so one of floats, from which what was added cannot be taken away exactly.
func (w sweep) active(a plan.Step) plan.Step {
	split, ok := splitOf(w.measure)
	if !ok || split.combiners[0] != expr.Sum || w.measure.Value.Type().Class == catalog.Float {
		return a
	}
	counting := plan.Where(w.In, expr.NotNull(w.Cell), expr.Or.Of(expr.IsNull.Of(w.Until), expr.Less.Of(w.Cell, w.Until)))
	measures := append([]plan.Assignment{plan.Assign("row_count", expr.Count.Of())}, split.partials...)
	stays := plan.MustAggregate(counting, w.anchor, append(w.innerGroups(), plan.Assign("cell", w.Cell), plan.Assign("until", w.Until)), measures)
	return w.addUp(changes(stays), split, nil)
}

// changes adds the measures of each stay to the cell in which it begins, and takes them from that
// in which it ends. Those two are the last of its groups.
func changes(stays *plan.Aggregate) *plan.Aggregate {
	shared, by, tallies := &plan.Shared{Name: "stays", In: stays}, plan.Columns(stays.Groups()), plan.Columns(stays.Measures())
	n := len(by) - 2
	begins, ends := slices.Concat(by[:n+1], tallies), append(plan.Exprs(by[:n]...), by[n+1])
	for _, tally := range tallies {
		ends = append(ends, expr.Negate.Of(tally))
	}
	changes := plan.NewUnion("changes", plan.Columns(plan.Carry(begins...)), plan.Branch{In: shared, Values: plan.Exprs(begins...)}, plan.Branch{In: shared, Values: ends})
	var sums []plan.Assignment
	for _, c := range changes.Columns[n+1:] {
		sums = append(sums, plan.Assign(c.Name, expr.Sum.Of(c)))
	}
	return plan.MustAggregate(changes, changes, plan.Carry(changes.Columns[:n+1]...), sums)
}

func counts(value *plan.Column) []plan.Assignment {
	return []plan.Assignment{plan.Assign("row_count", expr.Count.Of()), plan.Assign("value_count", expr.Count.Of(value))}
}

// lastEndToHold returns the latest end of a window that still holds a cell.
func lastEndToHold(cell expr.Expr, length calendar.Span) expr.Expr {
	end := expr.Add.Of(cell, length.Expr())
	if length.Months == 0 {
		return end
	}
	// A month before each of 28 to 31 March is 28 February.
	day := calendar.Length(1, semantic.Day).Expr()
	return expr.Greatest.Of(end, expr.Subtract.Of(expr.Add.Of(expr.Add.Of(cell, day), length.Expr()), day))
}

// addUp combines, for each bucket, the cells up to that long before its end, or all of
// them. The cells are grouped by the groups and then the cell. Their measures are a
// count of rows and then the partials.
func (w sweep) addUp(cells *plan.Aggregate, split split, length expr.Expr) plan.Step {
	n, keys := len(w.groups), plan.Columns(cells.Groups())
	data := plan.Branch{In: &plan.Shared{Name: w.measure.Column.Name + "_cells", In: cells}, Values: append([]expr.Expr{nil}, plan.Exprs(keys...)...)}
	markers := plan.Branch{In: w.Periods, Values: []expr.Expr{w.Bucket}}
	if groups := plan.Carry(keys[:n]...); n > 0 {
		markers.In = &plan.Join{Left: w.Periods, Right: plan.MustAggregate(data.In, nil, groups, nil)}
		markers.Values = append(markers.Values, plan.Exprs(plan.Columns(groups)...)...)
	}
	markers.Values = append(markers.Values, w.Calendar.WindowEnd(w.Window, w.Bucket))

	cell := plan.NewColumn("cell", expr.Timestamp)
	columns := slices.Concat([]*plan.Column{w.bucket}, plan.Columns(w.groups), []*plan.Column{cell})
	over := &expr.Over{
		Partition: plan.Exprs(plan.Columns(w.groups)...), Order: []expr.Order{{Expr: cell}},
		Frame: &expr.Frame{
			Unit: expr.Range, Start: expr.Edge{Side: syntax.Preceding, Offset: length}, End: expr.Edge{Side: syntax.Preceding, Offset: expr.Constant(expr.Interval, "1 second")},
		},
	}
	if w.Window.Since != "" {
		restart := plan.NewColumn("restart", expr.Timestamp)
		columns, over.Partition = append(columns, restart), append(over.Partition, restart)
		data.Values = append(data.Values, w.Calendar.Restart(w.Window, keys[n]))
		markers.Values = append(markers.Values, w.Calendar.Restart(w.Window, w.Calendar.LastCell(w.Window, w.Bucket)))
	}
	measures := plan.Columns(plan.Carry(plan.Columns(cells.Measures())...))
	data.Values = append(data.Values, plan.Exprs(plan.Columns(cells.Measures())...)...)
	markers.Values = append(markers.Values, make([]expr.Expr, len(measures))...)

	rowCount := plan.Assignment{Column: w.rowCount, Value: expr.Sum.Of(measures[0]).OverWindow(over)}
	sums := &plan.Window{
		In:      plan.NewUnion("timeline", append(columns, measures...), data, markers),
		Columns: []plan.Assignment{rowCount, {Column: w.measure.Column, Value: split.combine(measures[1:], over)}},
	}
	return plan.Where(sums, expr.NotNull(w.bucket), expr.Greater.Of(rowCount.Column, expr.Int(0)))
}
