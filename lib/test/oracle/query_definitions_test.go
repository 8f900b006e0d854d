package oracle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/test/sbtest"
)

// newQueryWorld is like newWorld, with all the kinds of definition.
func newQueryWorld(d dice, schema string) *world {
	b := newBuilder(d, schema)
	b.isForQuery, b.split, b.size = true, false, min(b.size, 14)
	b.addTables()
	b.addCalendar()
	for _, j := range b.joins {
		b.extendJoin(j)
	}
	b.addEntityFilters()
	for i, e := range b.entities {
		b.extendEntity(e, b.entities[:i])
	}
	isSplit, isTaught := d.chance(30), d.chance(40)
	if isSplit && !isTaught {
		b.splitQuantity(pick(d, b.entities...), false)
	}
	b.addMetrics()
	if isSplit && isTaught { // which the other measures do not learn
		b.splitQuantity(pick(d, b.entities...), true)
	}
	b.addDocuments()
	for i := range pick(d, 0, 2, 3, 5) {
		b.addComputed(fmt.Sprint("computed", i))
	}
	for i := range 5 {
		b.metrics = append(b.metrics, retry(func() *metric { return b.newMetric(fmt.Sprint("newer", i)) }))
	}
	return b.world
}

func (b *builder) writer() writer { return writer{dice: b.dice, world: b.world} }

func (b *builder) addCalendar() {
	if b.chance(35) {
		b.calendar.zone = sbtest.Must(time.LoadLocation(b.anyZone(b.dice)))
	}
	b.calendar.weekStart = pick(b.dice, time.Monday, time.Monday, time.Sunday, time.Saturday)
	b.calendar.fiscalShift = pick(b.dice, 0, 1, 2, 3, 9, 11)
	b.samples = map[kind]*column{numberKind: thresholds}
	for _, c := range b.attributes[5:] {
		b.samples[c.kind] = cmp.Or(b.samples[c.kind], c)
	}
	b.samples[clockKind] = &column{kind: clockKind, pool: b.times(clockKind)}
}

// reverseNames leaves out those that differ from another only in letter case.
var reverseNames = keep(awkward, func(name string) bool { return !strings.EqualFold(name, "user") })

func (b *builder) extendJoin(j *join) {
	if (repeatsKey(hop{j, false}, j.target.table.rows) || repeatsKey(hop{j, true}, j.source.table.rows)) && b.chance(70) {
		j.cardinality = "" // or too many calls would be refused for it
	}
	if b.chance(45) {
		j.reverse = b.names.name(fmt.Sprint("back", slices.Index(b.joins, j)), reverseNames...)
	}
	if last := len(j.from) - 1; j.from[last].valueType().whole && !slices.Contains(b.attributes, j.from[last]) && b.chance(12) {
		j.from = append(slices.Clone(j.from[:last]), b.computedKey(j.source, j.from[last]))
	}
	if b.chance(12) {
		target := namedRow{place: &place{role: &hop{join: j}}, entity: j.target, name: catalog.Spell(j.name)}
		source := j.source.row()
		source.isPlain = false
		j.where = b.likely(b.writer().only(source, target, target).deeper())
	}
}

// computedKey adds a column that stands in for a key, and is known for all the table's rows.
func (b *builder) computedKey(e *entity, key *column) *column {
	t := calculate(e.own(key), '+', numeral("1"))
	if b.chance(60) {
		t = call("coalesce", t.valueType, func(_ calendar, args []value) value { return cmp.Or(args...) }, e.own(key), numeral("1"))
	}
	c := newComputed(fmt.Sprint("computed_key", len(e.computed)), e, t)
	for _, r := range e.table.rows {
		r[c] = (&scope{rowAt: func(*place) row { return r }}).value(t)
	}
	c.computed.isDone, e.computed = true, append(e.computed, c)
	return c
}

// likely returns a condition that most rows pass.
func (b *builder) likely(w writer) *term {
	return retry(func() *term { return connect(w.condition(), "or", w.condition()) })
}

// extendEntity may give it a time, a level, and a where. That reaches only earlier entities, so none depends on itself.
func (b *builder) extendEntity(e *entity, earlier []*entity) {
	if times := e.table.columnsWhere(timeColumn); len(times) > 0 && b.chance(55) {
		e.time = pick(b.dice, times...)
	}
	if b.chance(15) {
		passes := func(p path) bool {
			return all(p, func(h hop) bool { return slices.Contains(earlier, h.far()) && h.isToOne() })
		}
		e.where = b.likely(b.writer().seenFrom([]*entity{e}, e, passes))
	}
	if b.chance(8) {
		e.level = b.quantityOf(e)
	}
}

func (b *builder) quantityOf(e *entity) *column {
	return pick(b.dice, e.table.columnsWhere(func(c *column) bool { return slices.Contains(b.attributes[:5], c) })...)
}

