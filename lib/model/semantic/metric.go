package semantic

import "slices"

// A Metric is either a measure over the rows of one entity, its anchor, or a
// formula over other metrics.
type Metric struct {
	Header
	Entity   string    `json:"entity,omitempty"`
	Measure  Measure   `json:"measure,omitzero"`
	Filters  []Filter  `json:"filters,omitempty"`
	Snapshot *Snapshot `json:"snapshot,omitempty"`
	// SplitBy lists the columns across whose values the measure means nothing.
	SplitBy []Ref `json:"split_by,omitempty"`
	// TimeDimension is zero when the metric declares none.
	TimeDimension Ref `json:"time_dimension,omitzero"`
	// TimeGrains is ascending. Its first is the finest grain allowed.
	TimeGrains []Grain `json:"time_grains,omitempty"`
	// Formula is read by [ParseFormula]. With it, the fields above are zero.
	Formula string `json:"formula,omitempty"`
}

// A Measure aggregates either a column of the anchor or an expression over its
// columns, which [ParseExpression] reads.
type Measure struct {
	Agg        Agg     `json:"agg"`
	Column     string  `json:"column,omitempty"`
	Expression string  `json:"expression,omitempty"`
	Percentile float64 `json:"percentile,omitempty"` // from 0 to 1
}

// Agg is an aggregate function.
type Agg string

// The aggregates.
const (
	Sum           Agg = "sum"
	Count         Agg = "count"
	CountDistinct Agg = "count_distinct"
	Avg           Agg = "avg"
	Min           Agg = "min"
	Max           Agg = "max"
	Median        Agg = "median"
	Percentile    Agg = "percentile"
)

// Aggs lists every aggregate.
var Aggs = []Agg{Sum, Count, CountDistinct, Avg, Min, Max, Median, Percentile}

// A Snapshot keeps one row for each key in each period, as balances need.
type Snapshot struct {
	// First takes the earliest row in place of the latest.
	First bool `json:"first,omitempty"`
	// Per lists the anchor's columns that make the key.
	Per []string `json:"per"`
}

// Grain is a length of calendar time.
type Grain string

// The grains.
const (
	Hour    Grain = "hour"
	Day     Grain = "day"
	Week    Grain = "week"
	Month   Grain = "month"
	Quarter Grain = "quarter"
	Year    Grain = "year"
)

// Grains lists the grains from the finest.
var Grains = []Grain{Hour, Day, Week, Month, Quarter, Year}

// Finer reports whether g is shorter than h.
func (g Grain) Finer(h Grain) bool { return slices.Index(Grains, g) < slices.Index(Grains, h) }

// A Filter keeps the rows whose column passes a test.
type Filter struct {
	Column Ref `json:"column"`
	Op     Op  `json:"op"`
	// Values are as written; the column's type gives them their meaning.
	Values []string `json:"values,omitempty"`
}

// Op is the test of a filter.
type Op string

// The operators.
const (
	Eq         Op = "eq"
	Ne         Op = "ne"
	Lt         Op = "lt"
	Lte        Op = "lte"
	Gt         Op = "gt"
	Gte        Op = "gte"
	In         Op = "in"
	NotIn      Op = "not_in"
	IsNull     Op = "is_null"
	NotNull    Op = "not_null"
	Contains   Op = "contains"
	StartsWith Op = "starts_with"
)

// Ops lists every operator.
var Ops = []Op{Eq, Ne, Lt, Lte, Gt, Gte, In, NotIn, IsNull, NotNull, Contains, StartsWith}

// TakesList reports whether the operator has one value or more.
func (o Op) TakesList() bool { return o == In || o == NotIn }

// TakesNone reports whether the operator has no value.
func (o Op) TakesNone() bool { return o == IsNull || o == NotNull }

// Spell writes out each reference.
func Spell(refs []Ref) []string {
	var spelled []string
	for _, r := range refs {
		spelled = append(spelled, r.String())
	}
	return spelled
}
