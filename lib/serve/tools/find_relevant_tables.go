package tools

import (
	"sb/lib/serve/envelope"
)

type tableHit struct {
	QualifiedName string  `json:"qualified_name"`
	Score         float64 `json:"score"`
	bestColumn
	Examples []example `json:"examples,omitempty"`
	Tokens   int       `json:"token_estimate"`
}

func findRelevantTables(c *call, a searchArgs) (envelope.Envelope, error) {
	env, err := find(c, a, tableTarget, func(h hit) tableHit {
		shown := tableHit{QualifiedName: h.Table.String(), Score: score(h.Hit), bestColumn: c.bestColumn(h.Hit), Examples: h.examples}
		shown.Tokens = tokens(shown)
		return shown
	})
	env.Hints = []string{"describe_table"}
	return env, err
}
