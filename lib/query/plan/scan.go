package plan

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/query/expr"
)

// A Scan reads the rows of an entity: those of its table that pass its conditions. Unlike
// other steps it grows while a plan is being made, as more is asked of it.
type Scan struct {
	Entity *model.Entity
	// Parent and Hop say how the scan was joined. They are nil at an anchor.
	Parent *Scan
	Hop    *model.Hop
	// Trusted is set once an expression relies on its hop being to-one, which is only declared.
	// Whoever runs the plan must then run [Repeats] too.
	Trusted bool

	// own is its table, with what must be computed before any other step sees the rows: the
	// entity's conditions, windows over all its rows, and computed keys. The joins that those
	// need are its own, so that no condition of a call has a say in them.
	own Joined
	// joinable is what its hop asks of a row. It is tested last, since a window sees the other rows too.
	joinable expr.Expr
	// sortable says which columns may settle the order of rows in a window.
	sortable func(*catalog.Column) bool
	// origin is the path to the anchor of a subquery.
	origin model.Path
	// given is set by [NewScanOf].
	given []*Column

	// These are filled in when they are first asked for.
	row        *Column
	columns    []*Column
	computed   map[*model.Column]*Column
	children   []child
	subqueries []*subquery
}

// A child is a scan that is joined to another, for that one's own rows or for a call's.
type child struct {
	*Scan
	private bool
}

// A Table is all the rows of a scan's table. It is found only in [Scan.Rows].
type Table struct{ Scan *Scan }

// Inputs implements [Step].
func (*Table) Inputs() []Step { return nil }

// WithInputs implements [Step].
func (s *Table) WithInputs([]Step) Step { return s }

// UniqueOn implements [Step].
func (s *Table) UniqueOn(key Key) (Proof, bool) { return s.Scan.UniqueOn(key) }

// NewScan returns a scan of an anchor. Sortable may be nil.
func NewScan(e *model.Entity, sortable func(*catalog.Column) bool) *Scan {
	s := &Scan{Entity: e, sortable: sortable}
	s.own = Joined{Anchor: s, Rows: &Table{s}, private: true}
	s.own.Keep(s.own.PlaceSingle(e.Where))
	return s
}

// NewScanOf returns a scan of an entity that has no table: its rows are those of a step. Columns
// has one of the step's for each of the entity's.
func NewScanOf(e *model.Entity, rows Step, columns []*Column) *Scan {
	s := &Scan{Entity: e, given: columns}
	s.own = Joined{Anchor: s, Rows: rows, private: true}
	return s
}

// Rows returns the steps that make the scan's rows. Rewrites leave those as they are.
func (s *Scan) Rows() Step { return Where(s.own.Rows, s.joinable) }

// Column returns the scan's column for one of its table's.
func (s *Scan) Column(c *catalog.Column) *Column {
	if s.given != nil {
		return s.given[slices.Index(s.Entity.Table.Columns, c)]
	}
	if i := slices.IndexFunc(s.columns, func(known *Column) bool { return known.Stored == c }); i >= 0 {
		return s.columns[i]
	}
	column := &Column{Name: c.Name, Scan: s, Stored: c, typ: expr.TypeOf(c)}
	s.columns = append(s.columns, column)
	return column
}

// Columns returns those that [Scan.Column] has been asked for.
func (s *Scan) Columns() []*Column { return s.columns }

// ownColumn is like [Scan.Column], and has the scan compute a field that is not stored.
func (s *Scan) ownColumn(f *model.Field) *Column {
	c := f.Computed
	if c == nil {
		return s.Column(f.Column)
	}
	if s.computed[c] == nil {
		column := &Column{Name: nameOf(c), Scan: s, Defined: c, typ: f.Type()}
		value := s.own.PlaceSingle(expr.Rewrite(expr.KeptApart(c.Value, nil), s.ofAllRows))
		var ties []expr.Order
		if key := s.Entity.Key(); s.sortable != nil && expr.HasWindow(value) && !slices.ContainsFunc(key, func(c *catalog.Column) bool { return !s.sortable(c) }) {
			ties = s.orderBy(key, false)
		}
		rows, values := LiftWindows(s.own.Rows, ties, value)
		s.own.Rows = &Project{rows, []Assignment{{column, values[0]}}}
		column.Computed = values[0]
		if s.computed == nil {
			s.computed = map[*model.Column]*Column{}
		}
		s.computed[c] = column
	}
	return s.computed[c]
}

