package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

// A Router chooses the paths from one anchor, for one request.
type Router struct {
	model  *Model
	anchor *Entity
	named  []*Entity
	via    []*Join
	pinned map[*Entity]Path // the paths that via has forced
	// known holds the paths that were found since the last was pinned.
	known []knownPath
}

type knownPath struct {
	to   *Entity
	role *Hop
	path Path
}

// Router returns a router whose ties go to paths along via, then through the
// named entities, then along default joins.
func (m *Model) Router(anchor *Entity, named []*Entity, via []*Join) *Router {
	return &Router{model: m, anchor: anchor, named: named, via: via}
}

// A RouteError reports that no path, or no one path, leads to an entity.
type RouteError struct {
	From, To *Entity
	// Choices is empty when there is no path.
	Choices []Path
	// Parent is set when the last choice is the shortest, but passes through
	// this shared parent, which the others avoid.
	Parent *Entity
	// Longer is, beside a tie, a to-one path that arrives by yet another join.
	Longer Path

	// Waiting names the joins under suggested/ that would give a path, where there is none.
	Waiting []string

	// misread is a column of the near side of a join, named as if of the far one.
	misread *semantic.Ref
}

func (e *RouteError) Error() string {
	if e.misread != nil {
		return fmt.Sprintf("from %s, the join %s leads to %s, which has no column %s", e.From.Name, e.misread.Owner, e.To.Name, catalog.Spell(e.misread.Column))
	}
	if len(e.Choices) == 0 {
		return fmt.Sprintf("no joins lead from %s to %s", e.From.Name, e.To.Name)
	}
	choices := make([]string, len(e.Choices))
	for i, p := range e.Choices {
		choices[i] = p.String()
	}
	problem := fmt.Sprintf("%s reaches %s in more than one way", e.From.Name, e.To.Name)
	if e.Parent != nil {
		problem = fmt.Sprintf("the shortest way from %s to %s pairs up all rows that share a %s, which is rarely meant",
			e.From.Name, e.To.Name, e.Parent.Name)
	}
	if e.Longer != nil {
		choices = append(choices, "by the longer "+e.Longer.String())
	}
	return problem + ": " + strings.Join(choices, ", or ")
}

// Parallel reports whether the choices pass the same entities, by different joins.
func (e *RouteError) Parallel() bool {
	return !slices.ContainsFunc(e.Choices, func(p Path) bool {
		return !slices.EqualFunc(p, e.Choices[0], func(a, b *Hop) bool { return a.To == b.To })
	})
}

// Field routes a target that has a column. Its error is a [*RouteError].
func (r *Router) Field(t Target) (*Field, error) {
	end, path, err := r.Route(t)
	if err != nil {
		return nil, err
	}
	return end.field(t.Owner, Place{Path: path, Entity: end.Entity}), nil
}

// PathTo returns the path to an entity. Its error is a [*RouteError].
func (r *Router) PathTo(e *Entity) (Path, error) {
	_, path, err := r.Route(Target{Ends: []End{{Entity: e}}})
	return path, err
}

// PathsBetween returns the path that a call takes from one entity to another. If a call would fail
// on the way, the error says why, and any paths are those among which it would have to choose.
func (m *Model) PathsBetween(from, to *Entity) ([]Path, error) {
	if from == to {
		return nil, errors.New("name two different entities")
	}
	path, err := m.Router(from, nil, nil).PathTo(to)
	if doubt, ok := errors.AsType[*RouteError](err); ok && doubt.Longer != nil {
		return append(doubt.Choices, doubt.Longer), err
	} else if ok {
		return doubt.Choices, err
	}
	return []Path{path}, cmp.Or(from.Broken(), path.Broken())
}

// Route returns the end that a target means, and the path to it. Its error is a [*RouteError].
func (r *Router) Route(t Target) (End, Path, error) {
	end, path, err := r.choose(t)
	if err == nil {
		return end, path, nil
	}
	if len(err.Choices) == 0 && end.Role != nil && end.Column != nil && len(t.Ends) == 1 {
		if other := (End{Entity: end.Role.From, Role: end.Role.Back}); r.likeliest(other) != nil {
			err.To, err.misread = other.Entity, &semantic.Ref{Owner: t.Owner, Column: end.Column.Name}
		}
	}
	return end, nil, err
}

// choose routes the end that a target means. Of a role's two, that is the one
// reached to-one, else the nearer, else its join's target.
func (r *Router) choose(t Target) (End, Path, *RouteError) {
	end := t.Ends[0]
	if len(t.Ends) == 2 {
		target, source := r.likeliest(end), r.likeliest(t.Ends[1])
		if target == nil || source != nil && slices.Compare(source.rank(), target.rank()) < 0 {
			end = t.Ends[1]
		}
	}
	path, err := r.route(end)
	return end, path, err
}

// likeliest returns the path to a role, or the first choice of one, or nil.
func (r *Router) likeliest(end End) Path {
	path, err := r.route(end)
	if err != nil && len(err.Choices) > 0 {
		return end.complete(err.Choices[0])
	}
	return path
}

