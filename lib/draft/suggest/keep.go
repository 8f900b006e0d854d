package suggest

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

// Keep drops the definitions of all other kinds, and then those that depended
// on them.
func (d *Draft) Keep(cat *catalog.Catalog, opts Options, kinds ...defs.Kind) {
	entities, joins := slices.Contains(kinds, defs.Entity), slices.Contains(kinds, defs.Join)
	if !entities {
		d.Definitions.Entities = nil
	}
	if !joins {
		d.Definitions.Joins, d.Guesses = nil, nil
	}
	if !slices.Contains(kinds, defs.Metric) {
		d.Definitions.Metrics = nil
	}
	if entities && joins {
		return
	}
	var skipped []Skip
	d.Definitions, skipped = Vet(cat, opts.Guard, opts.Existing, d.Definitions)
	d.Skipped = append(d.Skipped, skipped...)
	if !entities {
		d.Guesses = slices.DeleteFunc(d.Guesses, func(j *semantic.Join) bool { return !opts.hasEntity(j.Source) || !opts.hasEntity(j.Target) })
	}
}

func (o Options) hasEntity(name string) bool {
	return o.Existing != nil && slices.ContainsFunc(o.Existing.Entities, func(e *semantic.Entity) bool { return e.Name == name })
}
