package query

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/bind"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/scalar"
	"sb/lib/query/sql"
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
	// Rows are those of [Compiled.Query], in Postgres's text form.
	Rows        [][]*string
	RowSecurity bool
	NearValues  map[string][]json.RawMessage
	Fingerprint string
	// Time is when the query ran.
	Time time.Time
}

// Explain answers with all that is known of the request without running it.
func (q *Compiled) Explain() envelope.Envelope {
	env, result := q.describe()
	result.Tokens = envelope.Tokens(len(envelope.Marshal(result)))
	return env
}

// Empty reports whether no row of the database lies behind the result. Under
// the small-group rule that is not told.
func (q *Compiled) Empty(rows [][]*string) bool {
	return !q.checked.DropsSmallGroups() && !slices.ContainsFunc(rows, func(row []*string) bool {
		matched := row[len(row)-1]
		return matched != nil && *matched == "t"
	})
}

// maxShownSQL is the most bytes of an answer that its SQL and values may take.
const maxShownSQL = envelope.MaxBytes / 3

// Answer makes the answer from an outcome. It cuts rows to the limit, and to
// what fits in an envelope. It also returns how many it kept.
func (q *Compiled) Answer(out Outcome) (envelope.Envelope, int) {
	env, result := q.describe()
	result.Fingerprint = out.Fingerprint
	result.Rows = &Rows{Rows: []json.RawMessage{}, NearValues: out.NearValues}
	if len(result.SQL)+len(result.Params) > maxShownSQL {
		result.SQL, result.Params = "", json.RawMessage("{}")
		env.Notes = append(env.Notes, "The SQL is too long to show here. The operator can print it with sb-compile.")
	}
	if len(out.NearValues) > 0 {
		env.Notes = append(env.Notes, "A filter value matches no row. data.near_values lists real values like it; values are case-sensitive.")
	}
	if note := q.unfinishedNote(out); note != "" {
		env.Notes = append(env.Notes, note)
	}
	if out.RowSecurity {
		env.Degrade(envelope.RowSecurity, "Row security applies to this database role, so the numbers cover only the rows that it may see.")
	}

	const reserve = 400 // for the counts, and the note on cut rows
	size := len(env.JSON())
	for _, row := range out.Rows[:min(len(out.Rows), q.bound.Limit)] {
		encoded := q.encodeRow(row)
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
		fault := request.Invalid("One row of this answer is over %d KB. Group by shorter columns.", envelope.MaxBytes/1000).About(q.Anchor())
		return envelope.FromError(envelopeError(q.request, fault)), 0
	case result.Count < len(out.Rows):
		status, result.Truncated, result.Offset = envelope.Partial, true, q.bound.Offset+result.Count
		env.Notes = append(env.Notes, fmt.Sprintf("There are more rows. To go on, repeat the call with offset %d.", result.Offset))
	case q.checked.DropsSmallGroups():
		status = envelope.Partial
	case q.Empty(out.Rows):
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

func (q *Compiled) encodeRow(row []*string) json.RawMessage {
	b := make([]byte, 0, 96)
	put := func(key string, t expr.Type, zone *time.Location) {
		b = append(gjson.AppendJSONString(append(b, ','), key), ':')
		if t.Rounded {
			b = scalar.AppendRounded(b, t.Class, row[0])
		} else {
			b = scalar.AppendJSON(b, t.Class, row[0], zone)
		}
		row = row[1:]
	}
	c := q.bound.Calendar
	if c.Grain != "" {
		zone := c.Zone
		if c.AxisIsUTC() && row[0] != nil {
			zone = scalar.ZoneOfHour(*row[0], zone)
		}
		put(bind.TimeKey, expr.Timestamp, zone)
	}
	for i, f := range q.bound.Groups() {
		put(bind.GroupKey(i), f.Type(), c.Zone)
	}
	for _, o := range q.bound.Outputs {
		if !o.Hidden {
			put(o.Name, o.Value.Type(), c.Zone)
		}
	}
	b[0] = '{'
	return append(b, '}')
}

// encodeParams writes the values of a query as an object with the keys $1, $2…
func encodeParams(params []sql.Param) json.RawMessage {
	b := []byte{'{'}
	for i, p := range params {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(strconv.AppendInt(append(b, `"$`...), int64(i+1), 10), `":`...)
		if p.Masked {
			p.Text = request.Masked
		}
		b = gjson.AppendJSONString(b, p.Text)
	}
	return append(b, '}')
}
