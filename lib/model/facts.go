package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
)

// Facts implements [expr.Described]. A computed column has those of its parts, except where
// its definition says otherwise.
func (f *Field) Facts() expr.Facts {
	var facts expr.Facts
	c := f.Computed
	if c != nil {
		facts = expr.FactsOf(c.Value)
	} else {
		c, facts.IsQuantity = f.Entity.Defined(f.Column), f.Column.Class().IsNumber()
	}
	facts.IsQuantity = facts.IsQuantity && len(f.Path) == 0
	if c == nil {
		return facts
	}
	if c.Def.SplitBy != nil {
		facts.Splits = nil
	}
	for _, split := range c.Splits {
		facts.Splits = expr.Union(facts.Splits, split)
	}
	splits := make([]expr.Expr, len(facts.Splits))
	for i, split := range facts.Splits {
		splits[i] = split.(*Field).from(f.Place)
	}
	facts.Splits, facts.Unit = splits, cmp.Or(c.Def.Unit, facts.Unit)
	switch additive := c.Def.Additive; {
	case additive != nil && *additive:
		facts.NotAdditive = nil
	case additive != nil || c.IsLevel:
		facts.NotAdditive, facts.MayBeRate = f, !c.IsLevel
	}
	return facts
}

// SplitsOf returns the fields across whose values a row's expression does not add up.
func SplitsOf(e expr.Expr) []*Field {
	var fields []*Field
	for _, split := range expr.FactsOf(e).Splits {
		fields = append(fields, split.(*Field))
	}
	return fields
}

// spreadFacts completes what is known of columns, once all expressions are bound. A metric
// with a measure has the splits that the YAML gives its columns, and gives its own to every
// other aggregate of them.
func (m *Model) spreadFacts() {
	var columns []*Column
	for _, e := range m.Entities.All {
		columns = append(columns, e.Columns...)
	}
	for _, c := range columns {
		for i, ref := range c.Def.SplitBy {
			if f := c.field(fmt.Sprintf("%s.split_by.%d", c.key, i), m, c.Entity, ref); f != nil {
				c.Splits = append(c.Splits, f)
			}
		}
	}
	measured := slices.DeleteFunc(slices.Clone(m.Metrics.All), func(mt *Metric) bool { return mt.Measure == nil })
	for _, mt := range measured {
		mt.Splits = addFields(mt.Splits, SplitsOf(mt.Measure)...)
	}
	for _, mt := range m.Metrics.All {
		mt.teachColumns()
	}
	if m.whole != nil {
		m.inherit()
	}
	for _, c := range columns {
		if c.Value != nil {
			c.fault(c.key+".expr", m.CheckRollups(c.Value))
		}
	}
	for _, mt := range m.Metrics.All {
		if mt.Broken() == nil {
			mt.fault("entity", mt.Reads.brokenColumn())
		}
	}
}

func addFields(fields []*Field, more ...*Field) []*Field {
	for _, f := range more {
		if !slices.ContainsFunc(fields, f.Is) {
			fields = append(slices.Clip(fields), f)
		}
	}
	return fields
}

// teachColumns gives the metric's splits, and its being a snapshot, to the columns that it adds up.
func (mt *Metric) teachColumns() {
	if mt.Def.SplitBy == nil && mt.Def.Snapshot == nil {
		return
	}
	for _, r := range expr.All[*Reading](mt.Value) {
		if r.Of.Metric != mt || r.Of.At != nil {
			continue
		}
		for _, f := range quantitiesIn(r.Of.Call) {
			c := f.Entity.define(f.Column)
			c.IsLevel = c.IsLevel || mt.Def.Snapshot != nil
			if c.Def.SplitBy == nil {
				c.Splits = addFields(c.Splits, slices.DeleteFunc(slices.Clone(r.Of.splits), f.Is)...)
			}
		}
	}
}

// quantitiesIn returns the anchor's own numbers that go into the value of an aggregate.
func quantitiesIn(e expr.Expr) (fields []*Field) {
	if f, ok := e.(*Field); ok && len(f.Path) == 0 && f.Column.Class().IsNumber() {
		return []*Field{f}
	}
	if call, ok := e.(*expr.Call); ok && call.Func.Keeps != expr.KeepsNothing && call.Type().Class != catalog.Boolean {
		for _, arg := range call.Args {
			fields = append(fields, quantitiesIn(arg)...)
		}
	}
	return fields
}

// brokenColumn returns the fault of a column that is read, if what is said of it has one.
func (r *Reads) brokenColumn() error {
	for _, f := range r.Fields {
		if c := f.Entity.Defined(f.Column); c != nil && c.Broken() != nil {
			return c.Broken()
		}
	}
	return nil
}

// CheckAdditive refuses a sum of what does not add up. It names the metrics that know how to.
func (m *Model) CheckAdditive(e expr.Expr) error {
	var column *Field
	for _, call := range expr.All[*expr.Call](e) {
		if call.Func == expr.Sum && column == nil {
			column, _ = expr.FactsOf(call.Args[0]).NotAdditive.(*Field)
		}
	}
	if column == nil {
		return nil
	}
	instead := "Take its avg, min or max, or last(x order by a time)"
	var names []string
	for _, mt := range m.MetricsThatSum(column.Column) {
		names = append(names, mt.Name)
	}
	if names != nil {
		instead = "To add it up correctly, use the metric " + strings.Join(names[:min(len(names), 3)], " or ")
	}
	return fmt.Errorf("%s is a level, a rate or a copy, so its plain sum means nothing. %s", column.Ref, instead)
}

// MetricsThatSum returns the metrics that are a sum in which the column has a part.
func (m *Model) MetricsThatSum(c *catalog.Column) (metrics []*Metric) {
	for _, mt := range m.Metrics.All {
		r, ok := mt.Value.(*Reading)
		if ok && r.Of.Call.Func == expr.Sum && slices.ContainsFunc(quantitiesIn(r.Of.Call), func(f *Field) bool { return f.Column == c }) {
			metrics = append(metrics, mt)
		}
	}
	return metrics
}

// CheckRollups refuses a computed column that would mix the values of a split, such as
// euros and yen, into one number.
func (m *Model) CheckRollups(e expr.Expr) error {
	for _, r := range expr.All[*Rollup](e) {
		for _, split := range r.Of.Splits() {
			if split.Up == 0 && !split.Path.StartsWith(r.Back) && !r.isKeyedBy(split) && !expr.Pins(r.Where, m.Value(split)) {
				return fmt.Errorf("%s does not add up across values of %s, and one %s can have several. Narrow it to one, with filter (where %[2]s = …)",
					r.Of.Name, semantic.Ref{Owner: split.Entity.Name, Column: split.Column.Name}, r.Start.Entity.Name)
			}
		}
	}
	return nil
}
