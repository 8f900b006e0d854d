package oracle

import (
	"fmt"
	"slices"
)

// split returns the request with the groups that its metrics' splits add.
func (r request) split(routes map[*metric]route) *request {
	r.groups = slices.Clone(r.groups)
	for _, read := range r.readings() {
		m, rt := read.metric, routes[read.metric]
		for i, f := range m.splits {
			pins := func(test filter, joins []string) bool { // a join's name can stand for the entity
				return test.column == f.column && slices.Equal(joins, rt.splits[i]) && test.leavesOneValue()
			}
			if slices.ContainsFunc(r.filters, func(test filter) bool { return pins(test, rt.request[test.owner]) }) {
				continue
			}
			if !slices.Equal(rt.request[f.owner], rt.splits[i]) {
				panic(fmt.Errorf("%s is split along %q, and not along its own %q", m.name, rt.request[f.owner], rt.splits[i]))
			}
			mixes := read.total
			for k, test := range m.filters {
				mixes = mixes && !pins(test, rt.filters[k])
			}
			if mixes {
				panic(fmt.Errorf("total() added %s across values of %s", m.name, f))
			}
			if !slices.Contains(r.groups, f) {
				r.groups, r.splitGroups = append(r.groups, f), r.splitGroups+1
			}
		}
	}
	return &r
}

// leavesOneValue reports whether the filter keeps only one value of its field.
func (f filter) leavesOneValue() bool {
	isOne := len(f.operands) == 1 && (!f.operands[0].wholeDay || f.column.kind == dateKind)
	return f.op == "is_null" || isOne && (f.op == "eq" || f.op == "in")
}

// series returns the columns that tell a snapshot's series apart: its own key,
// and the splits that are columns of its anchor.
func (m *metric) series() []*column {
	columns := slices.Clone(m.per)
	if m.facts().isSplit {
		columns = append(columns, m.anchor.splitter)
	}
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
