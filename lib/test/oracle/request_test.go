package oracle

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	getmetric "sb/lib/query/request"

	"sb/lib/test/sbtest"
)

// A request is a call of get_metric, as the oracle knows it.
type request struct {
	metrics, formulas []*metric // the world's, and the request's own
	groups            []field
	splitGroups       int      // how many of them, at the end, only a split asks for
	filters, having   []filter // on fields, and on metrics
	options
	orderBy       []sortKey
	limit, offset int
	degraded      bool // it asked for a grain, and has no time column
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
		if m := read.metric; m.time != nil || len(m.anchor.table.columnsWhere(timeColumn)) > 0 || !read.plain() || r.days != allTime {
			panic(fmt.Errorf("%s was answered without time", m.name))
		}
	}
	r.grain, r.degraded = "", true
	return &r
}

// readings lists those of every metric that the request names anywhere.
func (r *request) readings() []reading { return readingsIn(each(r.named(), (*metric).figure)...) }

// newRequest makes a request over the metrics, which most often is valid.
func (w *world) newRequest(d dice, metrics []*metric) *request {
	r := &request{options: options{days: allTime}, limit: getmetric.DefaultLimit}
	timed := w.monthEnds || d.chance(60)
	if timed {
		w.addTime(d, &r.options)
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
		r.timeZone = w.anyZone(d)
	}
	if r.grain == "hour" && isUneven(w.zone.String()) && d.chance(50) {
		r.timeZone, r.fill = w.zone.String(), true
	}
	if len(w.joins) > 0 && len(r.groups) > 0 && d.chance(10) {
		r.via = []string{pick(d, w.joins...).name}
	}
	return r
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
	if f, ok := w.fieldNear(d, anchor, d.IntN(2), timeColumn); ok && (r.grain != "" || r.days != allTime) && d.chance(12) {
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
			like = m.column()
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
		Options: r.argument(), Offset: r.offset,
	}
	args.Metrics = each(r.metrics, func(m *metric) string { return m.name })
	if len(args.Metrics) == 1 {
		args.Name, args.Metrics = args.Metrics[0], nil
	}
	for _, m := range r.formulas {
		args.Formulas = append(args.Formulas, getmetric.Formula{Name: m.name, Formula: m.formula.String()})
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
