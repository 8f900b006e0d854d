package model

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// A Metric is a metric's definition with its columns and paths.
type Metric struct {
	Name string
	Def  *semantic.Metric
	// Formula is nil unless the metric is one. If it is, the rest are zero.
	Formula syntax.Node

	Anchor *Entity
	// Measure is an aggregate of the anchor's own columns.
	Measure *expr.Call
	Filters []Filter
	Splits  []*Field
	// Time is the declared time column, or nil.
	Time *Field
	// Per is the key of a snapshot.
	Per []*catalog.Column
	Health
}

// Fields returns all that the metric itself reaches: for its filters, splits and time.
func (mt *Metric) Fields() []*Field {
	fields := slices.Clone(mt.Splits)
	for _, f := range mt.Filters {
		fields = append(fields, f.Field)
	}
	if mt.Time != nil {
		fields = append(fields, mt.Time)
	}
	return fields
}

var rowKey = regexp.MustCompile(`^(time_bucket|group_col_\d+)$`)

// IsRowKey reports whether the name is one that result rows use for time and groups.
func IsRowKey(name string) bool { return rowKey.MatchString(name) }

func (m *Model) bindMetric(def *semantic.Metric) *Metric {
	mt := &Metric{Name: def.Name, Def: def, Health: Health{kind: "metric", name: def.Name}}
	if IsRowKey(def.Name) {
		mt.faultf("name", "result rows use that name for time and groups")
	}
	if def.Formula != "" {
		var err error
		if mt.Formula, err = semantic.ParseFormula(def.Formula); err != nil {
			mt.faultf("formula", "%v", err)
		}
		return mt
	}
	mt.Anchor = mt.entity("entity", m, def.Entity)
	if mt.Anchor == nil {
		return mt
	}
	if mt.Anchor.Table == nil {
		mt.faultf("entity", "entity %s has no table", mt.Anchor.Name)
		return mt
	}
	mt.bindMeasure()
	for i, f := range def.Filters {
		key := fmt.Sprintf("filters.%d", i)
		if field := mt.field(key+".column", m, f.Column); field != nil {
			mt.Filters = append(mt.Filters, mt.filter(key, field, f))
		}
	}
	for i, ref := range def.SplitBy {
		if field := mt.field(fmt.Sprintf("split_by.%d", i), m, ref); field != nil {
			mt.Splits = append(mt.Splits, field)
		}
	}
	mt.bindTime(m)
	return mt
}

func (mt *Metric) bindMeasure() {
	key, def := "measure.column", mt.Def.Measure
	if def.Expression != "" {
		key = "measure.expression"
	}
	tree, err := def.Syntax()
	if err != nil {
		mt.faultf(key, "%v", err)
		return
	}
	fields, complete := map[string]*Field{}, true
	for name := range semantic.Names(tree) {
		if c := mt.column(key, mt.Anchor.Table, name); c != nil {
			fields[name] = mt.Anchor.Field(c)
		} else {
			complete = false
		}
	}
	if !complete {
		return
	}
	measure, err := expr.Binder{Resolve: func(n syntax.Node) (expr.Expr, error) {
		if f := fields[syntax.Word(n)]; f != nil {
			return f, nil
		}
		return nil, nil
	}}.Bind(tree)
	switch f := fields[syntax.Word(tree.Args[0])]; {
	case errors.Is(err, expr.ErrNoAggregate) && f != nil:
		mt.faultf(key, "there is no %s of %s, which is %s", def.Agg, catalog.Spell(f.Column.Name), f.Column.DataType)
	case err != nil:
		mt.faultf(key, "%v", err)
	default:
		mt.Measure = measure.(*expr.Call)
	}
}

// field routes a reference with no help from a request, so that none can
// change what the metric means.
func (mt *Metric) field(key string, m *Model, ref semantic.Ref) *Field {
	if ref.Owner == "" {
		ref.Owner = mt.Anchor.Name
	}
	t, err := m.Target(ref)
	if err != nil {
		mt.faultf(key, "%v", err)
		return nil
	}
	f, err := m.Router(mt.Anchor, nil, nil).Field(t)
	if route, ok := errors.AsType[*RouteError](err); ok && len(route.Choices) > 0 {
		mt.faultf(key, "%v; name the last join in place of the entity, or mark a join default: true", err)
		return nil
	} else if err != nil {
		mt.faultf(key, "%v", err)
		return nil
	}
	return f
}

func (mt *Metric) bindTime(m *Model) {
	def := mt.Def
	if def.TimeDimension != (semantic.Ref{}) {
		mt.Time = mt.field("time_dimension", m, def.TimeDimension)
	}
	if mt.Time != nil && !mt.Time.Column.Class().IsTime() {
		mt.faultf("time_dimension", "%s is %s, not a date or timestamp", def.TimeDimension, mt.Time.Column.DataType)
	}
	if def.Snapshot == nil {
		return
	}
	if mt.Time != nil && !mt.Time.Path.Proven() {
		mt.faultf("time_dimension", "a snapshot needs one time for each row, and no unique index proves that of %s", def.TimeDimension)
	}
	for _, name := range def.Snapshot.Per {
		mt.Per = append(mt.Per, mt.column("snapshot.per", mt.Anchor.Table, name))
	}
	for _, f := range mt.Splits { // a shop's euros and its yen are two series
		if len(f.Path) == 0 && !slices.Contains(mt.Per, f.Column) {
			mt.Per = append(mt.Per, f.Column)
		}
	}
}

// checkFormulas finds the formulas that name a missing metric, do arithmetic
// on what is not a number, or depend on themselves.
func (m *Model) checkFormulas() {
	const visiting, done = 1, 2
	state := map[*Metric]int{}
	var visit func(mt *Metric)
	visit = func(mt *Metric) {
		if mt.Formula == nil || state[mt] != 0 {
			return
		}
		state[mt] = visiting
		for name := range semantic.Names(mt.Formula) {
			switch used := m.Metrics.Get(name); {
			case used == nil:
				mt.faultf("formula", "there is no metric %s%s", catalog.Spell(name), DidYouMean(m.Metrics.Near(name)))
			case state[used] == visiting:
				mt.faultf("formula", "it depends on itself, through %s", used.Name)
			case used.Measure != nil && !used.Measure.Type().Class.IsNumber():
				mt.faultf("formula", "%s is not a number", used.Name)
			default:
				visit(used)
			}
		}
		state[mt] = done
	}
	for _, mt := range m.Metrics.All {
		visit(mt)
	}
}
