package exchange

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/test/sbtest"
)

// A question is a call that cells can answer, made together with its meaning.
type question struct {
	*subject
	measures []measure
	groups   []*field
	where    []condition
	// grain is the name of time_grain, and bucket the field that it makes. During is time_range.
	grain  string
	bucket *field
	during *condition
	// above, unless it is empty, is what the first measure must exceed.
	above string
	// largest is how many rows to keep, by the first measure, or 0 for all.
	largest int
	// restaged is set if a further stage takes the greatest of the first measure by the first group.
	restaged bool
	// seniors is nil, or the condition of the second entity of employees, which the call then names.
	seniors *condition
}

type aggregate string

const (
	sumOf    aggregate = "sum"
	scaledOf aggregate = "scaled"
	avgOf    aggregate = "avg"
	countOf  aggregate = "count"
	rowsOf   aggregate = "rows"
	peopleOf aggregate = "people"
)

type measure struct {
	aggregate
	// text is how a call writes it, with no filter or window.
	text string
	// amount is nil in a count of rows or people.
	amount *field
	// filter may be nil.
	filter *condition
	// window is "total", "prior", "running" or "".
	window string
}

type condition struct {
	*field
	text string
	// filter says the same to get_metric, where it can.
	filter *filter
	holds  func(value string) bool
}

func (c condition) passes(r *row) bool { return c.holds(c.of(r)) }

// readable returns the fields by which a table may be grouped and filtered.
func (t table) readable() []*field {
	fields := t.fields()
	for _, f := range t.fields() {
		fields = append(fields, f.settles...)
	}
	return fields
}

// wholeOf returns the question that reads all of a table.
func (w *world) wholeOf(t table) *question {
	q := &question{subject: t.subject, groups: t.fields()}
	if t.amount != nil {
		q.measures = []measure{w.newMeasure(q, sumOf, t.amount), w.newMeasure(q, countOf, t.amount)}
	} else {
		q.measures = some(w.dice, 1, w.countsOfPeople(q))
	}
	q.measures = append(q.measures, w.newMeasure(q, rowsOf, nil))
	return q
}

func (w *world) newQuestion() *question {
	s := pick(w.dice, w.subjects...)
	t := pick(w.dice, s.tables()...)
	q, readable := &question{subject: s}, t.readable()
	level := slices.IndexFunc(t.parts, func(f *field) bool { return f.text == "employee.level" })
	if s.relation == w.employees && level >= 0 && !slices.ContainsFunc(t.parts, func(f *field) bool { return f.isComputed }) && w.chance(50) {
		q.seniors = &condition{field: t.parts[level], holds: func(level string) bool { return level == "senior" }}
	}
	for _, f := range some(w.dice, pick(w.dice, 0, 1, 1, 2, 3), readable) {
		q.group(f)
	}
	for _, f := range some(w.dice, pick(w.dice, 0, 0, 0, 0, 1, 1, 2), readable) {
		q.where = append(q.where, w.newCondition(s, f))
	}
	if t.amount == nil || !isConfidential(t.amount) {
		if f := pick(w.dice, keep(t.parts, isConfidential)...); q.where == nil && w.chance(30) {
			q.where = append(q.where, w.newCondition(s, f))
		} else {
			q.group(f)
		}
	}
	w.addTime(q)
	w.addMeasures(q, t)
	switch n := w.IntN(9); {
	case q.keys() == nil:
	case n == 0:
		q.above = pick(w.dice, "0.3", "5.3", "60.3")
	case n == 1:
		q.largest = 1 + w.IntN(3)
	case n == 2 && q.groups != nil && s.split == nil:
		q.restaged = true
	}
	return q
}

func (q *question) group(f *field) {
	if !slices.ContainsFunc(q.groups, func(g *field) bool { return g.text == f.text }) {
		q.groups = append(q.groups, f)
	}
}

// keys returns what tells the rows of the answer apart.
func (q *question) keys() []*field {
	if q.bucket != nil {
		return append([]*field{q.bucket}, q.groups...)
	}
	return q.groups
}

