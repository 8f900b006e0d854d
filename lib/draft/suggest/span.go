package suggest

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model/semantic"
)

// A span is the pair of times between which a row holds, as a subscription or a job does.
type span struct {
	semantic.Active
	// isTerm is set if rows follow each other, as the periods of one subscription do.
	isTerm bool
}

// findSpan returns nil unless the table has a start and an end, each named by one word.
func (a *anchor) findSpan() *span {
	times, tables := names.Times(), names.Tables()
	var start, end *catalog.Column
	endRank := len(times.SpanEnds)
	for _, c := range a.table.Columns {
		word := a.boundWord(c)
		if start == nil && times.SpanStarts[word] {
			start = c
		}
		if rank := slices.IndexFunc(times.SpanEnds, func(words []string) bool { return slices.Contains(words, word) }); rank >= 0 && rank < endRank {
			end, endRank = c, rank
		}
	}
	if start == nil || end == nil {
		return nil
	}
	// A report's period_end is its last day, and no row of it is still open.
	if end.Class() == catalog.Date && !mayBeOpen(end) && a.isNamedPeriodic() {
		return nil
	}
	return &span{semantic.Active{From: start.Name, To: end.Name}, a.one.Has(tables.Terms) || a.versions != nil}
}

// boundWord returns the one word that says which time a column is, or "".
func (a *anchor) boundWord(c *catalog.Column) string {
	if !a.usableTime(a.table, c) {
		return ""
	}
	p := names.TimePhrase(a.withoutPrefix(c.Name)).Without(names.Times().Generic, names.Rows().VersionPrefixes)
	if len(p) > 1 {
		p = slices.DeleteFunc(p.Without(names.Rows().Validity), func(word string) bool { return slices.Contains(a.one, word) })
	}
	if len(p) != 1 {
		return ""
	}
	return p[0]
}

// mayBeOpen reports whether some row may not have ended.
func mayBeOpen(end *catalog.Column) bool {
	if p := end.Profile; p != nil {
		return p.Nulls > 0 || p.Distant
	}
	return end.Nullable
}
