package plan

import (
	"slices"

	"sb/lib/query/calendar"
	"sb/lib/query/expr"
)

// A Merge sets the results of several aggregates side by side. It has a row for each
// bucket and group in which any of them has rows.
type Merge struct {
	// Keys are the bucket, if the calendar has a grain, and then the groups.
	Keys  []*Column
	Parts []Part
	// Matched says whether any data lies behind a row.
	Matched  *Column
	Calendar *calendar.Calendar
	// Periods is what the parts' sliding windows read.
	Periods *Periods
	// Fill adds the periods in which a group has no rows.
	Fill bool
}

// A Part is one aggregate of a merge.
type Part struct {
	Name string
	// In has one row for each combination of its keys. If the merge has no keys, it
	// is an [*Aggregate].
	In Step
	// Keys has a column of In for each key of the merge. It is nil where In is a
	// total, whose values are shown beside each group.
	Keys   []*Column
	Values []Value
	// SetsEnds is set if its first and last bucket count towards those of the answer,
	// where time_range is open.
	SetsEnds bool
}

// A Value is a column that a part gives to its merge.
type Value struct {
	Column *Column
	// From is the part's measure, and Default what stands in where it has none, or nil.
	From    *Column
	Default expr.Expr
	// Shift moves the measure on by a number of buckets.
	Shift calendar.Span
	// Metric and Window say what the value is a reading of.
	Metric string
	Window calendar.Window
}

// Shifts returns those of the part's values, each once.
func (p Part) Shifts() []calendar.Span {
	var shifts []calendar.Span
	for _, v := range p.Values {
		if !slices.Contains(shifts, v.Shift) {
			shifts = append(shifts, v.Shift)
		}
	}
	return shifts
}

// IsTotal reports whether the part takes some groups together.
func (p Part) IsTotal() bool { return slices.Contains(p.Keys, nil) }

// ReadsPeriods reports whether the part slides a window along the periods.
func (p Part) ReadsPeriods() bool {
	for s := range Walk(p.In) {
		if _, ok := s.(*Periods); ok {
			return true
		}
	}
	return false
}

// Inputs implements [Step].
func (m *Merge) Inputs() []Step {
	inputs := make([]Step, len(m.Parts))
	for i, p := range m.Parts {
		inputs[i] = p.In
	}
	return inputs
}

// WithInputs implements [Step].
func (m *Merge) WithInputs(in []Step) Step {
	parts := slices.Clone(m.Parts)
	for i := range parts {
		parts[i].In = in[i]
	}
	return m.WithParts(parts)
}

// WithParts returns the merge with other parts.
func (m *Merge) WithParts(parts []Part) *Merge {
	changed := *m
	changed.Parts = parts
	return &changed
}

// sources pairs each of the merge's columns with one of its parts' that it is taken from.
func (m *Merge) sources() (sources []Assignment) {
	for i, key := range m.Keys {
		sources = append(sources, Assignment{key, m.Parts[0].Keys[i]})
	}
	for _, p := range m.Parts {
		for _, v := range p.Values {
			sources = append(sources, Assignment{v.Column, v.From})
		}
	}
	return sources
}

// UniqueOn implements [Step].
func (m *Merge) UniqueOn(key Key) (Proof, bool) { return nil, key.hasAll(Exprs(m.Keys...)) }

// Expand implements [Compound]. The parts are stacked with UNION ALL and grouped
// again, which, unlike a join, keeps the NULL group whole.
func (m *Merge) Expand() Step {
	x := expansion{Merge: m, parts: slices.Clone(m.Parts)}
	for i, p := range x.parts {
		x.values = append(x.values, p.Values...)
		x.matched = append(x.matched, expr.Bool(true))
		if len(m.Keys) == 0 { // an aggregate with no groups has a row even if it read none
			a, rows := p.In.(*Aggregate), Assign("matched", expr.AnyRows.Of())
			x.parts[i].In, x.matched[i] = a.WithMeasures(append(a.Measures(), rows)...), rows.Column
		}
	}
	if only := x.parts[0]; len(x.parts) == 1 && !m.Fill && !x.isShifted() && !only.ReadsPeriods() {
		from := make([]*Column, len(x.values))
		for i, v := range x.values {
			from[i] = v.From
		}
		return x.finish(only.In, only.Keys, from, x.matched[0])
	}
	x.share()
	return x.regroup(x.fill(x.stack()))
}

// An expansion is a merge on its way to simpler steps.
type expansion struct {
	*Merge
	parts []Part
	// matched says, for each part, whether data lies behind a row of it.
	matched []expr.Expr
	// values are those of all the parts.
	values []Value
	timeline
}

func (x *expansion) isShifted() bool {
	return slices.ContainsFunc(x.values, func(v Value) bool { return !v.Shift.IsZero() })
}

