package oracle

import (
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
)

// A world is a schema with its rows and definitions, as the oracle knows it.
type world struct {
	schema     string
	tables     []*table
	entities   []*entity
	joins      []*join
	metrics    []*metric
	knownPaths map[pathEnds][]path
	// Its times lie within spread of focus, where the zone's calendar is awkward.
	zone   *time.Location
	focus  time.Time
	spread time.Duration
	// calendar is that of the definitions. StoredZone is nil unless they give one.
	calendar   calendar
	storedZone *time.Location
	// A world that is made for query has all the kinds of definition, and a column of each kind to draw literals from.
	isForQuery bool
	samples    map[kind]*column
	// With monthEnds, times and requests dwell on the days that February lacks.
	monthEnds bool
	// With endless, some times are infinite. With collated, text is not all compared alike.
	endless, collated bool
	// In a padded world, some keys are char(n).
	padded bool
	// In a split world, many metrics have split_by.
	split bool
}

// A column may be in several tables.
type column struct {
	name, sqlType string
	kind          kind
	pool          []value // what its values are drawn from
	// storedIn is the zone in which instants are written, if the type has none.
	storedIn *time.Location
	// computed is nil for a stored column.
	computed *computation
}

type row map[*column]value

// rowID is in every row, and in no table. It tells apart a table's rows, even equal ones.
var rowID = &column{name: "*", kind: jsonKind}

func (r row) id() int { return r[rowID].(int) }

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
	rows         []row
}

type entity struct {
	name     string
	table    *table
	filters  []filter
	where    *term
	computed []*column
	// Each of these may be nil. Level does not add up, and split only within one value of splitter,
	// as the YAML says or as a metric teaches.
	time, level, split, splitter *column
	isSplitTaught                bool
	rows                         []row // those that pass, once they are known
}

type join struct {
	name           string
	source, target *entity
	from, to       []*column
	cardinality    string
	isDefault      bool
	reverse        string
	// where reads the target by the join's role, and the source by any other place.
	where *term
}

// A field is a column named through an entity or a join.
type field struct {
	owner  string
	column *column
}

func (f field) String() string { return catalog.Spell(f.owner) + "." + catalog.Spell(f.column.name) }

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
