package tools

import (
	"sb/lib/search"
	"sb/lib/serve/envelope"
)

type tableHit struct {
	QualifiedName string  `json:"qualified_name"`
	Score         float64 `json:"score"`
	bestColumn
	Tokens int `json:"token_estimate"`
}

func findRelevantTables(c *call, a searchArgs) (envelope.Envelope, error) {
	env, err := find(c, a, (*search.Index).Tables, func(h search.Hit) tableHit {
		hit := tableHit{QualifiedName: h.Table.String(), Score: score(h), bestColumn: c.bestColumn(h)}
		hit.Tokens = tokens(hit)
		return hit
	})
	env.Hints = []string{"describe_table"}
	return env, err
}
