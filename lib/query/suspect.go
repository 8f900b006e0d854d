package query

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"sb/lib/model"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// A Suspect is a test of a column against values that may be misspelt.
type Suspect struct {
	*model.Field
	Values []string
	// Decides is set if the answer can have no rows unless the one value matches. Any other slip
	// still gives rows.
	Decides bool

	test *expr.Function
	peek *Peek
	zone *time.Location
}

// maxSuspects is how many tests of one call are looked into.
const maxSuspects = 12

// Suspects returns the request's tests for which real values could be suggested.
func (q *Compiled) Suspects() []Suspect {
	var suspects []Suspect
	required := expr.Conjuncts(q.bound.Measures[0].View.Where)
	for _, test := range q.tests() {
		s := Suspect{Field: model.FieldIn(test.Args[0]), test: test.Func, zone: q.bound.Calendar.Zone}
		for _, arg := range test.Args[1:] {
			if literals := expr.All[*expr.Literal](arg); expr.IsValue(arg) && literals[0].Given != "" {
				s.Values = append(s.Values, literals[0].Given)
			}
		}
		if s.Field == nil || s.Computed != nil || s.Values == nil || len(suspects) == maxSuspects {
			continue
		}
		isRequired := slices.Contains(required, expr.Expr(test)) && test.Func != expr.IsDistinct
		s.Decides = isRequired && len(s.Values) == 1
		if !s.Textual() && (!isRequired || !s.Column.Class().IsNumber() && !s.Column.Class().IsTime()) {
			continue
		}
		if s.peek = q.compiler.Peek(s.Entity.Table, s.Entity); s.peek.Shows(s.Column) {
			suspects = append(suspects, s)
		}
	}
	return suspects
}

// matchers are the tests in which a value that matches nothing is likely a slip. A bound of a
// range need not be a real value.
var matchers = []*expr.Function{expr.Equal, expr.In, expr.IsDistinct, expr.Contains, expr.StartsWith, expr.Like, expr.ILike}

// tests returns each of the agent's matchers, wherever it stands in the first stage or a let.
func (q *Compiled) tests() (tests []*expr.Call) {
	var visit func(expr.Expr)
	visit = func(e expr.Expr) {
		for node := range expr.Walk(e) {
			switch node := node.(type) {
			case *expr.Call:
				if node.Requested && slices.Contains(matchers, node.Func) && !slices.ContainsFunc(tests, func(t *expr.Call) bool { return expr.Same(t, node) }) {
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

// IsExact reports whether the test is for the very values, and not for a part or a pattern.
func (s Suspect) IsExact() bool { return s.test.IsComparison() }

// OtherCases returns those of some real values that only their letter case keeps from passing the test.
func (s Suspect) OtherCases(stored []string) []string {
	if s.test == expr.ILike || s.Type().Is("citext") || s.IsExact() && !s.Type().Collation.IsExact() {
		return nil
	}
	exact, caseless := s.matcher(s.Values, false), s.matcher(s.Values, true)
	return slices.DeleteFunc(slices.Clone(stored), func(v string) bool { return !caseless(v) || exact(v) })
}

// Matches reports whether any of some real values is seen to pass the test for one of its values.
func (s Suspect) Matches(stored []string, given string) bool {
	return slices.ContainsFunc(stored, s.matcher([]string{given}, s.test == expr.ILike))
}

var likeAsRegexp = strings.NewReplacer(`\\%`, "%", `\\_`, "_", "%", ".*", "_", ".")

// matcher returns the test as a function of a text.
func (s Suspect) matcher(values []string, caseless bool) func(string) bool {
	if s.IsExact() {
		return func(stored string) bool {
			if s.Type().Is("bpchar") {
				stored = strings.TrimRight(stored, " ")
			}
			return slices.ContainsFunc(values, func(v string) bool { return v == stored || caseless && strings.EqualFold(v, stored) })
		}
	}
	pattern := regexp.QuoteMeta(values[0])
	switch s.test {
	case expr.StartsWith:
		pattern = "^" + pattern
	case expr.Like, expr.ILike:
		pattern = "^" + likeAsRegexp.Replace(pattern) + "$"
	}
	if caseless {
		pattern = "(?i)" + pattern
	}
	compiled, err := regexp.Compile("(?s)" + pattern)
	return func(stored string) bool { return err == nil && compiled.MatchString(stored) }
}

// Textual reports whether the column's values are near by spelling, not by order.
func (s Suspect) Textual() bool { return s.Type().IsTextual() }

// scan returns a new scan of the entity's rows, and the suspect column in it.
func (s Suspect) scan() (*plan.Scan, *plan.Column) {
	scan := plan.NewScan(s.peek.rows, nil)
	return scan, scan.Column(s.Column)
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
	scan, column := s.scan()
	value := shown(column)
	return s.peek.query(distinct(&plan.Limit{In: scan, Count: rows}, value, n), value.Column)
}

// Exists reads one row if any matches the value, which is one of the filter's.
func (s Suspect) Exists(value string) Query {
	test := s.test
	if s.IsExact() {
		test = expr.Equal
	}
	scan, column := s.scan()
	return s.peek.query(&plan.Limit{In: plan.Where(scan, test.Of(column, expr.Unread(value, s.zone))), Count: 1})
}

// Neighbours reads up to n values that are like the given one: for text, those that hold
// its start or its end in any letter case, and otherwise those on either side.
func (s Suspect) Neighbours(value string, n int) Query {
	scan, column := s.scan()
	near := shown(column)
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
