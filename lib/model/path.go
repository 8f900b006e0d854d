package model

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"sb/lib/catalog/graph"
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

// Reversed returns the way back.
func (p Path) Reversed() Path {
	var back Path
	for _, h := range slices.Backward(p) {
		back = append(back, h.Back)
	}
	return back
}

// Shared returns how many hops two paths begin with alike.
func (p Path) Shared(q Path) (n int) {
	for n < min(len(p), len(q)) && p[n] == q[n] {
		n++
	}
	return n
}

// StartsWith reports whether q is the beginning of p.
func (p Path) StartsWith(q Path) bool { return p.Shared(q) == len(q) }

// UpToLastToMany returns the path less the hops at its end that are to-one.
func (p Path) UpToLastToMany() Path {
	for len(p) > 0 && p[len(p)-1].ToOne {
		p = p[:len(p)-1]
	}
	return p
}

// need returns the first fault of a join or an entity that the path enters. See [Health.need].
func (p Path) need() error {
	for _, h := range p {
		if err := cmp.Or(h.To.need(), h.Join.need()); err != nil {
			return err
		}
	}
	return nil
}

// Broken returns the first fault of a join or an entity that the path enters, or nil.
func (p Path) Broken() error { return p.need() }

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

// implausibility is how unlikely it is that the summit was meant. The more kinds of
// children a parent has, the less it says to share one; but the way through a
// junction is what the junction is for.
func (s Summit) implausibility() (children int) {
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

// byImplausibility orders paths from the one most likely to be meant.
func byImplausibility(p, q Path) (order int) {
	for _, s := range p.Summits() {
		order += s.implausibility()
	}
	for _, s := range q.Summits() {
		order -= s.implausibility()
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

// MayMiss reports whether a row may find none at the end of a to-one path: a key on the way can
// be NULL, or a condition leaves rows out.
func (p Path) MayMiss() bool {
	return p.optionalHops() > 0 || slices.ContainsFunc(p, func(h *Hop) bool { return h.Where != nil || h.To.Where != nil })
}

// maxChoices is the most tied paths that a search spells out.
const maxChoices = 6

// A search finds the best paths between two entities: the shortest whose hops
// are all to-one, else the shortest. Among those, the highest score wins.
type search struct {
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

// shortest returns the shortest paths that have the highest score.
func (s search) shortest(from, to *Entity, toOne bool) []Path {
	for v := range from.Walk(func(_ *Visit, h *Hop) bool { return (h.ToOne || !toOne) && !s.skip(h) }) {
		if v.Node == to {
			paths := s.best(v, map[*Visit]scoredPaths{}).paths
			slices.SortFunc(paths, func(a, b Path) int { return slices.Compare(a.Joins(), b.Joins()) })
			return paths
		}
	}
	return nil
}

// scoredPaths are the best paths to one entity, with the score that they share.
type scoredPaths struct {
	score int
	paths []Path
}

func (s search) best(v *Visit, known map[*Visit]scoredPaths) scoredPaths {
	if v.Depth == 0 {
		return scoredPaths{paths: []Path{nil}}
	}
	best, ok := known[v]
	if ok {
		return best
	}
	for _, arrival := range v.Arrivals {
		before := s.best(arrival.From, known)
		score := before.score + s.score(arrival.Edge)
		if best.paths == nil || score > best.score {
			best = scoredPaths{score: score}
		}
		for _, p := range before.paths {
			if score == best.score && len(best.paths) < maxChoices {
				best.paths = append(best.paths, append(slices.Clip(p), arrival.Edge))
			}
		}
	}
	known[v] = best
	return best
}

// A Visit is an entity that a walk has reached.
type Visit = graph.Visit[*Entity, *Hop]

// Walk visits e and then, nearest first, the entities that it reaches by the hops
// that follow allows. Follow is given the visit that the hop leaves.
func (e *Entity) Walk(follow func(from *Visit, h *Hop) bool) iter.Seq[*Visit] {
	return graph.Walk(e, func(v *Visit) iter.Seq2[*Hop, *Entity] {
		return graph.Edges(v.Node.Hops, func(h *Hop) (*Entity, bool) { return h.To, follow(v, h) })
	})
}
