package query

import (
	"cmp"
	"slices"

	"sb/lib/query/plan"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// A check is a further query, which finds a row if the data is not as the answer needs it.
type check struct {
	Query
	fault *request.Error
}

// checksOf returns those that a plan needs, each once.
func (c *Compiler) checksOf(planned plan.Query) (checks []check, err error) {
	add := func(finder plan.Query, fault *request.Error) error {
		q, err := c.print(finder)
		if err == nil && !slices.ContainsFunc(checks, func(known check) bool { return known.SQL == q.SQL && slices.Equal(known.Params, q.Params) }) {
			checks = append(checks, check{q, fault})
		}
		return err
	}
	for s := range plan.Walk(planned.In) {
		if scan, ok := s.(*plan.Scan); ok && scan.Trusted {
			h := scan.Hop
			err = cmp.Or(err, add(plan.Repeats(h), request.Errorf(envelope.SchemaDrift,
				"The join %s is declared to give each %s one %s, and some have several. The operator must fix the join or the data.", h.Join.Name, h.From.Name, h.To.Name).See("list_joins")))
		}
		for _, test := range textRangesIn(s) {
			if test.form() == "" {
				return nil, test.fault()
			}
			err = cmp.Or(err, add(c.misfits(test), test.fault()))
		}
	}
	return checks, err
}
