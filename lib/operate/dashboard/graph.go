package dashboard

import (
	"cmp"
	"slices"
	"strings"

	"sb/lib/model"
)

// The most that one picture holds. Past that, lines can no longer be followed.
const (
	maxBoxes      = 24
	maxLinks      = 40
	maxNeighbours = 14
)

// maxOffered is the most names that a form completes. Any other can be typed in full.
const maxOffered = 1000

// A graph is the entities by how they are joined.
type graph struct {
	// vertices has the most joined first.
	vertices []*vertex
	byEntity map[*model.Entity]*vertex
	// components has the largest first, and leaves out lone entities.
	components []*component
	// anchors gives the entities beneath each metric.
	anchors map[string][]*model.Entity
}

type vertex struct {
	*model.Entity
	// Neighbours leaves out the entity itself.
	Neighbours []*vertex

	metrics   int
	component *component
}

// A component is entities that can reach each other. The first is the most joined.
type component struct{ Members []*vertex }

func newGraph(m *model.Model) *graph {
	g := &graph{byEntity: map[*model.Entity]*vertex{}, anchors: map[string][]*model.Entity{}}
	for _, e := range m.Entities.All {
		g.byEntity[e] = &vertex{Entity: e}
		g.vertices = append(g.vertices, g.byEntity[e])
	}
	for metric, names := range m.Def.Anchors() {
		for _, name := range names {
			if e := m.Entities.Get(name); e != nil {
				g.anchors[metric] = append(g.anchors[metric], e)
				g.byEntity[e].metrics++
			}
		}
	}
	for _, v := range g.vertices {
		seen := map[*model.Entity]bool{v.Entity: true}
		for _, hop := range v.Hops {
			if !seen[hop.To] {
				seen[hop.To], v.Neighbours = true, append(v.Neighbours, g.byEntity[hop.To])
			}
		}
	}
	slices.SortFunc(g.vertices, mostJoined)
	for _, v := range g.vertices {
		slices.SortFunc(v.Neighbours, mostJoined)
		if v.component == nil {
			if c := gather(v); len(c.Members) > 1 {
				g.components = append(g.components, c)
			}
		}
	}
	slices.SortStableFunc(g.components, func(a, b *component) int { return len(b.Members) - len(a.Members) })
	return g
}

func mostJoined(a, b *vertex) int {
	return cmp.Or(len(b.Neighbours)-len(a.Neighbours), strings.Compare(a.Name, b.Name))
}

func gather(first *vertex) *component {
	c := &component{Members: []*vertex{first}}
	first.component = c
	for i := 0; i < len(c.Members); i++ {
		for _, v := range c.Members[i].Neighbours {
			if v.component == nil {
				v.component, c.Members = c, append(c.Members, v)
			}
		}
	}
	return c
}

// fits reports whether whole components make one readable picture.
func fits(vertices []*vertex) bool {
	ends := 0
	for _, v := range vertices {
		ends += len(v.Neighbours)
	}
	return len(vertices) <= maxBoxes && ends/2 <= maxLinks
}

// neighbourhood draws an entity and a page of those that it is joined to.
func (r *request) neighbourhood(e *model.Entity, link string) *picture {
	focus := r.graph.byEntity[e]
	page := paginate(r, "near", focus.Neighbours, maxNeighbours)
	p := r.draw(append([]*vertex{focus}, page.Rows...), e.Hops, focus, link)
	p.Pager = page.pager
	return p
}

// whole draws whole components. The focus may be nil.
func (r *request) whole(vertices []*vertex, focus *vertex) *picture {
	var hops []*model.Hop
	for _, v := range vertices {
		hops = append(hops, keep(v.Hops, func(h *model.Hop) bool { return h == h.Join.Forward })...)
	}
	return r.draw(vertices, hops, focus, "entity?name=")
}

type graphData struct {
	Entities, Joins int
	// Picture is nil when there are no entities.
	Picture *picture
	// Path, if two entities were named, stands in place of the rest. Names are those to offer for that.
	Path     *pathData
	From, To string
	Names    []*vertex
	// The rest is set when the picture shows only a part, around Focus.
	Focus      *vertex
	Query      string
	Found      paged[*vertex]
	Components paged[*component]
}

func graphPage(r *request) (any, error) {
	g := r.graph
	data := graphData{Entities: len(g.vertices), Joins: len(r.Model.Joins.All), Query: r.param("q")}
	if len(g.vertices) == 0 {
		return data, nil
	}
	data.From, data.To, data.Names = cmp.Or(r.param("from"), r.param("focus")), r.param("to"), g.vertices[:min(len(g.vertices), maxOffered)]
	if data.Path = r.askedPath(); data.Path != nil {
		data.From, data.To = data.Path.From, data.Path.To
		return data, nil
	}
	if fits(g.vertices) {
		data.Picture = r.whole(g.vertices, nil)
		return data, nil
	}
	words := r.search()
	found := keep(g.vertices, func(v *vertex) bool { return words.matches(strings.ToLower(v.Name)) })
	data.Found, data.Components = paginate(r, "page", found, maxNeighbours), paginate(r, "groups", g.components, 6)
	data.Focus = slices.Concat(found, g.vertices)[0]
	if name := r.query.Get("focus"); name != "" {
		e, err := r.entity(name)
		if err != nil {
			return nil, err
		}
		data.Focus = g.byEntity[e]
	}
	if members := data.Focus.component.Members; fits(members) {
		data.Picture = r.whole(members, data.Focus)
	} else {
		data.Picture = r.neighbourhood(data.Focus.Entity, "graph?focus=")
	}
	return data, nil
}
