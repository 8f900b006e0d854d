// Package bind is the compiler's second stage. It finds what each name in a request
// means, chooses the path from each aggregate's anchor to it, and gives every expression
// its type. Begin with [Binder.Bind] and [Query].
//
// Both tools are read into one [statement], and bound alike from there.
package bind

import (
	"slices"

	"sb/lib/model"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
	"sb/lib/query/request"
)

// A Query is a request in which nothing is left to choose.
type Query struct {
	Calendar *calendar.Calendar
	// Untimed is set if a grain was asked for, and there is no time column.
	Untimed bool
	Fill    bool

	// Measures are what the first stage aggregates. A listing has one, which stands for its rows.
	Measures []*Measure
	// Readings lists all that the first stage reads of them, and what decides which rows it has.
	Readings []Reading
	Listing  *Listing
	Stages   []*Stage
	// From is the entity that the request named as that, or nil.
	From *model.Entity
	// Reads is all that the request names, and Via the joins that it asked for.
	Reads *model.Reads
	Via   []*model.Join
	Lets  []*model.Column
	// Omitted counts the columns that a star left out, since they may not be shown.
	Omitted int

	// Limit is the most rows in the answer, and Kept the most in all of its pages. Asked is the
	// request's own limit on the last stage, or 0.
	Limit, Kept, Asked int
	// Cursor says where the answer begins. For a request that has none, it holds only the offset.
	Cursor request.Cursor
}

// First returns the stage that reads the entities' rows.
func (q *Query) First() *Stage { return q.Stages[0] }

// Last returns the stage that is the answer.
func (q *Query) Last() *Stage { return q.Stages[len(q.Stages)-1] }

// Anchor returns the entity of the request's first aggregate, or that of its listing.
func (q *Query) Anchor() *model.Entity { return q.Measures[0].Anchor }

// A Listing says which joined rows are rows of the result, where a call has no aggregate.
type Listing struct {
	// Branch leads to the rows that are listed one by one. It is nil if those are the anchor's.
	Branch model.Path
	// Key orders the rows, and IsTotal is set if no two agree on it.
	Key     []expr.Expr
	IsTotal bool
}

// A Measure is an aggregate as one request sees it.
type Measure struct {
	*model.Aggregate
	// View may be shared with the other measures of the anchor.
	View *View
	// Time is nil when the request has no use for a time column.
	Time *model.Field
	// TimeIsInferred is set if neither the request nor a definition names it.
	TimeIsInferred bool
	// IsCompanion is set if it only counts rows to decide which groups there are.
	IsCompanion bool

	inFormula bool
	// splitKeys are the groups that keep its splits apart.
	splitKeys []expr.Expr
}

// A View is the request's groups and conditions as seen from one anchor.
type View struct {
	Groups []expr.Expr
	// Where may be nil.
	Where expr.Expr

	scope         model.Scope
	timeDimension *model.Field
	isUsed        bool
}

// Conditions returns all that the measure's rows must pass in this request.
func (m *Measure) Conditions() expr.Expr { return expr.AllOf(m.View.Where, m.Where, m.Filter) }

// HidesSnapshots reports whether the measure is a snapshot, and the request groups or filters by its
// time. That picks among the last rows, where it may have been meant to say which rows are last.
func (m *Measure) HidesSnapshots() bool {
	return m.Snapshot != nil && slices.ContainsFunc(append(slices.Clip(m.View.Groups), m.View.Where, m.Filter), func(e expr.Expr) bool {
		return slices.ContainsFunc(model.FieldsIn(e), m.Time.Is)
	})
}

// Fields returns all that the measure reaches by a path in this request.
func (m *Measure) Fields() []*model.Field {
	var fields []*model.Field
	for _, e := range append(slices.Clip(m.View.Groups), m.View.Where) {
		fields = append(fields, model.ReachedIn(e)...)
	}
	if m.Time != nil {
		fields = append(fields, m.Time)
	}
	return slices.Concat(fields, model.ReachedIn(expr.AllOf(m.Where, m.Filter)), model.ReachedIn(m.Call))
}

// A Reading is a measure taken over a window. It is a leaf of the first stage's expressions.
type Reading struct {
	Measure *Measure
	Window  calendar.Window
}

