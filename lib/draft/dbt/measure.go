package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// A measure is an aggregate over a semantic model: one of its measures, or the
// metric_aggregation_params of a metric, which has the same fields.
type measure struct {
	json  gjson.Result
	sql   string
	model *semanticModel
	// filters, fill and defaultGrain are those of the metric that uses it.
	filters      []string
	fill         gjson.Result
	defaultGrain string
}

func (m measure) time() string { return m.model.timeOf(m.json) }

func (m measure) isSnapshot() bool { return given(m.json.Get("non_additive_dimension")) }

// check reports whether the measure has a table, and notes that dbt measures that.
func (m measure) check() error {
	if m.model == nil || m.model.node == nil {
		return errors.New("its semantic model was not imported")
	}
	m.model.node.measured = true
	return nil
}

var aggs = map[string]semantic.Agg{
	"sum": semantic.Sum, "sum_boolean": semantic.Sum, "count": semantic.Count, "count_distinct": semantic.CountDistinct,
	"average": semantic.Avg, "min": semantic.Min, "max": semantic.Max, "median": semantic.Median, "percentile": semantic.Percentile,
}

// aggregate translates a measure. The reading has a definition, and no text yet.
func (im *importer) aggregate(m measure) (reading, error) {
	if err := m.check(); err != nil {
		return reading{}, err
	}
	f := &filterReader{dialect: im.dialect(), measure: m}
	def := &semantic.Metric{Entity: m.model.node.entity, Where: f.condition(m.filters).text}
	m.setTime(f.dialect, def)
	if m.isSnapshot() {
		m.setSnapshot(f.dialect, def)
	}
	value := m.setMeasure(f.dialect, def)
	return reading{term: value, definition: def, grains: def.TimeGrains, isTimed: f.isTimed, isWindowed: m.isSnapshot()}, f.err
}

// setTime dates the metric as dbt does, if it does.
func (m measure) setTime(d *dialect, def *semantic.Metric) {
	if m.time() == "" {
		return
	}
	time := m.model.element(d, m.time())
	if time.column == "" {
		d.fail(fmt.Errorf("it needs the %s, but %w", time, time.err))
	}
	def.TimeDimension = semantic.Ref{Owner: def.Entity, Column: time.column}
	def.TimeGrains = grainsFrom(time.grain)
}

// grainsFrom returns those of our grains that are no finer than one of dbt's.
func grainsFrom(grain string) []semantic.Grain {
	return semantic.Grains[max(0, slices.Index(semantic.Grains, semantic.Grain(grain))):]
}

var errSnapshotFilter = errors.New("dbt filters before it picks the last rows, and a snapshot filters after")

// setSnapshot translates a non-additive dimension. dbt filters first, and keeps
// every row of a key's last day. A snapshot filters last, and keeps one row.
func (m measure) setSnapshot(d *dialect, def *semantic.Metric) {
	window, n := m.json.Get("non_additive_dimension"), m.model.node
	time := m.model.element(d, window.Get("name").Str)
	def.Snapshot = &semantic.Snapshot{First: window.Get("window_choice").Str == "min", Per: []string{}}
	var present []term // dbt loses the rows that have no key
	for _, name := range stringsOf(window.Get("window_groupings")) {
		key := m.model.element(d, name)
		def.Snapshot.Per = append(def.Snapshot.Per, key.column)
		if !n.notNull[key.column] {
			present = append(present, d.notNull(key.at(d, "")))
		}
	}
	switch {
	case d.err != nil:
	case time.name != m.time():
		d.fail(errors.New("its non-additive dimension is not its time dimension"))
	case m.filters != nil:
		d.fail(errSnapshotFilter)
	case time.value.class() != catalog.Date || time.grain != "day" || !n.uniqueOn(append([]string{time.column}, def.Snapshot.Per...)):
		d.fail(errors.New("a snapshot needs one row for each date and each key in window_groupings, and no unique test or constraint says so"))
	}
	def.Where = d.all(present...).text
}

// operand returns the aggregate and what it is taken of, which is nil for a count of rows.
func (m measure) operand(d *dialect) (semantic.Agg, syntax.Node) {
	name := m.json.Get("agg").Str
	agg := aggs[name]
	sql, err := m.model.node.parse(m.sql)
	switch {
	case agg == "":
		d.fail(fmt.Errorf("there is no aggregate %.40q here", name))
	case m.sql == "*" && agg == semantic.Count, m.sql == "1" && (agg == semantic.Count || name == "sum"):
		return semantic.Count, nil
	case err != nil:
		d.fail(err)
	case name == "sum_boolean":
		return agg, syntax.NewCall(syntax.Case, sql, &syntax.Literal{Text: "1"}, &syntax.Literal{Text: "0"})
	}
	if field := m.model.elements[syntax.Word(sql)]; m.model.isOSI() && field != nil && field.sql != nil {
		return agg, field.sql // there a metric is over the fields, and not the columns
	}
	return agg, sql
}

