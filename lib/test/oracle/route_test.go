package oracle

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
)

// A hop is a join, walked from its source or back from its target.
type hop struct {
	*join
	back bool
}

func (h hop) reversed() hop { return hop{h.join, !h.back} }
func (h hop) near() *entity { return h.reversed().far() }

func (h hop) far() *entity {
	if h.back {
		return h.source
	}
	return h.target
}

func (h hop) farKeys() []*column {
	if h.back {
		return h.from
	}
	return h.to
}

func (h hop) isProven() bool { return h.far().table.provesUnique(h.matchedOnce(h.farKeys())) }

// isToOne reports whether that is proven or declared.
func (h hop) isToOne() bool {
	return h.isProven() || h.back && strings.HasPrefix(h.cardinality, "one_") || !h.back && strings.HasSuffix(h.cardinality, "_one")
}

// hopsFrom returns the ways out of an entity. A self-join leads back only if it has a name for that.
func (w *world) hopsFrom(e *entity) (hops []hop) {
	for _, j := range w.joins {
		if j.source == e {
			hops = append(hops, hop{j, false})
		}
		if j.target == e && (j.source != e || j.reverse != "") {
			hops = append(hops, hop{j, true})
		}
	}
	return hops
}

// A path is a walk from an anchor.
type path []hop

// along returns the path that takes the named joins in turn.
func (w *world) along(from *entity, joins []string) (p path) {
	for _, name := range joins {
		hops := w.hopsFrom(p.end(from))
		i := slices.IndexFunc(hops, func(h hop) bool { return h.name == name })
		if i < 0 {
			panic(fmt.Errorf("the join %q does not leave %q", name, p.end(from).name))
		}
		p = append(p, hops[i])
	}
	return p
}

func (p path) end(from *entity) *entity {
	if len(p) == 0 {
		return from
	}
	return p[len(p)-1].far()
}

func (p path) then(more ...hop) path { return slices.Concat(p, more) }
func (p path) isToOne() bool         { return all(p, hop.isToOne) }
func (p path) isProven() bool        { return all(p, hop.isProven) }

func (p path) startsWith(q path) bool { return len(q) <= len(p) && slices.Equal(p[:len(q)], q) }

func (p path) enters(e *entity) bool {
	return slices.ContainsFunc(p, func(h hop) bool { return h.far() == e })
}

func (p path) reversed() path {
	back := each(p, hop.reversed)
	slices.Reverse(back)
	return back
}

// branch returns the path up to its last to-many hop.
func (p path) branch() path {
	for len(p) > 0 && p[len(p)-1].isToOne() {
		p = p[:len(p)-1]
	}
	return p
}

type pathEnds struct {
	from, to *entity
	avoided  *join
}

// paths returns all that enter no entity twice and avoid a join, which may be nil.
func (w *world) paths(from, to *entity, avoided *join) []path {
	ends := pathEnds{from, to, avoided}
	found, isKnown := w.knownPaths[ends]
	if isKnown {
		return found
	}
	var extend func(p path)
	extend = func(p path) {
		if p.end(from) == to {
			found = append(found, p)
			return
		}
		for _, h := range w.hopsFrom(p.end(from)) {
			if h.join != avoided && h.far() != from && !p.enters(h.far()) {
				extend(p.then(h))
			}
		}
	}
	extend(nil)
	w.knownPaths[ends] = found
	return found
}

func (w *world) reachesToOne(from, to *entity) bool {
	return slices.ContainsFunc(w.paths(from, to, nil), path.isToOne)
}

// route returns the shortest to-one path, or else the shortest. It is false where there is
// a tie, or may be a shared parent to avoid. Those are for path_test.go.
func (w *world) route(from, to *entity, avoided *join) (path, bool) {
	paths := w.paths(from, to, avoided)
	best := keep(paths, path.isToOne)
	if len(best) == 0 {
		best = slices.Clone(paths)
	}
	slices.SortFunc(best, func(p, q path) int { return len(p) - len(q) })
	if len(best) == 0 || len(best) > 1 && len(best[0]) == len(best[1]) {
		return nil, false
	}
	isUnavoidable := func(h hop) bool { return all(paths, func(p path) bool { return p.enters(h.far()) }) }
	return best[0], best[0].isToOne() || best[0].reversed().isToOne() || all(best[0], isUnavoidable)
}

// routeRole is like route, for the far side of a join. It is false where the name could mean the other.
func (w *world) routeRole(from *entity, role hop) (path, bool) {
	head, ok := w.route(from, role.near(), role.join)
	twoSided := role.source != role.target && w.paths(from, role.far(), role.join) != nil
	return head.then(role), ok && (!twoSided || len(head) == 0 && role.isToOne())
}

// A place is a row that a term reads: some steps on from an entity, or from a role.
type place struct {
	goal  *entity
	role  *hop
	steps path
	// within is set in their stead where the steps begin at the root of a subquery.
	within *subquery
}

// pathTo returns the way from an anchor to a place, if there is a clear one.
func (w *world) pathTo(anchor *entity, p *place) (head path, ok bool) {
	switch {
	case p.within != nil:
		return p.steps, true
	case p.role != nil:
		head, ok = w.routeRole(anchor, *p.role)
	default:
		head, ok = w.route(anchor, p.goal, nil)
	}
	return head.then(p.steps...), ok
}

// A reference is a column at a place.
type reference struct {
	*place
	column *column
}

func (r reference) valueIn(s *scope, _ *term) value { return s.rowAt(r.place)[r.column] }

// refer makes a term of one of the entity's columns at a place. The prefix is empty, or ends with a dot.
func (e *entity) refer(prefix string, p *place, c *column) *term {
	t := &term{text: prefix + catalog.Spell(c.name), valueType: c.valueType(), meaning: reference{p, c}}
	t.facts = facts{isSplit: c == e.split, isLevel: c == e.level, isSplitter: c == e.splitter}
	if c.computed != nil {
		t.facts = factsOf(t.valueType, c.computed.term)
	}
	return t
}

// own returns one of the entity's columns by its bare name.
func (e *entity) own(c *column) *term { return e.refer("", &place{goal: e}, c) }
