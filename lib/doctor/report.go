package doctor

// Outcome is how a check went.
type Outcome string

// The outcomes.
const (
	Pass Outcome = "pass"
	Warn Outcome = "warn"
	Fail Outcome = "fail" // it stops an answer, or breaks a definition
)
