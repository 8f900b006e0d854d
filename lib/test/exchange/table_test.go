package exchange

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A table says how the cells of one table are made.
type table struct {
	*subject
	// splits keep pools apart, and parts are pooled.
	splits, parts []*field
	// amount is nil in a table that only counts.
	amount *field
}

// tables returns all that an agent may read of a subject's confidential columns.
func (s *subject) tables() []table {
	tables := each(s.labels, s.labelTable)
	if slices.ContainsFunc(s.breakdown, isConfidential) {
		tables = append(tables, table{subject: s, parts: s.breakdown})
		return append(tables, each(s.amounts, s.amountTable)...)
	}
	return append(tables, each(keep(s.amounts, isConfidential), s.amountTable)...)
}

func (s *subject) labelTable(label *field) table {
	if slices.Contains(s.breakdown, label) {
		return table{subject: s, parts: s.breakdown}
	}
	return table{subject: s, parts: append(slices.Clone(s.breakdown), label)}
}

func (s *subject) amountTable(amount *field) table {
	t := table{subject: s, amount: amount, parts: keep(s.breakdown, func(f *field) bool { return f != s.split })}
	if s.split != nil {
		t.splits = []*field{s.split}
	}
	return t
}

func (t table) fields() []*field { return slices.Concat(t.splits, t.parts) }

// A cell is the rows of one combination of splits and parts, or those of a pool.
type cell struct {
	rows             []*row
	pooled, withheld bool
	// tookIn is the large cell that had to join a pool, or nil.
	tookIn []*row
}

// cells builds the table.
func (t table) cells(minPeople int) (cells []cell) {
	for _, rows := range groupBy(t.included(), t.splits) {
		var large [][]*row
		pool := cell{pooled: true}
		for _, rows := range groupBy(rows, t.parts) {
			if t.headcount(rows) >= minPeople {
				large = append(large, rows)
			} else {
				pool.rows = append(pool.rows, rows...)
			}
		}
		// The cells are in the order of their values, which settles ties.
		slices.SortStableFunc(large, func(a, b []*row) int { return cmp.Compare(len(t.counting(a)), len(t.counting(b))) })
		for pool.rows != nil && t.headcount(pool.rows) < minPeople && len(large) > 0 {
			pool.rows, pool.tookIn, large = append(pool.rows, large[0]...), large[0], large[1:]
		}
		for _, rows := range large {
			cells = append(cells, cell{rows: rows})
		}
		if pool.withheld = t.headcount(pool.rows) < minPeople; pool.rows != nil {
			cells = append(cells, pool)
		}
	}
	return cells
}

// groupBy returns the rows of each combination of values, in the order of those.
func groupBy(rows []*row, fields []*field) (groups [][]*row) {
	places := map[string]int{}
	for _, r := range rows {
		key := strings.Join(valuesOf(r, fields), "|")
		if _, seen := places[key]; !seen {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], r)
	}
	slices.SortFunc(groups, func(a, b []*row) int {
		return slices.CompareFunc(valuesOf(a[0], fields), valuesOf(b[0], fields), compareValues)
	})
	return groups
}

func valuesOf(r *row, fields []*field) []string {
	return each(fields, func(f *field) string { return f.of(r) })
}

// counting returns the rows whose person is known, and whose amount is neither NULL nor zero.
func (t table) counting(rows []*row) []*row {
	return keep(rows, func(r *row) bool {
		isUnknown := func(person func(*row) *row) bool { return person(r) == nil }
		return !slices.ContainsFunc(t.people, isUnknown) && (t.amount == nil || number(t.amount.of(r)) != 0)
	})
}

// headcount returns on how many people some rows rest, by the way that finds the fewest.
func (t table) headcount(rows []*row) int {
	rows = t.counting(rows)
	return slices.Min(each(t.people, func(person func(*row) *row) int { return countPeople(rows, person) }))
}

func countPeople(rows []*row, person func(*row) *row) int {
	seen := map[*row]bool{}
	for _, r := range rows {
		seen[person(r)] = true
	}
	delete(seen, nil)
	return len(seen)
}

func countAndSum(rows []*row, amount *field) (count, sum float64) {
	for _, r := range rows {
		if value := amount.of(r); value != null {
			count, sum = count+1, sum+number(value)
		}
	}
	return count, sum
}

// contents returns all that the table tells.
func (t table) contents(minPeople int) []string {
	lines := each(t.cells(minPeople), func(c cell) string {
		line := fmt.Sprint(valuesOf(c.rows[0], t.splits))
		if !c.pooled {
			line += fmt.Sprint(valuesOf(c.rows[0], t.parts))
		}
		switch {
		case c.withheld:
			return line
		case t.amount == nil:
			return fmt.Sprintln(line, len(c.rows), countPeople(c.rows, t.people[0]))
		}
		count, sum := countAndSum(c.rows, t.amount)
		return fmt.Sprintln(line, len(c.rows), count, sum)
	})
	slices.Sort(lines)
	return lines
}
