package oracle

import (
	"fmt"
	"slices"
)

// maxJoined bounds the rows of a naive join.
const maxJoined = 20_000

// A joined is an anchor LEFT JOINed along some paths. Paths that begin alike
// share those joins.
type joined struct {
	// outer is the scope around it. Subquery is nil unless the rows are those of one.
	outer    *scope
	subquery *subquery
	nodes    []node // the first is the anchor
	tuples   []tuple
	nodeAt   map[*place]int
}

type node struct {
	path   path
	entity *entity
	// repeats is set if some row met several here.
	repeats bool
}

// A tuple has a row for each node, nil where nothing matched.
type tuple []row

// repeatedKey is the panic of a value that relies on a hop being to-one, which it is not.
type repeatedKey struct{ hop }

func (s *scope) from(anchor *entity, rows []row) *joined {
	return &joined{outer: s, nodes: []node{{entity: anchor}}, tuples: each(rows, func(r row) tuple { return tuple{r} }), nodeAt: map[*place]int{}}
}

// reach joins along the path, and returns the node at its end.
func (j *joined) reach(p path) int {
	if i := slices.IndexFunc(j.nodes, func(n node) bool { return slices.Equal(n.path, p) }); i >= 0 {
		return i
	}
	w, parent, h := j.outer.world, j.reach(p[:len(p)-1]), p[len(p)-1]
	next := node{path: p, entity: h.far()}
	var tuples []tuple
	for _, t := range j.tuples {
		met := w.meets(h, t[parent])
		if len(met) == 0 {
			met = []row{nil}
		}
		for _, r := range met {
			tuples = append(tuples, append(slices.Clip(t), r))
		}
		if len(tuples) > maxJoined {
			panic(undecided("the naive join is too large"))
		}
		next.repeats = next.repeats || len(met) > 1
	}
	j.nodes, j.tuples = append(j.nodes, next), tuples
	return len(j.nodes) - 1
}

// meets returns the rows across a hop that one row matches.
func (w *world) meets(h hop, near row) []row {
	return keep(w.rowsOf(h.far()), func(far row) bool {
		source, target := near, far
		if h.back {
			source, target = far, near
		}
		return w.pairs(h.join, source, target)
	})
}

func (w *world) pairs(j *join, source, target row) bool {
	for i := range j.from {
		if !j.matches(i, source[j.from[i]], target[j.to[i]]) {
			return false
		}
	}
	s := w.scope()
	s.rowAt = func(p *place) row {
		if p.role != nil {
			return target
		}
		return source
	}
	return s.passes(j.where)
}

func equal(a, b value) bool { return a != nil && b != nil && compare(a, b) == 0 }

// include joins all that some terms name, and returns the paths.
func (j *joined) include(terms ...*term) (paths []path) {
	for _, r := range meanings[reference](terms...) {
		if r.within != j.subquery {
			continue
		}
		p, ok := j.outer.world.pathTo(j.nodes[0].entity, r.place)
		if !ok {
			panic(fmt.Errorf("no clear path leads from %s to %s.%s", j.nodes[0].entity.name, r.goal.name, r.column.name))
		}
		j.outer.compute(r.column)
		j.nodeAt[r.place], paths = j.reach(p), append(paths, p)
	}
	return paths
}

// includeSingle is like include, for terms that rely on the hops past a path being as they are declared.
func (j *joined) includeSingle(past path, terms ...*term) []path {
	paths := j.include(terms...)
	for _, n := range j.nodes[1:] {
		last := n.path[len(n.path)-1]
		if n.repeats && last.isToOne() && !past.startsWith(n.path) && slices.ContainsFunc(paths, func(p path) bool { return p.startsWith(n.path) }) {
			panic(repeatedKey{last})
		}
	}
	return paths
}

// scope returns that of one joined row.
func (j *joined) scope(t tuple) *scope {
	return &scope{world: j.outer.world, calendar: j.outer.calendar, known: map[*term]value{}, rowAt: func(p *place) row {
		if p.within != j.subquery {
			return j.outer.rowAt(p)
		}
		return t[j.nodeAt[p]]
	}}
}

// A slot is where a column lies in each tuple.
type slot struct {
	node   int
	column *column
}

func (t tuple) at(s slot) value { return t[s.node][s.column] }

// slots returns those that some terms read.
func (j *joined) slots(terms ...*term) []slot {
	return each(meanings[reference](terms...), func(r reference) slot { return slot{j.nodeAt[r.place], r.column} })
}

// isKey reports whether a column at the end of a path is one of the last join's, or of its
// entity's identity.
func (j *joined) isKey(s slot) bool {
	n := j.nodes[s.node]
	return len(n.path) > 0 && (slices.Contains(n.path[len(n.path)-1].farKeys(), s.column) || slices.Contains(n.entity.table.key, s.column))
}

// reachesNone reports whether no joined row of an anchor row has a value in the slot.
func (j *joined) reachesNone(anchor row, s slot) bool {
	return !slices.ContainsFunc(j.tuples, func(t tuple) bool { return t[0].id() == anchor.id() && t.at(s) != nil })
}

// rowsOf returns those that the entity's filters and its where leave.
func (w *world) rowsOf(e *entity) []row {
	if e.rows != nil {
		return e.rows
	}
	j := w.scope().from(e, e.table.rows)
	j.includeSingle(nil, e.where)
	rows := []row{}
	for _, t := range j.tuples {
		if j.scope(t).passes(e.where) && all(e.filters, func(f filter) bool { return f.passes(t[0][f.column], w.calendar.zone) }) {
			rows = append(rows, t[0])
		}
	}
	e.rows = rows
	return rows
}
