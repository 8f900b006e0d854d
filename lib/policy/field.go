package policy

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
)

// taggedParts returns the columns whose tags say how guarded a field is: itself, unless it is
// computed and has no tag of its own.
func taggedParts(f *model.Field) (columns []*catalog.Column) {
	if f.Computed == nil || f.Computed.IsOverridden {
		return []*catalog.Column{f.Column}
	}
	for _, part := range model.NamedIn(f.Computed.Value) {
		columns = append(columns, taggedParts(part)...)
	}
	return columns
}

// FieldTag returns the tag in force of a field. That of a computed one is its override, or else
// that of all its parts together. No override frees what is blocked.
func (g *Guard) FieldTag(f *model.Field) catalog.Tag {
	if f.Computed == nil {
		return g.Tag(f.Column)
	}
	tag := catalog.Tag{Sensitivity: catalog.Public}
	for _, part := range slices.Concat(taggedParts(f), slices.DeleteFunc(f.Stored(), func(c *catalog.Column) bool { return g.Blocked(c) == 0 })) {
		tag = tag.Join(g.Tag(part))
	}
	return tag
}

// Shows reports whether a field's values may be shown.
func (g *Guard) Shows(f *model.Field) bool {
	if f.Computed != nil && (f.Computed.Broken() != nil || g.FieldTag(f).Categories&g.Block != 0) { // of a broken one, not all parts are known
		return false
	}
	return !slices.ContainsFunc(taggedParts(f), func(c *catalog.Column) bool { return g.Decide(c, Show) != Allow })
}

// DecideField is like [Guard.Decide], for one of an entity's own fields. A use of a computed
// one makes uses of its parts, as it would in a call.
func (g *Guard) DecideField(m *model.Model, f *model.Field, use Use) Verdict {
	switch {
	case f.Computed == nil:
		return g.Decide(f.Column, use)
	case g.FieldTag(f).Categories&g.Block != 0:
		return Deny
	case use == Describe || g.Shows(f):
		return Allow
	}
	verdict := Allow
	for _, u := range g.usesOf(m, f.Entity, use, f) {
		verdict = min(verdict, g.verdict(u))
	}
	if verdict == ByCells && use == Show {
		return Deny
	}
	return verdict
}

// AllowedOfField is like [Guard.Allowed], by [Guard.DecideField]. For a confidential field it adds
// what its cells may be grouped and filtered by.
func (g *Guard) AllowedOfField(m *model.Model, f *model.Field) string {
	allowed := g.allowed(f.Column, func(use Use) Verdict { return g.DecideField(m, f, use) })
	if by := g.BreakdownOf(m, f); by != "" {
		allowed += ", " + by
	}
	return allowed
}

// AllowedOf is like [Guard.AllowedOfField], for the stored or computed column that an override would name.
func (g *Guard) AllowedOf(m *model.Model, id catalog.ColumnID) string {
	c := m.Catalog.Column(id)
	if c == nil {
		computed := m.Computed(id)
		return g.AllowedOfField(m, computed.Entity.Field(computed.Column))
	}
	if g.IsConfidential(c) {
		if entities := m.EntitiesOf(m.Catalog.Table(id.Relation())); len(entities) > 0 {
			return g.AllowedOfField(m, entities[0].Field(c))
		}
	}
	return g.Allowed(c)
}
