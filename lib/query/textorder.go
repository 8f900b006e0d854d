package query

import (
	"regexp"
	"slices"

	"sb/lib/catalog"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
	"sb/lib/query/request"
)

// Dates and numbers are often kept in text columns. Text sorts as they do only while all
// of it has one form, with the largest unit first: 31/01/2026 sorts after 2026-02-01, and
// 9 after 10. So where such a column is compared with a date or a number, a further query
// looks for a value in another form.

var (
	sortableDate   = regexp.MustCompile(`^\d{4}([-/.]\d\d){1,2}([T ]\d\d(:\d\d){0,2}(\.\d+)?)?Z?$`)
	sortableNumber = regexp.MustCompile(`^\d+(\.\d+)?$`)
	unsortable     = regexp.MustCompile(`^(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([T ][\d:.]+)?|-\d+(\.\d+)?)$`)
	digit          = regexp.MustCompile(`\d`)
)

// A textOrderCheck is a query that finds a row if a comparison of text would mislead.
type textOrderCheck struct {
	Query
	fault *request.Error
}

// textOrderChecks returns one for each range test in a plan that sets a text column against
// a date or a number.
func (c *Compiler) textOrderChecks(planned plan.Query) ([]textOrderCheck, error) {
	var checks []textOrderCheck
	for s := range plan.Walk(planned.In) {
		var conditions []expr.Expr
		switch s := s.(type) {
		case *plan.Filter:
			conditions = expr.Conjuncts(s.Condition)
		case *plan.Scan:
			conditions = expr.Conjuncts(s.Where)
		}
		for _, condition := range conditions {
			test, ok := readTextRange(condition)
			if !ok {
				continue
			}
			fault := test.fault()
			if test.form() == "" {
				return nil, fault
			}
			q, err := c.print(c.misfits(test, conditions))
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(checks, func(known textOrderCheck) bool { return known.SQL == q.SQL && slices.Equal(known.Params, q.Params) }) {
				checks = append(checks, textOrderCheck{q, fault})
			}
		}
	}
	return checks, nil
}

// A textRange compares a text column, by its order, with what looks like a date or a number.
type textRange struct {
	*expr.Call
	column *plan.Column
	bound  string
}

func readTextRange(condition expr.Expr) (textRange, bool) {
	call, ok := condition.(*expr.Call)
	if !ok || !slices.Contains([]*expr.Function{expr.Less, expr.LessOrEqual, expr.Greater, expr.GreaterOrEqual}, call.Func) {
		return textRange{}, false
	}
	column, isColumn := call.Args[0].(*plan.Column)
	bound, isLiteral := call.Args[1].(*expr.Literal)
	if !isColumn || !isLiteral || column.Stored == nil || column.Type().Class != catalog.Text {
		return textRange{}, false
	}
	r := textRange{call, column, bound.Text}
	return r, r.form() != "" || unsortable.MatchString(r.bound)
}

// form returns a pattern for the values that sort rightly beside the bound, or "" if none do.
func (r textRange) form() string {
	if !sortableDate.MatchString(r.bound) && !sortableNumber.MatchString(r.bound) {
		return ""
	}
	form := "^" + digit.ReplaceAllString(regexp.QuoteMeta(r.bound), "[0-9]")
	if r.Func == expr.Less || r.Func == expr.GreaterOrEqual { // for which what follows, such as a time of day, makes no odds
		return form + "([^0-9]|$)"
	}
	return form + "$"
}

func (r textRange) fault() *request.Error {
	entity := r.column.Scan.Entity
	what, example := "dates", "31/01/2026 comes after 2026-02-01"
	if sortableNumber.MatchString(r.bound) || r.bound[0] == '-' {
		what, example = "numbers", "9 comes after 10"
	}
	return request.Invalid("%s is text, so a range compares it letter by letter, and %s. That is right only for %s that are all written alike, with the largest unit first, "+
		"and here they are not. Use eq, in or starts_with, or have the operator define the entity on a view that casts the column.",
		entity.Field(r.column.Stored).Ref, example, what).About(entity.Name)
}

// misfits returns a plan that finds a value in another form than the bound's. It looks
// among the rows that pass the other open conditions on that entity, as one key of a table
// of settings may hold dates and the next one names.
func (c *Compiler) misfits(r textRange, beside []expr.Expr) plan.Query {
	scan := r.column.Scan
	var where []expr.Expr
	for _, condition := range slices.Concat(expr.Conjuncts(scan.Where), beside) {
		_, isRange := readTextRange(condition)
		elsewhere := func(other *plan.Column) bool { return other.Scan != scan || !c.shows(other.Stored) }
		if !isRange && !expr.Holds(where, condition) && !slices.ContainsFunc(expr.All[*plan.Column](condition), elsewhere) {
			where = append(where, condition)
		}
	}
	matches := func(pattern string) expr.Expr {
		return expr.Matches.Of(expr.CastTo(r.column, expr.Text), expr.TextParam(pattern))
	}
	// Beside a number, a code such as A12 has its place in the alphabet. Beside a date,
	// anything that passes the test has been taken for one.
	misleads := matches(`^\s*[-+.]?[0-9]`)
	if !sortableNumber.MatchString(r.bound) {
		misleads = expr.Or.Of(matches("[0-9]"), r.Call)
	}
	where = append(where, expr.Not.Of(matches(r.form())), misleads)

	entity := *scan.Entity
	entity.Filters = nil
	rows := plan.NewScan(&entity)
	condition := expr.Replace(expr.AllOf(where...), func(leaf expr.Expr) expr.Expr {
		if column, ok := leaf.(*plan.Column); ok {
			return rows.Column(column.Stored)
		}
		return leaf
	})
	return plan.Query{In: &plan.Limit{In: plan.Where(rows, condition), Count: 1}}
}
