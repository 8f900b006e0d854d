package exchange

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/test/sbtest"
)

// A subject is an entity that has confidential columns.
type subject struct {
	*relation
	breakdown []*field
	// labels and amounts are its own. The last of the amounts is open.
	labels, amounts []*field
	// split is nil, or that of all its amounts.
	split *field
	// time is its time column. It is nil unless the breakdown has its periods.
	time *field
	// people holds each way from a row to its person, who may be nil.
	people []func(*row) *row
	// includes is the entity's own condition.
	includes func(*row) bool
}

func (s *subject) included() []*row { return keep(s.rows, s.includes) }

// A field is a value of each row of a subject.
type field struct {
	// text is how a call writes it.
	text string
	of   func(*row) string
	// reads is the confidential column that it is made from, or nil.
	reads *column
	// settles lists the fields that have one value wherever this one has.
	settles []*field
	// isComputed is set if only its own entity has it.
	isComputed bool
	// isBare is set if it is written without quotes, as numbers are.
	isBare bool
	// months is the length of the period, if its values are the first days of periods.
	months int
}

func (f *field) isColumn() bool { return !strings.ContainsAny(f.text, " (") }

func isConfidential(f *field) bool { return f.reads != nil }

func stored(r *relation, name string) *field {
	f := &field{text: r.entity + "." + name, of: func(row *row) string { return row.get(name) }}
	if c := r.column(name); c.secrecy == confidential {
		f.reads = c
	}
	return f
}

// derived returns a field that is computed from another, and NULL where that is.
func derived(text string, from *field, compute func(string) string) *field {
	return &field{text: text, reads: from.reads, isComputed: true, of: func(r *row) string {
		if value := from.of(r); value != null {
			return compute(value)
		}
		return null
	}}
}

// through returns a parent's field as its children see it.
func through(parent func(*row) *row, f *field) *field {
	far := *f
	far.of = func(r *row) string { return f.of(parent(r)) }
	far.settles = each(f.settles, func(g *field) *field { return through(parent, g) })
	return &far
}

func parentCalled(name string) func(*row) *row { return func(r *row) *row { return r.parent(name) } }

// departmentKey is a key that leads to open columns.
func (w *world) departmentKey(r *relation) *field {
	key := stored(r, "department_id")
	key.isBare = true
	for _, name := range []string{"name", "region"} {
		key.settles = append(key.settles, through(parentCalled("department"), stored(w.departments, name)))
	}
	return key
}

var monthsIn = map[string]int{"month": 1, "quarter": 3, "year": 12}

// period returns the first day of the period that holds a time, in the calendar's zone.
func (w *world) period(grain string, t *field) *field {
	f := derived(fmt.Sprintf("date_trunc('%s', %s)", grain, t.text), t, func(value string) string {
		if instant, err := time.Parse(time.RFC3339, value); err == nil {
			value = instant.In(w.zone).Format(time.DateOnly)
		}
		return firstDay(value, monthsIn[grain])
	})
	f.months = monthsIn[grain]
	year := derived("extract(year from "+t.text+")", f, func(day string) string { return day[:4] })
	year.isBare, f.settles = true, []*field{year}
	if grain != "year" {
		f.settles = append(f.settles, w.period("year", t))
	}
	return f
}

func firstDay(day string, months int) string {
	return addMonths(day[:8]+"01", -(int(number(day[5:7]))-1)%months)
}

func addMonths(day string, n int) string {
	return sbtest.Must(time.Parse(time.DateOnly, day)).AddDate(0, n, 0).Format(time.DateOnly)
}

func band(text string, f *field, isLow func(string) bool) *field {
	return derived(text, f, func(value string) string { return map[bool]string{true: "low", false: "high"}[isLow(value)] })
}

// addSubjects settles what is confidential, and draws the breakdowns. The computed columns are as definitions writes them.
func (w *world) addSubjects() {
	e, v, c := w.employees, w.visits, w.charges
	isEmployee := func(r *row) bool { return !w.hidesTesters || !strings.Contains(r.get("email"), "+test@") }
	employee := &subject{relation: e, includes: isEmployee, people: []func(*row) *row{func(r *row) *row { return r }}}
	gender, level := stored(e, "gender"), stored(e, "level")
	employee.labels = []*field{gender, stored(e, "faith"), band("employee.pay_band", stored(e, "salary"), func(n string) bool { return number(n) < 40 })}
	w.addSubject(employee, []string{"salary", "bonus", "points"}, stored(e, "hired_on"),
		level, w.departmentKey(e), pick(w.dice, w.departmentKey(e).settles...), gender, pick(w.dice, employee.labels[1:]...),
		band("employee.tier", stored(e, "points"), func(n string) bool { return number(n) < 2 }),
		band("employee.birth_band", stored(e, "birth_date"), func(day string) bool { return day < "1980" }),
		derived("employee.domain", stored(e, "email"), func(email string) string { return email[strings.Index(email, "@")+1:] }),
		derived("upper(employee.currency)", stored(e, "currency"), strings.ToUpper))
	if w.byLevel {
		employee.breakdown, employee.time = []*field{level}, nil
	}

	visit := &subject{relation: v, labels: []*field{stored(v, "diagnosis")}, people: each(w.roles(), parentCalled)}
	parts := []*field{stored(v, "kind"), w.departmentKey(v), visit.labels[0]}
	if w.link != byName {
		visitor := func(r *row) *row {
			if person := r.parent("employee"); person != nil && isEmployee(person) {
				return person
			}
			return nil
		}
		parts = append(parts, through(visitor, level), through(visitor, gender))
	}
	w.addSubject(visit, []string{"cost", "fee"}, stored(v, "visited_at"), parts...)

	charge, up := &subject{relation: c, labels: []*field{stored(c, "treatment")}}, parentCalled("visit")
	charge.people = each(visit.people, func(person func(*row) *row) func(*row) *row { return func(r *row) *row { return person(up(r)) } })
	parts = each(parts, func(f *field) *field { return through(up, f) })
	w.addSubject(charge, []string{"debt", "tax"}, through(up, stored(v, "visited_at")), append(parts, stored(c, "channel"), charge.labels[0])...)
}

func (w *world) addSubject(s *subject, amounts []string, time *field, parts ...*field) {
	if s.includes == nil {
		s.includes = func(*row) bool { return true }
	}
	s.amounts = each(amounts, func(name string) *field { return stored(s.relation, name) })
	currency, period := stored(s.relation, "currency"), w.period(pick(w.dice, "month", "quarter", "year"), time)
	if w.chance(30) {
		s.split = currency
	}
	s.breakdown = some(w.dice, pick(w.dice, 0, 1, 1, 1, 2, 2, 3), append(parts, currency, period))
	if w.chance(15) && !slices.Contains(s.breakdown, period) {
		s.breakdown = append(s.breakdown, period)
	}
	if slices.Contains(s.breakdown, period) {
		s.time = time
	}
	w.subjects = append(w.subjects, s)
}

// compareValues sorts NULL last.
func compareValues(a, b string) int {
	return cmp.Or(compareBools(a == null, b == null), cmp.Compare(a, b))
}

func compareBools(a, b bool) int {
	return map[[2]bool]int{{false, true}: -1, {true, false}: 1}[[2]bool{a, b}]
}
