package request

import (
	"slices"
	"strings"
)

// GetMetric holds the arguments of get_metric.
type GetMetric struct {
	Name     string    `json:"name,omitempty"`
	Metrics  []string  `json:"metrics,omitempty"`
	Formulas []Formula `json:"formulas,omitempty"`
	GroupBy  []string  `json:"group_by,omitempty"`
	Filters  []Filter  `json:"filters,omitempty"`
	Options
	OrderBy []Order `json:"order_by,omitempty"`
	Limit   *int    `json:"limit,omitempty"`
	Offset  int     `json:"offset,omitempty"`
}

// A Formula is a metric that one request defines.
type Formula struct {
	Name    string `json:"name"`
	Formula string `json:"formula"`
}

// An Order sorts by a metric, a group or time_bucket.
type Order struct {
	Column    string `json:"column"`
	Direction string `json:"direction,omitempty"`
}

// The limits of get_metric.
const (
	MaxMetrics      = 20 // formulas included
	MaxGroups       = 10
	MaxFilters      = 50
	MaxFilterValues = 1000 // over all filters
	MaxOrders       = MaxMetrics + MaxGroups + 1

	DefaultLimit = 1000
)

// Tool implements [Call].
func (GetMetric) Tool() string { return "get_metric" }

// Clone returns a copy that can be changed.
func (r GetMetric) Clone() GetMetric {
	r.Metrics, r.Formulas = slices.Clone(r.Metrics), slices.Clone(r.Formulas)
	r.GroupBy, r.Filters = slices.Clone(r.GroupBy), slices.Clone(r.Filters)
	r.Options, r.OrderBy = r.clone(), slices.Clone(r.OrderBy)
	return r
}

// MetricNames returns name and then metrics.
func (r GetMetric) MetricNames() []string {
	if r.Name == "" {
		return r.Metrics
	}
	return append([]string{r.Name}, r.Metrics...)
}

// Check refuses a request that is too large.
func (r GetMetric) Check() error {
	values := 0
	for _, f := range r.Filters[:min(len(r.Filters), MaxFilters)] {
		items, _ := f.items()
		values += len(items)
	}
	err := checkLimits(
		limit{"metrics and formulas", len(r.MetricNames()) + len(r.Formulas), MaxMetrics},
		limit{"groups", len(r.GroupBy), MaxGroups},
		limit{"filters", len(r.Filters), MaxFilters},
		limit{"filter values", values, MaxFilterValues},
		limit{"joins in via", len(r.Via), MaxVia},
		limit{"items in order_by", len(r.OrderBy), MaxOrders},
	)
	switch {
	case err != nil:
		return err
	case r.Limit != nil && (*r.Limit < 1 || *r.Limit > MaxLimit):
		return Invalid("limit is from 1 to %d.", MaxLimit).MendMetric(func(r *GetMetric) { r.Limit = nil })
	case r.Offset < 0:
		return Invalid("offset cannot be negative.").MendMetric(func(r *GetMetric) { r.Offset = 0 })
	}
	return nil
}

// AsQuery returns the query that a request which has no groups is shorthand for. Its filters must be in order.
func (r GetMetric) AsQuery() Query {
	q := Query{Stage: Stage{Select: slices.Clone(r.MetricNames())}, Options: r.clone()}
	for _, f := range r.Formulas {
		q.Select = append(q.Select, f.Formula+" as "+f.Name)
	}
	var where, having []string
	for _, f := range r.Filters {
		if strings.Contains(f.Column, ".") {
			where = append(where, f.condition())
		} else {
			having = append(having, f.condition())
		}
	}
	q.Where, q.Having = strings.Join(where, " and "), strings.Join(having, " and ")
	return q
}
