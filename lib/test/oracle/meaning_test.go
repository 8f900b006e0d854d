package oracle

import (
	"maps"
	"slices"
	"time"
)

// A route gives the paths that the compiler chose for one measure. The oracle
// takes them on trust; path_test.go tests the choice.
type route struct {
	request  map[string][]string // by the owner of a request's field
	filters  [][]string          // of the metric's own filters
	time     *field              // nil if the request needs none
	timePath []string
	// people gives the ways from an entity to its nearest tables of persons.
	people func(*entity) []persons
}

// A fact is an anchor row, joined and filtered, in one group at one time.
type fact struct {
	anchor  int
	measure value
	time    value
	// people has one key for each way of counting persons, or "" for nobody.
	people []string
}

// A population is all that can be read of one measure in one request.
type population struct {
	*metric
	facts  map[string][]fact // by the fingerprint of the group
	groups map[string][]value
	// These are by anchor, before any filter but the entity's. The times are on
	// the axis, where a repeated hour is out of order, and the stamps as stored.
	rows          []row
	times, stamps []value
	// headcounts is how many ways of counting persons must each find enough.
	headcounts int
	// hopsToNone is the length of the longest path along which a row had to reach none.
	hopsToNone int
}

// populate starts from the anchor, LEFT JOINs all that is named, and filters.
func (ev *evaluation) populate(m *metric, rt route) *population {
	p := &population{metric: m, facts: map[string][]fact{}, groups: map[string][]value{}, rows: m.anchor.rows()}
	j := ev.world.from(m.anchor)
	var groups, filters, touched []slot
	for _, g := range ev.groups {
		groups = append(groups, j.locate(g, rt.request[g.owner]))
	}
	for i, f := range m.filters {
		filters = append(filters, j.locate(f.field, rt.filters[i]))
	}
	for _, f := range ev.filters {
		filters = append(filters, j.locate(f.field, rt.request[f.owner]))
	}
	for _, leaf := range m.measure.leaves() {
		touched = append(touched, slot{0, leaf.column})
	}
	if m.per != nil {
		touched = append(touched, each(m.series(), func(c *column) slot { return slot{0, c} })...)
	}
	people := j.reachPeople(slices.Concat(touched, groups, filters), rt)
	p.headcounts = len(people)
	var when slot
	if rt.time != nil {
		when = j.locate(*rt.time, rt.timePath)
	}
	p.times, p.stamps = make([]value, len(p.rows)), make([]value, len(p.rows))
	for _, t := range j.tuples {
		f := fact{anchor: t.anchor, measure: m.measure.eval(func(e *expr) value { return t.rows[0][e.column] })}
		if rt.time != nil {
			f.time = ev.place(t.at(when), when.column.kind)
			p.times[t.anchor], p.stamps[t.anchor] = f.time, t.at(when)
		}
		if !ev.keeps(p, j, t, filters) {
			continue
		}
		for _, key := range people {
			f.people = append(f.people, personKey(each(key, t.at)))
		}
		var group []value
		for _, s := range groups {
			group = append(group, t.at(s))
		}
		key := fingerprint(group...)
		p.facts[key], p.groups[key] = append(p.facts[key], f), group
	}
	return p
}

// keeps applies the metric's filters, whose times are UTC, and the request's. Is_null on a
// key across a join asks whether the anchor row reaches none at all.
func (ev *evaluation) keeps(p *population, j *joined, t tuple, slots []slot) bool {
	for i, f := range slices.Concat(p.filters, ev.filters) {
		zone := ev.zone
		if i < len(p.filters) {
			zone = time.UTC
		}
		passes := f.passes(t.at(slots[i]), zone)
		if passes && f.op == "is_null" && j.isKey(slots[i]) {
			passes, p.hopsToNone = j.reachesNone(t.anchor, slots[i]), max(p.hopsToNone, len(j.nodes[slots[i].node].path))
		}
		if !passes {
			return false
		}
	}
	return true
}

