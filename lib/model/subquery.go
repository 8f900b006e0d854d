package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// A Subquery is the rows of an entity that one row reaches, and that pass a condition. Its
// expressions have that entity as their anchor.
type Subquery struct {
	// Start is the one row, as seen from outside.
	Start  Place
	Entity *Entity
	// Back leads from the entity to the start. It is nil where only Where links the two.
	Back Path
	// Where may be nil.
	Where expr.Expr
}

// subqueryTerms is how many terms a subquery counts for, beside those in it.
const subqueryTerms = 100

func (q *Subquery) same(r *Subquery) bool {
	return q.Start.Is(r.Start) && q.Entity == r.Entity && slices.Equal(q.Back, r.Back) && expr.Same(q.Where, r.Where)
}

// An Exists is the condition that a subquery has a row.
type Exists struct{ Subquery }

// Type implements [expr.Expr].
func (*Exists) Type() expr.Type { return expr.Boolean }

// Terms returns its size. See [expr.Terms].
func (e *Exists) Terms() int { return subqueryTerms + expr.Terms(e.Where) }

// Same implements [expr.Leaf].
func (e *Exists) Same(other expr.Expr) bool {
	f, ok := other.(*Exists)
	return ok && e.same(&f.Subquery)
}

// Outer returns the fields from outside that expressions within a subquery read, as they
// are seen from there.
func Outer(within ...expr.Expr) (fields []*Field) {
	for _, e := range within {
		for _, f := range FieldsIn(e) {
			if f.Up > 0 {
				outside := *f
				outside.Up--
				fields = addFields(fields, &outside)
			}
		}
	}
	return fields
}

// FieldsIn returns the fields that an expression reads, with those that its tests for rows read of its own.
func FieldsIn(e expr.Expr) (fields []*Field) {
	for node := range expr.Walk(e) {
		switch leaf := node.(type) {
		case *Field:
			fields = append(fields, leaf)
		case *Exists:
			fields = append(fields, Outer(leaf.Where)...)
		}
	}
	return fields
}

// NamedIn returns all the fields that an expression names, also within its tests for rows and its aggregates.
func NamedIn(e expr.Expr) (fields []*Field) {
	for node := range expr.Walk(e) {
		switch leaf := node.(type) {
		case *Field:
			fields = append(fields, leaf)
		case *Exists:
			fields = append(fields, NamedIn(leaf.Where)...)
		case *Rollup:
			fields = slices.Concat(fields, NamedIn(leaf.Where), NamedIn(leaf.Of.Call))
		}
	}
	return fields
}

// ReachedIn is like [FieldsIn], and also gives the fields of the rows that it tests for, with
// the paths by which those are reached.
func ReachedIn(e expr.Expr) []*Field {
	fields := FieldsIn(e)
	for _, test := range expr.All[*Exists](e) {
		for _, f := range FieldsIn(test.Where) {
			if f.Up == 0 && test.Back != nil {
				fields = append(fields, f.from(test.Start.then(test.Back.Reversed())))
			}
		}
	}
	return fields
}

// PlacesIn returns all the rows that an expression reads, or starts a test from.
func PlacesIn(e expr.Expr) (places []Place) {
	for _, f := range FieldsIn(e) {
		places = append(places, f.Place)
	}
	for _, test := range expr.All[*Exists](e) {
		if test.Back != nil {
			places = append(places, test.Start)
		}
	}
	return places
}

// An innerScope is what a scope knows of the subquery that it is the inside of.
type innerScope struct {
	Subquery
	outer Scope
	// name is what the text calls the subquery's row.
	name []string
}

func (s Scope) exists(n *syntax.Exists) (expr.Expr, error) {
	if n.Rows.Star && n.Rows.Parts == nil {
		return nil, errors.New("write exists(entity) or exists(entity where …)")
	}
	inside, err := s.open(n)
	if err != nil {
		return nil, syntax.At(n.Rows, err)
	}
	rows := inside.inner.Subquery
	if rows.Where, err = inside.Binder().Condition(n.Where); err != nil {
		return nil, err
	}
	return &Exists{rows}, nil
}

// startPlace returns the row from which a subquery starts.
func (s Scope) startPlace() (Place, error) {
	switch {
	case s.start != nil:
		return *s.start, nil
	case s.Owner == nil:
		return Place{}, errors.New("exists needs an entity to start from")
	}
	p, err := s.routed([]string{s.Owner.Name}, "")
	return p, cmp.Or(err, p.Path.need())
}

