// Package planner is the compiler's third stage. It writes down what a bound query
// means, as plainly as it can: for each measure, start from its anchor, LEFT JOIN all
// that is named, filter, and aggregate the distinct anchor rows of each group. Making
// that fast is left to package rewrite. Begin with [Plan].
package planner

import (
	"cmp"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/query/bind"
	"sb/lib/query/cells"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// Plan returns the plan of a query. Its columns are those that the last stage shows. Sortable
// says which columns may settle the order of rows that the request leaves open. FromCells
// may be nil.
func Plan(m *model.Model, q *bind.Query, fromCells *cells.Readings, sortable func(*catalog.Column) bool) plan.Query {
	p := &planner{Query: q, model: m, cells: fromCells, sortable: sortable, leaves: map[expr.Expr]expr.Expr{}}
	if q.Listing != nil {
		p.list()
	} else {
		p.merge()
	}
	for i, st := range q.Stages {
		if i > 0 {
			p.reread(st)
		}
		p.finish(st)
	}
	result := plan.Query{Pooled: p.pooled}
	if fromCells != nil {
		result.Incomplete = p.addIncomplete()
	}
	result.In = &plan.Limit{In: p.rows, Order: p.order, Count: q.Kept, Offset: q.Cursor.Offset}
	for _, o := range q.Last().Shown() {
		result.Columns = append(result.Columns, plan.Assign(o.Alias, p.leaves[o]))
	}
	if len(q.Stages) == 1 && !q.Last().Distinct {
		result.Matched = p.matched
	}
	return result
}

type planner struct {
	*bind.Query
	model    *model.Model
	cells    *cells.Readings
	sortable func(*catalog.Column) bool
	// anchors has one scan for each entity, so that parts can be seen to read the same rows.
	anchors []*plan.Scan
	periods *plan.Periods
	// matched and pooled are as in [plan.Query].
	matched, pooled *plan.Column

	// rows is the plan so far, and order one that settles theirs, as far as they differ.
	rows  plan.Step
	order []expr.Order
	// leaves gives those of the bound expressions in terms of the rows' columns.
	leaves map[expr.Expr]expr.Expr
}

func (p *planner) anchor(e *model.Entity) *plan.Scan {
	if i := slices.IndexFunc(p.anchors, func(s *plan.Scan) bool { return s.Entity == e }); i >= 0 {
		return p.anchors[i]
	}
	p.anchors = append(p.anchors, plan.NewScan(e, p.sortable))
	return p.anchors[len(p.anchors)-1]
}

// read returns a bound expression in terms of the rows' columns.
func (p *planner) read(e expr.Expr) expr.Expr {
	if p.pooled != nil {
		e = expr.Rewrite(e, p.apartFromNull)
	}
	return expr.Replace(e, func(leaf expr.Expr) expr.Expr { return cmp.Or(p.leaves[leaf], leaf) })
}

// list joins the rows of a listing, each once.
func (p *planner) list() {
	m, st := p.Measures[0], p.First()
	joined := plan.From(p.anchor(m.Anchor))
	for _, e := range append(st.Exprs(), p.Listing.Key...) {
		for leaf := range expr.Walk(e) {
			switch leaf.(type) {
			case *model.Field, *model.Exists:
				p.leaves[leaf] = joined.PlaceSingle(leaf)
			}
		}
	}
	if m.Time != nil {
		time := p.model.Value(m.Time)
		if st.Bucket != nil {
			p.leaves[st.Bucket] = p.Calendar.Shown(p.Calendar.Bucket(p.Calendar.Grain, joined.PlaceSingle(time)))
		}
		joined.Keep(p.Calendar.Within(joined.Place(time), p.Calendar.Range())...)
	}
	joined.Keep(joined.Place(m.View.Where))
	listed := []expr.Expr{joined.Anchor.Row()}
	for n, h := range p.Listing.Branch {
		if !h.ToOne {
			listed = append(listed, joined.Reach(p.Listing.Branch[:n+1]).Row())
		}
	}
	p.rows = joined.Once(listed...)
	for _, key := range p.Listing.Key {
		p.order = expr.ThenBy(p.order, expr.Order{Expr: p.read(key)})
	}
	for _, o := range st.Shown() {
		if !p.Listing.IsTotal && !expr.HasWindow(o.Value) && !expr.IsConstant(o.Value) {
			p.order = expr.ThenBy(p.order, expr.Order{Expr: expr.Comparable(p.read(o.Value))})
		}
	}
}

// reread filters the result of one stage for the next, and aggregates it if that one does.
func (p *planner) reread(st *bind.Stage) {
	result := plan.NewResult(p.rows)
	if p.rows = plan.Where(result, p.read(st.Where)); !st.Groups {
		return
	}
	var groups, measures []plan.Assignment
	var bound []expr.Expr
	for _, k := range st.Keys {
		groups, bound = append(groups, plan.Assign("key", p.read(k.Value))), append(bound, k.Value)
		p.leaves[k] = groups[len(groups)-1].Column
	}
	for _, e := range st.Exprs() {
		for _, total := range expr.All[*bind.Total](e) {
			measures = append(measures, plan.Assign(total.Call.Func.Name, p.read(total.Call)))
			p.leaves[total] = total.Call.OrDefault(measures[len(measures)-1].Column)
		}
	}
	groups = p.withPoolKey(groups, bound)
	p.rows, p.order = plan.MustAggregate(p.rows, result, groups, measures), expr.Ascending(plan.Exprs(plan.Columns(groups)...)...)
}

// finish makes a stage's result of its rows. The parts of having that use a window come after
// the windows, and the others before.
func (p *planner) finish(st *bind.Stage) {
	var values, late []expr.Expr
	for _, o := range st.Outputs {
		values = append(values, p.read(o.Value))
	}
	for _, o := range st.Order {
		values = append(values, p.read(o.Expr))
	}
	for _, condition := range expr.Conjuncts(p.read(st.Having)) {
		if expr.HasWindow(condition) {
			late = append(late, condition)
		} else {
			p.rows = plan.Where(p.rows, condition)
		}
	}
	p.rows, values = plan.LiftWindows(p.rows, p.order, append(values, late...)...)
	outputs, keys, late := values[:len(st.Outputs)], values[len(st.Outputs):][:len(st.Order)], values[len(st.Outputs)+len(st.Order):]
	p.rows = plan.Where(p.rows, late...)
	if st.Distinct {
		p.dropRepeats(st, outputs, keys)
	}
	var order []expr.Order
	for i, o := range st.Order {
		if o.Expr = keys[i]; !expr.IsConstant(o.Expr) {
			order = expr.ThenBy(order, o)
		}
	}
	p.order = expr.ThenBy(order, p.order...)
	p.name(st, outputs)
	if st.Limit > 0 {
		p.rows = &plan.Limit{In: p.rows, Order: p.order, Count: st.Limit}
	}
}

// dropRepeats keeps each combination of outputs once. It puts the new columns in their place,
// and in that of the keys of the sort, which are among them.
func (p *planner) dropRepeats(st *bind.Stage, outputs, keys []expr.Expr) {
	groups, bound := make([]plan.Assignment, len(outputs)), make([]expr.Expr, len(outputs))
	for i, value := range outputs {
		groups[i], bound[i] = plan.Assign("value", expr.Comparable(value)), st.Outputs[i].Value
		outputs[i] = groups[i].Column
	}
	for i, key := range keys {
		keys[i] = groups[slices.IndexFunc(groups, func(g plan.Assignment) bool { return expr.Same(g.Value, key) })].Column
	}
	groups = p.withPoolKey(groups, bound)
	p.rows, p.order = plan.MustAggregate(p.rows, nil, groups, nil), expr.Ascending(plan.Exprs(plan.Columns(groups)...)...)
}

// name gives the outputs of a stage their values. For the next stage to read, those and the keys
// of the order become columns.
func (p *planner) name(st *bind.Stage, outputs []expr.Expr) {
	if st == p.Last() {
		for i, o := range st.Outputs {
			p.leaves[o] = outputs[i]
		}
		return
	}
	project := &plan.Project{In: p.rows}
	for i, o := range st.Outputs {
		project.Columns = append(project.Columns, plan.Assign(o.Alias, outputs[i]))
		p.leaves[o] = project.Columns[i].Column
	}
	p.order = slices.Clone(p.order)
	for i, o := range p.order {
		at := slices.IndexFunc(project.Columns, func(a plan.Assignment) bool { return expr.Same(a.Value, o.Expr) })
		if at < 0 {
			at, project.Columns = len(project.Columns), append(project.Columns, plan.Assign("place", o.Expr))
		}
		p.order[i].Expr = project.Columns[at].Column
	}
	p.rows = project
}
