package cli

import "fmt"

// An ExitError ends a command with a status other than 2.
type ExitError struct {
	Code int
	// Err is nil when the command has already said all there is to say.
	Err error
}

func (e *ExitError) Error() string {
	if e.Err == nil {
		return fmt.Sprintf("exit status %d", e.Code)
	}
	return e.Err.Error()
}

func (e *ExitError) Unwrap() error { return e.Err }

// Finding marks err as something that the command ran and found: a refusal, a
// mismatch, drift, an invalid definition. The exit status is 1.
func Finding(err error) error { return &ExitError{Code: 1, Err: err} }

// ErrFound is a finding that the command's output has already shown.
var ErrFound = Finding(nil)
