package defs

import (
	"strings"

	"sb/lib/model/semantic"
)

// Action is what happens to a definition between two sets.
type Action string

// The actions.
const (
	Added   Action = "added"
	Changed Action = "changed"
	Removed Action = "removed"
)

// A Change is one definition that differs between two sets.
type Change struct {
	Action Action `json:"action"`
	ID
	// Minus and Plus are the lines of its YAML that only the earlier and only
	// the later version has.
	Minus []string `json:"minus,omitempty"`
	Plus  []string `json:"plus,omitempty"`
}

// Diff returns what was added and changed, then what was removed.
func Diff(before, after *semantic.Definitions) []Change {
	earlier := Files(before)
	unmatched := yamlByID(earlier)
	var changes []Change
	for _, f := range Files(after) {
		switch old, ok := unmatched[f.ID]; {
		case !ok:
			changes = append(changes, Change{Added, f.ID, nil, linesOnlyIn(f.YAML, "")})
		case old != f.YAML:
			changes = append(changes, Change{Changed, f.ID, linesOnlyIn(old, f.YAML), linesOnlyIn(f.YAML, old)})
		}
		delete(unmatched, f.ID)
	}
	for _, f := range earlier {
		if _, ok := unmatched[f.ID]; ok {
			changes = append(changes, Change{Removed, f.ID, linesOnlyIn(f.YAML, ""), nil})
		}
	}
	return changes
}

func linesOnlyIn(a, b string) []string {
	inB := map[string]bool{}
	for line := range strings.Lines(b) {
		inB[line] = true
	}
	var only []string
	for line := range strings.Lines(a) {
		if !inB[line] {
			only = append(only, strings.TrimSuffix(line, "\n"))
		}
	}
	return only
}
