package dashboard

import (
	"cmp"
	"math"
	"slices"
)

// Sizes in a picture, in pixels. The template draws boxes of the same size.
const (
	boxWidth, boxHeight = 184, 44
	pageWidth           = 1200 // what a laptop shows with little shrinking
	lanePitch           = 14   // between lines that pass through a column
	margin              = 20
	lineEndLength       = 10 // the straight end of a line, which carries its crow's foot
)

type point struct{ x, y int }

// A flow is the direction in which columns follow each other. All is worked out
// as if that were to the right, and turned at the end.
type flow struct {
	down           bool
	depth, breadth int // of a box, along the flow and across it
	gap            int // between columns
}

var (
	rightward = flow{false, boxWidth, boxHeight, 104}
	downward  = flow{true, boxHeight, boxWidth, 60}
)

// A layout has each box's top left corner, and each edge's route. No route
// crosses a box.
type layout struct {
	flow
	corners       []point
	routes        [][]point
	width, height int
}

// An edge leads from one box to another, which belongs to the left of it.
type edge struct{ from, to int }

// A slot is a place in a column: a box, or a lane for an edge that passes by.
type slot struct {
	column      int
	y, height   float64 // y is its middle
	left, right []*slot
}

// layOut arranges n boxes from left to right or, if that is too wide for a page
// and it helps, from the top down.
func layOut(n int, edges []edge) *layout {
	l := rightward.layOut(n, edges)
	if turned := downward.layOut(n, edges); l.width > max(pageWidth, turned.width) {
		return turned
	}
	return l
}

// layOut is Sugiyama's method: it puts boxes in columns, gives each edge a lane
// through the columns that it skips, and orders and moves both to shorten the edges.
func (f flow) layOut(n int, edges []edge) *layout {
	var columns [][]*slot
	add := func(column int, height float64) *slot {
		for len(columns) <= column {
			columns = append(columns, nil)
		}
		s := &slot{column: column, height: height}
		columns[column] = append(columns[column], s)
		return s
	}
	boxes := make([]*slot, n)
	for i, column := range rank(n, edges) {
		if slices.ContainsFunc(edges, func(e edge) bool { return e.from == i || e.to == i }) {
			boxes[i] = add(column, float64(f.breadth+margin))
		}
	}
	paths := make([][]*slot, len(edges))
	for i, e := range edges {
		from, to := boxes[e.from], boxes[e.to]
		step := cmp.Compare(to.column, from.column)
		paths[i] = []*slot{from}
		for column := from.column + step; column != to.column; column += step {
			paths[i] = append(paths[i], add(column, lanePitch))
		}
		paths[i] = append(paths[i], to)
		connect(paths[i])
	}
	alignWithNeighbours(columns)
	l := &layout{flow: f}
	for _, path := range paths {
		l.routes = append(l.routes, f.route(path))
	}
	l.place(boxes)
	return l
}

// rank gives each box a column to the right of those that its edges lead to,
// as far as cycles allow. The ends of an edge never share a column.
func rank(n int, edges []edge) []int {
	// An edge that leads against the order in which a depth-first search
	// finishes closes a cycle, and is ranked as if it were turned around.
	var order []int
	visited := make([]bool, n)
	var visit func(int)
	visit = func(i int) {
		if visited[i] {
			return
		}
		visited[i] = true
		for _, e := range edges {
			if e.from == i {
				visit(e.to)
			}
		}
		order = append(order, i)
	}
	for i := range n {
		visit(i)
	}
	left, right := make([][]int, n), make([][]int, n)
	for _, e := range edges {
		if slices.Index(order, e.from) < slices.Index(order, e.to) {
			e.from, e.to = e.to, e.from
		}
		left[e.from], right[e.to] = append(left[e.from], e.to), append(right[e.to], e.from)
	}
	columns := make([]int, n)
	for _, i := range order {
		for _, j := range left[i] {
			columns[i] = max(columns[i], columns[j]+1)
		}
	}
	for _, i := range slices.Backward(order) {
		if len(right[i]) > len(left[i]) { // it shortens more edges than it stretches
			columns[i] = columns[slices.MinFunc(right[i], func(a, b int) int { return columns[a] - columns[b] })] - 1
		}
	}
	return columns
}

