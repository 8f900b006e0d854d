package tools

import (
	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/serve/envelope"
)

type metricSummary struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Entity is, for a formula, that of the first metric in it.
	Entity        string                  `json:"entity"`
	Aggregation   semantic.Agg            `json:"aggregation"`
	Column        envelope.OrNull[string] `json:"measure_column"`
	Expression    envelope.OrNull[string] `json:"measure_expression"`
	TimeDimension envelope.OrNull[string] `json:"time_dimension"`
	TimeGrains    []semantic.Grain        `json:"time_grains"`
	Origin        semantic.Origin         `json:"origin"`
	trust

	Percentile *float64     `json:"percentile,omitempty"`
	Filters    []filterInfo `json:"filters,omitempty"`
	Snapshot   *snapshot    `json:"snapshot,omitempty"`
	SplitBy    []string     `json:"split_by,omitempty"`
	Formula    string       `json:"formula,omitempty"`
}

type snapshot struct {
	Take string   `json:"take"`
	Per  []string `json:"per"`
}

func (st *state) summarizeMetric(m *model.Metric) metricSummary {
	d := m.Def
	s := metricSummary{
		Name: d.Name, Description: text.Clip(d.Description, maxProse), Entity: d.Entity, Aggregation: d.Measure.Agg,
		Column: envelope.Some(d.Measure.Column), Expression: envelope.Some(d.Measure.Expression),
		TimeGrains: append([]semantic.Grain{}, d.TimeGrains...), Origin: d.Origin, trust: trustOf(d.Inference), Formula: d.Formula,
		SplitBy: semantic.Spell(d.SplitBy),
	}
	if d.Formula != "" {
		s.Aggregation = "formula"
		if len(st.anchors()[m.Name]) > 0 {
			s.Entity = st.anchors()[m.Name][0]
		}
	}
	if d.TimeDimension != (semantic.Ref{}) {
		s.TimeDimension = envelope.Some(d.TimeDimension.String())
	}
	if m.Time != nil && len(d.TimeGrains) == 0 {
		s.TimeGrains = semantic.Grains
		if m.Time.Column.Class() == catalog.Date {
			s.TimeGrains = semantic.Grains[1:]
		}
	}
	if d.Measure.Agg == semantic.Percentile {
		s.Percentile = &d.Measure.Percentile
	}
	for _, f := range m.Filters {
		if f.Condition != nil {
			s.Filters = append(s.Filters, st.filterInfo(f))
		}
	}
	if d.Snapshot != nil {
		s.Snapshot = &snapshot{"last", d.Snapshot.Per}
		if d.Snapshot.First {
			s.Snapshot.Take = "first"
		}
	}
	return s
}

func listMetrics(c *call, a pageArgs) (envelope.Envelope, error) {
	all := c.Model.Metrics.All
	if len(all) == 0 {
		return empty([]metricSummary{}, "The operator has defined no metrics yet.", "list_entities"), nil
	}
	return list("metrics", len(all), a.Offset, func(i int) metricSummary { return c.summarizeMetric(all[i]) }, "get_metric", "describe_entity")
}
