package plan

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/query/expr"
)

// Cells sums rows up into cells that each rest on enough people. It has a row for each combination
// of its parts that does, and one for all the others together: the pool. If that is too small
// itself, the smallest other cell joins it. If it is too small even then, it is withheld.
//
// It offers only its own columns. Nothing but their values can show in later steps: neither the order
// of the rows beneath, nor the order in which amounts were added, nor what Postgres expects of them.
type Cells struct {
	Name string
	// In has each of the anchor's rows once.
	In     Step
	Anchor *Scan
	// Splits and Parts tell the cells apart. Each combination of the splits has a pool of its own,
	// in which the parts are NULL.
	Splits, Parts []Assignment
	// People holds each way to tell the persons behind the rows apart. A cell must be large by all of
	// them, and only the rows that pass Counts, which may be nil, count.
	People []expr.Expr
	Counts expr.Expr
	// MinPeople is how many are enough.
	MinPeople int
	// Figures are counts and sums. They are NULL in a pool that is withheld.
	Figures          []Assignment
	Pooled, Withheld *Column
}

// Inputs implements [Step].
func (s *Cells) Inputs() []Step { return []Step{s.In} }

// WithInputs implements [Step].
func (s *Cells) WithInputs(in []Step) Step {
	changed := *s
	changed.In = in[0]
	return &changed
}

// UniqueOn implements [Step].
func (s *Cells) UniqueOn(key Key) (Proof, bool) {
	return nil, key.has(s.Pooled) && key.hasAll(Exprs(Columns(slices.Concat(s.Splits, s.Parts))...))
}

// IsKnown returns the condition that no part of a person's key is NULL, or nil if none can be.
func (s *Cells) IsKnown(person expr.Expr) expr.Expr {
	var conditions []expr.Expr
	for _, part := range keyOf(person) {
		if c, ok := expr.Unwrapped(part).(*Column); !ok || c.Scan != s.Anchor || c.Stored == nil || c.Stored.Nullable {
			conditions = append(conditions, expr.NotNull(part))
		}
	}
	return expr.AllOf(conditions...)
}

func keyOf(person expr.Expr) []expr.Expr {
	if row := expr.CallOf(person, expr.Row); row != nil {
		return row.Args
	}
	return []expr.Expr{person}
}

// Expand implements [Compound].
//
// Counting distinct people in each cell would cost several times the aggregate itself. So one
// pass takes a sketch of each cell's people, which proves most cells large. Only if that leaves a
// doubt are the rows read again, and the people of the other cells counted.
func (s *Cells) Expand() Step {
	x := &pooling{Cells: s, keys: Carry(Columns(slices.Concat(s.Splits, s.Parts))...), id: NewColumn("cell", expr.Bigint)}
	for i, part := range slices.Concat(s.Splits, s.Parts) {
		x.keys[i].Value = part.Value
	}
	x.aggregate()
	x.size()
	return x.pool()
}

// pooling is a [Cells] step on its way to simpler ones.
type pooling struct {
	*Cells
	// cells has a row for each combination of keys, which are the splits and then the parts.
	cells   Step
	keys    []Assignment
	id      *Column
	figures []Assignment
	// weight counts the rows that count. Sketches is nil if each of those is a person, and otherwise
	// has one for each way to tell people apart.
	weight   *Column
	sketches []*Column
	// large is whether a cell rests on enough people, and poolIsLarge whether all others together do.
	large, poolIsLarge *Column
}

func (x *pooling) enough(count expr.Expr) expr.Expr {
	return expr.GreaterOrEqual.Of(expr.WithDefault(count, expr.Int(0)), expr.Int(x.MinPeople))
}

func (x *pooling) splits() []*Column { return Columns(x.keys[:len(x.Splits)]) }

// overPool returns an aggregate of all the cells that share a pool.
func (x *pooling) overPool(call *expr.Call, order ...expr.Order) expr.Expr {
	return call.OverWindow(&expr.Over{Partition: Exprs(x.splits()...), Order: order})
}

// add gives the cells more columns, which may hold windows.
func (x *pooling) add(name string, value expr.Expr) *Column {
	rows, values := LiftWindows(x.cells, nil, value)
	added := Assign(name, values[0])
	x.cells = &Project{rows, []Assignment{added}}
	return added.Column
}

// counts returns the condition that a row counts.
func (x *pooling) counts() expr.Expr {
	conditions := []expr.Expr{x.Counts}
	for _, person := range x.People {
		conditions = append(conditions, x.IsKnown(person))
	}
	return expr.AllOf(conditions...)
}