// persons is a path of joins, and the columns at its end that tell people apart.
type persons struct{ path, key []string }

// reachPeople returns the keys of the persons behind each confidential slot.
func (j *joined) reachPeople(slots []slot, rt route) (keys [][]slot) {
	for _, s := range slots {
		if n := j.nodes[s.node]; slices.Contains(n.entity.table.confidential, s.column) {
			for _, p := range rt.people(n.entity) {
				at := j.reachBack(n.path, p.path)
				columns := j.nodes[at].entity.table.columnsWhere(func(c *column) bool { return slices.Contains(p.key, c.name) })
				keys = append(keys, each(columns, func(c *column) slot { return slot{at, c} }))
			}
		}
	}
	return keys
}

// reachBack is like reach, but where onward leads straight back to a row that
// the path came from, that row counts even if it had no match: persons with no
// diagnosis are persons too.
func (j *joined) reachBack(path, onward []string) int {
	for len(path) > 0 && len(onward) > 0 && path[len(path)-1] == onward[0] {
		here := j.nodes[j.reach(path)].entity
		back, _, far := j.world.step(here, onward[0])
		if back == here || !back.table.provesUnique(j.world.join(onward[0]).matchedOnce(far)) {
			break
		}
		path, onward = path[:len(path)-1], onward[1:]
	}
	return j.reach(slices.Concat(path, onward))
}

func personKey(key []value) string {
	if slices.Contains(key, nil) {
		return ""
	}
	return fingerprint(key...)
}

// A period says which times count: nil is NULL.
type period func(value) bool

// in returns the facts of a group, or of all groups, in a period.
func (p *population) in(during period, group string, allGroups bool) []fact {
	facts := p.facts[group]
	if allGroups {
		facts = slices.Concat(slices.Collect(maps.Values(p.facts))...)
	}
	var kept []fact
	for _, f := range facts {
		if during(f.time) && (p.per == nil || p.inSnapshot(f.anchor, during)) {
			kept = append(kept, f)
		}
	}
	return kept
}

// inSnapshot reports whether no other row of the period beats this one for its key.
func (p *population) inSnapshot(i int, during period) bool {
	mine, tied := p.rows[i], false
	for k, other := range p.rows {
		if k == i || !during(p.times[k]) || !same(mine.values(p.series()), other.values(p.series())) {
			continue
		}
		c := order(p.stamps[k], p.stamps[i], !p.first)
		for _, col := range p.anchor.table.key {
			if c == 0 {
				c = order(other[col], mine[col], !p.first)
			}
		}
		twins := c == 0 && same(mine.values(p.anchor.table.columns), other.values(p.anchor.table.columns)) && spelledAlike(mine, other)
		if c < 0 || twins && k < i {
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

// measureOf aggregates the distinct anchor rows among the facts.
func (p *population) measureOf(facts []fact) value {
	var values []value
	seen := map[int]bool{}
	for _, f := range facts {
		if !seen[f.anchor] && f.measure != nil {
			values = append(values, f.measure)
		}
		seen[f.anchor] = true
	}
	result := aggregate(p.agg, p.percentile, values)
	double := slices.ContainsFunc(p.measure.leaves(), func(e *expr) bool { return e.column.isDouble() })
	if n, ok := result.(number); ok && p.agg == "sum" { // even the 0 of no rows has the measure's type
		n.rounded = p.measure.divides()
		if double {
			return n.asDouble()
		}
		return n
	}
	return result
}

// tooFew reports whether the small-group rule hides the facts.
func (p *population) tooFew(facts []fact, least int) bool {
	for i := range p.headcounts {
		people := map[string]bool{}
		for _, f := range facts {
			if f.measure != nil && f.people[i] != "" {
				people[f.people[i]] = true
			}
		}
		if len(people) < least {
			return true
		}
	}
	return false
}
