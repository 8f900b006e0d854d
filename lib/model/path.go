package model

import (
	"cmp"
	"slices"
	"strings"
)

// A Path is a walk from an anchor. The empty path stays on it.
type Path []*Hop

// Joins returns the names of the path's joins. It is never nil.
func (p Path) Joins() []string {
	names := make([]string, len(p))
	for i, h := range p {
		names[i] = h.Join.Name
	}
	return names
}

// String spells out a path that is not empty: "a → b → c (via a_b, b_c)".
func (p Path) String() string {
	names := []string{p[0].From.Name}
	for _, h := range p {
		names = append(names, h.To.Name)
	}
	return strings.Join(names, " → ") + " (via " + strings.Join(p.Joins(), ", ") + ")"
}

// Proven reports whether each anchor row provably meets at most one row at the end.
func (p Path) Proven() bool {
	return !slices.ContainsFunc(p, func(h *Hop) bool { return h.Proof == nil })
}

// ToOne reports whether that is at least declared.
func (p Path) ToOne() bool { return !slices.ContainsFunc(p, func(h *Hop) bool { return !h.ToOne }) }

// rank is lowest for the plainest path: to-one, then short.
func (p Path) rank() []int {
	if p.ToOne() {
		return []int{0, len(p)}
	}
	return []int{1, len(p)}
}

// Uses reports whether the path walks the join.
func (p Path) Uses(j *Join) bool {
	return slices.ContainsFunc(p, func(h *Hop) bool { return h.Join == j })
}

func (p Path) visits(e *Entity) bool {
	return slices.ContainsFunc(p, func(h *Hop) bool { return h.From == e || h.To == e })
}

// A Summit is where a path, having climbed to a parent that many rows share,
// comes down to other children of it.
type Summit struct{ Up, Down *Hop }

// Parent returns the shared parent.
func (s Summit) Parent() *Entity { return s.Up.To }

// Summits returns the path's summits.
func (p Path) Summits() []Summit {
	var summits []Summit
	var up *Hop
	for _, h := range p {
		switch {
		case h.climbs():
			up = h
		case up != nil && !h.seemsToOne():
			summits, up = append(summits, Summit{up, h}), nil
		}
	}
	return summits
}

// doubt is how unlikely it is that the summit was meant. The more kinds of
// children a parent has, the less it says to share one; but the way through a
// junction is what the junction is for.
func (s Summit) doubt() (children int) {
	if slices.Contains(s.Down.To.junctionLegs(), s.Down.Back) {
		return 1
	}
	for _, h := range s.Parent().Hops {
		if h.Back.climbs() {
			children++
		}
	}
	return max(children, 2)
}

// byDoubt orders paths from the one most likely to be meant.
func byDoubt(p, q Path) (order int) {
	for _, s := range p.Summits() {
		order += s.doubt()
	}
	for _, s := range q.Summits() {
		order -= s.doubt()
	}
	return cmp.Or(order, p.optionalHops()-q.optionalHops())
}

// optionalHops counts the keys on the path that may be NULL. A task's account
// is likelier its project's than its assignee's.
func (p Path) optionalHops() (n int) {
	for _, h := range p {
		if h.ToOne && slices.ContainsFunc(h.Keys, func(k KeyPair) bool { return k.From.Nullable }) {
			n++
		}
	}
	return n
}

// maxChoices is the most tied paths that a search spells out.
const maxChoices = 6

// A search finds the best paths between two entities: the shortest whose hops
// are all to-one, else the shortest. Among those, the highest score wins.
type search struct {
	model *Model
	skip  func(*Hop) bool
	score func(*Hop) int
}

func (s search) paths(from, to *Entity) []Path {
	if from == to {
		return []Path{nil}
	}
	if paths := s.shortest(from, to, true); paths != nil {
		return paths
	}
	return s.shortest(from, to, false)
}

// shortest searches breadth first, keeping each entity's distance and best score.
func (s search) shortest(from, to *Entity, toOne bool) []Path {
	type mark struct{ depth, score int32 } // depth counts from 1, so that 0 is unseen
	marks := make([]mark, len(s.model.Entities.All))
	marks[from.index].depth = 1
	step := func(h *Hop) (mark, bool) {
		at := marks[h.From.index]
		if at.depth == 0 || toOne && !h.ToOne || s.skip(h) {
			return mark{}, false
		}
		return mark{at.depth + 1, at.score + int32(s.score(h))}, true
	}
	for queue := []*Entity{from}; len(queue) > 0 && marks[queue[0].index].depth != marks[to.index].depth; queue = queue[1:] {
		for _, h := range queue[0].Hops {
			best := &marks[h.To.index]
			if best.depth != 0 && best.depth <= marks[h.From.index].depth {
				continue
			}
			if next, ok := step(h); ok && (best.depth == 0 || next.score > best.score) {
				if best.depth == 0 {
					queue = append(queue, h.To)
				}
				*best = next
			}
		}
	}

	var paths []Path
	var trace func(e *Entity, tail Path)
	trace = func(e *Entity, tail Path) {
		if e == from {
			paths = append(paths, tail)
			return
		}
		for _, out := range e.Hops {
			if next, ok := step(out.Back); ok && next == marks[e.index] && len(paths) < maxChoices {
				trace(out.To, append(Path{out.Back}, tail...))
			}
		}
	}
	trace(to, nil)
	slices.SortFunc(paths, func(a, b Path) int { return slices.Compare(a.Joins(), b.Joins()) })
	return paths
}
