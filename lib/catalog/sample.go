package catalog

// Unsampled says why the values of a column are not known, though its table may
// have rows. It is empty on a column that was sampled, on one of an empty table,
// and on one of a view, whose sources are sampled in its place.
type Unsampled string

// The reasons for having no sample.
const (
	SampleLocked      Unsampled = "locked"
	SampleTimedOut    Unsampled = "timeout"
	SampleDenied      Unsampled = "denied"
	SampleRowSecurity Unsampled = "row_security" // no row was visible
	SampleForeign     Unsampled = "foreign"      // the rows are on another server
	SampleNotAsked    Unsampled = "no_sample"
	SampleTooLarge    Unsampled = "too_large" // each value was
	SampleFailed      Unsampled = "failed"    // as on a byte that is not of the encoding
)

// Filled is the number of values that the profile saw, NULLs and empty strings
// aside. It is 0 for nil.
func (p *Profile) Filled() int {
	if p == nil {
		return 0
	}
	return p.Sampled - p.Nulls - p.Blanks
}

// A JSONKey is a key that many of a JSON column's documents have, and that holds
// one plain value. Its name is the application's, and is no row's data.
type JSONKey struct {
	// Path leads to it from the top of the document: address, city.
	Path []string `json:"path"`
	Type JSONType `json:"type"`
	// Profile counts a row that lacks the key as a NULL.
	Profile *Profile `json:"profile,omitempty"`
	Tag
}

// A JSONType is what all the sampled values of a key are.
type JSONType string

// The types of a key. One whose values are of several types is text.
const (
	JSONText    JSONType = "text"
	JSONNumber  JSONType = "numeric"
	JSONBoolean JSONType = "boolean"
)
