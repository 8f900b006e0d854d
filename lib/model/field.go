package model

import (
	"slices"
	"time"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// A Field is a column as seen from an anchor. It is the leaf of a bound expression.
type Field struct {
	// Ref spells the reference with the names that the definitions use.
	Ref    semantic.Ref
	Path   Path
	Entity *Entity
	Column *catalog.Column
}

// Type implements [expr.Expr].
func (f *Field) Type() expr.Type { return expr.TypeOf(f.Column) }

// Is reports whether two fields are one column at the end of one path.
func (f *Field) Is(g *Field) bool { return f.Column == g.Column && slices.Equal(f.Path, g.Path) }

// Field returns one of the entity's own columns, as seen from the entity.
func (e *Entity) Field(c *catalog.Column) *Field {
	return &Field{Ref: semantic.Ref{Owner: e.Name, Column: c.Name}, Entity: e, Column: c}
}

// isAlwaysSet reports whether the field is NULL only where its path finds no row:
// it is a key, or its column cannot be NULL.
func (f *Field) isAlwaysSet() bool {
	joined := slices.ContainsFunc(f.Path[len(f.Path)-1].Keys, func(k KeyPair) bool { return k.To == f.Column })
	return joined || !f.Column.Nullable || slices.Contains(f.Entity.Identity, f.Column)
}

// An Exists is the condition that an anchor row reaches some row along a path.
type Exists struct {
	Path Path
	// Where is what that row must pass. Its fields lie on the path.
	Where expr.Expr
}

// Type implements [expr.Expr].
func (*Exists) Type() expr.Type { return expr.Boolean }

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
	b.Resolve = func(n syntax.Node) (expr.Expr, error) {
		if _, ok := n.(*syntax.Name); ok {
			return subject, nil
		}
		return nil, nil
	}
	condition, err := b.Bind(tree)
	if err != nil {
		return nil, err
	}
	if field, ok := subject.(*Field); ok && f.Op == semantic.IsNull && !field.Path.Proven() && field.isAlwaysSet() {
		return expr.Not.Of(&Exists{field.Path, expr.Not.Of(condition)}), nil
	}
	return condition, nil
}

// A Filter is a definition's filter, with the field that it tests.
type Filter struct {
	*Field
	Def semantic.Filter
	// Condition is nil if the filter has a fault.
	Condition expr.Expr
}

// filter binds a definition's filter. Its times are in UTC, so that no request
// changes what a definition means.
func (h *Health) filter(key string, field *Field, def semantic.Filter) Filter {
	condition, err := BindFilter(expr.Binder{Zone: time.UTC}, def, field)
	if err != nil {
		h.faultf(key+".value", "filter on %s, of type %s: %v", catalog.Spell(field.Column.Name), field.Column.DataType, err)
	}
	return Filter{field, def, condition}
}

// Conditions returns those of the filters.
func Conditions(filters []Filter) []expr.Expr {
	conditions := make([]expr.Expr, len(filters))
	for i, f := range filters {
		conditions[i] = f.Condition
	}
	return conditions
}
