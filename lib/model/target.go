package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model/semantic"
	"sb/lib/query/syntax"
)

// A Target is a reference whose names have been found, before any path to it
// is chosen.
type Target struct {
	// Owner is the name of the entity or join.
	Owner string
	// Ends has one item, or two for a join whose entities both have the column.
	Ends []End
}

// An End is a row that a reference may mean, with its column if it names one.
type End struct {
	Entity   *Entity
	Column   *catalog.Column
	Computed *Column
	// Role is the hop by which the entity must be entered, if the reference
	// names a join.
	Role *Hop
}

// An UnknownOwnerError reports a reference to no entity or join.
type UnknownOwnerError struct {
	Name string
	Near []string
	// IsTable is set if the name is that of a table, whose entities are then the near ones.
	IsTable bool
}

func (e *UnknownOwnerError) Error() string {
	if e.IsTable {
		return fmt.Sprintf("there is no entity or join %s; that is a table, and its entity is called %s", catalog.Spell(e.Name), strings.Join(e.Near, " or "))
	}
	return "there is no entity or join " + catalog.Spell(e.Name) + DidYouMean(e.Near)
}

// An UnknownColumnError reports a reference to no column of its entity.
type UnknownColumnError struct {
	Name   string
	Entity *Entity
	// Near holds whole references.
	Near []string
}

func (e *UnknownColumnError) Error() string {
	return fmt.Sprintf("%s has no column %s%s", e.Entity.Name, catalog.Spell(e.Name), DidYouMean(e.Near))
}

// Target finds the names in a reference. An entity hides a join of its name.
// The error is an [*UnknownOwnerError], an [*UnknownColumnError] or a [Fault].
func (m *Model) Target(ref semantic.Ref) (Target, error) {
	return Scope{Model: m}.target(ref.Owner, ref.Column)
}

// Target is like [Model.Target], for the first step of a name that has a dot.
func (s Scope) Target(n *syntax.Name) (Target, error) {
	if len(n.Parts) == 2 && !n.Star {
		return s.target(n.Parts[0], n.Parts[1])
	}
	return s.target(n.Parts[0], "")
}

// target finds an entity or a join and, unless that is "", its column.
func (s Scope) target(owner, column string) (Target, error) {
	t, err := s.Model.owner(owner)
	if err != nil || column == "" {
		return t, err
	}
	ends := t.Ends
	t.Ends = nil
	for _, end := range ends {
		if err := end.Entity.lostTable(); err != nil {
			return t, err
		}
		if end = s.column(end, column); end.Column != nil {
			t.Ends = append(t.Ends, end)
		}
	}
	folded := func(e End) bool { return e.Column.Name != column }
	if len(t.Ends) == 2 && folded(t.Ends[0]) != folded(t.Ends[1]) {
		t.Ends = slices.DeleteFunc(t.Ends, folded)
	}
	if t.Ends == nil {
		return t, s.unknownColumn(ends[0].Entity, []string{t.Owner}, column)
	}
	return t, nil
}

// unknownColumn suggests columns of an entity, which the text reaches by the parts of rows.
func (s Scope) unknownColumn(e *Entity, rows []string, column string) *UnknownColumnError {
	var names, synonyms []string
	for _, c := range e.Table.Columns {
		names = append(names, c.Name)
	}
	for _, c := range slices.Concat(e.Columns, s.Lets) {
		if c.Entity == e && c.Column != nil && c.IsComputed() {
			names = append(names, c.Name)
		}
		if c.Column != nil && slices.ContainsFunc(c.Def.Synonyms, func(word string) bool { return strings.EqualFold(word, column) }) {
			synonyms = append(synonyms, c.Name)
		}
	}
	unknown := &UnknownColumnError{Name: column, Entity: e}
	for _, name := range addOnce(synonyms, text.Nearest(column, names, 3)...) {
		unknown.Near = append(unknown.Near, syntax.NewName(append(slices.Clip(rows), name)...).String())
	}
	return unknown
}

// EntityOfRows returns the entity that a name of rows stands for, or nil. A join that is spelled just
// so hides an entity in another letter case.
func (m *Model) EntityOfRows(name string) *Entity {
	e, j := m.Entities.Get(name), m.Joins.Get(name)
	if e != nil && e.Name != name && j != nil && j.Name == name {
		return nil
	}
	return e
}

func (m *Model) owner(name string) (Target, error) {
	e, j, back := m.EntityOfRows(name), m.Joins.Get(name), m.Reverses.Get(name)
	switch {
	case e != nil:
		return Target{e.Name, []End{{Entity: e}}}, nil
	case j == nil && back != nil:
		return Target{back.Join.Def.Reverse, []End{{Entity: back.To, Role: back}}}, nil
	case j == nil:
		return Target{}, m.UnknownEntity(name)
	case j.Forward == nil:
		return Target{}, j.Broken()
	}
	t := Target{j.Name, []End{{Entity: j.Forward.To, Role: j.Forward}}}
	if j.Forward.From != j.Forward.To {
		t.Ends = append(t.Ends, End{Entity: j.Forward.From, Role: j.Forward.Back})
	}
	return t, nil
}

// ownerName returns a name as the definitions spell it, or else the fallback.
func (m *Model) ownerName(name, fallback string) string {
	if m.Entities.Get(name) == nil && m.Joins.Get(name) == nil && m.Reverses.Get(name) == nil {
		return fallback
	}
	t, _ := m.owner(name)
	return cmp.Or(t.Owner, fallback)
}

// sameName reports whether two names of rows mean the same. Letter case counts only where it
// tells two definitions apart.
func (m *Model) sameName(a, b string) bool {
	return a == b || strings.EqualFold(a, b) && m.ownerName(a, "") == m.ownerName(b, "")
}

// UnknownEntity suggests the entities of a table called name, or else entities and joins that
// are called something like it.
func (m *Model) UnknownEntity(name string) *UnknownOwnerError {
	unknown := &UnknownOwnerError{Name: name}
	var synonyms []string
	for _, e := range m.Entities.All {
		if strings.EqualFold(e.Def.Table.Name, name) {
			unknown.Near, unknown.IsTable = append(unknown.Near, e.Name), true
		}
		if slices.ContainsFunc(e.Def.Synonyms, func(word string) bool { return strings.EqualFold(word, name) }) {
			synonyms = append(synonyms, e.Name)
		}
	}
	if !unknown.IsTable {
		unknown.Near = addOnce(synonyms, m.Entities.Near(name)...)
	}
	if len(unknown.Near) == 0 {
		unknown.Near = append(m.Joins.Near(name), m.Reverses.Near(name)...)
	}
	return unknown
}

// Start returns the entity that the target's name starts from. For a join's name that is its near side.
func (t Target) Start() *Entity { return t.Ends[0].goal() }

// field returns the end's column at a place, by the name of an entity or a join.
func (e End) field(owner string, p Place) *Field {
	return &Field{Ref: semantic.Ref{Owner: owner, Column: e.Column.Name}, Place: p, Column: e.Column, Computed: e.Computed}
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
