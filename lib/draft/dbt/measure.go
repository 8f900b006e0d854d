package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/syntax"
)

// A measure is an aggregate over a semantic model: one of its measures, or the
// metric_aggregation_params of a metric, which has the same fields.
type measure struct {
	json  gjson.Result
	expr  string
	model *semanticModel
}

var aggs = map[string]semantic.Agg{
	"sum": semantic.Sum, "sum_boolean": semantic.Count, "count": semantic.Count, "count_distinct": semantic.CountDistinct,
	"average": semantic.Avg, "min": semantic.Min, "max": semantic.Max, "median": semantic.Median, "percentile": semantic.Percentile,
}

// An aggregate is a measure under some filters, as a metric with no header.
type aggregate struct {
	semantic.Metric
	node *node
	// integer is set if dbt's SQL gives the value an integer type.
	integer bool
	// timed is set if one of dbt's filters tests the metric's own time.
	timed bool
}

func (im *importer) aggregate(m measure, templates []string) (*aggregate, error) {
	if m.model == nil || m.model.node == nil || m.model.node.entity == "" {
		return nil, errors.New("its semantic model was not imported")
	}
	a := &aggregate{node: m.model.node}
	a.Entity, a.node.measured = a.node.entity, true
	timeName := cmp.Or(m.json.Get("agg_time_dimension").Str, m.model.json.Get("defaults.agg_time_dimension").Str)
	time, err := a.setTime(m.model, timeName)
	if err != nil {
		return nil, fmt.Errorf("as for its time dimension, %w", err)
	}
	for _, template := range templates {
		condition, err := im.template(template, m.model, timeName)
		if err == nil {
			err = a.keep(condition)
		}
		if err != nil {
			return nil, err
		}
	}
	a.timed = slices.ContainsFunc(a.Filters, func(f semantic.Filter) bool { return f.Column == a.TimeDimension })
	if window := m.json.Get("non_additive_dimension"); given(window) {
		if err := a.setSnapshot(m.model, window, time); err != nil {
			return nil, err
		}
	}
	return a, a.setMeasure(m)
}

func (a *aggregate) keep(condition value) error {
	filters, err := condition.filters(false)
	a.Filters = append(a.Filters, filters...)
	return err
}

func (s *semanticModel) field(name string) (field, error) {
	v, err := s.element(name, s.node.entity)
	if err != nil {
		return field{}, err
	}
	return v.field()
}

func (a *aggregate) setTime(s *semanticModel, name string) (field, error) {
	time, err := s.field(name)
	if err != nil {
		return time, err
	}
	finest := slices.Index(semantic.Grains, semantic.Grain(coarser(time.grain, "hour")))
	// dbt counts all of a week in the month of its Monday.
	if _, cut := s.node.columns(expr(s.dimensions[name])); finest < 0 || time.grain == "week" && (cut != nil || time.column.Class() != catalog.Date) {
		return time, fmt.Errorf("it moves each row to the start of a %s", time.grain)
	}
	a.TimeDimension, a.TimeGrains = time.ref, semantic.Grains[finest:]
	return time, nil
}

// setSnapshot translates a non-additive dimension. dbt filters first, and keeps
// every row of a key's last day. A snapshot filters last, and keeps one row.
func (a *aggregate) setSnapshot(s *semanticModel, window gjson.Result, time field) error {
	by, err := s.field(window.Get("name").Str)
	if err != nil {
		return err
	}
	a.Snapshot = &semantic.Snapshot{First: window.Get("window_choice").Str == "min"}
	for _, name := range stringsOf(window.Get("window_groupings")) {
		key, err := s.field(name)
		if err != nil {
			return err
		}
		a.Snapshot.Per = append(a.Snapshot.Per, key.column.Name)
	}
	switch {
	case by.column != time.column:
		return errors.New("its non-additive dimension is not its time dimension")
	case a.Snapshot.Per == nil:
		return errors.New("its non-additive dimension has no window_groupings, and a snapshot needs a key")
	case a.Filters != nil:
		return errors.New("dbt filters before it picks the last rows, and a snapshot filters after")
	case time.column.Class() != catalog.Date || coarser(time.grain, "day") != "day" || !a.node.uniqueOn(append([]string{time.column.Name}, a.Snapshot.Per...)):
		return errors.New("a snapshot needs one row for each key and date, and no unique test or constraint says so")
	}
	return nil
}

