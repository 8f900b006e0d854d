package oracle

import (
	"fmt"
	"slices"
	"strconv"
)

// newClauses begins the next stage.
func (q *drafter) newClauses() *clauses {
	c := new(clauses)
	q.stages = append(q.stages, c)
	if len(q.stages) == 1 && q.bucket != nil {
		c.items = []item{{term: q.bucket, output: &term{text: q.bucket.text, valueType: q.bucket.valueType}}}
	}
	return c
}

// show adds an item to the last stage.
func (q *drafter) show(t *term) {
	c := q.last()
	name := fmt.Sprintf("item%d_%d", len(q.stages), len(c.items))
	c.items = append(c.items, item{t, t.text + " as " + name, &term{text: name, valueType: t.valueType, facts: t.facts}})
}

// aliases returns the names by which the stage's items can be read.
func (c *clauses) aliases() []*term {
	named := keep(c.items, func(it item) bool { return it.output.text != "" })
	return each(named, func(it item) *term { return it.spelled(it.output.text) })
}

// orAlias returns a writer of the stage's earlier items, and of some other leaves.
func (q *drafter) orAlias(leaf func() *term) writer {
	return q.over(func() *term {
		if aliases := q.last().aliases(); len(aliases) > 0 && q.chance(70) {
			return pick(q.dice, aliases...)
		}
		return leaf()
	})
}

func (q *drafter) addListing() {
	c, e := q.newClauses(), q.listed
	require(q.fits(reading{metric: &metric{anchor: e}}), "the rows have no time that suits the call")
	branch, _ := q.pathTo(e, q.seenFrom(q.viewers, nil, anyPath).row().place)
	shown := q.rows(func(p path) bool { return branch.startsWith(p.branch()) })
	c.where = q.rows(anyPath).maybeCondition(50)
	if columns := slices.Concat(e.table.columns, e.computed); q.chance(8) && all(columns, func(c *column) bool { return c.kind != jsonKind }) {
		for _, column := range columns {
			t := e.refer("", e.row().place, column).as("star")
			c.items = append(c.items, item{term: t, output: &term{valueType: t.valueType, facts: t.facts}})
		}
		c.items[len(c.items)-len(columns)].written = e.row().name + ".*"
	}
	for range 1 + q.IntN(4) {
		if q.chance(10) {
			q.show(shown.condition())
		} else {
			q.show(shown.term())
		}
	}
	isKeyed := e.table.provesUnique(e.table.key) && all(branch, func(h hop) bool { return h.isToOne() || h.far().table.provesUnique(h.far().table.key) })
	q.finish(q.orAlias(shown.leaf), isKeyed, true)
}

func (q *drafter) addGrouping() {
	c, rows := q.newClauses(), q.rows(anyPath)
	c.aggregates, c.where = true, rows.maybeCondition(40)
	for range pick(q.dice, 0, 1, 1, 1, 1, 2, 2, 3) {
		if q.chance(10) {
			q.group(rows.condition())
		} else {
			q.group(rows.key())
		}
	}
	q.addFigures(q.figure)
	if r := rows.row(); (r.entity.table.form == keyed || r.entity.table.form == partitioned) && q.chance(8) {
		q.groupByKey(rows, r)
	}
	q.finish(q.ofGroups(q.figure), true, len(c.groups) > 0 || q.bucket != nil)
}

// groupByKey groups by a row's primary key, and sets one of its other columns beside an aggregate.
func (q *drafter) groupByKey(rows writer, r namedRow) {
	figure, settled := q.figure(), rows.column(r, pick(q.dice, r.entity.table.columns...))
	if settled.construct == bareName { // which its new construct would hide from impliesOwner
		q.from = q.owner
	}
	settled = settled.as("column that a key settles")
	require(settled.kind != jsonKind && settled.facts == facts{}, "the column is no plain one")
	for _, key := range r.entity.table.key {
		q.group(rows.column(r, key))
	}
	q.last().groups = append(q.last().groups, settled)
	q.show(when(q.over(func() *term { return figure }).test(figure), settled))
}

func (q *drafter) group(t *term) {
	q.show(t)
	q.last().groups = append(q.last().groups, t)
}

// ofGroups returns a writer of what has one value in each group.
func (q *drafter) ofGroups(figure func() *term) writer {
	return q.orAlias(func() *term {
		if groups := q.last().groups; len(groups) > 0 && q.chance(45) {
			g := pick(q.dice, groups...)
			return g.spelled(g.within(primary))
		}
		return figure()
	})
}

