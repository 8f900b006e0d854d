package query

import (
	"errors"
	"fmt"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/query/bind"
	"sb/lib/query/plan"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// envelopeError words the fault of a request for the agent, with the call to make next.
func envelopeError(req request.Call, err error) *envelope.Error {
	fault, _ := errors.AsType[*request.Error](err)
	e := envelope.Errorf(fault.Kind, "%s", fault.Message).Near(fault.Near...)
	if fault.Kind == envelope.PIIBlocked {
		e.Categories, e.Anchor, e.Column = fault.Categories, envelope.Some(fault.Entity), fault.Column
	}
	if fault.Mend != nil {
		if mended := fault.Mend(req); mended != nil {
			return e.Try(mended.Tool(), mended)
		}
	}
	if fault.Entity != "" {
		return e.Try("describe_entity", envelope.NameArgs{Name: fault.Entity})
	}
	return e.Try(fault.Tool, envelope.NoArgs{})
}

const (
	// maxRepairs bounds how many faults of one request a recovery mends.
	maxRepairs = 8
	// maxRefusal is the most bytes of an error that leave room for its envelope.
	maxRefusal = envelope.MaxBytes - 1000
)

// refuse is like envelopeError, and makes sure that a suggested call compiles.
// It mends any further faults too, and tells of each. Where that fails, it suggests the
// tool that the last fault calls for.
func (c *Compiler) refuse(req request.Call, err error) *envelope.Error {
	refusal := envelopeError(req, err)
	for range maxRepairs {
		mended, ok := refusal.Recovery.Args.(request.Call)
		if !ok {
			return refusal
		}
		_, err := c.check(mended)
		if err == nil && len(envelope.Marshal(refusal)) <= maxRefusal {
			return refusal
		}
		if err == nil {
			refusal.Message += " The corrected call is too long to show."
			return refusal.Try("list_metrics", envelope.NoArgs{})
		}
		next := envelopeError(mended, err)
		if !strings.Contains(refusal.Message, next.Message) {
			refusal.Message += " Also: " + next.Message
		}
		refusal = refusal.Try(next.Recovery.Tool.Value, next.Recovery.Args)
	}
	refusal.Message += " No single corrected call could be found. Ask for less at once."
	return refusal.Try("list_metrics", envelope.NoArgs{})
}

// A Failure is why the database gave no rows for a [Query].
type Failure struct {
	Kind envelope.Kind
	// Text says what happened, in our own words.
	Text string
	// Param is the value that Postgres could not read, and Check the one of the query's
	// checks that found a row. Both count from 1.
	Param, Check int
	// Assertion names the one in the query that did not hold, if any.
	Assertion string
	// InData is set if the failure came of a stored value or of a view's own query.
	InData bool
	// Locked is set if it gave up waiting for a lock.
	Locked bool
	// FromServer is set if Postgres refused the query itself, and was not away.
	FromServer bool
}

// ExplainFailure words a failure of the query for the agent.
func (q *Compiled) ExplainFailure(f Failure) *envelope.Error {
	return q.compiler.refuse(q.request, q.fault(f))
}

func (q *Compiled) fault(f Failure) *request.Error {
	fault := request.Errorf(f.Kind, "The query failed: %s.", f.Text)
	_, params := q.statement.Probe()
	switch {
	case f.Assertion == plan.TooManyPeriods:
		return bind.TooManyPeriods(q.bound.Calendar)
	case f.Assertion == plan.UnevenHours:
		return bind.UnevenHours(q.bound.Calendar)
	case f.Check > 0:
		return q.checks[f.Check-1].fault
	case f.Locked:
		fault.Message += " Nothing is wrong with the call: try it again later."
	case f.Kind == envelope.QueryTimeout:
		fault.Message += " Ask for less: a time_range, a filter or fewer groups."
	case f.Param > 0 && f.Param <= len(params) && params[f.Param-1].Argument != "":
		fault.Message = fmt.Sprintf("%s: Postgres cannot read the value as the type that it must have there.", params[f.Param-1].Argument)
	case f.InData:
		fault.Message += q.blameData()
	case f.Kind != envelope.InvalidArgument:
		if views := q.views(); views != nil && f.FromServer {
			fault.Message += fmt.Sprintf(" The call reads the view %s, whose own query may be the cause.", text.Few(views, 3))
		}
		return fault
	}
	return fault.About(q.Anchor())
}

// views returns those that the query reads.
func (q *Compiled) views() (views []string) {
	for _, t := range q.shown.Tables {
		if t.Type == catalog.ForeignTable || t.IsView() {
			views = append(views, t.String())
		}
	}
	return views
}

// blameData points to where a row can fail: in a function of the agent's, in a view, which may
// cast or call anything, or else in a definition's expression.
func (q *Compiled) blameData() string {
	switch views := q.views(); {
	case q.checked.CanFail():
		return " A cast or a function in the call fails on some row, or a format is not valid. Guard it with case, as in case when x ~ '^[0-9]+$' then x::int end."
	case views != nil:
		return fmt.Sprintf(" The cause is in the data, and not in the call: most likely %s computes a column that fails on some row, as a cast can. The operator must fix that.", text.Few(views, 3))
	}
	return " The cause is a stored value that cannot be computed with, and not the call. A filter may leave its row out."
}