func (a *aggregate) setMeasure(m measure) error {
	agg, params := m.json.Get("agg").Str, m.json.Get("agg_params")
	a.Measure.Agg = aggs[agg]
	if a.Measure.Agg == "" {
		return fmt.Errorf("there is no aggregate %.40q here", agg)
	}
	if params.Get("use_discrete_percentile").Bool() {
		return errors.New("it is a discrete percentile, and sb's interpolate")
	}
	if a.Measure.Agg == semantic.Percentile {
		if params.Get("percentile").Type != gjson.Number {
			return errors.New("its percentile is not a number")
		}
		a.Measure.Percentile = params.Get("percentile").Num
	}
	n, err := parseSQL(m.expr)
	if err != nil {
		return err
	}
	v := value{sql: n, in: m.model.scope(a.Entity)}
	if agg == "sum_boolean" {
		return cmp.Or(a.keep(v), a.countRows())
	}
	if v.sql, err = a.unwrap(v); err != nil {
		return err
	}
	if number(v.sql) == "1" && agg == "sum" || number(v.sql) != "" && agg == "count" {
		return a.countRows()
	}
	return a.setOperand(v.sql)
}

// unwrap turns CASE WHEN c THEN x END into a filter, and returns x. Only a sum
// treats the 0 of an ELSE or a coalesce as it does NULL.
func (a *aggregate) unwrap(v value) (syntax.Node, error) {
	sums := a.Measure.Agg == semantic.Sum
	if x := besideZero(v.sql, "coalesce"); x != nil && sums {
		return a.unwrap(v.at(x))
	}
	choice := syntax.ArgsOf(v.sql, syntax.Case)
	if choice == nil && syntax.ArgsOf(v.sql, syntax.CaseOf) == nil {
		return v.sql, nil
	}
	if ignoresRest := len(choice) == 2 || len(choice) == 3 && (syntax.Keyword(choice[2]) == "null" || sums && isZero(choice[2])); !ignoresRest {
		return nil, errors.New("its CASE does more than leave rows out")
	}
	if err := a.keep(v.at(choice[0])); err != nil {
		return nil, err
	}
	return a.unwrap(v.at(choice[1]))
}

// countRows counts a column that is never NULL in the rows that are kept.
func (a *aggregate) countRows() error {
	candidates := slices.Clone(a.node.identity())
	for _, c := range a.node.table.Columns {
		candidates = append(candidates, c.Name)
	}
	for _, name := range candidates {
		excludesNull := func(f semantic.Filter) bool {
			return f.Column == semantic.Ref{Owner: a.Entity, Column: name} && f.Op != semantic.IsNull && f.Op != semantic.Ne && f.Op != semantic.NotIn
		}
		if a.node.notNull[name] || slices.ContainsFunc(a.Filters, excludesNull) {
			a.Measure, a.integer = semantic.Measure{Agg: semantic.Count, Column: name}, true
			return nil
		}
	}
	return errors.New("it counts rows, which takes a column with a not_null test or constraint")
}

func (a *aggregate) setOperand(n syntax.Node) error {
	wide := false // Postgres sums bigints as numeric
	t, err := arithmetic(n, func(name string) (term, error) {
		c := a.node.table.Column(name)
		if c == nil {
			return term{}, fmt.Errorf("%s has no column %s", a.node.table, catalog.Spell(name))
		}
		if identifier(n) == "" && !c.Class().IsNumber() && !c.Class().IsTime() && c.Class() != catalog.Interval { // a cast from text
			return term{}, errArithmetic
		}
		wide = wide || c.BaseType == "int8"
		return term{text: catalog.Spell(name), integer: c.Class() == catalog.Integer || c.Class() == catalog.Date, zero: a.node.notNull[name]}, nil
	})
	a.Measure.Column = identifier(n)
	if a.Measure.Column == "" {
		a.Measure.Expression = t.text
	}
	switch a.Measure.Agg {
	case semantic.Count, semantic.CountDistinct:
		a.integer = true
	case semantic.Sum:
		a.integer = t.integer && !wide
	case semantic.Min, semantic.Max:
		a.integer = t.integer
	}
	return err
}

// zero reports whether the aggregate of no rows is 0 here.
func (a *aggregate) zero() bool {
	return slices.Contains([]semantic.Agg{semantic.Sum, semantic.Count, semantic.CountDistinct}, a.Measure.Agg)
}
