package tools

import (
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/serve/envelope"
)

const noEntities = "The operator has defined no entities yet, so there are no metrics. Tables can still be searched and described."

type entitySummary struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Table       string          `json:"qualified_table"`
	Identity    identityColumns `json:"identity"`
	Origin      semantic.Origin `json:"origin"`
	trust
	Synonyms []string `json:"synonyms,omitempty"`
}

// identityColumns is one column's name in JSON, or a list of several.
type identityColumns []string

func (id identityColumns) MarshalJSON() ([]byte, error) {
	if len(id) == 1 {
		return envelope.Marshal(id[0]), nil
	}
	return envelope.Marshal([]string(id)), nil
}

func (st *state) summarizeEntity(e *model.Entity) entitySummary {
	d := e.Def
	s := entitySummary{d.Name, st.prose(d.Description), d.Table.String(), d.Identity, d.Origin, trustOf(d.Inference), synonyms(d.Synonyms)}
	if s.Description == "" && e.Table != nil {
		s.Description = st.described(e.Table.Comment, "", e.Table.Description).Text
	}
	return s
}

func listEntities(c *call, a pageArgs) (envelope.Envelope, error) {
	all := c.Model.Entities.All
	if len(all) == 0 {
		return empty([]entitySummary{}, noEntities, "find_relevant_tables"), nil
	}
	return list("entities", len(all), a.Offset, func(i int) entitySummary { return c.summarizeEntity(all[i]) }, "describe_entity")
}
