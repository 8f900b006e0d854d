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
	world *world
	nodes []node // the first is the anchor
	// Each tuple has a row for each node, nil where nothing matched.
	tuples []tuple
}

type node struct {
	path   []string
	entity *entity
}

type tuple struct {
	anchor int // tells apart anchor rows, even equal ones
	rows   []row
}

func (w *world) from(anchor *entity) *joined {
	j := &joined{world: w, nodes: []node{{nil, anchor}}}
	for i, r := range anchor.rows() {
		j.tuples = append(j.tuples, tuple{i, []row{r}})
	}
	return j
}

// reach joins along the path, and returns the node at its end.
func (j *joined) reach(path []string) int {
	if i := slices.IndexFunc(j.nodes, func(n node) bool { return slices.Equal(n.path, path) }); i >= 0 {
		return i
	}
	parent := j.reach(path[:len(path)-1])
	next, near, far := j.world.step(j.nodes[parent].entity, path[len(path)-1])
	candidates, match := next.rows(), j.world.join(path[len(path)-1]).matches
	var tuples []tuple
	for _, t := range j.tuples {
		before := len(tuples)
		for _, r := range candidates {
			if slices.EqualFunc(near, far, func(a, b *column) bool { return match(a, b, t.rows[parent][a], r[b]) }) {
				tuples = append(tuples, tuple{t.anchor, append(slices.Clip(t.rows), r)})
			}
		}
		if len(tuples) == before {
			tuples = append(tuples, tuple{t.anchor, append(slices.Clip(t.rows), nil)})
		}
		if len(tuples) > maxJoined {
			panic(undecided("the naive join is too large"))
		}
	}
	j.nodes, j.tuples = append(j.nodes, node{path, next}), tuples
	return len(j.nodes) - 1
}

func equal(a, b value) bool { return a != nil && b != nil && compare(a, b) == 0 }

func (w *world) join(name string) *join {
	return w.joins[slices.IndexFunc(w.joins, func(j *join) bool { return j.name == name })]
}

// step walks a join from an entity, and returns the key columns of both sides.
func (w *world) step(from *entity, name string) (to *entity, near, far []*column) {
	for _, j := range w.joins {
		switch {
		case j.name == name && j.source == from:
			return j.target, j.from, j.to
		case j.name == name && j.target == from:
			return j.source, j.to, j.from
		}
	}
	panic(fmt.Errorf("the join %q does not leave %q", name, from.name))
}

// A slot is where a field lies in each tuple.
type slot struct {
	node   int
	column *column
}

func (t tuple) at(s slot) value { return t.rows[s.node][s.column] }

// isKey reports whether a column at the end of a path is one of the last join's, or of its
// entity's identity.
func (j *joined) isKey(s slot) bool {
	n := j.nodes[s.node]
	if len(n.path) == 0 {
		return false
	}
	_, _, far := j.world.step(j.nodes[j.reach(n.path[:len(n.path)-1])].entity, n.path[len(n.path)-1])
	return slices.Contains(far, s.column) || slices.Contains(n.entity.table.key, s.column)
}

// reachesNone reports whether no joined row of an anchor row has a value in the slot.
func (j *joined) reachesNone(anchor int, s slot) bool {
	return !slices.ContainsFunc(j.tuples, func(t tuple) bool { return t.anchor == anchor && t.at(s) != nil })
}

// locate joins along the path, which must lead to the field.
func (j *joined) locate(f field, path []string) slot {
	i := j.reach(path)
	end := j.nodes[i].entity
	byRole := len(path) > 0 && path[len(path)-1] == f.owner
	if end.name != f.owner && !byRole || !slices.Contains(end.table.columns, f.column) {
		panic(fmt.Errorf("the path %q does not lead to %s", path, f))
	}
	return slot{i, f.column}
}
