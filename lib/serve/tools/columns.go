package tools

import (
	"encoding/json"
	"slices"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/serve/envelope"
)

// maxProse is the most characters of a comment or description in an answer.
const maxProse = 600

func (st *state) prose(s string) string {
	return clipBytes(text.Clip(st.Model.WithoutHidden(s), maxProse), 3*maxProse)
}

// A description is text about a table or column, and who wrote it.
type description struct {
	Text   string                  `json:"description"`
	Source envelope.OrNull[string] `json:"description_source"`
}

// described picks the first text that there is: what people wrote comes before
// what a model did.
func (st *state) described(comment, operator, llm string) description {
	for i, s := range []string{comment, operator, llm} {
		if shown := st.prose(s); shown != "" {
			return description{shown, envelope.Some([]string{"comment", "operator", "llm"}[i])}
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

	// The rest is what an entity says of the column.
	Expression string   `json:"expression,omitempty"`
	Unit       string   `json:"unit,omitempty"`
	Synonyms   []string `json:"synonyms,omitempty"`
	SplitBy    []string `json:"split_by,omitempty"`
	// Additive is left out unless it is false.
	Additive *bool `json:"additive,omitempty"`
}

const maxEnumLabels = 40

// plainEntity returns a table as an entity that says nothing of its columns.
func plainEntity(t *catalog.Table) *model.Entity { return &model.Entity{Name: t.Name, Table: t} }

func (st *state) allows(f *model.Field, use policy.Use) bool {
	return st.Guard.DecideField(st.Model, f, use) != policy.Deny
}

func (st *state) columnInfo(f *model.Field, samples samples) columnInfo {
	c, tag := f.Column, st.Guard.FieldTag(f)
	info := columnInfo{
		Name: c.Name, DataType: c.DataType, Nullable: c.Nullable, PrimaryKey: slices.Contains(f.Entity.Table.PrimaryKey(), c.Name),
		description: st.describeText(f), Sensitivity: tag.Sensitivity, Categories: tag.Categories, Redacted: !st.allows(f, policy.Describe),
	}
	if st.allows(f, policy.Group) && len(c.EnumLabels) <= maxEnumLabels {
		info.EnumLabels = slices.DeleteFunc(slices.Clone(c.EnumLabels), func(label string) bool { return !st.mayVolunteer(c, label) })
	}
	if st.allows(f, policy.Show) {
		info.Default, info.Samples = envelope.Some(text.Clip(st.Model.WithoutHidden(c.Default), 200)), samples[c]
	} else {
		info.AllowedUses = st.Guard.AllowedOfField(st.Model, f)
	}
	defined := f.Entity.Defined(c)
	if defined == nil || info.Redacted {
		return info
	}
	facts := f.Facts()
	info.Expression, info.Synonyms = st.expression(f.Entity, defined.Def.Expr), synonyms(defined.Def.Synonyms)
	info.Unit, info.SplitBy = facts.Unit, refs(model.SplitsOf(f))
	if facts.NotAdditive != nil {
		info.Additive = new(false)
	}
	return info
}

// describeText puts what the entity says of a column before what its table does.
func (st *state) describeText(f *model.Field) description {
	if !st.allows(f, policy.Describe) {
		return description{}
	}
	if defined := f.Entity.Defined(f.Column); defined != nil && defined.Def.Description != "" {
		return st.described("", defined.Def.Description, "")
	}
	return st.described(f.Column.Comment, "", f.Column.Description)
}

// columnPage lists an entity's columns from an offset, and names those of the page that
// are redacted.
func (st *state) columnPage(e *model.Entity, samples samples, offset, used int) (page, []string, error) {
	const redactedRoom = 1400
	columns := e.AllColumns()
	p, err := paginate(len(columns), offset, used+redactedRoom, func(i int) columnInfo { return st.columnInfo(e.Field(columns[i]), samples) })
	redacted, room := []string{}, redactedRoom
	for i := range p.items {
		c := columns[offset+i]
		if st.allows(e.Field(c), policy.Describe) {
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

// fromSchema marks an answer that comes straight from the catalog.
func fromSchema(env *envelope.Envelope) {
	env.Confidence, env.Provenance = envelope.Some(envelope.High), &envelope.Provenance{Source: "schema", Details: new(envelope.Details)}
}
