package model

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

// A Target is a reference whose names have been found, before any path to it
// is chosen.
type Target struct {
	// Owner is the name of the entity or join.
	Owner string
	// Ends has one item, or two for a join whose entities both have the column.
	Ends []End
}

// An End is a column that a reference may mean.
type End struct {
	Entity *Entity
	Column *catalog.Column
	// Role is the hop by which the entity must be entered, if the reference
	// names a join.
	Role *Hop
}

// An UnknownOwnerError reports a reference to no entity or join.
type UnknownOwnerError struct {
	Ref  semantic.Ref
	Near []string
}

func (e *UnknownOwnerError) Error() string {
	return "there is no entity or join " + catalog.Spell(e.Ref.Owner) + DidYouMean(e.Near)
}

// An UnknownColumnError reports a reference to no column of its entity.
type UnknownColumnError struct {
	Ref    semantic.Ref
	Entity *Entity
	// Near holds whole references.
	Near []string
}

func (e *UnknownColumnError) Error() string {
	return fmt.Sprintf("%s has no column %s%s", e.Entity.Name, catalog.Spell(e.Ref.Column), DidYouMean(e.Near))
}

// Target finds the names in a reference. An entity hides a join of its name.
// The error is an [*UnknownOwnerError], an [*UnknownColumnError] or a [Fault].
func (m *Model) Target(ref semantic.Ref) (Target, error) {
	t, ends, err := m.owner(ref)
	if err != nil {
		return t, err
	}
	for _, end := range ends {
		if end.Entity.Table == nil {
			return t, end.Entity.Broken()
		}
		end.Column = end.Entity.Table.MatchColumn(ref.Column)
		if end.Column != nil {
			t.Ends = append(t.Ends, end)
		}
	}
	folded := func(e End) bool { return e.Column.Name != ref.Column }
	if len(t.Ends) == 2 && folded(t.Ends[0]) != folded(t.Ends[1]) {
		t.Ends = slices.DeleteFunc(t.Ends, folded)
	}
	if t.Ends == nil {
		unknown := &UnknownColumnError{Ref: ref, Entity: ends[0].Entity}
		for _, name := range NearColumns(ends[0].Entity.Table, ref.Column) {
			unknown.Near = append(unknown.Near, t.Owner+"."+name)
		}
		return t, unknown
	}
	return t, nil
}

func (m *Model) owner(ref semantic.Ref) (Target, []End, error) {
	e, j := m.Entities.Get(ref.Owner), m.Joins.Get(ref.Owner)
	switch {
	case e != nil && (e.Name == ref.Owner || j == nil || j.Name != ref.Owner): // an exact spelling hides any other
		return Target{Owner: e.Name}, []End{{Entity: e}}, nil
	case j == nil:
		return Target{}, nil, &UnknownOwnerError{ref, m.nearOwners(ref.Owner)}
	case j.Forward == nil:
		return Target{}, nil, j.Broken()
	}
	ends := []End{{Entity: j.Forward.To, Role: j.Forward}}
	if j.Forward.From != j.Forward.To {
		ends = append(ends, End{Entity: j.Forward.From, Role: j.Forward.Back})
	}
	return Target{Owner: j.Name}, ends, nil
}

// nearOwners suggests the entities of a table called name, or else entities
// and joins that are called something like it.
func (m *Model) nearOwners(name string) []string {
	var near []string
	for _, e := range m.Entities.All {
		if strings.EqualFold(e.Def.Table.Name, name) {
			near = append(near, e.Name)
		}
	}
	if near == nil {
		near = m.Entities.Near(name)
	}
	if len(near) == 0 {
		near = m.Joins.Near(name)
	}
	return near
}

// goal returns the entity to find a path to: for a role, the near side of its join.
func (e End) goal() *Entity {
	if e.Role == nil {
		return e.Entity
	}
	return e.Role.From
}

// bars reports whether the path to a role's join may not take the hop. The
// join is left for last, and does not fan out again to rows of the kind that
// the path came from.
func (e End) bars(h *Hop) bool {
	return e.Role != nil && (h.Join == e.Role.Join || e.Role.Back.climbs() && h.From == e.Entity)
}

func (e End) complete(p Path) Path {
	if e.Role == nil {
		return p
	}
	return append(slices.Clip(p), e.Role)
}
