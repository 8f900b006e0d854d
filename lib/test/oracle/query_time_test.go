package oracle

import (
	"slices"
)

// addTime gives the call a grain or a range, and perhaps a time_dimension.
func (q *drafter) addTime(isListing bool) {
	q.world.addTime(q.dice, &q.options)
	q.fill = q.fill && !isListing
	if (q.grain == "quarter" || q.grain == "year") && q.chance(50) {
		q.grain = "fiscal_" + q.grain
	}
	if q.chance(20) {
		r := q.seenFrom(q.viewers, nil, func(p path) bool { return !isListing || p.isToOne() }).row()
		require(r.isPlain, "time_dimension is entity.column")
		r.isBare = false
		q.dimension = q.column(r, choose(q.dice, keep(q.columnsOf(r.entity), timeColumn)))
		q.timeDimension = q.dimension.text
	}
	if q.grain != "" {
		q.bucket = &term{text: "time_bucket", valueType: valueType{kind: dateKind}}
	}
	if q.grain == "hour" {
		require(!isUneven(q.scopeOf(&q.options).zone.String()), "hours of uneven length are left to get_metric")
		q.bucket.kind = pick(q.dice, instantKind, instantKind, clockKind)
	}
}

func (q *queryCall) isTimed() bool { return q.grain != "" || q.days != allTime }

// timeOf returns the time column of a measure. It is nil if the call needs none, or none is plainly meant.
func (w *world) timeOf(q *queryCall, m *metric) *term {
	switch {
	case !q.isTimed() && m.per == nil:
		return nil
	case m.active != nil:
		return m.anchor.own(m.active.from)
	case q.dimension != nil:
		return q.dimension
	case m.time != nil:
		return w.fieldTerm(m.anchor, *m.time)
	case m.name != "" && m.anchor.time == nil: // which a formula would not guess
		return nil
	case m.counted.isToOne():
		return w.timeOfRows(m.anchor)
	}
	e := m.counted.end(m.anchor)
	t := w.timeOfRows(e)
	if t == nil {
		return nil
	}
	r := t.meaning.(reference)
	onward, _ := w.pathTo(e, r.place)
	return e.refer("", &place{goal: m.anchor, steps: m.counted.then(onward...)}, r.column)
}

// timeOfRows returns the entity's declared time, else its only one, else the nearest that is declared to-one. It may be nil.
func (w *world) timeOfRows(e *entity) *term {
	own := e.table.columnsWhere(timeColumn)
	tested := each(e.filters, func(f filter) *column { return f.column })
	tested = append(tested, each(meanings[reference](e.where), func(r reference) *column { return r.column })...)
	switch {
	case e.time != nil:
		return e.own(e.time)
	case slices.ContainsFunc(tested, timeColumn): // it may be left NULL in all rows
		return nil
	case len(own) == 1:
		return e.own(own[0])
	}
	dated := keep(w.entities, func(other *entity) bool { return other.time != nil && w.reachesToOne(e, other) })
	if len(dated) != 1 || !w.allReach([]*entity{e}, dated[0].row().place, path.isToOne) {
		return nil
	}
	return dated[0].own(dated[0].time)
}

// timeOfFrom returns the time of an aggregate, if each row of from has one value of it, and otherwise nil.
func (w *world) timeOfFrom(q *queryCall) (found *term) {
	if q.from == nil || q.listed != nil || q.first().groups == nil {
		return nil
	}
	for _, read := range q.readings() {
		m := read.metric
		t := w.timeOf(q, m)
		if t == nil || m.active != nil || !m.counted.isToOne() && q.dimension == nil {
			continue
		}
		r := t.meaning.(reference)
		p, isClear := w.pathTo(q.from, r.place)
		require(isClear && r.steps == nil && (r.role == nil || m.anchor == q.from && p.isToOne()), "it is not clear how from reaches the time")
		if p.isToOne() {
			require(found == nil || found.meaning.(reference).column == r.column && found.meaning.(reference).goal == r.goal && r.role == nil, "from has two times")
			found = t
		}
	}
	return found
}

// fits reports whether the call's calendar lets a measure be read in that way.
func (q *drafter) fits(r reading) bool {
	m, t := r.metric, q.timeOf(q.queryCall, r.metric)
	switch {
	case r.isNested, t == nil && (q.isTimed() || m.per != nil):
		return false
	case m.per != nil && !q.allReach([]*entity{m.anchor}, t.meaning.(reference).place, path.isProven):
		return false
	case q.grain == "hour" && (t.kind != q.bucket.kind || m.active != nil && m.active.to.kind != t.kind):
		return false
	case m.active != nil && (r.window != nil || q.grain != "" && q.days.end.Equal(dusk) && units[q.grain].months == 0):
		return false
	case r.plain():
		return true
	}
	var since, trailing length
	if call := r.window; call != nil && call.function == "running" {
		since = units[call.unit]
	} else if call != nil {
		trailing = units[call.unit]
	}
	step := units[q.grain]
	switch endsOnHour := q.grain == "hour" || r.back.hours%24 != 0; {
	case trailing.months > 0 && endsOnHour:
		return false
	case q.grain == "":
		return r.buckets == 0 && q.isTimed() && (!q.days.end.Equal(dusk) || since == length{} && trailing == length{})
	}
	restartsWithin := since != length{} && (since.months < step.months || since.months == 0 && since.hours < step.hours)
	return !restartsWithin && (step.months == 0 || r.back.hours == 0)
}
