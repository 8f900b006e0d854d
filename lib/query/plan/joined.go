package plan

import (
	"slices"

	"sb/lib/model"
	"sb/lib/query/expr"
)

// Joined is an anchor's rows, to which joins are added as expressions need them.
type Joined struct {
	Anchor *Scan
	Rows   Step
	// private is set on a scan's own rows.
	private bool
}

// From returns the rows of an anchor, with nothing joined yet.
func From(anchor *Scan) Joined { return Joined{Anchor: anchor, Rows: anchor} }

// Keep drops the rows that do not pass all the conditions.
func (j *Joined) Keep(conditions ...expr.Expr) { j.Rows = Where(j.Rows, conditions...) }

// Reach LEFT JOINs along a path, as far as that has not been done, and returns the
// scan at its end.
func (j *Joined) Reach(path model.Path) *Scan { return j.view().reach(path) }

// Place returns a bound expression in terms of the rows' columns, having joined
// what it names.
func (j *Joined) Place(e expr.Expr) expr.Expr { return j.view().place(e) }

// PlaceSingle is like [Joined.Place], for an expression that must have one value for each
// row. It trusts the hops that are declared to be to-one.
func (j *Joined) PlaceSingle(e expr.Expr) expr.Expr {
	v := j.view()
	v.trusts = true
	return v.place(e)
}

// Snapshot keeps the last or first row of each of an aggregate's series, in each bucket
// unless that is nil.
func (j *Joined) Snapshot(a *model.Aggregate, time, bucket expr.Expr) {
	latest := !a.Snapshot.First
	first := &First{Order: []expr.Order{{Expr: time, Descending: latest}}}
	for _, f := range a.Series() {
		first.Per = append(first.Per, expr.Comparable(j.Place(f)))
	}
	first.TieBreak = slices.DeleteFunc(j.Anchor.orderBy(j.Anchor.Entity.Key(), latest), func(o expr.Order) bool { return expr.Holds(first.Per, o.Expr) })
	if bucket != nil {
		first.Per = append(first.Per, bucket)
	}
	first.In, j.Rows = j.Rows, first
}

// Once returns the rows, with one left of those that agree on a key.
func (j *Joined) Once(key ...expr.Expr) Step {
	if _, unique := j.Rows.UniqueOn(Key{Grouped: key}); unique {
		return j.Rows
	}
	return &First{In: j.Rows, Per: key}
}

// reads reports whether a step has been joined.
func (j *Joined) reads(s Step) bool {
	for step := range Walk(j.Rows) {
		if step == s {
			return true
		}
	}
	return false
}

// A view is joined rows as an expression sees them: from the scan that is its anchor.
type view struct {
	rows *Joined
	at   *Scan
	// outer is the view around a subquery.
	outer *view
	// trusts is as in [Joined.PlaceSingle], and requires drops the rows that a path finds no match for.
	trusts, requires bool
}

func (j *Joined) view() view { return view{rows: j, at: j.Anchor} }

func (v view) up(levels int) view {
	for ; levels > 0; levels-- {
		v = *v.outer
	}
	return v
}

func (v view) reach(path model.Path) *Scan {
	near := v.at
	for _, h := range path {
		far := near.follow(h, v.rows.private)
		far.Trusted = far.Trusted || v.trusts && h.ToOne && h.Proof == nil
		if !v.rows.reads(far) {
			on, where := v.link(near, h, far)
			v.rows.Rows = &Join{Left: v.rows.Rows, Right: far, On: on, Where: where, KeepsUnmatched: !v.requires}
		}
		near = far
	}
	return near
}

// link returns the keys by which a hop joins one of the view's scans to another scan, and the
// parts of its where that read the first.
func (v view) link(near *Scan, h *model.Hop, far *Scan) ([]Pair, expr.Expr) {
	pairs := make([]Pair, len(h.Keys))
	for i, k := range h.Keys {
		pairs[i].Left, pairs[i].Right = k.Sides(v.value(near, h.From.Field(k.From)), far.ownColumn(h.To.Field(k.To)))
	}
	both := slices.DeleteFunc(expr.Conjuncts(h.Where), func(c expr.Expr) bool { return model.Outer(c) == nil })
	return pairs, expr.Replace(expr.AllOf(both...), func(leaf expr.Expr) expr.Expr {
		f, ok := leaf.(*model.Field)
		switch {
		case !ok:
			return leaf
		case f.Up > 0:
			return v.value(near, f)
		}
		return far.ownColumn(f)
	})
}

func (v view) place(e expr.Expr) expr.Expr {
	return expr.Replace(e, func(leaf expr.Expr) expr.Expr {
		switch leaf := leaf.(type) {
		case *model.Field:
			from := v.up(leaf.Up)
			return from.value(from.reach(leaf.Path), leaf)
		case *model.Exists:
			return v.exists(leaf)
		case *model.Rollup:
			return v.rollup(leaf)
		}
		return leaf
	})
}

// value returns a field of one of the view's scans. A computed one is NULL where the scan has
// no row, as a stored one is.
func (v view) value(s *Scan, f *model.Field) expr.Expr {
	if f.Computed == nil || f.Computed.IsOverridden || expr.HasWindow(f.Computed.Value) {
		return s.ownColumn(f)
	}
	value := view{rows: v.rows, at: s, trusts: true}.place(f.Computed.Value)
	if s == v.rows.Anchor || expr.OfNulls(value) == expr.AlwaysNull {
		return value
	}
	return expr.If(s.Present(), value)
}

// Repeats returns a plan that finds a row if a hop which is declared to be to-one is not.
func Repeats(h *model.Hop) Query {
	far := NewScan(h.To, nil)
	rows := From(far)
	var keys []Assignment
	if near := model.Outer(h.Where); near == nil {
		rows.Keep(far.farConditions(h))
		for _, k := range h.Keys {
			_, key := k.Sides(expr.Null(expr.TypeOf(k.From)), far.ownColumn(h.To.Field(k.To)))
			rows.Keep(expr.NotNull(key))
			keys = append(keys, Assign("key", key))
		}
	} else {
		rows = From(NewScan(h.From, nil))
		keys = rows.view().linked(h, near)
		rows.Rows = &First{In: rows.Rows, Per: Values(keys)}
		far = view{rows: &rows, at: rows.Anchor, requires: true}.reach(model.Path{h})
	}
	count := Assign("rows", expr.Count.Of())
	repeated := Where(MustAggregate(rows.Rows, far, keys, []Assignment{count}).ByKeys(), expr.Greater.Of(count.Column, expr.Int(1)))
	return Query{In: &Limit{In: repeated, Count: 1}}
}

// linked returns what settles which rows the view's anchor meets across a hop: its side of
// the keys, and then the fields.
func (v view) linked(h *model.Hop, fields []*model.Field) []Assignment {
	var values []Assignment
	for _, k := range h.Keys {
		key, _ := k.Sides(v.value(v.at, h.From.Field(k.From)), expr.Null(expr.TypeOf(k.To)))
		values = append(values, Assign("key", key))
	}
	for _, f := range fields {
		values = append(values, Assign("key", expr.Identical(v.place(f))))
	}
	return values
}
