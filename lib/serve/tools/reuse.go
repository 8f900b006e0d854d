package tools

import (
	"time"

	"sb/lib/query"
	"sb/lib/serve/results"
)

// outcome returns the rows for an agent's call: those of an earlier run where they will do, and
// else those of a new one.
func (c *call) outcome(p *prepared) (query.Outcome, error) {
	key, cursor := results.Key{Role: c.entry.Role, Query: p.key}, p.Continues()
	run := c.results.Pages(key, cursor)
	if run == nil {
		run = c.results.Latest(key, c.maxAge())
	}
	isDated := run != nil || cursor != ""
	if db, err := c.service.Source(); run == nil && err == nil {
		if run, err = c.results.Verified(c.ctx, db, key, p.query, c.service.Timeout); err != nil {
			return query.Outcome{}, c.explain(p.Compiled, err)
		}
	}
	if run == nil {
		var err error
		if run, err = c.run(p); err != nil {
			return query.Outcome{}, err
		}
		c.results.Keep(key, run)
	}
	out := c.outcomeOf(run)
	out.IsDated, out.Digest = isDated, func() string { return c.results.KeepPages(key, run, p.Digest) }
	if cursor != "" && cursor != out.Digest() {
		return query.Outcome{}, p.LostCursor()
	}
	return out, nil
}

func (st *state) maxAge() time.Duration {
	if p := st.view.Definitions.Policy; p != nil {
		return p.MaxAge
	}
	return 0
}
