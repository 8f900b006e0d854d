package plan

import (
	"slices"

	"sb/lib/model"
	"sb/lib/query/expr"
)

// A subquery is what has been planned for an exists or a rollup, as seen from one scan. All
// parts of a plan share it, so that they can be seen to test and read the same.
type subquery struct {
	leaf    expr.Expr
	private bool
	// rows has its own scans. Of those, first is the one that is linked to the row outside.
	rows          Step
	anchor, first *Scan
	// result is whether a row was found, or the aggregate.
	result *Column
}

// subquery returns what has been planned for a leaf, having planned it if need be.
func (v view) subquery(leaf expr.Expr, plan func(*subquery)) *subquery {
	for _, q := range v.at.subqueries {
		if q.private == v.rows.private && expr.Same(q.leaf, leaf) {
			return q
		}
	}
	q := &subquery{leaf: leaf, private: v.rows.private}
	plan(q)
	v.at.subqueries = append(v.at.subqueries, q)
	return q
}

// open returns a view of a subquery's own rows, with nothing joined yet.
func open(q *model.Subquery, start *Scan) view {
	anchor := NewScan(q.Entity, start.sortable)
	anchor.origin = append(start.Path(), q.Back.Reversed()...)
	return new(From(anchor)).view()
}

// openRollup is like open. Rollups of the same rows get the same scans, so that they can be seen to read the same.
func (v view) openRollup(r *model.Rollup) view {
	for _, q := range v.at.subqueries {
		if other, ok := q.leaf.(*model.Rollup); ok && q.private == v.rows.private && slices.Equal(other.Back, r.Back) {
			return new(From(q.anchor)).view()
		}
	}
	return open(&r.Subquery, v.at)
}

// require joins along a path, and keeps only the rows that reach its end.
func (v view) require(path model.Path) *Scan {
	v.requires = true
	return v.reach(path)
}

// lastHop returns the hop from the row outside into a subquery that is linked to it.
func lastHop(q *model.Subquery) *model.Hop { return q.Back[len(q.Back)-1].Back }

// linkable joins back to the scan that the row outside meets, and returns it.
func (v view) linkable(q *model.Subquery) *Scan {
	first := v.require(q.Back[:len(q.Back)-1])
	v.rows.Keep(first.farConditions(lastHop(q)))
	return first
}

func (v view) exists(e *model.Exists) expr.Expr {
	test, start := new(SemiJoin), v.at
	if e.Back != nil {
		start = v.reach(e.Start.Path)
	}
	for _, f := range model.Outer(e.Where) {
		test.Outer = append(test.Outer, v.place(f))
	}
	q := v.subquery(e, func(q *subquery) {
		inner := open(&e.Subquery, start)
		inner.outer = &v
		if e.Back != nil {
			q.first = inner.linkable(&e.Subquery)
		}
		inner.rows.Keep(inner.place(e.Where))
		q.rows, q.result = inner.rows.Rows, NewTest("found")
	})
	if !v.rows.reads(q.rows) {
		if e.Back != nil {
			test.On, test.Where = v.link(start, lastHop(&e.Subquery), q.first)
		}
		test.Left, test.Right, test.Found = v.rows.Rows, q.rows, q.result
		v.rows.Rows = test
	}
	return q.result
}

// rollup aggregates a subquery for all rows at once, by what links it to each, and joins the
// result. Where it reads the outer row itself, it does so in a second scan of that entity.
func (v view) rollup(r *model.Rollup) expr.Expr {
	h := lastHop(&r.Subquery)
	outer := model.Outer(r.Where, r.Of.Call, h.Where)
	reads := outer != nil
	if h.Back.Proof != nil { // the keys settle the rest
		outer = nil
	}
	q := v.subquery(r, func(q *subquery) {
		inner := v.openRollup(r)
		q.anchor = inner.at
		if r.Of.Snapshot != nil {
			inner.rows.Snapshot(r.Of, inner.place(r.Of.Time), nil)
		}
		var keys []Assignment
		if reads {
			inner.outer = &view{rows: inner.rows, at: inner.require(r.Back), trusts: true}
			keys = inner.outer.linked(h, outer)
		} else {
			keys = view{rows: inner.rows, at: inner.linkable(&r.Subquery), trusts: true}.linked(h.Back, nil)
		}
		inner.rows.Keep(inner.place(r.Where))
		inner.trusts = true
		measure := Assign(r.Of.Call.Func.Name, inner.place(r.Of.Call))
		all := Measure(*inner.rows, keys, []Assignment{measure}).ByKeys()
		all.rollup, q.rows, q.result = r, all, measure.Column
	})
	if !v.rows.reads(q.rows) {
		join := &Join{Right: q.rows, KeepsUnmatched: true}
		for i, own := range v.linked(h, outer) {
			join.On = append(join.On, Pair{own.Value, q.rows.(*Aggregate).groups[i].Column, i >= len(h.Keys)})
		}
		join.Left, v.rows.Rows = v.rows.Rows, join
	}
	return r.Of.Call.OrDefault(q.result)
}
