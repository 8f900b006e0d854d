package introspect

import (
	"maps"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
)

// platformSchemas returns the schemas that a platform keeps for itself, such as Supabase's auth,
// except those that the options name in full. They are known by their tables, since an
// application may well have an auth of its own.
func (r *reader) platformSchemas() text.Set {
	present := map[catalog.Relation]bool{}
	for _, rel := range r.relations {
		present[rel.Relation] = true
	}
	asked, found := newPatterns(r.Schemas).globs, text.Set{}
	for _, line := range names.Frameworks().Schemas {
		schema, tables := line[0], line[1:]
		isAbsent := func(table string) bool { return !present[catalog.Relation{Schema: schema, Name: table}] }
		if !slices.ContainsFunc(tables, isAbsent) && !slices.Contains(asked, schema) {
			found[schema] = true
		}
	}
	if len(found) > 0 && len(r.Schemas) == 0 {
		r.notef("left out %s, which a platform keeps for itself\nto index one, name it with --schema beside your own", strings.Join(slices.Sorted(maps.Keys(found)), ", "))
	}
	return found
}
