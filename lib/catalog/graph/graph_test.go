package graph

import (
	"fmt"
	"iter"
	"strings"
	"testing"
)

// edgesOf reads each of "ab bc" as an edge from its first letter to its second.
func edgesOf(list string, asked *string) func(*Visit[byte, string]) iter.Seq2[string, byte] {
	return func(v *Visit[byte, string]) iter.Seq2[string, byte] {
		*asked += string(v.Node)
		return Edges(strings.Fields(list), func(edge string) (byte, bool) { return edge[1], edge[0] == v.Node })
	}
}

func TestWalkKeepsEveryShortestArrival(t *testing.T) {
	var got []string
	for v := range Walk('a', edgesOf("ab ac bc bd cd da de xa", new(string))) {
		got = append(got, fmt.Sprintf("%c %d %d %v", v.Node, v.Depth, len(v.Arrivals), v.Path()))
	}
	const want = "a 0 0 []; b 1 1 [ab]; c 1 1 [ac]; d 2 2 [ab bd]; e 3 1 [ab bd de]"
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWalkGoesNoFurtherThanItsCaller(t *testing.T) {
	var asked string
	for v := range Walk('a', edgesOf("ab bc cd", &asked)) {
		if v.Node == 'c' {
			break
		}
	}
	if asked != "ab" {
		t.Errorf("it asked for the edges of %q", asked)
	}
}
