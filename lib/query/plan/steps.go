package plan

import (
	"slices"

	"sb/lib/query/expr"
)

// A Filter keeps the rows for which a condition is true.
type Filter struct {
	In        Step
	Condition expr.Expr
}

// Where returns the rows of in that pass all the conditions.
func Where(in Step, conditions ...expr.Expr) Step {
	if all := expr.AllOf(conditions...); all != nil {
		return &Filter{in, all}
	}
	return in
}

// Inputs implements [Step].
func (s *Filter) Inputs() []Step { return []Step{s.In} }

// WithInputs implements [Step].
func (s *Filter) WithInputs(in []Step) Step { return &Filter{in[0], s.Condition} }

// UniqueOn implements [Step].
func (s *Filter) UniqueOn(key Key) (Proof, bool) { return s.In.UniqueOn(key) }

// A Project adds columns, each computed from one row.
type Project struct {
	In      Step
	Columns []Assignment
}

// Inputs implements [Step].
func (s *Project) Inputs() []Step { return []Step{s.In} }

// WithInputs implements [Step].
func (s *Project) WithInputs(in []Step) Step { return &Project{in[0], s.Columns} }

// UniqueOn implements [Step].
func (s *Project) UniqueOn(key Key) (Proof, bool) { return s.In.UniqueOn(key) }

// A Window adds columns whose values hold window functions.
type Window struct {
	In      Step
	Columns []Assignment
}

// Inputs implements [Step].
func (s *Window) Inputs() []Step { return []Step{s.In} }

// WithInputs implements [Step].
func (s *Window) WithInputs(in []Step) Step { return &Window{in[0], s.Columns} }

// UniqueOn implements [Step].
func (s *Window) UniqueOn(key Key) (Proof, bool) { return s.In.UniqueOn(key) }

// A Pair is a value of each side of a join, which must be equal.
type Pair struct {
	Left, Right expr.Expr
	// NullsMatch is set if NULL is equal to NULL here.
	NullsMatch bool
}

// A Join pairs each row on the left with those on the right that match it.
type Join struct {
	Left, Right Step
	On          []Pair
	// Where is what else a pair of rows must pass, or nil.
	Where expr.Expr
	// KeepsUnmatched makes it a LEFT JOIN.
	KeepsUnmatched bool
}

// Inputs implements [Step].
func (s *Join) Inputs() []Step { return []Step{s.Left, s.Right} }

// WithInputs implements [Step].
func (s *Join) WithInputs(in []Step) Step {
	return &Join{in[0], in[1], s.On, s.Where, s.KeepsUnmatched}
}

// UniqueOn implements [Step]. The key must pick one row on the left, and then, with
// the values that this row is matched on, one on the right.
func (s *Join) UniqueOn(key Key) (Proof, bool) {
	left, ok := s.Left.UniqueOn(key)
	if !ok {
		return nil, false
	}
	right, ok := s.rightUniqueOn(key)
	return append(left, right...), ok
}

// IsToOne reports whether each row on the left matches one row at most, as is proven or checked.
func (s *Join) IsToOne() bool {
	_, ok := s.rightUniqueOn(Key{})
	return ok
}

func (s *Join) rightUniqueOn(key Key) (Proof, bool) {
	if scan, ok := s.Right.(*Scan); ok && scan.Trusted {
		return nil, true
	}
	key = Key{slices.Clip(key.Grouped), slices.Clip(key.Matched)}
	for _, p := range s.On {
		if p.NullsMatch {
			key.Grouped = append(key.Grouped, p.Right)
		} else {
			key.Matched = append(key.Matched, p.Right)
		}
	}
	return s.Right.UniqueOn(key)
}

// A SemiJoin adds to each row on the left whether any row on the right matches it.
type SemiJoin struct {
	Left, Right Step
	On          []Pair
	// Where is what else a pair of rows must pass, or nil. Outer lists the values on the left
	// that conditions within Right read.
	Where expr.Expr
	Outer []expr.Expr
	Found *Column
}

// Inputs implements [Step].
func (s *SemiJoin) Inputs() []Step { return []Step{s.Left, s.Right} }

// WithInputs implements [Step].
func (s *SemiJoin) WithInputs(in []Step) Step {
	return &SemiJoin{in[0], in[1], s.On, s.Where, s.Outer, s.Found}
}

// UniqueOn implements [Step].
func (s *SemiJoin) UniqueOn(key Key) (Proof, bool) { return s.Left.UniqueOn(key) }

// IsAmong reports whether one of the conditions is this test, or its negation. Postgres makes a join of such a test.
func (s *SemiJoin) IsAmong(conditions []expr.Expr) bool {
	return slices.ContainsFunc(conditions, func(c expr.Expr) bool {
		not := expr.CallOf(c, expr.Not)
		return c == s.Found || not != nil && not.Args[0] == s.Found
	})
}

// A First keeps one row of those that agree on Per: the first in its order or, with
// none, any.
type First struct {
	In    Step
	Per   []expr.Expr
	Order []expr.Order
	// TieBreak settles the order where it leaves several rows first.
	TieBreak []expr.Order
}

