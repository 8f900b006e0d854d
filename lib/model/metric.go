package model

import (
	"cmp"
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
	// Value is what the metric stands for, in terms of [Reading] leaves. It is nil where there is a fault.
	Value expr.Expr
	// Formula is nil unless the metric is one. If it is, the rest are zero.
	Formula syntax.Node
	Anchor  *Entity
	Measure *expr.Call
	Filters []Filter
	Splits  []*Field
	// Time is the declared time column, or nil.
	Time *Field
	Health
}

var rowKey = regexp.MustCompile(`^(time_bucket|group_col_\d+)$`)

// IsRowKey reports whether the name is one that result rows use for time and groups.
func IsRowKey(name string) bool { return rowKey.MatchString(name) }

func (m *Model) declareMetric(def *semantic.Metric) *Metric {
	mt := &Metric{Name: def.Name, Def: def, Health: Health{ID: ID{"metric", def.Name}}}
	mt.pending = func() {
		if IsRowKey(def.Name) {
			mt.faultf("name", "result rows use that name for time and groups")
		}
		if def.Formula != "" {
			mt.bindFormula(m)
		} else {
			mt.bindMeasure(m)
		}
		if mt.Broken() != nil {
			mt.Value = nil
		}
	}
	return mt
}

func (mt *Metric) bindMeasure(m *Model) {
	def := mt.Def
	if mt.Anchor = mt.entity("entity", m, def.Entity); mt.Anchor == nil {
		return
	}
	if mt.Anchor.Table == nil {
		mt.faultf("entity", "entity %s has no table", mt.Anchor.Name)
		return
	}
	s := m.definitionScope(mt.Anchor, &mt.Health)
	mt.Measure = mt.measure(s)
	for i, f := range def.Filters {
		key := fmt.Sprintf("filters.%d", i)
		if field := mt.field(key+".column", m, mt.Anchor, f.Column); field != nil {
			mt.Filters = append(mt.Filters, mt.filter(key, m, field, f))
		}
	}
	where, err := s.Binder().Condition(mt.parse("where", def.Where))
	mt.fault("where", err)
	a := &Aggregate{Anchor: mt.Anchor, Call: mt.Measure, Where: allOf(mt.Filters, where)}
	mt.adopt(m, a)
	mt.Splits, mt.Time, mt.Value = a.splits, a.Time, &Reading{Of: a}
}

func (mt *Metric) measure(s Scope) *expr.Call {
	key, def := "measure.expression", mt.Def.Measure
	if def.Expression == "" {
		key = "measure.column"
		if mt.ownField(key, mt.Anchor, def.Column) == nil {
			return nil
		}
	}
	tree, err := def.Syntax()
	if mt.fault(key, err) {
		return nil
	}
	measure, err := s.Binder().Call(tree)
	if err == nil {
		err = checkSingle(measure, nil)
	}
	if c := mt.Anchor.Column(syntax.Word(tree.Args[0])); errors.Is(err, expr.ErrNoAggregate) && c != nil {
		err = fmt.Errorf("there is no %s of %s, which is %s", def.Agg, catalog.Spell(c.Name), c.DataType)
	}
	if mt.fault(key, err) {
		return nil
	}
	return measure.(*expr.Call)
}