// setMeasure returns a term with the type and the nulls of the metric.
func (m measure) setMeasure(d *dialect, def *semantic.Metric) term {
	n, x := m.model.node, named(expr.Bigint)
	agg, sql := m.operand(d)
	def.Measure.Agg = agg
	switch {
	case sql != nil:
		x = n.row(d, sql)
		if c := n.table.Column(syntax.Word(sql)); c != nil {
			def.Measure.Column = c.Name
		} else {
			def.Measure.Expression = x.text
		}
	case n.notNull[n.identity()[0]]:
		def.Measure.Column = n.identity()[0]
	default:
		def.Measure.Expression = "1"
	}
	result := named(expr.Numeric)
	switch agg {
	case semantic.Count, semantic.CountDistinct:
		result.value, result.nulls = typed(expr.Bigint), zeroOrFalse
	case semantic.Sum:
		result.nulls = zeroOrFalse
		if !n.isBigint(sql) { // Postgres sums those as numeric
			result.value = typed(x.value.Type())
		}
	case semantic.Min, semantic.Max:
		result.value = typed(x.value.Type())
	case semantic.Avg:
		if x.class() != catalog.Integer {
			result.value = typed(x.value.Type())
		}
	default:
		result.value = typed(expr.Double)
	}
	m.setFormula(d, def, x, &result)
	return result
}

// isBigint reports whether a bigint has a part in the value of some SQL over the node's rows.
func (n *node) isBigint(sql syntax.Node) bool {
	switch sql := sql.(type) {
	case *syntax.Name:
		c := n.table.Column(syntax.Word(sql))
		return c != nil && c.BaseType == "int8"
	case *syntax.Cast:
		return sql.Type == "int8"
	case *syntax.Literal:
		_, err := strconv.ParseInt(sql.Text, 10, 32)
		return !sql.IsString && errors.Is(err, strconv.ErrRange)
	case *syntax.Call:
		for i, arg := range sql.Args {
			isResult := sql.Func != syntax.Case && sql.Func != syntax.CaseOf || i == len(sql.Args)-1 ||
				sql.Func == syntax.Case && i%2 == 1 || sql.Func == syntax.CaseOf && i > 0 && i%2 == 0
			if isResult && n.isBigint(arg) {
				return true
			}
		}
	}
	return false
}

// setFormula completes a percentile, and turns into a formula what no measure can say: a
// discrete percentile, or a value in place of NULL.
func (m measure) setFormula(d *dialect, def *semantic.Metric, x term, result *term) {
	params, agg := m.json.Get("agg_params"), def.Measure.Agg
	formula := fmt.Sprintf("%s(%s)", agg, x.text)
	isDiscrete := agg == semantic.Percentile && params.Get("use_discrete_percentile").Bool()
	if agg == semantic.Percentile {
		fraction := params.Get("percentile")
		if fraction.Type != gjson.Number {
			d.fail(errors.New("its percentile is not a number"))
		}
		written := strconv.FormatFloat(fraction.Num, 'f', -1, 64)
		if float64(float32(fraction.Num)) == fraction.Num { // Fusion holds it in 32 bits
			written = strconv.FormatFloat(fraction.Num, 'f', -1, 32)
		}
		def.Measure.Percentile, _ = strconv.ParseFloat(written, 64)
		formula = fmt.Sprintf("percentile(%s, %s)", x.text, written)
		if isDiscrete {
			formula, result.value = fmt.Sprintf("percentile_disc(%s) within group (order by %s)", written, x.text), typed(x.value.Type())
		}
	}
	switch {
	case given(m.fill) && result.nulls == zeroOrFalse:
		result.nulls = alike
		if m.fill.Num != 0 {
			d.fail(errors.New("its fill_nulls_with is not 0, which a count or sum of no rows is here"))
		}
		return
	case given(m.fill):
		formula = fmt.Sprintf("coalesce(%s, %d)", formula, m.fill.Int())
	case !isDiscrete:
		return
	}
	if def.Snapshot != nil {
		d.fail(errors.New("a snapshot can be neither filled nor a discrete percentile"))
	}
	def.Formula, def.Measure = formula, semantic.Measure{}
}

// measureOf returns that of a simple metric, in either spec.
func (t *translator) measureOf(metric gjson.Result) measure {
	params := metric.Get("type_params")
	input := params.Get("measure")
	m := t.measures[input.Get("name").Str]
	if inline := params.Get("metric_aggregation_params"); !given(input) {
		sql := cmp.Or(params.Get("expr").String(), inline.Get("expr").String(), metric.Get("name").Str)
		m, input = measure{json: inline, sql: sql, model: t.semanticModels[inline.Get("semantic_model").Str]}, params
	}
	m.filters, m.fill, m.defaultGrain = templates(metric, input), input.Get("fill_nulls_with"), metric.Get("time_granularity").Str
	return m
}
