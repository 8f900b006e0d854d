package model

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// A Place is a row as seen from an anchor.
type Place struct {
	// Up is 0 if the path starts from the anchor of the expression at hand. Within a
	// [Subquery], 1 is the anchor around that, and so on.
	Up     int
	Path   Path
	Entity *Entity
}

// Is reports whether two places are the end of one path.
func (p Place) Is(q Place) bool {
	return p.Up == q.Up && p.Entity == q.Entity && slices.Equal(p.Path, q.Path)
}

// then returns the place that lies further along a path.
func (p Place) then(more Path) Place {
	if len(more) > 0 {
		p.Path, p.Entity = slices.Concat(p.Path, more), more[len(more)-1].To
	}
	return p
}

// A Field is a column at a place. It is the leaf of a bound expression.
type Field struct {
	// Ref spells the reference with the names that the definitions use.
	Ref semantic.Ref
	Place
	// Column is the table's, or stands in for a computed one.
	Column *catalog.Column
	// Computed is nil for a stored column.
	Computed *Column
	// Chain holds the names that lead to its row, if the text gives several.
	Chain []string
}

// Name returns one by which any anchor finds the field.
func (f *Field) Name() *syntax.Name {
	if f.Chain != nil {
		return syntax.NewName(append(slices.Clip(f.Chain), f.Ref.Column)...)
	}
	return syntax.NewName(f.Ref.Owner, f.Ref.Column)
}

// Field returns one of the entity's own columns, as seen from the entity.
func (e *Entity) Field(c *catalog.Column) *Field {
	f := &Field{Ref: semantic.Ref{Owner: e.Name, Column: c.Name}, Place: Place{Entity: e}, Column: c}
	if defined := e.Defined(c); defined != nil && defined.IsComputed() {
		f.Computed = defined
	}
	return f
}

// Type implements [expr.Expr].
func (f *Field) Type() expr.Type {
	if f.Computed != nil {
		return f.Computed.Value.Type()
	}
	return expr.TypeOf(f.Column)
}

// Terms returns the size of what the field stands for. See [expr.Terms].
func (f *Field) Terms() int {
	if f.Computed != nil {
		return 1 + expr.Terms(f.Computed.Value)
	}
	return 1
}

// Is reports whether two fields are one column at one place.
func (f *Field) Is(g *Field) bool { return f.Column == g.Column && f.Place.Is(g.Place) }

// Same implements [expr.Leaf].
func (f *Field) Same(e expr.Expr) bool {
	g, ok := e.(*Field)
	return ok && f.Is(g)
}

// from returns a field of one entity's as seen from where that entity lies at p.
func (f *Field) from(p Place) *Field {
	moved := *f
	moved.Place = p.then(f.Path)
	return &moved
}

// Along returns a field of the entity at the end of a path, as seen from its start.
func (f *Field) Along(p Path) *Field { return f.from(Place{Entity: f.Entity}.then(p)) }

// Stored returns the stored columns that the field's value is made from.
func (f *Field) Stored() []*catalog.Column {
	if f.Computed == nil {
		return []*catalog.Column{f.Column}
	}
	var columns []*catalog.Column
	for _, part := range f.Computed.Reads.Fields {
		if part.Computed == nil {
			columns = append(columns, part.Column)
		}
	}
	return columns
}

// MayBeNull reports whether the field's column can be NULL, or a key on the way to it.
func (f *Field) MayBeNull() bool {
	return f.Column.Nullable || f.Path.optionalHops() > 0
}

// isAlwaysSet reports whether the field is NULL only where its path finds no row:
// it is a key, or its column cannot be NULL.
func (f *Field) isAlwaysSet() bool {
	joined := slices.ContainsFunc(f.Path[len(f.Path)-1].Keys, func(k KeyPair) bool { return k.To == f.Column })
	return joined || !f.Column.Nullable || slices.Contains(f.Entity.Identity, f.Column)
}

// Value returns a field as expressions see it: a timestamp with no zone is an instant, if
// the calendar says in which zone it was written.
func (m *Model) Value(f *Field) expr.Expr {
	if m.Calendar.StoredZone == nil || f.Computed != nil || f.Column.Class() != catalog.Timestamp {
		return f
	}
	return expr.Clock{Zone: m.Calendar.StoredZone}.Shift(f)
}

// FieldIn returns the field of which e is the [Model.Value], also beneath [expr.Comparable].
// It returns nil for any other expression.
func FieldIn(e expr.Expr) *Field {
	e = expr.Unwrapped(e)
	if shifted := expr.CallOf(e, expr.AtTimeZone); shifted != nil && !shifted.Requested {
		e = shifted.Args[0]
	}
	f, _ := e.(*Field)
	return f
}
