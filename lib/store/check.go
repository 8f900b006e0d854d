package store

import (
	"fmt"
	"slices"

	"sb/lib/model"
	"sb/lib/model/defs"
)

func idOf(f model.Fault) defs.ID { return defs.ID{Kind: defs.Kind(f.Kind), Name: f.Name} }

func describe(f model.Fault) string {
	if f.Key == "" {
		return fmt.Sprintf("%s: %s", idOf(f), f.Message)
	}
	return fmt.Sprintf("%s: %s: %s", idOf(f), f.Key, f.Message)
}

// splitFaults sorts the faults of the store as it would be into those that stop an
// apply, and those which stored definitions that are not in the set had before.
func splitFaults(before, after *Snapshot, set *defs.Set) (faults defs.Faults, old []string) {
	now := model.Check(after.Catalog, after.Definitions)
	if len(set.Unparsed) > 0 {
		now = slices.DeleteFunc(now, gap{model.New(after.Catalog, after.Definitions), set}.explains)
	}
	if len(now) == 0 {
		return nil, nil
	}
	had := map[model.Fault]bool{}
	for _, f := range model.Check(before.Catalog, before.Definitions) {
		f.Message = "" // its suggestions depend on what else is defined
		had[f] = true
	}
	for _, f := range now {
		switch at := set.Locate(idOf(f), f.Key); {
		case at.File != "":
			faults = append(faults, defs.Fault{Position: at, Message: describe(f)})
		case had[model.Fault{Kind: f.Kind, Name: f.Name, Key: f.Key}]:
			old = append(old, "the stored "+describe(f))
		default:
			faults = append(faults, defs.Fault{Message: "this would break the stored " + describe(f)})
		}
	}
	return faults, old
}

// broken tells of each definition that the catalog does not bear out.
func (s *Snapshot) broken() []string {
	var notes []string
	for _, f := range model.Check(s.Catalog, s.Definitions) {
		notes = append(notes, "the catalog breaks the stored "+describe(f))
	}
	return notes
}
