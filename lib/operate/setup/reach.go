package setup

import (
	"cmp"
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// showReach says what agents will be able to reach, and what is kept from them,
// in a dozen lines however large the database.
func (r *run) showReach(p *plan) {
	label := "Drafts"
	for _, note := range p.notes {
		r.step(label, "%s", note)
		label = ""
	}
	m := p.model
	var tables, entities, metrics []string
	for _, t := range slices.SortedStableFunc(slices.Values(m.Catalog.Tables), larger) {
		tables = append(tables, t.Name)
		for _, e := range m.EntitiesOf(t) {
			entities = append(entities, e.Name)
		}
	}
	for _, f := range ranked(m) {
		if f.metric != nil {
			metrics = append(metrics, f.name)
		}
	}
	for _, mt := range m.Metrics.All {
		if mt.Formula != nil && mt.Broken() == nil {
			metrics = append(metrics, mt.Name)
		}
	}
	r.say("")
	r.say("Agents will be able to reach")
	r.row("metrics", metrics)
	r.row("entities", entities)
	r.row("joins", m.Joins.Names)
	r.row("tables", tables)
	r.say("  and a few sample values of each column that is not kept from them.")
	r.showKept(m, r.guardAfter(p))
	if !r.firstSetUp() {
		r.showChanges(p.changes)
	}
	r.showPolicy(p)
	r.say("")
}

// larger sorts tables by their rows, as far as those are known.
func larger(a, b *catalog.Table) int { return cmp.Compare(b.Rows(), a.Rows()) }

// guardAfter returns the policy as it will be once the plan is applied.
func (r *run) guardAfter(p *plan) *policy.Guard {
	set, err := p.set.Resolve(r.view.Catalog)
	if err != nil || set.Policy == nil { // applying it will tell of any fault
		return r.view.Guard
	}
	return policy.NewGuard(r.view.Catalog, policy.Rules{Stored: set.Policy, Block: r.Block})
}

func (r *run) showKept(m *model.Model, guard *policy.Guard) {
	var blocked, hidden, grouped []string
	for _, t := range m.Catalog.Tables {
		for _, c := range t.Columns {
			name := t.Name + "." + c.Name
			switch {
			case guard.Blocked(c) != 0:
				blocked = append(blocked, name)
			case guard.Decide(c, policy.Group) == policy.Deny:
				hidden = append(hidden, name)
			case guard.Decide(c, policy.Group) == policy.ByCells:
				grouped = append(grouped, name)
			}
		}
	}
	r.say("Columns kept from them (sb-store policy gives each one's reason)")
	r.row("blocked", blocked)
	r.row("never shown", hidden)
	r.row(fmt.Sprintf("in cells of %d+", guard.MinGroupSize), grouped)
}

// showChanges tells what differs from what agents reach now.
func (r *run) showChanges(changes []defs.Change) {
	names := map[defs.Action][]string{}
	for _, c := range changes {
		names[c.Action] = append(names[c.Action], c.Label())
	}
	if len(changes) > 0 {
		r.say("Definitions, since the last run")
		r.row("added", names[defs.Added])
		r.row("changed", names[defs.Changed])
	}
	if n := len(names[defs.Removed]); n > 0 {
		r.say("  %-15s %5d  since their drafts were deleted:", "removed", n)
	}
	for _, c := range changes {
		if c.Action == defs.Removed {
			r.say("    %s", c.ID)
		}
	}
}

// showPolicy spells out a policy that is edited, or that is new and may loosen something.
func (r *run) showPolicy(p *plan) {
	for _, c := range p.changes {
		if c.Kind != defs.Policy || c.Action == defs.Added && !mayLoosen(p.set.Policy) {
			continue
		}
		r.say("The policy changes")
		for _, line := range c.Minus {
			r.say("  - %s", line)
		}
		for _, line := range c.Plus {
			r.say("  + %s", line)
		}
	}
}

func mayLoosen(p *semantic.Policy) bool {
	return len(p.Overrides) > 0 || len(p.Breakdowns) > 0 || p.Lookup.Join(p.Allow) != semantic.Grant{}
}

// exampleWidth keeps a row within 80 columns.
const exampleWidth = 54

// row counts the names, and gives as many as fit on its line.
func (r *run) row(what string, names []string) {
	var shown string
	for i, example := range names {
		if i > 0 && len(shown)+len(example)+len(", , …") > exampleWidth {
			shown += ", …"
			break
		} else if i > 0 {
			shown += ", "
		}
		shown += example
	}
	r.say("  %-15s %5d  %s", what, len(names), text.Clip(shown, exampleWidth))
}
