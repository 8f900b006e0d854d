package model

import (
	"errors"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// A Filter is a filter in JSON or YAML, with the field that it tests.
type Filter struct {
	*Field
	Def semantic.Filter
	// Condition is nil if the filter has a fault.
	Condition expr.Expr
}

// BindFilter returns the condition that a filter puts on subject, which is what its
// column stands for. The binder's Resolve is not used.
//
// Beyond a hop that can meet several rows, is_null on a key asks for the anchor rows
// that reach none. Testing each joined row would also find an org that has one team
// with a webhook and another without.
func BindFilter(b expr.Binder, f semantic.Filter, subject expr.Expr) (expr.Expr, error) {
	tree, err := f.Syntax()
	if err != nil {
		return nil, err
	}
	field := FieldIn(subject)
	hasNone := field != nil && f.Op == semantic.IsNull && !field.Path.Proven() && field.isAlwaysSet()
	if hasNone {
		inner := *field
		inner.Path = nil
		subject = &inner
	}
	b.Resolve = func(n syntax.Node) (expr.Expr, error) {
		if _, ok := n.(*syntax.Name); ok {
			return subject, nil
		}
		return nil, nil
	}
	condition, err := b.Condition(tree)
	if err != nil || !hasNone {
		return condition, err
	}
	rows := Subquery{Start: Place{Entity: field.Path[0].From}, Entity: field.Entity, Back: field.Path.Reversed(), Where: expr.Not.Of(condition)}
	return expr.Not.Of(&Exists{Subquery: rows}), nil
}

// filter binds a definition's filter. Its times are in the calendar's zone, so that no
// request changes what a definition means.
func (h *Health) filter(key string, m *Model, field *Field, def semantic.Filter) Filter {
	condition, err := BindFilter(expr.Binder{Clock: m.Calendar.Clock, Declares: true, Check: h.noteComparisons}, def, m.Value(field))
	if _, isLabel := errors.AsType[*UnknownLabelError](err); isLabel {
		h.fault(key+".value", err)
	} else if err != nil {
		h.faultf(key+".value", "filter on %s, of type %s: %v", catalog.Spell(field.Column.Name), field.Column.DataType, err)
	}
	return Filter{field, def, condition}
}

// allOf returns the condition that all the filters hold, and also more, which may be nil.
func allOf(filters []Filter, more expr.Expr) expr.Expr {
	var conditions []expr.Expr
	for _, f := range filters {
		conditions = append(conditions, f.Condition)
	}
	return expr.AllOf(append(conditions, more)...)
}
