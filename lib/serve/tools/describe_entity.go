package tools

import (
	"encoding/json"
	"slices"

	"sb/lib/model"
	"sb/lib/serve/envelope"
)

type describeEntityArgs struct {
	envelope.NameArgs
	pageArgs
}

type entityDetail struct {
	entitySummary
	Filters  []filterInfo      `json:"filters,omitempty"`
	Metrics  []string          `json:"metrics"`
	Related  []relatedEntity   `json:"related_entities"`
	Columns  []json.RawMessage `json:"columns"`
	Tokens   int               `json:"token_estimate"`
	Redacted []string          `json:"redacted_columns"`
	cut
}

type relatedEntity struct {
	Entity string `json:"entity"`
	Join   string `json:"join"`
	// Rows is how many of them one row of the described entity has: one or many.
	Rows string `json:"rows"`
}

func describeEntity(c *call, a describeEntityArgs) (envelope.Envelope, error) {
	e, err := c.entity("name", a.Name)
	if err != nil {
		return envelope.Envelope{}, err
	}
	d := &entityDetail{entitySummary: summarizeEntity(e)}
	env := success(d, "describe_table", "describe_column")
	env.Trust(e.Def.Inference)
	for _, f := range e.Filters {
		d.Filters = append(d.Filters, c.filterInfo(f))
	}
	for _, m := range c.Model.Metrics.All {
		if slices.Contains(c.anchors()[m.Name], e.Name) {
			d.Metrics = append(d.Metrics, m.Name)
		}
	}
	d.Filters = firstFew(&env, d.Filters, sideRoom/2, "filters")
	d.Metrics = firstFew(&env, d.Metrics, sideRoom/2, "metrics")
	d.Related = firstFew(&env, relatedTo(e), sideRoom, "related entities")

	used := len(envelope.Marshal(d))
	columns, redacted, err := c.columnPage(e.Table, c.samples(e.Table, e), a.Offset, used)
	d.Columns, d.Redacted, d.Tokens = columns.items, redacted, envelope.Tokens(used+columns.size)
	d.cut = columns.mark(&env, "columns")
	if len(redacted) > 0 {
		env.Confidence = envelope.Some(envelope.Medium)
	}
	return env, err
}

// relatedTo lists the entity's neighbours, with its parents first.
func relatedTo(e *model.Entity) []relatedEntity {
	var one, many []relatedEntity
	for _, h := range e.Hops {
		if h.ToOne {
			one = append(one, relatedEntity{h.To.Name, h.Join.Name, "one"})
		} else {
			many = append(many, relatedEntity{h.To.Name, h.Join.Name, "many"})
		}
	}
	return append(one, many...)
}
