package exchange

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// other is what the pool's row shows for a part.
const other = "(other)"

// An answer is the rows that a question should get, and whether cells may hide some of what it asks for.
type answer struct {
	lines      []*line
	incomplete bool
	// isCut is set if the limit left some rows out, and isMatched if any cell passed the conditions.
	isCut, isMatched bool
}

type line struct {
	keys, values []string
}

func (l *line) isPool() bool { return slices.Contains(l.keys, other) }

// A reading is one measure, with the cells that it is read from. To an open one, each row is a cell.
type reading struct {
	measure
	// table is nil if it is open.
	table *table
	cells []cell
}

// pools reports whether a field is made from a part, so that the pool has no value of it.
func (r reading) pools(f *field) bool { return r.table != nil && !slices.Contains(r.table.splits, f) }

// conditions returns where, time_range and that of a second entity.
func (q *question) conditions() []condition {
	all := slices.Clone(q.where)
	for _, c := range []*condition{q.during, q.seniors} {
		if c != nil {
			all = append(all, *c)
		}
	}
	return all
}

// fieldsOf returns all that a measure is grouped or filtered by.
func (q *question) fieldsOf(m measure) []*field {
	fields := slices.Concat(q.keys(), each(q.conditions(), func(c condition) *field { return c.field }))
	if m.filter != nil {
		fields = append(fields, m.filter.field)
	}
	return fields
}

// tableOf returns the table from which a measure is read, or nil if it is open.
func (q *question) tableOf(m measure) *table {
	secrets := keep(q.fieldsOf(m), isConfidential)
	if m.amount != nil {
		if len(secrets) == 0 && !isConfidential(m.amount) {
			return nil
		}
		return new(q.amountTable(m.amount))
	}
	// Rows are counted in the cells of the first amount beside them.
	for _, beside := range keep(q.measures, func(m measure) bool { return m.amount != nil }) {
		if t := q.tableOf(beside); t != nil && (len(secrets) > 0 || slices.ContainsFunc(q.keys(), reading{table: t}.pools)) {
			return t
		}
	}
	for _, f := range secrets {
		if !slices.Contains(q.breakdown, f) {
			return new(q.labelTable(f))
		}
	}
	if len(secrets) == 0 {
		return nil
	}
	return &table{subject: q.subject, parts: q.breakdown}
}

func (q *question) answer(minPeople int) answer {
	var a answer
	var readings []reading
	for _, m := range q.measures {
		r := reading{measure: m, table: q.tableOf(m)}
		if r.table == nil {
			r.cells = each(q.included(), func(one *row) cell { return cell{rows: []*row{one}} })
		} else {
			r.cells = r.table.cells(minPeople)
			isDivided := slices.ContainsFunc(q.fieldsOf(m), r.pools)
			a.incomplete = a.incomplete || r.cells == nil || slices.ContainsFunc(r.cells, func(c cell) bool { return c.withheld || c.pooled && isDivided })
		}
		r.cells = keep(r.cells, func(c cell) bool { return !c.withheld && r.passes(c, q.conditions()...) })
		readings, a.isMatched = append(readings, r), a.isMatched || len(r.cells) > 0
	}
	a.lines = q.lines(readings)
	for _, l := range a.lines {
		for _, r := range readings {
			l.values = append(l.values, q.valueOf(r, l, a.incomplete))
		}
	}
	a.lines, a.isCut = q.finish(a.lines), q.largest > 0 && len(a.lines) > q.largest
	return a
}

// passes reports whether a cell meets some conditions. One on a part leaves the pool out.
func (r reading) passes(c cell, conditions ...condition) bool {
	return !slices.ContainsFunc(conditions, func(test condition) bool { return c.pooled && r.pools(test.field) || !test.passes(c.rows[0]) })
}

func (q *question) keysOf(r reading, c cell) []string {
	return each(q.keys(), func(f *field) string {
		if c.pooled && r.pools(f) {
			return other
		}
		return f.of(c.rows[0])
	})
}

// lines returns one for each group in which some measure has a cell, in order.
func (q *question) lines(readings []reading) (lines []*line) {
	if q.keys() == nil {
		return []*line{{}}
	}
	for _, r := range readings {
		for _, c := range r.cells {
			lines = append(lines, &line{keys: q.keysOf(r, c)})
		}
	}
	return sortedOnce(append(lines, q.laterLines(readings, lines)...))
}

