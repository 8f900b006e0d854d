// Package request holds what an agent may ask for: the arguments of get_metric, their
// limits, and the [Error] that says how to put a request right.
package request

import (
	"slices"

	"sb/lib/serve/args"
)

// GetMetric holds the arguments of get_metric.
type GetMetric struct {
	Name          string     `json:"name,omitempty"`
	Metrics       []string   `json:"metrics,omitempty"`
	Formulas      []Formula  `json:"formulas,omitempty"`
	GroupBy       []string   `json:"group_by,omitempty"`
	Filters       []Filter   `json:"filters,omitempty"`
	TimeGrain     string     `json:"time_grain,omitempty"`
	TimeDimension string     `json:"time_dimension,omitempty"`
	TimeRange     *TimeRange `json:"time_range,omitempty"`
	TimeZone      string     `json:"time_zone,omitempty"`
	WeekStart     string     `json:"week_start,omitempty"`
	Fill          bool       `json:"fill,omitempty"`
	Via           []string   `json:"via,omitempty"`
	OrderBy       []Order    `json:"order_by,omitempty"`
	Limit         *int       `json:"limit,omitempty"`
	Offset        int        `json:"offset,omitempty"`
}

// A Formula is a metric that one request defines.
type Formula struct {
	Name    string `json:"name"`
	Formula string `json:"formula"`
}

// A TimeRange includes both of its days. Either may be left out.
type TimeRange struct {
	Start string `json:"start,omitempty"`
	End   string `json:"end,omitempty"`
}

// An Order sorts by a metric, a group or time_bucket.
type Order struct {
	Column    string `json:"column"`
	Direction string `json:"direction,omitempty"`
}

// The limits of a request.
const (
	MaxMetrics      = 20 // formulas included
	MaxGroups       = 10
	MaxFilters      = 50
	MaxFilterValues = 1000 // over all filters
	MaxVia          = 30
	MaxOrders       = MaxMetrics + MaxGroups + 1
	MaxFormulaTerms = 400 // names, numbers and operators, with named formulas written out
	MaxReadings     = 40  // metrics, counting each once for each window over it
	MaxWindowYears  = 200
	MaxLimit        = 10_000
	DefaultLimit    = 1000
)

// Parse reads the arguments of a call. Beside an [*Error] it returns those that were in order.
func Parse(data []byte) (GetMetric, error) {
	var req GetMetric
	if err := args.Decode(data, &req); err != nil {
		return req, Invalid("Bad arguments: %v.", err)
	}
	return req, nil
}

// Clone returns a copy that can be changed.
func (r GetMetric) Clone() GetMetric {
	r.Metrics, r.Formulas = slices.Clone(r.Metrics), slices.Clone(r.Formulas)
	r.GroupBy, r.Filters = slices.Clone(r.GroupBy), slices.Clone(r.Filters)
	r.Via, r.OrderBy = slices.Clone(r.Via), slices.Clone(r.OrderBy)
	if r.TimeRange != nil {
		r.TimeRange = new(*r.TimeRange)
	}
	return r
}

// CheckLimits refuses a request that is too large.
func (r GetMetric) CheckLimits() error {
	metrics, values := len(r.Metrics)+len(r.Formulas), 0
	if r.Name != "" {
		metrics++
	}
	for _, f := range r.Filters[:min(len(r.Filters), MaxFilters)] {
		items, _ := f.items()
		values += len(items)
	}
	for _, limit := range []struct {
		what    string
		n, most int
	}{
		{"metrics and formulas", metrics, MaxMetrics},
		{"groups", len(r.GroupBy), MaxGroups},
		{"filters", len(r.Filters), MaxFilters},
		{"filter values", values, MaxFilterValues},
		{"joins in via", len(r.Via), MaxVia},
		{"items in order_by", len(r.OrderBy), MaxOrders},
	} {
		if limit.n > limit.most {
			return Invalid("A call takes at most %d %s, and this has %d. Split it into several.", limit.most, limit.what, limit.n)
		}
	}
	if r.Limit != nil && (*r.Limit < 1 || *r.Limit > MaxLimit) {
		return Invalid("limit is from 1 to %d.", MaxLimit).MendedBy(func(r *GetMetric) { r.Limit = nil })
	}
	if r.Offset < 0 {
		return Invalid("offset cannot be negative.").MendedBy(func(r *GetMetric) { r.Offset = 0 })
	}
	return nil
}
