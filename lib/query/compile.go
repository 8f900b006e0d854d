// Package query turns a get_metric request into one SQL query, or into a
// refusal that says what to call instead. It never touches a database. Begin
// with [Compiler.Compile].
//
// A metric means this: start from its anchor, LEFT JOIN all that the request
// names, apply the filters, and in each group aggregate the distinct anchor
// rows. Compiling has four steps:
//
//   - resolve: names become outputs, fields and paths (outputs.go, fields.go, timecolumn.go)
//   - check: each use of a column is put to the policy (policy.go)
//   - plan: the readings that the outputs need are shared out among scans (scan.go)
//   - print: scans and their merging become SQL (sql_*.go)
package query

import (
	"errors"
	"fmt"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/serve/envelope"
)

// A Compiler compiles requests against one model under one policy. It is safe
// for concurrent use.
type Compiler struct {
	Model *model.Model
	Guard *policy.Guard
	// MaxRows caps every request's limit, unless it is 0.
	MaxRows int
}

// A Plan is a compiled request.
type Plan struct {
	*Compiler
	req Request

	calendar calendar
	outputs  []*output
	metrics  []*measured
	readings []reading
	groups   []model.Target
	added    []addedGroup
	filters  []*columnFilter
	having   []metricFilter
	order    []ordering

	categories  catalog.Categories
	smallGroups bool // the small-group rule is in force
	untimed     bool // a grain was asked for, and there is no time column

	scans     []*scan
	statement statement
}

// Compile plans a request. Its error is an [*envelope.Error].
func (c *Compiler) Compile(req Request) (*Plan, error) {
	p, err := c.resolve(req)
	if err != nil {
		return nil, c.recoverable(err)
	}
	p.planScans()
	p.print()
	return p, nil
}

func (c *Compiler) resolve(req Request) (*Plan, *envelope.Error) {
	p := &Plan{Compiler: c, req: req}
	for _, step := range []func() *envelope.Error{
		p.checkLimits, p.readCalendar, p.readOutputs, p.readGroups, p.readFilters, p.addSplits, p.readOrder,
		p.route, p.checkSplits, p.chooseTimes, p.checkWindows, p.checkDrift, p.checkPolicy, p.readFilterValues,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// maxRepairs bounds how many faults of one request a recovery mends.
const maxRepairs = 8

// maxRefusal is the most bytes of an error that leave room for its envelope.
const maxRefusal = envelope.MaxBytes - 1000

// recoverable makes sure that a suggested get_metric call compiles. It mends
// any further faults too, and tells of each. Where that fails, it suggests the
// tool that the last fault calls for.
func (c *Compiler) recoverable(first *envelope.Error) *envelope.Error {
	for range maxRepairs {
		retry, ok := first.Recovery.Args.(Request)
		if !ok {
			return first
		}
		_, next := c.resolve(retry)
		if next == nil {
			if len(envelope.Marshal(first)) > maxRefusal {
				first.Message += " The corrected call is too long to show."
				return listMetrics(first)
			}
			return first
		}
		if !strings.Contains(first.Message, next.Message) {
			first.Message += " Also: " + next.Message
		}
		first = first.Try(next.Recovery.Tool.Value, next.Recovery.Args)
	}
	first.Message += " No one call could be found that mends all this. Ask for less at once."
	return listMetrics(first)
}

// retry suggests the same call with a change.
func (p *Plan) retry(err *envelope.Error, change func(*Request)) *envelope.Error {
	req := p.req.clone()
	change(&req)
	return err.Try("get_metric", req)
}

func describe(err *envelope.Error, e *model.Entity) *envelope.Error {
	return err.Try("describe_entity", envelope.NameArgs{Name: e.Name})
}

func listMetrics(err *envelope.Error) *envelope.Error {
	return err.Try("list_metrics", envelope.NoArgs{})
}

func invalid(format string, a ...any) *envelope.Error {
	return envelope.Errorf(envelope.InvalidArgument, format, a...)
}

// drift refuses a call that needs a definition which no longer fits the catalog.
func drift(faults ...error) *envelope.Error {
	fault, ok := errors.AsType[model.Fault](errors.Join(faults...))
	if !ok {
		return nil
	}
	return listMetrics(envelope.Errorf(envelope.SchemaDrift,
		"A definition no longer fits the database, and the operator must mend it: %v.", fault))
}

// anchor returns the entity of the request's first metric.
func (p *Plan) anchor() *model.Entity { return p.metrics[0].Anchor }

// quoted shows a name that the agent sent, which may be any text.
func quoted(name string) string { return fmt.Sprintf("%.80q", name) }
