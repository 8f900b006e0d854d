package query

import (
	"slices"
	"strings"
	"time"

	"sb/lib/model"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// A Suspect is a test of a column against values that may be misspelt.
type Suspect struct {
	*model.Comparison
	// Decides is set if the answer can have no rows unless the one value matches. Any other slip
	// still gives rows.
	Decides bool

	// Values are read from peek, and looked for within.
	peek, within *Peek
	zone         *time.Location
}

// maxSuspects is how many tests of one call are looked into.
const maxSuspects = 12

// Suspects returns the request's tests for which real values could be suggested.
func (q *Compiled) Suspects() []Suspect {
	var suspects []Suspect
	required := expr.Conjuncts(q.bound.Measures[0].View.Where)
	for _, test := range q.tests() {
		s := Suspect{Comparison: model.ComparisonOf(test), zone: q.bound.Calendar.Zone}
		if !s.IsOfColumn() || len(suspects) == maxSuspects {
			continue
		}
		isRequired := slices.Contains(required, expr.Expr(test)) && test.Func != expr.IsDistinct
		s.Decides = isRequired && len(s.Values) == 1
		if !s.Textual() && (!isRequired || !s.Column.Class().IsNumber() && !s.Column.Class().IsTime()) {
			continue
		}
		s.peek = q.compiler.Peek(s.Entity.Table, s.Entity)
		s.within = s.peek
		if s.peek.Shows(s.Column) {
			suspects = append(suspects, s)
		}
	}
	return suspects
}

// tests returns each of the agent's comparisons, wherever it stands in the first stage or a let.
func (q *Compiled) tests() (tests []*expr.Call) {
	var visit func(expr.Expr)
	visit = func(e expr.Expr) {
		for node := range expr.Walk(e) {
			switch node := node.(type) {
			case *expr.Call:
				if node.Requested && model.ComparisonOf(node) != nil && !slices.ContainsFunc(tests, func(t *expr.Call) bool { return expr.Same(t, node) }) {
					tests = append(tests, node)
				}
			case *model.Exists:
				visit(node.Where)
			case *model.Rollup:
				visit(node.Where)
			}
		}
	}
	view := q.bound.Measures[0].View
	exprs := slices.Concat([]expr.Expr{view.Where}, view.Groups, q.bound.First().Exprs())
	for _, m := range q.figures() {
		exprs = append(exprs, m.Call, m.Filter)
	}
	for _, let := range q.bound.Lets {
		exprs = append(exprs, let.Value)
	}
	for _, e := range exprs {
		visit(e)
	}
	return tests
}

// scan returns a new scan of a peek's rows, and the subject in it.
func (s Suspect) scan(k *Peek) (plan.Step, expr.Expr) {
	scan := plan.NewScan(k.rows, nil)
	if s.IsOfColumn() {
		return scan, scan.Column(s.Column)
	}
	rows, own := plan.From(scan), s.Entity.Field(s.Column)
	subject := rows.PlaceSingle(expr.Replace(s.Subject, func(leaf expr.Expr) expr.Expr {
		if _, isField := leaf.(*model.Field); isField {
			return own
		}
		return leaf
	}))
	return rows.Rows, subject
}

// distinct returns the distinct values of a column, in the order given and up to n of them.
func distinct(rows plan.Step, value plan.Assignment, n int, descending ...bool) *plan.Limit {
	first := &plan.Limit{In: plan.MustAggregate(rows, nil, []plan.Assignment{value}, nil), Count: n}
	for _, d := range descending {
		first.Order = append(first.Order, expr.Order{Expr: value.Column, Descending: d})
	}
	return first
}

// Distinct reads up to n values of the column, from a bounded number of rows.
func (s Suspect) Distinct(n, rows int) Query {
	scan, column := s.scan(s.peek)
	value := shown(s.Column.Name, column)
	q := s.peek.query(distinct(&plan.Limit{In: scan, Count: rows}, value, n), value.Column)
	q.screened[0] = screenedOf(q.Guard, s.Field)
	return q
}

// Exists reads one row if any matches the value, which is one of the filter's.
func (s Suspect) Exists(value string) Query {
	test := s.Test
	if s.IsExact() {
		test = expr.Equal
	}
	scan, column := s.scan(s.within)
	return s.within.query(&plan.Limit{In: plan.Where(scan, test.Of(column, expr.Unread(value, s.zone))), Count: 1})
}

// Neighbours reads up to n values that are like the given one: for text, those that hold
// its start or its end in any letter case, and otherwise those on either side.
func (s Suspect) Neighbours(value string, n int) Query {
	scan, column := s.scan(s.peek)
	near := shown(s.Column.Name, column)
	if s.Textual() {
		letters := []rune(strings.ToLower(strings.Trim(value, " %")))
		half := max(min(len(letters), 3), len(letters)/2)
		holds := func(piece []rune) expr.Expr {
			return expr.Contains.Of(expr.Lower.Of(expr.CastTo(column, expr.Text)), expr.TextParam(string(piece)))
		}
		return s.peek.query(distinct(plan.Where(scan, expr.Or.Of(holds(letters[:half]), holds(letters[len(letters)-half:]))), near, n), near.Column)
	}
	side := func(test *expr.Function) plan.Branch {
		rows := plan.Where(scan, test.Of(column, expr.Unread(value, s.zone)))
		return plan.Branch{In: distinct(rows, near, n/2, test == expr.Less), Values: plan.Exprs(near.Column)}
	}
	both := plan.NewUnion("neighbours", plan.Columns(plan.Carry(near.Column)), side(expr.Less), side(expr.Greater))
	return s.peek.query(&plan.Limit{In: both, Order: []expr.Order{{Expr: both.Columns[0]}}, Count: n}, both.Columns[0])
}
