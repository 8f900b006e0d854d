package query

import (
	"cmp"
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/query/bind"
	"sb/lib/query/expr"
)

// An answer is exact for the call as it was written. This file finds the places where that may
// not be what was meant. Each kind gets one note at most.

func (q *Compiled) noteIntent(n *notes) {
	for _, find := range []func() string{q.coarserRows, q.rowsBeyondFrom, q.repeatedParent, q.someJoinedRow, q.lostNulls, q.filteredMetric, q.missingPeriods, q.overlappingSum} {
		if note := find(); note != "" {
			n.add("%s", note)
		}
	}
	if q.bound.Omitted > 0 {
		n.add("* leaves out the columns that may not be shown.")
	}
}

func (q *Compiled) coarserRows() string {
	from := q.bound.From
	for _, m := range q.figures() {
		switch {
		case !q.isCoarserThanFrom(m):
		case m.At == nil && !slices.ContainsFunc(m.Fields(), func(f *model.Field) bool { return f.Entity == from }):
			return fmt.Sprintf("%s counts each %s once, not once for each %s, and even one with no %[3]s. To leave those out, add filter (where exists(%[3]s)).", m.Name, m.Anchor.Name, from.Name)
		case !m.Call.IgnoresRepeats():
			return fmt.Sprintf("%s counts each %s once, not once for each %s.", m.Name, m.Counted().Name, from.Name)
		}
	}
	return ""
}

// isCoarserThanFrom reports whether the agent aggregates rows that several of from may share.
func (q *Compiled) isCoarserThanFrom(m *bind.Measure) bool {
	from, e := q.bound.From, m.Counted()
	return from != nil && m.Metric == nil && from.Reaches(e, true) && !e.Reaches(from, true)
}

// rowsBeyondFrom finds an aggregate that counts rows which belong to no row of from, as those of a deleted customer.
func (q *Compiled) rowsBeyondFrom() string {
	from := q.bound.From
	for _, m := range q.figures() {
		if from == nil || m.Anchor == from || m.At != nil || slices.ContainsFunc(model.FieldsIn(m.Conditions()), func(f *model.Field) bool { return f.Entity == from }) {
			continue
		}
		path, err := q.compiler.Model.Router(m.Anchor, nil, q.bound.Via).PathTo(from)
		if err == nil && path.ToOne() && path.MayMiss() {
			return fmt.Sprintf("%s also counts each %s that has no %s. To leave those out, add where %s is not null.", m.Name, m.Anchor.Name, from.Name, from.Field(from.Key()[0]).Ref)
		}
	}
	return ""
}

func (q *Compiled) repeatedParent() string {
	var sums []*expr.Call
	for _, m := range q.figures() {
		if m.Metric == nil && m.At == nil {
			sums = append(sums, m.Call)
		}
	}
	for _, st := range q.bound.Stages {
		for _, e := range st.Exprs() {
			sums = append(sums, expr.All[*expr.Call](e)...)
			for _, total := range expr.All[*bind.Total](e) {
				sums = append(sums, total.Call)
			}
		}
	}
	var own model.Path
	if q.bound.Listing != nil {
		own = q.bound.Listing.Branch
	}
	for _, sum := range sums {
		if sum.Func != expr.Sum {
			continue
		}
		if f := parentsValue(sum.Args[0], own); f != nil {
			return fmt.Sprintf("A sum adds %s once for each row that shares it. For each once, write sum(%[1]s) filter (where …).", f.Ref)
		}
	}
	return ""
}

// parentsValue returns a field that is a term of e on its own, and that several of the rows at the
// end of a path may share. It returns nil if there is none.
func parentsValue(e expr.Expr, rows model.Path) *model.Field {
	switch e := e.(type) {
	case *bind.Output:
		return parentsValue(e.Value, rows)
	case *model.Field:
		if shared := e.Path.Shared(rows); e.Type().Class.IsNumber() && (!e.Path[shared:].Reversed().ToOne() || !rows[shared:].ToOne()) {
			return e
		}
		if e.Computed != nil && e.Computed.IsLet {
			return parentsValue(e.Computed.Value, nil)
		}
	case *expr.Call:
		var found *model.Field
		for _, arg := range e.Args {
			f := parentsValue(arg, rows)
			if e.Type().Class == catalog.Boolean || e.Func.Kind != expr.Scalar || f == nil && e.Func.Keeps != expr.KeepsUnit && !expr.IsConstant(arg) {
				return nil
			}
			found = cmp.Or(found, f)
		}
		return found
	}
	return nil
}

// conditions returns the agent's own, in where and in the filters of aggregates.
func (q *Compiled) conditions() (all []expr.Expr) {
	for _, m := range q.figures() {
		all = expr.Union(all, expr.Conjuncts(expr.AllOf(m.View.Where, m.Filter))...)
	}
	return all
}

