package oracle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	getmetric "sb/lib/query/request"

	"sb/lib/test/sbtest"
)

// A request is a call of get_metric, as the oracle knows it.
type request struct {
	metrics, formulas []*metric // the world's, and the request's own
	groups            []field
	splitGroups       int      // how many of them, at the end, only a split asks for
	filters, having   []filter // on fields, and on metrics
	grain             string
	timeDimension     string
	days              window
	timeZone          string
	weekStart         string
	fill              bool
	via               []string
	orderBy           []sortKey
	limit, offset     int
	degraded          bool // it asked for a grain, and has no time column
}

// A sortKey is a metric, or else the index of a group.
type sortKey struct {
	metric     *metric
	group      int
	descending bool
}

// byTime stands for time_bucket among the groups.
const byTime = -1

func (r *request) outputs() []*metric { return slices.Concat(r.metrics, r.formulas) }
func (r *request) ranged() bool       { return r.days != window{dawn, dusk} }

// named returns the outputs, then the metrics that only filter or sort.
func (r *request) named() []*metric {
	named := r.outputs()
	for _, m := range slices.Concat(each(r.having, func(f filter) *metric { return f.metric }), each(r.orderBy, func(k sortKey) *metric { return k.metric })) {
		if m != nil && !slices.Contains(named, m) {
			named = append(named, m)
		}
	}
	return named
}

// untimed returns what is answered when no metric has a time column.
func (r request) untimed() *request {
	for _, read := range r.readings() {
		if m := read.metric; m.time != nil || len(m.anchor.table.columnsWhere(timeColumn)) > 0 || !read.plain() || r.ranged() {
			panic(fmt.Errorf("%s was answered without time", m.name))
		}
	}
	r.grain, r.degraded = "", true
	return &r
}

func (r *request) location() *time.Location { return sbtest.Must(time.LoadLocation(r.timeZone)) }

// isUneven reports whether the request's zone is one whose clocks have moved by half an hour.
func (r *request) isUneven() bool {
	return slices.Contains([]string{"America/Caracas", "Australia/Lord_Howe", "Asia/Pyongyang"}, r.timeZone)
}

func (r *request) firstDay() (d time.Weekday) {
	for !strings.EqualFold(d.String(), cmp.Or(r.weekStart, "monday")) {
		d++
	}
	return d
}

// newRequest makes a request over the metrics, which most often is valid.
func (w *world) newRequest(d dice, metrics []*metric) *request {
	r := &request{days: window{dawn, dusk}, limit: getmetric.DefaultLimit}
	timed := w.monthEnds || d.chance(60)
	if timed {
		w.addTime(d, r)
		metrics = keepMostly(d, metrics, func(read reading) bool {
			t := read.metric.time
			return t != nil && (r.grain != "hour" || t.column.kind == instantKind)
		})
	}
	if r.grain == "" {
		metrics = keepMostly(d, metrics, reading.plain)
	}
	if !w.monthEnds || d.chance(20) {
		r.metrics = some(d, pick(d, 0, 0, 1, 1, 1, 2, 3), metrics)
	}
	for i := 0; i < 2 && (len(r.outputs()) == 0 || d.chance(25)); i++ {
		if f := w.newFormula(d, some(d, 3, metrics), r.grain, timed); f != nil {
			r.formulas = append(r.formulas, &metric{name: fmt.Sprint("asked", i), formula: f})
		}
	}
	if len(r.outputs()) == 0 {
		r.metrics = some(d, 1, metrics)
	}
	w.addFields(d, r)
	r.addPaging(d, metrics)
	if d.chance(50) {
		r.timeZone = pick(d, w.zone.String(), w.zone.String(), w.zone.String(), pick(d, moments...).zone)
	}
	if len(w.joins) > 0 && len(r.groups) > 0 && d.chance(10) {
		r.via = []string{pick(d, w.joins...).name}
	}
	return r
}

func (m *metric) readings() []reading {
	return (&request{metrics: []*metric{m}, grain: "day"}).readings()
}

// keepMostly most often returns only the metrics all of whose readings pass.
func keepMostly(d dice, metrics []*metric, passes func(reading) bool) []*metric {
	kept := slices.DeleteFunc(slices.Clone(metrics), func(m *metric) bool {
		return slices.ContainsFunc(m.readings(), func(r reading) bool { return !passes(r) })
	})
	if len(kept) == 0 || d.chance(15) {
		return metrics
	}
	return kept
}

// addTime picks a grain and a range that make at most some hundreds of buckets.
func (w *world) addTime(d dice, r *request) {
	suited := grains[3:]
	switch {
	case w.monthEnds:
		suited = []string{"day", "day", "day", "week", "month"}
	case w.spread < 2*day:
		suited = append([]string{"hour", "hour", "hour", "day"}, grains...)
	case w.spread < 20*day:
		suited = append([]string{"day", "day"}, grains[1:]...)
	case w.spread < 100*day:
		suited = append([]string{"week", "month"}, grains[1:]...)
	}
	if d.chance(82) {
		r.grain, r.fill = pick(d, suited...), d.chance(25)
	}
	if d.chance(30) {
		r.weekStart = pick(d, "monday", "sunday", "saturday", "wednesday")
	}
	if r.grain != "" && d.chance(45) {
		return
	}
	edge := func() time.Time {
		t := w.focus.Add(time.Duration(d.Int64N(int64(2*w.spread))) - w.spread).Truncate(day)
		if w.monthEnds {
			return w.monthEnd(d)
		}
		if w.spread > 20*day && d.chance(40) {
			return t.AddDate(0, 0, 1-t.Day()-pick(d, 0, 0, 1, 2))
		}
		return t
	}
	a, b := edge(), edge()
	r.days = window{earlier(a, b), later(a.Add(day), b)}
	if !w.monthEnds && d.chance(50) { // most rows lie near the focus
		r.days = window{earlier(r.days.start, w.focus.Truncate(day).Add(-day)), later(r.days.end, w.focus.Truncate(day).Add(day))}
	}
	switch d.IntN(6) {
	case 0:
		r.days.start = dawn
	case 1:
		r.days.end = dusk
	}
}