func connect(path []*slot) {
	for i, b := range path[1:] {
		a := path[i]
		if a.column > b.column {
			a, b = b, a
		}
		a.right, b.left = append(a.right, b), append(b.left, a)
	}
}

// alignWithNeighbours moves each slot towards the mean of its neighbours, sweep after sweep.
// The first sweeps look one way at a time, which untangles; the last look both
// ways, which straightens.
func alignWithNeighbours(columns [][]*slot) {
	const oneWaySweeps, twoWaySweeps = 8, 24
	for sweep := range oneWaySweeps + twoWaySweeps {
		for i := range columns {
			if sweep%2 == 1 {
				i = len(columns) - 1 - i
			}
			for _, s := range columns[i] {
				switch {
				case sweep >= oneWaySweeps:
					s.moveTowards(slices.Concat(s.left, s.right))
				case sweep%2 == 0:
					s.moveTowards(s.left)
				default:
					s.moveTowards(s.right)
				}
			}
			removeOverlaps(columns[i])
		}
	}
	top := math.Inf(1)
	for _, s := range slices.Concat(columns...) {
		top = min(top, s.y-s.height/2)
	}
	for _, s := range slices.Concat(columns...) {
		s.y += margin - top
	}
}

func (s *slot) moveTowards(neighbours []*slot) {
	if len(neighbours) == 0 {
		return
	}
	s.y = 0
	for _, n := range neighbours {
		s.y += n.y / float64(len(neighbours))
	}
}

// removeOverlaps sorts a column, and moves its slots as little as will keep them apart:
// neighbours that overlap are pooled, and a pool lies at its members' mean.
func removeOverlaps(column []*slot) {
	slices.SortStableFunc(column, func(a, b *slot) int { return cmp.Compare(a.y, b.y) })
	type pool struct {
		first, size int
		top, height float64
	}
	var pools []pool
	for i, s := range column {
		p := pool{i, 1, s.y - s.height/2, s.height}
		for ; len(pools) > 0; pools = pools[:len(pools)-1] {
			above := pools[len(pools)-1]
			if above.top+above.height <= p.top {
				break
			}
			size := above.size + p.size
			top := (above.top*float64(above.size) + (p.top-above.height)*float64(p.size)) / float64(size)
			p = pool{above.first, size, top, above.height + p.height}
		}
		pools = append(pools, p)
	}
	for _, p := range pools {
		for _, s := range column[p.first:][:p.size] {
			s.y, p.top = p.top+s.height/2, p.top+s.height
		}
	}
}

// route runs from the side of the first box to the side of the last.
func (f flow) route(path []*slot) (points []point) {
	step := path[1].column - path[0].column
	for i, s := range path {
		if i > 0 {
			points = append(points, f.point(s, -step*(f.depth/2+lineEndLength)), f.point(s, -step*f.depth/2))
		}
		if i < len(path)-1 {
			points = append(points, f.point(s, step*f.depth/2), f.point(s, step*(f.depth/2+lineEndLength)))
		}
	}
	return points
}

// point returns the middle of a slot, moved along the flow.
func (f flow) point(s *slot, along int) point {
	along += margin + s.column*(f.depth+f.gap) + f.depth/2
	if f.down {
		return point{int(s.y), along}
	}
	return point{along, int(s.y)}
}

// place gives the boxes their corners. Those with no slot go in rows below the rest.
func (l *layout) place(boxes []*slot) {
	const perRow = 4
	l.corners = make([]point, len(boxes))
	for _, at := range slices.Concat(l.routes...) {
		l.growToInclude(at)
	}
	var unlinked []int
	for i, s := range boxes {
		if s == nil {
			unlinked = append(unlinked, i)
		} else {
			middle := l.point(s, 0)
			l.put(i, point{middle.x - boxWidth/2, middle.y - boxHeight/2})
		}
	}
	top := l.height + margin
	for n, i := range unlinked {
		l.put(i, point{margin + n%perRow*(boxWidth+margin), top + n/perRow*(boxHeight+margin)})
	}
}

func (l *layout) put(box int, corner point) {
	l.corners[box] = corner
	l.growToInclude(point{corner.x + boxWidth, corner.y + boxHeight})
}

func (l *layout) growToInclude(p point) {
	l.width, l.height = max(l.width, p.x+margin), max(l.height, p.y+margin)
}
