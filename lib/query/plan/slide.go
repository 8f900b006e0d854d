package plan

import (
	"sb/lib/model/semantic"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
)

// Periods lists every bucket of an answer. Where they begin and end may depend on
// the data, so only the [Merge] above can expand it.
type Periods struct{ Bucket *Column }

// Inputs implements [Step].
func (*Periods) Inputs() []Step { return nil }

// WithInputs implements [Step].
func (s *Periods) WithInputs([]Step) Step { return s }

// UniqueOn implements [Step].
func (s *Periods) UniqueOn(key Key) (Proof, bool) { return nil, key.has(s.Bucket) }

// A Slide repeats each row for each of the periods whose sliding window holds it.
type Slide struct {
	In, Periods Step
	// Bucket is the column of Periods.
	Bucket *Column
	// Cell is the row's time, cut to the unit on which the window's edges fall. Where it is
	// nil, the row belongs to every period.
	Cell expr.Expr
	// Until is set for a row that is active for a while. It belongs to the periods that end
	// after Cell, and no later than Until, which may be NULL.
	Until    expr.Expr
	Calendar *calendar.Calendar
	Window   calendar.Window
}

// Inputs implements [Step].
func (s *Slide) Inputs() []Step { return []Step{s.In, s.Periods} }

// WithInputs implements [Step].
func (s *Slide) WithInputs(in []Step) Step {
	return &Slide{in[0], in[1], s.Bucket, s.Cell, s.Until, s.Calendar, s.Window}
}

// UniqueOn implements [Step].
func (s *Slide) UniqueOn(key Key) (Proof, bool) {
	if !key.has(s.Bucket) {
		return nil, false
	}
	return s.In.UniqueOn(key)
}

// Repeats returns about how many buckets a row counts towards, in a window of fixed length.
func (s *Slide) Repeats() int {
	return s.Calendar.WindowLength(s.Window).AboutHours() / s.Calendar.Step().AboutHours()
}

// Holds returns the condition that the window of a bucket holds a cell.
func (s *Slide) Holds(bucket, cell expr.Expr) expr.Expr {
	c, w := s.Calendar, s.Window
	end := c.WindowEnd(w, bucket)
	var hasBegun expr.Expr
	switch {
	case w.Kind != semantic.Running:
		hasBegun = expr.GreaterOrEqual.Of(cell, expr.Subtract.Of(end, c.WindowLength(w).Expr()))
	case w.Since != "":
		hasBegun = expr.Equal.Of(c.Restart(w, cell), c.Restart(w, c.LastCell(w, bucket)))
	}
	return expr.AllOf(hasBegun, expr.Less.Of(cell, end))
}

// Expand implements [Compound]. A window of fixed length is written out as its
// cells, so that Postgres can join by equality.
func (s *Slide) Expand() Step {
	c, w := s.Calendar, s.Window
	end, last := c.WindowEnd(w, s.Bucket), c.LastCell(w, s.Bucket)
	join := &Join{Left: s.In, Right: s.Periods}
	switch {
	case s.Cell == nil:
		return join
	case s.Until != nil:
		join.Where = expr.And.Of(expr.Less.Of(s.Cell, end), expr.Or.Of(expr.IsNull.Of(s.Until), expr.GreaterOrEqual.Of(s.Until, end)))
		return join
	case w.Kind != semantic.Running:
		cell := NewColumn("cell", expr.Timestamp)
		first := expr.Subtract.Of(end, c.WindowLength(w).Expr())
		join.Right = &Series{s.Periods, cell, first, last, calendar.Length(1, c.Cell(w)).Expr()}
		join.On = []Pair{{Left: s.Cell, Right: cell}}
		return join
	}
	join.Where = expr.Less.Of(s.Cell, end)
	if w.Since != "" {
		join.On = []Pair{{Left: c.Restart(w, s.Cell), Right: c.Restart(w, last)}}
	}
	return join
}