func (w *world) addFields(d dice, r *request) {
	anchor := r.readings()[0].metric.anchor
	for range pick(d, 0, 0, 1, 1, 1, 2, 3) {
		if f, _ := w.fieldNear(d, anchor, d.IntN(4), anyColumn); !slices.Contains(r.groups, f) {
			r.groups = append(r.groups, f)
		}
	}
	for range pick(d, 0, 0, 0, 1, 1, 2) {
		f, _ := w.fieldNear(d, anchor, d.IntN(4), anyColumn)
		r.filters = append(r.filters, newFilter(d, f))
	}
	if d.chance(6) {
		r.filters = append(r.filters, w.hasNone(d, anchor))
	}
	for _, f := range r.readings()[0].metric.splits {
		if d.chance(30) {
			op := pick(d, "eq", "eq", "in", "is_null")
			r.filters = append(r.filters, filter{field: f, op: op, operands: operands(d, op, f.column)})
		}
	}
	if f, ok := w.fieldNear(d, anchor, d.IntN(2), timeColumn); ok && (r.grain != "" || r.ranged()) && d.chance(12) {
		r.timeDimension = f.String()
	}
}

var thresholds = &column{pool: numbers(false, "0", "1", "2", "2.5", "7", "100", "-1")}

func (r *request) addPaging(d dice, metrics []*metric) {
	anyMetric := func() *metric {
		if d.chance(20) {
			return pick(d, metrics...)
		}
		return pick(d, r.outputs()...)
	}
	for d.chance(13) && (len(r.groups) > 0 || r.grain != "" || d.chance(30)) {
		m, op, like := anyMetric(), pick(d, ops...), thresholds
		if m.kind() != numberKind {
			like = m.measure.column
		}
		r.having = append(r.having, filter{metric: m, op: op, operands: operands(d, op, like)})
	}
	for d.chance(28) {
		k := sortKey{group: d.IntN(len(r.groups)+1) - 1, descending: d.chance(60)}
		if d.chance(50) || k.group == byTime && r.grain == "" {
			k.metric = anyMetric()
		}
		r.orderBy = append(r.orderBy, k)
	}
	if d.chance(25) {
		r.limit = 1 + d.IntN(6)
	}
	if d.chance(10) {
		r.offset = 1 + d.IntN(3)
	}
}

// arguments writes the request as an agent would send it.
func (r *request) arguments() []byte {
	args := getmetric.GetMetric{
		GroupBy: each(r.groups, field.String), Filters: each(slices.Concat(r.filters, r.having), filter.argument),
		Options: getmetric.Options{TimeGrain: r.grain, TimeDimension: r.timeDimension, TimeZone: r.timeZone, WeekStart: r.weekStart, Fill: r.fill, Via: r.via},
		Offset:  r.offset,
	}
	args.Metrics = each(r.metrics, func(m *metric) string { return m.name })
	if len(args.Metrics) == 1 {
		args.Name, args.Metrics = args.Metrics[0], nil
	}
	for _, m := range r.formulas {
		args.Formulas = append(args.Formulas, getmetric.Formula{Name: m.name, Formula: m.formula.String()})
	}
	if r.ranged() {
		args.TimeRange = &getmetric.TimeRange{}
	}
	if !r.days.start.Equal(dawn) {
		args.TimeRange.Start = r.days.start.Format(time.DateOnly)
	}
	if !r.days.end.Equal(dusk) {
		args.TimeRange.End = r.days.end.Add(-day).Format(time.DateOnly)
	}
	for _, k := range r.orderBy {
		o := getmetric.Order{Column: "time_bucket"}
		if k.metric != nil {
			o.Column = k.metric.name
		} else if k.group != byTime {
			o.Column = r.groups[k.group].String()
		}
		if k.descending {
			o.Direction = "desc"
		}
		args.OrderBy = append(args.OrderBy, o)
	}
	if r.limit != getmetric.DefaultLimit {
		args.Limit = &r.limit
	}
	return sbtest.Must(json.Marshal(args))
}

func (f filter) argument() getmetric.Filter {
	arg := getmetric.Filter{Op: f.op}
	if f.metric != nil {
		arg.Column = f.metric.name
	} else {
		arg.Column = f.String()
	}
	for _, o := range f.operands {
		raw := sbtest.Must(json.Marshal(o.text))
		if _, isNumber := o.value.(number); isNumber && len(o.text)%2 == 1 {
			raw = []byte(o.text)
		}
		arg.Values = append(arg.Values, raw)
	}
	if len(arg.Values) == 1 && !strings.HasSuffix(f.op, "in") {
		arg.Value, arg.Values = arg.Values[0], nil
	}
	return arg
}
