package tools

import (
	"slices"

	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/serve/envelope"
)

// joinHead is what both list_joins and resolve_join say of a join.
type joinHead struct {
	Name        string                                `json:"name"`
	Description string                                `json:"description"`
	Source      string                                `json:"source_entity"`
	Target      string                                `json:"target_entity"`
	Cardinality envelope.OrNull[semantic.Cardinality] `json:"cardinality"`
	Default     bool                                  `json:"default,omitempty"`
	Where       string                                `json:"where,omitempty"`
	Reverse     string                                `json:"reverse,omitempty"`
	Origin      semantic.Origin                       `json:"origin"`
	trust
	Junction envelope.OrNull[string] `json:"via_junction"`
	Joins    []string                `json:"via_joins"`
}

func (st *state) summarizeJoin(j *model.Join) joinHead {
	d := j.Def
	return joinHead{
		Name: d.Name, Description: st.prose(d.Description), Source: d.Source, Target: d.Target,
		Cardinality: envelope.Some(j.Cardinality()), Default: d.Default, Origin: d.Origin, trust: trustOf(d.Inference), Joins: []string{},
		Where: st.expression(nil, d.Where), Reverse: d.Reverse,
	}
}

func summarizeBridge(b *model.Bridge) joinHead {
	in, out := b.Path[0], b.Path[1]
	return joinHead{
		Name: b.Name, Source: in.From.Name, Target: out.To.Name, Cardinality: envelope.Some(semantic.ManyToMany), Origin: semantic.Suggested,
		trust:    trustOf(envelope.Weakest(in.Join.Def.Inference, out.Join.Def.Inference)),
		Junction: envelope.Some(b.Junction.Name), Joins: b.Path.Joins(),
	}
}

func listJoins(c *call, a pageArgs) (envelope.Envelope, error) {
	m := c.Model
	names := slices.Concat(m.Joins.Names, m.Bridges.Names)
	if len(names) == 0 {
		return empty([]joinHead{}, "The operator has defined no joins yet.", "find_relevant_tables"), nil
	}
	slices.Sort(names)
	return list("joins", len(names), a.Offset, func(i int) joinHead {
		if j := m.Joins.Get(names[i]); j != nil {
			return c.summarizeJoin(j)
		}
		return summarizeBridge(m.Bridges.Get(names[i]))
	}, "resolve_join")
}
