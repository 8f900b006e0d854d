package tools

import (
	"errors"
	"time"

	"sb/lib/query"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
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
	out, err := c.run(compiled)
	if err != nil {
		return envelope.Envelope{}, err
	}
	c.addNearValues(compiled, &out)
	out.View = c.newLink(req)
	env, rows := compiled.Answer(out)
	c.entry.Rows = &rows
	return env, nil
}

// run puts a compiled call to the database, and its query in the audit row.
func (c *call) run(compiled *query.Compiled) (query.Outcome, error) {
	q := compiled.Query()
	c.entry.SQL, c.entry.Categories, c.entry.Anchor, c.entry.Columns = q.SQL, compiled.Categories(), compiled.Anchor(), compiled.Columns()
	result, err := c.read(c.ctx, q, c.service.Timeout)
	if failure, ok := errors.AsType[*source.Error](err); ok {
		c.service.Logf("%s: %v", c.entry.Tool, source.Explain(err))
		c.stampDatabase(&c.entry, failure.Database)
		return query.Outcome{}, compiled.ExplainFailure(query.Failure{
			Kind: failure.Kind, Text: failure.Error(), Param: failure.Param, Check: failure.Check, Assertion: failure.Assertion,
			InData: failure.InData, FromServer: failure.SQLState != "" && failure.Cause == "",
		})
	} else if err != nil {
		return query.Outcome{}, err
	}
	c.stampDatabase(&c.entry, result.Database)
	return query.Outcome{Rows: result.Rows, RowSecurity: result.RowSecurity, Fingerprint: c.entry.Fingerprint().String(), Time: time.Now()}, nil
}
