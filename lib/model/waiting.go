package model

import (
	"iter"
	"slices"

	"sb/lib/catalog/graph"
)

// waitingBetween names the joins under suggested/ that lie on the shortest way that two entities
// would have if those were served. It returns nil if they would have none.
func (m *Model) waitingBetween(from, to *Entity) []string {
	if m.Def.Waiting == nil {
		return nil
	}
	// A step with no name is a join that is served.
	type step struct {
		name string
		to   *Entity
	}
	steps := map[*Entity][]step{}
	for _, e := range m.Entities.All {
		for _, h := range e.Hops {
			steps[e] = append(steps[e], step{to: h.To})
		}
	}
	for _, j := range m.Def.Waiting {
		if a, b := m.Entities.Get(j.Source), m.Entities.Get(j.Target); a != nil && b != nil && m.Joins.Get(j.Name) == nil {
			steps[a], steps[b] = append(steps[a], step{j.Name, b}), append(steps[b], step{j.Name, a})
		}
	}
	for v := range graph.Walk(from, func(v *graph.Visit[*Entity, step]) iter.Seq2[step, *Entity] {
		return graph.Edges(steps[v.Node], func(s step) (*Entity, bool) { return s.to, true })
	}) {
		if v.Node != to {
			continue
		}
		var names []string
		at := from
		for _, s := range v.Path() {
			for _, parallel := range steps[at] {
				if s.name != "" && parallel.to == s.to && !slices.Contains(names, parallel.name) {
					names = append(names, parallel.name)
				}
			}
			at = s.to
		}
		return names
	}
	return nil
}

// Detour returns the first stretch of a path whose ends a join under suggested/ would link
// directly, and the names of such joins. It returns nil if there is none.
func (m *Model) Detour(path Path) (detour Path, waiting []string) {
	for start := range path {
		for end := start + 2; end <= len(path); end++ {
			from, to := path[start].From.Name, path[end-1].To.Name
			for _, j := range m.Def.Waiting {
				if (j.Source == from && j.Target == to || j.Source == to && j.Target == from) && m.Joins.Get(j.Name) == nil {
					waiting = append(waiting, j.Name)
				}
			}
			if waiting != nil {
				return path[start:end], waiting
			}
		}
	}
	return nil, nil
}
