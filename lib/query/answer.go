package query

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/bind"
	"sb/lib/query/plan"
	"sb/lib/query/request"
	"sb/lib/query/scalar"
	"sb/lib/query/sql"
	"sb/lib/serve/envelope"
)

// Rows is the part of an answer's data that needs the database.
type Rows struct {
	Rows      []json.RawMessage `json:"rows"`
	Count     int               `json:"row_count"`
	Truncated bool              `json:"truncated"`
	// When rows were cut, Offset is where to go on from in a new run, and Cursor in the same one.
	Offset int    `json:"offset,omitempty"`
	Cursor string `json:"cursor,omitempty"`
	// ComputedAt is given if the database may have changed since then.
	ComputedAt string `json:"computed_at,omitempty"`
	// NearValues holds, for each filtered column, real values that are like one in the call.
	NearValues map[string][]json.RawMessage `json:"near_values,omitempty"`
	// View is a link at which the person who asked can see the answer.
	View string `json:"view,omitempty"`
}

// An Outcome is what running a plan brought back.
type Outcome struct {
	// Rows are those of [Compiled.Query], in Postgres's text form.
	Rows [][]*string
	// IsCut is set if the query had more rows than those.
	IsCut       bool
	RowSecurity bool
	NearValues  map[string][]json.RawMessage
	// Unmatched is set if a value in the call matches no row, and OtherCase if more rows would
	// match in another letter case.
	Unmatched, OtherCase bool
	// Misspelt holds the comparisons of definitions in which a value matches no row, and is like one that does.
	Misspelt    []*model.Comparison
	Fingerprint string
	View        string
	// Time is when the rows were true. IsDated is set if the answer must say so.
	Time    time.Time
	IsDated bool
	// Digest returns that of the rows, and has them kept for later pages. Without it there is no cursor.
	Digest func() string
}

// A form is how one tool lays out its answer.
type form interface {
	// data returns the answer's data. Without rows it holds all that is known before the query runs.
	data(env *envelope.Envelope, rows *Rows, out Outcome) any
	// row encodes one row, from the JSON of each of its values.
	row(values [][]byte) json.RawMessage
	// measured is told how large the answer has come to be.
	measured(bytes int)
}

func (q *Compiled) form() form {
	if req, ok := q.request.(request.Query); ok {
		return &tableForm{Compiled: q, explain: req.Explain}
	}
	return &metricForm{Compiled: q}
}

// envelope makes the answer, short of its data.
func (q *Compiled) envelope() envelope.Envelope {
	env := envelope.Envelope{Status: envelope.Success, Notes: q.notes()}
	env.Trust(slices.Concat(q.metricInferences(), q.joinInferences())...)
	env.Provenance.AdHoc = slices.ContainsFunc(q.bound.Measures, isAdHoc) && q.bound.Listing == nil || q.bound.Lets != nil || len(q.bound.Stages) > 1
	if q.inheritedTime() != nil { // another entity's time may mean something else
		env.Confidence = envelope.Some(envelope.Medium)
	}
	if q.bound.Untimed {
		env.Degrade(envelope.NoTimeDimension, "No time column could be found, so the numbers cover all time, and are not split by time_grain.")
	}
	return env
}

func isAdHoc(m *bind.Measure) bool { return m.Metric == nil && !m.IsCompanion }

func (q *Compiled) metricInferences() (methods []semantic.Inference) {
	for _, m := range q.bound.Reads.Metrics {
		methods = append(methods, m.Def.Inference)
	}
	return methods
}

func (q *Compiled) joinInferences() (methods []semantic.Inference) {
	for _, j := range q.joins() {
		methods = append(methods, j.Def.Inference)
	}
	return methods
}

// joins returns those that the call leads along, and those that the definitions which it reads do.
func (q *Compiled) joins() (joins []*model.Join) {
	for _, path := range q.bound.Reads.Paths {
		for _, h := range path {
			joins = addOnce(joins, h.Join)
		}
	}
	for step := range plan.Walk(q.checked.Query().In) {
		if scan, ok := step.(*plan.Scan); ok && scan.Hop != nil && scan.Hop.Join != nil {
			joins = addOnce(joins, scan.Hop.Join)
		}
	}
	return joins
}

// inheritedTime returns the first measure whose time was guessed, and is another entity's, or nil.
func (q *Compiled) inheritedTime() *bind.Measure {
	if i := slices.IndexFunc(q.bound.Measures, func(m *bind.Measure) bool { return m.TimeIsInferred && len(m.Time.Path) > 0 }); i >= 0 {
		return q.bound.Measures[i]
	}
	return nil
}

