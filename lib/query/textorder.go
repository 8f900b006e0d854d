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
	// unsortable matches the other dates, times with an offset, and negative numbers.
	unsortable = regexp.MustCompile(`(?i)^(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([T ][\d:.]+ ?([+-][\d:]+|[a-z]+)?)?|-\d+(\.\d+)?|` +
		`(\d{1,4}[-/. ]*)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/., ]*\d{1,4}([-/., ]+\d[\d:]*)*)$`)
	digit = regexp.MustCompile(`\d`)
)

// textRangesIn returns each range test in a step that sets a text column against a date or a number.
func textRangesIn(s plan.Step) (ranges []textRange) {
	var exprs []expr.Expr
	switch s := s.(type) {
	case *plan.Filter:
		exprs = expr.Conjuncts(s.Condition)
	case *plan.Project:
		exprs = plan.Values(s.Columns)
	case *plan.Aggregate:
		exprs = plan.Values(slices.Concat(s.Groups(), s.Measures()))
	}
	for _, e := range exprs {
		for _, call := range expr.All[*expr.Call](e) {
			r, ok := readTextRange(call, s)
			if _, isFilter := s.(*plan.Filter); isFilter {
				r.beside = exprs
			}
			if ok {
				ranges = append(ranges, r)
			}
		}
	}
	return ranges
}

// textColumn returns the stored text column whose values a column of some rows has: itself, or
// that of which it is the least or the greatest. It returns nil if there is none.
func textColumn(e expr.Expr, rows plan.Step) *plan.Column {
	column, ok := e.(*plan.Column)
	if call, isCall := e.(*expr.Call); isCall && (call.Func == expr.Min || call.Func == expr.Max) {
		return textColumn(call.Args[0], rows)
	}
	if !ok || column.Type().Class != catalog.Text {
		return nil
	}
	if column.Stored != nil {
		return column
	}
	return textColumn(plan.ValueOf(column, rows), rows)
}

// A textRange compares a text column, by its order, with what looks like a date or a number.
type textRange struct {
	*expr.Call
	column *plan.Column
	bound  string
	// beside holds the conditions that stand beside it.
	beside []expr.Expr
}

func readTextRange(condition expr.Expr, rows plan.Step) (textRange, bool) {
	call, ok := condition.(*expr.Call)
	if !ok || !slices.Contains([]*expr.Function{expr.Less, expr.LessOrEqual, expr.Greater, expr.GreaterOrEqual}, call.Func) {
		return textRange{}, false
	}
	column := textColumn(call.Args[0], rows)
	bound, isLiteral := call.Args[1].(*expr.Literal)
	if column == nil || !isLiteral {
		return textRange{}, false
	}
	r := textRange{Call: call.Func.Of(column, bound), column: column, bound: bound.Text}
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
		"and here they are not. Check how the value is written, use eq, in or starts_with, or convert the column with to_date or a cast.",
		entity.Field(r.column.Stored).Ref, example, what).About(entity.Name)
}

// ownConditions returns those that all the rows of a scan have passed.
func ownConditions(scan *plan.Scan) (conditions []expr.Expr) {
	for s := range plan.Walk(scan) {
		if filter, ok := s.(*plan.Filter); ok {
			conditions = append(conditions, expr.Conjuncts(filter.Condition)...)
		}
	}
	return conditions
}

// misfits returns a plan that finds a value in another form than the bound's. It looks
// among the rows that pass the other open conditions on that entity, as one key of a table
// of settings may hold dates and the next one names.
func (c *Compiler) misfits(r textRange) plan.Query {
	scan := r.column.Scan
	var where []expr.Expr
	for _, condition := range slices.Concat(ownConditions(scan), r.beside) {
		isRange := textRangesIn(&plan.Filter{In: scan, Condition: condition}) != nil
		elsewhere := func(other *plan.Column) bool {
			return other.Scan != scan || other.Stored == nil || !c.shows(other.Stored)
		}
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

	entity := scan.Entity
	if c.Model.MayUnfilter(entity) {
		entity = entity.Unfiltered()
	}
	rows := plan.NewScan(entity, nil)
	condition := expr.Replace(expr.AllOf(where...), func(leaf expr.Expr) expr.Expr {
		if column, ok := leaf.(*plan.Column); ok {
			return rows.Column(column.Stored)
		}
		return leaf
	})
	return plan.Query{In: &plan.Limit{In: plan.Where(rows, condition), Count: 1}}
}
