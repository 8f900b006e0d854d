package exchange

import (
	"encoding/json"
	"strings"

	"sb/lib/test/sbtest"
)

// A call is a tool's name, and its arguments as JSON.
type call struct{ tool, arguments string }

func newCall(tool string, arguments any) call {
	text := string(sbtest.Must(json.Marshal(arguments)))
	return call{tool, strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(text)}
}

func (c call) String() string { return c.tool + " " + c.arguments }

type options struct {
	TimeGrain     string     `json:"time_grain,omitempty"`
	TimeRange     *timeRange `json:"time_range,omitempty"`
	TimeDimension string     `json:"time_dimension,omitempty"`
	TimeZone      string     `json:"time_zone,omitempty"`
	Fill          bool       `json:"fill,omitempty"`
	Via           []string   `json:"via,omitempty"`
	Limit         int        `json:"limit,omitempty"`
	Offset        int        `json:"offset,omitempty"`
}

type timeRange struct {
	Start string `json:"start"`
	End   string `json:"end"`
}

type stage struct {
	Select   []string `json:"select,omitempty"`
	Where    string   `json:"where,omitempty"`
	Having   string   `json:"having,omitempty"`
	OrderBy  []string `json:"order_by,omitempty"`
	Distinct bool     `json:"distinct,omitempty"`
}

type queryCall struct {
	stage
	options
	From    string   `json:"from,omitempty"`
	Let     []string `json:"let,omitempty"`
	Then    []stage  `json:"then,omitempty"`
	Explain bool     `json:"explain,omitempty"`
}

func (c *queryCall) call() call { return newCall("query", c) }

type metricCall struct {
	options
	Metrics  []string  `json:"metrics,omitempty"`
	Formulas []formula `json:"formulas,omitempty"`
	GroupBy  []string  `json:"group_by,omitempty"`
	Filters  []filter  `json:"filters,omitempty"`
	OrderBy  []order   `json:"order_by,omitempty"`
}

func (c *metricCall) call() call { return newCall("get_metric", c) }

type formula struct {
	Name    string `json:"name"`
	Formula string `json:"formula"`
}

type filter struct {
	Column string   `json:"column"`
	Op     string   `json:"op"`
	Value  string   `json:"value,omitempty"`
	Values []string `json:"values,omitempty"`
}

type order struct {
	Column    string `json:"column"`
	Direction string `json:"direction"`
}
