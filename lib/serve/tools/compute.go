package tools

import (
	"errors"
	"time"

	"sb/lib/query"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
	"sb/lib/serve/results"
	"sb/lib/source"
)

// compute answers a call of query or of get_metric.
func compute[C request.Call](c *call, arguments []byte) (envelope.Envelope, error) {
	req, err := query.Parse[C](arguments)
	if err := c.load(); err != nil {
		c.record((*query.Compiler)(nil).Mask(req))
		return envelope.Envelope{}, err
	}
	c.record(c.Mask(req))
	if err != nil {
		return envelope.Envelope{}, err
	}
	compiled, err := c.Compile(req)
	if err != nil {
		return envelope.Envelope{}, c.offerView(req, err)
	}
	out, err := c.outcome(compiled)
	if err != nil {
		return envelope.Envelope{}, err
	}
	c.addNearValues(compiled, &out)
	out.View = c.newLink(req)
	env, rows := compiled.Answer(out)
	c.entry.Rows = &rows
	return env, nil
}

// recordQuery returns the query of a compiled call, and puts it in the audit row.
func (c *call) recordQuery(compiled *query.Compiled) query.Query {
	q := compiled.Query()
	c.entry.SQL, c.entry.Categories, c.entry.Anchor, c.entry.Columns = q.SQL, compiled.Categories(), compiled.Anchor(), compiled.Columns()
	return q
}

// run puts the query of a compiled call to the database.
func (c *call) run(compiled *query.Compiled, q query.Query) (*results.Run, error) {
	began := time.Now()
	result, masked, err := c.read(c.ctx, q, c.service.Timeout)
	if err != nil {
		return nil, c.explain(compiled, err)
	}
	return results.NewRun(result, masked, began), nil
}

// explain words a failure of the database for the agent, and tells the operator more.
func (c *call) explain(compiled *query.Compiled, err error) error {
	failure, ok := errors.AsType[*source.Error](err)
	if !ok {
		return err
	}
	c.service.Logf("%s: %v", c.entry.Tool, source.Explain(err))
	c.stampDatabase(&c.entry, failure.Database)
	return compiled.ExplainFailure(query.Failure{
		Kind: failure.Kind, Text: failure.Error(), Param: failure.Param, Check: failure.Check, Assertion: failure.Assertion,
		InData: failure.InData, FromServer: failure.SQLState != "" && failure.Cause == "",
	})
}

// outcomeOf makes a run the call's own, whether or not it is new.
func (c *call) outcomeOf(run *results.Run) query.Outcome {
	c.stampDatabase(&c.entry, run.Database)
	c.caveats.add(caveats{maskedShapes: run.Masked})
	return query.Outcome{Rows: run.Rows, RowSecurity: run.RowSecurity, Fingerprint: c.entry.Fingerprint().String(), Time: run.Time}
}
