// Package graph holds the one walk of the join graph. Choosing a metric's path,
// finding the persons behind a row and linking two tables all call [Walk], each
// with the edges that it may follow.
package graph

import (
	"iter"
	"slices"
)

// A Visit is a node that a walk has reached.
type Visit[N comparable, E any] struct {
	Node N
	// Depth is the number of edges on a shortest path from the start.
	Depth int
	// Arrivals holds the last edge of every shortest path, in the order in which
	// they were found. The start has none.
	Arrivals []Arrival[N, E]

	firstArrival [1]Arrival[N, E] // room for the usual one
}

// An Arrival is an edge, and the visit that it leaves.
type Arrival[N comparable, E any] struct {
	From *Visit[N, E]
	Edge E
}

// Walk visits each node that can be reached from start, once and nearest first,
// beginning with start itself. Edges yields the edges that leave a visit, each
// with the node at its far end. It is called only after that visit was yielded,
// so a caller that stops early pays for no more of the graph.
func Walk[N comparable, E any](start N, edges func(*Visit[N, E]) iter.Seq2[E, N]) iter.Seq[*Visit[N, E]] {
	return func(yield func(*Visit[N, E]) bool) {
		queue := []*Visit[N, E]{{Node: start}}
		visits := map[N]*Visit[N, E]{start: queue[0]}
		var spare []Visit[N, E] // allocated many at a time
		for ; len(queue) > 0 && yield(queue[0]); queue = queue[1:] {
			from := queue[0]
			for edge, node := range edges(from) {
				to := visits[node]
				if to == nil {
					if len(spare) == 0 {
						spare = make([]Visit[N, E], len(visits)+4)
					}
					to, spare = &spare[0], spare[1:]
					to.Node, to.Depth, to.Arrivals = node, from.Depth+1, to.firstArrival[:0]
					visits[node] = to
					queue = append(queue, to)
				}
				if to.Depth == from.Depth+1 {
					to.Arrivals = append(to.Arrivals, Arrival[N, E]{from, edge})
				}
			}
		}
	}
}

// Edges serves [Walk] from a list. Follow returns the node at the far end of an
// edge, and whether the walk may take that edge.
func Edges[N comparable, E any](list []E, follow func(E) (N, bool)) iter.Seq2[E, N] {
	return func(yield func(E, N) bool) {
		for _, edge := range list {
			if node, ok := follow(edge); ok && !yield(edge, node) {
				return
			}
		}
	}
}

// Path returns the edges of the first shortest path from the start.
func (v *Visit[N, E]) Path() []E {
	var path []E
	for ; v.Depth > 0; v = v.Arrivals[0].From {
		path = append(path, v.Arrivals[0].Edge)
	}
	slices.Reverse(path)
	return path
}
