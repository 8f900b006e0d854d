package cells

import (
	"cmp"
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/query/bind"
	"sb/lib/query/expr"
)

// A question is what one measure asks of the rows of one entity.
type question struct {
	*reader
	measure *bind.Measure
	// rows is the measure's anchor or, where that counts people by what their rows say, the end of down.
	rows *model.Entity
	down model.Path
	// confidential lists the columns that make it a question for cells.
	confidential []*catalog.Column

	// figure is the one that answers it, or "" if none does. Of an average it is the sum.
	figure string
	// amount is what is added up or counted, and scale turns its sum into that of the measure's argument.
	amount expr.Expr
	scale  func(sum expr.Expr) expr.Expr
	// counted is a value that must not be NULL for a row to count, or nil.
	counted expr.Expr
}

func (r *reader) question(m *bind.Measure) *question {
	exprs := slices.Concat([]expr.Expr{m.Call, m.Conditions()}, m.View.Groups)
	if m.Time != nil {
		exprs = append(exprs, m.Time)
	}
	if m.Active != nil {
		exprs = append(exprs, m.Active.To)
	}
	q := &question{reader: r, measure: m, rows: m.Anchor, confidential: r.guard.Confidential(r.model, m.Anchor, exprs...)}
	call := m.Call
	switch {
	case m.Snapshot != nil || m.Active != nil:
	case call.Func == expr.Count && countsRows(m):
		q.countRows()
	case m.At != nil:
	case call.Func == expr.Count && call.Distinct:
		if people := r.model.PeopleOf(m.Anchor); len(people) == 1 && alike(call.Args[0], people[0].Value(m.Anchor)) {
			q.figure = policy.PeopleFigure
		}
	case call.Distinct:
	case call.Func == expr.Count:
		q.figure, q.counted = policy.RowsFigure, call.Args[0]
		if f := cmp.Or(q.ownConfidential(call.Args[0]), q.ownOpen(call.Args[0])); f != nil && policy.IsAmount(f) {
			q.figure, q.amount, q.counted = policy.CountFigure, f, nil
		}
	case call.Func == expr.Sum || call.Func == expr.Avg:
		q.addUp(call.Args[0])
	}
	return q
}

// countsRows reports whether a count is that of the rows, however it is written.
func countsRows(m *bind.Measure) bool {
	if len(m.Call.Args) == 0 {
		return true
	}
	f, e := model.FieldIn(m.Call.Args[0]), m.Counted()
	if f == nil || !slices.Equal(f.Path, m.At) {
		return false
	}
	if m.Call.Distinct {
		return e.KeyIsProven() && slices.Equal(e.Key(), []*catalog.Column{f.Column})
	}
	return f.Computed == nil && !f.Column.Nullable || slices.Contains(e.Key(), f.Column)
}

// countRows settles whose rows are counted. Patients by their visits' diagnosis are the people in the visits' cells.
func (q *question) countRows() {
	m := q.measure
	up := m.At
	if i := slices.IndexFunc(m.Fields(), func(f *model.Field) bool { return !f.Path.ToOne() }); i >= 0 && up == nil && q.confidential != nil {
		q.down = m.Fields()[i].Path.UpToLastToMany()
		q.rows, up = q.down[len(q.down)-1].To, q.down.Reversed()
	}
	if up == nil {
		q.figure = policy.RowsFigure
		return
	}
	people := q.model.PeopleOf(q.rows)
	if len(people) == 1 && slices.Equal(people[0].Path, up) && !slices.ContainsFunc(up, func(h *model.Hop) bool { return !h.FindsAll() }) {
		q.figure = policy.PeopleFigure
	}
}

// addUp finds the amount of a sum or an average. A confidential one may be scaled by a constant of the operator's.
func (q *question) addUp(arg expr.Expr) {
	isRequested := func(e expr.Expr) bool {
		return slices.ContainsFunc(expr.All[*expr.Call](e), func(c *expr.Call) bool { return c.Requested }) ||
			slices.ContainsFunc(model.NamedIn(e), func(f *model.Field) bool { return f.Computed != nil && f.Computed.IsLet })
	}
	amount, scale := unscaled(arg)
	switch f := q.ownConfidential(amount); {
	case isRequested(arg) || !arg.Type().Class.IsNumber():
	case f != nil:
		q.figure, q.amount, q.scale = policy.SumFigure, f, scale
	case model.FieldIn(amount) != nil && !policy.IsAmount(model.FieldIn(amount)): // a sum of keys tells whose rows a cell holds
	case !slices.ContainsFunc(model.NamedIn(arg), func(f *model.Field) bool { return !q.guard.Shows(f) }):
		q.figure, q.amount, q.scale = policy.SumFigure, arg, func(sum expr.Expr) expr.Expr { return sum }
		if f := model.FieldIn(arg); f != nil {
			q.amount = f
		}
	}
}

