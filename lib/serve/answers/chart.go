package answers

import (
	"slices"
	"strings"

	"sb/lib/query"
)

// A chart says how to draw an answer. It names columns by their places.
type chart struct {
	Kind chartKind `json:"kind"`
	// Figures are those that can be drawn, one at a time, beginning with the first.
	Figures []int `json:"figures"`
	// Labels name each bar or each line.
	Labels []int `json:"labels"`
	// Time is the axis of a line.
	Time int `json:"time"`
}

type chartKind string

const (
	tiles chartKind = "tiles" // the figures of one row, in large type
	bars  chartKind = "bars"
	line  chartKind = "line"
)

// chooseChart returns the chart that fits an answer, or nil.
func chooseChart(s *query.Sheet) *chart {
	places := func(keep func(query.SheetColumn) bool) []int {
		found := []int{}
		for i, c := range s.Columns {
			if keep(c) {
				found = append(found, i)
			}
		}
		return found
	}
	ranked := places(func(c query.SheetColumn) bool { return c.Role == query.Figure && c.Sorted != "" })
	figures := slices.Concat(ranked, places(func(c query.SheetColumn) bool { return c.Role == query.Figure && c.Sorted == "" }))
	groups := places(func(c query.SheetColumn) bool { return c.IsGroup })
	times := places(func(c query.SheetColumn) bool { return c.IsGroup && c.Role == query.Moment })
	switch {
	case len(figures) == 0 || len(s.Rows) == 0:
		return nil
	case len(s.Rows) == 1 && (len(groups) > 0 || len(figures) == len(s.Columns)):
		return &chart{Kind: tiles, Figures: figures, Labels: groups}
	case len(s.Rows) == 1, len(groups) == 0 && len(ranked) == 0: // a plain list of rows compares nothing
		return nil
	case len(groups) == 0:
		groups = places(func(c query.SheetColumn) bool { return c.Role != query.Figure })
	case len(times) > 0 && (len(ranked) == 0 || !s.Limited): // the ten best days are no line
		axis := times[0]
		if s.Columns[axis].Grain == "" {
			axis = times[len(times)-1] // as in a cohort's month, and then the month of activity
		}
		series := slices.DeleteFunc(slices.Clone(groups), func(i int) bool { return i == axis })
		if distinct(s, series) < len(s.Rows) && distinct(s, []int{axis}) > 1 {
			return &chart{Kind: line, Figures: figures, Labels: withoutSpareIDs(s, series), Time: axis}
		}
	}
	if len(groups) == 0 {
		return nil
	}
	return &chart{Kind: bars, Figures: figures, Labels: withoutSpareIDs(s, groups)}
}

// withoutSpareIDs leaves out the ids, if the other labels tell as many rows apart without them.
func withoutSpareIDs(s *query.Sheet, labels []int) []int {
	named := slices.DeleteFunc(slices.Clone(labels), func(i int) bool { return s.Columns[i].Role == query.Identifier })
	if len(named) > 0 && distinct(s, named) == distinct(s, labels) {
		return named
	}
	return labels
}

// distinct counts the different values that some columns have together.
func distinct(s *query.Sheet, columns []int) int {
	seen := map[string]bool{}
	for _, row := range s.Rows {
		var key strings.Builder
		for _, i := range columns {
			key.Write(row[i])
			key.WriteByte(',')
		}
		seen[key.String()] = true
	}
	return len(seen)
}
