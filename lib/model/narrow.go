package model

import (
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

// This file derives the model that a role sees. What is hidden is not in it at all, so nothing that
// reads a model can tell of it. Stored columns are shared with the whole, and all else is a copy.

// ForRole returns the model as a role sees it: m itself, unless the role has entities or rows.
func (m *Model) ForRole(def *semantic.Role) *Model {
	if def.Entities == nil && def.Rows == nil {
		return m
	}
	r := m.BindRole(def)
	own := &Model{Catalog: m.narrowCatalog(r), Def: m.narrowDefinitions(r), whole: m, role: r}
	own.bind()
	own.hiddenNames = own.findHiddenNames()
	for _, q := range m.Catalog.Queries { // those of a tenant's tables count the calls of all tenants
		isHidden := func(t catalog.Relation) bool { return own.Catalog.Table(t) == nil }
		if def.Rows == nil && !slices.ContainsFunc(q.Tables, isHidden) && !own.NamesHidden(q.SQL) {
			own.Catalog.Queries = append(own.Catalog.Queries, q)
		}
	}
	return own
}

// Whole returns the model from which a role's was derived, and otherwise m. What protects people,
// such as who owns a table of cells, is decided there, so that it is the same for all roles.
func (m *Model) Whole() *Model {
	if m.whole == nil {
		return m
	}
	return m.whole
}

// Whole is like [Model.Whole].
func (e *Entity) Whole() *Entity {
	if e.whole == nil {
		return e
	}
	return e.whole
}

// WholeColumn returns what one of the entity's columns is in the whole model.
func (e *Entity) WholeColumn(c *catalog.Column) *catalog.Column {
	if defined := e.Defined(c); e.whole != nil && defined != nil && defined.IsComputed() {
		return e.whole.Column(c.Name)
	}
	return c
}

// Role returns the one for which the model was narrowed, or nil.
func (m *Model) Role() *Role { return m.role }

// HasTenants reports whether the model is that of a role with rows.
func (m *Model) HasTenants() bool { return m.role != nil && m.role.Def.Rows != nil }

// RowPaths returns all that a row must pass to be the caller's, and false if the role does not reach
// the entity. One that no definition names stands for every entity of its table.
func (m *Model) RowPaths(e *Entity) (paths []*RowPath, reached bool) {
	if m.role == nil {
		return nil, true
	}
	for _, own := range m.EntitiesOf(m.Catalog.Table(e.Table.Relation)) {
		if e.Def == nil || e.Name == own.Name {
			paths, reached = append(paths, m.role.Rows[own.whole]...), true
		}
	}
	return paths, reached
}

// MayUnfilter reports whether it is known whose the rows are that an entity leaves out.
func (m *Model) MayUnfilter(e *Entity) bool {
	paths, _ := m.RowPaths(e)
	return e.Where == nil || !slices.ContainsFunc(paths, func(p *RowPath) bool { return !p.isStructural })
}

func (m *Model) narrowCatalog(r *Role) *catalog.Catalog {
	reached := func(t *catalog.Table) []*Entity {
		return slices.DeleteFunc(slices.Clone(m.byTable[t]), func(e *Entity) bool { return r.Hidden[e] != "" })
	}
	cat := &catalog.Catalog{Source: m.Catalog.Source}
	for _, t := range m.Catalog.Tables {
		entities := reached(t)
		if len(entities) == 0 {
			continue
		}
		own := *t
		own.Columns = slices.DeleteFunc(slices.Clone(t.Columns), func(c *catalog.Column) bool {
			return slices.ContainsFunc(entities, func(e *Entity) bool { return e.Defined(c) != nil && !r.reachesColumn(e.Defined(c)) })
		})
		own.ForeignKeys = slices.DeleteFunc(slices.Clone(t.ForeignKeys), func(k catalog.ForeignKey) bool {
			target := m.Catalog.Table(k.Target)
			return target == nil || len(reached(target)) == 0
		})
		if r.Def.Rows != nil {
			own.RowEstimate = 0
		}
		cat.Tables = append(cat.Tables, &own)
	}
	return cat
}

func (m *Model) narrowDefinitions(r *Role) *semantic.Definitions {
	d := &semantic.Definitions{Examples: m.Def.Examples, Calendar: m.Def.Calendar}
	for _, e := range m.Entities.All {
		if r.Hidden[e] == "" {
			d.Entities = append(d.Entities, r.narrowEntity(e))
		}
	}
	for _, j := range m.Joins.All {
		if j.Forward != nil && r.lacks(&j.Reads) == nil {
			d.Joins = append(d.Joins, j.Def)
		}
	}
	for _, mt := range m.Metrics.All {
		if mt.Broken() == nil && r.lacks(&mt.Reads) == nil { // of a broken one, not all that it needs is known
			d.Metrics = append(d.Metrics, mt.Def)
		}
	}
	d.Waiting = slices.DeleteFunc(slices.Clone(m.Def.Waiting), func(j semantic.WaitingJoin) bool {
		return r.Hidden[m.Entities.Get(j.Source)] != "" || r.Hidden[m.Entities.Get(j.Target)] != ""
	})
	if p := m.Def.Policy; p != nil {
		d.Policy = &semantic.Policy{Overrides: p.Overrides}
		for i, b := range m.Breakdowns {
			if b.Broken() == nil && r.lacks(&b.Reads) == nil {
				d.Policy.Breakdowns = append(d.Policy.Breakdowns, p.Breakdowns[i])
			}
		}
	}
	return d
}

func (r *Role) narrowEntity(e *Entity) *semantic.Entity {
	def := *e.Def
	def.Columns = nil
	for _, c := range e.Columns {
		switch {
		case !c.IsDeclared():
		case c.Broken() == nil && r.reachesColumn(c):
			def.Columns = append(def.Columns, c.Def)
		case strings.EqualFold(c.Def.Name, def.Time):
			def.Time = ""
		}
	}
	return &def
}

// inherit gives a role's model what the whole knows and its own definitions do not say: what hidden
// metrics tell of columns, and that a definition is broken or a breakdown is out of reach.
func (m *Model) inherit() {
	for _, e := range m.Entities.All {
		e.inheritFault(&e.whole.Health)
		if e.Table == nil {
			continue
		}
		for _, whole := range e.whole.Columns {
			if whole.Column != nil && e.Column(whole.Name) != nil {
				m.inheritFacts(e.define(e.Column(whole.Name)), whole)
			}
		}
	}
	for _, j := range m.Joins.All {
		whole := m.whole.Joins.Get(j.Name)
		j.inheritFault(&whole.Health)
		if h := j.Forward; h != nil {
			h.leavesTenant, h.Back.leavesTenant = m.role.mayLeave(whole.Forward), m.role.mayLeave(whole.Forward.Back)
		}
	}
}

func (m *Model) inheritFacts(c, whole *Column) {
	c.inheritFault(&whole.Health)
	c.IsLevel = whole.IsLevel
	for _, split := range whole.Splits {
		path := m.ownPath(split.Path)
		if e := m.Entities.Get(split.Entity.Name); e != nil && e.Table != nil && e.Column(split.Column.Name) != nil {
			own := e.Field(e.Column(split.Column.Name)).Along(path)
			own.Ref = split.Ref
			c.Splits = addFields(c.Splits, own)
		}
	}
}

// inheritFault puts one fault in place of those of the whole, whose words may name what is hidden.
func (h *Health) inheritFault(whole *Health) {
	if whole.Broken() != nil {
		h.Faults = nil
		h.faultf(whole.Faults[0].Key, "it has a fault, which sb-doctor shows")
	}
}

// ownPath returns a path of the whole model in terms of a role's own hops, as far as it has them.
func (m *Model) ownPath(whole Path) Path {
	own := slices.Clone(whole)
	for i, h := range whole {
		if h.Join == nil || m.Joins.Get(h.Join.Name) == nil {
			break
		}
		if own[i] = m.Joins.Get(h.Join.Name).Forward; h != h.Join.Forward {
			own[i] = own[i].Back
		}
	}
	return own
}
