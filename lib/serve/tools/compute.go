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
	p, err := prepare[C](c, arguments)
	if err != nil {
		return envelope.Envelope{}, err
	}
	out, run, err := c.outcome(p)
	if err != nil {
		return envelope.Envelope{}, err
	}
	c.addNearValues(p, &out)
	out.View = c.newLink(p.request)
	env, rows := c.answerWith(p, out, run)
	c.entry.Rows = &rows
	return env, nil
}

// run puts a call's query to the database.
func (c *call) run(p *prepared) (*results.Run, error) {
	began := time.Now()
	result, masked, err := c.read(c.ctx, p.query, c.service.Timeout)
	if err != nil {
		return nil, err
	}
	return &results.Run{Result: result, Masked: masked, Time: began}, nil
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
		InData: failure.InData, Locked: failure.Locked(), FromServer: failure.SQLState != "" && failure.Cause == "",
	})
}

// outcomeOf makes a run the call's own, whether or not it is new.
func (c *call) outcomeOf(run *results.Run) query.Outcome {
	c.stampDatabase(&c.entry, run.Database)
	c.caveats.add(caveats{maskedShapes: run.Masked})
	return query.Outcome{Rows: run.Rows, IsCut: run.IsCut, RowSecurity: run.RowSecurity, Fingerprint: c.entry.Fingerprint().String(), Time: run.Time}
}
