package dashboard

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/dictionary"
)

// A picture is part of the graph, laid out for SVG.
type picture struct {
	Width, Height int
	Boxes         []box
	Lines         []*line
	// Pager is set where the neighbours are shown a page at a time.
	Pager pager
}

// A box is an entity.
type box struct {
	X, Y                int
	Name, Caption, Link string
	Level               string // of its strictest column; empty if that is not known
	Focus, Broken       bool
}

// Halves splits a long name, so that the style sheet cuts its middle where it does not fit. The
// names of a large schema tend to share their beginnings.
func (b box) Halves() []string {
	const tail = 8
	runes := []rune(b.Name)
	if len(runes) <= tail {
		return []string{b.Name}
	}
	return []string{string(runes[:len(runes)-tail]), string(runes[len(runes)-tail:])}
}

// A line is all the joins between two entities. It leads from the side with
// many rows to the side with one, if the joins have such sides.
type line struct {
	Path             string
	Joins            []string
	ManyFrom, ManyTo bool
	Broken           bool

	from, to int // in Boxes
}

// draw lays out the vertices with those of the hops that link two of them. A
// box leads to link, followed by its name.
func (r *request) draw(vertices []*vertex, hops []*model.Hop, focus *vertex, link string) *picture {
	p := r.sketch(vertices, hops, focus, link)
	p.arrange()
	return p
}

// drawAlong lays out paths in the order in which they are walked, from the first of the vertices.
func (r *request) drawAlong(vertices []*vertex, hops []*model.Hop) *picture {
	p := r.sketch(vertices, hops, vertices[0], "entity?name=")
	for _, l := range p.Lines {
		walks := func(h *model.Hop) bool { return h.From == vertices[l.from].Entity && h.To == vertices[l.to].Entity }
		if slices.ContainsFunc(hops, walks) {
			l.from, l.to, l.ManyFrom, l.ManyTo = l.to, l.from, l.ManyTo, l.ManyFrom
		}
	}
	p.arrange()
	return p
}

// sketch returns a picture whose boxes and lines have no places yet.
func (r *request) sketch(vertices []*vertex, hops []*model.Hop, focus *vertex, link string) *picture {
	p := &picture{}
	index := map[*model.Entity]int{}
	for i, v := range vertices {
		index[v.Entity] = i
		b := box{Name: dictionary.OneLine(v.Name), Link: link + url.QueryEscape(v.Name), Focus: v == focus, Broken: v.Broken() != nil}
		b.Caption = text.Count(len(v.Hops), "join")
		if v.metrics > 0 {
			b.Caption += " · " + text.Count(v.metrics, "metric")
		}
		if r.Policy != nil && v.Table != nil {
			b.Level = r.Policy.strictest(v.Table).String()
		}
		p.Boxes = append(p.Boxes, b)
	}
	for _, hop := range hops {
		if _, shown := index[hop.To]; shown {
			p.addHop(hop, index)
		}
	}
	return p
}

func (p *picture) addHop(hop *model.Hop, index map[*model.Entity]int) {
	hop = hop.Join.Forward
	if !hop.ToOne && hop.Back.ToOne {
		hop = hop.Back
	}
	from, to := index[hop.From], index[hop.To]
	i := slices.IndexFunc(p.Lines, func(l *line) bool { return l.from == from && l.to == to || l.from == to && l.to == from })
	if i < 0 {
		i, p.Lines = len(p.Lines), append(p.Lines, &line{from: from, to: to})
	}
	l := p.Lines[i]
	if l.from != from {
		hop = hop.Back
	}
	l.Joins = append(l.Joins, hop.Join.Name)
	l.ManyFrom, l.ManyTo = l.ManyFrom || !hop.Back.ToOne, l.ManyTo || !hop.ToOne
	l.Broken = l.Broken || hop.Join.Broken() != nil
}

func (p *picture) arrange() {
	var edges []edge
	var routed []*line
	for _, l := range p.Lines {
		if l.from != l.to {
			edges, routed = append(edges, edge{l.from, l.to}), append(routed, l)
		}
	}
	plan := layOut(len(p.Boxes), edges)
	p.Width, p.Height = plan.width, plan.height
	for i, at := range plan.corners {
		p.Boxes[i].X, p.Boxes[i].Y = at.x, at.y
	}
	for i, route := range plan.routes {
		routed[i].Path = plan.curve(route)
	}
	for _, l := range p.Lines {
		at := plan.corners[l.from]
		if l.from == l.to {
			l.Path = fmt.Sprintf("M%d %dv-9q0 -6 6 -6h20q6 0 6 6v9", at.x+boxWidth-48, at.y)
		}
	}
}

// curve joins points so that it leaves and meets each one along the flow.
func (f flow) curve(points []point) string {
	var b strings.Builder
	fmt.Fprintf(&b, "M%d %d", points[0].x, points[0].y)
	for i, to := range points[1:] {
		from := points[i]
		x, y := (from.x+to.x)/2, (from.y+to.y)/2
		if f.down {
			fmt.Fprintf(&b, "C%d %d %d %d %d %d", from.x, y, to.x, y, to.x, to.y)
		} else {
			fmt.Fprintf(&b, "C%d %d %d %d %d %d", x, from.y, x, to.y, to.x, to.y)
		}
	}
	return b.String()
}
