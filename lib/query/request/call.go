// Package request holds what an agent may ask for: the arguments of query and of get_metric,
// their limits, and the [Error] that says how to put a request right. Begin with [Call].
package request

import (
	"slices"

	"github.com/tidwall/gjson"

	"sb/lib/serve/args"
)

// A Call is a [Query] or a [GetMetric].
type Call interface {
	// Tool returns the name of the tool that takes these arguments.
	Tool() string
}

// Options are the arguments that both tools take.
type Options struct {
	TimeGrain     string     `json:"time_grain,omitempty"`
	TimeDimension string     `json:"time_dimension,omitempty"`
	TimeRange     *TimeRange `json:"time_range,omitempty"`
	TimeZone      string     `json:"time_zone,omitempty"`
	WeekStart     string     `json:"week_start,omitempty"`
	Fill          bool       `json:"fill,omitempty"`
	Via           []string   `json:"via,omitempty"`
	// Cursor is the text of a [Cursor]. It takes the place of any offset.
	Cursor string `json:"cursor,omitempty"`
}

func (o Options) clone() Options {
	o.Via = slices.Clone(o.Via)
	if o.TimeRange != nil {
		o.TimeRange = new(*o.TimeRange)
	}
	return o
}

// A TimeRange includes both of its days. Either may be left out.
type TimeRange struct {
	Start string `json:"start,omitempty"`
	End   string `json:"end,omitempty"`
}

// The limits that hold for both tools.
const (
	MaxVia         = 30
	MaxReadings    = 40 // aggregates and metrics, counting each once for each window over it
	MaxWindowYears = 200
	MaxLimit       = 10_000
	ListedAhead    = 1000 // rows that a listing with no limit reads for its later pages
	MaxName        = 63   // bytes, of a name that the request gives
)

// Parse reads the arguments of a call. Beside an [*Error] it returns those that were in order.
func Parse[C Call](data []byte) (C, error) {
	var call C
	if err := args.Decode(data, &call); err != nil {
		return call, Invalid("Bad arguments: %v.", err)
	}
	return call, nil
}

// ToolOf returns the name of the tool that some arguments are for. Those of query have select.
func ToolOf(data []byte) string {
	if gjson.GetBytes(data, "select").Exists() {
		return Query{}.Tool()
	}
	return GetMetric{}.Tool()
}

// ParseEither is like [Parse], for the arguments of either tool.
func ParseEither(data []byte) (Call, error) {
	if ToolOf(data) == (Query{}).Tool() {
		return Parse[Query](data)
	}
	return Parse[GetMetric](data)
}

// A limit is how many of something a call has, and may have.
type limit struct {
	what    string
	n, most int
}

func checkLimits(limits ...limit) error {
	for _, l := range limits {
		if l.n > l.most {
			return TooMany(l.what, l.n, l.most)
		}
	}
	return nil
}

// TooMany refuses a call that is past a limit.
func TooMany(what string, n, most int) *Error {
	return Invalid("A call takes at most %d %s, and this has %d. Split it into several.", most, what, n)
}
