package query

import (
	"slices"
	"strconv"
	"strings"

	"sb/lib/model/semantic"
)

// A sweep computes a sliding window in one pass. Rows are first aggregated
// into cells, a day or an hour long. Then a marker for the end of each bucket
// is sorted in among the cells, and a window function adds up those before it.
type sweep struct {
	*reader
	groups []string
}

// sweep defines the scan's cells under a name, and writes its result, whose one
// measure is the given column.
func (r *reader) sweep(name, column string) *selection {
	s := sweep{reader: r}
	for _, k := range r.keys[1:] {
		s.groups = append(s.groups, k.name)
	}
	r.keys[0].name = "cell"

	w := r.scan.window
	frame := "UNBOUNDED"
	var cells *selection
	var combine []string
	if r.metric.agg() == semantic.CountDistinct {
		cells, combine = s.distinctCells(), []string{"sum"}
	} else {
		if cells, combine = s.cells(); w.kind != semantic.Running {
			frame = r.windowLength(w).sql()
		}
	}

	sums := &selection{columns: append([]string{"time_bucket"}, s.groups...)}
	sums.from = []string{s.timeline(s.statement.define(name, cells), len(combine)) + " AS timeline"}
	sums.add("sum(row_count) OVER w", "row_count")
	for i, f := range combine {
		combine[i] = f + "(" + partName(i) + ") OVER w"
	}
	sums.add(fromPartials(combine), column)
	partition := s.groups
	if w.since != "" {
		partition = append(slices.Clip(partition), "era")
	}
	sums.window = "w AS (" + partitionBy(partition) + "ORDER BY cell RANGE BETWEEN " + frame + " PRECEDING AND interval '1 second' PRECEDING)"
	return &selection{
		columns: slices.Concat([]string{"time_bucket"}, s.groups, []string{column}),
		from:    []string{nested(sums) + " AS sums"},
		where:   []string{"time_bucket IS NOT NULL", "row_count > 0"},
	}
}

func partName(i int) string { return "part_" + strconv.Itoa(i+1) }

func partitionBy(columns []string) string {
	if len(columns) == 0 {
		return ""
	}
	return "PARTITION BY " + strings.Join(columns, ", ") + " "
}

// cells aggregates the rows of each cell, and returns how to combine the parts.
func (s sweep) cells() (*selection, []string) {
	partials := s.partials(s.metric)
	q := s.rows()
	q.add("count(*)", "row_count")
	var combine []string
	for i, p := range partials {
		q.add(p.sql, partName(i))
		combine = append(combine, p.combine)
	}
	return q, combine
}

// distinctCells turns a distinct count into a running sum. A value counts +1
// from each cell that it is seen in, and -1 from when it is next seen or falls
// out of the window, whichever is sooner.
func (s sweep) distinctCells() *selection {
	w, value := s.scan.window, s.measure(s.metric)
	seen := s.rows()
	seen.group(value, "value")
	seen.groupBy = append(seen.groupBy[1:], seen.groupBy[0]) // in the order that is needed next, so that one sort serves both
	by := append(slices.Clip(s.groups), "value")
	stays := &selection{from: []string{nested(seen) + " AS seen"}, columns: slices.Clone(by)}
	changes := &selection{}
	for _, g := range s.groups {
		changes.group(g, g)
	}

	if w.kind == semantic.Running { // nothing falls out, so only the first sighting counts
		if stays.groupBy = by; w.since != "" {
			stays.groupBy = append(stays.groupBy, s.era(w, "cell"))
		}
		stays.add("min(cell)", "cell")
		changes.from = []string{nested(stays) + " AS first_seen"}
		changes.group("cell", "cell")
		changes.add("count(*)", "row_count")
		changes.add("count(value)", partName(0))
		return changes
	}

	stays.add("cell", "since")
	stays.add("least(lead(cell) OVER ("+partitionBy(by)+"ORDER BY cell), "+lastEndToHold(s.windowLength(w))+")", "until")
	alike := &selection{from: []string{nested(stays) + " AS stays"}}
	for _, column := range append(slices.Clip(s.groups), "since", "until") {
		alike.group(column, column)
	}
	alike.add("count(*)", "stays")
	alike.add("count(value)", "counted")
	changes.from = []string{nested(alike) + " AS alike", "CROSS JOIN LATERAL (VALUES (since, 1), (until, -1)) AS change (cell, sign)"}
	changes.group("cell", "cell")
	changes.add("sum(sign * stays)", "row_count")
	changes.add("sum(sign * counted)", partName(0))
	return changes
}

// lastEndToHold writes the latest end of a window that still holds a cell.
func lastEndToHold(window span) string {
	end := "cell + " + window.sql()
	if window.months == 0 {
		return end
	}
	// A month before each of 28 to 31 March is 28 February.
	return "greatest(" + end + ", cell + interval '1 day' + " + window.sql() + " - interval '1 day')"
}

// timeline lists the cells, and a marker at the end of each bucket of each group.
func (s sweep) timeline(cells string, parts int) string {
	w := s.scan.window
	end := s.windowEnd(w, "time_bucket")
	values := &selection{from: []string{cells}, columns: []string{"NULL::timestamp AS time_bucket", "cell"}}
	markers := &selection{from: []string{"periods"}, columns: []string{"time_bucket", end}}
	if s.groups != nil {
		groups := &selection{distinct: "DISTINCT ", columns: s.groups, from: []string{cells}}
		markers.from = append(markers.from, "CROSS JOIN "+nested(groups)+" AS all_groups")
	}
	if w.since != "" {
		values.add(s.era(w, "cell"), "era")
		markers.columns = append(markers.columns, s.era(w, "("+end+" - "+length(1, s.calendar.cell(w)).sql()+")"))
	}
	values.columns = append(append(values.columns, s.groups...), "row_count")
	markers.columns = append(append(markers.columns, s.groups...), "NULL")
	for i := range parts {
		values.columns, markers.columns = append(values.columns, partName(i)), append(markers.columns, "NULL")
	}
	return nested(values, markers)
}
