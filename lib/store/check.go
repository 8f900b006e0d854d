package store

import (
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/policy"
	"sb/lib/query"
)

func idOf(f model.Fault) defs.ID { return defs.ID{Kind: defs.Kind(f.Kind), Name: f.Name} }

func describe(f model.Fault) string {
	if f.Key == "" {
		return fmt.Sprintf("%s: %s", idOf(f), f.Explained())
	}
	return fmt.Sprintf("%s: %s: %s", idOf(f), f.Key, f.Explained())
}

// compiler returns one under the stored policy alone.
func (s *Snapshot) compiler() *query.Compiler {
	return &query.Compiler{Model: model.New(s.Catalog, s.Definitions), Guard: s.guard(policy.Rules{})}
}

// faultsOf returns those of the definitions, the policy and the examples against the catalog.
func faultsOf(c *query.Compiler) []model.Fault {
	return slices.Concat(c.Model.Faults(), c.Guard.Faults(c.Model), exampleFaults(c))
}

// splitFaults sorts the faults of the store as it would be into those that stop an
// apply, and those which stored definitions that are not in the set had before.
func splitFaults(before *Snapshot, after *query.Compiler, set *defs.Set) (faults defs.Faults, old []string) {
	now := slices.DeleteFunc(faultsOf(after), func(f model.Fault) bool { return followsFromUnparsed(set, f) })
	if len(now) == 0 {
		return nil, nil
	}
	had := map[model.Location]bool{}
	for _, f := range faultsOf(before.compiler()) {
		had[f.Location] = true
	}
	// An example fails with any definition that it needs, so it is judged once those are mended.
	isExample := func(f model.Fault) bool { return idOf(f).Kind == defs.Examples }
	if mayLackModel(set) || slices.ContainsFunc(now, func(f model.Fault) bool { return !isExample(f) && !had[f.Location] }) {
		now = slices.DeleteFunc(now, isExample)
	}
	for _, f := range now {
		switch at := set.Locate(idOf(f), f.Key); {
		case at.File != "":
			faults = append(faults, defs.Fault{Position: at, Message: describe(f)})
		case had[f.Location]:
			old = append(old, "the stored "+describe(f))
		default:
			faults = append(faults, defs.Fault{Message: "this would break the stored " + describe(f)})
		}
	}
	return faults, old
}

// rerouted returns a fault for each definition that would keep its words and change its meaning.
func rerouted(before *Snapshot, after *model.Model) (faults defs.Faults) {
	for _, r := range after.Reroutes(model.New(before.Catalog, before.Definitions)) {
		faults = append(faults, defs.Fault{Message: fmt.Sprintf(
			"this would change what the %s %s means: its path %s would become %s; name the joins in its file, or accept the new path with sb-store apply --reroute",
			r.ID.Kind, r.ID.Name, r.Was, r.Now)})
	}
	return faults
}

// retyped tells of each column that definitions name, and that holds another kind of value in
// the next catalog. They may still fit it, and mean something else.
func (s *Snapshot) retyped(next *catalog.Catalog) (notes []string) {
	users := model.New(s.Catalog, s.Definitions).Users()
	for _, t := range s.Catalog.Tables {
		for _, was := range t.Columns {
			if users[was] == nil {
				continue
			}
			id := t.ColumnID(was.Name)
			if now := next.Column(id); now != nil && now.Class() != was.Class() {
				notes = append(notes, fmt.Sprintf("%s was %s and is now %s; check what that means for %s", id, was.DataType, now.DataType, listIDs(users[was])))
			}
		}
	}
	return notes
}

func listIDs(ids []model.ID) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.Kind + " " + id.Name
	}
	return text.Few(names, 3)
}

// broken tells of each definition that the catalog does not bear out.
func (s *Snapshot) broken() []string {
	var notes []string
	for _, f := range faultsOf(s.compiler()) {
		notes = append(notes, "the catalog breaks the stored "+describe(f))
	}
	return notes
}
