package setup

import (
	"fmt"
	"slices"

	"sb/lib/model"
	"sb/lib/model/defs"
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
	needs := dependencies(p.model)
	for again := true; again; { // what is kept has needs of its own
		again = false
		for _, n := range needs {
			if gone[n.on] && !gone[n.by] {
				delete(gone, n.on)
				again, p.notes = true, append(p.notes, fmt.Sprintf("kept %s, whose draft was deleted: %s needs it", n.on, n.by))
			}
		}
	}
	p.changes = append(p.changes, slices.DeleteFunc(removals, func(c defs.Change) bool { return !gone[c.ID] })...)
	p.withdrawn = gone
	defs.Remove(p.next, gone)
	p.model = model.New(p.model.Catalog, p.next)
}

// A need is of one definition for another.
type need struct{ by, on defs.ID }

// dependencies lists what each definition names. It also needs the joins on its
// paths, since without one it could take another, and give another number.
func dependencies(m *model.Model) (needs []need) {
	for _, h := range m.Definitions() {
		for _, on := range h.Reads.Definitions() {
			if on != h.ID {
				needs = append(needs, need{defs.ID{Kind: defs.Kind(h.ID.Kind), Name: h.ID.Name}, defs.ID{Kind: defs.Kind(on.Kind), Name: on.Name}})
			}
		}
	}
	return needs
}
