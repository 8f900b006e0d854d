package query

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"sb/lib/model/semantic"
	"sb/lib/serve/args"
	"sb/lib/serve/envelope"
)

// A Request holds the arguments of get_metric.
type Request struct {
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

// A Filter tests a column, or the value of a metric.
type Filter struct {
	Column string            `json:"column"`
	Op     string            `json:"op"`
	Value  json.RawMessage   `json:"value,omitempty"`
	Values []json.RawMessage `json:"values,omitempty"`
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
	MaxPeriods      = 10_000
	MaxWindowYears  = 200
	MaxLimit        = 10_000
	DefaultLimit    = 1000
)

// ParseRequest reads the arguments of a call. Beside an [*envelope.Error] it
// returns those that were in order.
func ParseRequest(data []byte) (Request, error) {
	var req Request
	if err := args.Decode(data, &req); err != nil {
		return req, listMetrics(invalid("Bad arguments: %v.", err))
	}
	return req, nil
}

func (r Request) clone() Request {
	r.Metrics, r.Formulas = slices.Clone(r.Metrics), slices.Clone(r.Formulas)
	r.GroupBy, r.Filters = slices.Clone(r.GroupBy), slices.Clone(r.Filters)
	r.Via, r.OrderBy = slices.Clone(r.Via), slices.Clone(r.OrderBy)
	if r.TimeRange != nil {
		r.TimeRange = new(*r.TimeRange)
	}
	return r
}

func (p *Plan) checkLimits() *envelope.Error {
	r := p.req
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
			return listMetrics(invalid("A call takes at most %d %s, and this has %d. Split it into several.", limit.most, limit.what, limit.n))
		}
	}
	if r.Limit != nil && (*r.Limit < 1 || *r.Limit > MaxLimit) {
		return p.retry(invalid("limit is from 1 to %d.", MaxLimit), func(r *Request) { r.Limit = nil })
	}
	if r.Offset < 0 {
		return p.retry(invalid("offset cannot be negative."), func(r *Request) { r.Offset = 0 })
	}
	return nil
}

// limit returns the most rows that the answer may have.
func (p *Plan) limit() int {
	limit := DefaultLimit
	if p.req.Limit != nil {
		limit = *p.req.Limit
	}
	if p.MaxRows > 0 {
		return min(limit, p.MaxRows)
	}
	return limit
}

// items returns the filter's values, and whether they came as a list.
func (f Filter) items() (items []gjson.Result, list bool) {
	for _, v := range f.Values {
		items = append(items, gjson.ParseBytes(v))
	}
	value, op := gjson.ParseBytes(f.Value), semantic.Op(fold(f.Op))
	if op.TakesList() && value.Type == gjson.String && json.Valid([]byte(value.Str)) && gjson.Parse(value.Str).IsArray() {
		value = gjson.Parse(value.Str) // hosts send a list inside a string where the schema says string
	}
	switch {
	case value.IsArray():
		return append(items, value.Array()...), true
	case value.Type == gjson.Null, value.Raw == `""` && (items != nil || op.TakesNone()): // as some hosts fill in an unused field
		return items, items != nil
	}
	return append(items, value), items != nil
}

// texts returns each value exactly as it was written, so that no number is rounded.
func texts(items []gjson.Result) ([]string, error) {
	values := make([]string, len(items))
	for i, item := range items {
		switch item.Type {
		case gjson.Null, gjson.JSON:
			return nil, errors.New("a value is a string, number or boolean; is_null and not_null test for NULL")
		case gjson.String:
			values[i] = item.Str
		default:
			values[i] = item.Raw
		}
	}
	return values, nil
}

// with returns the filter with other values, in the form that the input schema gives.
func (f Filter) with(op semantic.Op, values []string) Filter {
	f = Filter{Column: f.Column, Op: string(op)}
	for _, v := range values {
		f.Values = append(f.Values, envelope.Marshal(v))
	}
	if !op.TakesList() && len(values) == 1 {
		f.Value, f.Values = f.Values[0], nil
	}
	return f
}
