package request

import (
	"fmt"

	"sb/lib/catalog"
	"sb/lib/serve/envelope"
)

// An Error is a fault of a request, with what would put it right. Its message holds
// names, and never a value.
type Error struct {
	Kind    envelope.Kind
	Message string
	// Near holds names that the caller may have meant.
	Near []string
	// Categories are those that a refusal by the policy protects.
	Categories catalog.Categories

	// The next call is the request as Mend changes it, or else a description of Entity,
	// or else Tool with no arguments.
	Mend   func(*GetMetric)
	Entity string
	Tool   string
}

func (e *Error) Error() string { return string(e.Kind) + ": " + e.Message }

// Errorf returns an error after which the caller should list the metrics.
func Errorf(kind envelope.Kind, format string, a ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, a...), Tool: "list_metrics"}
}

// Invalid is like [Errorf], for an argument that is wrong.
func Invalid(format string, a ...any) *Error { return Errorf(envelope.InvalidArgument, format, a...) }

// MendedBy sets the change that puts the request right, and returns e.
func (e *Error) MendedBy(mend func(*GetMetric)) *Error {
	e.Mend = mend
	return e
}

// About sets the entity that the caller should look at, and returns e.
func (e *Error) About(entity string) *Error {
	e.Entity = entity
	return e
}

// See sets the tool that the caller should use next, and returns e.
func (e *Error) See(tool string) *Error {
	e.Tool = tool
	return e
}

// Like sets the names that the caller may have meant, and returns e.
func (e *Error) Like(names ...string) *Error {
	e.Near = names
	return e
}

// Quote shows a name that the agent sent, which may be any text.
func Quote(name string) string { return fmt.Sprintf("%.80q", name) }
