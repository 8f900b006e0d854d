package query

import (
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/query/scalar"
)

// A reader writes the SQL of one scan.
type reader struct {
	*tree
	scan *scan
	// metric is the first of the scan, with which the others agree on paths and time.
	metric *measured
	// filters holds the test of each metric that must apply its own in its aggregate.
	filters map[*measured]string
	// either keeps the rows that some metric wants, unless one wants all.
	either string
}

// newReader grows the tree that a scan needs.
func (p *Plan) newReader(s *scan) *reader {
	m := s.metrics[0]
	r := &reader{tree: p.newTree(m.Anchor), scan: s, metric: m}
	if m.time != nil && m.Def.Snapshot == nil {
		r.keepTime(r.tree)
	} else if p.calendar.grain != "" {
		r.keys = append(r.keys, &key{"time_bucket", r.root.alias + "." + r.snapshotBucket(), r.root})
	}
	if !s.window.total {
		for i, f := range m.groups {
			n := r.at(f.Path)
			r.keys = append(r.keys, &key{groupKey(i), scalar.Comparable(f.Column, r.column(n, f.Column)), n})
		}
	}
	for i, f := range p.filters {
		n := r.at(m.filters[i].Path)
		bind := func(v scalar.Param) string { return p.statement.bindAs(param{Param: v, filter: f.at + 1}) }
		n.require(f.test, f.test.SQL(r.column(n, f.test.Column), bind))
	}
	r.keepMetricFilters()
	return r
}

// keepMetricFilters applies the metrics' own filters: to the rows where they
// all agree, and else inside each aggregate.
func (r *reader) keepMetricFilters() {
	differs := func(m *measured) bool {
		return !slices.EqualFunc(m.Filters, r.metric.Filters, func(a, b model.Filter) bool {
			return a.Column == b.Column && slices.Equal(a.Path, b.Path) && a.Test.Op == b.Test.Op && slices.Equal(a.Test.Values, b.Test.Values)
		})
	}
	if !slices.ContainsFunc(r.scan.metrics, differs) {
		for _, f := range r.metric.Filters {
			n := r.at(f.Path)
			n.require(f.Test, r.ownTest(n, f.Test))
		}
		return
	}
	r.filters = map[*measured]string{}
	var alternatives []string
	for _, m := range r.scan.metrics {
		var tests []string
		for _, f := range m.Filters {
			tests = append(tests, r.ownTest(r.at(f.Path), f.Test))
		}
		r.filters[m] = and(tests)
		alternatives = append(alternatives, and(tests))
	}
	if !slices.Contains(alternatives, "") {
		r.either = "(" + strings.Join(alternatives, " OR ") + ")"
	}
}

// rows returns the scan's FROM and WHERE, grouped by its keys. It must be
// called after all else that reads a column.
func (r *reader) rows() *selection {
	q := &selection{from: []string{r.table(r.root)}}
	if r.metric.Def.Snapshot == nil {
		q.where = r.entityFilters(r.root)
	}
	r.join(q, r.root, r.scan.role == counting)
	if r.either != "" {
		q.where = append(q.where, r.either)
	}
	if r.metric.Def.Snapshot != nil {
		q.from[0] = nested(r.snapshot()) + " AS " + r.root.alias
	}
	for _, k := range r.keys {
		q.group(k.sql, k.name)
	}
	return q
}

// aggregates returns the scan's rows, and the SQL of each of its slots.
func (r *reader) aggregates() (*selection, []string) {
	if r.gathers() {
		return r.gathered()
	}
	var values []string
	for _, s := range r.scan.slots() {
		if s.people == 0 {
			values = append(values, r.aggregate(s.metric))
		} else {
			values = append(values, r.headcount(s.metric, s.metric.people[s.people-1]))
		}
	}
	return r.rows(), values
}

// snapshot picks each key's last or first row in each bucket. It stands in for
// the anchor's table, so that filters and groups come after it.
func (r *reader) snapshot() *selection {
	m, inner := r.metric, r.newTree(r.metric.Anchor)
	time := r.keepTime(inner)
	q := &selection{from: []string{inner.table(inner.root)}, where: inner.entityFilters(inner.root)}
	inner.join(q, inner.root, false)
	for _, c := range r.rootColumns {
		q.columns = append(q.columns, inner.column(inner.root, c))
	}
	for _, c := range m.Per {
		q.orderBy = append(q.orderBy, scalar.Comparable(c, inner.column(inner.root, c)))
	}
	for _, k := range inner.keys {
		q.add(k.sql, r.snapshotBucket())
		q.orderBy = append(q.orderBy, k.sql)
	}
	if q.columns == nil {
		q.columns = []string{"1"}
	}
	if q.oneRow = q.orderBy == nil; !q.oneRow {
		q.distinct = "DISTINCT ON (" + strings.Join(q.orderBy, ", ") + ")\n       "
	}
	direction := " DESC NULLS LAST"
	if m.Def.Snapshot.First {
		direction = ""
	}
	q.orderBy = append(q.orderBy, time+direction)
	for _, c := range m.Anchor.Key() { // settles a tie
		q.orderBy = append(q.orderBy, scalar.Comparable(c, inner.column(inner.root, c))+direction)
	}
	return q
}

// snapshotBucket names the bucket among the anchor's own columns.
func (r *reader) snapshotBucket() string {
	name := "time_bucket"
	for r.metric.Anchor.Table.Column(name) != nil {
		name += "_"
	}
	return name
}
