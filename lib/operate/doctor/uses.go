package doctor

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/defs"
)

// uses gives the definitions that name each column of a stored catalog.
type uses map[*catalog.Column][]defs.ID

func findUses(m *model.Model) uses {
	u := uses{}
	for _, e := range m.Entities.All {
		u.add(defs.ID{Kind: defs.Entity, Name: e.Name}, e.Identity...)
	}
	for _, h := range m.Definitions() {
		for _, f := range h.Reads.Fields {
			u.add(defs.ID{Kind: defs.Kind(h.ID.Kind), Name: h.ID.Name}, f.Column)
		}
	}
	return u
}

func (u uses) add(id defs.ID, columns ...*catalog.Column) {
	for _, c := range columns {
		if !slices.Contains(u[c], id) {
			u[c] = append(u[c], id)
		}
	}
}
