package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// A Scope gives names their meaning in an expression over the rows of one anchor. Definitions
// and requests are bound by the same rules.
type Scope struct {
	Model *Model
	Clock expr.Clock
	// Argument is as in [expr.Binder].
	Argument string
	// Lets and Via are the request's.
	Lets []*Column
	Via  []*Join
	// Router chooses the paths from the anchor.
	Router *Router
	// Owner is the entity whose columns need no dot, and from which exists starts. It may be nil.
	Owner *Entity
	// Reads gathers all that is named.
	Reads *Reads

	// declares and check are as in [expr.Binder].
	declares bool
	check    func(expr.Expr, []expr.Expr) error
	// start, if set, is where exists starts in place of the owner.
	start *Place
	// inner is set within a subquery.
	inner *innerScope
}

// definitionScope returns the scope of a definition, in which no request has a say.
func (m *Model) definitionScope(anchor *Entity, h *Health) Scope {
	return Scope{Model: m, Clock: m.Calendar.Clock, Router: m.Router(anchor, nil, nil), Owner: anchor, Reads: &h.Reads, declares: true, check: h.noteComparisons}
}

// Anchor returns the entity that paths start from.
func (s Scope) Anchor() *Entity { return s.Router.anchor }

// Binder returns a binder of expressions that have one value for each joined row.
func (s Scope) Binder() expr.Binder {
	return expr.Binder{Resolve: s.Resolve, Clock: s.Clock, Argument: s.Argument, Declares: s.declares, Check: s.check}
}

// ErrAggregateHere reports an aggregate, a metric or a window where a row's value is needed.
var ErrAggregateHere = errors.New("an aggregate, a metric or a window cannot stand here, where each row needs a value of its own")

// Resolve gives the meaning of a column and of an exists, and refuses what reads many rows.
func (s Scope) Resolve(n syntax.Node) (expr.Expr, error) {
	switch n := n.(type) {
	case *syntax.Exists:
		return s.exists(n)
	case *syntax.Name:
		f, err := s.Field(n)
		if err != nil {
			return nil, err
		}
		return s.Model.Value(f), nil
	case *syntax.Call:
		if expr.IsAggregate(n) || expr.IsWindow(n) || semantic.IsWindowCall(n) || n.Func == syntax.Filtered {
			return nil, ErrAggregateHere
		}
	}
	return nil, nil
}

// Field returns the column that a name stands for.
func (s Scope) Field(n *syntax.Name) (*Field, error) {
	if n.Star {
		return nil, fmt.Errorf("%s can only be counted, or stand alone in select", n)
	}
	rows, column := n.Parts[:len(n.Parts)-1], n.Parts[len(n.Parts)-1]
	place, err := s.place(rows, column)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(place.Path.need(), place.Entity.lostTable()); err != nil {
		return nil, err
	}
	owner := place.Entity.Name
	if len(rows) > 0 {
		owner = s.Model.ownerName(rows[len(rows)-1], owner)
	}
	end := s.column(End{Entity: place.Entity}, column)
	if end.Column == nil {
		return nil, s.unknownColumn(place.Entity, rows, column)
	}
	if defined := cmp.Or(end.Computed, place.Entity.Defined(end.Column)); defined != nil {
		if err := defined.need(); err != nil {
			return nil, err
		}
	}
	f := end.field(owner, place)
	if len(rows) > 1 {
		f.Chain = rows
	}
	s.Reads.addField(f)
	return f, nil
}

// column returns the end with its column of that name, which is nil if there is none.
func (s Scope) column(end End, name string) End {
	if end.Computed = computedNamed(s.Lets, end.Entity, name); end.Computed != nil {
		end.Column = end.Computed.Column
	} else if end.Column = end.Entity.Column(name); end.Column != nil {
		end.Computed = computedNamed(end.Entity.Columns, end.Entity, name)
	}
	if end.Computed != nil && end.Computed.Column != end.Column {
		end.Computed = nil
	}
	return end
}

