package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// An Aggregate is one figure of the distinct rows of an entity: a metric's measure, or a call
// such as sum(order.total) in a formula or a request.
type Aggregate struct {
	// Name is that of its metric, or else says in a few words what it is.
	Name string
	// Metric is nil for the agent's own, and for one in a computed column.
	Metric *Metric
	// Anchor is where all its paths start. The rows that it counts lie at the end of At, which
	// is nil unless the text reaches them by a join's name.
	Anchor *Entity
	At     Path
	Call   *expr.Call
	// Where keeps some rows, and only the groups that have any. Filter keeps some rows, and
	// removes no group. Each may be nil.
	Where, Filter expr.Expr
	// Time is the declared time column. It and the rest may be nil.
	Time     *Field
	Snapshot *Snapshot
	Active   *Active

	splits []*Field
	// inner is set on one that is written in a computed column.
	inner *innerScope
}

// A Snapshot keeps each series' last or first row in a bucket.
type Snapshot struct {
	First bool
	Per   []*Field
}

// Active holds the times between which a row counts.
type Active struct{ From, To *Field }

// At returns the condition that a row counts at a moment.
func (a *Active) At(m *Model, c expr.Clock, moment expr.Expr) expr.Expr {
	from, to := m.Value(a.From), m.Value(a.To)
	return expr.And.Of(
		expr.LessOrEqual.Of(from, c.As(from.Type().Class, moment)),
		expr.Or.Of(expr.IsNull.Of(to), expr.Greater.Of(to, c.As(to.Type().Class, moment))))
}

// CountOf returns the count of an entity's rows.
func CountOf(e *Entity) *Aggregate { return &Aggregate{Name: e.Name, Anchor: e, Call: expr.Count.Of()} }

// Counted returns the entity whose rows are counted.
func (a *Aggregate) Counted() *Entity { return Place{Entity: a.Anchor}.then(a.At).Entity }

func (a *Aggregate) isMeasure() bool { return a.Metric != nil && a.Metric.Measure != nil }

// Splits returns the fields across whose values it does not add up.
func (a *Aggregate) Splits() []*Field {
	if a.isMeasure() {
		return a.Metric.Splits
	}
	return addFields(a.splits, SplitsOf(a.Call)...)
}

// Unit returns that of its value, or "".
func (a *Aggregate) Unit() string {
	if a.isMeasure() && a.Metric.Def.Unit != "" {
		return a.Metric.Def.Unit
	}
	return expr.FactsOf(a.Call).Unit
}

// Same reports whether two aggregates have the same value in every call.
func (a *Aggregate) Same(b *Aggregate) bool {
	return a == b || a.Metric == b.Metric && a.Anchor == b.Anchor && slices.Equal(a.At, b.At) &&
		expr.Same(a.Call, b.Call) && expr.Same(a.Where, b.Where) && expr.Same(a.Filter, b.Filter)
}

// Broken returns the first fault of a definition that the aggregate needs, or nil.
func (a *Aggregate) Broken() error {
	err := a.Anchor.need()
	if a.Metric != nil {
		for _, p := range a.Metric.Reads.Paths {
			err = cmp.Or(err, p.need())
		}
	}
	return err
}

// aggregate binds a call of an aggregate function.
func (f Figures) aggregate(n *syntax.Call) (*Aggregate, error) {
	rows, err := f.CountedRows(n)
	if err != nil {
		return nil, err
	}
	s, at, err := f.Rows(rows)
	if err != nil {
		return nil, err
	}
	counted := Place{Entity: s.Anchor()}.then(at)
	if err := cmp.Or(s.Anchor().need(), at.need()); err != nil {
		return nil, err
	}
	s.Reads.Entities, s.Reads.Paths = addOnce(s.Reads.Entities, counted.Entity), addPaths(s.Reads.Paths, at)
	s.start = &counted
	plain := *n
	plain.Filter = nil
	if len(n.Args) == 1 && n.Func == "count" && isStar(n.Args[0]) {
		plain.Args, plain.Distinct = nil, false
	}
	call, err := s.Binder().Call(&plain)
	if err == nil {
		err = checkSingle(call, at)
	}
	if err == nil && s.Argument != "" {
		err = s.Model.CheckAdditive(call)
	}
	if err != nil {
		return nil, err
	}
	a := &Aggregate{Name: nameOf(n, rows), Anchor: s.Anchor(), At: at, Call: call.(*expr.Call), inner: s.inner}
	a.Filter, err = s.Binder().Condition(n.Filter)
	return a, err
}

