// Package envelope is the form of every answer that an agent gets: a status,
// then data or an error that says what to call instead.
package envelope

import (
	"bytes"
	"encoding/json"
	"strconv"

	"sb/lib/model/semantic"
)

// MaxBytes is the most that one encoded envelope may take.
const MaxBytes = 18_000

// An Envelope is one answer.
type Envelope struct {
	Status Status `json:"status"`
	// Data is a tool's own result type, and nil beside an error.
	Data       any                `json:"data"`
	Error      *Error             `json:"error"`
	Confidence OrNull[Confidence] `json:"confidence"`
	Provenance *Provenance        `json:"provenance"`
	// Hints names the tools that usually come next.
	Hints    []string            `json:"follow_up_hints"`
	Degraded OrNull[Degradation] `json:"degradation_reason"`
	// Notes are short sentences on how to read the answer. They are our own
	// advice: no comment or value from the database belongs in one.
	Notes []string `json:"notes"`
}

// Status sums up an answer.
type Status string

// The statuses.
const (
	Success  Status = "success"
	Empty    Status = "empty"    // nothing matched
	Partial  Status = "partial"  // rows were cut, or confidential ones may be missing
	Degraded Status = "degraded" // a weaker answer than was asked for
	Failed   Status = "error"
	Refused  Status = "refused"
)

// Statuses lists every status.
var Statuses = []Status{Success, Empty, Partial, Degraded, Failed, Refused}

// Degradation says how an answer is weaker than was asked for.
type Degradation string

// The reasons for a degraded answer.
const (
	NoTimeDimension Degradation = "time_dimension_unavailable"
	KeywordOnly     Degradation = "keyword_only"
	RowSecurity     Degradation = "row_security"
)

// Confidence is how far an answer can be trusted.
type Confidence string

// The levels of confidence.
const (
	High   Confidence = "HIGH"
	Medium Confidence = "MEDIUM"
	Low    Confidence = "LOW"
)

// Provenance says where an answer's definitions came from.
type Provenance struct {
	Source string `json:"source"`
	// Details is nil in an answer to query, which is kept short.
	*Details
	// AdHoc is set if a figure in the answer is the agent's own, and no declared metric.
	AdHoc bool `json:"ad_hoc,omitempty"`
}

// Details holds the fields of a provenance that add little to its source.
type Details struct {
	Model      OrNull[string]             `json:"model"`
	ObservedIn OrNull[string]             `json:"observed_in"`
	Validation OrNull[string]             `json:"validation_state"`
	Inference  OrNull[semantic.Inference] `json:"inference_method"`
}

// Applied is the validation state of every definition that is served.
const Applied = "applied"

// Weakest returns the least trusted of the methods: the first guess, if any.
func Weakest(methods ...semantic.Inference) semantic.Inference {
	for _, m := range methods {
		if m.IsGuess() {
			return m
		}
	}
	if len(methods) == 0 {
		return semantic.ManuallyAuthored
	}
	return methods[0]
}

func sourceOf(m semantic.Inference) string {
	switch m {
	case semantic.FromLLM:
		return "llm"
	case semantic.FromQueryLog, semantic.FromNames:
		return "inferred"
	}
	return "schema"
}

// Trust sets the provenance and confidence of an answer that rests on
// definitions made by the given methods.
func (e *Envelope) Trust(methods ...semantic.Inference) {
	m := Weakest(methods...)
	e.Provenance = &Provenance{Source: sourceOf(m), Details: &Details{Validation: Some(Applied), Inference: Some(m)}}
	e.Confidence = Some(High)
	if e.Provenance.Source != "schema" {
		e.Confidence = Some(Medium)
	}
}

// Degrade marks the answer as weaker than was asked for, and says how.
func (e *Envelope) Degrade(why Degradation, note string) {
	e.Status, e.Degraded = Degraded, Some(why)
	e.Notes = append(e.Notes, note)
	if e.Confidence.Value == High {
		e.Confidence = Some(Medium)
	}
}

// JSON encodes the envelope compactly, with its version and token estimate.
func (e Envelope) JSON() []byte {
	if e.Notes == nil {
		e.Notes = []string{}
	}
	b := Marshal(e)
	b = append(b[:len(b)-1], `,"charter_version":"1.2","token_estimate":`...)
	b = strconv.AppendInt(b, int64(Tokens(len(b))), 10)
	return append(b, '}')
}

// Marshal encodes one of our own result types as compact JSON, leaving < > and
// & as they are.
func Marshal(v any) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err) // a result type that cannot be encoded is a bug
	}
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}

// Tokens estimates what n bytes of JSON cost a language model.
func Tokens(n int) int { return max(1, n/4) }

// OrNull is a string that JSON shows as null when it is empty.
type OrNull[S ~string] struct{ Value S }

// Some wraps a string, which may be empty.
func Some[S ~string](s S) OrNull[S] { return OrNull[S]{s} }

// MarshalJSON implements [json.Marshaler].
func (o OrNull[S]) MarshalJSON() ([]byte, error) {
	if o.Value == "" {
		return []byte("null"), nil
	}
	return Marshal(string(o.Value)), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (o *OrNull[S]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &o.Value) }
