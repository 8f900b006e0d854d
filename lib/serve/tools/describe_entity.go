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
	Where    string            `json:"where,omitempty"`
	Time     string            `json:"time,omitempty"`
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
	// Reverse is the name that stands for them, if they lie at the join's source.
	Reverse string `json:"reverse,omitempty"`
}

func describeEntity(c *call, a describeEntityArgs) (envelope.Envelope, error) {
	e, err := c.entity("name", a.Name)
	if err != nil {
		return envelope.Envelope{}, err
	}
	d := &entityDetail{entitySummary: c.summarizeEntity(e), Where: c.expression(e, e.Def.Where)}
	env := success(d, "describe_table", "describe_column")
	env.Trust(e.Def.Inference)
	c.noteCalendar(&env)
	if e.Time != nil {
		d.Time = e.Time.Ref.String()
	}
	for _, m := range c.Model.Metrics.All {
		if slices.Contains(c.anchors()[m.Name], e.Name) {
			d.Metrics = append(d.Metrics, m.Name)
		}
	}
	d.Filters = firstFew(&env, c.filterInfos(e.Filters), sideRoom-len(envelope.Marshal(d.Where)), "filters")
	d.Metrics = firstFew(&env, d.Metrics, sideRoom/2, "metrics")
	d.Related = firstFew(&env, relatedTo(e), sideRoom, "related entities")

	used := len(envelope.Marshal(d))
	columns, redacted, err := c.columnPage(e, c.samples(e.Table, e), a.Offset, used)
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
	add := func(h *model.Hop) {
		related := relatedEntity{Entity: h.To.Name, Join: h.Join.Name, Rows: "many"}
		if h != h.Join.Forward {
			related.Reverse = h.Join.Def.Reverse
		}
		if h.ToOne {
			related.Rows = "one"
			one = append(one, related)
		} else {
			many = append(many, related)
		}
	}
	for _, h := range e.Hops {
		add(h)
		if h.To == e && h.Join.Def.Reverse != "" { // only by that name is a self-join walked back
			add(h.Back)
		}
	}
	return append(one, many...)
}
