package envelope

import (
	"errors"
	"fmt"

	"sb/lib/catalog"
)

// Kind names what went wrong, for an agent to branch on.
type Kind string

// The kinds of error.
const (
	InvalidArgument        Kind = "invalid_argument"
	MalformedName          Kind = "malformed_name"
	UnknownName            Kind = "unknown_name"
	UnknownMetric          Kind = "unknown_metric"
	UnknownGroupByColumn   Kind = "unknown_group_by_column"
	UnknownFilterColumn    Kind = "unknown_filter_column"
	UnknownOrderByColumn   Kind = "unknown_order_by_column"
	UnknownJoinName        Kind = "unknown_join_name"
	UnknownViaJoin         Kind = "unknown_via_join"
	JoinNameMismatch       Kind = "join_name_mismatch"
	NoCanonicalJoin        Kind = "no_canonical_join"
	AmbiguousJoin          Kind = "ambiguous_join"
	AmbiguousPath          Kind = "ambiguous_path"
	UnreachableEntity      Kind = "unreachable_entity"
	InvalidTimeGrain       Kind = "invalid_time_grain"
	AmbiguousTimeDimension Kind = "ambiguous_time_dimension"
	PIIBlocked             Kind = "pii_blocked"
	PolicyBlocked          Kind = "policy_blocked" // the policy file is broken, so nothing is served
	SchemaDrift            Kind = "schema_drift"
	IndexNotReady          Kind = "index_not_ready"
	MissingCredential      Kind = "missing_credential"
	QueryTimeout           Kind = "query_timeout"
	QueryTooCostly         Kind = "query_too_costly"
	RateLimited            Kind = "rate_limited" // only in the log: over HTTP the reply is a 429
	SourceUnavailable      Kind = "source_unavailable"
	PermissionDenied       Kind = "permission_denied"
	AuditUnavailable       Kind = "audit_unavailable"
	InternalError          Kind = "internal_error"
)

// An Error is a failure that an agent may read. Its message holds names, and
// never a row value or a message from Postgres.
type Error struct {
	Kind       Kind               `json:"kind"`
	Message    string             `json:"message"`
	Recovery   Recovery           `json:"recovery"`
	Categories catalog.Categories `json:"pii_categories"`
	Anchor     OrNull[string]     `json:"anchor_entity"`
	// Column is the one at fault in a refusal, if there is one. It is for the audit log.
	Column catalog.ColumnID `json:"-"`
}

// Recovery is what to do next. Args is a complete, valid call of Tool.
type Recovery struct {
	Tool         OrNull[string] `json:"suggested_tool"`
	Args         any            `json:"suggested_args"`
	FuzzyMatches []string       `json:"fuzzy_matches"`
	Rewrite      OrNull[string] `json:"suggested_rewrite"`
	Widening     OrNull[string] `json:"widening_hint"`
	// View is a link at which the person who asked can see the answer to a refused call.
	View string `json:"view,omitempty"`
}

// NoArgs is the call of a tool that needs no arguments.
type NoArgs struct{}

// NameArgs is the call of a tool that takes one name.
type NameArgs struct {
	Name string `json:"name"`
}

// Errorf makes an error with no recovery yet.
func Errorf(kind Kind, format string, a ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, a...), Recovery: Recovery{FuzzyMatches: []string{}}}
}

func (e *Error) Error() string { return string(e.Kind) + ": " + e.Message }

// Try sets the call to make instead, and returns e.
func (e *Error) Try(tool string, args any) *Error {
	e.Recovery.Tool, e.Recovery.Args = Some(tool), args
	return e
}

// Near adds names that the caller may have meant, and returns e.
func (e *Error) Near(names ...string) *Error {
	e.Recovery.FuzzyMatches = append(e.Recovery.FuzzyMatches, names...)
	return e
}

// FromError answers with err if it is an [*Error]. Any other error may hold
// what an agent must not see, so it is told only that the call failed.
func FromError(err error) Envelope {
	e, ok := errors.AsType[*Error](err)
	switch {
	case !ok:
		e = Errorf(InternalError, "The call failed inside the server. The operator can find the cause in its log.")
	case e.Kind == PIIBlocked || e.Kind == PolicyBlocked:
		return Envelope{Status: Refused, Error: e}
	}
	return Envelope{Status: Failed, Error: e}
}
