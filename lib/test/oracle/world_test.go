package oracle

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
)

// A world is a schema with its rows and definitions, as the oracle knows it.
type world struct {
	schema   string
	tables   []*table
	entities []*entity
	joins    []*join
	metrics  []*metric
	// Its times lie within spread of focus, where the zone's calendar is awkward.
	zone   *time.Location
	focus  time.Time
	spread time.Duration
	// With monthEnds, times and requests dwell on the days that February lacks.
	monthEnds bool
	// With endless, some times are infinite. With collated, text is not all compared alike.
	endless, collated bool
	// In a split world, many metrics have split_by.
	split bool
	// A personal world has confidential columns.
	personal bool
	minGroup int
}

type kind int

const (
	numberKind kind = iota
	textKind
	labelKind
	boolKind
	dateKind
	clockKind
	instantKind
)

func (k kind) isTime() bool { return k >= dateKind }

// A column may be in several tables.
type column struct {
	name, sqlType string
	kind          kind
	pool          []value // what its values are drawn from
}

func (c *column) isDouble() bool { return c.sqlType == "real" || c.sqlType == "double precision" }

type row map[*column]value

func (r row) values(columns []*column) []value {
	values := make([]value, len(columns))
	for i, c := range columns {
		values[i] = r[c]
	}
	return values
}

type table struct {
	name string
	form form
	// columns begins with key, which only some forms keep unique.
	columns, key []*column
	unique       []*column // a further unique index
	confidential []*column
	people       bool
	rows         []row
}

type entity struct {
	name    string
	table   *table
	filters []filter
}

type join struct {
	name           string
	source, target *entity
	from, to       []*column
	cardinality    string
	isDefault      bool
}

// A field is a column named through an entity or a join.
type field struct {
	owner  string
	column *column
}

func (f field) String() string { return catalog.Spell(f.owner) + "." + catalog.Spell(f.column.name) }

// A metric is a measure over an anchor, or else a formula.
type metric struct {
	name       string
	anchor     *entity
	agg        string
	percentile string
	measure    *expr
	filters    []filter
	splits     []field
	time       *field
	per        []*column // the key of a snapshot
	first      bool
	formula    *expr
}

func (m *metric) kind() kind {
	if m.agg != "min" && m.agg != "max" || m.measure.column == nil {
		return numberKind
	}
	return m.measure.column.kind
}

// An expr is a column, metric or number; x op y; minus x; or a function of x.
type expr struct {
	column *column
	metric *metric
	number string
	op     byte
	x, y   *expr
	fn     string
	n      int
	unit   string
}

func (e *expr) String() string {
	switch {
	case e.column != nil:
		return catalog.Spell(e.column.name)
	case e.metric != nil:
		return catalog.Spell(e.metric.name)
	case e.number != "":
		return e.number
	case e.fn != "" && e.n > 0:
		return fmt.Sprintf("%s(%s, %d, %s)", e.fn, e.x, e.n, e.unit)
	case e.fn != "" && e.unit != "":
		return fmt.Sprintf("%s(%s, %s)", e.fn, e.x, e.unit)
	case e.fn != "":
		return fmt.Sprintf("%s(%s)", e.fn, e.x)
	case e.y == nil:
		return "-" + e.x.String()
	}
	return fmt.Sprintf("(%s %c %s)", e.x, e.op, e.y)
}

// eval does the arithmetic, and leaves the rest to leaf.
func (e *expr) eval(leaf func(*expr) value) value {
	switch {
	case e.number != "":
		return parseNumber(e.number)
	case e.op == 0:
		return leaf(e)
	case e.y == nil:
		return arithmetic('-', integer(0), e.x.eval(leaf))
	}
	return arithmetic(e.op, e.x.eval(leaf), e.y.eval(leaf))
}

func (e *expr) divides() bool { return e != nil && (e.op == '/' || e.x.divides() || e.y.divides()) }

// leaves returns the parts of e that are not arithmetic.
func (e *expr) leaves() []*expr {
	switch {
	case e == nil || e.number != "":
		return nil
	case e.op == 0:
		return []*expr{e}
	}
	return append(e.x.leaves(), e.y.leaves()...)
}

// A filter tests a field or, in a request, a metric.
type filter struct {
	field
	metric   *metric
	op       string
	operands []operand
}

// An operand is a filter's value, and how it is written.
type operand struct {
	text  string
	value value
	// A time is a whole day, or else a clock unless it has an offset.
	wholeDay, hasOffset bool
}

// against compares v with the operand. Anything within a whole day equals it.
func (o operand) against(v value, k kind, zone *time.Location) int {
	switch {
	case o.wholeDay && k == instantKind:
		v = clockAt(v.(time.Time), zone).Truncate(day)
	case o.wholeDay:
		v = v.(time.Time).Truncate(day)
	case k == instantKind && !o.hasOffset && !isInfinite(o.value):
		return compare(v, instantOf(o.value.(time.Time), zone))
	}
	return compare(v, o.value)
}

func (f filter) passes(v value, zone *time.Location) bool {
	if v == nil {
		return f.op == "is_null" || f.op == "ne" || f.op == "not_in"
	}
	var k kind
	if f.metric != nil {
		k = f.metric.kind()
	} else {
		k = f.column.kind
	}
	equal := func(o operand) bool { return o.against(v, k, zone) == 0 }
	switch f.op {
	case "is_null", "not_null":
		return f.op == "not_null"
	case "eq", "in":
		return slices.ContainsFunc(f.operands, equal)
	case "ne", "not_in":
		return !slices.ContainsFunc(f.operands, equal)
	case "contains":
		return strings.Contains(forMatching(v, f.operands[0].text))
	case "starts_with":
		return strings.HasPrefix(forMatching(v, f.operands[0].text))
	}
	c := f.operands[0].against(v, k, zone)
	return c < 0 && f.op[0] == 'l' || c > 0 && f.op[0] == 'g' || c == 0 && strings.HasSuffix(f.op, "e")
}

// rows returns those that the entity's filters leave.
func (e *entity) rows() []row {
	return slices.DeleteFunc(slices.Clone(e.table.rows), func(r row) bool {
		return slices.ContainsFunc(e.filters, func(f filter) bool { return !f.passes(r[f.column], time.UTC) })
	})
}
