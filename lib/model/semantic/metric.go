package semantic

import (
	"slices"
	"strings"
	"time"
)

// A Metric is either a measure over the rows of one entity, its anchor, or a
// formula over other metrics and over aggregates.
type Metric struct {
	Header
	Entity  string   `json:"entity,omitempty"`
	Measure Measure  `json:"measure,omitzero"`
	Filters []Filter `json:"filters,omitempty"`
	// Where is a condition that holds beside the filters.
	Where    string    `json:"where,omitempty"`
	Snapshot *Snapshot `json:"snapshot,omitempty"`
	Active   *Active   `json:"active,omitempty"`
	// SplitBy lists the columns across whose values the measure means nothing.
	SplitBy []Ref `json:"split_by,omitempty"`
	// TimeDimension is zero when the metric declares none.
	TimeDimension Ref `json:"time_dimension,omitzero"`
	// TimeGrains is ascending. Its first is the finest grain allowed.
	TimeGrains []Grain `json:"time_grains,omitempty"`
	// Formula stands in place of Measure, Filters and Snapshot. Entity then owns its bare
	// names, Where narrows all that it reads, and the other fields above belong to the
	// aggregates that are written in it.
	Formula string `json:"formula,omitempty"`

	Unit     string   `json:"unit,omitempty"`
	Synonyms []string `json:"synonyms,omitempty"`
}

// A Measure aggregates either a column of the anchor or an expression that has one
// value for each of its rows.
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

// Active names the two columns between which a row counts, as a subscription does.
type Active struct {
	From string `json:"from"`
	// To holds the first moment that does not count, or NULL while there is none.
	To string `json:"to"`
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

	FiscalQuarter Grain = "fiscal_quarter"
	FiscalYear    Grain = "fiscal_year"
)

// Grains lists the grains from the finest.
var Grains = []Grain{Hour, Day, Week, Month, Quarter, Year}

// AllGrains has the fiscal ones too.
var AllGrains = append(slices.Clip(Grains), FiscalQuarter, FiscalYear)

// Plain returns the one of [Grains] that is as long as g.
func (g Grain) Plain() Grain { return Grain(strings.TrimPrefix(string(g), "fiscal_")) }

// Finer reports whether g is shorter than h.
func (g Grain) Finer(h Grain) bool {
	return slices.Index(Grains, g.Plain()) < slices.Index(Grains, h.Plain())
}

// Weekday reads the name of a day. It returns Monday for any other text, and false unless that is "".
func Weekday(name string) (time.Weekday, bool) {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if strings.EqualFold(d.String(), strings.TrimSpace(name)) {
			return d, true
		}
	}
	return time.Monday, name == ""
}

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