// ofAllRows computes an aggregate over () from a second scan, and returns its column. A window
// would have to hold all the rows, whatever a call goes on to keep. For anything else it returns nil.
func (s *Scan) ofAllRows(e expr.Expr) expr.Expr {
	call, ok := e.(*expr.Call)
	if !ok || !call.Func.IsAggregate() || call.Over == nil || call.Over.Partition != nil || call.Over.Order != nil || call.Over.Frame != nil {
		return nil
	}
	call = call.OverWindow(nil)
	if expr.HasWindow(call) {
		return nil
	}
	all := From(NewScan(s.Entity, s.sortable))
	figure := Assign(call.Func.Name, all.PlaceSingle(call))
	s.own.Rows = &Join{Left: s.own.Rows, Right: Measure(all, nil, []Assignment{figure}).ByKeys()}
	return figure.Column
}

// nameOf returns a computed column's name for the SQL, which is never the agent's text.
func nameOf(c *model.Column) string {
	if c.IsLet {
		return "let"
	}
	return c.Name
}

func (s *Scan) orderBy(columns []*catalog.Column, descending bool) []expr.Order {
	orders := make([]expr.Order, len(columns))
	for i, c := range columns {
		orders[i] = expr.Order{Expr: expr.Comparable(s.Column(c)), Descending: descending}
	}
	return orders
}

// Present returns the condition that a joined scan has a row for the one at hand.
func (s *Scan) Present() expr.Expr {
	return expr.NotNull(s.ownColumn(s.Entity.Field(s.Hop.Keys[0].To)))
}

// Row implements [Anchor].
func (s *Scan) Row() *Column {
	if s.row == nil {
		s.row = &Column{Name: "row", Scan: s, typ: expr.Bigint}
	}
	return s.row
}

// Path returns the hops by which the scan was reached from the plan's anchor.
func (s *Scan) Path() model.Path {
	if s.Parent == nil {
		return slices.Clone(s.origin)
	}
	return append(s.Parent.Path(), s.Hop)
}

// Inputs implements [Step].
func (*Scan) Inputs() []Step { return nil }

// WithInputs implements [Step].
func (s *Scan) WithInputs([]Step) Step { return s }

// UniqueOn implements [Step].
func (s *Scan) UniqueOn(key Key) (Proof, bool) {
	if key.has(s.Row()) {
		return nil, true
	}
	var matched []string
	for _, c := range s.columns {
		if key.matches(c) {
			matched = append(matched, c.Name)
		}
	}
	if index := s.Entity.Table.UniqueOn(matched); index != nil {
		return Proof{{Table: s.Entity.Table.Relation, Columns: index.Columns}}, true
	}
	return nil, false
}

// follow returns the scan across a hop: the same for the same hop, so that paths which begin
// alike share their joins.
func (s *Scan) follow(h *model.Hop, private bool) *Scan {
	if i := slices.IndexFunc(s.children, func(c child) bool { return c.Hop == h && c.private == private }); i >= 0 {
		return s.children[i].Scan
	}
	far := NewScan(h.To, s.sortable)
	far.Parent, far.Hop = s, h
	far.joinable = far.farConditions(h)
	s.children = append(s.children, child{far, private})
	return far
}

// farConditions returns the parts of a hop's where that test only this scan, its far side.
func (s *Scan) farConditions(h *model.Hop) expr.Expr {
	own := slices.DeleteFunc(expr.Conjuncts(h.Where), func(c expr.Expr) bool { return model.Outer(c) != nil })
	return expr.Replace(expr.AllOf(own...), func(leaf expr.Expr) expr.Expr {
		if f, ok := leaf.(*model.Field); ok {
			return s.ownColumn(f)
		}
		return leaf
	})
}
