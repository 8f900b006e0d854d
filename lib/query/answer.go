package query

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/scalar"
	"sb/lib/serve/envelope"
)

// A Result is the data of a get_metric answer.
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

// Rows is the part of a [Result] that needs the database.
type Rows struct {
	Rows      []json.RawMessage `json:"rows"`
	Count     int               `json:"row_count"`
	Truncated bool              `json:"truncated"`
	// Offset is where to go on from, when rows were cut.
	Offset int `json:"offset,omitempty"`
	// NearValues holds, for each filtered column, real values that are like one
	// which matched nothing.
	NearValues map[string][]json.RawMessage `json:"near_values,omitempty"`
}

// An Outcome is what running a plan brought back.
type Outcome struct {
	// Rows are those of [Plan.Query], in Postgres's text form.
	Rows        [][]*string
	RowSecurity bool
	NearValues  map[string][]json.RawMessage
	Fingerprint string
}

// Categories returns those of all the columns that the plan touches.
func (p *Plan) Categories() catalog.Categories { return p.categories }

// Anchor returns the name of the first metric's entity.
func (p *Plan) Anchor() string { return p.anchor().Name }

// Explain answers with all that is known of the request without running it.
func (p *Plan) Explain() envelope.Envelope {
	env, result := p.describe()
	result.Tokens = envelope.Tokens(len(envelope.Marshal(result)))
	return env
}

// Empty reports whether no row of the database lies behind the result. Under
// the small-group rule that is not told.
func (p *Plan) Empty(rows [][]*string) bool {
	return !p.smallGroups && !slices.ContainsFunc(rows, func(row []*string) bool {
		matched := row[len(row)-1]
		return p.statement.matched == "" || matched != nil && *matched == "t"
	})
}

// maxShownSQL is the most bytes of an answer that its SQL and values may take.
const maxShownSQL = envelope.MaxBytes / 3

// Answer makes the answer from an outcome. It cuts rows to the limit, and to
// what fits in an envelope. It also returns how many it kept.
func (p *Plan) Answer(out Outcome) (envelope.Envelope, int) {
	env, result := p.describe()
	result.Fingerprint = out.Fingerprint
	result.Rows = &Rows{Rows: []json.RawMessage{}, NearValues: out.NearValues}
	if len(result.SQL)+len(result.Params) > maxShownSQL {
		result.SQL, result.Params = "", json.RawMessage("{}")
		env.Notes = append(env.Notes, "The SQL is too long to show here. The operator can print it with sb-compile.")
	}
	if len(out.NearValues) > 0 {
		env.Notes = append(env.Notes, "A filter value matches no row. data.near_values lists real values like it; values are case-sensitive.")
	}
	if out.RowSecurity {
		env.Degrade(envelope.RowSecurity, "Row security applies to this database role, so the numbers cover only the rows that it may see.")
	}

	const reserve = 400 // for the counts, and the note on cut rows
	size := len(env.JSON())
	for _, row := range out.Rows[:min(len(out.Rows), p.limit())] {
		encoded := p.encodeRow(row)
		if size+len(encoded)+1 > envelope.MaxBytes-reserve {
			break
		}
		size += len(encoded) + 1
		result.Rows.Rows = append(result.Rows.Rows, encoded)
	}
	result.Count, result.Tokens = len(result.Rows.Rows), envelope.Tokens(size)

	status := env.Status
	switch {
	case result.Count == 0 && len(out.Rows) > 0:
		return envelope.FromError(describe(invalid("One row of this answer is over %d KB. Group by shorter columns.", envelope.MaxBytes/1000), p.anchor())), 0
	case result.Count < len(out.Rows):
		status, result.Truncated, result.Offset = envelope.Partial, true, p.req.Offset+result.Count
		env.Notes = append(env.Notes, fmt.Sprintf("There are more rows. To go on, repeat the call with offset %d.", result.Offset))
	case p.smallGroups:
		status = envelope.Partial
	case p.Empty(out.Rows):
		status = envelope.Empty
	}
	if env.Status != envelope.Degraded {
		env.Status = status
	}
	if env.Status == envelope.Empty {
		env.Confidence = envelope.OrNull[envelope.Confidence]{}
	}
	return env, result.Count
}

func (p *Plan) encodeRow(row []*string) json.RawMessage {
	b := make([]byte, 0, 96)
	put := func(key string, class catalog.Class, value *string) {
		b = append(gjson.AppendJSONString(append(b, ','), key), ':')
		b, row = scalar.AppendJSON(b, class, value, p.calendar.zone), row[1:]
	}
	if p.calendar.grain != "" {
		put("time_bucket", catalog.Timestamp, row[0])
	}
	for i, f := range p.metrics[0].groups {
		put(groupKey(i), f.Column.Class(), row[0])
	}
	for _, o := range p.outputs {
		if o.hidden {
			continue
		}
		if value := row[0]; value != nil && o.rounded {
			put(o.name, catalog.Float, new(scalar.Round(*value)))
		} else {
			put(o.name, o.class, value)
		}
	}
	b[0] = '{'
	return append(b, '}')
}

// encodeParams writes the values of a query as an object with the keys $1, $2…
func encodeParams(params []param) json.RawMessage {
	b := []byte{'{'}
	for i, p := range params {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(strconv.AppendInt(append(b, `"$`...), int64(i+1), 10), `":`...)
		if p.secret {
			p.Text = masked
		}
		b = gjson.AppendJSONString(b, p.Text)
	}
	return append(b, '}')
}

// Failure explains an error that Postgres gave for the plan's query. A value
// that it could not read is known by its parameter, counted from 1.
func (p *Plan) Failure(kind envelope.Kind, message, sqlState string, parameter int) *envelope.Error {
	const badText = "22P02" // see definePeriods
	switch {
	case kind == envelope.QueryTimeout:
		return describe(envelope.Errorf(kind, "%s Ask for less: a time_range, a filter or fewer groups.", message), p.anchor())
	case kind != envelope.InvalidArgument:
		return listMetrics(envelope.Errorf(kind, "%s", message))
	}
	switch _, params := p.statement.number(p.skeleton()); {
	case parameter > 0 && parameter <= len(params) && params[parameter-1].filter > 0:
		at := params[parameter-1].filter - 1
		return describe(invalid("filters[%d]: Postgres cannot read the value as the type of %s.", at, quoted(p.req.Filters[at].Column)), p.anchor())
	case parameter == 0 && sqlState == badText && p.needsPeriods() && !p.calendar.days.closed():
		if p.calendar.grain == semantic.Year {
			return listMetrics(tooManyPeriods())
		}
		return p.recoverable(p.retry(tooManyPeriods(), func(r *Request) { r.TimeGrain = string(p.calendar.coarser()) }))
	}
	return describe(invalid("%s", message), p.anchor())
}
