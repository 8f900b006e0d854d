package query

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/bind"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// A Result is the data of an answer to get_metric.
type Result struct {
	*Rows
	Columns     []Column           `json:"columns"`
	SQL         string             `json:"sql_skeleton"`
	Params      json.RawMessage    `json:"sql_params"`
	Fingerprint string             `json:"fingerprint,omitempty"`
	Tokens      int                `json:"token_estimate"`
	Joins       []string           `json:"required_joins"`
	FanOuts     []string           `json:"fan_out_join_names"`
	Overlap     bool               `json:"groups_overlap"`
	Categories  catalog.Categories `json:"pii_categories"`

	MetricInference     semantic.Inference `json:"metric_inference_method"`
	MetricValidation    string             `json:"metric_validation_state"`
	AggregateInference  semantic.Inference `json:"aggregate_inference_method"`
	AggregateValidation string             `json:"aggregate_validation_state"`

	TimeResolution string                  `json:"time_dimension_resolution"`
	InheritedTime  envelope.OrNull[string] `json:"inherited_time_dimension"`
	InheritedVia   []string                `json:"time_dimension_inherited_via"`
}

// A Column says what one key of the result's rows holds.
type Column struct {
	Key  string `json:"key"`
	Kind string `json:"kind"` // time, group or metric

	Grain     semantic.Grain `json:"grain,omitempty"`
	TimeZone  string         `json:"time_zone,omitempty"`
	WeekStart string         `json:"week_start,omitempty"`

	Column   string `json:"column,omitempty"`
	DataType string `json:"data_type,omitempty"`
	Unit     string `json:"unit,omitempty"`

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

// metricForm is that of get_metric.
type metricForm struct {
	*Compiled
	result *Result
}

func (f *metricForm) data(env *envelope.Envelope, rows *Rows, out Outcome) any {
	r := &Result{
		Rows: rows, Columns: f.columns(), Fingerprint: out.Fingerprint, Categories: f.Categories(), Joins: []string{}, FanOuts: []string{},
		MetricInference: envelope.Weakest(f.metricInferences()...), MetricValidation: envelope.Applied,
		AggregateInference: env.Provenance.Inference.Value, AggregateValidation: envelope.Applied,
		TimeResolution: "local", InheritedVia: []string{},
	}
	r.SQL, r.Params = f.shownSQL(env, rows)
	for _, m := range f.figures() {
		for _, field := range m.Fields() {
			for _, h := range field.Path {
				r.Joins = addOnce(r.Joins, h.Join.Name)
				if h.Proof == nil {
					r.FanOuts = addOnce(r.FanOuts, h.Join.Name)
				}
			}
		}
		r.Overlap = r.Overlap || f.overlap(m) != nil
	}
	if m := f.inheritedTime(); m != nil {
		r.TimeResolution, r.InheritedTime, r.InheritedVia = "inherited", envelope.Some(m.Time.Ref.String()), m.Time.Path.Joins()
	}
	if f.bound.Untimed {
		r.TimeResolution = "unavailable"
	}
	f.result, env.Hints = r, []string{"describe_entity"}
	return r
}

func (f *metricForm) row(values [][]byte) json.RawMessage {
	b := make([]byte, 0, 96)
	for i, c := range f.result.Columns {
		b = append(append(gjson.AppendJSONString(append(b, ','), c.Key), ':'), values[i]...)
	}
	b[0] = '{'
	return append(b, '}')
}

func (f *metricForm) measured(bytes int) { f.result.Tokens = envelope.Tokens(bytes) }

func (f *metricForm) columns() (columns []Column) {
	for _, o := range f.bound.Last().Shown() {
		key, isKey := o.Value.(*bind.Key)
		switch c := f.bound.Calendar; {
		case !isKey:
			columns = append(columns, f.figureColumn(o))
		case key == f.bound.First().Bucket:
			column := Column{Key: o.Name, Kind: "time", Grain: c.Grain, TimeZone: c.Zone.String()}
			if c.Grain == semantic.Week {
				column.WeekStart = strings.ToLower(c.WeekStart.String())
			}
			columns = append(columns, column)
		default:
			field := model.FieldIn(key.Value)
			columns = append(columns, Column{Key: o.Name, Kind: "group", Column: field.Ref.String(), DataType: field.Column.DataType, Unit: o.Facts().Unit})
		}
	}
	return columns
}

func (f *metricForm) figureColumn(o *bind.Output) Column {
	column := Column{Key: o.Name, Kind: "metric", Unit: o.Facts().Unit}
	formulas := f.request.(request.GetMetric).Formulas
	if i := slices.IndexFunc(formulas, func(own request.Formula) bool { return own.Name == o.Name }); i >= 0 {
		column.Formula = formulas[i].Formula
	} else {
		column.Formula = f.compiler.MaskDefinition(f.compiler.Model.Entities.Get(o.Metric.Def.Entity), o.Metric.Def.Formula)
	}
	for _, m := range bind.MeasuresIn(o.Value) {
		column.Uses = append(column.Uses, sourceOf(m))
	}
	if column.Formula == "" {
		column.Source, column.Uses = column.Uses[0], nil
		column.Metric = ""
	}
	return column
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
