package oracle

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
)

// A subquery is the rows of an entity that one row reaches, and that pass a condition. As a
// term, it is whether there are any.
type subquery struct {
	// start and path are nil where only the condition links the rows to those outside.
	start  *place
	path   path
	entity *entity
	where  *term
}

// facts returns the subquery's joined rows, with what each gives to a fold of some terms.
func (q *subquery) facts(s *scope, terms ...*term) (facts []fact) {
	j := s.from(q.entity, s.world.rowsOf(q.entity))
	if q.start != nil {
		j = s.from(q.path[0].near(), []row{s.rowAt(q.start)})
	}
	j.subquery = q
	end := j.reach(q.path)
	j.tuples = keep(j.tuples, func(t tuple) bool { return t[end] != nil })
	j.include(q.where)
	j.includeSingle(q.path, terms...)
	for _, t := range j.tuples {
		if inside := j.scope(t); inside.passes(q.where) {
			facts = append(facts, fact{row: t[end], sample: inside.values(terms)})
		}
	}
	return facts
}

func (q *subquery) valueIn(s *scope, _ *term) value { return len(q.facts(s)) > 0 }

// term makes one that reads the subquery.
func (q *subquery) term(construct, text string, t valueType, m meaning, read ...*term) *term {
	if q.start != nil {
		read = append(read, &term{meaning: reference{q.start, rowID}})
	}
	return &term{text: text, valueType: t, construct: construct, operands: keep(append(read, q.where), func(t *term) bool { return t != nil }), meaning: m}
}

// open chooses rows that the start reaches, and returns the name that leads to them.
func (w writer) open() (*subquery, namedRow) {
	start := w.start.entity
	r := w.seenFrom([]*entity{start}, nil, func(p path) bool { return len(p) > 0 }).row()
	p, _ := w.pathTo(start, r.place)
	q := &subquery{start: w.start.place, path: p, entity: r.entity}
	return q, namedRow{place: &place{within: q, steps: p}, entity: r.entity, name: r.name, barred: path{p[len(p)-1].reversed()}}
}

// inside returns a writer of the terms within a subquery, whose row has a name.
func (w writer) inside(q *subquery, inner namedRow) writer {
	start, entered := *w.start, append(each(q.path, hop.far), w.start.entity)
	outer := keep(w.fixed, func(r namedRow) bool {
		begins := func(name string) bool { return strings.HasPrefix(r.name+".", name+".") }
		return !begins(inner.name) && all(entered, func(e *entity) bool { return e != r.entity && !begins(e.row().name) })
	})
	start.isBare, start.isPlain = false, false
	if !strings.HasPrefix(start.name, aliasPrefix) {
		start.name = catalog.Spell(start.entity.name)
	}
	if start.name != inner.name {
		outer = append(outer, start)
	}
	for i, h := range q.path[:max(len(q.path)-1, 0)] {
		if len(keep(entered, func(e *entity) bool { return e == h.far() })) == 1 {
			way := namedRow{place: &place{within: q, steps: q.path[:i+1]}, entity: h.far(), name: catalog.Spell(h.far().name), barred: path{h.reversed(), q.path[i+1]}}
			outer = append(outer, way)
		}
	}
	outer = append(outer, inner)
	w.fixed, w.taken, w.start = outer, slices.Concat(w.taken, entered, []*entity{q.entity}), &inner
	w.opened = append(slices.Clip(w.opened), inner)
	w.row = func() namedRow {
		from, passes := inner, anyHop
		if len(outer) > 0 && w.chance(25) {
			from, passes = pick(w.dice, outer...), hop.isToOne
		}
		r := w.onward(from, pick(w.dice, 0, 0, 0, 1, 1, 2), passes)
		hides := func(o namedRow) bool { // the name would be read as one that starts there
			return o.place != from.place && (o.place == inner.place || len(o.name) > len(from.name)) && strings.HasPrefix(r.name+".", o.name+".")
		}
		switch {
		case slices.ContainsFunc(slices.Concat(outer, w.opened), hides):
			return inner
		case q.start != nil && from.within == q:
			return w.byEntity(q, r, from.steps, r.steps[len(from.steps):])
		case q.start != nil && from.place == q.start:
			return w.byEntity(q, r, nil, r.steps[len(from.steps):])
		}
		return r
	}
	return w
}

// byEntity names a row by its entity alone, if that leads from the subquery's row back to a
// point on its path, and then along the same steps.
func (w writer) byEntity(q *subquery, r namedRow, point, steps path) namedRow {
	p, ok := w.route(q.entity, r.entity, nil)
	isFree := func(h hop) bool { return !slices.Contains(w.taken, h.far()) }
	if ok && len(steps) > 0 && slices.Equal(p, q.path[len(point):].reversed().then(steps...)) && all(steps, isFree) {
		r.name = catalog.Spell(r.entity.name)
	}
	return r
}

const aliasPrefix = "other"

