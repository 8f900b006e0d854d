package oracle

import (
	"fmt"
	"slices"
)

// An evaluation works out the right answer to one call of get_metric.
type evaluation struct {
	*request
	*grid
}

// A route gives the paths that the compiler chose for one measure. The oracle
// takes them on trust; path_test.go tests the choice.
type route struct {
	request  map[string][]string // by the owner of a request's field
	filters  [][]string          // of the metric's own filters
	splits   [][]string
	time     *field // nil if the request needs none
	timePath []string
}

func (w *world) evaluate(req *request, routes map[*metric]route) *evaluation {
	views := map[*metric]perspective{}
	for m, rt := range routes {
		views[m] = w.perspective(req, m, rt)
	}
	return &evaluation{req, w.newGrid(&req.options, req.readings(), views)}
}

func (w *world) perspective(req *request, m *metric, rt route) perspective {
	locate := func(f field, joins []string) *term {
		p := w.along(m.anchor, joins)
		end, byRole := p.end(m.anchor), len(p) > 0 && p[len(p)-1].name == f.owner
		if end.name != f.owner && !byRole || !slices.Contains(end.table.columns, f.column) {
			panic(fmt.Errorf("the path %q does not lead to %s", joins, f))
		}
		return end.refer("", &place{goal: m.anchor, steps: p}, f.column)
	}
	v := perspective{groups: each(req.groups, func(f field) *term { return locate(f, rt.request[f.owner]) })}
	for i, f := range m.filters {
		v.tests = append(v.tests, fieldTest{f, locate(f.field, rt.filters[i]), w.calendar.zone})
	}
	for _, f := range req.filters {
		v.tests = append(v.tests, fieldTest{f, locate(f.field, rt.request[f.owner]), w.scopeOf(&req.options).zone})
	}
	if rt.time != nil {
		v.time = locate(*rt.time, rt.timePath)
	}
	return v
}

// A line is a row of the answer.
type line struct {
	cell
	values map[*metric]value
}

// lines returns the whole answer in order, before offset and limit.
func (ev *evaluation) lines() (lines []line) {
	for _, c := range ev.cells() {
		l := line{c, map[*metric]value{}}
		for _, m := range ev.named() {
			l.values[m] = ev.scopeAt(c).value(m.figure())
		}
		if all(ev.having, func(f filter) bool { return f.passes(asShown(l.values[f.metric]), ev.zone) }) {
			lines = append(lines, l)
		}
	}
	keys := append(slices.Clone(ev.orderBy), sortKey{group: byTime})
	for i := range ev.groups {
		keys = append(keys, sortKey{group: i})
	}
	slices.SortFunc(lines, func(a, b line) int {
		for _, k := range keys {
			if c := order(a.at(k), b.at(k), k.descending); c != 0 {
				return c
			}
		}
		return 0
	})
	return lines
}

func (l line) at(k sortKey) value {
	switch {
	case k.metric != nil:
		return l.values[k.metric]
	case k.group == byTime:
		return l.bucket
	}
	return l.group[k.group]
}

// overlaps reports whether some anchor row counts in two of the lines.
func (ev *evaluation) overlaps(lines []line) bool {
	for _, r := range ev.grid.readings {
		home := map[int]int{}
		for i, l := range lines {
			if !r.plain() || r.total {
				break
			}
			for _, f := range ev.facts(r, l.cell) {
				if at, seen := home[f.row.id()]; seen && at != i {
					return true
				}
				home[f.row.id()] = i
			}
		}
	}
	return false
}
