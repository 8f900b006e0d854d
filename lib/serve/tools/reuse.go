package tools

import (
	"bytes"
	"net/url"
	"time"
	"weak"

	"sb/lib/query"
	"sb/lib/serve/envelope"
	"sb/lib/serve/results"
	"sb/lib/source"
)

// outcome returns the rows for an agent's call, and their run: an earlier one where that will do, and else a new one.
func (c *call) outcome(p *prepared) (query.Outcome, *results.Run, error) {
	key, cursor := results.Key{Role: c.entry.Role, Tenant: url.Values(c.entry.Claims).Encode(), Query: p.key}, p.Continues()
	run, isDated := c.results.Pages(key, cursor), false
	if run == nil {
		var err error
		if run, isDated, err = c.results.Get(c.ctx, results.Request{
			Key: key, Query: p.query, Source: c.service.Source, Timeout: c.service.Timeout, MaxAge: c.maxAge(),
			Execute: func() (*results.Run, error) { return c.run(p) },
		}); err != nil {
			return query.Outcome{}, nil, c.explain(p.Compiled, err)
		}
	}
	out := c.outcomeOf(run)
	out.IsDated, out.Digest = isDated || cursor != "", func() string { return c.results.KeepPages(key, run, p.Digest) }
	if cursor != "" && cursor != out.Digest() {
		return query.Outcome{}, nil, p.LostCursor()
	}
	return out, run, nil
}

// A plainAnswer has all the rows of a run, and nothing that was looked up beside them. It holds for as long
// as its basis does, and only its link is new each time.
type plainAnswer struct {
	basis   basis
	status  envelope.Status
	encoded []byte
	link    string
}

type basis struct {
	rows weak.Pointer[source.Result]
	// quarterHour settles whether a period is over, in any time zone.
	quarterHour int64
	linkLength  int
}

// answerWith returns the answer to a call and the number of its rows. It encodes a plain one, unless
// the last will do.
func (c *call) answerWith(p *prepared, out query.Outcome, run *results.Run) (envelope.Envelope, int) {
	if out.IsDated || len(out.NearValues) > 0 || c.caveats.maskedShapes != nil || c.caveats.drift != nil {
		return p.Answer(out)
	}
	now := basis{weak.Make(run.Result), out.Time.Truncate(15 * time.Minute).Unix(), len(out.View)}
	if last := p.answer.Load(); last != nil && last.basis == now {
		c.encoded = bytes.Replace(last.encoded, []byte(last.link), []byte(out.View), 1)
		return envelope.Envelope{Status: last.status}, len(out.Rows)
	}
	env, rows := p.Answer(out)
	if env.Error == nil && rows == len(out.Rows) {
		c.encoded = env.JSON()
		p.answer.Store(&plainAnswer{now, env.Status, c.encoded, out.View})
	}
	return env, rows
}

func (st *state) maxAge() time.Duration {
	if p := st.view.Definitions.Policy; p != nil {
		return p.MaxAge
	}
	return 0
}
