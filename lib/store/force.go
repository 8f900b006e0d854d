package store

import (
	"fmt"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

const forceFlag = "--force-catastrophic-downgrade"

// waivers is how the store keeps the Force of each override, by its column.
type waivers map[string]catalog.Categories

func (s *Snapshot) waivers() waivers {
	all := waivers{}
	for _, o := range s.overrides() {
		if o.Force != 0 {
			all[o.Column.String()] = o.Force
		}
	}
	return all
}

func (w waivers) restore(overrides []semantic.Override) {
	for i, o := range overrides {
		overrides[i].Force = w[o.Column.String()]
	}
}

// downgrade returns the floor categories of the override's column, if the
// override takes it out of the floor.
func downgrade(cat *catalog.Catalog, o semantic.Override) catalog.Categories {
	if c := cat.Column(o.Column); c != nil && o.Categories&catalog.Floor == 0 {
		return c.Categories & catalog.Floor
	}
	return 0
}

// unforcedDowngrade returns the part of a downgrade that nobody has forced. An override
// with any is held back: one that was written for a harmless column must not free it
// once a later load finds card numbers there.
func (s *Snapshot) unforcedDowngrade(o semantic.Override) catalog.Categories {
	return downgrade(s.Catalog, o) &^ o.Force
}

// HeldBack tells of each stored override that does not free its column,
// because the column has joined the floor since the override was applied.
func (s *Snapshot) HeldBack() []string {
	var notes []string
	for _, o := range s.overrides() {
		if why := s.WhyHeldBack(o); why != "" {
			notes = append(notes, why)
		}
	}
	return notes
}

// WhyHeldBack is like [Snapshot.HeldBack], for one override. It returns "" for one that is in force.
func (s *Snapshot) WhyHeldBack(o semantic.Override) string {
	gained := s.unforcedDowngrade(o)
	if gained == 0 {
		return ""
	}
	return fmt.Sprintf("%s is now tagged %s, and stays blocked until its override is applied with %s", o.Column, gained, s.waysToForce(o))
}

func (s *Snapshot) forceKey(o semantic.Override) string {
	return "`force: [" + strings.Join((o.Force|downgrade(s.Catalog, o)).Names(), ", ") + "]`"
}

func (s *Snapshot) waysToForce(o semantic.Override) string {
	return s.forceKey(o) + " in it, or with " + forceFlag
}

// unforced returns an override without its force, by which it is the same as a stored one.
func unforced(o semantic.Override) semantic.Override {
	o.Force = 0
	return o
}

// storedForce gives the force of each stored override.
func (s *Snapshot) storedForce() map[semantic.Override]catalog.Categories {
	force := map[semantic.Override]catalog.Categories{}
	for _, o := range s.overrides() {
		force[unforced(o)] = o.Force
	}
	return force
}

// Resolve returns a copy of a set that can be compared with what is stored. Its names are spelled
// as in the catalog, and an override that is stored as it is has the force that it was given then.
// The error is that of [defs.Set.Resolve].
func (s *Snapshot) Resolve(set *defs.Set) (*defs.Set, error) {
	set, err := set.Resolve(s.Catalog)
	if set.Policy != nil {
		stored := s.storedForce()
		for i, o := range set.Policy.Overrides {
			set.Policy.Overrides[i].Force |= stored[unforced(o)]
		}
	}
	return set, err
}

// planForce lets the flag force the overrides of a resolved set. It reports those that newly leave
// the floor, and returns a fault for each that needs force and lacks it.
func (s *Snapshot) planForce(set *defs.Set, flag bool, report *ApplyReport) (faults defs.Faults) {
	stored := s.storedForce()
	for i, o := range set.Policy.Overrides {
		id, lost := defs.OverrideID(o), downgrade(s.Catalog, o)
		earlier, isStored := stored[unforced(o)]
		switch {
		case lost&^earlier == 0:
		case lost&^o.Force == 0:
			report.Downgraded = append(report.Downgraded, id.Name)
		case flag:
			set.Policy.Overrides[i].Force |= lost
			report.Downgraded = append(report.Downgraded, id.Name)
			report.Warnings = append(report.Warnings, fmt.Sprintf("the flag holds for this store alone; for any other, write %s in the %s", s.forceKey(o), id))
		case !isStored: // a stored one is held back, and need not stop other changes
			faults = append(faults, defs.Fault{Position: set.Locate(id, ""), Message: fmt.Sprintf(
				"%s: the column is tagged %s, which is always blocked; if the tag is wrong, apply the override with %s", id, lost, s.waysToForce(o))})
		}
	}
	return faults
}