func (w *world) addTime(q *question) {
	i := slices.IndexFunc(q.breakdown, func(f *field) bool { return f.months > 0 })
	if i < 0 {
		return
	}
	period := q.breakdown[i]
	if grain := pick(w.dice, "month", "quarter", "year"); monthsIn[grain] >= period.months && w.chance(60) {
		q.grain, q.bucket = grain, derived("time_bucket", period, func(day string) string { return firstDay(day, monthsIn[grain]) })
	}
	if w.chance(25) {
		start := firstDay(pick(w.dice, "2024-01-01", "2024-12-01", "2025-02-01"), period.months)
		end := sbtest.Must(time.Parse(time.DateOnly, start)).AddDate(0, period.months*(1+w.IntN(3)), -1).Format(time.DateOnly)
		q.during = &condition{field: period, text: start + " " + end, holds: func(day string) bool { return day != null && start <= day && day <= end }}
	}
}

func (w *world) addMeasures(q *question, t table) {
	if t.amount == nil {
		q.measures = []measure{w.newMeasure(q, rowsOf, nil)}
		if w.countsOfPeople(q) != nil && w.chance(50) {
			for _, f := range t.parts {
				q.group(f)
			}
			q.measures = some(w.dice, 2, append(q.measures, w.countsOfPeople(q)...))
			return
		}
	} else {
		q.measures = []measure{w.newMeasure(q, pick(w.dice, sumOf, sumOf, avgOf, countOf, scaledOf), t.amount)}
		if w.chance(50) {
			q.measures = append(q.measures, w.newMeasure(q, pick(w.dice, sumOf, avgOf), pick(w.dice, q.amounts...)))
		}
		if w.chance(40) {
			q.measures = append(q.measures, w.newMeasure(q, rowsOf, nil))
		}
		if q.split != nil {
			q.group(q.split)
		}
	}
	q.measures = some(w.dice, 3, slices.CompactFunc(q.measures, func(a, b measure) bool { return a.text == b.text }))
	extra := q.measures[0]
	switch {
	case w.chance(15) && t.readable() != nil:
		extra.filter = new(w.newCondition(q.subject, pick(w.dice, t.readable()...)))
		q.measures = append(q.measures, extra)
	case w.chance(15) && t.splits == nil && q.groups != nil:
		extra.window = "total"
		q.measures = append(q.measures, extra)
	case w.chance(60) && q.grain != "" && q.during == nil:
		extra.window = pick(w.dice, "prior", "running")
		q.measures = append(q.measures, extra)
	}
}

// countsOfPeople returns the ways in which a question may count the people who have visits.
func (w *world) countsOfPeople(q *question) (counts []measure) {
	if q.relation != w.visits || len(q.people) > 1 {
		return nil
	}
	if w.key != compositeKey {
		counts = append(counts, measure{aggregate: peopleOf, text: "count(distinct visit.employee_id)"})
	}
	// To an employee, a department is their own.
	isFar := func(f *field) bool { return !strings.HasPrefix(f.text, "visit.") }
	if w.link == byForeignKey && !w.hidesTesters && q.time == nil && !slices.ContainsFunc(append(q.fieldsOf(measure{}), q.breakdown...), isFar) {
		counts = append(counts, measure{aggregate: peopleOf, text: "count(employee.*)"})
	}
	return counts
}

func (w *world) newMeasure(q *question, a aggregate, amount *field) measure {
	byMetric := q.seniors == nil && (a == scaledOf || w.chance(40))
	if a == scaledOf && (!isConfidential(amount) || !byMetric) {
		a = sumOf
	}
	m := measure{aggregate: a, amount: amount}
	switch {
	case a == rowsOf && byMetric:
		m.text = q.entity + "_rows"
	case a == rowsOf:
		m.text = "count(" + q.entity + pick(w.dice, ".*)", ".id)")
	case byMetric:
		m.text = fmt.Sprintf("%s_%s", a, columnName(amount))
	default:
		m.text = fmt.Sprintf("%s(%s)", a, amount.text)
	}
	return m
}

