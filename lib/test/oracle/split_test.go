package oracle

import (
	"fmt"
	"slices"
)

// split returns the request with the groups that its metrics' splits add.
func (r request) split(routes map[*metric]route) *request {
	r.groups = slices.Clone(r.groups)
	for _, read := range r.readings() {
		for _, f := range read.metric.splits {
			if r.leavesOneValue(f) {
				continue
			}
			paths := routes[read.metric].request
			renamed := slices.ContainsFunc(r.filters, func(test filter) bool { // a join's name can stand for the entity
				return test.column == f.column && slices.Equal(paths[test.owner], paths[f.owner]) && r.leavesOneValue(test.field)
			})
			if read.total && !renamed {
				panic(fmt.Errorf("total() added %s across values of %s", read.metric.name, f))
			}
			if !slices.Contains(r.groups, f) {
				r.groups, r.splitGroups = append(r.groups, f), r.splitGroups+1
			}
		}
	}
	return &r
}

// leavesOneValue reports whether a filter keeps only one value of the field.
func (r *request) leavesOneValue(f field) bool {
	return slices.ContainsFunc(r.filters, func(test filter) bool {
		return test.field == f && (test.op == "is_null" || len(test.operands) == 1 && (test.op == "eq" || test.op == "in"))
	})
}

// series returns the columns that tell a snapshot's series apart: its own key,
// and the splits that are columns of its anchor.
func (m *metric) series() []*column {
	columns := slices.Clone(m.per)
	for _, f := range m.splits {
		if f.owner == m.anchor.name {
			columns = append(columns, f.column)
		}
	}
	return columns
}

// addSplit splits a metric, most often by the same column as the others, since
// metrics that are split in different ways cannot share a call.
func (b *builder) addSplit(m *metric) {
	for _, other := range b.metrics {
		if other.splits != nil && other.anchor == m.anchor && b.chance(80) {
			m.splits = other.splits
			return
		}
	}
	f, _ := b.fieldNear(b.dice, m.anchor, pick(b.dice, 0, 0, 1), anyColumn)
	m.splits = []field{f}
}