// open returns the scope inside a subquery.
func (s Scope) open(n *syntax.Exists) (Scope, error) {
	start, err := s.startPlace()
	if err != nil {
		return s, err
	}
	var named []*Entity
	if n.Where != nil {
		named = s.Named(n.Where)
	}
	from := s
	from.Router = s.Model.Router(start.Entity, named, s.Via)
	in := &innerScope{Subquery: Subquery{Start: start, Entity: s.comparedEntity(n, start, named)}, outer: s, name: n.Rows.Parts}
	if n.Alias != "" {
		in.name = []string{n.Alias}
	}
	if in.Entity == nil {
		far, err := from.routed(n.Rows.Parts, "")
		if err != nil {
			return s, err
		}
		if far.Path == nil {
			return s, fmt.Errorf("it starts from %s already. To compare its rows with each other, write exists(%[1]s as other where other.x = %[1]s.x and …)", far.Entity.Name)
		}
		in.Entity, in.Back = far.Entity, far.Path.Reversed()
		s.Reads.Paths = addPaths(s.Reads.Paths, far.Path)
		if err := far.Path.need(); err != nil {
			return s, err
		}
	}
	s.Reads.Entities = addOnce(s.Reads.Entities, in.Entity)
	s.Router, s.inner, s.start = s.Model.Router(in.Entity, named, s.Via), in, &Place{Entity: in.Entity}
	s.Router.Pin(in.Back)
	return s, in.Entity.need()
}

// comparedEntity returns the entity of a subquery that only its condition links to the row
// outside, and otherwise nil. It has a name of its own, and its entity is one that the text
// names beside it, or the one that it starts from, or out of reach.
func (s Scope) comparedEntity(n *syntax.Exists, start Place, named []*Entity) *Entity {
	e := s.Model.EntityOfRows(n.Rows.Parts[0])
	if n.Alias == "" || e == nil || len(n.Rows.Parts) > 1 {
		return nil
	}
	if e == start.Entity || slices.Contains(named, e) && !strings.EqualFold(n.Alias, e.Name) || !start.Entity.Reaches(e, false) {
		return e
	}
	return nil
}

// innerPlace is like place, within a subquery. The rows that the subqueries around it have
// fixed come first, from the innermost.
func (s Scope) innerPlace(parts []string, column string) (Place, error) {
	e := s.Model.EntityOfRows(parts[0])
	for in, up := s.inner, 0; in != nil; in, up = in.outer.inner, up+1 {
		if n := len(in.name); n <= len(parts) && slices.EqualFunc(in.name, parts[:n], s.Model.sameName) {
			return s.follow(Place{Up: up, Entity: in.Entity}, parts[n:])
		}
		if e == in.Start.Entity {
			return s.follow(in.Start.raised(up+1), parts[1:])
		}
		if i := slices.IndexFunc(in.Back, func(h *Hop) bool { return h.To == e }); i >= 0 {
			return s.follow(Place{up, in.Back[: i+1 : i+1], e}, parts[1:])
		}
	}
	in := s.inner
	if in.Back == nil {
		p, err := in.outer.place(parts, column)
		return p.raised(1), err
	}
	p, err := s.routed(parts, column)
	if err == nil && p.Path.StartsWith(in.Back) {
		p = in.Start.raised(1).then(p.Path[len(in.Back):])
	}
	return p, err
}

func (p Place) raised(levels int) Place {
	p.Up += levels
	return p
}

// innerPlaceOfBare gives a bare name to the subquery's row or to one outside, whichever has it.
func (s Scope) innerPlaceOfBare(column string) (Place, error) {
	in := s.inner
	outer, err := in.outer.placeOfBare(column)
	switch inside, outside := s.HasColumn(in.Entity, column), err == nil && s.HasColumn(outer.Entity, column); {
	case inside && outside:
		own := syntax.NewName(append(slices.Clip(in.name), column)...)
		return Place{}, fmt.Errorf("%s could be %s or %s.%[1]s here; write which", catalog.Spell(column), own, outer.Entity.Name)
	case outside:
		return outer.raised(1), nil
	}
	return Place{Entity: in.Entity}, nil
}
