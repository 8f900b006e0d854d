package bind

import (
	"cmp"
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
)

// A ResultTest is one of the first stage's conditions on its result.
type ResultTest struct {
	// Name is that of the figure that it tests.
	Name string
	// IsHidden is set if that is not shown. Other is then the entity of a figure that is shown,
	// and that the test reads no rows of, or nil.
	IsHidden bool
	Other    *model.Entity
}

// ResultTests returns those that read a figure.
func (q *Query) ResultTests() (tests []ResultTest) {
	st := q.First()
	var shown []*Measure
	for _, o := range st.Shown() {
		shown = append(shown, MeasuresIn(o.Value)...)
	}
	for _, condition := range expr.Conjuncts(st.Having) {
		tested := MeasuresIn(condition)
		if tested == nil {
			continue
		}
		test := ResultTest{Name: tested[0].Name, IsHidden: slices.ContainsFunc(tested, func(m *Measure) bool { return !slices.Contains(shown, m) })}
		for _, o := range st.Outputs {
			if o.Hidden && o.Metric != nil && slices.ContainsFunc(slices.Collect(expr.Walk(condition)), func(e expr.Expr) bool { return expr.Same(e, o.Value) }) {
				test.Name, test.IsHidden = o.Name, true
			}
		}
		for _, m := range shown {
			if test.Other == nil && !slices.ContainsFunc(tested, func(t *Measure) bool { return t.Anchor == m.Anchor }) {
				test.Other = m.Anchor
			}
		}
		tests = append(tests, test)
	}
	return tests
}

// CheckHaving refuses a test of a figure that can only have been meant to pick rows of an
// entity: "orgs with two documents or more". With nothing to group by, it would test the
// total of all documents, and keep or drop the count of all orgs.
func (q *Query) CheckHaving(declaredOnly bool) error {
	if st := q.First(); len(st.Keys) > len(st.Splits) || st.Bucket != nil {
		return nil
	}
	for _, test := range q.ResultTests() {
		if test.Other == nil && !test.IsHidden {
			continue
		}
		counted := cmp.Or(test.Other, q.Anchor())
		var key []string
		for _, c := range counted.Key() {
			key = append(key, counted.Field(c).Ref.String())
		}
		err := request.Invalid("A filter on %s keeps or drops rows of the result. With no groups it would test the total, and not each %s. To test each, group by %s.",
			test.Name, counted.Name, strings.Join(key, " and ")).About(counted.Name)
		if test.Other == nil || declaredOnly {
			return err
		}
		err.Message += " To count those that pass, give each its figure in a let of query, and test that in where."
		return err.MendInto(func(call request.Call) request.Call { return q.testEach(call, counted) })
	}
	return nil
}

// testEach returns the query that puts a call's tests of figures to each row of an entity, or nil.
func (q *Query) testEach(call request.Call, e *model.Entity) request.Call {
	var r request.Query
	switch call := call.(type) {
	case request.Query:
		r = call.Clone()
	case request.GetMetric:
		r = call.AsQuery()
	}
	if r.TimeRange != nil { // which a let does not obey
		return nil
	}
	name := syntax.NewName(e.Name, "passes").String()
	r.Let = append(r.Let, name+" = "+r.Having)
	if r.Where != "" {
		name = "(" + r.Where + ") and " + name
	}
	r.Where, r.Having = name, ""
	return r
}
