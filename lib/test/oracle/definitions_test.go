package oracle

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/test/sbtest"
)

var (
	aggs    = []string{"sum", "count", "count_distinct", "avg", "min", "max", "median", "percentile"}
	grains  = []string{"hour", "day", "week", "month", "quarter", "year"}
	ops     = []string{"eq", "ne", "lt", "lte", "gt", "gte", "in", "not_in", "is_null", "not_null"}
	textOps = []string{"contains", "starts_with"}
	// metricNames leaves out the keys of an answer's rows.
	metricNames = slices.DeleteFunc(slices.Clone(awkward), func(s string) bool { return s == "time_bucket" || s == "group_col_0" })
)

func (t *table) columnsWhere(holds func(*column) bool) []*column { return keep(t.columns, holds) }

// fieldNear wanders from the entity, and names a column where it ends.
func (w *world) fieldNear(d dice, e *entity, hops int, holds func(*column) bool) (field, bool) {
	owner := e.name
	for range hops {
		ways := w.hopsFrom(e)
		if len(ways) == 0 {
			break
		}
		j := pick(d, ways...)
		e = j.far()
		owner = e.name
		if j.source == j.target || d.chance(12) {
			owner = j.name
		}
	}
	columns := e.table.columnsWhere(holds)
	if len(columns) == 0 {
		return field{}, false
	}
	return field{owner, pick(d, columns...)}, true
}

func anyColumn(*column) bool    { return true }
func timeColumn(c *column) bool { return c.kind.isTime() }

// newFilter makes a test of the field. Most let a fair share of values through,
// or too many answers would have no rows.
func newFilter(d dice, f field) filter {
	for {
		test := anyFilter(d, f)
		passing := slices.DeleteFunc(slices.Clone(f.column.pool), func(v value) bool { return !test.passes(v, time.UTC) })
		if 3*len(passing) >= len(f.column.pool) || d.chance(30) {
			return test
		}
	}
}

// hasNone makes a filter for the rows of an entity that reach none of another's, some hops away.
func (w *world) hasNone(d dice, e *entity) filter {
	f, _ := w.fieldNear(d, e, 1+d.IntN(3), func(c *column) bool {
		return slices.ContainsFunc(w.tables, func(t *table) bool { return slices.Contains(t.key, c) })
	})
	return filter{field: f, op: "is_null"}
}