// unscaled takes the constant factors off a number, and returns the function that puts them back.
func unscaled(e expr.Expr) (expr.Expr, func(expr.Expr) expr.Expr) {
	e = expr.Unwrapped(e)
	if f, ok := e.(*model.Field); ok && f.Computed != nil && !f.Computed.IsOverridden && len(f.Path) == 0 {
		return unscaled(f.Computed.Value)
	}
	call, ok := e.(*expr.Call)
	at := -1
	switch {
	case !ok:
	case call.Func == expr.Cast && call.Args[0].Type().Class.IsNumber() && (call.Type().Class != catalog.Integer || call.Args[0].Type().Class == catalog.Integer):
		return unscaled(call.Args[0])
	case (call.Func == expr.Multiply || call.Func == expr.Divide) && expr.IsConstant(call.Args[1]):
		at = 0
	case call.Func == expr.Multiply && expr.IsConstant(call.Args[0]):
		at = 1
	}
	if at < 0 {
		return e, func(x expr.Expr) expr.Expr { return x }
	}
	inner, scale := unscaled(call.Args[at])
	return inner, func(x expr.Expr) expr.Expr { return call.Func.Of(scale(x), call.Args[1-at]) }
}

// ownConfidential returns e if it is one of the anchor's own confidential columns, and otherwise nil.
func (q *question) ownConfidential(e expr.Expr) *model.Field {
	if f := model.FieldIn(e); f != nil && len(f.Path) == 0 && slices.Contains(q.confidential, f.Column) && (f.Computed == nil || f.Computed.IsOverridden) {
		return f
	}
	return nil
}

// ownOpen returns e if it is one of the anchor's own open columns that no agent has written, and otherwise nil.
func (q *question) ownOpen(e expr.Expr) *model.Field {
	if f := model.FieldIn(e); f != nil && len(f.Path) == 0 && q.guard.Shows(f) && (f.Computed == nil || !f.Computed.IsLet) {
		return f
	}
	return nil
}

// tables returns those that may answer the question, or why there is none.
func (q *question) tables() (tables []*policy.CellTable, err error) {
	add := func(t *policy.CellTable, fault error) {
		if fault != nil {
			err = cmp.Or(err, fault)
		} else if q.amount != nil || t.Amount == nil {
			tables = append(tables, t)
		}
	}
	if q.figure == "" {
		return nil, q.deny(fmt.Sprintf("%s cannot be computed from cells. They give the sum, the avg and the count of a bare column, and counts of rows and of people; do any arithmetic on the results.", q.measure.Name), "")
	}
	if f := q.ownConfidential(q.amount); f != nil {
		add(q.guard.CellsOf(q.model, f))
		return tables, err
	}
	for _, c := range q.confidential {
		if q.amount == nil && slices.Contains(q.rows.AllColumns(), c) && !c.Member {
			add(q.guard.CellsOf(q.model, q.rows.Field(c)))
		}
	}
	owner, amount := q.rows, q.amount
	f, isBare := amount.(*model.Field)
	if isBare = isBare && f.Computed == nil && len(f.Path) == 0; owner.Breakdown == nil && (amount == nil || isBare) {
		for _, e := range q.model.EntitiesOf(owner.Table) {
			if e.Breakdown != nil && owner.Breakdown == nil {
				owner = e
			}
		}
		if isBare {
			amount = owner.Field(f.Column)
		}
	}
	add(q.guard.CellsOfRows(q.model, owner, amount))
	return tables, err
}

// deny refuses the question. With no remedy, it suggests opening the column.
func (q *question) deny(why, remedy string) *policy.Denial {
	if q.confidential == nil {
		return new(policy.Denial)
	}
	d := q.guard.OnlyByCells(q.model, q.confidential[0])
	d.Message, d.Remedy = d.Message+" "+why, cmp.Or(remedy, d.Remedy)
	return d
}