// splitQuantity has a column split by another, as the YAML says of it or as a metric teaches.
func (b *builder) splitQuantity(e *entity, isTaught bool) {
	e.split, e.isSplitTaught = b.quantityOf(e), isTaught
	e.splitter = pick(b.dice, e.table.columnsWhere(func(c *column) bool { return slices.Contains(b.attributes[5:9], c) })...)
	if isTaught {
		b.metrics = append(b.metrics, &metric{name: "teacher", anchor: e, fold: fold{function: "sum", argument: e.own(e.split)}, splits: []field{{e.name, e.splitter}}})
	}
}

// addDocuments gives some tables a column of JSON, in which rows that were alike still are.
func (b *builder) addDocuments() {
	c := b.column("document", pick(b.dice, "json", "jsonb"), jsonKind, documents)
	for _, t := range keep(b.tables, func(*table) bool { return b.chance(30) }) {
		for _, r := range t.rows {
			twin := t.rows[slices.IndexFunc(t.rows, func(o row) bool { return same(o.values(t.columns), r.values(t.columns)) })]
			r[c] = twin[c]
			if twin.id() == r.id() && b.chance(90) {
				r[c] = pick(b.dice, documents...)
			}
		}
		t.columns = append(t.columns, c)
	}
}

func (b *builder) addComputed(name string) {
	c := retry(func() *column {
		c := b.writer().computedColumn(name, pick(b.dice, b.entities...))
		require(!sumsLevel(c.computed.term), "only the agent is kept from adding up a level")
		return c
	})
	c.computed.entity.computed = append(c.computed.entity.computed, c)
}

// newMetric returns a measure with a where or an active, or a formula with aggregates.
func (b *builder) newMetric(name string) *metric {
	e, w := pick(b.dice, b.entities...), b.writer()
	m := &metric{name: name, anchor: e}
	times := e.table.columnsWhere(timeColumn)
	if len(times) > 0 && b.chance(45) {
		m.active = &activity{pick(b.dice, times...), pick(b.dice, times...)}
		require(m.active.from != m.active.to, "nothing would be active")
	} else if len(times) > 0 && b.chance(70) {
		m.time = &field{e.name, pick(b.dice, times...)}
	}
	if b.chance(55) {
		m.where = w.seenFrom([]*entity{e}, e, anyPath).startingAt(e.row()).narrowing(100)
	}
	if b.chance(50) {
		m.argument = w.seenFrom([]*entity{e}, e, path.isToOne).find(func(t *term) bool { return t.kind == numberKind && !t.isSplit })
		require(m.argument != nil, "nothing to measure")
		m.function = pick(b.dice, "sum", "sum", "count", "avg", "max")
		return m
	}
	formula := newArithmetic(b.dice, b.IntN(2), func() *term {
		t := w.aggregate(e, e)
		require(t.kind == numberKind && t.meaning.(*metric).counted == nil && !t.isSplit && t.construct != sumOfLevel, "the aggregate does not suit a formula")
		return t
	})
	m.formula = formula.withMeasures(func(own *metric) {
		own.name, own.time, own.active, own.where, own.definedNarrowing, own.narrowing = name, m.time, m.active, m.where, own.narrowing, nil
	})
	return m
}

func textOfTerm(t *term) string {
	if t == nil {
		return ""
	}
	return t.text
}

// columnDefinitions writes what the YAML says of an entity's columns. Those of which a metric
// takes a snapshot are said to add up, unless they are the level.
func (w *world) columnDefinitions(e *entity) (columns []semantic.Column) {
	for _, c := range e.table.columns {
		def := semantic.Column{Name: c.name}
		isSnapshot := slices.ContainsFunc(w.metrics, func(m *metric) bool {
			return m.anchor == e && m.per != nil && m.function != "count" && m.column() == c && w.hasClearPaths(m)
		})
		if w.isForQuery && c.kind == numberKind && (c != e.level || !isSnapshot) {
			def.Additive = new(c != e.level)
		}
		if c == e.split && !e.isSplitTaught {
			def.SplitBy = []semantic.Ref{{Column: e.splitter.name}}
		}
		if def.Additive != nil || def.SplitBy != nil {
			columns = append(columns, def)
		}
	}
	for _, c := range e.computed {
		columns = append(columns, semantic.Column{Name: c.name, Expr: c.computed.term.text})
	}
	return columns
}

func (w *world) calendarDefinition() *semantic.Calendar {
	if !w.isForQuery && w.storedZone == nil {
		return nil
	}
	c := w.calendar
	def := &semantic.Calendar{TimeZone: c.zone.String(), WeekStart: strings.ToLower(c.weekStart.String()), FiscalYearStart: time.January + time.Month(c.fiscalShift)}
	if w.storedZone != nil {
		def.StoredTimeZone = w.storedZone.String()
	}
	return def
}
