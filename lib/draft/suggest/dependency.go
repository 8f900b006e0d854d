package suggest

import (
	"sb/lib/model"
	"sb/lib/model/defs"
)

// A Dependency is the need of one definition for another.
type Dependency struct{ By, On defs.ID }

// Dependencies lists what each definition names. It also needs the joins on its paths, since
// without one it could take another, and give another number.
func Dependencies(m *model.Model) (all []Dependency) {
	id := func(of model.ID) defs.ID { return defs.ID{Kind: defs.Kind(of.Kind), Name: of.Name} }
	for _, h := range m.Definitions() {
		for _, on := range h.Reads.Definitions() {
			if on != h.ID {
				all = append(all, Dependency{id(h.ID), id(on)})
			}
		}
	}
	return all
}

// Settle calls mend for each dependency of a definition that stays on one that is gone, until
// there is none. Mend must either add the first to gone, or take the second out.
func Settle(all []Dependency, gone map[defs.ID]bool, mend func(Dependency)) {
	for again := true; again; {
		again = false
		for _, d := range all {
			if gone[d.On] && !gone[d.By] {
				mend(d)
				again = true
			}
		}
	}
}
