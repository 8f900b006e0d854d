package query

import (
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/model/semantic"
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
func (p *Plan) describe() (envelope.Envelope, *Result) {
	r := &Result{
		Columns: p.columns(), Categories: p.categories, Joins: []string{}, FanOuts: []string{},
		MetricValidation: envelope.Applied, AggregateValidation: envelope.Applied,
		TimeResolution: "local", InheritedVia: []string{},
	}
	var params []param
	r.SQL, params = p.statement.number(p.skeleton())
	r.Params = encodeParams(params)

	var methods []semantic.Inference
	for _, o := range p.outputs {
		if o.def != nil {
			methods = append(methods, o.def.Def.Inference)
		}
	}
	for _, m := range p.metrics {
		methods = append(methods, m.Def.Inference)
	}
	r.MetricInference = envelope.Weakest(methods...)
	for _, m := range p.metrics {
		for _, f := range m.fields() {
			for _, h := range f.Path {
				methods, r.Joins = append(methods, h.Join.Def.Inference), addOnce(r.Joins, h.Join.Name)
				if h.Proof == nil {
					r.FanOuts = addOnce(r.FanOuts, h.Join.Name)
				}
			}
		}
		if m.inferred && len(m.time.Path) > 0 && r.InheritedTime.Value == "" {
			r.TimeResolution, r.InheritedTime, r.InheritedVia = "inherited", envelope.Some(m.time.Ref.String()), m.time.Path.Joins()
		}
		r.Overlap = r.Overlap || p.overlap(m) != nil
	}
	r.AggregateInference = envelope.Weakest(methods...)

	env := envelope.Envelope{Status: envelope.Success, Data: r, Hints: []string{"describe_entity"}, Notes: p.notes()}
	env.Trust(methods...)
	if r.InheritedTime.Value != "" { // another entity's time may mean something else
		env.Confidence = envelope.Some(envelope.Medium)
	}
	if p.untimed {
		r.TimeResolution = "unavailable"
		env.Degrade(envelope.NoTimeDimension, "No time column could be found, so the numbers cover all time, and are not split by time_grain.")
	}
	return env, r
}

func (p *Plan) columns() []Column {
	var columns []Column
	if c := &p.calendar; c.grain != "" {
		column := Column{Key: "time_bucket", Kind: "time", Grain: c.grain, TimeZone: c.zone.String()}
		if c.grain == semantic.Week {
			column.WeekStart = strings.ToLower(c.weekStart.String())
		}
		columns = append(columns, column)
	}
	for i, f := range p.metrics[0].groups {
		columns = append(columns, Column{Key: groupKey(i), Kind: "group", Column: f.Ref.String(), DataType: f.Column.DataType})
	}
	for _, o := range p.outputs {
		column := Column{Key: o.name, Kind: "metric", Formula: o.formula}
		for _, m := range o.value.metrics() {
			column.Uses = append(column.Uses, m.source())
		}
		if o.formula == "" {
			column.Source, column.Uses = column.Uses[0], nil
			column.Metric = ""
		}
		if !o.hidden {
			columns = append(columns, column)
		}
	}
	return columns
}

func (m *measured) source() Source {
	s := Source{Metric: m.Name, Entity: m.Anchor.Name}
	if m.time != nil {
		s.TimeColumn = m.time.Ref.String()
	}
	s.Paths = map[string][]string{}
	for _, f := range m.fields() {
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
func (p *Plan) overlap(m *measured) *model.Field {
	if i := slices.IndexFunc(m.groups, func(f model.Field) bool { return !f.Path.Proven() }); i >= 0 {
		return &m.groups[i]
	}
	if p.calendar.grain != "" && !m.time.Path.Proven() {
		return m.time
	}
	return nil
}