// exists returns a test for rows that the start reaches or, under another name, that a condition picks.
func (w writer) exists() *term {
	name := fmt.Sprint(aliasPrefix, len(w.taken))
	if len(w.hopsFrom(w.start.entity)) == 0 || w.chance(18) {
		return w.existsCompared(name)
	}
	q, inner := w.open()
	text, construct := inner.name, "exists"
	if len(q.path) > 1 {
		construct = "exists over several hops"
	}
	if w.chance(12) && !slices.Contains(w.taken, q.entity) && q.entity != w.start.entity && len(keep(q.path, func(h hop) bool { return h.far() == q.entity })) == 1 {
		text, inner.name, construct = text+" as "+name, name, "exists with an alias"
	}
	q.where = w.inside(q, inner).maybeCondition(75)
	if q.where != nil {
		text += " where " + q.where.text
		require(inner.name != name || !strings.Contains(q.where.text, catalog.Spell(q.entity.name)+"."), "the entity's own name would unlink it")
	}
	test := q.term(construct, "exists("+text+")", boolean, q)
	if w.chance(35) {
		return not(test)
	}
	return test
}

// existsCompared compares a row with all those of its entity: the start, or another that the call names.
func (w writer) existsCompared(name string) *term {
	partner := w.row()
	if !partner.isPlain || w.taken != nil {
		partner = *w.start
	}
	e := partner.entity
	q := &subquery{entity: e}
	inner := namedRow{place: &place{within: q}, entity: e, name: name}
	in := w.inside(q, inner)
	partner.isBare = false
	if e == w.start.entity {
		partner = in.fixed[len(in.fixed)-2]
	}
	compare := func(ops ...string) *term {
		c := pick(w.dice, e.table.columnsWhere(func(c *column) bool { return c.kind != jsonKind })...)
		x, op, y := in.column(inner, c), pick(w.dice, ops...), in.column(partner, c)
		return infix(x, op, y, comparison, boolean, compared(x, op, y))
	}
	if q.where = compare("=", "=", "<", ">"); w.chance(40) {
		q.where = connect(compare("="), "and", compare("<", "<=", ">", ">="))
	}
	if w.chance(55) {
		q.where = connect(q.where, "and", in.condition())
	}
	return q.term("exists among an entity's rows", fmt.Sprintf("exists(%s as %s where %s)", catalog.Spell(e.name), name, q.where), boolean, q)
}

// A rollup is an aggregate in a computed column.
type rollup struct {
	*subquery
	measure *metric
}

func (r *rollup) valueIn(s *scope, _ *term) value {
	m := r.measure
	if m.name == "" {
		return m.measureOf(r.facts(s, m.terms()...))
	}
	v := s.world.ownPerspective(m)
	if m.per != nil {
		v.time = s.world.fieldTerm(m.anchor, *m.time)
	}
	reached, p := r.facts(s), s.populate(m, v)
	return m.measureOf(keep(p.during(func(value) bool { return true }, p.facts[""]), func(f fact) bool {
		isActive := m.active == nil || m.active.holdsUpTo(time.Now(), f.row, s.calendar)
		return isActive && slices.ContainsFunc(reached, func(g fact) bool { return g.row.id() == f.row.id() })
	}))
}

// rollup returns an aggregate or a metric of the rows that the start reaches.
func (w writer) rollup() *term {
	q, inner := w.open()
	in, isPlain := w.inside(q, inner), inner.name == catalog.Spell(q.entity.name)
	require(!slices.Contains(each(q.path[:len(q.path)-1], hop.far), q.entity) || !isPlain, "the name is of a row on the way")
	if isPlain && w.chance(25) {
		return in.metricRollup(q)
	}
	argument := in.only(inner)
	if isPlain {
		rows := []namedRow{inner, inner, inner, w.onward(inner, 1, hop.isToOne)}
		if owner := in.fixed[0]; q.path.reversed().isToOne() && !w.reachesToOne(owner.entity, q.entity) {
			rows = append(rows, owner)
		}
		argument = in.only(rows...)
	}
	argument.fixed = keep(in.fixed, func(r namedRow) bool { return r.within != q || r.place == inner.place }) // only a filter names the rows on the way
	f, text := argument.fold(inner)
	q.where = in.maybeCondition(45)
	if q.where != nil {
		text += " filter (where " + q.where.text + ")"
	}
	t := q.term("aggregate in a column", text, f.valueType(), &rollup{q, &metric{fold: f}}, f.terms()...)
	if slices.ContainsFunc(meanings[reference](t.operands...), func(r reference) bool { return r.within == nil && r.column != rowID }) {
		return t.as("correlated aggregate in a column")
	}
	return t
}

func (w writer) metricRollup(q *subquery) *term {
	m := choose(w.dice, keep(w.nameable(), func(m *metric) bool {
		return m.formula == nil && m.anchor == q.entity && !m.facts().isSplit && (q.path.reversed().isProven() || !w.joinsToFilter(m))
	}))
	text := m.figure().text
	if !w.joinsToFilter(m) && w.chance(30) {
		q.where = w.condition()
		text += " filter (where " + q.where.text + ")"
	}
	return q.term("metric in a column", text, m.valueType(), &rollup{q, m})
}

// joinsToFilter reports whether a measure's own conditions name another row than its anchor.
func (w *world) joinsToFilter(m *metric) bool {
	terms := each(w.ownPerspective(m).tests, func(t fieldTest) *term { return t.subject })
	return !all(meanings[reference](append(terms, m.where)...), func(r reference) bool { return r.within != nil || r.goal == m.anchor && r.steps == nil })
}
