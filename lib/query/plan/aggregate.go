package plan

import (
	"errors"
	"slices"

	"sb/lib/query/expr"
)

// An Anchor is a step whose rows an aggregate can count: a [Scan], a [Union], a
// [Result] or another [Aggregate].
type Anchor interface {
	Step
	// Row returns a column that stands for the identity of each row. It tells
	// apart even rows that are alike in all else.
	Row() *Column
}

// An Aggregate gives one row for each group, with measures of the anchor's rows in
// that group. With no groups it gives one row. Only [NewAggregate] can make one.
type Aggregate struct {
	in               Step
	anchor           Anchor
	groups, measures []Assignment
	proof            Proof
	row              *Column
	byKeys           bool
	// rollup is set if it computes that for all rows.
	rollup expr.Expr
}

// ErrRepeatedRows reports an aggregate over rows in which a join may have repeated
// those that it counts.
var ErrRepeatedRows = errors.New("a row of the anchor may occur twice in one group")

// NewAggregate aggregates rows in which each of the anchor's provably occurs at most
// once in a group. Other rows are an error, unless repeats change none of the
// measures, as with min or a count of distinct values. The anchor may then be nil.
func NewAggregate(in Step, anchor Anchor, groups, measures []Assignment) (*Aggregate, error) {
	a := &Aggregate{in: in, anchor: anchor, groups: groups, measures: measures, row: NewColumn("row", expr.Bigint)}
	if !slices.ContainsFunc(measures, countsRepeats) {
		return a, nil
	}
	if anchor == nil {
		return nil, ErrRepeatedRows
	}
	var unique bool
	a.proof, unique = in.UniqueOn(Key{Grouped: append(Values(groups), anchor.Row())})
	if !unique {
		return nil, ErrRepeatedRows
	}
	return a, nil
}

// MustAggregate is like [NewAggregate], for rows that were built to be unique. If they
// are not, that is a fault of the compiler, and it panics.
func MustAggregate(in Step, anchor Anchor, groups, measures []Assignment) *Aggregate {
	a, err := NewAggregate(in, anchor, groups, measures)
	if err != nil {
		panic(err)
	}
	return a
}

func countsRepeats(measure Assignment) bool {
	for e := range expr.Walk(measure.Value) {
		if call, ok := e.(*expr.Call); ok && call.Func.IsAggregate() && !call.IgnoresRepeats() {
			return true
		}
	}
	return false
}

// Measure aggregates the distinct anchor rows of each group, however often the joins
// have repeated them. That is what a metric means.
func Measure(joined Joined, groups, measures []Assignment) *Aggregate {
	return MustAggregate(joined.Once(append([]expr.Expr{joined.Anchor.Row()}, Values(groups)...)...), joined.Anchor, groups, measures)
}

// ByKeys marks a new aggregate as one whose groups are only there to be joined on, and returns it.
func (a *Aggregate) ByKeys() *Aggregate {
	a.byKeys = true
	return a
}

// IsByKeys reports whether the aggregate was marked by [Aggregate.ByKeys].
func (a *Aggregate) IsByKeys() bool { return a.byKeys }

// Repeats reports whether two aggregates have the same rows, column by column, since they compute the same
// rollup. That happens where one computed column is read both by a call and by another such column.
func (a *Aggregate) Repeats(b *Aggregate) bool {
	return a.rollup != nil && b.rollup != nil && expr.Same(a.rollup, b.rollup)
}

// Narrowed returns a rollup of fewer rows. It repeats only those that were narrowed for the same reason.
func (a *Aggregate) Narrowed(rows Joined, reason ...expr.Expr) *Aggregate {
	b := Measure(rows, a.groups, a.measures).ByKeys()
	if a.rollup != nil {
		b.rollup = expr.Row.Of(append([]expr.Expr{a.rollup}, reason...)...)
	}
	return b
}

// Columns returns those of the groups, and then those of the measures.
func (a *Aggregate) Columns() []*Column { return Columns(slices.Concat(a.groups, a.measures)) }

// Joined returns what [Measure] made the aggregate of. It is false unless the anchor is the
// scan that all else is joined to.
func (a *Aggregate) Joined() (Joined, bool) {
	anchor, ok := a.anchor.(*Scan)
	ok = ok && anchor.Parent == nil
	if first, is := a.in.(*First); is && first.Order == nil {
		return Joined{Anchor: anchor, Rows: first.In}, ok
	}
	return Joined{Anchor: anchor, Rows: a.in}, ok
}

// In returns the rows that are aggregated.
func (a *Aggregate) In() Step { return a.in }

// Groups returns what they are grouped by.
func (a *Aggregate) Groups() []Assignment { return slices.Clip(a.groups) }

// Measures returns the aggregates that are taken of each group.
func (a *Aggregate) Measures() []Assignment { return slices.Clip(a.measures) }

// Proof returns the unique indexes without which a row could count twice.
func (a *Aggregate) Proof() Proof { return a.proof }

// WithMeasures returns the aggregate with other measures of the same rows.
func (a *Aggregate) WithMeasures(measures ...Assignment) *Aggregate { return a.with(a.in, measures) }

func (a *Aggregate) with(in Step, measures []Assignment) *Aggregate {
	b := MustAggregate(in, a.anchor, a.groups, measures)
	b.row, b.byKeys = a.row, a.byKeys
	if len(measures) == len(a.measures) {
		b.rollup = a.rollup
	}
	return b
}

// Row implements [Anchor].
func (a *Aggregate) Row() *Column { return a.row }

// Inputs implements [Step].
func (a *Aggregate) Inputs() []Step { return []Step{a.in} }

// WithInputs implements [Step]. It panics as [MustAggregate] does.
func (a *Aggregate) WithInputs(in []Step) Step { return a.with(in[0], a.measures) }

// UniqueOn implements [Step].
func (a *Aggregate) UniqueOn(key Key) (Proof, bool) {
	return nil, key.has(a.row) || key.hasAll(Exprs(Columns(a.groups)...))
}
