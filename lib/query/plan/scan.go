package plan

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/query/expr"
)

// A Scan reads the rows of an entity: those of its table that pass its filters.
type Scan struct {
	Entity *model.Entity
	// Parent and Hop say how the scan was reached. They are nil at an anchor.
	Parent *Scan
	Hop    *model.Hop
	// Where holds the entity's filters, or is nil.
	Where expr.Expr

	// These are filled in when they are first asked for.
	row      *Column
	columns  []*Column
	children []*Scan
	tests    map[*model.Exists]*SemiJoin
}

// NewScan returns a scan of an anchor.
func NewScan(e *model.Entity) *Scan {
	s := &Scan{Entity: e}
	s.Where = expr.Replace(expr.AllOf(model.Conditions(e.Filters)...), func(leaf expr.Expr) expr.Expr {
		if f, ok := leaf.(*model.Field); ok {
			return s.Column(f.Column)
		}
		return leaf
	})
	return s
}

// Column returns the scan's column for one of its table's.
func (s *Scan) Column(c *catalog.Column) *Column {
	if i := slices.IndexFunc(s.columns, func(known *Column) bool { return known.Stored == c }); i >= 0 {
		return s.columns[i]
	}
	column := &Column{Name: c.Name, Scan: s, Stored: c, typ: expr.TypeOf(c)}
	s.columns = append(s.columns, column)
	return column
}

// Row implements [Anchor].
func (s *Scan) Row() *Column {
	if s.row == nil {
		s.row = &Column{Name: "row", Scan: s, typ: expr.Bigint}
	}
	return s.row
}

// Path returns the hops by which the scan was reached from its anchor.
func (s *Scan) Path() model.Path {
	if s.Parent == nil {
		return nil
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

// across returns a new scan of what lies across a hop.
func (s *Scan) across(h *model.Hop) *Scan {
	far := NewScan(h.To)
	far.Parent, far.Hop = s, h
	return far
}

// follow is like across, but gives the same scan for the same hop, so that paths
// which begin alike share their joins.
func (s *Scan) follow(h *model.Hop) *Scan {
	if i := slices.IndexFunc(s.children, func(child *Scan) bool { return child.Hop == h }); i >= 0 {
		return s.children[i]
	}
	s.children = append(s.children, s.across(h))
	return s.children[len(s.children)-1]
}

// link returns the keys by which the scan is joined to its parent.
func (s *Scan) link() []Pair {
	pairs := make([]Pair, len(s.Hop.Keys))
	for i, k := range s.Hop.Keys {
		pairs[i] = Pair{expr.JoinKey(s.Parent.Column(k.From), k.To, k.Collation), expr.JoinKey(s.Column(k.To), k.From, k.Collation)}
	}
	return pairs
}

// Joined is an anchor's rows, to which joins are added as expressions need them.
type Joined struct {
	Anchor *Scan
	Rows   Step
}

// Reach LEFT JOINs along a path, as far as that has not been done, and returns the
// scan at its end.
func (j *Joined) Reach(path model.Path) *Scan {
	at := j.Anchor
	for _, h := range path {
		at = at.follow(h)
		if !j.reads(at) {
			j.Rows = &Join{Left: j.Rows, Right: at, On: at.link(), KeepsUnmatched: true}
		}
	}
	return at
}

func (j *Joined) reads(s Step) bool {
	for step := range Walk(j.Rows) {
		if step == s {
			return true
		}
	}
	return false
}

// Place returns a bound expression in terms of the rows' columns, having joined
// what it names.
func (j *Joined) Place(e expr.Expr) expr.Expr { return j.place(e, 0) }

// place is like Place, for rows whose anchor lies that many hops along each path.
func (j *Joined) place(e expr.Expr, skipped int) expr.Expr {
	return expr.Replace(e, func(leaf expr.Expr) expr.Expr {
		switch leaf := leaf.(type) {
		case *model.Field:
			return j.Reach(leaf.Path[skipped:]).Column(leaf.Column)
		case *model.Exists:
			test := *j.Anchor.test(leaf)
			if !j.reads(test.Right) {
				test.Left = j.Rows
				j.Rows = &test
			}
			return test.Found
		}
		return leaf
	})
}

// test returns a semi-join, short of its left side, that asks of each row of the
// scan whether something exists. Its rows are its own, and no other join's.
func (s *Scan) test(e *model.Exists) *SemiJoin {
	if s.tests[e] == nil {
		first := s.across(e.Path[0])
		far := Joined{first, first}
		far.Reach(e.Path[1:])
		where := far.place(e.Where, 1)
		if s.tests == nil {
			s.tests = map[*model.Exists]*SemiJoin{}
		}
		s.tests[e] = &SemiJoin{Right: Where(far.Rows, where), On: first.link(), Found: NewColumn("found", expr.Boolean)}
	}
	return s.tests[e]
}
