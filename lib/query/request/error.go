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
	// Column is the one at fault in such a refusal, if there is one.
	Column catalog.ColumnID
	// Cause is the fault of a definition or the policy's denial, if the message words one.
	Cause error

	// The next call is what Mend makes of the request, unless that is nil, or else a description
	// of Entity, or else Tool with no arguments.
	Mend   func(Call) Call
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

// MendInto adds a way to put the request right, and returns e. It gives nil where it does not apply.
func (e *Error) MendInto(mend func(Call) Call) *Error {
	before := e.Mend
	e.Mend = func(call Call) Call {
		if mended := mend(call); mended != nil || before == nil {
			return mended
		}
		return before(call)
	}
	return e
}

// MendMetric is like [Error.MendInto], for a change to get_metric.
func (e *Error) MendMetric(change func(*GetMetric)) *Error { return e.MendInto(changed(change)) }

// MendQuery is like [Error.MendInto], for a change to query.
func (e *Error) MendQuery(change func(*Query)) *Error { return e.MendInto(changed(change)) }

// MendOptions is like [Error.MendInto], for a change to either.
func (e *Error) MendOptions(change func(*Options)) *Error {
	return e.MendMetric(func(r *GetMetric) { change(&r.Options) }).MendQuery(func(r *Query) { change(&r.Options) })
}

// WithOptions returns a copy of a call, with its options changed.
func WithOptions(call Call, change func(*Options)) Call {
	return new(Error).MendOptions(change).Mend(call)
}

func changed[C interface {
	Call
	Clone() C
}](change func(*C)) func(Call) Call {
	return func(call Call) Call {
		r, ok := call.(C)
		if !ok {
			return nil
		}
		r = r.Clone()
		change(&r)
		return r
	}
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
