// Package defs reads and writes the YAML files in which an operator keeps
// entities, joins, metrics, examples, the calendar and the policy. It knows their grammar; whether
// their names exist in a database is for package model to say. Begin with
// [Read] and [Files].
package defs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sb/lib/cli/text"
	"sb/lib/model/semantic"
)

// Where definitions live by default.
const (
	// Dir is the folder of a project's definitions.
	Dir = "schemabrain"
	// PolicyFile is the policy's file in that folder.
	PolicyFile = "pii_policy.yaml"
	// CalendarFile is the calendar's.
	CalendarFile = "calendar.yaml"
	// SuggestedDir is the name of any folder that holds drafts. [Read] enters
	// one only when it is named.
	SuggestedDir = "suggested"
)

// Kind tells apart the things that a file can define.
type Kind string

// The kinds.
const (
	Entity   Kind = "entity"
	Join     Kind = "join"
	Metric   Kind = "metric"
	Examples Kind = "examples"
	Calendar Kind = "calendar"
	Policy   Kind = "policy"
)

// IsSingle reports whether a project has at most one of the kind, which then has no name and no folder.
func (k Kind) IsSingle() bool { return k == Calendar || k == Policy }

// Folder returns the folder in which the kind's files are kept by convention, or "".
func (k Kind) Folder() string {
	return map[Kind]string{Entity: "entities", Join: "joins", Metric: "metrics", Examples: "examples"}[k]
}

// kindOfFolder is the inverse of Folder, in any letter case.
func kindOfFolder(name string) (Kind, bool) {
	for _, k := range []Kind{Entity, Join, Metric, Examples} {
		if strings.EqualFold(name, k.Folder()) {
			return k, true
		}
	}
	return "", false
}

// An ID names a definition. An override of the policy goes by the name of its column.
type ID struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name,omitempty"`
}

func (id ID) String() string {
	if role, ok := strings.CutPrefix(id.Name, rolePrefix); ok && id.Kind == Policy && !strings.Contains(role, ".") {
		return "role " + role
	}
	if id.Kind == Policy && id.Name != "" {
		return "override of " + id.Name
	}
	return strings.TrimSpace(string(id.Kind) + " " + id.Name)
}

// A Set is the definitions that some files hold, and where each is written.
type Set struct {
	semantic.Definitions
	// Kinds holds the kinds that were found. A folder that was named as a path
	// stands for its kind even when it is empty.
	Kinds map[Kind]bool
	// Project is set when a path stands for a whole project: it is called [Dir],
	// or the folder of some kind is directly inside it.
	Project bool
	// Unparsed holds the definitions that were left out for their faults. The
	// name, or the kind too, is empty where it could not be read.
	Unparsed map[ID]bool

	faults Faults
	places map[ID]place
	// reverses gives the join of each reverse name, in lower case.
	reverses map[string]string
}

// A place is where one definition is written.
type place struct {
	file string
	// lines maps a key's path, such as "filters.1.value", to its line. The
	// empty path is the definition itself.
	lines map[string]int
}

func newSet() *Set {
	return &Set{Kinds: map[Kind]bool{}, Unparsed: map[ID]bool{}, places: map[ID]place{}, reverses: map[string]string{}}
}

// MayLack reports whether a definition may be among the unparsed ones. An empty
// name stands for any of the kind, and a join's reverse for that join.
func (s *Set) MayLack(kind Kind, name string) bool {
	if kind == Join && name != "" {
		name = cmp.Or(s.reverses[strings.ToLower(name)], name)
	}
	for id := range s.Unparsed {
		if id.Kind == "" || id.Kind == kind && (id.Name == "" || name == "" || strings.EqualFold(id.Name, name)) {
			return true
		}
	}
	return false
}

// Locate returns where a definition's key is written, or else the nearest key
// around it. The position is zero when the definition is not in the set.
func (s *Set) Locate(id ID, key string) Position {
	p := s.places[id]
	for key != "" && p.lines[key] == 0 {
		key = key[:max(0, strings.LastIndexByte(key, '.'))]
	}
	return Position{p.file, p.lines[key]}
}

// Sort puts definitions in the order that [semantic.Definitions] promises.
func Sort(d *semantic.Definitions) {
	slices.SortFunc(d.Entities, func(a, b *semantic.Entity) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(d.Joins, func(a, b *semantic.Join) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(d.Metrics, func(a, b *semantic.Metric) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(d.Examples, func(a, b *semantic.Examples) int { return cmp.Compare(a.Name, b.Name) })
	if d.Policy != nil {
		slices.SortFunc(d.Policy.Breakdowns, func(a, b semantic.Breakdown) int { return cmp.Compare(a.Entity, b.Entity) })
		slices.SortFunc(d.Policy.Overrides, func(a, b semantic.Override) int {
			x, y := a.Column, b.Column
			return cmp.Or(cmp.Compare(x.Schema, y.Schema), cmp.Compare(x.Table, y.Table), cmp.Compare(x.Column, y.Column))
		})
	}
}

// A Position is a line of a file, or the whole file when Line is 0.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// A Fault is one thing that is wrong with a definition. Its position is zero
// when the definition is in no file.
type Fault struct {
	Position
	Message string
}

func (f Fault) String() string {
	if f.File == "" {
		return text.Printable(f.Message)
	}
	return text.Printable(f.Position.String() + ": " + f.Message)
}

// Faults is the error for definitions that are invalid, as opposed to files
// that could not be read.
type Faults []Fault

// Error lists the faults, one a line.
func (fs Faults) Error() string {
	lines := make([]string, len(fs))
	for i, f := range fs {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}

// Err returns the faults in the order of their files and lines, or nil when
// there are none.
func (fs Faults) Err() error {
	if len(fs) == 0 {
		return nil
	}
	slices.SortStableFunc(fs, func(a, b Fault) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return slices.Compact(fs)
}

// Remove takes the given definitions out of d.
func Remove(d *semantic.Definitions, ids map[ID]bool) {
	d.Entities = slices.DeleteFunc(d.Entities, func(e *semantic.Entity) bool { return ids[ID{Entity, e.Name}] })
	d.Joins = slices.DeleteFunc(d.Joins, func(j *semantic.Join) bool { return ids[ID{Join, j.Name}] })
	d.Metrics = slices.DeleteFunc(d.Metrics, func(m *semantic.Metric) bool { return ids[ID{Metric, m.Name}] })
	d.Examples = slices.DeleteFunc(d.Examples, func(x *semantic.Examples) bool { return ids[ID{Examples, x.Name}] })
}