// Type implements [expr.Expr].
func (r Reading) Type() expr.Type { return r.Measure.Call.Type() }

// Facts implements [expr.Described].
func (r Reading) Facts() expr.Facts {
	return expr.Facts{Unit: r.Measure.Unit(), Splits: r.Measure.splitKeys, IsQuantity: true}
}

// MeasuresIn returns those that an expression reads, also through earlier stages, each once.
func MeasuresIn(e expr.Expr) (measures []*Measure) {
	for node := range expr.Walk(e) {
		var found []*Measure
		switch leaf := node.(type) {
		case Reading:
			found = []*Measure{leaf.Measure}
		case *Output:
			found = MeasuresIn(leaf.Value)
		case *Total:
			found = MeasuresIn(leaf.Call)
		}
		for _, m := range found {
			if !slices.Contains(measures, m) {
				measures = append(measures, m)
			}
		}
	}
	return measures
}

// A Stage makes one result. Its expressions are over keys and readings if it is the first and
// groups, over fields if it is a listing, and otherwise over the outputs of the stage before.
type Stage struct {
	// Where is that of a later stage, or nil.
	Where expr.Expr
	// Groups is set if it aggregates.
	Groups bool
	// Bucket is nil unless it is the first, and the calendar has a grain.
	Bucket *Key
	Keys   []*Key
	// Splits are the keys that the request did not ask for itself.
	Splits  []Split
	Outputs []*Output
	// Having may be nil.
	Having   expr.Expr
	Distinct bool
	// Order is the request's own.
	Order []expr.Order
	// Limit is 0 for none.
	Limit int
}

// Shown returns the outputs that are not hidden.
func (s *Stage) Shown() []*Output {
	return slices.DeleteFunc(slices.Clone(s.Outputs), func(o *Output) bool { return o.Hidden })
}

// A Key is one of the values that a stage groups by, as a leaf of its expressions.
type Key struct {
	// Value is what is grouped by. In the first stage it is as the first view has it.
	Value expr.Expr
	facts expr.Facts
}

// Type implements [expr.Expr].
func (k *Key) Type() expr.Type { return k.Value.Type() }

// Terms returns its size. See [expr.Terms].
func (k *Key) Terms() int { return expr.Terms(k.Value) }

// Facts implements [expr.Described].
func (k *Key) Facts() expr.Facts { return k.facts }

// A Split is a group that keeps the values of a figure apart, as a currency does.
type Split struct {
	// Of names the figure, and By the column.
	Of, By string
	Key    *Key
}

// An Output is a column of a stage's result. It is a leaf of the next stage's expressions.
type Output struct {
	// Name is its name in the answer, and Alias that in the SQL, which is never the agent's text.
	Name, Alias string
	Value       expr.Expr
	// Hidden is set on one that only a condition, an order or a later stage needs.
	Hidden bool
	// Metric is set if it is just that metric.
	Metric *model.Metric
	// Written is its expression, as the request has it.
	Written string

	facts expr.Facts
	// shortName is what SQL would call it.
	shortName string
}

// Type implements [expr.Expr].
func (o *Output) Type() expr.Type { return o.Value.Type() }

// Terms returns its size. See [expr.Terms].
func (o *Output) Terms() int { return expr.Terms(o.Value) }

// Facts implements [expr.Described].
func (o *Output) Facts() expr.Facts { return o.facts }

// TimeKey is the name of the bucket in an answer.
const TimeKey = "time_bucket"

// A Total is an aggregate of the rows of the stage before. It is a leaf of a later stage's expressions.
type Total struct {
	Call  *expr.Call
	facts expr.Facts
}

// Type implements [expr.Expr].
func (t *Total) Type() expr.Type { return t.Call.Type() }

// Terms returns its size. See [expr.Terms].
func (t *Total) Terms() int { return t.Call.Terms() }

// Facts implements [expr.Described].
func (t *Total) Facts() expr.Facts { return t.facts }

// Same implements [expr.Leaf].
func (t *Total) Same(e expr.Expr) bool {
	other, ok := e.(*Total)
	return ok && expr.Same(t.Call, other.Call)
}
