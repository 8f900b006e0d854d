package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/store"
)

// A Change is one piece of drift. Its JSON begins as in SchemaBrain's check.
type Change struct {
	// DefKind is entity, join, metric, examples, calendar or policy; or, where no definition is
	// at stake, database, table or column.
	DefKind string `json:"def_kind"`
	DefName string `json:"def_name"`
	// Kind is such as table_missing or key_lost. docs/sb-doctor.md lists them.
	Kind   string `json:"drift_kind"`
	Detail string `json:"detail"`
	// Fix may have a command on a second line.
	Fix string `json:"fix_hint"`
	// Outcome is Fail when a definition no longer works, and otherwise Warn.
	Outcome Outcome `json:"outcome"`
}

const reindexFix = "index again with sb-init"

// StoredDrift finds the drift that needs no database: definitions that the
// stored catalog breaks, overrides that are held back, and files under dir that
// differ from the store. There need be no dir. Failures come first. The flags go in a fix's command.
func StoredDrift(snapshot *store.Snapshot, dir string, flags ...string) []Change {
	if snapshot.Catalog == nil {
		return nil
	}
	var changes []Change
	for _, f := range append(snapshot.FaultsAgainst(snapshot.Catalog), snapshot.BrokenExamples()...) {
		c := broken(f, "fix its file and run sb-store apply, or delete the file and run sb-store apply --prune")
		if id, err := catalog.ParseColumnID(f.Name); err == nil && c.Kind == overrideMissing {
			c.Fix = "if the column was renamed, first tag it under its new name; then delete the override:\n" + policy.UnsetCommand(id, flags...)
		}
		changes = append(changes, c)
	}
	for _, o := range cmp.Or(snapshot.Definitions.Policy, new(semantic.Policy)).Overrides {
		if why := snapshot.WhyHeldBack(o); why != "" {
			changes = append(changes, Change{string(defs.Policy), defs.PolicyFile, "override_held_back", why,
				"force it only if the new tag is wrong; otherwise delete the override:\n" + policy.UnsetCommand(o.Column, flags...), Warn})
		}
	}
	return failuresFirst(append(changes, unapplied(snapshot, dir)...))
}

func unapplied(snapshot *store.Snapshot, dir string) []Change {
	set, err := defs.Read(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var diff []defs.Change
	if err == nil {
		diff, err = snapshot.Diff(set)
	}
	if err != nil {
		return []Change{{"folder", dir, "files_invalid", firstLine(err), "run sb-store diff to see every fault, and fix them", Warn}}
	}
	var changes []Change
	for _, d := range diff {
		c := Change{DefKind: string(d.Kind), DefName: d.Label(), Fix: "see sb-store diff, then run sb-store apply", Outcome: Warn}
		switch d.Action {
		case defs.Added:
			c.Kind, c.Detail = "only_on_disk", "its file has not been applied"
		case defs.Changed:
			c.Kind, c.Detail = "file_differs", "its file differs from what is stored"
		case defs.Removed:
			c.Kind, c.Detail = "only_in_store", fmt.Sprintf("it is served, and has no file in %s", dir)
			c.Fix = "run sb-store export to keep it, or sb-store apply --prune to drop it"
			if d.Kind.IsSingle() {
				c.Fix = "run sb-store export to keep it, or apply one that says nothing to clear it"
			}
		}
		changes = append(changes, c)
	}
	return changes
}

const overrideMissing = "override_column_missing"

func broken(f model.Fault, fix string) Change {
	if root := f.Root(); root.Kind != f.Kind || root.Name != f.Name {
		fix = fmt.Sprintf("mend the %s %s", root.Kind, root.Name)
	}
	switch {
	case f.Kind != string(defs.Policy):
		return Change{f.Kind, f.Name, kindOf(f), f.Traced(), fix, Fail}
	case errors.Is(f.Cause, model.ErrNoOverriddenColumn):
		return Change{f.Kind, f.Name, overrideMissing, f.Message, "move the override to the column's new name, or delete it, then run sb-store apply", Warn}
	}
	return Change{f.Kind, f.Name, "definition_broken", f.Traced(), "mend it in the policy file, then run sb-store apply", Warn}
}

// roles gives, by the first part of a YAML key, what its column is for.
var roles = map[string]string{
	"on": "join", "filters": "filter", "where": "filter", "formula": "measure",
	"time": "time_dimension", "active": "time_dimension", "columns": "defined",
}

func kindOf(f model.Fault) string {
	key, _, _ := strings.Cut(f.Key, ".")
	switch {
	case f.Kind == string(defs.Examples):
		return "example_broken"
	case key == "binding", strings.HasSuffix(f.Message, "has no table"):
		return "table_missing"
	case !strings.Contains(f.Message, "has no column"):
		return "definition_broken"
	case roles[key] != "":
		key = roles[key]
	}
	return key + "_column_missing"
}

func failuresFirst(changes []Change) []Change {
	slices.SortStableFunc(changes, func(a, b Change) int { return strings.Compare(string(a.Outcome), string(b.Outcome)) })
	return changes
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
