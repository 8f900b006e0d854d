package exchange

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// exchangeSecrets changes confidential values at random, and keeps each change that leaves all tables of
// cells as they are. It returns how many values then differ, of how many.
func (w *world) exchangeSecrets() (changed, all int) {
	for _, s := range w.subjects {
		for _, c := range keep(s.columns, func(c *column) bool { return c.secrecy == confidential }) {
			before := each(s.rows, func(r *row) string { return r.get(c.name) })
			w.exchangeColumn(s, c)
			for i, r := range s.rows {
				if r.get(c.name) != before[i] {
					changed++
				}
			}
			all += len(s.rows)
		}
	}
	return changed, all
}

func (w *world) exchangeColumn(s *subject, c *column) {
	var tables []table
	for _, s := range w.subjects {
		tables = append(tables, keep(s.tables(), func(t table) bool {
			return t.amount != nil && t.amount.reads == c || slices.ContainsFunc(t.parts, func(f *field) bool { return f.reads == c })
		})...)
	}
	contents := each(tables, func(t table) []string { return t.contents(w.minPeople) })
	try := func(rows []*row, values []string) {
		before := each(rows, func(r *row) string { return r.get(c.name) })
		set := func(values []string) {
			for i, r := range rows {
				r.values[c.name] = values[i]
			}
		}
		set(values)
		for i, t := range tables {
			if !slices.Equal(t.contents(w.minPeople), contents[i]) {
				set(before)
				return
			}
		}
	}
	// Rows that one cell holds are the likeliest to be able to trade their values.
	var neighbours [][]*row
	for _, t := range keep(tables, func(t table) bool { return t.subject == s }) {
		neighbours = append(neighbours, each(t.cells(w.minPeople), func(c cell) []*row { return c.rows })...)
		neighbours = append(neighbours, groupBy(s.rows, keep(t.fields(), func(f *field) bool { return f.reads != c }))...)
	}
	for range min(80, 8*len(neighbours)) {
		rows := some(w.dice, pick(w.dice, 1, 2, 2, 2, 4, len(s.rows)), pick(w.dice, neighbours...))
		try(rows, w.otherValues(c, each(rows, func(r *row) string { return r.get(c.name) })))
	}
}

// otherValues returns new values, or the same in another order, or amounts with the same sum.
func (w *world) otherValues(c *column, values []string) []string {
	switch {
	case len(values) == 1 || w.chance(20):
		return each(values, func(string) string { return pick(w.dice, pick(w.dice, c.values...), pick(w.dice, c.values...), null) })
	case !c.isAmount || w.chance(30):
		return some(w.dice, len(values), values)
	}
	for i := 1; i < len(values); i++ {
		if a, b := values[i-1], values[i]; a != null && b != null {
			moved := pick(w.dice, number(a), number(pick(w.dice, c.values...)), 1)
			values[i-1], values[i] = fmt.Sprint(number(a)-moved), fmt.Sprint(number(b)+moved)
		}
	}
	return values
}

// respelling returns a function that gives pii and blocked values new spellings, of other lengths and
// in another order. It keeps NULLs, equality, and what the definitions test: all of an address from
// its + or @, and the side of 1980 on which a birth date lies.
func (w *world) respelling() func(*column, string) string {
	spellings := map[string]string{null: null}
	return func(c *column, value string) string {
		if c.secrecy != pii && c.secrecy != blocked {
			return value
		}
		head, tail := strings.ToLower(value), ""
		if at := strings.IndexAny(head, "+@"); at >= 0 {
			head, tail = head[:at], head[at:]
		}
		switch n := len(spellings); {
		case spellings[head] != "":
		case c.sqlType == "date" && value < "1980":
			spellings[head] = time.Date(1940+w.IntN(20), 1, n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		case c.sqlType == "date":
			spellings[head] = time.Date(1981+w.IntN(20), 1, n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		default:
			spellings[head] = fmt.Sprintf("%s%c%d", strings.Repeat("z", w.IntN(4)), 'a'+w.IntN(25), n)
		}
		if value != strings.ToLower(value) {
			return strings.ToUpper(spellings[head] + tail)
		}
		return spellings[head] + tail
	}
}
