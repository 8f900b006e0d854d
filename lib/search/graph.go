package search

import (
	"math"
	"slices"

	"sb/lib/catalog"
)

const (
	spreadRounds = 2
	// spreadShare is how much of a table's rank comes from its neighbours.
	spreadShare = 0.5
)

// A graph lists each document's neighbours.
type graph [][]edge

type edge struct {
	to     int32
	weight float32
}

// newGraph links the documents whose tables join. Weights are normalised by
// the degrees of both ends, so that a hub neither floods nor soaks up the rest.
func newGraph(docs []*document, joins []join) graph {
	byTable := make(map[catalog.Relation][]int32, len(docs))
	for i, d := range docs {
		byTable[d.table.Relation] = append(byTable[d.table.Relation], int32(i))
	}
	neighbours, seen := make([][]int32, len(docs)), map[join]bool{}
	for _, j := range joins {
		if j[0] == j[1] || seen[j] {
			continue
		}
		seen[j] = true
		for _, a := range byTable[j[0]] {
			for _, b := range byTable[j[1]] {
				neighbours[a], neighbours[b] = append(neighbours[a], b), append(neighbours[b], a)
			}
		}
	}
	for i, list := range neighbours {
		slices.Sort(list)
		neighbours[i] = slices.Compact(list)
		if len(list) == 0 {
			neighbours[i] = []int32{int32(i)} // with no joins, it keeps its own rank
		}
	}
	g := make(graph, len(docs))
	for i, list := range neighbours {
		g[i] = make([]edge, len(list))
		for n, to := range list {
			g[i][n] = edge{to, float32(1 / math.Sqrt(float64(len(list)*len(neighbours[to]))))}
		}
	}
	return g
}

// spread lets each document share in its neighbours' weights.
func (g graph) spread(weights []float32) []float32 {
	ranks := weights
	for range spreadRounds {
		next := make([]float32, len(g))
		for i, edges := range g {
			var sum float32
			for _, e := range edges {
				sum += e.weight * ranks[e.to]
			}
			next[i] = (1-spreadShare)*weights[i] + spreadShare*sum
		}
		ranks = next
	}
	return ranks
}

// centrality rises from 0 towards 1 with a document's number of neighbours.
func (g graph) centrality(doc int) float32 {
	return float32(len(g[doc])-1) / float32(len(g[doc])+5)
}