// HasColumn reports whether the entity, which may be nil, has a column of that name.
func (s Scope) HasColumn(e *Entity, name string) bool {
	return e != nil && e.Table != nil && s.column(End{Entity: e}, name).Column != nil
}

// place returns the row that the parts of a name lead to. A column of it, unless that is "",
// may settle which side of a join is meant.
func (s Scope) place(parts []string, column string) (Place, error) {
	if len(parts) == 0 {
		return s.placeOfBare(column)
	}
	if s.inner != nil {
		return s.innerPlace(parts, column)
	}
	return s.routed(parts, column)
}

func (s Scope) placeOfBare(column string) (Place, error) {
	if s.inner != nil {
		return s.innerPlaceOfBare(column)
	}
	if s.Owner == nil {
		return Place{}, fmt.Errorf("%s needs its entity, as in entity.%[1]s", catalog.Spell(column))
	}
	return s.routed([]string{s.Owner.Name}, "")
}

// routed is like place, by the paths from the anchor alone.
func (s Scope) routed(parts []string, column string) (Place, error) {
	if len(parts) > 1 {
		column = ""
	}
	t, err := s.target(parts[0], column)
	if err != nil {
		return Place{}, err
	}
	_, p, err := s.route(t)
	if err != nil {
		return p, err
	}
	return s.follow(p, parts[1:])
}

func (s Scope) route(t Target) (End, Place, error) {
	end, path, err := s.Router.Route(t)
	if err != nil {
		return end, Place{}, err
	}
	s.Reads.Routed = addPaths(s.Reads.Routed, path)
	if chosen := path[:len(path)-len(end.complete(nil))]; len(chosen) > 0 {
		s.Reads.Chosen = addPaths(s.Reads.Chosen, chosen)
	}
	return end, Place{Path: path, Entity: end.Entity}, nil
}

// follow goes on from a place by the names of joins, or of entities.
func (s Scope) follow(p Place, steps []string) (Place, error) {
	for _, step := range steps {
		if h := s.Model.hopNamed(p.Entity, step); h != nil {
			p = p.then(Path{h})
			continue
		}
		from := s
		from.Router = s.Model.Router(p.Entity, nil, s.Via)
		next, err := from.routed([]string{step}, "")
		if err != nil {
			return p, err
		}
		p = p.then(next.Path)
	}
	return p, nil
}

// hopNamed returns the way out of an entity that a join's name or its reverse stands for, or nil.
func (m *Model) hopNamed(e *Entity, name string) *Hop {
	if back := m.Reverses.Get(name); back != nil && back.From == e {
		return back
	}
	if i := slices.IndexFunc(e.Hops, func(h *Hop) bool { return m.sameName(h.Join.Name, name) }); i >= 0 {
		return e.Hops[i]
	}
	return nil
}

// Named returns the entities that the names in some trees begin with, each once.
func (s Scope) Named(trees ...syntax.Node) (named []*Entity) {
	for _, tree := range trees {
		for node := range syntax.Walk(tree) {
			if name, ok := node.(*syntax.Name); ok && len(RowsOf(name)) > 0 {
				if e := s.Model.EntityOfRows(name.Parts[0]); e != nil {
					named = addOnce(named, e)
				}
			}
		}
	}
	return named
}

// RowsOf returns the parts of a name that lead to its row: all but the column.
func RowsOf(n *syntax.Name) []string {
	if n.Star {
		return n.Parts
	}
	return n.Parts[:len(n.Parts)-1]
}

// UnknownWord returns the error for a bare name that is no column of the entities, among which
// some may be nil, and no metric.
func (s Scope) UnknownWord(word string, entities []*Entity) error {
	var first error
	for _, e := range entities {
		if e == nil || e.Table == nil {
			continue
		}
		unknown := s.unknownColumn(e, []string{e.Name}, word)
		if unknown.Near != nil {
			return unknown
		}
		first = cmp.Or(first, error(unknown))
	}
	if near := s.Model.NearMetrics(word); len(near) > 0 || first == nil {
		return &UnknownMetricError{word, near}
	}
	return first
}
