package dashboard

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/policy/screen"
	"sb/lib/store"
)

// A choice is a tag that the operator could give a column, with what would follow.
type choice struct {
	Level level
	policy.Retag
	store.Preview
	Command string
	// Err is why the command would be refused.
	Err error
}

// choicesFor works out each column's once, since each takes a trial of the whole model.
func (v *view) choicesFor(c *column) []choice {
	c.choicesOnce.Do(func() {
		add := func(l level, r policy.Retag) {
			preview, err := v.Preview(r, v.metricFaults())
			c.choices = append(c.choices, choice{l, r, preview, r.Command(v.flags...), err})
		}
		for l := public; l > personal; l-- {
			add(l, v.Guard.Retag(v.Model, c.ID, catalog.Sensitivity(l.String())))
		}
		pii := v.Guard.Retag(v.Model, c.ID, catalog.PII)
		other := pii
		if other.Unblock = v.Guard.Retag(v.Model, c.ID, catalog.Public).Unblock; other.Unblock != 0 {
			add(personal, other)
			add(blocked, pii)
		} else if c.Level == blocked { // by one of its parts
			add(blocked, pii)
		} else {
			other.Add = catalog.Credential
			add(personal, pii)
			add(blocked, other)
		}
	})
	return c.choices
}

type columnData struct {
	*column
	Entities []*model.Entity
	Choices  []choice
	// Unset is the command that deletes its override, if it has one.
	Unset string
	// IsBlockedAsTagged is set if it would be blocked without an override.
	IsBlockedAsTagged bool
}

// CanHoldText reports whether its values are of a kind that is masked.
func (d columnData) CanHoldText() bool { return screen.CanHoldText(d.Column.ElementClass()) }

func columnPage(r *request) (any, error) {
	id, _ := catalog.ParseColumnID(r.query.Get("name"))
	c := r.Policy.byID[id]
	if c == nil {
		return nil, notFound("The catalog has no such column.")
	}
	data := columnData{column: c, Entities: r.Model.EntitiesOf(c.Table), Choices: r.choicesFor(c)}
	if c.Computed != nil {
		data.Entities = []*model.Entity{c.Computed.Entity}
	}
	if r.Definitions.Policy.Override(id) != nil {
		data.Unset, data.IsBlockedAsTagged = policy.UnsetCommand(id, r.flags...), c.Column.Categories&r.Guard.Block != 0
	}
	return data, nil
}

// columnsOf returns those of an entity's table, and then those that it computes.
func (p *policyView) columnsOf(e *model.Entity) []*column {
	return slices.DeleteFunc(slices.Clone(p.byTable[e.Table]), func(c *column) bool { return c.Computed != nil && c.Computed.Entity != e })
}
