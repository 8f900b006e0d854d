package oracle

import (
	"maps"
	"slices"
	"time"
)

// An evaluation works out the right answer to one request.
type evaluation struct {
	*request
	calendar
	world       *world
	span        window // time_range, on the axis
	populations map[*metric]*population
	readings    []reading
	smallGroups bool
}

// A reading is a measure under the functions that enclose it in a formula.
type reading struct {
	metric *metric
	shift  length
	window *expr // running or trailing
	total  bool
}

func (r reading) under(call *expr, grain string) reading {
	switch {
	case call.fn == "total":
		r.total = true
	case call.fn != "prior":
		r.window = call
	case call.n == 0:
		r.shift = r.shift.plus(units[grain])
	default:
		r.shift = r.shift.plus(units[call.unit].times(call.n))
	}
	return r
}

func (r reading) plain() bool { return r.shift == length{} && r.window == nil }

// compute works out a metric from its readings.
func compute(m *metric, r reading, grain string, read func(reading) value) value {
	if m.formula == nil {
		r.metric = m
		return read(r)
	}
	return m.formula.eval(func(e *expr) value {
		if e.metric != nil {
			return compute(e.metric, r, grain, read)
		}
		return compute(&metric{formula: e.x}, r.under(e, grain), grain, read)
	})
}

// readings lists those of every metric that the request names anywhere.
func (r *request) readings() (all []reading) {
	for _, m := range r.named() {
		compute(m, reading{}, r.grain, func(r reading) value {
			all = append(all, r)
			return nil
		})
	}
	return all
}

func (w *world) evaluate(req *request, routes map[*metric]route) *evaluation {
	ev := &evaluation{request: req, world: w, readings: req.readings(), populations: map[*metric]*population{}}
	ev.calendar = calendar{req.location(), req.firstDay(), req.grain == "hour"}
	for _, rt := range routes {
		ev.instants = ev.instants && rt.time.column.kind == instantKind
	}
	ev.span = req.days
	if !ev.span.start.Equal(dawn) {
		ev.span.start = ev.fromClock(ev.span.start)
	}
	if !ev.span.end.Equal(dusk) {
		ev.span.end = ev.fromClock(ev.span.end)
	}
	for m, rt := range routes {
		ev.populations[m] = ev.populate(m, rt)
		ev.smallGroups = ev.smallGroups || ev.populations[m].headcounts > 0
	}
	return ev
}

// period returns the times that a reading covers in a bucket, which is nil with
// no grain, and for NULL times. It returns nil if the reading has no value there.
func (ev *evaluation) period(r reading, bucket value) period {
	switch {
	case ev.grain == "" && r.plain() && !ev.ranged():
		return func(value) bool { return true }
	case ev.grain != "" && bucket == nil && r.plain():
		return func(t value) bool { return t == nil && !ev.ranged() }
	case ev.grain != "" && r.plain():
		return func(t value) bool {
			return t != nil && ev.span.holds(t.(time.Time)) && ev.floor(t.(time.Time), ev.grain).Equal(bucket.(time.Time))
		}
	case ev.grain != "" && (bucket == nil || isInfinite(bucket)):
		return nil
	}
	w := shiftDays(ev.span, r.shift)
	if ev.grain != "" {
		w.start = r.shift.times(-1).after(bucket.(time.Time))
		w.end = units[ev.grain].after(w.start)
	}
	if r.shift == (length{}) {
		w = window{later(w.start, ev.span.start), earlier(w.end, ev.span.end)}
	}
	switch call := r.window; {
	case call == nil:
	case call.fn == "trailing":
		w.start = units[call.unit].times(-call.n).after(w.end)
	case call.unit == "":
		w.start = dawn
	default:
		w.start = ev.floor(w.end.Add(-time.Microsecond), call.unit)
	}
	w.end = earlier(w.end, ev.span.end)
	return func(t value) bool { return t != nil && w.holds(t.(time.Time)) }
}

// A cell is a bucket and a group: a row of the answer, before it has values.
type cell struct {
	bucket value
	key    string
	group  []value
	backed bool // some row of the database lies behind it
}

func (ev *evaluation) facts(r reading, c cell) []fact {
	if during := ev.period(r, c.bucket); during != nil {
		return ev.populations[r.metric].in(during, c.key, r.total)
	}
	return nil
}

func (ev *evaluation) valueOf(m *metric, c cell) value {
	return compute(m, reading{}, ev.grain, func(r reading) value {
		p, facts := ev.populations[r.metric], ev.facts(r, c)
		if ev.period(r, c.bucket) == nil || p.tooFew(facts, ev.world.minGroup) {
			return nil
		}
		return p.measureOf(facts)
	})
}

