package dashboard

import (
	"image"
	"math/rand/v2"
	"testing"
)

// TestLayOut tries graphs with cycles, long edges and lone boxes.
func TestLayOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		n := 1 + random.IntN(maxBoxes)
		var edges []edge
		for range random.IntN(maxLinks) {
			if e := (edge{random.IntN(n), random.IntN(n)}); e.from != e.to {
				edges = append(edges, e)
			}
		}
		l := []flow{rightward, downward}[random.IntN(2)].layOut(n, edges)
		boxes := make([]image.Rectangle, n)
		for i, c := range l.corners {
			boxes[i] = image.Rect(c.x, c.y, c.x+boxWidth, c.y+boxHeight)
			for _, other := range boxes[:i] {
				if other.Overlaps(boxes[i]) || !boxes[i].In(image.Rect(0, 0, l.width, l.height)) {
					t.Fatalf("%v: box %v lies outside, or on %v", edges, boxes[i], other)
				}
			}
		}
		for i, route := range l.routes {
			first, last := image.Pt(route[0].x, route[0].y), image.Pt(route[len(route)-1].x, route[len(route)-1].y)
			if !first.In(boxes[edges[i].from].Inset(-1)) || !last.In(boxes[edges[i].to].Inset(-1)) {
				t.Fatalf("%v: the route of %v does not join its boxes", edges, edges[i])
			}
			for j, to := range route[1:] {
				span := image.Rect(route[j].x, route[j].y, to.x, to.y)
				if l.down { // an empty rectangle overlaps nothing
					span.Max.X++
				} else {
					span.Max.Y++
				}
				for _, b := range boxes {
					if span.Overlaps(b) {
						t.Fatalf("%v: the route of %v crosses %v", edges, edges[i], b)
					}
				}
			}
		}
	}
}
