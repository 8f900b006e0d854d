package sql

import (
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// join adds a step's right side to the rows of its left.
func (p *printer) join(q *selection, s *plan.Join) *selection {
	q = q.nestedUnless(q.isPlain())
	if one, ok := s.Right.(*plan.Aggregate); ok && one.IsByKeys() && len(one.Groups()) == 0 {
		if p.citus { // which refuses a condition that reads no table beside an outer join
			return p.joinTo(q, p.step(one, nil), new(plan.Join))
		}
		return p.withFigures(q, one)
	}
	return p.joinTo(q, p.step(s.Right, nil), s)
}

// joinTo joins the rows of a step's right side to a plain selection of those on its left.
func (p *printer) joinTo(q, sub *selection, s *plan.Join) *selection {
	q, sub = p.bringTogether(q, sub, s)
	right, own := sub.asSource(), []string(nil)
	if sub.isPlain() && len(sub.from.sources) == 1 && sub.from.computed == nil {
		right, own = sub.from.sources[0], sub.where
	}
	if slices.ContainsFunc(q.from.sources, func(from source) bool { return from.alias == right.alias }) { // as for a second rollup of one scan
		right.alias = p.aliases.fresh("figures")
	}
	on := p.equalities(s.On, q.scope, &scope{sources: []source{right}})
	q.from.sources = append(q.from.sources, right)
	on = slices.Concat(on, own, p.conditions(s.Where, q.scope))
	joined := &q.from.sources[len(q.from.sources)-1]
	switch {
	case s.KeepsUnmatched:
		joined.join, joined.on = "LEFT JOIN ", " ON "+strings.Join(on, " AND ")
	case len(on) > 0:
		joined.join, joined.on = "JOIN ", " ON "+strings.Join(on, " AND ")
	default:
		joined.join = "CROSS JOIN "
	}
	return q
}

// withFigures gives a selection the measures of one row as subqueries, which Postgres computes
// first and can then filter a scan by.
func (p *printer) withFigures(q *selection, one *plan.Aggregate) *selection {
	from := p.share(&plan.Shared{Name: "figures", In: one}) // now, so that it comes before any step that reads it
	for _, m := range one.Measures() {
		q.scope.computed = append(q.scope.computed, computed{m.Column, func() phrase {
			return atom("(SELECT " + from.rows.export(m.Column) + " FROM " + from.alias + ")")
		}})
	}
	return q
}

// semiJoin adds a step's test to the rows of its left side. It is required if they are then filtered by it.
func (p *printer) semiJoin(q *selection, s *plan.SemiJoin, isRequired bool) *selection {
	q = q.nestedUnless(q.isPlain())
	if p.citus {
		return p.semiJoinOnShards(q, s, isRequired)
	}
	sub := p.step(s.Right, q.scope)
	sub = sub.nestedUnless(sub.isPlain())
	return p.exists(q, sub, s, p.conditions(s.Where, sub.scope))
}

// exists gives a selection the column that says whether a subquery has a row that matches, and passes some conditions.
func (p *printer) exists(q, sub *selection, s *plan.SemiJoin, conditions []string) *selection {
	sub.where = slices.Concat(p.equalities(s.On, q.scope, sub.scope), conditions, sub.where)
	p.found, q.tests, q.site.hasSubquery = append(p.found, s.Found), append(q.tests, s.Found), true
	exists := atom("EXISTS " + indented(sub.String()))
	q.scope.computed = append(q.scope.computed, computed{s.Found, func() phrase { return exists }})
	return q
}

func (p *printer) equalities(pairs []plan.Pair, left, right *scope) []string {
	tests := make([]string, len(pairs))
	for i, pair := range pairs {
		x, y := p.expr(pair.Right, right), p.expr(pair.Left, left)
		test := compare(x, "=", y, pair.Right.Type())
		if pair.NullsMatch {
			test = equalOrBothNull(test, x, y)
		}
		tests[i] = test.at(andLevel)
		p.noteExactKeys(pair)
	}
	return tests
}

// noteExactKeys records a pair of text columns that are joined as if only identical texts were equal.
func (p *printer) noteExactKeys(pair plan.Pair) {
	var ids [2]catalog.ColumnID
	for i, side := range []expr.Expr{pair.Left, pair.Right} {
		c := p.storedAs(side)
		if c == nil || c.Stored.ElementClass() != catalog.Text || !c.Stored.Collation.IsExact() {
			return
		}
		ids[i] = c.Scan.Entity.Table.ColumnID(c.Stored.Name)
	}
	if !slices.Contains(p.statement.ExactKeys, ids) {
		p.statement.ExactKeys = append(p.statement.ExactKeys, ids)
	}
}

// storedAs returns the stored column whose values a key has, also where it has been grouped by, or nil.
func (p *printer) storedAs(key expr.Expr) *plan.Column {
	columns := expr.All[*plan.Column](key)
	switch {
	case len(columns) != 1:
		return nil
	case columns[0].Stored == nil:
		return p.storedAs(p.groups[columns[0]])
	}
	return columns[0]
}
