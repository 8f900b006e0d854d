package oracle

import (
	"slices"
	"strings"
)

// nameable returns the metrics whose paths are clear, and whose names are no column's.
func (w *world) nameable() []*metric {
	return keep(w.metrics, func(m *metric) bool {
		isAlike := func(c *column) bool { return strings.EqualFold(c.name, m.name) }
		return all(w.tables, func(t *table) bool { return !slices.ContainsFunc(t.columns, isAlike) }) &&
			all(m.readings(), func(r reading) bool { return w.hasClearPaths(r.metric) })
	})
}

func (w *world) hasClearPaths(m *metric) bool {
	if m.time != nil {
		t := w.fieldTerm(m.anchor, *m.time)
		if t == nil || m.per != nil && !w.allReach([]*entity{m.anchor}, t.meaning.(reference).place, path.isProven) {
			return false
		}
	}
	return all(m.filters, func(f filter) bool { return w.fieldTerm(m.anchor, f.field) != nil })
}

// fieldTerm returns a field of a definition as seen from its anchor, or nil if there is no clear path.
func (w *world) fieldTerm(anchor *entity, f field) *term {
	for _, e := range w.entities {
		rows := []namedRow{e.row()}
		if e.name != f.owner {
			rows = nil
		}
		for _, h := range w.hopsFrom(e) {
			if h.name == f.owner && (!h.back || h.source != h.target) {
				rows = append(rows, namedRow{place: &place{role: &h}, entity: h.far()})
			}
		}
		for _, r := range rows {
			if _, ok := w.pathTo(anchor, r.place); ok && slices.Contains(r.entity.table.columns, f.column) {
				return r.entity.refer("", r.place, f.column)
			}
		}
	}
	return nil
}

// ownPerspective returns that of a call which asks nothing of a measure.
func (w *world) ownPerspective(m *metric) perspective {
	return perspective{tests: each(m.filters, func(f filter) fieldTest { return fieldTest{f, w.fieldTerm(m.anchor, f.field), w.calendar.zone} })}
}
