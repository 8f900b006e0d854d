package oracle

import (
	"maps"
	"slices"
	"time"
)

// A grid is the buckets and groups of a call, with the measures that are read in them.
type grid struct {
	*scope
	grain         string
	fill, grouped bool
	span          window // time_range, on the axis
	readings      []reading
	populations   map[*metric]*population
}

func (w *world) newGrid(o *options, readings []reading, views map[*metric]perspective) *grid {
	g := &grid{scope: w.scopeOf(o), grain: o.grain, fill: o.fill, readings: readings, populations: map[*metric]*population{}}
	g.instants = o.grain == "hour"
	for _, v := range views {
		g.instants = g.instants && (v.time == nil || v.time.kind == instantKind)
		g.grouped = len(v.groups) > 0
	}
	g.span = g.onAxis(o.days)
	for m, v := range views {
		g.populations[m] = g.populate(m, v)
	}
	return g
}

func (g *grid) ranged() bool { return g.span != allTime }

// period returns the times that a reading covers in a bucket, which is nil with
// no grain, and for NULL times. It returns nil if the reading has no value there.
func (g *grid) period(r reading, bucket value) period {
	switch {
	case g.grain == "" && r.plain() && !g.ranged():
		return func(value) bool { return true }
	case g.grain != "" && bucket == nil && r.plain():
		return func(t value) bool { return t == nil && !g.ranged() }
	case g.grain != "" && r.plain():
		return func(t value) bool {
			return t != nil && g.span.holds(t.(time.Time)) && g.floor(t.(time.Time), g.grain).Equal(bucket.(time.Time))
		}
	case g.grain != "" && !isFinite(bucket):
		return nil
	}
	w := g.stretch(r, bucket)
	return func(t value) bool { return t != nil && w.holds(t.(time.Time)) }
}

// stretch is like period, for a bucket that is finite if there is a grain.
func (g *grid) stretch(r reading, bucket value) window {
	w := shiftDays(g.span, r.back)
	if g.grain != "" {
		w.start = r.shift(g.grain).times(-1).after(bucket.(time.Time))
		w.end = units[g.grain].after(w.start)
	}
	if !r.isShifted() {
		w = window{later(w.start, g.span.start), earlier(w.end, g.span.end)}
	}
	switch call := r.window; {
	case call == nil:
	case call.function == "trailing":
		w.start = units[call.unit].times(-call.n).after(w.end)
	case call.unit == "":
		w.start = dawn
	default:
		w.start = g.floor(w.end.Add(-time.Microsecond), call.unit)
	}
	w.end = earlier(w.end, g.span.end)
	return w
}

// A cell is a bucket and a group: a row of the result, before it has values.
type cell struct {
	bucket value
	key    string
	group  []value
	backed bool // some row of the database lies behind it
}

// facts returns those that a reading has in a cell.
func (g *grid) facts(r reading, c cell) []fact {
	p := g.populations[r.metric]
	facts := p.facts[c.key]
	if r.total {
		facts = nil
		for key, group := range p.groups {
			if all(r.kept, func(i int) bool { return order(group[i], c.group[i], false) == 0 }) {
				facts = append(facts, p.facts[key]...)
			}
		}
	}
	during := g.period(r, c.bucket)
	switch {
	case during == nil || (p.timeless || p.active != nil) && g.grain != "" && !isFinite(c.bucket):
		return nil
	case p.active != nil:
		end := g.stretch(r, c.bucket).end
		if end.Equal(dusk) {
			end = r.back.times(-1).after(clockAt(time.Now(), g.zone))
		}
		return keep(facts, func(f fact) bool { return p.active.holdsUpTo(end, f.row, g.calendar) })
	case p.timeless:
		return facts
	}
	return p.during(during, facts)
}