// Inputs implements [Step].
func (s *First) Inputs() []Step { return []Step{s.In} }

// WithInputs implements [Step].
func (s *First) WithInputs(in []Step) Step { return &First{in[0], s.Per, s.Order, s.TieBreak} }

// UniqueOn implements [Step].
func (s *First) UniqueOn(key Key) (Proof, bool) {
	if proof, ok := s.In.UniqueOn(key); ok {
		return proof, true
	}
	return nil, key.hasAll(s.Per)
}

// A Limit sorts rows, passes over Offset of them, and keeps Count.
type Limit struct {
	In            Step
	Order         []expr.Order
	Count, Offset int
	// NotNull, if set, is a stored column whose NOT NULL constraint the order relies on.
	NotNull *Column
}

// Inputs implements [Step].
func (s *Limit) Inputs() []Step { return []Step{s.In} }

// WithInputs implements [Step].
func (s *Limit) WithInputs(in []Step) Step {
	return &Limit{in[0], s.Order, s.Count, s.Offset, s.NotNull}
}

// UniqueOn implements [Step].
func (s *Limit) UniqueOn(key Key) (Proof, bool) { return s.In.UniqueOn(key) }

// A Union stacks the rows of its branches.
type Union struct {
	Name     string
	Columns  []*Column
	Branches []Branch

	row *Column
}

// A Branch gives a value for each column of its union. Nil stands for NULL.
type Branch struct {
	In     Step
	Values []expr.Expr
}

// NewUnion returns a union with those columns.
func NewUnion(name string, columns []*Column, branches ...Branch) *Union {
	return &Union{name, columns, branches, NewColumn("row", expr.Bigint)}
}

// Row implements [Anchor].
func (s *Union) Row() *Column { return s.row }

// Inputs implements [Step].
func (s *Union) Inputs() []Step {
	inputs := make([]Step, len(s.Branches))
	for i, b := range s.Branches {
		inputs[i] = b.In
	}
	return inputs
}

// WithInputs implements [Step].
func (s *Union) WithInputs(in []Step) Step {
	branches := slices.Clone(s.Branches)
	for i := range branches {
		branches[i].In = in[i]
	}
	return &Union{s.Name, s.Columns, branches, s.row}
}

// UniqueOn implements [Step].
func (s *Union) UniqueOn(key Key) (Proof, bool) { return nil, key.has(s.row) }

// A Series repeats each row of In for each time from First to Last, which it adds as
// a column. With no In it is just those times.
type Series struct {
	In                Step
	Column            *Column
	First, Last, Step expr.Expr
}

// Inputs implements [Step].
func (s *Series) Inputs() []Step {
	if s.In == nil {
		return nil
	}
	return []Step{s.In}
}

// WithInputs implements [Step].
func (s *Series) WithInputs(in []Step) Step { return &Series{in[0], s.Column, s.First, s.Last, s.Step} }

// UniqueOn implements [Step].
func (s *Series) UniqueOn(key Key) (Proof, bool) {
	if !key.has(s.Column) || s.In == nil {
		return nil, key.has(s.Column)
	}
	return s.In.UniqueOn(key)
}

// A Shared step is computed once, under a name, however many steps read it.
type Shared struct {
	Name string
	In   Step
	// Materialized is set if that matters even where only one step reads it.
	Materialized bool
}

// Inputs implements [Step].
func (s *Shared) Inputs() []Step { return []Step{s.In} }

// WithInputs implements [Step].
func (s *Shared) WithInputs(in []Step) Step { return &Shared{s.Name, in[0], s.Materialized} }

// UniqueOn implements [Step].
func (s *Shared) UniqueOn(key Key) (Proof, bool) { return s.In.UniqueOn(key) }

// A Result is the rows of one stage of a call, as the next one counts them.
type Result struct {
	In  Step
	row *Column
}

// NewResult returns the rows of a step as an [Anchor].
func NewResult(in Step) *Result { return &Result{in, NewColumn("row", expr.Bigint)} }

// Row implements [Anchor].
func (s *Result) Row() *Column { return s.row }

// Inputs implements [Step].
func (s *Result) Inputs() []Step { return []Step{s.In} }

// WithInputs implements [Step].
func (s *Result) WithInputs(in []Step) Step { return &Result{in[0], s.row} }

// UniqueOn implements [Step].
func (s *Result) UniqueOn(key Key) (Proof, bool) { return nil, key.has(s.row) }

// A Repack gathers all rows into one, and gives them out again in an order. Postgres cannot see through
// it, so the statistics of what lies beneath have no say in how it runs the steps above.
//
// It offers only its own columns.
type Repack struct {
	In      Step
	Columns []Assignment
	// Order must leave no ties.
	Order []expr.Order
}

// Inputs implements [Step].
func (s *Repack) Inputs() []Step { return []Step{s.In} }

// WithInputs implements [Step].
func (s *Repack) WithInputs(in []Step) Step { return &Repack{in[0], s.Columns, s.Order} }

// UniqueOn implements [Step].
func (s *Repack) UniqueOn(Key) (Proof, bool) { return nil, false }