func (mt *Metric) bindFormula(m *Model) {
	def := mt.Def
	var owner *Entity
	if def.Entity != "" {
		owner = mt.entity("entity", m, def.Entity)
	}
	mt.Formula = mt.parse("formula", def.Formula)
	where := mt.parse("where", def.Where)
	if mt.Broken() != nil {
		return
	}
	s := m.definitionScope(owner, &mt.Health)
	figures := Figures{s, s.Within(func(anchor *Entity) Scope {
		anchored := s
		anchored.Router = m.Router(anchor, nil, nil)
		return anchored
	})}
	b := s.Binder()
	b.Resolve = func(n syntax.Node) (expr.Expr, error) {
		_, isExists := n.(*syntax.Exists)
		if _, isName := n.(*syntax.Name); isName && syntax.Word(n) == "" || isExists || expr.IsWindow(n) {
			return nil, errors.New("a formula has metrics and aggregates. A column or an exists must stand within an aggregate, and over (…) belongs in a call or a computed column")
		}
		return figures.Resolve(b, n)
	}
	value, err := b.Value(mt.Formula)
	if err == nil && expr.All[*Reading](value) == nil {
		err = errors.New("it names no metric, and has no aggregate")
	}
	if mt.fault("formula", err) {
		return
	}
	adopted := false
	mt.Value, err = mapReadings(value, func(r *Reading) (*Reading, error) {
		a := *r.Of
		if a.Metric == nil {
			adopted = true
			mt.adopt(m, &a)
		}
		if where == nil {
			return &Reading{&a, r.Calls}, nil
		}
		condition, err := figures.condition(&a, where)
		a.Where = expr.AllOf(a.Where, condition)
		return &Reading{&a, r.Calls}, err
	})
	mt.fault("where", err)
	if !adopted && (def.TimeDimension != semantic.Ref{} || def.SplitBy != nil || def.Active != nil) {
		mt.faultf("formula", "a formula with no aggregate of its own takes time_dimension, split_by and active from the metrics that it names")
	}
}

// adopt makes an aggregate the metric's own, with what the definition says of its time and splits.
func (mt *Metric) adopt(m *Model, a *Aggregate) {
	def := mt.Def
	a.Name, a.Metric = mt.Name, mt
	for i, ref := range def.SplitBy {
		if field := mt.field(fmt.Sprintf("split_by.%d", i), m, a.Anchor, ref); field != nil {
			a.splits = append(a.splits, field)
		}
	}
	if def.TimeDimension != (semantic.Ref{}) {
		a.Time = mt.time("time_dimension", mt.field("time_dimension", m, a.Anchor, def.TimeDimension))
	}
	if span := def.Active; span != nil {
		a.Active = &Active{mt.time("active.from", mt.ownField("active.from", a.Anchor, span.From)), mt.time("active.to", mt.ownField("active.to", a.Anchor, span.To))}
	}
	if def.Snapshot == nil {
		return
	}
	if a.Time != nil && !a.Time.Path.Proven() {
		mt.faultf("time_dimension", "a snapshot needs one time for each row, and no unique index proves that of %s", def.TimeDimension)
	}
	a.Snapshot = &Snapshot{First: def.Snapshot.First}
	for _, name := range def.Snapshot.Per {
		a.Snapshot.Per = append(a.Snapshot.Per, mt.ownField("snapshot.per", a.Anchor, name))
	}
}

// Series returns the columns that tell the series of a snapshot apart. A shop's euros and its
// yen are two.
func (a *Aggregate) Series() []*Field {
	return addFields(a.Snapshot.Per, slices.DeleteFunc(slices.Clone(a.Splits()), func(f *Field) bool { return len(f.Path) > 0 })...)
}

// time checks that a field, which may be nil, is a date or a timestamp.
func (h *Health) time(key string, f *Field) *Field {
	if f != nil && !f.Column.Class().IsTime() {
		h.faultf(key, "%s is %s, not a date or timestamp", f.Ref, f.Column.DataType)
	}
	return f
}

// field routes a reference with no help from a request, so that none can change what a
// definition means. A fault on its path is left for the call that needs it to find.
func (h *Health) field(key string, m *Model, anchor *Entity, ref semantic.Ref) *Field {
	t, err := m.Target(semantic.Ref{Owner: cmp.Or(ref.Owner, anchor.Name), Column: ref.Column})
	if h.fault(key, err) {
		return nil
	}
	s := m.definitionScope(anchor, h)
	end, place, err := s.route(t)
	if h.fault(key, err) || end.Computed != nil && h.fault(key, end.Computed.need()) {
		return nil
	}
	f := end.field(t.Owner, place)
	h.Reads.addField(f)
	return f
}
