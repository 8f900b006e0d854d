package query

import (
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/bind"
	"sb/lib/serve/envelope"
)

// A Column says what one key of the result's rows holds.
type Column struct {
	Key  string `json:"key"`
	Kind string `json:"kind"` // time, group or metric

	Grain     semantic.Grain `json:"grain,omitempty"`
	TimeZone  string         `json:"time_zone,omitempty"`
	WeekStart string         `json:"week_start,omitempty"`

	Column   string `json:"column,omitempty"`
	DataType string `json:"data_type,omitempty"`

	Source
	Formula string   `json:"formula,omitempty"`
	Uses    []Source `json:"uses,omitempty"`
}

// A Source says where a measure's numbers came from.
type Source struct {
	Metric     string `json:"metric,omitempty"`
	Entity     string `json:"entity,omitempty"`
	TimeColumn string `json:"time_column,omitempty"`
	// Paths gives the joins to each entity or role that was reached, and to any
	// column of the metric's own that is reached another way.
	Paths map[string][]string `json:"paths,omitempty"`
}

// describe makes the answer, short of its rows.
func (q *Compiled) describe() (envelope.Envelope, *Result) {
	r := &Result{
		Columns: q.columns(), Categories: q.Categories(), Joins: []string{}, FanOuts: []string{},
		MetricValidation: envelope.Applied, AggregateValidation: envelope.Applied,
		TimeResolution: "local", InheritedVia: []string{},
	}
	text, params := q.statement.Text()
	r.SQL, r.Params = text, encodeParams(params)

	var methods []semantic.Inference
	for _, o := range q.bound.Outputs {
		if o.Metric != nil {
			methods = append(methods, o.Metric.Def.Inference)
		}
	}
	for _, m := range q.bound.Measures {
		methods = append(methods, m.Def.Inference)
	}
	r.MetricInference = envelope.Weakest(methods...)
	for _, m := range q.bound.Measures {
		for _, f := range m.Fields() {
			for _, h := range f.Path {
				methods, r.Joins = append(methods, h.Join.Def.Inference), addOnce(r.Joins, h.Join.Name)
				if h.Proof == nil {
					r.FanOuts = addOnce(r.FanOuts, h.Join.Name)
				}
			}
		}
		if m.TimeIsInferred && len(m.Time.Path) > 0 && r.InheritedTime.Value == "" {
			r.TimeResolution, r.InheritedTime, r.InheritedVia = "inherited", envelope.Some(m.Time.Ref.String()), m.Time.Path.Joins()
		}
		r.Overlap = r.Overlap || q.overlap(m) != nil
	}
	r.AggregateInference = envelope.Weakest(methods...)

	env := envelope.Envelope{Status: envelope.Success, Data: r, Hints: []string{"describe_entity"}, Notes: q.notes()}
	env.Trust(methods...)
	if r.InheritedTime.Value != "" { // another entity's time may mean something else
		env.Confidence = envelope.Some(envelope.Medium)
	}
	if q.bound.Untimed {
		r.TimeResolution = "unavailable"
		env.Degrade(envelope.NoTimeDimension, "No time column could be found, so the numbers cover all time, and are not split by time_grain.")
	}
	return env, r
}

func (q *Compiled) columns() []Column {
	var columns []Column
	if c := q.bound.Calendar; c.Grain != "" {
		column := Column{Key: bind.TimeKey, Kind: "time", Grain: c.Grain, TimeZone: c.Zone.String()}
		if c.Grain == semantic.Week {
			column.WeekStart = strings.ToLower(c.WeekStart.String())
		}
		columns = append(columns, column)
	}
	for i, f := range q.bound.Groups() {
		columns = append(columns, Column{Key: bind.GroupKey(i), Kind: "group", Column: f.Ref.String(), DataType: f.Column.DataType})
	}
	for _, o := range q.bound.Outputs {
		column := Column{Key: o.Name, Kind: "metric", Formula: o.Formula}
		for _, m := range o.Measures() {
			column.Uses = append(column.Uses, sourceOf(m))
		}
		if o.Formula == "" {
			column.Source, column.Uses = column.Uses[0], nil
			column.Metric = ""
		}
		if !o.Hidden {
			columns = append(columns, column)
		}
	}
	return columns
}

func sourceOf(m *bind.Measure) Source {
	s := Source{Metric: m.Name, Entity: m.Anchor.Name}
	if m.Time != nil {
		s.TimeColumn = m.Time.Ref.String()
	}
	s.Paths = map[string][]string{}
	for _, f := range m.Fields() {
		switch known, joins := s.Paths[f.Ref.Owner], f.Path.Joins(); {
		case len(joins) == 0:
		case known == nil:
			s.Paths[f.Ref.Owner] = joins
		case !slices.Equal(known, joins):
			s.Paths[f.Ref.String()] = joins
		}
	}
	return s
}

// overlap returns a group by which one anchor row can count several times, or nil.
func (q *Compiled) overlap(m *bind.Measure) *model.Field {
	if i := slices.IndexFunc(m.Groups, func(f *model.Field) bool { return !f.Path.Proven() }); i >= 0 {
		return m.Groups[i]
	}
	if q.bound.Calendar.Grain != "" && !m.Time.Path.Proven() {
		return m.Time
	}
	return nil
}
