package policy

import (
	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/query/plan"
)

// FieldTag returns the tag in force of a field: for a computed one, that of all its parts together.
func (g *Guard) FieldTag(f *model.Field) catalog.Tag {
	if f.Computed == nil {
		return g.Tag(f.Column)
	}
	tag := catalog.Tag{Sensitivity: catalog.Public}
	for _, part := range f.Stored() {
		tag = tag.Join(g.Tag(part))
	}
	return tag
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
	rows, c := plan.From(plan.NewScan(f.Entity, nil)), &checker{Guard: g, model: m}
	uses := &collector{checker: c, grouped: use != Show}
	uses.value(rows.PlaceSingle(f), use, true)
	uses.step(rows.Rows)
	switch confidential, err := c.decide(uses.finish()); {
	case err != nil || confidential != nil && use == Show:
		return Deny
	case confidential != nil:
		return LargeGroups
	}
	return Allow
}

// AllowedOfField is like [Guard.Allowed], by [Guard.DecideField].
func (g *Guard) AllowedOfField(m *model.Model, f *model.Field) string {
	return g.allowed(func(use Use) Verdict { return g.DecideField(m, f, use) })
}
