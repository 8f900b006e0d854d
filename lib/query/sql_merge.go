package query

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/model/semantic"
)

// A cell of the merged result is a slot, read over a window.
type merged struct {
	slot
	window window
}

// A part is a scan's result, moved by one of its shifts.
type part struct {
	scan  *scan
	name  string
	shift span
}

// A merger writes a query of several scans. Their results are stacked with
// UNION ALL and regrouped, which, unlike a join, keeps the NULL group whole.
type merger struct {
	*Plan
	parts   []part
	cells   []merged
	columns map[merged]string
	// dated names the scans whose buckets give the periods their ends.
	dated []string
}

// merge defines the scans and their merging, and returns what the final
// SELECT reads.
func (p *Plan) merge() inputs {
	m := &merger{Plan: p, columns: map[merged]string{}}
	taken := names{"time_bucket", "matched", "row_count", "cell"}
	for _, s := range p.scans {
		for _, shift := range s.shifts {
			for _, sl := range s.slots() {
				c := s.merged(sl, shift)
				m.cells, m.columns[c] = append(m.cells, c), taken.fresh(c.name())
			}
		}
	}
	m.defineScans()
	in := m.regroup(m.stack())
	in.read = func(s slot, w window) string { return "merged." + m.columns[merged{s, w}] }
	return in
}

func (s *scan) merged(sl slot, shift span) merged {
	c := merged{sl, s.window}
	c.window.back = c.window.back.plus(shift)
	return c
}

func (c merged) name() string {
	words := []string{c.metric.Name}
	if c.window.kind != "" {
		words = append(words, string(c.window.kind))
	}
	if !c.window.back.isZero() {
		words = append(words, string(semantic.Prior))
	}
	if c.window.total {
		words = append(words, string(semantic.Total))
	}
	if c.people > 0 {
		words = append(words, "people")
	}
	return strings.Join(words, "_")
}

