package model

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// This file binds what the policy says of entities: their breakdowns, and the tags of their
// computed columns.

// A Breakdown lists the values by which agents may ask about an entity's confidential columns.
type Breakdown struct {
	// Entity is nil if there is none of that name.
	Entity *Entity
	Parts  []Part
	Health
}

// A Part is one value of a row that has a say in which cell it is in.
type Part struct {
	// Text is how a call would write it.
	Text  string
	Value expr.Expr
	// Time is set if the value is the start of the period of that grain which holds the time.
	Time  *Field
	Grain semantic.Grain
}

// PartOf returns the part that is a field.
func (m *Model) PartOf(f *Field) Part {
	return Part{Text: f.Ref.String(), Value: expr.Comparable(m.Value(f))}
}

// BreakdownID names the breakdown of an entity, as a [Fault] does.
func BreakdownID(entity string) ID { return ID{"policy", "breakdowns." + entity} }

// OverrideReason is that of a tag which the policy has given.
const OverrideReason = "override in the policy"

func (m *Model) bindPolicy() {
	if m.Def.Policy == nil {
		return
	}
	for _, o := range m.Def.Policy.Overrides {
		if c := m.Computed(o.Column); c != nil {
			c.IsOverridden, c.Tag = true, o.Tag
			c.Reason = OverrideReason
		}
	}
	for _, def := range m.Def.Policy.Breakdowns {
		m.Breakdowns = append(m.Breakdowns, m.bindBreakdown(def))
	}
}

// Computed returns the computed column that an override names, or nil.
func (m *Model) Computed(id catalog.ColumnID) *Column {
	if e := m.Entities.Get(id.Table); e != nil && id.Schema == "" {
		return computedNamed(e.Columns, e, id.Column)
	}
	return nil
}

// IDOf returns the name by which the policy overrides a column that some entity reads.
func (m *Model) IDOf(c *catalog.Column) catalog.ColumnID {
	for _, t := range m.Whole().Catalog.Tables {
		if t.Column(c.Name) == c {
			return t.ColumnID(c.Name)
		}
		for _, condition := range t.Conditions {
			if t.LeftOutColumn(condition.ColumnID) == c {
				return condition.ColumnID
			}
		}
	}
	for _, e := range m.Entities.All {
		if e.Defined(c) != nil {
			return catalog.ColumnID{Table: e.Name, Column: c.Name}
		}
	}
	return catalog.ColumnID{Column: c.Name}
}

func (m *Model) bindBreakdown(def semantic.Breakdown) *Breakdown {
	b := &Breakdown{Health: Health{ID: BreakdownID(def.Entity)}}
	if b.Entity = b.entity("", m, def.Entity); b.Entity == nil || b.fault("", b.Entity.Broken()) {
		return b
	}
	if b.Entity.Breakdown != nil {
		b.faultf("", "%s has a breakdown already", b.Entity.Name)
	}
	b.Entity.Breakdown = b
	s := m.definitionScope(b.Entity, &b.Health)
	s.declares = false
	for i, text := range def.Parts {
		key := strconv.Itoa(i)
		if tree := b.parse(key, text); tree != nil {
			part, err := s.part(text, tree)
			if !b.fault(key, err) {
				b.Parts = append(b.Parts, part)
			}
		}
	}
	return b
}

func (s Scope) part(text string, tree syntax.Node) (Part, error) {
	value, err := s.Binder().Value(tree)
	switch {
	case err != nil:
		return Part{}, err
	case expr.IsConstant(value):
		return Part{}, errors.New("it names no column")
	case ReadsClock(value):
		return Part{}, errors.New("it uses the current time, so people would move between cells from day to day, which could reveal their values")
	}
	part, names := Part{Text: text, Value: expr.Comparable(value)}, NamesIn(tree)
	slices.SortFunc(names, func(a, b *syntax.Name) int { return b.Start - a.Start })
	for _, name := range slices.Compact(names) {
		if len(name.Parts) == 1 {
			part.Text = part.Text[:name.Start] + catalog.Spell(s.Owner.Name) + "." + part.Text[name.Start:]
		}
	}
	if call, ok := tree.(*syntax.Call); ok && call.Func == "date_trunc" {
		unit, _ := call.Args[0].(*syntax.Literal)
		time, _ := s.Binder().Value(call.Args[1]) // as a part of the value, it has no fault
		if f := FieldIn(time); f != nil && unit != nil && f.Column.Class().IsTime() {
			if grain := semantic.Grain(strings.ToLower(unit.Text)); slices.Contains(semantic.Grains, grain.Plain()) {
				part.Time, part.Grain = f, grain
			}
		}
	}
	return part, checkSingle(value, nil)
}

// ReadsClock reports whether the present has a say in an expression, also through what it names.
func ReadsClock(e expr.Expr) bool {
	inPath := func(p Path) bool {
		return slices.ContainsFunc(p, func(h *Hop) bool { return ReadsClock(h.Where) || ReadsClock(h.To.Where) })
	}
	for node := range expr.Walk(e) {
		var reads bool
		switch node := node.(type) {
		case *expr.Call:
			reads = node.Func == expr.Now || node.Func == expr.Today
		case *Field:
			reads = node.Computed != nil && ReadsClock(node.Computed.Value) || inPath(node.Path)
		case *Exists:
			reads = ReadsClock(node.Where) || ReadsClock(node.Entity.Where)
		case *Rollup:
			reads = ReadsClock(node.Where) || ReadsClock(node.Of.Call) || ReadsClock(node.Entity.Where)
		}
		if reads {
			return true
		}
	}
	return false
}

// ErrNoOverriddenColumn is the cause of each fault of an override.
var ErrNoOverriddenColumn = errors.New("an override names no column")

// OverrideFaults says why the policy cannot override a column of that name, if it cannot.
func (m *Model) OverrideFaults(id catalog.ColumnID) []Fault {
	if m.Computed(id) != nil {
		return nil
	}
	h := Health{ID: ID{"policy", id.String()}}
	if e := m.Entities.Get(id.Table); e != nil && id.Schema == "" {
		h.faultf("", "%s has no computed column %s; a stored one is named as schema.table.column", e.Name, catalog.Spell(id.Column))
	} else if t := h.table("", m.Catalog, id.Relation()); t != nil {
		h.column("", t, id.Column)
	}
	for i := range h.Faults {
		h.Faults[i].Cause = ErrNoOverriddenColumn
	}
	return h.Faults
}

func (m *Model) policyFaults() (faults []Fault) {
	if m.Def.Policy == nil {
		return nil
	}
	for _, o := range m.Def.Policy.Overrides {
		faults = append(faults, m.OverrideFaults(o.Column)...)
	}
	for _, b := range m.Breakdowns {
		faults = append(faults, b.Faults...)
	}
	for _, r := range m.Def.Policy.Roles {
		faults = append(faults, m.BindRole(r).Faults...)
	}
	return faults
}
