package policy

import (
	"cmp"
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/query/expr"
)

// Two tables of cells over one column could be set against each other. So however many entities
// and views read a confidential column, one holds it, and only that one has its cells.

// sources returns the confidential columns that a column is made from: itself, unless it is derived
// from some and the operator has not given it a tag of its own.
func (g *Guard) sources(m *model.Model, c *catalog.Column) (sources []*catalog.Column) {
	seen := []*catalog.Column{c}
	for i := 0; i < len(seen); i++ {
		derived := false
		for _, id := range g.madeFrom(m, seen[i]) {
			if from := m.Catalog.Column(id); from != nil && g.IsConfidential(from) {
				derived = true
				if !slices.Contains(seen, from) {
					seen = append(seen, from)
				}
			}
		}
		if !derived {
			sources = append(sources, seen[i])
		}
	}
	return sources
}

// madeFrom returns the columns, one step away, whose cells stand for those of a column. A history
// or a copy of a table has none of its own until it is given a breakdown.
func (g *Guard) madeFrom(m *model.Model, c *catalog.Column) []catalog.ColumnID {
	hasBreakdown := func(e *model.Entity) bool { return e.Breakdown != nil }
	switch {
	case g.overridden[c]:
	case c.Lineage != nil:
		return slices.Concat(c.Lineage.Sources, c.Lineage.Through)
	case c.CopyOf != nil && !slices.ContainsFunc(m.EntitiesOf(m.Catalog.Table(m.IDOf(c).Relation())), hasBreakdown):
		return []catalog.ColumnID{*c.CopyOf}
	}
	return nil
}

// A claim is one way in which an entity reads a source.
type claim struct {
	entity *model.Entity
	// column is the entity's own that is made from it, or nil if the source only chooses its rows.
	column *catalog.Column
}

// claims returns those on a source, with that of its holder first. A breakdown counts for most,
// then being near to the source, and then having few conditions.
func (g *Guard) claims(m *model.Model, source *catalog.Column) (claims []claim) {
	madeFrom := func(c *catalog.Column) bool {
		return c == source || (c.Lineage != nil || c.CopyOf != nil) && g.IsConfidential(c) && slices.Contains(g.sources(m, c), source)
	}
	for _, e := range m.Entities.All {
		if e.Table == nil {
			continue
		}
		for _, c := range e.AllColumns() {
			if madeFrom(c) {
				claims = append(claims, claim{e, c})
			}
		}
		if slices.ContainsFunc(g.memberships(m.Catalog, e.Table), func(of membership) bool { return !of.ordersOnly && madeFrom(of.column) }) {
			claims = append(claims, claim{entity: e})
		}
	}
	rank := func(c claim) []int {
		return []int{
			last(c.column == nil), last(c.entity.Breakdown == nil), last(c.column != source),
			last(c.column != nil && c.column.Lineage != nil && c.column.Lineage.Derivation != catalog.Copied),
			last(model.ReadsClock(c.entity.Where)), len(expr.Conjuncts(c.entity.Where)) + len(c.entity.Table.Conditions),
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return slices.Compare(rank(a), rank(b)) })
	return claims
}

func last(is bool) int {
	if is {
		return 1
	}
	return 0
}

// holds reports whether an entity holds all that a column is made from.
func (g *Guard) holds(m *model.Model, e *model.Entity, c *catalog.Column) bool {
	m, e, c = m.Whole(), e.Whole(), e.WholeColumn(c)
	return !slices.ContainsFunc(g.sources(m, c), func(source *catalog.Column) bool {
		claims := g.claims(m, source)
		return len(claims) == 0 || claims[0].entity != e
	})
}

// ownerOf returns the entity that has the cells of a field. It has the same table as the field's.
func (g *Guard) ownerOf(m *model.Model, f *model.Field) (*model.Entity, error) {
	if m.Role() != nil {
		return g.ownerForRole(m, f)
	}
	var owner *model.Entity
	for _, source := range g.sources(m, f.Column) {
		holder := g.claims(m, source)[0] // the field itself is one
		if owner = cmp.Or(owner, holder.entity); holder.column != f.Column || holder.entity != owner {
			d := g.Explain(idOf(f), f.Column, Show)
			d.Message = fmt.Sprintf("%s is made from a confidential column that has its cells elsewhere. Ask about %s.", f.Ref, holder.entity.Field(holder.column).Ref)
			d.Remedy = overrideRemedy(idOf(f), catalog.Confidential, g.Tag(f.Column).Categories) + ", which gives it cells of its own"
			if f.Column.CopyOf != nil && f.Column.Lineage == nil {
				d.Remedy = (&CellTable{Owner: f.Entity}).Remedy() + ", which gives it cells of its own; an agent could then compare them with the original's"
			}
			return nil, d
		}
	}
	return owner, nil
}

// ownerForRole returns the owner in the whole model, provided that the role reaches it.
func (g *Guard) ownerForRole(m *model.Model, f *model.Field) (*model.Entity, error) {
	owner, err := g.ownerOf(m.Whole(), f.Entity.Whole().Field(f.Entity.WholeColumn(f.Column)))
	switch {
	case err != nil && !m.NamesHidden(err.Error()):
		return nil, err
	case err != nil || m.Entities.Get(owner.Name) == nil:
		return nil, outOfReach()
	}
	return m.Entities.Get(owner.Name), nil
}

// Faults returns those of the breakdowns that depend on the tags.
func (g *Guard) Faults(m *model.Model) (faults []model.Fault) {
	for _, b := range m.Breakdowns {
		if b.Broken() != nil {
			continue
		}
		fault := func(format string, a ...any) {
			faults = append(faults, model.Fault{Location: model.Location{Kind: b.ID.Kind, Name: b.ID.Name}, Message: fmt.Sprintf(format, a...)})
		}
		if model.ReadsClock(b.Entity.Where) {
			fault("the conditions of %s use the current time, so its cells would change from one day to the next; give the breakdown to an entity that has none", b.Entity.Name)
		}
		for _, p := range b.Parts {
			uses := g.usesOf(m, b.Entity, Group, p.Value)
			if i := slices.IndexFunc(uses, func(u columnUse) bool { return g.verdict(u) == Deny }); i >= 0 {
				fault("%s would show %s, which is %s; to show what is computed from it, override a computed column", p.Text, uses[i].id(), g.Tag(uses[i].column).Sensitivity)
			}
		}
		if rival, c := g.rivalOf(m, b.Entity); rival != nil {
			fault("%s has a breakdown too, and both read %s; an agent could subtract one's cells from the other's, so keep only one", rival.Name, b.Entity.Field(c).Ref)
		}
	}
	return faults
}

// rivalOf returns an entity with a breakdown that holds one of another's columns, and that column.
func (g *Guard) rivalOf(m *model.Model, e *model.Entity) (*model.Entity, *catalog.Column) {
	for _, c := range e.Table.Columns {
		if !g.IsConfidential(c) {
			continue
		}
		for _, source := range g.sources(m, c) {
			if holder := g.claims(m, source)[0].entity; holder != e {
				return holder, c
			}
		}
	}
	return nil, nil
}