// laterLines returns those in which only a window has cells. None is later than the last bucket of the others.
func (q *question) laterLines(readings []reading, own []*line) (lines []*line) {
	last := ""
	for _, l := range own {
		if isDay(l.keys[0]) {
			last = max(last, l.keys[0])
		}
	}
	for _, r := range keep(readings, reading.looksBack) {
		for _, c := range r.cells {
			keys := q.keysOf(r, c)
			for day := keys[0]; isDay(day) && day <= last; day = addMonths(day, monthsIn[q.grain]) {
				if q.covers(r, day, keys[0]) {
					lines = append(lines, &line{keys: append([]string{day}, keys[1:]...)})
				}
			}
		}
	}
	return lines
}

func (r reading) looksBack() bool { return r.window == "prior" || r.window == "running" }

func isDay(bucket string) bool { return bucket != null && bucket != other }

// covers reports whether a window that looks back from one bucket holds another.
func (q *question) covers(r reading, bucket, earlier string) bool {
	return isDay(earlier) && (r.window == "running" && earlier <= bucket || addMonths(earlier, monthsIn[q.grain]) == bucket)
}

func sortedOnce(lines []*line) []*line {
	slices.SortStableFunc(lines, func(a, b *line) int {
		return cmp.Or(compareBools(a.isPool(), b.isPool()), slices.CompareFunc(a.keys, b.keys, compareValues))
	})
	return slices.CompactFunc(lines, func(a, b *line) bool { return slices.Equal(a.keys, b.keys) })
}

func (q *question) valueOf(r reading, l *line, incomplete bool) string {
	kept := len(l.keys)
	if r.window == "total" {
		kept -= len(q.groups)
	}
	if r.looksBack() && !isDay(l.keys[0]) {
		return null
	}
	var rows []*row
	for _, c := range r.cells {
		keys := q.keysOf(r, c)
		if r.looksBack() {
			if !q.covers(r, l.keys[0], keys[0]) {
				continue
			}
			keys[0] = l.keys[0]
		}
		if slices.Equal(keys[:kept], l.keys[:kept]) && (r.filter == nil || r.passes(c, *r.filter)) {
			rows = append(rows, c.rows...)
		}
	}
	switch {
	case r.table == nil && slices.Contains(l.keys[:kept], other), r.table != nil && rows == nil && incomplete:
		return null
	case r.aggregate == rowsOf:
		return strconv.Itoa(len(rows))
	case r.aggregate == peopleOf:
		return strconv.Itoa(countPeople(rows, q.people[0]))
	}
	count, sum := countAndSum(rows, r.amount)
	if r.aggregate == avgOf && count == 0 {
		return null
	}
	return spellNumber(map[aggregate]float64{sumOf: sum, scaledOf: 3 * sum / 8, avgOf: sum / count, countOf: count}[r.aggregate])
}

func spellNumber(n float64) string { return strconv.FormatFloat(n+0, 'g', 11, 64) }

// finish applies having, the order with its limit, or the further stage.
func (q *question) finish(lines []*line) []*line {
	largestFirst := func(a, b *line) int {
		return cmp.Or(compareBools(a.values[0] == null, b.values[0] == null), cmp.Compare(number(b.values[0]), number(a.values[0])))
	}
	switch {
	case q.above != "":
		return keep(lines, func(l *line) bool { return number(l.values[0]) > number(q.above) })
	case q.largest > 0:
		slices.SortStableFunc(lines, largestFirst)
		return lines[:min(q.largest, len(lines))]
	case q.restaged:
		slices.SortStableFunc(lines, largestFirst)
		return sortedOnce(each(lines, func(l *line) *line { return &line{l.keys[len(l.keys)-len(q.groups):][:1], l.values[:1]} }))
	}
	return lines
}

// status returns that of a tool's reply. Only to get_metric is the call's own limit a cut.
func (a answer) status(tool string) string {
	switch {
	case a.incomplete || len(a.lines) == 0 || a.isCut && tool == "get_metric":
		return "partial"
	case !a.isMatched:
		return "empty"
	}
	return "success"
}

func (l *line) String() string { return strings.Join(slices.Concat(l.keys, l.values), "|") }