func (q *drafter) addFigures(figure func() *term) {
	c := q.last()
	for range 1 + q.IntN(3) {
		t := figure()
		if q.chance(20) {
			t = q.ofGroups(figure).deeper().grow(t)
		}
		q.show(t)
	}
	if first := len(keep(c.items, func(it item) bool { return it.written == "" })); q.chance(15) && c.items[len(c.items)-1].operands == nil {
		c.items = slices.Insert(c.items[:len(c.items)-1], first, c.items[len(c.items)-1])
	}
}

// figure returns an aggregate or a metric, perhaps under calls such as prior.
func (q *drafter) figure() *term {
	for range 10 {
		if t, ok := attempt(q.anyFigure); ok && all(readingsIn(t), q.fits) {
			return t
		}
	}
	panic(unfit("no figure fits"))
}

func (q *drafter) anyFigure() *term {
	var t *term
	metrics := keep(q.nameable(), func(m *metric) bool {
		return all(m.readings(), func(r reading) bool { return slices.Contains(q.anchors, r.metric.anchor) })
	})
	if active := keep(metrics, func(m *metric) bool { return m.active != nil }); len(active) > 0 && q.chance(50) {
		metrics = active
	}
	if q.chance(68) {
		t = q.aggregate(pick(q.dice, q.anchors...), q.owner)
	} else {
		t = choose(q.dice, metrics).figure()
		if q.chance(20) {
			t = q.narrowed(t, q.owner)
		}
	}
	for _, function := range []string{pick(q.dice, "running", "trailing"), "prior"} {
		if q.isTimed() && q.chance(24) {
			t = q.newWindow(q.dice, q.grain, function).around(t)
		}
	}
	if q.chance(12) {
		return q.total(t)
	}
	return t
}

func (q *drafter) total(t *term) *term {
	call, c := &widening{function: "total"}, q.first()
	var kept []*term
	for i, g := range c.groups {
		if at := slices.Index(c.itemTerms(), g); at >= 0 && q.chance(45) {
			call.kept, kept = append(call.kept, i), append(kept, pick(q.dice, g, c.items[at].output))
		}
	}
	if kept != nil {
		return call.around(t, kept...).as("total that keeps groups")
	}
	return call.around(t)
}

// addStage adds one over the columns of the last.
func (q *drafter) addStage() {
	before := q.last()
	outputs := keep(each(before.items, func(it item) *term { return it.output }), func(t *term) bool { return t.text != "" })
	c, rows := q.newClauses(), q.over(func() *term { return pick(q.dice, outputs...) })
	c.where = rows.maybeCondition(30)
	switch q.IntN(7) {
	case 0:
		c.keepsAll = true
		for _, it := range before.items {
			next := *it.output
			c.items = append(c.items, item{term: it.output, output: &next})
		}
		q.addOrder(rows)
	case 1, 2:
		for range 1 + q.IntN(3) {
			q.show(rows.term())
		}
		q.finish(q.orAlias(rows.leaf), true, true)
	default:
		c.aggregates = true
		for range pick(q.dice, 0, 1, 1, 2) {
			q.group(rows.key())
		}
		q.addFigures(rows.summary)
		q.finish(q.ofGroups(rows.summary), true, true)
	}
}

// finish adds windows, having, distinct, an order and a limit to the last stage.
func (q *drafter) finish(result writer, isKeyed, mayTest bool) {
	c := q.last()
	for n := 0; n < 2 && mayTest && q.chance(25); n++ {
		t := result.deeper().window(isKeyed)
		if q.chance(20) {
			t = result.deeper().grow(t)
		}
		q.show(t)
	}
	for mayTest && q.chance(18) {
		c.having = both(c.having, result.maybeCondition(100))
	}
	if mayTest && q.chance(4) {
		c.having = both(c.having, result.test(result.deeper().window(isKeyed)))
	}
	isExact := all(c.items, func(it item) bool { return !it.rounded && !it.double })
	c.distinct = isExact && q.chance(ifElse(c.aggregates, 4, 25))
	q.addOrder(result)
}

func (q *drafter) addOrder(result writer) {
	c := q.last()
	for q.chance(35) {
		written := keep(c.items, func(it item) bool { return it.written != "" })
		switch {
		case len(written) > 0 && !c.hasStar() && q.chance(20):
			at := q.IntN(len(written))
			c.order = append(c.order, q.ordering(written[at].spelled(strconv.Itoa(at+1)).as("order by place")))
		case c.distinct || q.chance(60):
			c.order = append(c.order, q.ordering(pick(q.dice, c.aliases()...)))
		default:
			c.order = append(c.order, q.ordering(result.key()))
		}
	}
	if q.chance(22) {
		c.limit = 1 + q.IntN(6)
	}
}

func (c *clauses) hasStar() bool {
	return slices.ContainsFunc(c.items, func(it item) bool { return it.construct == "star" })
}
