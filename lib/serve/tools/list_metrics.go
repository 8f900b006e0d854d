package tools

import (
	"cmp"
	"slices"
	"time"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/serve/envelope"
)

type metricSummary struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Entity is, for a formula, the first beneath it.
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
	// MoreFilters counts those for which there was no room.
	MoreFilters int              `json:"filters_not_shown,omitempty"`
	Where       string           `json:"where,omitempty"`
	Snapshot    *snapshot        `json:"snapshot,omitempty"`
	Active      *semantic.Active `json:"active,omitempty"`
	SplitBy     []string         `json:"split_by,omitempty"`
	Formula     string           `json:"formula,omitempty"`
	Unit        string           `json:"unit,omitempty"`
	Synonyms    []string         `json:"synonyms,omitempty"`
}

type snapshot struct {
	Take string   `json:"take"`
	Per  []string `json:"per"`
}

func (st *state) summarizeMetric(m *model.Metric) metricSummary {
	d, filters := m.Def, st.filterInfos(m.Filters)
	owner := st.Model.Entities.Get(d.Entity)
	s := metricSummary{
		Name: d.Name, Description: st.prose(d.Description), Entity: d.Entity, Aggregation: d.Measure.Agg,
		Column: envelope.Some(d.Measure.Column), Expression: envelope.Some(st.expression(owner, d.Measure.Expression)),
		TimeGrains: append([]semantic.Grain{}, d.TimeGrains...), Origin: d.Origin, trust: trustOf(d.Inference),
		Filters: fitting(filters, sideRoom), Where: st.expression(owner, d.Where), Active: d.Active, SplitBy: splitsOf(m),
		Formula: st.expression(owner, d.Formula), Unit: d.Unit, Synonyms: synonyms(d.Synonyms),
	}
	s.MoreFilters = len(filters) - len(s.Filters)
	if d.Formula != "" {
		s.Aggregation = "formula"
		if len(st.anchors()[m.Name]) > 0 {
			s.Entity = st.anchors()[m.Name][0]
		}
	}
	if r, ok := m.Value.(*model.Reading); ok {
		s.Unit = cmp.Or(s.Unit, r.Of.Unit())
	}
	if column := timeOf(m); column != nil {
		s.TimeGrains = st.grains(column, d.TimeGrains)
		if d.Active == nil {
			s.TimeDimension = envelope.Some(column.Ref.String())
		}
	}
	if d.Measure.Agg == semantic.Percentile {
		s.Percentile = &d.Measure.Percentile
	}
	if d.Snapshot != nil {
		s.Snapshot = &snapshot{"last", d.Snapshot.Per}
		if d.Snapshot.First {
			s.Snapshot.Take = "first"
		}
	}
	return s
}

// splitsOf names the columns that the metric is grouped by unasked: its own, and those of its columns.
func splitsOf(m *model.Metric) (names []string) {
	for _, r := range expr.All[*model.Reading](m.Value) {
		for _, name := range refs(r.Of.Splits()) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// timeOf returns the column that the metric, or else its entity, declares to date the first
// of its own aggregates. It returns nil if there is none.
func timeOf(m *model.Metric) *model.Field {
	for _, r := range expr.All[*model.Reading](m.Value) {
		switch a := r.Of; {
		case a.Metric != m:
		case a.Active != nil:
			return a.Active.From
		default:
			return cmp.Or(a.Time, a.Anchor.Time)
		}
	}
	return nil
}

// grains returns the declared ones, or else all that suit the column. The fiscal ones are
// added where they differ from the others.
func (st *state) grains(column *model.Field, declared []semantic.Grain) []semantic.Grain {
	grains := slices.Clone(declared)
	if grains == nil {
		grains = slices.DeleteFunc(slices.Clone(semantic.Grains), func(g semantic.Grain) bool {
			return g == semantic.Hour && column.Column.Class() == catalog.Date
		})
	}
	for _, g := range []semantic.Grain{semantic.FiscalQuarter, semantic.FiscalYear} {
		if st.Model.Calendar.FiscalStart > time.January && !g.Finer(grains[0]) && !slices.Contains(grains, g) {
			grains = append(grains, g)
		}
	}
	return grains
}

func listMetrics(c *call, a pageArgs) (env envelope.Envelope, err error) {
	switch all := c.Model.Metrics.All; {
	case len(all) > 0:
		env, err = list("metrics", len(all), a.Offset, func(i int) metricSummary { return c.summarizeMetric(all[i]) }, "get_metric", "describe_entity")
	case c.Guard.DeclaredOnly || len(c.Model.Entities.All) == 0:
		env = empty([]metricSummary{}, "The operator has defined no metrics yet.", "list_entities")
	default:
		env = empty([]metricSummary{}, "The operator has defined no metrics yet. query can aggregate the columns of any entity.", "list_entities", "query")
	}
	c.noteCalendar(&env)
	c.noteExamples(&env)
	return env, err
}
