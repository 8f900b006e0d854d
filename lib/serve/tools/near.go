package tools

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"sb/lib/cli/text"
	"sb/lib/model/semantic"
	"sb/lib/query"
	"sb/lib/query/scalar"
)

// The limits on looking for the values that a filter may have meant.
const (
	nearBudget  = 2 * time.Second
	nearRows    = 100_000
	nearKnown   = 1000
	nearChecked = 10 // values of one filter
	nearShown   = 6
)

// nearValues finds real values like each filter value that matches no row. One
// slip in a list, or in ne, still gives rows, so those are looked at always.
func (c *call) nearValues(compiled *query.Compiled, nothing bool) map[string][]json.RawMessage {
	ctx, cancel := context.WithTimeout(c.ctx, nearBudget)
	defer cancel()
	near := map[string][]json.RawMessage{}
	for _, s := range compiled.Suspects() {
		masksSlip := s.Def.Op == semantic.Ne || s.Def.Op == semantic.NotIn || len(s.Def.Values) > 1
		if !nothing && (!s.Textual() || !masksSlip) || ctx.Err() != nil {
			continue
		}
		for _, v := range c.meant(ctx, s, nothing) {
			if !s.Textual() || !looksPersonal(v) {
				near[s.Ref.String()] = append(near[s.Ref.String()], scalar.AppendJSON(nil, s.Column.Class(), &v, time.UTC))
			}
		}
	}
	return near
}

// meant returns what the unmatched values of one filter may have meant.
func (c *call) meant(ctx context.Context, s query.Suspect, nothing bool) []string {
	var known, meant []string
	if s.Textual() {
		known = cached(ctx, c, s.Distinct(nearKnown, nearRows), firstColumn)
	}
	unknown := slices.DeleteFunc(slices.Clone(s.Def.Values), func(v string) bool { return slices.Contains(known, v) })
	for _, v := range unknown[:min(len(unknown), nearChecked)] {
		if !c.unmatched(ctx, s, v, known, nothing) {
			continue
		}
		for _, candidate := range c.candidates(ctx, s, v, known, nothing) {
			if !slices.Contains(meant, candidate) && len(meant) < 2*nearShown {
				meant = append(meant, candidate)
			}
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
