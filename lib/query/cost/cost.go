// Package cost estimates how long Postgres will take over a plan. It reads only the plan's shape and
// the catalog's keys and table sizes, so an estimate tells nothing of the values in any row.
//
// Nor can it know what a condition keeps, or which indexes there are. So it has two figures,
// [Least] and [Most], which settle each such doubt in opposite ways.
package cost

import (
	"math"
	"slices"
	"time"

	"sb/lib/catalog"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// The nanoseconds that Postgres takes for each row, on a fast server with its data in memory.
const (
	toRead = 15
	toJoin = 30
	toFold = 10 // for each group and measure
	toSort = 400
)

const (
	// few is the rows that a condition may leave, and unknown the size of a view.
	few, unknown = 1, 1e9
	// shardWorkers is how many times as fast a cluster may read a sharded table.
	shardWorkers = 32
)

// Least estimates the time of a plan for which all goes well: each condition leaves few rows, an index
// finds them, and a limit ends the work early. A table whose size the catalog lacks counts as small.
func Least(cat *catalog.Catalog, c *calendar.Calendar, root plan.Step) time.Duration {
	return (&estimate{catalog: cat, calendar: c, hopeful: true}).of(root)
}

// Most estimates the time of a plan that has to read all its tables whole.
func Most(cat *catalog.Catalog, c *calendar.Calendar, root plan.Step) time.Duration {
	return (&estimate{catalog: cat, calendar: c}).of(root)
}

// A demand is how many of a step's rows are wanted.
type demand int

const (
	all   demand = iota
	first        // those up to a limit, which spares no step that must see all rows before it gives one
	some         // those that pass a condition, which Postgres may test first
)

type estimate struct {
	catalog  *catalog.Catalog
	calendar *calendar.Calendar
	hopeful  bool
	// values holds what the plan's columns are given, and bucket is that of its periods.
	values map[*plan.Column]expr.Expr
	bucket *plan.Column

	// nanoseconds is the time so far, and fixed the part of it that no time range further on can spare.
	nanoseconds, fixed float64
	// shared holds the rows of the steps that are computed once.
	shared map[*plan.Shared]float64
}

func (e *estimate) of(root plan.Step) time.Duration {
	e.values, e.shared = map[*plan.Column]expr.Expr{}, map[*plan.Shared]float64{}
	for s := range plan.Walk(root) {
		e.note(s)
	}
	e.rows(root, all)
	return time.Duration(min(e.nanoseconds, math.MaxInt64/2))
}

// spend counts the time for some rows, and returns them.
func (e *estimate) spend(rows, each float64) float64 {
	e.nanoseconds += rows * each
	return rows
}

// whole returns the demand on the input of a step that must see all rows first.
func whole(d demand) demand {
	if d == first {
		return all
	}
	return d
}

// rows returns how many rows a step gives, and counts the time that it takes.
func (e *estimate) rows(s plan.Step, d demand) float64 {
	switch s := s.(type) {
	case *plan.Scan:
		return e.rows(s.Rows(), d)
	case *plan.Table:
		return e.spend(e.tableRows(s.Scan.Entity.Table, d), toRead)
	case *plan.Filter:
		return e.filter(s, d)
	case *plan.Join:
		return e.join(s, d)
	case *plan.SemiJoin:
		e.rows(s.Right, some)
		return e.spend(e.rows(s.Left, d), toJoin)
	case *plan.Aggregate:
		return e.aggregate(s, d)
	case *plan.Window:
		return e.window(s, d)
	case *plan.First:
		return e.spend(e.rows(s.In, d), toSort)
	case *plan.Limit:
		d = whole(d)
		if d == all && (len(s.Order) == 0 || e.mayBeIndexed(s.Order[0].Expr)) {
			d = first
		}
		return min(e.rows(s.In, d), float64(s.Count))
	case *plan.Merge:
		return e.merge(s, d)
	case *plan.Periods:
		return e.periods()
	case *plan.Slide:
		return e.spend(e.rows(s.In, d)*e.repeats(s), toJoin)
	case *plan.Shared:
		if _, ok := e.shared[s]; !ok {
			e.shared[s] = e.rows(s.In, whole(d))
		}
		return e.shared[s]
	case plan.Compound:
		return e.rows(s.Expand(), d)
	}
	rows := 0.0
	for _, in := range s.Inputs() {
		rows += e.rows(in, d)
	}
	return max(rows, few)
}

func (e *estimate) tableRows(t *catalog.Table, d demand) float64 {
	t = e.catalog.Table(t.Relation)
	if t == nil || t.Type == catalog.View || t.Type == catalog.ForeignTable {
		return e.either(few, unknown)
	}
	rows := float64(t.RowEstimate)
	switch {
	case d != all || t.RowSecurity:
		rows = few
	case t.Distribution.Is(catalog.Sharded):
		rows /= shardWorkers
	}
	return max(e.either(rows, float64(t.Rows())), few)
}

// either settles a doubt.
func (e *estimate) either(least, most float64) float64 {
	if e.hopeful {
		return least
	}
	return most
}

func (e *estimate) filter(s *plan.Filter, d demand) float64 {
	share, passing := 1.0, math.Inf(1)
	for _, condition := range expr.Conjuncts(s.Condition) {
		switch {
		case !e.hopeful:
		case e.readsFigure(condition) || e.needsPairs(condition):
			passing = few
		case isTimeRange(condition) && e.calendar.Days.Until != nil:
			share = e.shareOfTime()
		default:
			d = some
		}
	}
	before := e.nanoseconds - e.fixed
	rows := e.rows(s.In, d)
	e.nanoseconds = e.fixed + before + (e.nanoseconds-e.fixed-before)*share
	return min(max(rows*share, few), passing)
}

func (e *estimate) join(s *plan.Join, d demand) float64 {
	if s.On == nil && !s.KeepsUnmatched {
		return e.spend(e.rows(s.Left, d)*e.rows(s.Right, whole(d)), toJoin)
	}
	if !s.KeepsUnmatched { // either side may pick out a few rows of the other
		d = some
	}
	left := e.rows(s.Left, d)
	if _, isScan := s.Right.(*plan.Scan); left <= few || isScan && s.IsToOne() {
		d = some
	}
	right := e.rows(s.Right, d)
	if s.IsToOne() {
		return e.spend(left, toJoin)
	}
	return e.spend(max(left, right, left*right/e.keyValues(s.On)), toJoin)
}

func (e *estimate) aggregate(a *plan.Aggregate, d demand) float64 {
	groups, measures := plan.Values(a.Groups()), plan.Values(a.Measures())
	if !slices.ContainsFunc(groups, e.mayBeIndexed) {
		d = whole(d)
	}
	if len(groups) == 0 && d == all && !slices.ContainsFunc(measures, func(m expr.Expr) bool { return !e.isEndOfIndex(m) }) {
		d = first
	}
	each := float64(toFold * (len(groups) + len(measures)))
	for _, m := range measures {
		if call, ok := m.(*expr.Call); ok && (call.Distinct || call.Order != nil || call.Func.Kind == expr.GroupOnly && len(call.Args) > 0) {
			each += toSort / 4 // bare values sort faster than rows
		}
	}
	rows := e.spend(e.rows(a.In(), d), each)
	return min(rows, e.combinations(groups))
}

func (e *estimate) isEndOfIndex(measure expr.Expr) bool {
	call, ok := measure.(*expr.Call)
	return ok && (call.Func == expr.Min || call.Func == expr.Max) && e.mayBeIndexed(call.Args[0])
}

func (e *estimate) merge(m *plan.Merge, d demand) float64 {
	isPlain := len(m.Parts) == 1 && !m.Fill && !m.Parts[0].ReadsPeriods()
	if !isPlain {
		d = whole(d)
	}
	var rows, stacked float64
	for _, p := range m.Parts {
		part := e.rows(p.In, d)
		rows, stacked = max(rows, part), stacked+part
	}
	if m.Fill && len(m.Keys) > 0 {
		rows = max(rows, e.periods()*min(rows, e.combinations(plan.Exprs(m.Keys[1:]...))))
		stacked += rows
	}
	if !isPlain {
		e.spend(stacked, toSort)
	}
	return rows
}
