package introspect

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/source"
)

// stored reports whether the relation has rows of its own on this server.
func (rel *relation) stored() bool {
	return rel.populated && (rel.Type == catalog.PlainTable || rel.Type == catalog.MaterializedView)
}

// sizeJobs measures the listed tables. The planner's figures will not do: they
// are zero for any table that was never analysed.
func (r *reader) sizeJobs() []job {
	var parts []*relation
	for _, rel := range r.relations {
		if rel.listed {
			parts = append(parts, slices.DeleteFunc(rel.family(), func(part *relation) bool { return !part.stored() })...)
		}
	}
	return probe{
		expr: "pg_relation_size(oid)",
		use:  func(rel *relation, size string) { scan(row{&size}, &rel.bytes) },
		fail: func(rel *relation, err *source.Error) {
			rel.unmeasured = whyUnsampled(err)
			if !r.NoSample {
				r.lose(rel, noProfile, err)
			}
		},
	}.jobs(inOrder(parts), probeSize)
}

// hasPages reports whether the table or a descendant takes room on this server.
func (rel *relation) hasPages() bool {
	return slices.ContainsFunc(rel.family(), func(part *relation) bool { return part.bytes > 0 })
}

// unseenPart says why the table may have rows beyond its measured pages, if it may.
func (rel *relation) unseenPart() catalog.Unsampled {
	for _, part := range rel.family() {
		if part.Type == catalog.ForeignTable {
			return catalog.SampleForeign
		}
		if part.unmeasured != "" {
			return part.unmeasured
		}
	}
	return ""
}