func (x *pooling) aggregate() {
	weight := Assign("weight", expr.Count.Of().Where(x.counts()))
	measures := []Assignment{weight}
	for _, f := range x.Figures {
		x.figures = append(x.figures, Assign(f.Column.Name, exactly(f.Value)))
	}
	if slices.ContainsFunc(x.People, func(person expr.Expr) bool { return !x.isRow(person) }) {
		for _, person := range x.People {
			sketch := Assign("sketch", expr.BitOr.Of(expr.Bit.Of(person)).Where(x.counts()))
			measures, x.sketches = append(measures, sketch), append(x.sketches, sketch.Column)
		}
	}
	rows := NewResult(MustAggregate(x.In, x.Anchor, x.keys, append(measures, x.figures...)))
	numbered := &Window{rows, []Assignment{{x.id, expr.RowNumber.Of().OverWindow(new(expr.Over))}}}
	x.cells, x.weight = &Shared{Name: x.Name + "_all", In: numbered, Materialized: true}, weight.Column
}

// exactly returns a sum of floats as one of decimals, since its rounding would tell of the amounts and
// of their order. It returns any other figure as it is.
func exactly(figure expr.Expr) expr.Expr {
	if figure.Type().Class != catalog.Float {
		return figure
	}
	return expr.Sum.Of(expr.CastTo(figure.(*expr.Call).Args[0], expr.Numeric))
}

// valueAlone returns a figure as its column's type. A sum of decimals has as many places as the
// longest of its amounts, so it loses the zeros at its end.
func valueAlone(figure, as *Column) expr.Expr {
	switch as.Type().Class {
	case catalog.Float:
		return expr.CastTo(figure, as.Type())
	case catalog.Decimal:
		return expr.TrimScale.Of(figure)
	}
	return figure
}

// pool takes the small cells together.
func (x *pooling) pool() Step {
	small, parts := expr.Not.Of(x.large), x.keys[len(x.Splits):]
	short := x.add("short", expr.And.Of(x.overPool(expr.BoolOr.Of(small)), expr.Not.Of(x.poolIsLarge)))
	smallestFirst := expr.Ascending(append([]expr.Expr{small, x.weight}, Exprs(Columns(parts)...)...)...)
	isSmallest := expr.Equal.Of(x.overPool(expr.RowNumber.Of(), smallestFirst...), expr.Int(1))
	pooled := x.add("pooled", expr.Or.Of(small, expr.And.Of(short, isSmallest)))
	withheld := x.add("withheld", expr.And.Of(short, expr.Not.Of(x.overPool(expr.BoolOr.Of(x.large)))))

	groups := Carry(append(x.splits(), pooled, withheld)...)
	for _, part := range parts {
		groups = append(groups, Assign(part.Column.Name, expr.If(expr.Not.Of(pooled), part.Column)))
	}
	table, figures := x.sumUp(groups)
	columns := []Assignment{{x.Pooled, groups[len(x.Splits)].Column}, {x.Withheld, groups[len(x.Splits)+1].Column}}
	for i, split := range x.Splits {
		columns = append(columns, Assignment{split.Column, groups[i].Column})
	}
	for i, part := range x.Parts {
		columns = append(columns, Assignment{part.Column, groups[len(x.Splits)+2+i].Column})
	}
	for i, f := range x.Figures {
		columns = append(columns, Assignment{f.Column, expr.If(expr.Not.Of(columns[1].Value), valueAlone(figures[i].Column, f.Column))})
	}
	return &Repack{table, columns, expr.Ascending(Exprs(Columns(groups)...)...)}
}

// sumUp takes the figures of the cells by their final groups. Distinct values do not add up, and
// are counted from the rows again.
func (x *pooling) sumUp(groups []Assignment) (Step, []Assignment) {
	figures := slices.Clone(x.figures)
	if slices.ContainsFunc(figures, func(f Assignment) bool { return f.Value.(*expr.Call).Distinct }) {
		for i, f := range figures {
			figures[i] = Assign(f.Column.Name, f.Value)
		}
		cells := &First{In: &Shared{Name: x.Name + "_pooled", In: x.cells}}
		for _, key := range x.keys {
			cells.Per = append(cells.Per, expr.Boxed.Of(key.Column))
		}
		return MustAggregate(x.withCells(x.In, cells), x.Anchor, groups, figures), figures
	}
	for i, f := range figures {
		figures[i] = Assign(f.Column.Name, expr.Sum.Of(f.Column))
	}
	cells := NewResult(x.cells)
	return MustAggregate(cells, cells, groups, figures), figures
}
