package usage

import (
	"slices"

	"sb/lib/audit"
	"sb/lib/model/semantic"
	"sb/lib/serve/envelope"
)

// This file finds what agents keep computing for themselves.

// A use is one call's computing of a part.
type use struct {
	part
	row audit.Row
	// conditions are the call's, less those that pick a period.
	conditions []part
}

func bySQL(u use) string { return u.sql }

func (l loggedCall) wasAnswered() bool {
	return l.Status != envelope.Failed && l.Status != envelope.Refused
}

func (s *suggester) declareComputed() {
	var figures, values []use
	for _, l := range s.answered {
		if s.ctx.Err() != nil {
			return
		}
		all := s.now.partsOf(l)
		conditions := slices.DeleteFunc(all.conditions, func(c part) bool { return c.isPeriod })
		for _, p := range declarable(all.figures) {
			figures = append(figures, use{p, l.Row, conditions})
		}
		for _, p := range declarable(all.values) {
			values = append(values, use{p, l.Row, nil})
		}
	}
	var metrics [][]use
	for _, uses := range groupBy(figures, bySQL) {
		metrics = append(metrics, groupBy(s.withUsualConditions(uses), func(u use) string { return joinConditions(u.conditions) })...)
	}
	s.acceptFirst(metrics, s.metricFor)
	s.acceptFirst(groupBy(values, bySQL), s.columnFor)
}

// declarable returns the parts that may be declared, each once.
func declarable(all []part) (kept []part) {
	for _, p := range all {
		if p.sql != "" && !slices.ContainsFunc(kept, func(q part) bool { return q.sql == p.sql }) {
			kept = append(kept, p)
		}
	}
	return kept
}

// withUsualConditions keeps, of each use of one figure, the conditions that most of its uses have.
// Those are part of what is meant, and the rest are the question's. A use that loses a condition
// also loses its name, which may speak of it.
func (s *suggester) withUsualConditions(uses []use) []use {
	var all []part
	for _, u := range uses {
		all = append(all, declarable(u.conditions)...)
	}
	usual := largestFirst(groupBy(all, func(c part) string { return c.sql }), max(s.MinCalls, len(uses)/2+1))
	for i, u := range uses {
		uses[i].conditions = nil
		for _, same := range usual {
			if slices.ContainsFunc(u.conditions, func(c part) bool { return c.sql == same[0].sql }) {
				uses[i].conditions = append(uses[i].conditions, same[0])
			}
		}
		if len(uses[i].conditions) < len(u.conditions) {
			uses[i].name = ""
		}
	}
	return uses
}

// acceptFirst accepts the changes of the largest groups that have one.
func (s *suggester) acceptFirst(groups [][]use, changeFor func([]use) (change, bool)) {
	most := len(s.accepted) + maxChanges
	for _, uses := range largestFirst(groups, s.MinCalls) {
		if len(s.accepted) == most || s.ctx.Err() != nil {
			return
		}
		if c, ok := changeFor(uses); ok {
			c.Tally = Tally{len(uses), uses[0].row.ID}
			s.accept(c)
		}
	}
}

// metricFor returns a metric that has the very SQL of a figure, unless one is declared already.
func (s *suggester) metricFor(uses []use) (change, bool) {
	u, where := uses[0], joinConditions(uses[0].conditions)
	sql, m := s.now.figure(u.text, where, u.timeColumn), s.then.Model
	if sql == "" || slices.ContainsFunc(m.Metrics.Names, func(name string) bool { return s.then.figure(name, "", u.timeColumn) == sql }) {
		return change{}, false
	}
	for _, name := range namesFor(uses, u.text+" "+where) {
		c := addMetric(name, u.text, where, "computed "+withCondition(u.text, where))
		if !isTaken(name, m, m.Entities.All...) && !s.breaksCalls(c) { // a call would find a column first
			return c, s.with(c).figure(name, "", u.timeColumn) == sql
		}
	}
	return change{}, false
}

// columnFor is like metricFor, for a computed column. It has the rules of a let, so it means the same.
func (s *suggester) columnFor(uses []use) (change, bool) {
	u := uses[0]
	e := s.then.Model.Entities.Get(u.entity)
	if slices.ContainsFunc(e.Def.Columns, func(c semantic.Column) bool { return c.Expr != "" && s.then.value(e.Name, c.Expr) == u.sql }) {
		return change{}, false
	}
	for _, name := range namesFor(uses, u.text) {
		c := addColumn(e.Name, name, u.text, "computed "+u.text+", here called "+name)
		if !isTaken(name, s.then.Model, e) && !s.breaksCalls(c) {
			return c, s.with(c).value(e.Name, name) != ""
		}
	}
	return change{}, false
}
