package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/query/syntax"
)

// lastTouch says why a conversion metric gets another name.
var lastTouch = renaming{"_last_touch", "each conversion goes to the last base event before it; if a query's filter or time range leaves that event out, dbt looks for an earlier one, and sb does not"}

// A funnel is the two measures of a conversion metric.
type funnel struct {
	params           gjson.Result
	base, conversion measure
}

// grain returns the finest that both measures have, at which dbt compares their times.
func (f funnel) grain(d *dialect) string {
	base, conversion := f.base.model.element(d, f.base.time()).grain, f.conversion.model.element(d, f.conversion.time()).grain
	if isCoarser(conversion, base) {
		return conversion
	}
	return base
}

// conversion translates a conversion metric. A join leads from each base event to the
// conversions that follow it, within the window and before the next base event, and the
// metric aggregates the far side of that.
func (j *job) conversion(params gjson.Result, filters []string) (reading, error) {
	if j.reads > 1 {
		return reading{}, errors.New("it filters a conversion metric, which changes the event that a conversion goes to")
	}
	f := funnel{params, j.side(params, "base"), j.side(params, "conversion")}
	f.base.filters, f.base.fill = slices.Concat(f.base.filters, filters), gjson.Result{}
	switch err := cmp.Or(f.base.check(), f.conversion.check()); {
	case err != nil:
		return reading{}, err
	case f.conversion.filters != nil:
		return reading{}, errors.New("its conversions have a filter, which MetricFlow does not apply to them")
	case f.base.isSnapshot() || f.conversion.isSnapshot():
		return reading{}, errors.New("one of its measures is not additive")
	}
	r, err := j.aggregate(f.base)
	if err != nil {
		return r, err
	}
	d := j.dialect()
	events := f.base.counted(d)
	f.conversion.counted(d) // so that no join is made for a metric that is skipped
	join := j.funnelJoin(d, f)
	def := r.definition
	def.TimeGrains = grainsFrom(f.grain(d))
	def.Measure, def.Formula = semantic.Measure{}, f.conversion.counted(d, join)
	if params.Get("calculation").Str != "conversions" {
		def.Formula, r.term = def.Formula+" / "+events, quotient()
	} else {
		r.nulls = zeroOrFalse
	}
	r.renaming, r.isWindowed = lastTouch, true
	return r, d.err
}

// side returns the base or the conversion measure, in either spec.
func (t *translator) side(params gjson.Result, side string) measure {
	if input := params.Get(side + "_measure"); given(input) {
		m := t.measures[input.Get("name").Str]
		m.filters = templates(input)
		return m
	}
	input := params.Get(side + "_metric")
	m := t.measureOf(t.metrics[input.Get("name").Str])
	m.filters = slices.Concat(m.filters, templates(input))
	return m
}

// counted writes the measure as an aggregate of the rows at the end of a join, or else of its own.
func (m measure) counted(d *dialect, join ...string) string {
	agg, sql := m.operand(d)
	switch {
	case d.err != nil:
		return ""
	case sql == nil:
		return "count(" + (&syntax.Name{Parts: join, Star: true}).String() + ")"
	case columnsIn(sql) == nil:
	case agg == semantic.CountDistinct:
		return "count(distinct " + m.model.node.row(d, sql, join...).within(atom) + ")"
	case agg == semantic.Count, agg == semantic.Sum:
		return fmt.Sprintf("%s(%s)", agg, m.model.node.row(d, sql, join...).text)
	}
	d.fail(errors.New("its measures are not counts"))
	return ""
}

// funnelJoin returns the name of the join from base events to their conversions.
func (j *job) funnelJoin(d *dialect, f funnel) string {
	from, to := f.base.model, f.conversion.model
	join := &semantic.Join{Source: from.node.entity, Target: to.node.entity, Cardinality: semantic.ManyToMany}
	pairs := [][2]string{{f.params.Get("entity").Str, f.params.Get("entity").Str}}
	for _, p := range f.params.Get("constant_properties").Array() {
		pairs = append(pairs, [2]string{p.Get("base_property").Str, p.Get("conversion_property").Str})
	}
	var series []term
	for _, pair := range pairs {
		source, target := from.element(d, pair[0]), to.element(d, pair[1])
		if source.column == "" || target.column == "" || source.kind == "time" || target.kind == "time" {
			d.fail(errors.New("its entity or a constant property is a time, or was skipped"))
		}
		join.On, series = append(join.On, semantic.JoinKey{Source: source.column, Target: target.column}), append(series, source.at(d, ""))
	}
	if kept := (&filterReader{dialect: d, measure: f.base}).condition(f.base.filters); kept.text != "" {
		series = append(series, d.call(syntax.IsTrue, kept))
	}
	where := j.funnelCondition(d, f, series)
	if d.err != nil {
		return ""
	}
	for _, other := range slices.Concat(j.existing.Joins, j.proposed.Joins) {
		if other.Source == join.Source && other.Target == join.Target && slices.Equal(other.On, join.On) && other.Where == where(other.Name) {
			return other.Name
		}
	}
	name := claim(j.taken, j.name+"_conversions")
	join.Where = where(name)
	join.Header = j.header(defs.Join, name, fmt.Sprintf("The %s rows that are credited to a %s, as %s counts them.", join.Target, join.Source, j.name), "For dbt's conversion metric "+j.name+".")
	j.proposed.Joins = append(j.proposed.Joins, join)
	return name
}

// funnelCondition returns a function that writes the join's where, given its name. A base
// event gives way to the next one that has the same values of series.
func (j *job) funnelCondition(d *dialect, f funnel, series []term) func(join string) string {
	n := f.base.model.node
	began, converted := f.base.model.element(d, f.base.time()), f.conversion.model.element(d, f.conversion.time())
	grain := f.grain(d)
	var length []term
	if window := f.params.Get("window"); given(window) {
		count, unit := window.Get("count").Int(), strings.TrimSuffix(strings.ToLower(window.Get("granularity").Str), "s")
		if unit == "quarter" {
			count, unit = count*3, "month"
		}
		length = append(length, d.cast(d.quoted(fmt.Sprintf("%d %ss", count, unit)), "interval"))
	}
	start, order := began.at(d, grain), began.at(d, grain).text
	if began.column != "" {
		order = spell(began.column) // dbt leaves it open which event of a day is the last
	}
	if d.err != nil {
		return nil
	}
	column, err := j.compute(n, j.name+"_until", fmt.Sprintf("lead(%s) over (partition by %s order by %s)", start.text, list(series), order),
		"When the next event of its kind takes the credit for conversions.")
	if err != nil {
		d.fail(err)
	}
	return func(join string) string {
		from, at, until := began.at(d, grain, n.entity), converted.at(d, grain, join), named(start.value.Type(), n.entity, column)
		conditions := []term{d.call("<=", from, at), d.call(syntax.Or, d.call("<", at, until), d.call(syntax.IsNull, until))}
		if length != nil {
			conditions = append(conditions, d.call(">", from, d.call("-", at, length[0])))
		}
		return d.all(conditions...).text
	}
}