// holdsUpTo reports whether a row has begun and not ended in the last moment before a point of the axis.
func (a *activity) holdsUpTo(end time.Time, r row, c calendar) bool {
	isBefore := func(col *column) bool { return r[col] != nil && c.place(r[col], col.kind).(time.Time).Before(end) }
	return isBefore(a.from) && !isBefore(a.to)
}

// scopeAt returns the scope in which the figures of a cell are read.
func (g *grid) scopeAt(c cell) *scope {
	return &scope{world: g.world, calendar: g.calendar, known: map[*term]value{}, read: func(r reading) value {
		if g.period(r, c.bucket) == nil {
			return nil
		}
		return r.metric.measureOf(g.facts(r, c))
	}}
}

// backed reports whether any reading has rows in the cell.
func (g *grid) backed(c cell) bool {
	return slices.ContainsFunc(g.readings, func(r reading) bool {
		r.total = false
		return len(g.facts(r, c)) > 0 || r.isShifted() && len(g.facts(reading{metric: r.metric}, c)) > 0
	})
}

// ownTimes returns, in order, the finite times at which a measure has rows of its own. What is
// active has them from when it begins, until it ends or else until now.
func (g *grid) ownTimes() (own []time.Time) {
	seen := map[time.Time]bool{}
	for m, p := range g.populations {
		for key, facts := range p.facts {
			for _, f := range facts {
				if m.active != nil {
					own = append(own, g.activeTimes(m.active, f)...)
				}
				if m.active != nil || !isFinite(f.time) {
					continue
				}
				t := f.time.(time.Time)
				if b := g.floor(t, g.grain); !seen[b] && g.span.holds(t) && len(g.facts(reading{metric: m}, cell{bucket: b, key: key})) > 0 {
					seen[b], own = true, append(own, t)
				}
			}
		}
	}
	slices.SortFunc(own, time.Time.Compare)
	return own
}

func (g *grid) activeTimes(a *activity, f fact) (times []time.Time) {
	until := clockAt(time.Now(), g.zone)
	if f.row[a.to] != nil {
		until = earlier(until, g.place(f.row[a.to], a.to.kind).(time.Time))
	}
	if g.span.start.Equal(dawn) && isFinite(f.time) {
		times = append(times, f.time.(time.Time))
	}
	if g.span.end.Equal(dusk) && isFinite(until) {
		times = append(times, until)
	}
	return keep(times, g.span.holds)
}

// buckets returns all that may appear, and last the infinite ones and the NULL one.
func (g *grid) buckets() (buckets []value) {
	if g.grain == "" {
		return []value{nil}
	}
	own := g.ownTimes()
	first, last := dusk, dawn
	if len(own) > 0 {
		first, last = own[0], own[len(own)-1]
	}
	if !g.span.start.Equal(dawn) {
		first = g.span.start
	}
	if !g.span.end.Equal(dusk) {
		last = g.span.end.Add(-time.Microsecond)
	}
	for _, b := range g.between(first, last, g.grain) {
		buckets = append(buckets, b)
	}
	return append(buckets, beforeAll, afterAll, nil)
}

// cells returns those that appear, before any condition on the result.
func (g *grid) cells() (cells []cell) {
	groups := map[string][]value{}
	if !g.grouped {
		groups[""] = nil
	}
	for _, p := range g.populations {
		maps.Copy(groups, p.groups)
	}
	buckets := g.buckets()
	for key, group := range groups {
		var series []cell
		appears := !g.grouped
		for _, b := range buckets {
			c := cell{bucket: b, key: key, group: group}
			c.backed = g.backed(c)
			series, appears = append(series, c), appears || c.backed
		}
		for _, c := range series {
			filled := g.fill && isFinite(c.bucket) && appears
			if c.backed || filled || g.grain == "" && !g.grouped {
				cells = append(cells, c)
			}
		}
	}
	return cells
}

// bucketKind returns that of time_bucket.
func bucketKind(grain string, instants bool) kind {
	switch {
	case grain != "hour":
		return dateKind
	case instants:
		return instantKind
	}
	return clockKind
}
