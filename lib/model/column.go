package model

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// A Column is one of an entity's columns of which the definitions say more than the catalog
// does, or one that they or a request compute.
type Column struct {
	// Column is the table's, or stands in for a computed one, with its type. It is nil if the
	// catalog has lost it.
	*catalog.Column
	Entity *Entity
	Def    semantic.Column
	// Value is what a computed column stands for, as seen from its entity. It is nil for a
	// stored column, and where there is a fault.
	Value expr.Expr
	// IsLet is set if a request defines it. Its name is then the agent's text.
	IsLet bool
	// Splits are those of the definition or, where that is silent, of the metrics over the column.
	Splits []*Field
	// IsOverridden is set on a computed column to which the policy has given its tag.
	IsOverridden bool
	// IsLevel is set if a metric takes a snapshot of it.
	IsLevel bool
	Health

	key string
}

// IsComputed reports whether the column has an expression.
func (c *Column) IsComputed() bool { return c.Def.Expr != "" || c.IsLet }

// Defined returns what the definitions say of one of the entity's columns, or nil.
func (e *Entity) Defined(c *catalog.Column) *Column {
	if i := slices.IndexFunc(e.Columns, func(d *Column) bool { return d.Column == c }); i >= 0 {
		return e.Columns[i]
	}
	return nil
}

// define is like [Entity.Defined], and adds the column if nothing is said of it yet.
func (e *Entity) define(c *catalog.Column) *Column {
	defined := e.Defined(c)
	if defined == nil {
		defined = &Column{Column: c, Entity: e}
		e.Columns = append(e.Columns, defined)
	}
	return defined
}

// Column finds a stored or computed column by its name, in another letter case if only one
// fits. It returns nil if there is none.
func (e *Entity) Column(name string) *catalog.Column {
	if c := computedNamed(e.Columns, e, name); c != nil && e.Table.Column(name) == nil {
		return c.Column
	}
	return e.Table.MatchColumn(name)
}

func computedNamed(columns []*Column, e *Entity, name string) *Column {
	for _, c := range columns {
		if c.Entity == e && c.IsComputed() && c.Column != nil && strings.EqualFold(c.Name, name) {
			return c
		}
	}
	return nil
}

// AllColumns returns the table's columns in their order, and then the computed ones that have no fault.
func (e *Entity) AllColumns() []*catalog.Column {
	columns := slices.Clip(e.Table.Columns)
	for _, c := range e.Columns {
		if c.Value != nil {
			columns = append(columns, c.Column)
		}
	}
	return columns
}

func (m *Model) declareColumns(e *Entity) {
	for _, def := range e.Def.Columns {
		c := &Column{Entity: e, Def: def, Health: Health{ID: ID{"entity", e.Name}}, key: "columns." + def.Name}
		switch {
		case def.Expr == "":
			c.Column = c.column(c.key, e.Table, def.Name)
		case e.Column(def.Name) != nil:
			c.faultf(c.key, "%s has a column %s already, so a computed one needs another name", e.Name, catalog.Spell(def.Name))
		default:
			c.Column = &catalog.Column{Name: def.Name}
			c.pending = func() {
				if tree := c.parse(c.key+".expr", def.Expr); tree != nil {
					c.fault(c.key+".expr", c.compute(m.definitionScope(e, &c.Health), tree))
				}
			}
		}
		if c.Column != nil && e.Defined(c.Column) != nil {
			c.faultf(c.key, "the column is listed twice")
		}
		e.Columns = append(e.Columns, c)
	}
}

// Let binds a column that a request defines. The scope's anchor is not used.
func (s Scope) Let(e *Entity, name string, tree syntax.Node) (*Column, error) {
	if err := e.Broken(); err != nil {
		return nil, err
	}
	if e.Column(name) != nil || computedNamed(s.Lets, e, name) != nil {
		return nil, fmt.Errorf("%s has a column %s already; choose another name", e.Name, catalog.Spell(name))
	}
	c := &Column{Column: &catalog.Column{Name: name}, Entity: e, IsLet: true}
	s.Owner, s.Reads = e, &c.Reads
	s.Router = s.Model.Router(e, s.Named(tree), s.Via)
	return c, c.compute(s, tree)
}

// compute binds the expression of a computed column, in a scope that is anchored at its entity.
func (c *Column) compute(s Scope, tree syntax.Node) error {
	s.declares = false // a test in a column is as guarded as its parts
	figures := Figures{Scope: s, Rows: s.reached}
	b := s.Binder()
	b.Resolve = func(n syntax.Node) (expr.Expr, error) {
		if expr.IsWindow(n) {
			return s.window(b, n.(*syntax.Call))
		}
		if word := syntax.Word(n); word != "" && (s.HasColumn(c.Entity, word) || s.Model.Metrics.Get(word) == nil) {
			return s.Resolve(n)
		}
		if figure, err := figures.Resolve(b, n); figure != nil || err != nil {
			return figure, err
		}
		return s.Resolve(n)
	}
	value, err := b.Value(tree)
	if err != nil {
		return err
	}
	if value, err = s.rollUp(expr.WithLongQuotients(value)); err != nil {
		return syntax.At(tree, err)
	}
	if err := checkSingle(value, nil); err != nil {
		return syntax.At(tree, err)
	}
	c.Value = value
	*c.Column = value.Type().Column(c.Name)
	c.Comment = c.Def.Description
	return nil
}

// window binds a window over the entity's rows.
func (s Scope) window(b expr.Binder, n *syntax.Call) (expr.Expr, error) {
	e, err := b.Call(n)
	if err != nil || s.Argument == "" {
		return e, err
	}
	return e, s.Model.CheckAdditive(e)
}

// checkSingle refuses an expression that has several values for one row at the end of at.
func checkSingle(e expr.Expr, at Path) error {
	for _, p := range PlacesIn(e) {
		shared := at.Shared(p.Path)
		if p.Up == 0 && (!p.Path[shared:].ToOne() || !at[shared:].Reversed().Proven()) {
			from := Place{Entity: slices.Concat(p.Path, at)[0].From}.then(at).Entity
			return fmt.Errorf("one %s can have several of %s, so the two cannot be mixed in one value. Aggregate the %[2]s rows in a let, or test for them with exists",
				from.Name, p.Entity.Name)
		}
	}
	return nil
}
