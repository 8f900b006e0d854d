package query

import (
	"slices"

	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// This file finds what is wrong with definitions by compiling calls of them.

// MetricFault returns why every call of a metric fails, or nil. That is a definition which is broken,
// or a refusal by the policy.
func (c *Compiler) MetricFault(m *model.Metric) (refusal *request.Error) {
	// A call that asks for more reads more. But a window needs a grain before the policy has a say.
	for _, grain := range slices.Concat([]semantic.Grain{""}, m.Def.TimeGrains, semantic.AllGrains) {
		switch fault := c.Fault(request.GetMetric{Name: m.Name, Options: request.Options{TimeGrain: string(grain)}}); {
		case fault == nil:
			return nil
		case fault.Kind == envelope.SchemaDrift && fault.Cause != nil:
			return fault
		case refusal == nil && fault.Kind == envelope.PIIBlocked:
			refusal = fault
		}
	}
	return refusal
}

// DeclaredSuspects returns the comparisons of text in the definitions that the request rests on.
func (q *Compiled) DeclaredSuspects() (suspects []Suspect) {
	var anchors []*model.Entity
	for _, m := range q.bound.Measures {
		anchors = append(anchors, m.Anchor)
	}
	for _, comparison := range q.bound.Reads.Comparisons(anchors...) {
		if s, ok := q.compiler.DeclaredSuspect(comparison); ok && len(suspects) < maxSuspects {
			suspects = append(suspects, s)
		}
	}
	return suspects
}

// DeclaredSuspect returns a definition's comparison as a suspect, unless the policy guards its
// values. A value is looked for in the whole table, since a definition may rightly name one that
// its entity leaves out. Those that are read come from the rows that the entity keeps, or would
// keep but for this comparison.
func (c *Compiler) DeclaredSuspect(comparison *model.Comparison) (Suspect, bool) {
	e := comparison.Entity
	if e.Broken() != nil || !c.Model.MayUnfilter(e) || !c.Guard.Shows(comparison.Field) {
		return Suspect{}, false
	}
	kept := *e
	kept.Where = expr.AllOf(slices.DeleteFunc(slices.Clone(expr.Conjuncts(e.Where)), func(condition expr.Expr) bool {
		return comparison.In == e.ID && slices.ContainsFunc(expr.All[*expr.Call](condition), func(test *expr.Call) bool {
			other := model.ComparisonOf(test)
			return other != nil && comparison.Repeats(other)
		})
	})...)
	s := Suspect{Comparison: comparison, peek: c.Peek(e.Table, &kept), within: c.Peek(e.Table, e.Unfiltered()), zone: c.Model.Calendar.Zone}
	if s.peek == nil || s.within == nil {
		return Suspect{}, false
	}
	if s.IsOfColumn() {
		return s, s.peek.Shows(s.Column)
	}
	rows, value := s.scan(s.peek)
	shown := plan.Assign(s.Column.Name, value)
	_, err := c.Guard.Check(c.Model, plan.Query{In: &plan.Project{In: rows, Columns: []plan.Assignment{shown}}, Columns: plan.Carry(shown.Column)})
	return s, err == nil
}
