package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"time"

	"sb/lib/cli/text"
	"sb/lib/query"
	"sb/lib/query/scalar"
	"sb/lib/serve/envelope"
)

// The limits on looking for the values that a filter may have meant.
const (
	nearBudget  = 2 * time.Second
	nearRows    = 100_000
	nearKnown   = 1000
	nearChecked = 10 // values of one filter
	nearShown   = 6
	nearBytes   = 3000 // of all that are shown
)

// nearValues finds real values like each value in the call that matches no row, and those that
// would match too in another letter case. It reports whether any are of the first kind.
func (c *call) nearValues(compiled *query.Compiled, nothing bool) (near map[string][]json.RawMessage, unmatched bool) {
	ctx, cancel := context.WithTimeout(c.ctx, nearBudget)
	defer cancel()
	near = map[string][]json.RawMessage{}
	for _, s := range compiled.Suspects() {
		if !nothing && !s.Textual() || ctx.Err() != nil {
			continue
		}
		var known, meant []string
		if s.Textual() {
			known = cached(ctx, c, s.Distinct(nearKnown, nearRows), firstColumn)
		}
		if nothing || !s.Decides {
			meant = c.meant(ctx, s, known, nothing)
		}
		unmatched = unmatched || meant != nil
		for _, v := range append(meant, s.OtherCases(known)...) {
			ref, encoded := s.Ref.String(), scalar.AppendJSON(nil, s.Column.Class(), &v, time.UTC)
			listed := slices.ContainsFunc(near[ref], func(other json.RawMessage) bool { return bytes.Equal(other, encoded) })
			if !listed && len(near[ref]) < 2*nearShown && len(envelope.Marshal(near)) < nearBytes && c.mayVolunteer(s.Column, v) {
				near[ref] = append(near[ref], encoded)
			}
		}
	}
	return near, unmatched
}

// meant returns what the unmatched values of one test may have meant.
func (c *call) meant(ctx context.Context, s query.Suspect, known []string, nothing bool) (meant []string) {
	unknown := slices.DeleteFunc(slices.Clone(s.Values), func(v string) bool { return s.Matches(known, v) })
	for _, v := range unknown[:min(len(unknown), nearChecked)] {
		if c.unmatched(ctx, s, v, known, nothing) {
			meant = append(meant, c.candidates(ctx, s, v, known, nothing)...)
		}
	}
	return meant
}

// unmatched reports whether no row has the value. Finding out can take a scan
// of the table, which an answer that has rows does not wait for again and again.
func (c *call) unmatched(ctx context.Context, s query.Suspect, value string, known []string, nothing bool) bool {
	if nothing {
		rows, _ := c.peek(ctx, s.Exists(value)) // if in doubt, it is the likely cause
		return len(rows) == 0
	}
	if len(known) >= nearKnown && len(text.Nearest(value, known, 1)) == 0 {
		return false
	}
	return cached(ctx, c, s.Exists(value), func(rows [][]*string) bool { return len(rows) == 0 })
}

func (c *call) candidates(ctx context.Context, s query.Suspect, value string, known []string, nothing bool) []string {
	if !s.Textual() {
		rows, _ := c.peek(ctx, s.Neighbours(value, nearShown)) // without them the answer still stands
		return firstColumn(rows)
	}
	if nothing && (len(known) >= nearKnown || len(text.Nearest(value, known, 1)) == 0) {
		rows, _ := c.peek(ctx, s.Neighbours(value, nearKnown)) // likewise
		known = slices.Compact(slices.Sorted(slices.Values(slices.Concat(known, firstColumn(rows)))))
	}
	if near := text.Nearest(value, known, nearShown); len(near) > 0 {
		return near
	}
	return text.Closest(value, known, nearShown)
}

func firstColumn(rows [][]*string) []string {
	var values []string
	for _, row := range rows {
		if row[0] != nil {
			values = append(values, *row[0])
		}
	}
	return values
}