// negated returns the test within x <> y, x not in (…) or x not like y, and otherwise nil.
func negated(condition expr.Expr) *expr.Call {
	if not := expr.CallOf(condition, expr.Not); not != nil {
		if test, ok := not.Args[0].(*expr.Call); ok && slices.Contains([]*expr.Function{expr.Equal, expr.In, expr.Like, expr.ILike}, test.Func) {
			return test
		}
	}
	return nil
}

func (q *Compiled) someJoinedRow() string {
	for _, condition := range q.conditions() {
		test := cmp.Or(negated(condition), expr.CallOf(condition, expr.IsNull))
		if test == nil {
			continue
		}
		for _, f := range model.FieldsIn(test.Args[0]) {
			if branch := f.Path.UpToLastToMany(); len(branch) > 0 && (q.bound.Listing == nil || !q.bound.Listing.Branch.StartsWith(branch)) {
				return fmt.Sprintf("Each %s is kept if any one %s passes. For those with none, write not exists(%[2]s where …).", branch[0].From.Name, f.Entity.Name)
			}
		}
	}
	return ""
}

func (q *Compiled) lostNulls() string {
	conditions := q.conditions()
	for _, condition := range conditions {
		test := negated(condition)
		if test == nil {
			continue
		}
		f := model.FieldIn(test.Args[0])
		if f != nil && f.MayBeNull() && !slices.ContainsFunc(conditions, func(c expr.Expr) bool { return expr.IsNotNull(c, test.Args[0]) }) {
			return fmt.Sprintf("This leaves out rows whose %s is NULL. To keep them, use is distinct from.", f.Ref)
		}
	}
	return ""
}

func (q *Compiled) filteredMetric() string {
	for _, m := range q.figures() {
		if m.Metric != nil || m.Call.Func != expr.Sum {
			continue
		}
		summed := model.FieldsIn(m.Call)
		if len(summed) == 0 {
			continue
		}
		f, tested := summed[0], model.FieldsIn(m.Conditions())
		untested := func(g *model.Field) bool {
			return !slices.ContainsFunc(append(tested, q.groupedColumns()...), func(t *model.Field) bool { return t.Column == g.Column })
		}
		for _, metric := range q.compiler.Model.MetricsThatSum(f.Column) {
			a := metric.Value.(*model.Reading).Of
			if a.Active != nil && untested(a.Active.To) || slices.ContainsFunc(model.FieldsIn(expr.AllOf(a.Where, a.Filter)), untested) {
				return fmt.Sprintf("The metric %s sums %s under a condition of its own, which this sum lacks.", metric.Name, f.Ref)
			}
		}
	}
	return ""
}

func (q *Compiled) missingPeriods() string {
	if q.bound.Calendar.Grain == "" || q.bound.Fill || q.bound.Listing != nil {
		return ""
	}
	for _, st := range q.bound.Stages {
		for _, e := range st.Exprs() {
			steps := func(c *expr.Call) bool {
				return c.Func == expr.Lag || c.Func == expr.Lead || c.Over != nil && (c.Func == expr.Avg || c.Over.Frame != nil && c.Over.Frame.Start.Offset != nil && c.Over.Frame.Unit == expr.Rows)
			}
			spans := func(t *bind.Total) bool {
				return !keepsBuckets(st) && !slices.Contains([]*expr.Function{expr.Sum, expr.Max, expr.Count}, t.Call.Func) && bind.MeasuresIn(t.Call) != nil
			}
			if slices.ContainsFunc(expr.All[*expr.Call](e), steps) || slices.ContainsFunc(expr.All[*bind.Total](e), spans) {
				return "A period with no rows is skipped, not taken as 0. To count it, set fill."
			}
		}
	}
	return ""
}

func (q *Compiled) overlappingSum() string {
	for _, st := range q.bound.Stages[1:] {
		for _, e := range st.Exprs() {
			for _, total := range expr.All[*bind.Total](e) {
				if total.Call.Func != expr.Sum {
					continue
				}
				for _, m := range bind.MeasuresIn(total.Call.Args[0]) {
					overTime := (m.Snapshot != nil || m.Active != nil) && q.bound.Calendar.Grain != "" && !keepsBuckets(st) && st == q.bound.Stages[1]
					if m.Call.Distinct || overTime || q.overlap(m) != nil {
						return fmt.Sprintf("A later stage adds up groups of %s that may overlap, so something may count twice.", m.Name)
					}
				}
			}
		}
	}
	return ""
}

// keepsBuckets reports whether a later stage groups by the bucket.
func keepsBuckets(st *bind.Stage) bool {
	return slices.ContainsFunc(st.Keys, func(k *bind.Key) bool {
		o, ok := k.Value.(*bind.Output)
		return ok && o.Name == bind.TimeKey
	})
}
