package plan

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/query/expr"
)

// This file settles whether the cells of a [Cells] step rest on enough people.

// isRow reports whether no two rows are of one person.
func (x *pooling) isRow(person expr.Expr) bool {
	_, unique := x.In.UniqueOn(Key{Matched: keyOf(person)})
	return unique
}

// size settles which cells are large, and whether the pool is.
func (x *pooling) size() {
	if x.sketches == nil {
		x.large = x.add("large", x.enough(x.weight))
		x.poolIsLarge = x.add("pool_is_large", x.enough(x.overPool(expr.Sum.Of(x.weight).Where(expr.Not.Of(x.large)))))
		return
	}
	members, cell, people := x.members()
	counts := x.recount(members, []*Column{cell}, []*Column{x.id}, people)
	x.large = x.add("large", x.allEnough(counts, func(sketch *Column) expr.Expr { return sketch }))
	x.cells = &Shared{Name: x.Name + "_sized", In: x.cells}

	small := &Join{Left: members, Right: Where(x.cells, expr.Not.Of(x.large)), On: []Pair{{Left: cell, Right: x.id}}}
	counts = x.recount(small, x.splits(), x.splits(), people)
	x.poolIsLarge = x.add("pool_is_large", x.allEnough(counts, func(sketch *Column) expr.Expr {
		return x.overPool(expr.BitOr.Of(sketch).Where(expr.Not.Of(x.large)))
	}))
}

// allEnough returns the condition that there are enough people by each way to tell them apart, as
// a sketch or a count shows. Counts may be nil.
func (x *pooling) allEnough(counts []*Column, sketchOf func(*Column) expr.Expr) expr.Expr {
	var conditions []expr.Expr
	for i, sketch := range x.sketches {
		known := expr.BitCount.Of(sketchOf(sketch))
		if counts != nil {
			known = expr.Greatest.Of(known, counts[i])
		}
		conditions = append(conditions, x.enough(known))
	}
	return expr.AllOf(conditions...)
}

// members lists the people of each cell that its sketch does not prove large. It lists none where
// the counts of rows settle all that the sketches leave open.
func (x *pooling) members() (rows Step, cell *Column, people []expr.Expr) {
	unproven := Where(x.cells, expr.Not.Of(x.allEnough(nil, func(sketch *Column) expr.Expr { return sketch })))
	poolIsProven := x.allEnough(nil, func(sketch *Column) expr.Expr { return x.overPool(expr.BitOr.Of(sketch)) })
	unproven, inDoubt := LiftWindows(unproven, nil, expr.Or.Of(
		x.enough(x.overPool(expr.Max.Of(x.weight))),
		expr.And.Of(x.enough(x.overPool(expr.Sum.Of(x.weight))), expr.Not.Of(poolIsProven))))
	groups := []Assignment{Assign("cell", x.id)}
	for _, person := range x.People {
		var key []expr.Expr // in its parts, since Citus cannot send a row from one node to another
		for _, part := range keyOf(person) {
			groups = append(groups, Assign("person", part))
			key = append(key, groups[len(groups)-1].Column)
		}
		if expr.CallOf(person, expr.Row) != nil {
			key[0] = expr.Row.Of(slices.Clone(key)...)
		}
		people = append(people, key[0])
	}
	doubtful := &Shared{Name: x.Name + "_doubtful", In: Where(unproven, inDoubt[0])}
	rows = MustAggregate(Where(x.withCells(x.likelyOf(doubtful), doubtful), x.counts()), nil, groups, nil)
	return &Shared{Name: x.Name + "_members", In: rows}, groups[0].Column, people
}

// likelyOf returns the rows of some cells, and few others. Postgres's parallel workers can test each row
// against a Bloom filter, where a join to the cells would be left to one core.
func (x *pooling) likelyOf(cells Step) Step {
	keys := slices.DeleteFunc(slices.Clone(x.keys), func(key Assignment) bool { return !hasHash(key.Value.Type().Class) })
	if len(keys) == 0 || isDistributed(x.In) {
		return x.In
	}
	filter := Assign("filter", expr.BitOr.Of(expr.Bloom.Of(Exprs(Columns(keys)...)...)))
	rows := &Join{Left: x.In, Right: MustAggregate(cells, nil, nil, []Assignment{filter}).ByKeys()}
	return Where(rows, expr.NotNull(filter.Column), expr.InBloom.Of(append(Exprs(filter.Column), Values(keys)...)...))
}

// hasHash reports whether Postgres can hash all types of a class.
func hasHash(c catalog.Class) bool {
	return !slices.Contains([]catalog.Class{catalog.Other, catalog.Money, catalog.JSON, catalog.Array}, c)
}

// isDistributed reports whether Citus holds any table of a step. It reads the shards in parallel anyway.
func isDistributed(s Step) bool {
	for step := range Walk(s) {
		if scan, ok := step.(*Scan); ok && scan.Entity.Table.Distribution != nil {
			return true
		}
	}
	return false
}

// withCells joins each row to its cell, if that is among some.
func (x *pooling) withCells(rows, cells Step) Step {
	join := &Join{Left: rows, Right: cells}
	for _, key := range x.keys {
		join.On = append(join.On, Pair{Left: expr.Boxed.Of(key.Value), Right: expr.Boxed.Of(key.Column)})
	}
	return join
}

// recount counts the people among some members by some of their columns, and gives each cell the
// counts whose groups match its own columns.
func (x *pooling) recount(members Step, by, own []*Column, people []expr.Expr) []*Column {
	groups, counts := Carry(by...), make([]Assignment, len(people))
	for i, person := range people {
		counts[i] = Assign("people", expr.Count.Of(person).OfDistinct())
	}
	join := &Join{Left: x.cells, Right: &Shared{Name: x.Name + "_people", In: MustAggregate(members, nil, groups, counts)}, KeepsUnmatched: len(by) > 0}
	for i, g := range groups {
		join.On = append(join.On, Pair{Left: expr.Boxed.Of(own[i]), Right: expr.Boxed.Of(g.Column)})
	}
	x.cells = join
	return Columns(counts)
}