// route returns the path to an entity or, for a role, to its join and across.
func (r *Router) route(end End) (Path, *RouteError) {
	if end.Entity == r.anchor && end.Role == nil {
		return nil, nil
	}
	if i := slices.IndexFunc(r.known, func(k knownPath) bool { return k.to == end.Entity && k.role == end.Role }); i >= 0 {
		return r.known[i].path, nil
	}
	path, err := r.find(end)
	if err == nil {
		r.known = append(r.known, knownPath{end.Entity, end.Role, path})
	}
	return path, err
}

func (r *Router) find(end End) (Path, *RouteError) {
	to := end.goal()
	if path, ok := r.pinned[to]; ok && !slices.ContainsFunc(path, end.bars) {
		return end.complete(path), nil
	}
	var paths []Path
	for _, p := range r.around(end) {
		paths = addPaths(paths, r.splice(p))
	}
	if len(paths) == 0 {
		return nil, &RouteError{From: r.anchor, To: to, Waiting: r.model.waitingBetween(r.anchor, to)}
	}
	if len(paths) > 1 {
		return nil, &RouteError{From: r.anchor, To: to, Choices: r.choices(end, paths), Longer: r.longer(end, paths)}
	}
	for _, summit := range paths[0].Summits() {
		if slices.Contains(r.via, summit.Down.Join) {
			continue // asked for by name
		}
		if around := r.around(end, summit.Parent()); around != nil {
			choices := append(r.choices(end, around, summit.Parent()), paths[0])
			return nil, &RouteError{From: r.anchor, To: to, Choices: choices, Parent: summit.Parent()}
		}
	}
	return end.complete(paths[0]), nil
}

// longer looks past a tie, since the shortest paths need not be the ones meant:
// a payment's store may be neither its customer's nor its clerk's.
func (r *Router) longer(end End, tied []Path) Path {
	taken := func(h *Hop) bool { return slices.ContainsFunc(tied, func(p Path) bool { return p[len(p)-1] == h }) }
	if len(tied) == 0 || len(tied) == maxChoices || !tied[0].ToOne() {
		return nil
	}
	paths := r.search(func(h *Hop) bool { return end.bars(h) || taken(h) }).shortest(r.anchor, end.goal(), true)
	if paths == nil {
		return nil
	}
	return paths[0]
}

// around returns the best paths that pass none of the parents.
func (r *Router) around(end End, parents ...*Entity) []Path {
	return r.search(func(h *Hop) bool { return end.bars(h) || slices.Contains(parents, h.To) }).paths(r.anchor, end.goal())
}

// choices orders paths for a refusal, which suggests the first. While the best
// passes a shared parent, it adds the longer ones that avoid that parent too.
func (r *Router) choices(end End, paths []Path, avoided ...*Entity) []Path {
	for latest := paths; latest != nil && len(avoided) < maxChoices; {
		summits := slices.MinFunc(latest, byImplausibility).Summits()
		if summits == nil {
			break
		}
		avoided = append(avoided, slices.MaxFunc(summits, func(a, b Summit) int { return a.implausibility() - b.implausibility() }).Parent())
		latest = r.around(end, avoided...)
		paths = addPaths(paths, latest...)
	}
	slices.SortStableFunc(paths, byImplausibility)
	return paths[:min(len(paths), maxChoices)]
}

func addPaths(paths []Path, more ...Path) []Path {
	for _, p := range more {
		if !slices.ContainsFunc(paths, func(q Path) bool { return slices.Equal(p, q) }) {
			paths = append(paths, p)
		}
	}
	return paths
}

func (r *Router) search(skip func(*Hop) bool) search {
	return search{skip, func(h *Hop) (score int) {
		if slices.Contains(r.via, h.Join) {
			score += 1 << 20
		}
		if slices.Contains(r.named, h.To) {
			score += 1 << 10
		}
		if h.Join.Def.Default {
			score++
		}
		return score
	}}
}

// splice makes a path that crosses a forced one follow it to the crossing, so
// that an entity means the same rows throughout a request.
func (r *Router) splice(p Path) Path {
	for i, h := range slices.Backward(p) {
		if head, ok := r.pinned[h.To]; ok {
			return slices.Concat(head, p[i+1:])
		}
	}
	return p
}

// Compare orders detours from the best: by the joins of via that they walk,
// then to-one before to-many, then by length, then as ties are settled.
func (r *Router) Compare(p, q Path) int {
	rank := func(p Path) []int {
		via, score := 0, 0
		for _, h := range p {
			if slices.Contains(r.via, h.Join) {
				via++
			}
			score += r.search(nil).score(h)
		}
		return slices.Concat([]int{-via}, p.rank(), []int{-score})
	}
	return slices.Compare(rank(p), rank(q))
}

// Pin makes the path the way to each entity on it.
func (r *Router) Pin(p Path) {
	r.known = nil
	if r.pinned == nil {
		r.pinned = map[*Entity]Path{}
	}
	for i, h := range p {
		if h.To != r.anchor {
			r.pinned[h.To] = p[: i+1 : i+1]
		}
	}
}
