package oracle

import "slices"

// answerQuery returns the rows of a call's last stage in order, before offset and limit. Each knows the stage's outputs.
func (w *world) answerQuery(q *queryCall) []record {
	var records []record
	if q.listed != nil {
		records = w.list(q)
	} else {
		records = w.group(q)
	}
	for i, c := range q.stages {
		if i > 0 {
			records = c.reread(w.scopeOf(&q.options), records)
		}
		records = c.finish(records, c == q.last())
	}
	return records
}

// list LEFT JOINs all that a listing names, and keeps each row of the branch once.
func (w *world) list(q *queryCall) (records []record) {
	c, s := q.first(), w.scopeOf(&q.options)
	s.instants = q.bucket != nil && q.bucket.kind == instantKind
	g, when := &grid{scope: s, span: s.onAxis(q.days)}, w.timeOf(q, &metric{anchor: q.listed})
	shown := append(c.results(), c.splitter)
	if q.bucket != nil {
		shown = append(shown, when)
	}
	j := s.from(q.listed, w.rowsOf(q.listed))
	j.include(c.where, when)
	var branch path
	for _, p := range j.includeSingle(nil, shown...) {
		if len(p.branch()) > len(branch) {
			branch = p.branch()
		}
	}
	listed := []int{0}
	for i, h := range branch {
		if !h.isToOne() {
			listed = append(listed, j.reach(branch[:i+1]))
		}
	}
	seen := map[string]bool{}
	for _, t := range j.tuples {
		r, identity := record{scope: j.scope(t)}, fingerprint(each(listed, func(node int) value { return t[node][rowID] })...)
		var at value
		if when != nil {
			at = s.place(r.value(when), when.kind)
		}
		if seen[identity] || !r.passes(c.where) || !g.period(reading{}, nil)(at) {
			continue
		}
		seen[identity] = true
		if q.bucket != nil {
			r.known[q.bucket] = s.bucketOf(at, q.grain)
		}
		for _, node := range listed {
			r.keys = append(r.keys, t[node].values(j.nodes[node].entity.table.key)...)
		}
		r.keys = append(r.keys, r.values(keep(c.itemTerms(), func(t *term) bool { return !hasWindow(t) }))...)
		records = append(records, r)
	}
	rank(records, nil)
	return records
}

func hasWindow(t *term) bool { return withMeaning[*over](t) != nil }

// group aggregates each measure alone, and returns a record for each bucket and group.
func (w *world) group(q *queryCall) (records []record) {
	c, readings, views := q.first(), q.readings(), map[*metric]perspective{}
	see := func(m *metric, time *term) {
		v := w.ownPerspective(m)
		v.groups, v.where, v.time = c.groups, c.where, time
		views[m] = v
	}
	for _, r := range readings {
		see(r.metric, w.timeOf(q, r.metric))
	}
	if time := w.timeOfFrom(q); q.from != nil && c.groups != nil && (time != nil || q.grain == "" || q.fill) {
		rows := &metric{anchor: q.from, fold: fold{function: "count", argument: numeral("1")}}
		readings = append(readings, reading{metric: rows})
		see(rows, time)
	}
	g := w.newGrid(&q.options, readings, views)
	for _, cell := range g.cells() {
		r := record{scope: g.scopeAt(cell), keys: append([]value{cell.bucket}, cell.group...)}
		for i, t := range append([]*term{q.bucket}, c.groups...) {
			r.known[t] = r.keys[i]
		}
		records = append(records, r)
	}
	rank(records, nil)
	return records
}

// reread filters the result before, and groups it if the stage aggregates.
func (c *clauses) reread(call *scope, before []record) (records []record) {
	passing := keep(before, func(r record) bool { return r.passes(c.where) })
	if !c.aggregates {
		return passing
	}
	byKey := map[string]*scope{}
	add := func(group []value) *scope {
		s := scope{calendar: call.calendar, known: map[*term]value{}}
		for i, t := range c.groups {
			s.known[t] = anySpelling(group[i])
		}
		byKey[fingerprint(group...)], records = &s, append(records, record{scope: &s, keys: group})
		return &s
	}
	if c.groups == nil {
		add(nil)
	}
	for _, r := range passing {
		group := r.values(c.groups)
		s := byKey[fingerprint(group...)]
		if s == nil {
			s = add(group)
		}
		s.members = append(s.members, r.scope)
	}
	rank(records, nil)
	return records
}

// finish applies having around the windows, and then distinct, the order and any limit that a later stage sees.
func (c *clauses) finish(records []record, isLast bool) (result []record) {
	passing := func(afterWindows bool) []record {
		parts := keep(aroundWindows(c.having), func(t *term) bool { return hasWindow(t) == afterWindows })
		return keep(records, func(r record) bool { return all(parts, r.passes) })
	}
	records = passing(false)
	computeWindows(records, func(window *term, r record) value {
		if c.splitter != nil && (c.isSplitAdded || window.meaning.(*over).readsSplit()) {
			return r.value(c.splitter)
		}
		return nil
	}, c.results()...)
	seen := map[string]bool{}
	for _, r := range passing(true) {
		next := record{scope: &scope{calendar: r.calendar, known: map[*term]value{}}, keys: r.values(termsOf(c.order))}
		values, outputs := r.values(c.itemTerms()), c.outputs()
		if c.splitter != nil && !isLast && slices.ContainsFunc(outputs, func(t *term) bool { return t.isSplit }) {
			values, outputs = append(values, r.value(c.splitter)), append(outputs, c.carried)
		}
		ties := []value{integer(r.rank)}
		if c.distinct {
			if seen[fingerprint(values...)] {
				continue
			}
			seen[fingerprint(values...)], values, ties = true, each(values, anySpelling), values
		}
		for i, t := range outputs {
			next.known[t] = values[i]
		}
		next.keys = append(next.keys, ties...)
		result = append(result, next)
	}
	rank(result, c.order)
	if isLast || c.limit > 0 {
		c.checkSettled(result)
	}
	if !isLast && c.limit > 0 {
		return result[:min(c.limit, len(result))]
	}
	return result
}

// aroundWindows takes a condition apart, as far as it has both windows and an and.
func aroundWindows(condition *term) []*term {
	if !hasWindow(condition) || condition.unaliased().construct != "and" {
		return []*term{condition}
	}
	parts := condition.unaliased().operands
	return slices.Concat(aroundWindows(parts[0]), aroundWindows(parts[1]))
}

func (c *clauses) outputs() []*term { return each(c.items, func(it item) *term { return it.output }) }

// checkSettled gives up on a result in which rows that differ have no order.
func (c *clauses) checkSettled(result []record) {
	for i := 1; i < len(result); i++ {
		if a, b := result[i-1], result[i]; a.rank == b.rank && !same(a.values(c.outputs()), b.values(c.outputs())) {
			panic(undecided("an order ties on a repeated identity"))
		}
	}
}
