// Package plan holds relational plans: trees of steps, each of which turns the rows
// of its inputs into other rows. Begin with [Query], [Step] and [NewAggregate].
//
// Each step can say on which columns its rows are unique. An [Aggregate] can only
// be made of rows that are unique at its anchor, so no plan counts a row twice.
//
// Steps do not change once a plan is made, and may be shared: a rewrite builds new
// ones. A step offers the columns of its inputs and those that it adds, except that
// an Aggregate, a [Union] and a [Merge] offer only their own.
package plan

import (
	"iter"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/query/expr"
)

// A Query is a whole plan, with the columns that it returns.
type Query struct {
	In      Step
	Columns []Assignment
	// Matched, if set, says of each row whether any data lies behind it.
	Matched *Column
	// Pooled, if set, is true in a row that stands for the cells that are too small to show.
	// Incomplete is true in every row if those may hold some of what was asked for.
	Pooled, Incomplete *Column
}

// Flags returns those of the columns that are set, and that only an answer reads.
func (q Query) Flags() []*Column {
	return slices.DeleteFunc([]*Column{q.Matched, q.Pooled, q.Incomplete}, func(c *Column) bool { return c == nil })
}

// A Step is one relational operation.
type Step interface {
	// Inputs returns the steps that it reads.
	Inputs() []Step
	// WithInputs returns the same step over others, which offer the same columns.
	WithInputs(inputs []Step) Step
	// UniqueOn reports whether no two of its rows agree on the key, and by which
	// of the database's indexes that is proven.
	UniqueOn(key Key) (Proof, bool)
}

// A Compound step is defined in terms of simpler ones. The policy and the rewrites
// see it whole, and the printer its expansion.
type Compound interface {
	Step
	Expand() Step
}

// A Key is a set of values that may tell rows apart.
type Key struct {
	// Grouped values agree as in GROUP BY, where NULL is the same as NULL.
	Grouped []expr.Expr
	// Matched values agree as in a join, where it is not. Only for those does a
	// unique index prove anything, since it lets NULL repeat.
	Matched []expr.Expr
}

func (k Key) matches(e expr.Expr) bool {
	return slices.ContainsFunc(k.Matched, func(m expr.Expr) bool { return expr.Same(expr.Unwrapped(m), e) })
}

func (k Key) has(e expr.Expr) bool { return expr.Holds(k.Grouped, e) || k.matches(e) }

func (k Key) hasAll(list []expr.Expr) bool {
	return !slices.ContainsFunc(list, func(e expr.Expr) bool { return !k.has(e) })
}

// A Proof lists the unique indexes that a step's uniqueness rests on.
type Proof []catalog.Uniqueness

// A Column is a value that each row of a step has. It is the leaf of a plan's
// expressions, and is known by its address: its name is only a hint for the SQL.
type Column struct {
	Name string
	// Scan is set on a column of a scan. Stored is then the table's, or nil for one that the
	// scan computes, and for its [Scan.Row].
	Scan   *Scan
	Stored *catalog.Column
	// Computed is the value of one that the scan computes, and Defined what it stands for.
	Computed expr.Expr
	Defined  *model.Column

	typ    expr.Type
	isTest bool
}

// NewTest returns a column that says whether a row was found, and so is never NULL.
func NewTest(name string) *Column { return &Column{Name: name, typ: expr.Boolean, isTest: true} }

// OfNulls returns what the column is in a row that a left join found no match for. See [expr.OfNulls].
func (c *Column) OfNulls() expr.Outcome {
	if c.isTest {
		return expr.Varies
	}
	return expr.AlwaysNull
}

// NewColumn returns a column for a step to add.
func NewColumn(name string, t expr.Type) *Column { return &Column{Name: name, typ: t} }

// Type implements [expr.Expr].
func (c *Column) Type() expr.Type { return c.typ }

// An Assignment gives a column its value.
type Assignment struct {
	Column *Column
	Value  expr.Expr
}

// Assign returns a new column with that value.
func Assign(name string, value expr.Expr) Assignment {
	return Assignment{NewColumn(name, value.Type()), value}
}

// Values returns the value of each assignment.
func Values(assignments []Assignment) []expr.Expr {
	values := make([]expr.Expr, len(assignments))
	for i, a := range assignments {
		values[i] = a.Value
	}
	return values
}

// Columns returns the column of each assignment.
func Columns(assignments []Assignment) []*Column {
	columns := make([]*Column, len(assignments))
	for i, a := range assignments {
		columns[i] = a.Column
	}
	return columns
}

// Exprs returns the columns as expressions.
func Exprs(columns ...*Column) []expr.Expr {
	exprs := make([]expr.Expr, len(columns))
	for i, c := range columns {
		exprs[i] = c
	}
	return exprs
}

// Carry returns a new column for each of the columns, with the same name and value.
func Carry(columns ...*Column) []Assignment {
	assignments := make([]Assignment, len(columns))
	for i, c := range columns {
		assignments[i] = Assign(c.Name, c)
	}
	return assignments
}

// Walk yields s and the steps beneath it, each before its inputs, and also those within a
// scan. A shared step is yielded wherever it is used.
func Walk(s Step) iter.Seq[Step] {
	return func(yield func(Step) bool) { walk(s, yield) }
}

func walk(s Step, yield func(Step) bool) bool {
	if scan, ok := s.(*Scan); ok {
		return yield(s) && walk(scan.Rows(), yield)
	}
	return yield(s) && !slices.ContainsFunc(s.Inputs(), func(in Step) bool { return !walk(in, yield) })
}

// Transform rebuilds a plan from its leaves up, with each step replaced by what
// change returns for it. A step that was shared still is.
func Transform(root Step, change func(Step) Step) Step {
	done := map[Step]Step{}
	var visit func(Step) Step
	visit = func(old Step) Step {
		inputs := old.Inputs()
		if inputs == nil {
			return change(old)
		}
		if s, ok := done[old]; ok {
			return s
		}
		changed := false
		for i, in := range inputs {
			inputs[i] = visit(in)
			changed = changed || inputs[i] != in
		}
		s := old
		if changed {
			s = old.WithInputs(inputs)
		}
		s = change(s)
		done[old] = s
		return s
	}
	return visit(root)
}

// ValueOf returns what one of the steps beneath s has given a column, or nil if none has.
func ValueOf(c *Column, s Step) expr.Expr {
	for step := range Walk(s) {
		assignments := Assigned(step)
		if i := slices.IndexFunc(assignments, func(a Assignment) bool { return a.Column == c }); i >= 0 {
			return assignments[i].Value
		}
	}
	return nil
}

// Assigned returns the columns that a step gives one value each, which those of a window or a union lack.
func Assigned(s Step) []Assignment {
	switch s := s.(type) {
	case *Project:
		return s.Columns
	case *Aggregate:
		return slices.Concat(s.groups, s.measures)
	case *Merge:
		return s.sources()
	}
	return nil
}
