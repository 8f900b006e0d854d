package doctor

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/query/expr"
)

// uses gives the definitions that name each column of a stored catalog.
type uses map[*catalog.Column][]defs.ID

func findUses(m *model.Model) uses {
	u := uses{}
	for _, e := range m.Entities.All {
		id := defs.ID{Kind: defs.Entity, Name: e.Name}
		u.add(id, e.Identity...)
		for _, f := range e.Filters {
			u.add(id, f.Column)
		}
	}
	for _, j := range m.Joins.All {
		if j.Forward != nil {
			for _, k := range j.Forward.Keys {
				u.add(defs.ID{Kind: defs.Join, Name: j.Name}, k.From, k.To)
			}
		}
	}
	for _, mt := range m.Metrics.All {
		id := defs.ID{Kind: defs.Metric, Name: mt.Name}
		u.add(id, mt.Per...)
		fields := mt.Fields()
		if mt.Measure != nil {
			fields = append(fields, expr.All[*model.Field](mt.Measure)...)
		}
		for _, f := range fields {
			u.add(id, f.Column)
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
