package query

import (
	"slices"
	"strconv"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/scalar"
)

// inputs is what the final SELECT is written over: the rows of the only scan,
// or the merged results of several.
type inputs struct {
	query selection
	// aggregating is set for the first of those, where tests go in HAVING.
	aggregating bool
	keys        []string
	read        func(slot, window) string
	matched     string
}

// print writes the plan's statement.
func (p *Plan) print() {
	var in inputs
	if s := p.scans[0]; len(p.scans) == 1 && len(s.shifts) == 1 && !p.needsPeriods() {
		in = p.single(s)
	} else {
		in = p.merge()
	}
	f := finisher{p, in}
	p.statement.final, p.statement.matched = f.finish(), in.matched
}

func (p *Plan) single(s *scan) inputs {
	q, values := p.newReader(s).aggregates()
	in := inputs{query: *q, aggregating: true, keys: q.groupBy}
	in.query.columns = nil
	in.read = func(sl slot, _ window) string { return values[slices.Index(s.slots(), sl)] }
	if in.keys == nil {
		in.matched = "count(*) > 0"
	}
	return in
}

type finisher struct {
	*Plan
	inputs
}

func (f finisher) finish() selection {
	q := f.query
	for i, name := range f.Plan.keys() {
		if sql := f.inputs.keys[i]; name == "time_bucket" {
			q.add(f.shownBucket(sql), name)
		} else {
			q.add(sql, name)
		}
	}
	for _, o := range f.outputs {
		if !o.hidden {
			q.add(f.value(o.value, false), scalar.Ident(o.alias))
		}
	}
	var tests []string
	for _, m := range f.metrics {
		if m.people != nil {
			tests = append(tests, f.largeEnough(reading{metric: m}))
		}
	}
	for _, h := range f.having {
		tests = append(tests, h.test.SQL(f.value(h.output.value, false), f.statement.bind))
	}
	if f.aggregating {
		q.having = tests
	} else {
		q.where = append(q.where, tests...)
	}
	for _, o := range f.order {
		q.orderBy = append(q.orderBy, f.ordering(o))
	}
	return q
}

func (f finisher) ordering(o ordering) string {
	sql := "time_bucket"
	switch {
	case o.output != nil && o.output.hidden:
		sql = f.value(o.output.value, false)
	case o.output != nil:
		sql = scalar.Ident(o.output.alias)
	case o.group >= 0:
		sql = groupKey(o.group)
	}
	if o.descending {
		return sql + " DESC NULLS LAST"
	}
	return sql
}

// largeEnough writes the small-group rule for one reading.
func (f finisher) largeEnough(r reading) string {
	tests := make([]string, len(r.metric.people))
	for i := range tests {
		tests[i] = f.read(slot{r.metric, i + 1}, r.window) + " >= " + strconv.Itoa(f.Guard.MinGroupSize)
	}
	return and(tests)
}

// value writes an output. A quotient that goes on into a sum or difference is
// given more decimals, since those can cancel its leading digits.
func (f finisher) value(v *value, summed bool) string {
	switch {
	case v.metric != nil:
		return f.reading(v.reading)
	case v.number != "":
		return f.statement.bind(scalar.Param{Text: v.number, Cast: "numeric"})
	}
	summed = summed || v.op == '+' || v.op == '-' && v.y != nil
	x := f.value(v.x, summed)
	if m := v.x.metric; v.x.class() == catalog.Integer {
		x += "::numeric"
	} else if m != nil && m.keepsType() && m.Measure.Column.BaseType == "float4" {
		x += "::float8" // arithmetic on two reals keeps only seven digits
	}
	switch {
	case v.y == nil:
		return "(-" + x + ")"
	case v.op != '/':
		return "(" + x + " " + string(v.op) + " " + f.value(v.y, summed) + ")"
	case summed && v.class() != catalog.Float:
		x = "(" + x + " + 0e-40)"
	}
	return "(" + x + " / nullif(" + f.value(v.y, summed) + ", 0))"
}

func (f finisher) reading(r reading) string {
	m := r.metric
	sql := f.read(slot{metric: m}, r.window)
	switch {
	case m.people != nil && r.window.inTime():
		return "CASE WHEN " + f.largeEnough(r) + " THEN " + sql + " END"
	case m.agg() == semantic.Sum && m.Class() == catalog.Interval:
		sql = "coalesce(" + sql + ", interval '0')"
	case m.agg() == semantic.Sum || m.counts() && !f.aggregating:
		sql = "coalesce(" + sql + ", 0)"
	}
	if r.window.inTime() && f.calendar.grain != "" && !f.calendar.days.closed() {
		return "CASE WHEN isfinite(merged.time_bucket) THEN " + sql + " END" // nothing comes before a NULL time
	}
	return sql
}