func anyFilter(d dice, f field) filter {
	op := pick(d, ops...)
	switch k := f.column.kind; {
	case k == textKind && d.chance(60):
		part := pick(d, "a", "a", "k", "A", "b", "%", "_", `\`, "'", "k1")
		return filter{field: f, op: pick(d, textOps...), operands: []operand{{text: part}}}
	case k == boolKind:
		op = pick(d, "eq", "ne", "in", "not_in", "is_null", "not_null")
	}
	return filter{field: f, op: op, operands: operands(d, op, f.column)}
}

func operands(d dice, op string, c *column) []operand {
	n := 1
	switch op {
	case "is_null", "not_null":
		n = 0
	case "in", "not_in":
		n += d.IntN(4)
	}
	return each(some(d, n, c.pool), func(v value) operand {
		t, isTime := v.(time.Time)
		switch {
		case isInfinite(v):
		case isTime && d.chance(40):
			return operand{text: t.Format(time.DateOnly), value: t.Truncate(day), wholeDay: true}
		case c.kind == instantKind && d.chance(50):
			t = t.Add(time.Duration(pick(d, 0, 0, 1, 2, -3, -4, -5)) * time.Hour) // a clock that may be skipped or repeated
			return operand{text: spell(t, clockKind), value: t}
		case c.kind == instantKind:
			return operand{text: spell(t.In(time.FixedZone("", pick(d, 0, 19800, -28800))), instantKind), value: t, hasOffset: true}
		}
		return operand{text: spell(v, c.kind), value: v}
	})
}

func (b *builder) addEntityFilters() {
	for _, e := range b.entities {
		for b.chance(20) {
			f, _ := b.fieldNear(b.dice, e, 0, anyColumn)
			e.filters = append(e.filters, newFilter(b.dice, f))
		}
	}
}

func (b *builder) addMetrics() {
	for i := range 14 {
		m := b.newMeasure(pick(b.dice, b.entities...))
		m.name = b.names.name(fmt.Sprint("metric", i), metricNames...)
		b.metrics = append(b.metrics, m)
	}
	for i := range 3 {
		formula := b.newFormula(b.dice, b.metrics, pick(b.dice, grains...), b.chance(50))
		b.metrics = append(b.metrics, &metric{name: fmt.Sprint("formula", i), formula: formula})
	}
}

func (b *builder) newMeasure(e *entity) *metric {
	agg := pick(b.dice, append(aggs, "sum", "sum", "count")...)
	if b.monthEnds && b.chance(30) {
		agg = "count_distinct" // whose windows are the hardest
	}
	m := &metric{anchor: e}
	m.function, m.distinct = strings.CutSuffix(agg, "_distinct")
	own := func(holds func(*column) bool) *term { return e.own(pick(b.dice, e.table.columnsWhere(holds)...)) }
	leaf := func() *term { return own(func(c *column) bool { return c.kind == numberKind }) }
	switch {
	case b.chance(25):
		m.argument = newArithmetic(b.dice, 2, leaf)
	case m.function == "count":
		m.argument = own(anyColumn)
	case (agg == "min" || agg == "max") && b.chance(40):
		m.argument = own(func(c *column) bool { return c.kind != boolKind })
	default:
		m.argument = leaf()
	}
	if agg == "percentile" {
		m.fraction = pick(b.dice, "0", "0.25", "0.9", "0.99", "1")
	}
	for b.chance(25) {
		f, _ := b.fieldNear(b.dice, e, pick(b.dice, 0, 0, 1, 1, 2), anyColumn)
		m.filters = append(m.filters, newFilter(b.dice, f))
	}
	if b.chance(3) {
		m.filters = append(m.filters, b.hasNone(b.dice, e))
	}
	if b.split && b.chance(35) {
		b.addSplit(m)
	}
	declares := b.chance(85)
	for _, hops := range []int{pick(b.dice, 0, 0, 0, 1), 0, 1, 2} {
		if f, ok := b.fieldNear(b.dice, e, hops, timeColumn); ok && m.time == nil && declares {
			m.time = &f
		}
	}
	if m.time != nil && b.chance(18) {
		m.per, m.first = append([]*column{}, some(b.dice, pick(b.dice, 0, 1, 1, 1, 2, 2), e.table.columns)...), b.chance(30)
	}
	return m
}

// newArithmetic makes an expression that has at least one leaf.
func newArithmetic(d dice, depth int, leaf func() *term) *term {
	if depth == 0 {
		return leaf()
	}
	op, x := pick[byte](d, '+', '-', '*', '/'), newArithmetic(d, d.IntN(depth), leaf)
	switch d.IntN(8) {
	case 0:
		return negated(x)
	case 1:
		return calculate(x, op, numeral(pick(d, "2", "100", "0.5", "0", "1e3", "3000000000")))
	case 2:
		return calculate(numeral(pick(d, "1", "7", "0.1")), op, x)
	}
	return calculate(x, op, newArithmetic(d, d.IntN(depth), leaf))
}

// newFormula makes one over those of the metrics that are numbers. With timed,
// it may have windows, mostly of lengths that suit the grain.
func (w *world) newFormula(d dice, metrics []*metric, grain string, timed bool) *term {
	metrics = slices.DeleteFunc(slices.Clone(metrics), func(m *metric) bool { return m.kind() != numberKind })
	if len(metrics) == 0 {
		return nil
	}
	metrics = some(d, 2, metrics)
	var part func(depth int, windowed bool) *term
	part = func(depth int, windowed bool) *term {
		call := &widening{function: "total"}
		switch {
		case depth == 0, d.chance(20), windowed && d.chance(70):
			return pick(d, metrics...).figure()
		case timed && !windowed && d.chance(85):
			call = w.newWindow(d, grain, pick(d, "prior", "running", "trailing"))
		}
		windowed = windowed || call.function == "running" || call.function == "trailing"
		return call.around(newArithmetic(d, d.IntN(5)/4, func() *term { return part(d.IntN(depth), windowed) }))
	}
	return newArithmetic(d, pick(d, 0, 0, 1, 1, 2), func() *term { return part(3, false) })
}

func (w *world) newWindow(d dice, grain, fn string) *widening {
	call := &widening{function: fn, n: pick(d, 1, 1, 2, 3, 7), unit: pick(d, grains...)}
	if i := slices.Index(grains, grain); i >= 0 && d.chance(85) {
		call.unit = grains[min(i+pick(d, 0, 0, 1, 1, 2), len(grains)-1)]
	}
	if w.monthEnds && d.chance(80) {
		return &widening{function: pick(d, "prior", "trailing"), n: 1, unit: "month"}
	}
	if call.function == "running" {
		call.n = 0
	}
	if call.function != "trailing" && grain != "" && d.chance(45) {
		call.n, call.unit = 0, ""
	}
	return call
}

func columnName(c *column) string { return c.name }

func (f field) ref() semantic.Ref { return semantic.Ref{Owner: f.owner, Column: f.column.name} }

func (f filter) definition() semantic.Filter {
	return semantic.Filter{Column: f.ref(), Op: semantic.Op(f.op), Values: each(f.operands, func(o operand) string { return o.text })}
}

// definitions writes the world's entities, joins and metrics for the product.
func (w *world) definitions() *semantic.Definitions {
	defs := &semantic.Definitions{Metrics: each(w.metrics, (*metric).definition), Calendar: w.calendarDefinition()}
	for _, e := range w.entities {
		def := &semantic.Entity{
			Header: header(e.name), Table: catalog.Relation{Schema: w.schema, Name: e.table.name},
			Identity: each(e.table.key, columnName), Filters: each(e.filters, filter.definition),
			Where: textOfTerm(e.where), Columns: w.columnDefinitions(e),
		}
		if e.time != nil {
			def.Time = e.time.name
		}
		defs.Entities = append(defs.Entities, def)
	}
	for _, j := range w.joins {
		def := &semantic.Join{
			Header: header(j.name), Source: j.source.name, Target: j.target.name,
			Cardinality: semantic.Cardinality(j.cardinality), Default: j.isDefault, Where: textOfTerm(j.where), Reverse: j.reverse,
		}
		for i := range j.from {
			def.On = append(def.On, semantic.JoinKey{Source: j.from[i].name, Target: j.to[i].name})
		}
		defs.Joins = append(defs.Joins, def)
	}
	sortDefinitions(defs)
	return defs
}

func sortDefinitions(defs *semantic.Definitions) {
	slices.SortFunc(defs.Entities, func(a, b *semantic.Entity) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(defs.Joins, func(a, b *semantic.Join) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(defs.Metrics, func(a, b *semantic.Metric) int { return strings.Compare(a.Name, b.Name) })
}

func header(name string) semantic.Header {
	return semantic.Header{Name: name, Origin: semantic.Manual, Inference: semantic.ManuallyAuthored}
}

// agg returns the measure's function as the definitions name it.
func (m *metric) agg() string {
	if m.distinct {
		return m.function + "_distinct"
	}
	return m.function
}

// column returns the measure's argument if that is just one of its anchor's, and otherwise nil.
func (m *metric) column() *column {
	if r, ok := m.argument.meaning.(reference); ok && r.goal == m.anchor && r.steps == nil {
		return r.column
	}
	return nil
}

func (m *metric) definition() *semantic.Metric {
	def := &semantic.Metric{Header: header(m.name), Where: textOfTerm(m.where), Formula: textOfTerm(m.formula)}
	if m.anchor != nil {
		def.Entity = m.anchor.name
	}
	if m.time != nil {
		def.TimeDimension = m.time.ref()
	}
	if m.active != nil {
		def.Active = &semantic.Active{From: m.active.from.name, To: m.active.to.name}
	}
	if m.formula != nil {
		return def
	}
	def.Filters, def.Measure.Agg = each(m.filters, filter.definition), semantic.Agg(m.agg())
	if c := m.column(); c != nil {
		def.Measure.Column = c.name
	} else {
		def.Measure.Expression = m.argument.text
	}
	def.SplitBy = each(m.splits, field.ref)
	if m.fraction != "" {
		def.Measure.Percentile = sbtest.Must(strconv.ParseFloat(m.fraction, 64))
	}
	if m.per != nil {
		def.Snapshot = &semantic.Snapshot{First: m.first, Per: each(m.per, columnName)}
	}
	return def
}
