package rewrite

import (
	"cmp"
	"math"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// fewestRepeats is how many buckets a row must count towards, before ranking it once is the less work.
const fewestRepeats = 10

// SweepQuantiles finds a median or a percentile over a sliding window without sorting each window's
// rows. All rows are ranked once, and cut into blocks. A sweep counts how many of each block a window
// holds. That leads to the one or two blocks with the wanted rank, and only those are sorted again.
func SweepQuantiles(s plan.Step) plan.Step {
	w, ok := sweepOf(s)
	if !ok || w.Until != nil || w.isSparse() || w.Window.Kind != semantic.Running && w.Repeats() < fewestRepeats {
		return s
	}
	call, ok := w.measure.Value.(*expr.Call)
	if !ok || call.Func != expr.Median && call.Func != expr.Percentile && call.Func != expr.Discrete || !call.Args[0].Type().Class.IsNumber() {
		return s
	}
	q := quantile{sweep: w, call: call}
	q.rank()
	return q.pick(q.blocks())
}

// A quantile is a sweep whose measure is a median or a percentile.
type quantile struct {
	sweep
	call *expr.Call
	// ranked has the rows, with these columns. Keys are the groups, a number for those, and the block.
	ranked      plan.Step
	keys        []*plan.Column
	cell, value *plan.Column
}

func (q *quantile) rank() {
	value := q.call.Args[0]
	if q.call.Filter != nil {
		value = expr.If(q.call.Filter, value)
	}
	own := append(q.innerGroups(), plan.Assign("cell", q.Cell), plan.Assign("value", value))
	n, columns := len(q.groups), plan.Columns(own)
	groups := expr.Ascending(plan.Exprs(columns[:n]...)...)
	q.cell, q.value = columns[n], columns[n+1]

	// Blocks of this size make about as many counts as they leave rows to sort.
	size := 3 * math.Sqrt(float64(cmp.Or(q.anchor.Entity.Table.RowEstimate, 250_000)))
	place := expr.RowNumber.Of().OverWindow(&expr.Over{Order: expr.ThenBy(groups, expr.Order{Expr: q.value})})
	ranks := []plan.Assignment{plan.Assign("block", expr.Quotient.Of(place, expr.Int(1<<int(math.Log2(size)))))}
	if n > 0 { // a number can be joined on, where a group may be NULL
		ranks = slices.Insert(ranks, 0, plan.Assign("group_number", expr.DenseRank.Of().OverWindow(&expr.Over{Order: groups})))
	}
	q.keys = slices.Concat(columns[:n], plan.Columns(ranks))
	q.ranked = &plan.Shared{Name: q.measure.Column.Name + "_ranked", In: &plan.Window{In: &plan.Project{In: q.In, Columns: own}, Columns: ranks}}
}

// wantedBlocks are those that hold the ranks which a bucket and group needs.
type wantedBlocks struct {
	rows   plan.Step
	bucket *plan.Column
	keys   []*plan.Column
	// The wanted rank lies that fraction of the way from low to high. Those count from 0 at the first
	// of the block's rows in the window.
	low, high, fraction *plan.Column
}

func (q *quantile) blocks() wantedBlocks {
	each := plan.NewResult(q.ranked)
	by := plan.Carry(append(slices.Clip(q.keys), q.cell)...)
	cells := plan.MustAggregate(each, each, by, counts(q.value))
	count := sweep{
		Slide: q.Slide, bucket: plan.NewColumn(q.bucket.Name, q.bucket.Type()), groups: plan.Carry(q.keys...),
		rowCount: plan.NewColumn("row_count", expr.Bigint), measure: plan.Assignment{Column: plan.NewColumn("value_count", expr.Bigint)},
	}
	counted := count.addUp(cells, split{combiners: []*expr.Function{expr.Sum}}, q.length())

	keys := plan.Columns(count.groups)
	window := append(plan.Exprs(count.bucket), plan.Exprs(keys[len(q.groups):len(keys)-1]...)...)
	upTo := expr.Sum.Of(count.rowCount).OverWindow(&expr.Over{Partition: window, Order: expr.Ascending(keys[len(keys)-1])})
	before := plan.Assign("before", expr.Subtract.Of(upTo, count.rowCount))
	rank := plan.Assign("rank", q.rankAmong(expr.Sum.Of(count.measure.Column).OverWindow(&expr.Over{Partition: window})))
	within := func(name string, round *expr.Function) plan.Assignment {
		return plan.Assign(name, expr.CastTo(expr.Subtract.Of(round.Of(rank.Column), before.Column), expr.Bigint))
	}
	low, high := within("low", expr.Floor), within("high", expr.Ceil)
	fraction := plan.Assign("fraction", expr.Subtract.Of(rank.Column, expr.Floor.Of(rank.Column)))
	placed := plan.NewResult(&plan.Window{In: counted, Columns: []plan.Assignment{before, rank}})
	wanted := plan.Where(&plan.Project{In: placed, Columns: []plan.Assignment{low, high, fraction}},
		expr.GreaterOrEqual.Of(high.Column, expr.Int(0)), expr.Less.Of(low.Column, count.rowCount))
	shared := &plan.Shared{Name: q.measure.Column.Name + "_blocks", In: wanted, Materialized: true}
	return wantedBlocks{shared, count.bucket, keys, low.Column, high.Column, fraction.Column}
}

// rankAmong returns the wanted rank among so many values, from 0, as Postgres reckons it. NULLs come
// last, so among no values it is that of a NULL.
func (q *quantile) rankAmong(values expr.Expr) expr.Expr {
	var fraction expr.Expr = expr.Constant(expr.Type{Class: catalog.Decimal}, "0.5")
	if q.call.Func != expr.Median {
		fraction = q.call.Args[1]
	}
	fraction, one := expr.CastTo(fraction, expr.Double), expr.Int(1)
	rank := expr.Multiply.Of(fraction, expr.Subtract.Of(values, one))
	if q.call.Func == expr.Discrete {
		rank = expr.Subtract.Of(expr.Ceil.Of(expr.Multiply.Of(fraction, values)), one)
	}
	return expr.Greatest.Of(rank, expr.Int(0))
}

// pick takes the measure of the one or two rows that have the wanted ranks.
func (q *quantile) pick(b wantedBlocks) plan.Step {
	n := len(q.groups)
	join := &plan.Join{Left: q.ranked, Right: b.rows, Where: q.Holds(b.bucket, q.cell)}
	for i := n; i < len(q.keys); i++ {
		join.On = append(join.On, plan.Pair{Left: q.keys[i], Right: b.keys[i]})
	}
	over := &expr.Over{Partition: append(plan.Exprs(b.bucket), plan.Exprs(b.keys[n:]...)...), Order: expr.Ascending(q.value)}
	place := plan.Assign("place", expr.RowNumber.Of().OverWindow(over))
	picked := plan.NewResult(plan.Where(&plan.Window{In: join, Columns: []plan.Assignment{place}},
		expr.Greater.Of(place.Column, b.low), expr.LessOrEqual.Of(place.Column, expr.Add.Of(b.high, expr.Int(1)))))

	groups := []plan.Assignment{{Column: q.bucket, Value: b.bucket}}
	for i, g := range q.groups {
		groups = append(groups, plan.Assignment{Column: g.Column, Value: b.keys[i]})
	}
	call := *q.call
	call.Args, call.Filter = append([]expr.Expr{q.value}, call.Args[1:]...), nil
	if call.Func == expr.Percentile {
		groups, call.Args[1] = append(groups, plan.Assign("fraction", b.fraction)), b.fraction
	}
	return plan.MustAggregate(picked, picked, groups, []plan.Assignment{{Column: q.measure.Column, Value: &call}})
}
