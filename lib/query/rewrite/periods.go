package rewrite

import (
	"slices"

	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
	"sb/lib/query/syntax"
)

// LimitPeriods computes a running total by groups only for the buckets that a limit leaves, where
// the rows are sorted by bucket. A group has a row in each bucket from its first on, so the first
// sighting of each group tells how many rows each bucket has.
func LimitPeriods(s plan.Step) plan.Step {
	limit, ok := s.(*plan.Limit)
	if !ok || len(limit.Order) == 0 {
		return s
	}
	merge, ok := limit.In.(*plan.Merge)
	if !ok || merge.Fill || merge.Calendar.Grain == "" || !expr.Same(limit.Order[0].Expr, merge.Calendar.Shown(merge.Keys[0])) {
		return s
	}
	parts := slices.Clone(merge.Parts)
	for i, p := range parts {
		w, ok := sweepOf(p.In)
		if !ok || p.IsTotal() || len(w.groups) == 0 || w.Window.Kind != semantic.Running || w.Window.Since != "" {
			continue
		}
		if w.markers() > max(float64(w.anchor.Entity.Table.RowEstimate), fewestRows) { // or it is not worth a second reading
			parts[i].In = w.firstRows(limit.Offset+limit.Count+1, limit.Order[0].Descending) // with one that tells whether there are more
		}
	}
	return limit.WithInputs([]plan.Step{merge.WithParts(parts)})
}

// firstRows returns the sweep's aggregate for only the first or the last buckets, as many as have so many rows.
func (w sweep) firstRows(rows int, fromEnd bool) plan.Step {
	since := plan.Assign("since", expr.Min.Of(w.Cell))
	sightings := plan.MustAggregate(w.In, nil, w.innerGroups(), []plan.Assignment{since})
	day, news := plan.Assign("cell", since.Column), plan.Assign("new_groups", expr.Count.Of())
	arrivals := &plan.Shared{Name: "arrivals", In: plan.MustAggregate(sightings, sightings, []plan.Assignment{day}, []plan.Assignment{news}), Materialized: true}
	pairs := plan.NewResult(&plan.Join{Left: w.Periods, Right: arrivals, Where: w.Holds(w.Bucket, day.Column)})
	bucket, size := plan.Assign(w.Bucket.Name, w.Bucket), plan.Assign("row_count", expr.Sum.Of(news.Column))
	sizes := plan.MustAggregate(pairs, pairs, []plan.Assignment{bucket}, []plan.Assignment{size})

	ahead := plan.Assign("rows_ahead", expr.Sum.Of(size.Column).OverWindow(&expr.Over{
		Order: []expr.Order{{Expr: bucket.Column, Descending: fromEnd}},
		Frame: &expr.Frame{Unit: expr.Rows, Start: expr.Edge{Side: syntax.Preceding}, End: expr.Edge{Side: syntax.Preceding, Offset: expr.Int(1)}},
	}))
	kept := plan.Where(&plan.Window{In: sizes, Columns: []plan.Assignment{ahead}}, expr.Less.Of(expr.Coalesce.Of(ahead.Column, expr.Int(0)), expr.Int(rows)))

	slide := *w.Slide
	slide.Periods, slide.Bucket = &plan.Shared{Name: "limited_periods", In: kept}, bucket.Column
	if !fromEnd { // later rows count towards none of them
		end := plan.Assign("last_end", expr.Max.Of(w.Calendar.WindowEnd(w.Window, bucket.Column)))
		last := plan.MustAggregate(slide.Periods, nil, nil, []plan.Assignment{end}).ByKeys()
		slide.In = plan.Where(&plan.Join{Left: w.In, Right: last}, expr.Less.Of(w.Cell, end.Column))
	}
	groups := append([]plan.Assignment{{Column: w.bucket, Value: slide.Bucket}}, w.groups...)
	return plan.MustAggregate(&slide, w.anchor, groups, []plan.Assignment{w.measure})
}