// Explain answers with all that is known of the request without running it.
func (q *Compiled) Explain() envelope.Envelope {
	env, form := q.envelope(), q.form()
	env.Data = form.data(&env, nil, Outcome{})
	form.measured(len(envelope.Marshal(env.Data)))
	return env
}

// Empty reports whether no row of the database is known to lie behind the result.
func (q *Compiled) Empty(rows [][]*string) bool {
	matched := q.checked.Query().Matched
	return !q.isIncomplete(rows) && !slices.ContainsFunc(rows, func(row []*string) bool { return matched == nil || q.flag(row, matched) })
}

// Answer makes the answer from an outcome. It cuts rows to the limit, and to
// what fits in an envelope. It also returns how many it kept.
func (q *Compiled) Answer(out Outcome) (envelope.Envelope, int) {
	env, form := q.envelope(), q.form()
	rows := &Rows{Rows: []json.RawMessage{}, NearValues: out.NearValues, View: out.View}
	env.Data = form.data(&env, rows, out)
	q.noteOutcome(&env, out)
	if out.IsDated {
		rows.ComputedAt = out.Time.UTC().Format(time.RFC3339)
		env.Notes = append(env.Notes, "These rows are as of data.computed_at. The data may have changed since.")
	}
	const reserve = 400 // for the counts, and the note on cut rows
	size, shown := len(env.JSON()), q.bound.Last().Shown()
	for _, row := range q.page(out.Rows) {
		encoded := form.row(q.encode(shown, row))
		if size+len(encoded)+1 > envelope.MaxBytes-reserve {
			break
		}
		size, rows.Rows = size+len(encoded)+1, append(rows.Rows, encoded)
	}
	rows.Count = len(rows.Rows)
	form.measured(size)
	if rows.Count == 0 && len(q.page(out.Rows)) > 0 {
		fault := request.Invalid("One row of this answer is over %d KB. Ask for fewer or shorter columns.", envelope.MaxBytes/1000).About(q.Anchor())
		return envelope.FromError(envelopeError(q.request, fault)), 0
	}
	if status := q.status(&env, rows, out); env.Status != envelope.Degraded {
		env.Status = status
	}
	if env.Status == envelope.Empty {
		env.Confidence = envelope.OrNull[envelope.Confidence]{}
	}
	return env, rows.Count
}

// status says how complete the rows are, and where to go on from if there are more.
func (q *Compiled) status(env *envelope.Envelope, rows *Rows, out Outcome) envelope.Status {
	_, isQuery := q.request.(request.Query)
	switch given := q.bound.Cursor.Row + rows.Count; {
	case (given < len(out.Rows) || out.IsCut) && (!isQuery || given != q.bound.Asked):
		q.noteNextPage(env, rows, out, given)
		return envelope.Partial
	case q.isIncomplete(out.Rows):
		return envelope.Partial
	case q.Empty(out.Rows):
		return envelope.Empty
	}
	return envelope.Success
}

// encode returns the JSON of each value in a row.
func (q *Compiled) encode(outputs []*bind.Output, row []*string) [][]byte {
	c := q.bound.Calendar
	values, buffer := make([][]byte, len(outputs)), make([]byte, 0, 128)
	for i, o := range outputs {
		start, zone := len(buffer), c.Zone
		if o.Value == q.bound.First().Bucket && c.AxisIsUTC() && row[i] != nil {
			zone = scalar.ZoneOfHour(*row[i], zone)
		}
		if q.isOther(row, o) {
			buffer = gjson.AppendJSONString(buffer, Other)
		} else if t := o.Type(); t.Rounded {
			buffer = scalar.AppendRounded(buffer, t.Class, row[i])
		} else if t.HoldsInstants() && row[i] != nil {
			buffer = gjson.AppendJSONString(buffer, scalar.TimesInUTC(*row[i]))
		} else {
			buffer = scalar.AppendJSON(buffer, t.Class, row[i], zone)
		}
		values[i] = buffer[start:]
	}
	return values
}

// maxShownSQL is the most bytes of an answer that its SQL and values may take.
const maxShownSQL = envelope.MaxBytes / 3

// shownSQL returns the query and its values. Beside rows, it leaves out one that is too long.
func (q *Compiled) shownSQL(env *envelope.Envelope, rows *Rows) (string, json.RawMessage) {
	text, params := q.shown.Text()
	values := encodeParams(params)
	if rows != nil && len(text)+len(values) > maxShownSQL {
		env.Notes = append(env.Notes, "The SQL is too long to show here. The operator can print it with sb-compile.")
		return "", json.RawMessage("{}")
	}
	return text, values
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
