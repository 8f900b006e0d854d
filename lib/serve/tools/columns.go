package tools

import (
	"encoding/json"
	"slices"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/serve/envelope"
)

// maxProse is the most characters of a comment or description in an answer.
const maxProse = 600

// A description is text about a table or column, and who wrote it.
type description struct {
	Text   string                  `json:"description"`
	Source envelope.OrNull[string] `json:"description_source"`
}

// described picks the first text that there is: what people wrote comes before
// what a model did.
func described(comment, operator, llm string) description {
	for i, s := range []string{comment, operator, llm} {
		if s != "" {
			return description{text.Clip(s, maxProse), envelope.Some([]string{"comment", "operator", "llm"}[i])}
		}
	}
	return description{}
}

// columnInfo is what an agent is told of a column.
type columnInfo struct {
	Name       string                  `json:"name"`
	DataType   string                  `json:"data_type"`
	Nullable   bool                    `json:"nullable"`
	Default    envelope.OrNull[string] `json:"default"`
	PrimaryKey bool                    `json:"is_primary_key"`
	description
	Sensitivity catalog.Sensitivity `json:"pii_sensitivity"`
	Categories  catalog.Categories  `json:"pii_categories"`
	Redacted    bool                `json:"redacted"`
	// AllowedUses is left out where every use is allowed.
	AllowedUses string            `json:"allowed_uses,omitempty"`
	EnumLabels  []string          `json:"enum_labels,omitempty"`
	Samples     []json.RawMessage `json:"sample_values,omitempty"`
}

const maxEnumLabels = 40

func (st *state) columnInfo(t *catalog.Table, c *catalog.Column, samples samples) columnInfo {
	tag := st.Guard.Tag(c)
	info := columnInfo{
		Name: c.Name, DataType: c.DataType, Nullable: c.Nullable, PrimaryKey: slices.Contains(t.PrimaryKey(), c.Name),
		description: st.describeText(c), Sensitivity: tag.Sensitivity, Categories: tag.Categories, Redacted: st.redacted(c),
	}
	if st.Guard.Decide(c, policy.Group) != policy.Deny && len(c.EnumLabels) <= maxEnumLabels {
		info.EnumLabels = c.EnumLabels
	}
	if st.Guard.Decide(c, policy.Show) == policy.Allow {
		info.Default, info.Samples = envelope.Some(text.Clip(c.Default, 200)), samples[c]
	} else {
		info.AllowedUses = st.Guard.Allowed(c)
	}
	return info
}

func (st *state) describeText(c *catalog.Column) description {
	if st.Guard.Decide(c, policy.Describe) == policy.Deny {
		return description{}
	}
	return described(c.Comment, "", c.Description)
}

// columnPage lists the columns of a table from an offset, and names those of
// the page that are redacted.
func (st *state) columnPage(t *catalog.Table, samples samples, offset, used int) (page, []string, error) {
	const redactedRoom = 1400
	p, err := paginate(len(t.Columns), offset, used+redactedRoom, func(i int) columnInfo { return st.columnInfo(t, t.Columns[i], samples) })
	redacted, room := []string{}, redactedRoom
	for i := range p.items {
		c := t.Columns[offset+i]
		if !st.redacted(c) {
			continue
		}
		room -= len(envelope.Marshal(c.Name)) + 1
		if room < 0 {
			p.items = p.items[:i]
			break
		}
		redacted = append(redacted, c.Name)
	}
	return p, redacted, err
}

// trust says what a definition rests on.
type trust struct {
	Inference  semantic.Inference `json:"inference_method"`
	Validation string             `json:"validation_state"`
}

func trustOf(method semantic.Inference) trust { return trust{method, envelope.Applied} }

// fromSchema marks an answer that comes straight from the catalog.
func fromSchema(env *envelope.Envelope) {
	env.Confidence, env.Provenance = envelope.Some(envelope.High), &envelope.Provenance{Source: "schema"}
}

// filterInfo is a definition's filter, as an agent is told of it.
type filterInfo struct {
	Column string      `json:"column"`
	Op     semantic.Op `json:"op"`
	// Values is left out where the column's values may not be shown.
	Values []string `json:"values,omitempty"`
}

const maxShownValues = 20

func (st *state) filterInfo(f model.Filter) filterInfo {
	info, values := filterInfo{Column: f.Ref.String(), Op: f.Def.Op}, f.Def.Values
	if st.Guard.Decide(f.Column, policy.Show) == policy.Allow {
		for _, v := range values[:min(len(values), maxShownValues)] {
			info.Values = append(info.Values, text.Clip(v, 80))
		}
		if len(values) > maxShownValues {
			info.Values = append(info.Values, "…")
		}
	}
	return info
}
