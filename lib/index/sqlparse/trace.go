package sqlparse

import (
	"errors"
	"math/big"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"sb/lib/catalog"
)

// A Schema gives meaning to the names in a query. A name's schema is empty
// when the query gave none.
type Schema interface {
	// Table returns what a FROM clause means by name, or nil. For a partition
	// that is its parent.
	Table(name catalog.Relation) *catalog.Table
	// Function reports whether a function may read tables, and returns those
	// that it is known to.
	Function(name catalog.Relation) (reads []*catalog.Table, mayRead bool)
}

// A Trace is what a query does with columns.
type Trace struct {
	// Outputs has the lineage of each result column. An untraced one lists
	// only the sources that are known. Outputs is nil if a star stands for
	// columns that only a function knows.
	Outputs []catalog.Lineage
	Tables  []catalog.Relation
	// Columns are all that the query names anywhere, with stars expanded.
	Columns []catalog.ColumnID
	// Joins are the pairs of columns that its conditions equate.
	Joins [][2]catalog.ColumnID
	// Conditions are the columns that have a say in which rows come out.
	Conditions []catalog.Condition
}

var (
	errUnknownName = errors.New("the SQL names a table or column that is not in the catalog")
	errUntraceable = errors.New("the SQL is too involved to trace")
)

// maxSteps bounds the work of a trace. Stars and recursive queries let a short
// text ask for a great deal.
const maxSteps = 2_000_000

// Trace resolves every name in the statement, and fails if it cannot.
func (s *Select) Trace(schema Schema) (*Trace, error) {
	t := tracer{schema: schema, root: s.tree, tables: map[*catalog.Table][]column{}}
	result := t.query(s.tree, nil)
	if t.err != nil {
		return nil, t.err
	}
	t.trace.Columns, t.trace.Conditions = t.members(t.touched), t.conditions(result.tested)
	if !result.open {
		for _, c := range result.columns {
			t.trace.Outputs = append(t.trace.Outputs, t.lineage(c.value))
		}
	}
	return &t.trace, nil
}

// A tracer evaluates a query over sets of source columns in place of data.
// After a failure it goes on with empty values, and keeps the first error.
type tracer struct {
	schema  Schema
	root    *ast.SelectStmt
	tables  map[*catalog.Table][]column
	ids     []catalog.ColumnID // what the bits of a set stand for
	touched set
	sorted  set // by the outermost ORDER BY, if it drops no rows
	equated [][2]value
	lookups []lookup
	trace   Trace
	steps   int
	err     error
}

func (t *tracer) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// countSteps counts work, and reports whether the trace may go on.
func (t *tracer) countSteps(steps int) bool {
	t.steps += steps
	if t.steps > maxSteps {
		t.fail(errUntraceable)
	}
	return t.err == nil
}

// columnsOf returns a table's columns, each with itself as its source.
func (t *tracer) columnsOf(table *catalog.Table) []column {
	if t.tables[table] == nil && t.countSteps(len(table.Columns)*(1+len(t.ids)/64)) {
		for _, c := range table.Columns {
			only := set{new(big.Int).SetBit(new(big.Int), len(t.ids), 1)}
			t.tables[table] = append(t.tables[table], column{c.Name, value{shown: only, copied: true}})
			t.ids = append(t.ids, table.ColumnID(c.Name))
		}
	}
	return t.tables[table]
}

// recordUse records that the query names v.
func (t *tracer) recordUse(v value) value {
	t.touched = t.touched.union(v.shown)
	return v
}

// equate records an equality, which is a join if each side is one column.
func (t *tracer) equate(a, b value) {
	t.equated = append(t.equated, [2]value{a, b})
	i, j := a.only(), b.only()
	if i < 0 || j < 0 || i == j {
		return
	}
	pair, reverse := [2]catalog.ColumnID{t.ids[i], t.ids[j]}, [2]catalog.ColumnID{t.ids[j], t.ids[i]}
	if t.countSteps(len(t.trace.Joins)) && !slices.Contains(t.trace.Joins, pair) && !slices.Contains(t.trace.Joins, reverse) {
		t.trace.Joins = append(t.trace.Joins, pair)
	}
}

func (t *tracer) lineage(v value) catalog.Lineage {
	l := catalog.Lineage{Derivation: catalog.Computed, Sources: t.members(v.shown)}
	switch {
	case v.untraced:
		l.Derivation = catalog.Untraced
	case v.copied && len(l.Sources) > 0:
		l.Derivation = catalog.Copied
	case v.counts && len(l.Sources) == 0:
		l = catalog.Lineage{Derivation: catalog.Counted, Sources: t.members(v.counted)}
	}
	for _, by := range t.lookups {
		if t.drawsOn(v, by.reached) && !slices.Contains(l.Through, by.key) {
			l.Through = append(l.Through, by.key)
		}
	}
	return l
}

func (t *tracer) members(s set) []catalog.ColumnID {
	var ids []catalog.ColumnID
	for i := 0; s.bits != nil && i < s.bits.BitLen(); i++ {
		if s.bits.Bit(i) == 1 {
			ids = append(ids, t.ids[i])
		}
	}
	return ids
}
