package semantic

import "encoding/json"

// Examples is a named list of worked questions.
type Examples struct {
	Name        string    `json:"name"`
	Description string    `json:"description,omitempty"`
	Items       []Example `json:"examples"`
}

// An Example is a question, and the call that answers it.
type Example struct {
	Question string `json:"question"`
	// Call holds the arguments of query or of get_metric. Equal calls have equal text.
	Call json.RawMessage `json:"call"`
	// SQL, unless it is empty, must give the same rows. It is for the operator alone.
	SQL string `json:"sql,omitempty"`
}