func (w *world) newCondition(s *subject, f *field) condition {
	values := keep(each(some(w.dice, 2, s.rows), f.of), func(value string) bool { return value != null })
	if len(values) < 2 || w.chance(12) {
		if w.chance(50) {
			return condition{f, f.text + " is null", &filter{Column: f.text, Op: "is_null"}, func(v string) bool { return v == null }}
		}
		return condition{f, f.text + " is not null", &filter{Column: f.text, Op: "not_null"}, func(v string) bool { return v != null }}
	}
	spelled := values
	if !f.isBare {
		spelled = each(values, literal)
	}
	switch n := w.IntN(4); {
	case f.months > 0 && n < 3:
		time := strings.TrimSuffix(f.text[strings.Index(f.text, ", ")+2:], ")")
		return condition{f, time + " >= " + spelled[0], nil, func(v string) bool { return v != null && v >= values[0] }}
	case n == 0:
		return condition{f, f.text + " <> " + spelled[0], nil, func(v string) bool { return v != null && v != values[0] }}
	case n == 1:
		text := fmt.Sprintf("%s in (%s)", f.text, strings.Join(spelled, ", "))
		return condition{f, text, &filter{Column: f.text, Op: "in", Values: values}, func(v string) bool { return slices.Contains(values, v) }}
	}
	return condition{f, f.text + " = " + spelled[0], &filter{Column: f.text, Op: "eq", Value: values[0]}, func(v string) bool { return v == values[0] }}
}

func (m measure) String() string {
	switch {
	case m.filter != nil:
		return fmt.Sprintf("%s filter (where %s)", m.text, m.filter.text)
	case m.window != "":
		return m.window + "(" + m.text + ")"
	}
	return m.text
}

// call writes the question for one of the two tools.
func (q *question) call(d dice) call {
	c := q.callOfOwner(d)
	if q.seniors != nil {
		c.arguments = strings.ReplaceAll(c.arguments, "employee", "senior")
	}
	return c
}

// writtenGroups leaves out a split that comes last, where a sum would add it by itself.
func (q *question) writtenGroups(d dice) []*field {
	last, first := len(q.groups)-1, q.measures[0]
	if last >= 0 && q.groups[last] == q.split && q.where == nil && first.aggregate == sumOf && d.chance(50) {
		return q.groups[:last]
	}
	return q.groups
}

func (q *question) callOfOwner(d dice) call {
	needsQuery := q.restaged || slices.ContainsFunc(q.groups, func(f *field) bool { return !f.isColumn() }) ||
		slices.ContainsFunc(q.where, func(c condition) bool { return c.filter == nil || !c.isColumn() })
	if needsQuery || d.chance(50) {
		return q.asQuery(d).call()
	}
	return q.asGetMetric(d).call()
}

func (q *question) options() options {
	o := options{TimeGrain: q.grain, Limit: q.largest}
	if q.during != nil {
		start, end, _ := strings.Cut(q.during.text, " ")
		o.TimeRange = &timeRange{start, end}
	}
	if q.grain != "" || q.during != nil {
		o.TimeDimension = q.time.text
	}
	return o
}

func (q *question) asQuery(d dice) *queryCall {
	c := &queryCall{options: q.options()}
	if d.chance(40) {
		c.From = q.entity
	}
	for i, f := range q.writtenGroups(d) {
		text := f.text
		if f != q.split && d.chance(15) {
			text = fmt.Sprintf("%s.let%d", q.entity, i)
			c.Let = append(c.Let, text+" = "+f.text)
		}
		c.Select = append(c.Select, fmt.Sprintf("%s as g%d", text, i))
	}
	for i, m := range q.measures {
		c.Select = append(c.Select, fmt.Sprintf("%s as m%d", m, i))
	}
	c.Where = strings.Join(each(q.where, func(c condition) string { return c.text }), " and ")
	switch {
	case q.above != "":
		c.Having = "m0 > " + q.above
	case q.largest > 0:
		c.OrderBy = []string{"m0 desc"}
	case q.restaged:
		c.Then = []stage{{Select: []string{"g0", "max(m0) as most"}}}
	}
	return c
}

func (q *question) asGetMetric(d dice) *metricCall {
	c := &metricCall{options: q.options(), GroupBy: each(q.writtenGroups(d), func(f *field) string { return f.text })}
	for i, m := range q.measures {
		c.Formulas = append(c.Formulas, formula{fmt.Sprint("m", i), m.String()})
	}
	c.Filters = each(q.where, func(c condition) filter { return *c.filter })
	switch {
	case q.above != "":
		c.Filters = append(c.Filters, filter{Column: "m0", Op: "gt", Value: q.above})
	case q.largest > 0:
		c.OrderBy = []order{{"m0", "desc"}}
	}
	return c
}
