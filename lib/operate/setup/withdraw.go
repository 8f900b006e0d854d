package setup

import (
	"fmt"
	"slices"

	"sb/lib/draft/suggest"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/policy"
	"sb/lib/query"
)

// withdraw takes into the plan those of the removals whose drafts were deleted,
// unless the store has another version, or something that stays needs it.
func (p *plan) withdraw(removals []defs.Change, deleted map[defs.ID]bool) {
	gone := map[defs.ID]bool{}
	for _, c := range removals {
		if drafted, ok := deleted[c.ID]; drafted {
			gone[c.ID] = true
		} else if ok {
			p.notes = append(p.notes, fmt.Sprintf("kept %s, which differs from its deleted draft: sb-store apply --prune drops it", c.ID))
		}
	}
	if len(gone) == 0 {
		return
	}
	suggest.Settle(append(suggest.Dependencies(p.model), exampleDependencies(p.model)...), gone, func(d suggest.Dependency) {
		delete(gone, d.On)
		p.notes = append(p.notes, fmt.Sprintf("kept %s, whose draft was deleted: %s needs it", d.On, d.By))
	})
	p.changes = append(p.changes, slices.DeleteFunc(removals, func(c defs.Change) bool { return !gone[c.ID] })...)
	p.withdrawn = gone
	defs.Remove(p.next, gone)
	p.model = model.New(p.model.Catalog, p.next)
}

func exampleDependencies(m *model.Model) (all []suggest.Dependency) {
	c := &query.Compiler{Model: m, Guard: policy.NewGuard(m.Catalog, policy.Rules{}).ForPerson()}
	for _, list := range m.Def.Examples {
		for _, e := range list.Items {
			for _, on := range c.ExampleNeeds(e) {
				all = append(all, suggest.Dependency{By: defs.ID{Kind: defs.Examples, Name: list.Name}, On: defs.ID{Kind: defs.Kind(on.Kind), Name: on.Name}})
			}
		}
	}
	return all
}
