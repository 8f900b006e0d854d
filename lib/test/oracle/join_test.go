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
	candidates := next.rows()
	var tuples []tuple
	for _, t := range j.tuples {
		before := len(tuples)
		for _, r := range candidates {
			if slices.EqualFunc(near, far, func(a, b *column) bool { return equal(t.rows[parent][a], r[b]) }) {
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