// backed reports whether any reading has rows in the cell.
func (ev *evaluation) backed(c cell) bool {
	return slices.ContainsFunc(ev.readings, func(r reading) bool {
		r.total = false
		return ev.facts(r, c) != nil || r.shift != length{} && ev.facts(reading{metric: r.metric}, c) != nil
	})
}

// ownTimes returns, in order, the finite times at which a measure has rows of its own.
func (ev *evaluation) ownTimes() (own []time.Time) {
	seen := map[time.Time]bool{}
	for m, p := range ev.populations {
		for key, facts := range p.facts {
			for _, f := range facts {
				t, ok := f.time.(time.Time)
				if !ok || isInfinite(t) {
					continue
				}
				if b := ev.floor(t, ev.grain); !seen[b] && ev.span.holds(t) && ev.facts(reading{metric: m}, cell{bucket: b, key: key}) != nil {
					seen[b], own = true, append(own, t)
				}
			}
		}
	}
	slices.SortFunc(own, time.Time.Compare)
	return own
}

// buckets returns all that may appear, and last the infinite ones and the NULL one.
func (ev *evaluation) buckets() (buckets []value) {
	if ev.grain == "" {
		return []value{nil}
	}
	own := ev.ownTimes()
	first, last := dusk, dawn
	if len(own) > 0 {
		first, last = own[0], own[len(own)-1]
	}
	if !ev.span.start.Equal(dawn) {
		first = ev.span.start
	}
	if !ev.span.end.Equal(dusk) {
		last = ev.span.end.Add(-time.Microsecond)
	}
	for _, b := range ev.between(first, last, ev.grain) {
		buckets = append(buckets, b)
	}
	return append(buckets, beforeAll, afterAll, nil)
}

// cells returns those that appear, before any filter on a metric.
func (ev *evaluation) cells() (cells []cell) {
	groups := map[string][]value{}
	if len(ev.groups) == 0 {
		groups[""] = nil
	}
	for _, p := range ev.populations {
		maps.Copy(groups, p.groups)
	}
	buckets := ev.buckets()
	for key, group := range groups {
		var series []cell
		appears := len(ev.groups) == 0
		for _, b := range buckets {
			c := cell{bucket: b, key: key, group: group}
			c.backed = ev.backed(c)
			series, appears = append(series, c), appears || c.backed
		}
		for _, c := range series {
			filled := ev.fill && !ev.smallGroups && c.bucket != nil && !isInfinite(c.bucket) && appears
			if (c.backed || filled || ev.grain == "" && len(ev.groups) == 0) && !ev.hidden(c) {
				cells = append(cells, c)
			}
		}
	}
	return cells
}

func (ev *evaluation) hidden(c cell) bool {
	for m, p := range ev.populations {
		if p.headcounts > 0 && p.tooFew(ev.facts(reading{metric: m}, c), ev.world.minGroup) {
			return true
		}
	}
	return false
}

// A line is a row of the answer.
type line struct {
	cell
	values map[*metric]value
}

// lines returns the whole answer in order, before offset and limit.
func (ev *evaluation) lines() (lines []line) {
	for _, c := range ev.cells() {
		l := line{c, map[*metric]value{}}
		for _, m := range ev.named() {
			l.values[m] = ev.valueOf(m, c)
		}
		if !slices.ContainsFunc(ev.having, func(f filter) bool { return !f.passes(asShown(l.values[f.metric]), ev.zone) }) {
			lines = append(lines, l)
		}
	}
	keys := append(slices.Clone(ev.orderBy), sortKey{group: byTime})
	for i := range ev.groups {
		keys = append(keys, sortKey{group: i})
	}
	slices.SortFunc(lines, func(a, b line) int {
		for _, k := range keys {
			if c := order(a.at(k), b.at(k), k.descending); c != 0 {
				return c
			}
		}
		return 0
	})
	return lines
}

func (l line) at(k sortKey) value {
	switch {
	case k.metric != nil:
		return l.values[k.metric]
	case k.group == byTime:
		return l.bucket
	}
	return l.group[k.group]
}

// overlaps reports whether some anchor row counts in two of the lines.
func (ev *evaluation) overlaps(lines []line) bool {
	for _, r := range ev.readings {
		home := map[int]int{}
		for i, l := range lines {
			if !r.plain() || r.total {
				break
			}
			for _, f := range ev.facts(r, l.cell) {
				if at, seen := home[f.anchor]; seen && at != i {
					return true
				}
				home[f.anchor] = i
			}
		}
	}
	return false
}
