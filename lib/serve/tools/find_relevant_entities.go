package tools

import (
	"sb/lib/serve/envelope"
)

type entityHit struct {
	Name  string  `json:"name"`
	Score float64 `json:"score"`
	Table string  `json:"qualified_table"`
	bestColumn
	// Metrics are those of the entity that fit the question.
	Metrics  []string  `json:"metrics,omitempty"`
	Examples []example `json:"examples,omitempty"`
	Tokens   int       `json:"token_estimate"`
}

func findRelevantEntities(c *call, a searchArgs) (envelope.Envelope, error) {
	env, err := find(c, a, entityTarget, func(h hit) entityHit {
		shown := entityHit{
			Name: h.Entity.Name, Score: score(h.Hit), Table: h.Table.String(),
			bestColumn: c.bestColumn(h.Hit), Examples: h.examples, Metrics: h.Metrics[:min(len(h.Metrics), 10)],
		}
		shown.Tokens = tokens(shown)
		return shown
	})
	switch {
	case env.Status != envelope.Empty:
		env.Hints = []string{"describe_entity"}
	case len(c.Model.Entities.All) == 0:
		env.Hints, env.Notes = []string{"find_relevant_tables"}, []string{noEntities}
	default:
		env.Hints = []string{"list_entities", "find_relevant_tables"}
	}
	return env, err
}
