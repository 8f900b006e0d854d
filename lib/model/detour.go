package model

import (
	"slices"
)

// OtherPath looks for a way that would have fitted as well as a chosen one: it is to-one too, in
// the same direction, and enters one of its entities by another join. It returns the part of the
// chosen path that it stands in for, and itself or nil.
func (m *Model) OtherPath(chosen Path) (taken, other Path) {
	p := chosen
	if !p.ToOne() {
		p = p.Reversed()
	}
	for n := 1; n <= len(p) && p.ToOne() && other == nil; n++ {
		taken, other = p[:n], m.Router(p[0].From, nil, nil).longer(End{Entity: p[n-1].To}, []Path{p[:n]})
	}
	return taken, other
}

// Uses reports whether the path to some target walks the join.
func (r *Router) Uses(j *Join, targets []Target) bool {
	return slices.ContainsFunc(targets, func(t Target) bool {
		_, path, err := r.Route(t)
		return err == nil && path.Uses(j)
	})
}

// Detour returns the best paths to any of the targets that walk the join, and
// give up no other join of via. More than one is a tie.
func (r *Router) Detour(j *Join, targets []Target) []Path {
	var best []Path
	for _, t := range targets {
		end, _, _ := r.choose(t)
		to := end.goal()
		if to == r.anchor {
			continue
		}
		now, _ := r.route(End{Entity: to})
		for _, p := range r.through(j, to) {
			drops := slices.ContainsFunc(r.via, func(v *Join) bool { return now.Uses(v) && !p.Uses(v) })
			switch {
			case drops || slices.ContainsFunc(best, func(q Path) bool { return slices.Equal(p, q) }):
			case best == nil || r.Compare(p, best[0]) < 0:
				best = []Path{p}
			case r.Compare(p, best[0]) == 0:
				best = append(best, p)
			}
		}
	}
	return best
}

// through returns the best paths to an entity that cross the join either way.
func (r *Router) through(j *Join, to *Entity) []Path {
	hops := []*Hop{j.Forward, j.Forward.Back}
	self := j.Forward.From == j.Forward.To
	if self {
		hops = hops[:1]
	}
	var paths []Path
	for _, hop := range hops {
		if !self && (hop.To == r.anchor || hop.From == to) {
			continue
		}
		avoid := func(h *Hop) bool { return h.To != hop.From && (h.To == hop.To || h.To == to) }
		for _, head := range r.guided(avoid, r.anchor, hop.From) {
			head = append(slices.Clip(head), hop)
			for _, tail := range r.guided(func(h *Hop) bool { return head.visits(h.To) }, hop.To, to) {
				paths = append(paths, slices.Concat(head, tail))
			}
		}
	}
	return paths
}

// guided returns the best paths by the usual rule, and the best along via alone.
func (r *Router) guided(skip func(*Hop) bool, from, to *Entity) []Path {
	alongVia := r.search(func(h *Hop) bool { return skip(h) || !slices.Contains(r.via, h.Join) })
	return append(alongVia.paths(from, to), r.search(skip).paths(from, to)...)
}
