package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"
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

// addNearValues finds real values like each value that matches no row, in the call or in the
// definitions behind it, and those that would match too in another letter case.
func (c *call) addNearValues(p *prepared, out *query.Outcome) {
	nothing := len(out.Rows) == 0 || p.Empty(out.Rows)
	if !nothing && p.declaredSuspects == nil && !slices.ContainsFunc(p.suspects, query.Suspect.Textual) {
		return
	}
	ctx, cancel := context.WithTimeout(c.ctx, nearBudget)
	defer cancel()
	out.NearValues = map[string][]json.RawMessage{}
	for _, s := range p.suspects {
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
		out.Unmatched = c.showNear(out.NearValues, s, meant) || out.Unmatched
		out.OtherCase = c.showNear(out.NearValues, s, s.OtherCases(known)) || out.OtherCase
	}
	for s, meant := range c.misspelt(p.declaredSuspects) {
		if c.showNear(out.NearValues, s, meant) {
			out.Misspelt = append(out.Misspelt, s.Comparison)
		}
	}
}

// showNear adds values of a suspect, as far as there is room. It reports whether any is there now.
func (c *call) showNear(near map[string][]json.RawMessage, s query.Suspect, values []string) (shown bool) {
	for _, v := range values {
		ref, encoded := s.Ref.String(), scalar.AppendJSON(nil, s.Subject.Type().Class, &v, time.UTC)
		if slices.ContainsFunc(near[ref], func(other json.RawMessage) bool { return bytes.Equal(other, encoded) }) {
			shown = true
		} else if len(near[ref]) < 2*nearShown && len(envelope.Marshal(near)) < nearBytes && c.mayVolunteer(s.Column, v) {
			near[ref], shown = append(near[ref], encoded), true
		}
	}
	return shown
}

// misspelt yields each comparison in the call's definitions that has a value which is not found in
// the data, with the real values like it. One that is like none may only be yet to occur.
func (c *call) misspelt(suspects []query.Suspect) iter.Seq2[query.Suspect, []string] {
	return func(yield func(query.Suspect, []string) bool) {
		ctx, cancel := context.WithTimeout(c.ctx, nearBudget)
		defer cancel()
		for _, s := range suspects {
			var meant []string
			// The call itself has just run, so a peek that fails is too slow, and would hold up each later call.
			known := cachedOrRetried(ctx, c, s.Distinct(nearKnown, nearRows), keepValues, firstColumn)
			unknown := s.Unmatched(known)
			for _, v := range unknown[:min(len(unknown), nearChecked)] {
				// To miss a value takes a scan of the whole table, so a search that runs out of time counts as a miss.
				near := s.Meant(v, known, nearShown)
				if len(near) > 0 && !cachedOrRetried(ctx, c, s.Exists(v), keepValues, hasRows) && ctx.Err() == nil {
					meant = append(meant, near...)
				}
			}
			if meant != nil && !yield(s, meant) {
				return
			}
		}
	}
}

// meant returns what the unmatched values of one test may have meant.
func (c *call) meant(ctx context.Context, s query.Suspect, known []string, nothing bool) (meant []string) {
	unknown := s.Unmatched(known)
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

func hasRows(rows [][]*string) bool { return len(rows) > 0 }

func firstColumn(rows [][]*string) []string {
	var values []string
	for _, row := range rows {
		if row[0] != nil {
			values = append(values, *row[0])
		}
	}
	return values
}