func isStar(n syntax.Node) bool {
	name, ok := n.(*syntax.Name)
	return ok && name.Star
}

// nameOf writes an aggregate for a message: sum(order.total), or sum(…) of order.
func nameOf(n *syntax.Call, rows *syntax.Name) string {
	if len(n.Args) == 1 {
		if name, ok := n.Args[0].(*syntax.Name); ok {
			if n.Distinct {
				return n.Func + "(distinct " + name.String() + ")"
			}
			return n.Func + "(" + name.String() + ")"
		}
	}
	return n.Func + "(…) of " + rows.String()
}

// ErrNoOwner reports that an aggregate names no column, and nothing says whose rows it counts.
var ErrNoOwner = errors.New("it names no column, so say whose rows it reads, as in count(order.*)")

// A candidate is a row that an aggregate's argument names.
type candidate struct {
	rows *syntax.Name
	// root is the entity that the name starts from, and Place where it leads from there.
	root *Entity
	Place
}

// CountedRows returns the name of the rows that an aggregate counts: of those that its
// arguments name, the ones that reach all the others to-one.
func (s Scope) CountedRows(n *syntax.Call) (*syntax.Name, error) {
	candidates, err := s.candidates(n)
	if err != nil {
		return nil, err
	}
	rank := func(c candidate) int {
		switch {
		case !c.Path.ToOne():
			return 0
		case c.Path != nil:
			return 3
		case c.Entity == s.Owner:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return rank(a) - rank(b) })
	var names []string
	for _, c := range candidates {
		if rank(c) == 3 && len(candidates) > 1 { // two parents of one row
			c = candidate{syntax.NewName(c.root.Name), c.root, Place{Entity: c.root}}
		}
		if !slices.ContainsFunc(candidates, func(other candidate) bool { return !c.Entity.Reaches(other.Entity, true) }) {
			return c.rows, nil
		}
		names = addOnce(names, c.Entity.Name)
	}
	return nil, fmt.Errorf("it mixes columns of %s, and none of those reaches the others to-one, so no row has one value of it. "+
		"Aggregate each alone, or give one the other's figure in a let", strings.Join(names, " and "))
}

func (s Scope) candidates(n *syntax.Call) ([]candidate, error) {
	var all []candidate
	for _, name := range NamesIn(&syntax.Call{Args: n.Args, Order: n.Order}) {
		rows := &syntax.Name{Span: name.Span, Parts: RowsOf(name), Quoted: true}
		switch {
		case len(rows.Parts) > 0:
		case s.Owner == nil:
			return nil, syntax.At(name, fmt.Errorf("%s needs its entity, as in entity.%[1]s", catalog.Spell(name.Parts[0])))
		default:
			rows.Parts = []string{s.Owner.Name}
		}
		if slices.ContainsFunc(all, func(c candidate) bool { return slices.EqualFunc(c.rows.Parts, rows.Parts, s.Model.sameName) }) {
			continue
		}
		root, place, err := s.Root(rows)
		if err != nil {
			return nil, syntax.At(name, err)
		}
		all = append(all, candidate{rows, root, place})
	}
	switch {
	case all != nil:
		return all, nil
	case s.Owner == nil:
		return nil, ErrNoOwner
	}
	return []candidate{{syntax.NewName(s.Owner.Name), s.Owner, Place{Entity: s.Owner}}}, nil
}

// Root returns the entity that the name of some rows starts from, and where it leads from
// there. A join's name starts from the owner, or else from the join's near side.
func (s Scope) Root(rows *syntax.Name) (*Entity, Place, error) {
	t, err := s.target(rows.Parts[0], "")
	if err != nil {
		return nil, Place{}, err
	}
	root := t.Ends[0].goal()
	if t.Ends[0].Role != nil && s.Owner != nil {
		root = s.Owner
	}
	s.Router, s.Reads = s.Model.Router(root, nil, s.Via), new(Reads)
	p, err := s.routed(rows.Parts, "")
	return root, p, err
}

// NamesIn returns the columns and rows that a tree names, outside any exists. A * alone names none.
func NamesIn(n syntax.Node) (names []*syntax.Name) {
	switch n := n.(type) {
	case *syntax.Exists:
		return nil
	case *syntax.Name:
		if syntax.Keyword(n) == "" && !expr.IsStar(n) {
			return []*syntax.Name{n}
		}
	}
	for _, operand := range n.Operands() {
		names = append(names, NamesIn(operand)...)
	}
	return names
}
