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
	parts = inOrder(parts)
	isLocal := func(part *relation) bool { return part.Distribution == nil }
	distributed := slices.DeleteFunc(slices.Clone(parts), isLocal)
	parts = slices.DeleteFunc(parts, func(part *relation) bool { return !isLocal(part) })
	return append(r.measure("pg_relation_size(oid)", parts), r.measure("citus_relation_size(oid)", distributed)...)
}

func (r *reader) measure(size string, parts []*relation) []job {
	return probe{
		expr: size,
		use: func(rel *relation, size string) {
			scan(row{&size}, &rel.bytes)
			rel.bytes /= max(rel.copies, 1)
		},
		fail: func(rel *relation, err *source.Error) {
			rel.unmeasured = whyUnsampled(err)
			if !r.NoSample {
				r.lose(rel, noProfile, err)
			}
		},
	}.jobs(parts, probeSize)
}

// familyBytes returns the room that the table and its descendants take.
func (rel *relation) familyBytes() (bytes int64) {
	for _, part := range rel.family() {
		bytes += part.bytes
	}
	return bytes
}

func (rel *relation) hasPages() bool { return rel.familyBytes() > 0 }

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
