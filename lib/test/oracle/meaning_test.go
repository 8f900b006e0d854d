package oracle

import (
	"slices"
	"time"
)

// A perspective is what a call asks of one measure, as seen from its anchor.
type perspective struct {
	groups []*term
	where  *term
	tests  []fieldTest
	// time is nil if the call needs none.
	time *term
}

// A fieldTest is a filter with the way to its field.
type fieldTest struct {
	filter
	subject *term
	zone    *time.Location
}

// A fact is a counted row, joined and filtered, in one group at one time.
type fact struct {
	row    row
	sample sample
	time   value
	// A fact that a narrowing leaves out has no part in a value, and still makes its group appear.
	leftOut bool
}

// A population is all that can be read of one measure in one call.
type population struct {
	*metric
	facts  map[string][]fact // by the fingerprint of the group
	groups map[string][]value
	// timeless is set if its rows are in every period.
	timeless bool
	// These are before any filter but the entity's, and the last two by the row's id. The times are
	// on the axis, where a repeated hour is out of order, and the stamps as stored.
	rows          []row
	times, stamps map[int]value
	// hopsToNone is the length of the longest path along which a row had to reach none.
	hopsToNone int
}

// populate starts from the anchor, LEFT JOINs all that is named, and filters.
func (s *scope) populate(m *metric, v perspective) *population {
	p := &population{
		metric: m, facts: map[string][]fact{}, groups: map[string][]value{}, timeless: v.time == nil,
		rows: s.world.rowsOf(m.anchor), times: map[int]value{}, stamps: map[int]value{},
	}
	j := s.from(m.anchor, p.rows)
	named := slices.Concat(v.groups, each(v.tests, func(t fieldTest) *term { return t.subject }))
	j.include(append(named, v.where, v.time, m.where, m.narrowing, m.definedNarrowing)...)
	j.includeSingle(m.counted, m.terms()...)
	counted := j.reach(m.counted)
	for _, t := range j.tuples {
		asked := j.scope(t)
		defined := asked.ofDefinition(m.name != "")
		f := fact{row: t[counted]}
		if v.time != nil {
			stamp := asked.value(v.time)
			f.time = s.place(stamp, v.time.kind)
			p.times[t[0].id()], p.stamps[t[0].id()] = f.time, stamp
		}
		if f.row == nil || !p.passes(j, t, v.tests) || !asked.passes(v.where) || !defined.passes(m.where) {
			continue
		}
		f.sample, f.leftOut = defined.values(m.terms()), !asked.passes(m.narrowing) || !defined.passes(m.definedNarrowing)
		group := asked.values(v.groups)
		key := fingerprint(group...)
		p.facts[key], p.groups[key] = append(p.facts[key], f), each(group, anySpelling)
	}
	return p
}

// ofDefinition returns the scope with the definitions' calendar, if that is so.
func (s scope) ofDefinition(is bool) *scope {
	if is {
		s.calendar = s.world.calendar
	}
	return &s
}

// passes applies filters. Is_null on a key across a join asks whether the anchor row reaches none at all.
func (p *population) passes(j *joined, t tuple, tests []fieldTest) bool {
	return all(tests, func(test fieldTest) bool {
		at := j.slots(test.subject)[0]
		if !test.passes(t.at(at), test.zone) {
			return false
		}
		if test.op != "is_null" || !j.isKey(at) {
			return true
		}
		p.hopsToNone = max(p.hopsToNone, len(j.nodes[at.node].path))
		return j.reachesNone(t[0], at)
	})
}

// A period says which times count: nil is NULL.
type period func(value) bool

// during returns those of some facts that lie in a period.
func (p *population) during(holds period, facts []fact) []fact {
	return keep(facts, func(f fact) bool { return holds(f.time) && (p.per == nil || p.inSnapshot(f.row, holds)) })
}

// inSnapshot reports whether no other row of the period beats this one for its key.
func (p *population) inSnapshot(mine row, during period) bool {
	tied := false
	for _, other := range p.rows {
		if other.id() == mine.id() || !during(p.times[other.id()]) || !same(mine.values(p.series()), other.values(p.series())) {
			continue
		}
		c := order(p.stamps[other.id()], p.stamps[mine.id()], !p.first)
		for _, col := range p.anchor.table.key {
			if c == 0 {
				c = order(other[col], mine[col], !p.first)
			}
		}
		twins := c == 0 && same(mine.values(p.anchor.table.columns), other.values(p.anchor.table.columns)) && spelledAlike(mine, other)
		if c < 0 || twins && other.id() < mine.id() {
			return false
		}
		tied = tied || c == 0 && !twins
	}
	if tied {
		panic(undecided("a snapshot ties on a repeated identity"))
	}
	return true
}

func same(a, b []value) bool {
	return slices.EqualFunc(a, b, func(x, y value) bool { return order(x, y, false) == 0 })
}

// measureOf aggregates the distinct counted rows among the facts.
func (m *metric) measureOf(facts []fact) value {
	var samples []sample
	seen := map[int]bool{}
	for _, f := range facts {
		if !f.leftOut && !seen[f.row.id()] {
			samples, seen[f.row.id()] = append(samples, f.sample), true
		}
	}
	return m.of(samples)
}
