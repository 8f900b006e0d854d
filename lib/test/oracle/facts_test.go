package oracle

import "slices"

// facts are what the definitions say of a quantity. A world has one column with a split at most.
type facts struct {
	// isSplit is set on what does not add up across that split, and isLevel on what does not add up at all.
	isSplit, isLevel bool
	// isSplitter is set on the very column by which it is split.
	isSplitter bool
}

// factsOf returns those of a value of the type that is computed from the operands.
func factsOf(t valueType, operands ...*term) (all facts) {
	for _, x := range operands {
		all.isSplit, all.isLevel = all.isSplit || x.isSplit, all.isLevel || x.isLevel
	}
	if t.kind == boolKind {
		return facts{}
	}
	return all
}

// sumsLevel reports whether some terms have a sum of what is not additive.
func sumsLevel(terms ...*term) bool {
	for t := range walk(terms...) {
		if r, ok := t.meaning.(*rollup); t.construct == sumOfLevel || ok && r.measure.name == "" && r.measure.sumsLevel() {
			return true
		}
	}
	return false
}

// conjuncts returns the parts of a condition that and joins. Nil has none.
func conjuncts(condition *term) []*term {
	switch {
	case condition == nil:
		return nil
	case condition.unaliased().construct == "and":
		parts := condition.unaliased().operands
		return slices.Concat(conjuncts(parts[0]), conjuncts(parts[1]))
	}
	return []*term{condition}
}

// pins reports whether a condition leaves one value of the column that splits.
func pins(condition *term) bool {
	return slices.ContainsFunc(conjuncts(condition), func(test *term) bool {
		isSplitter := slices.ContainsFunc(test.operands, func(x *term) bool { return x.isSplitter })
		literals := keep(test.operands, func(x *term) bool { _, is := x.meaning.(operand); return is })
		return isSplitter && (test.construct == "is null" || len(literals) == 1 && (test.construct == "=" || test.construct == "in"))
	})
}

// keepApart settles how each stage deals with a quantity that is split.
func (q *drafter) keepApart() {
	i := slices.IndexFunc(q.entities, func(e *entity) bool { return e.split != nil })
	if i < 0 {
		return
	}
	e := q.entities[i]
	splitter := e.refer("", e.row().place, e.splitter).as(implied)
	for n, c := range q.stages {
		isSplit := func(t *term) bool { return t.isSplit }
		needs := slices.ContainsFunc(slices.Collect(walk(c.results()...)), isSplit)
		if c.aggregates {
			figures := slices.Concat(withMeaning[*metric](c.results()...), withMeaning[*summary](c.results()...))
			needs = slices.ContainsFunc(figures, isSplit) || len(q.stages) > 1 && slices.ContainsFunc(c.groups, isSplit)
			require(needs || !slices.ContainsFunc(meanings[*over](c.results()...), (*over).readsSplit), "a window reads a group that is split")
		}
		require(len(keep(c.itemTerms(), func(t *term) bool { return t.isSplitter })) < 2, "two columns could be the split")
		if !needs || pins(c.where) {
			return
		}
		c.splitter, c.carried = splitter, &term{valueType: splitter.valueType}
		splitter = c.carried
		if c.aggregates {
			q.groupBySplitter(c, n == 0)
		} else if n == 0 {
			require(q.allReach([]*entity{q.listed}, e.row().place, anyPath), "only a role leads to the split")
		}
	}
}

func (q *drafter) groupBySplitter(c *clauses, isFirst bool) {
	at := slices.IndexFunc(c.groups, func(t *term) bool { return t.isSplitter })
	if isFirst {
		require(q.allReach(q.viewers, c.splitter.meaning.(reference).place, path.isToOne), "a row can meet several values of the split")
		require(all(q.readings(), func(r reading) bool { return r.metric.counted == nil }), "the far side of a join may meet several")
		require(all(q.readings(), func(r reading) bool { return !r.total || !r.metric.facts().isSplit || slices.Contains(r.kept, at) }), "a total mixes a split")
	}
	if at >= 0 {
		c.splitter = c.groups[at]
		return
	}
	require(c == q.last() || !q.stages[slices.Index(q.stages, c)+1].keepsAll, "the next stage would show it too")
	after := 0
	for i, it := range c.items {
		if t := it.unaliased(); t == q.bucket && isFirst || slices.ContainsFunc(c.groups, func(g *term) bool { return g.unaliased() == t }) {
			after = i + 1
		}
	}
	c.groups, c.isSplitAdded = append(c.groups, c.splitter), true
	c.items = slices.Insert(c.items, after, item{term: c.splitter, output: &term{valueType: c.splitter.valueType}})
}