// defineScans defines the scans of whole buckets, then the periods, whose ends
// may depend on those, then the sliding windows over the periods.
func (m *merger) defineScans() {
	taken := names{"periods", "extent", "parts", "merged"}
	define := func(sliding bool) {
		for _, s := range m.scans {
			if m.calendar.slides(s.window) == sliding {
				m.defineScan(s, &taken)
			}
		}
	}
	define(false)
	m.definePeriods()
	define(true)
	// A total has no groups, and must not set their types in the union.
	slices.SortStableFunc(m.parts, func(a, b part) int { return compareBools(a.scan.window.total, b.scan.window.total) })
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func (m *merger) defineScan(s *scan, taken *names) {
	base := merged{slot{metric: s.metrics[0]}, s.window}.name()
	name := taken.fresh(base + [...]string{measuring: "", counting: "_people", dating: "_dates"}[s.role])
	column := func(sl slot) string { return m.columns[s.merged(sl, s.shifts[0])] }

	r := m.newReader(s)
	if m.sweeps(s) {
		m.statement.define(name, r.sweep(taken.fresh(base+"_cells"), column(s.slots()[0])))
	} else {
		q, values := r.aggregates()
		for i, sl := range s.slots() {
			q.add(values[i], column(sl))
		}
		if len(m.keys()) == 0 {
			q.add("count(*) > 0", "matched")
		}
		m.statement.define(name, q)
	}

	if s.role == dating || s.window == (window{}) && slices.Contains(s.shifts, span{}) {
		m.dated = append(m.dated, name)
	}
	for _, shift := range s.shifts {
		if s.role != dating {
			m.parts = append(m.parts, part{s, name, shift})
		}
	}
}

// ends writes the first and last bucket of the answer: those of time_range or,
// where it is open, those that hold rows.
func (m *merger) ends() (first, last string) {
	first, last = "(SELECT first FROM extent)", "(SELECT last FROM extent)"
	b := m.calendar.buckets()
	if b.from != nil {
		first = m.point(*b.from)
	}
	if b.until != nil {
		last = m.point(length(1, m.calendar.grain).before(*b.until))
	}
	return first, last
}

func (m *merger) definePeriods() {
	c := &m.calendar
	shifted := slices.ContainsFunc(m.parts, func(p part) bool { return !p.shift.isZero() })
	if m.needsPeriods() && !c.days.closed() || shifted && c.days.until == nil {
		var buckets []*selection
		for _, name := range m.dated {
			buckets = append(buckets, &selection{columns: []string{"time_bucket"}, from: []string{name}})
		}
		m.statement.define("extent", &selection{
			columns: []string{"min(time_bucket) AS first", "max(time_bucket) AS last"},
			from:    []string{nested(buckets...) + " AS buckets"},
			where:   []string{"isfinite(time_bucket)"},
		})
	}
	if !m.needsPeriods() {
		return
	}
	first, last := m.ends()
	q := &selection{}
	q.add("generate_series("+first+", "+last+", "+length(1, c.grain).sql()+")", "time_bucket")
	if !c.days.closed() {
		// SQL has no way to raise an error but to cause one.
		q.where = []string{fmt.Sprintf("CASE WHEN %s >= %s + %s THEN ('too many periods up to ' || %[1]s)::boolean ELSE true END",
			last, first, length(MaxPeriods, c.grain).sql())}
	}
	m.statement.define("periods", q)
}

// keys returns the names of the columns that the result is grouped by.
func (p *Plan) keys() []string {
	var keys []string
	if p.calendar.grain != "" {
		keys = append(keys, "time_bucket")
	}
	for i := range p.groups {
		keys = append(keys, groupKey(i))
	}
	return keys
}

func (m *merger) hasTotals() bool { return m.parts[len(m.parts)-1].scan.window.total }

// marksMatches reports whether some rows of the union stand for no data. Their
// "matched" is false, or NULL if they only carry a total.
func (m *merger) marksMatches() bool { return len(m.keys()) == 0 || m.fills() || m.hasTotals() }

// stack lists the rows of all parts, and those that fill empty periods.
func (m *merger) stack() string {
	var stack []*selection
	for i, p := range m.parts {
		stack = append(stack, m.project(p, i == 0))
	}
	if !m.fills() {
		return nested(stack...) + " AS parts"
	}
	m.statement.define("parts", stack...)
	empty := &selection{columns: m.keys(), from: []string{"periods"}}
	if groups := m.keys()[1:]; len(groups) > 0 {
		seen := &selection{distinct: "DISTINCT ", columns: groups, from: []string{"parts"}, where: []string{"matched"}}
		empty.from = append(empty.from, "CROSS JOIN "+nested(seen)+" AS all_groups")
	}
	empty.columns = append(append(empty.columns, slices.Repeat([]string{"NULL"}, len(m.cells))...), "false")
	return nested(&selection{columns: []string{"*"}, from: []string{"parts"}}, empty) + " AS filled"
}

// project lays a part out in the columns of the union. The first names them,
// and gives them their types.
func (m *merger) project(p part, first bool) *selection {
	s := p.scan
	q := &selection{from: []string{p.name}, columns: m.keys()}
	if s.window.total {
		copy(q.columns[len(q.columns)-len(m.groups):], slices.Repeat([]string{"NULL"}, len(m.groups)))
	}
	if !p.shift.isZero() || len(s.shifts) > 1 {
		m.move(q, p.shift)
	}
	for _, c := range m.cells {
		sql := "NULL"
		if slices.Contains(s.slots(), c.slot) && s.merged(c.slot, p.shift) == c {
			sql = m.columns[s.merged(c.slot, s.shifts[0])]
		} else if first {
			sql += "::" + c.sqlType()
		}
		if q.columns = append(q.columns, sql); first && sql != m.columns[c] {
			q.columns[len(q.columns)-1] += " AS " + m.columns[c]
		}
	}
	switch {
	case len(m.keys()) == 0:
		q.add("matched", "matched")
	case s.window.total:
		q.add("NULL", "matched")
	case m.marksMatches():
		q.add("true", "matched")
	}
	return q
}

// move shifts the buckets of q, and keeps those that land within the answer.
func (m *merger) move(q *selection, shift span) {
	first, last := m.ends()
	bucket := "time_bucket"
	if !shift.isZero() {
		bucket += " + " + shift.sql()
		q.columns[0] = bucket + " AS time_bucket"
		q.where = append(q.where, "isfinite(time_bucket)", bucket+" <= "+last)
	}
	if m.calendar.days.from != nil {
		q.where = append(q.where, bucket+" >= "+first)
	}
}

// regroup defines one row for each bucket and group. Each cell has one value
// at most, which max picks out.
func (m *merger) regroup(stack string) inputs {
	q := &selection{from: []string{stack}}
	in := inputs{query: selection{from: []string{"merged"}}}
	for _, k := range m.keys() {
		q.group(k, k)
		in.keys = append(in.keys, "merged."+k)
	}
	for _, c := range m.cells {
		sql := "max(" + m.columns[c] + ")"
		if c.window.total {
			sql = "max(" + sql + ") OVER (" + strings.TrimSpace(partitionBy(m.keys()[:len(m.keys())-len(m.groups)])) + ")"
		}
		q.add(sql, m.columns[c])
	}
	if m.marksMatches() {
		q.add("bool_or(matched)", "matched")
		in.matched = "merged.matched"
	}
	if m.hasTotals() {
		in.query.where = []string{"merged.matched IS NOT NULL"}
	}
	m.statement.define("merged", q)
	return in
}