// share names the parts that read whole buckets, then lists the periods, whose ends
// may depend on those, and then names the parts that slide along the periods.
func (x *expansion) share() {
	var sliding []int
	for i, p := range x.parts {
		if p.ReadsPeriods() {
			sliding = append(sliding, i)
		} else {
			x.parts[i].In = &Shared{Name: p.Name, In: p.In}
		}
	}
	if x.Calendar.Grain == "" {
		return
	}
	x.timeline = x.newTimeline(x.Fill || sliding != nil)
	for _, i := range sliding {
		x.parts[i].In = &Shared{Name: x.parts[i].Name, In: Transform(x.parts[i].In, func(s Step) Step {
			if s == x.Periods {
				return x.periods
			}
			return s
		})}
	}
}

// stack lists the rows of all parts, once for each of their shifts. Its columns are
// the keys, the values and matched, which is NULL in a row that only carries a total.
func (x *expansion) stack() *Union {
	columns := Columns(Carry(x.Keys...))
	for _, v := range x.values {
		columns = append(columns, NewColumn(v.Column.Name, v.From.Type()))
	}
	union := NewUnion("parts", append(columns, NewColumn("matched", expr.Boolean)))
	for i, p := range x.parts {
		for _, shift := range p.Shifts() {
			b := Branch{p.In, make([]expr.Expr, len(union.Columns))}
			for k, key := range p.Keys {
				if key != nil {
					b.Values[k] = key
				}
			}
			for k, v := range x.values {
				if v.Shift == shift && slices.ContainsFunc(p.Values, func(own Value) bool { return own.Column == v.Column }) {
					b.Values[len(x.Keys)+k] = v.From
				}
			}
			if !p.IsTotal() {
				b.Values[len(b.Values)-1] = x.matched[i]
			}
			if !shift.IsZero() || len(p.Shifts()) > 1 {
				b.In, b.Values[0] = x.move(p.In, p.Keys[0], shift)
			}
			union.Branches = append(union.Branches, b)
		}
	}
	return union
}

// fill adds an empty row for each period and each group that has rows in any.
func (x *expansion) fill(stack *Union) *Union {
	if !x.Fill {
		return stack
	}
	parts, matched := &Shared{Name: stack.Name, In: stack}, stack.Columns[len(stack.Columns)-1]
	empty := Branch{x.periods, make([]expr.Expr, len(stack.Columns))}
	empty.Values[0], empty.Values[len(empty.Values)-1] = x.Periods.Bucket, expr.Bool(false)
	if groups := Carry(stack.Columns[1:len(x.Keys)]...); len(groups) > 0 {
		empty.In = &Join{Left: x.periods, Right: MustAggregate(Where(parts, matched), nil, groups, nil)}
		copy(empty.Values[1:], Exprs(Columns(groups)...))
	}
	return NewUnion("filled", Columns(Carry(stack.Columns...)), Branch{parts, Exprs(stack.Columns...)}, empty)
}

// regroup makes one row of each bucket and group. A value is set in one row of the
// stack at most.
func (x *expansion) regroup(stack *Union) Step {
	keys := Carry(stack.Columns[:len(x.Keys)]...)
	var measures []Assignment
	for _, c := range stack.Columns[len(x.Keys):][:len(x.values)] {
		measures = append(measures, Assign(c.Name, expr.OnlyValue(c)))
	}
	values := Columns(measures)
	matched := Assign("matched", expr.BoolOr.Of(stack.Columns[len(stack.Columns)-1]))
	var rows Step = MustAggregate(stack, stack, keys, append(measures, matched))

	var totals []Assignment
	at := 0
	for _, p := range x.parts {
		for range p.Values {
			if p.IsTotal() {
				totals = append(totals, Assign(values[at].Name, spread(values[at], Columns(keys), p)))
				values[at] = totals[len(totals)-1].Column
			}
			at++
		}
	}
	if totals != nil {
		rows = Where(&Window{rows, totals}, expr.NotNull(matched.Column))
	}
	return x.finish(rows, Columns(keys), values, matched.Column)
}

// spread copies a total to every row that agrees on the keys that its part has.
func spread(total *Column, keys []*Column, p Part) expr.Expr {
	over := new(expr.Over)
	for i, key := range keys {
		if p.Keys[i] != nil {
			over.Partition = append(over.Partition, key)
		}
	}
	return expr.OnlyValue(total).OverWindow(over)
}

// finish gives the merge's own columns their values.
func (x *expansion) finish(rows Step, keys, values []*Column, matched expr.Expr) Step {
	columns := []Assignment{{x.Matched, matched}}
	for i, key := range x.Keys {
		columns = append(columns, Assignment{key, keys[i]})
	}
	for i, v := range x.values {
		columns = append(columns, Assignment{v.Column, expr.WithDefault(values[i], v.Default)})
	}
	return &Project{rows, columns}
}
