package usage

import (
	"slices"

	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

// A change adds a definition, or edits one.
type change struct {
	id defs.ID
	// what says what the agents did. It also tells one change from another.
	what string
	// edit is given a copy of the definitions whose lists are its own.
	edit func(*semantic.Definitions)
	// name is that of the metric or the column that it adds, if any.
	name string
	Tally
}

// changed returns a copy of some definitions, with the changes.
func changed(d *semantic.Definitions, changes ...change) *semantic.Definitions {
	next := *d
	next.Entities, next.Joins, next.Metrics = slices.Clone(d.Entities), slices.Clone(d.Joins), slices.Clone(d.Metrics)
	for _, c := range changes {
		c.edit(&next)
	}
	defs.Sort(&semantic.Definitions{Entities: next.Entities, Joins: next.Joins, Metrics: next.Metrics})
	return &next
}

func header(name string) semantic.Header {
	return semantic.Header{Name: name, Origin: semantic.Manual, Inference: semantic.ManuallyAuthored}
}

func addMetric(name, formula, where, what string) change {
	return change{id: defs.ID{Kind: defs.Metric, Name: name}, what: what, name: name, edit: func(d *semantic.Definitions) {
		d.Metrics = slices.DeleteFunc(d.Metrics, func(m *semantic.Metric) bool { return m.Name == name })
		d.Metrics = append(d.Metrics, &semantic.Metric{Header: header(name), Formula: formula, Where: where})
	}}
}

func addColumn(entity, name, expression, what string) change {
	c := editEntity(entity, what, func(e *semantic.Entity) {
		if !slices.ContainsFunc(e.Columns, func(c semantic.Column) bool { return c.Name == name }) {
			e.Columns = append(slices.Clip(e.Columns), semantic.Column{Name: name, Expr: expression})
		}
	})
	c.name = name
	return c
}

func editEntity(name, what string, edit func(*semantic.Entity)) change {
	return change{id: defs.ID{Kind: defs.Entity, Name: name}, what: what, edit: func(d *semantic.Definitions) {
		i := slices.IndexFunc(d.Entities, func(e *semantic.Entity) bool { return e.Name == name })
		d.Entities[i] = new(*d.Entities[i])
		edit(d.Entities[i])
	}}
}

func addJoin(j *semantic.Join, what string) change {
	return change{id: defs.ID{Kind: defs.Join, Name: j.Name}, what: what, edit: func(d *semantic.Definitions) {
		d.Joins = append(slices.DeleteFunc(d.Joins, func(other *semantic.Join) bool { return other.Name == j.Name }), j)
	}}
}

func editJoin(name, what string, edit func(*semantic.Join)) change {
	return change{id: defs.ID{Kind: defs.Join, Name: name}, what: what, edit: func(d *semantic.Definitions) {
		i := slices.IndexFunc(d.Joins, func(j *semantic.Join) bool { return j.Name == name })
		d.Joins[i] = new(*d.Joins[i])
		edit(d.Joins[i])
	}}
}
