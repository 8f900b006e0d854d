package usage

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sb/lib/audit"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/query"
	"sb/lib/query/request"
	"sb/lib/store"
)

const (
	// DefaultMinCalls is how many calls must show a need, unless [Options] says otherwise.
	DefaultMinCalls = 3
	// maxCalls is how many of the newest calls are read.
	maxCalls = 5000
	// maxChanges is the most changes that are tried of each kind, and the most failures that are listed.
	maxChanges = 30
	// maxCompared is how many answered calls must keep their SQL under a change.
	maxCompared = 200
)

// Options say which calls [Suggest] reads, and where their definitions belong.
type Options struct {
	// Filter chooses the calls. Its Tool and Limit are not used.
	Filter   audit.Filter
	MinCalls int
	// Dir is the project's folder of definitions. It need not exist.
	Dir string
}

// A Report is what [Suggest] found. Its lists have the commonest first.
type Report struct {
	// Calls counts those that were read.
	Calls       int          `json:"calls"`
	Suggestions []Suggestion `json:"suggestions"`
	// Failures are the repeated errors that no suggestion mends.
	Failures []Finding `json:"failures"`
}

// A Finding is something that agents keep doing.
type Finding struct {
	What string `json:"what"`
	Tally
}

// A Suggestion is one definition, whole. Each can be applied alone, or with any of the others.
type Suggestion struct {
	defs.ID
	Findings []Finding `json:"findings"`
	YAML     string    `json:"yaml"`
	// Path is its file. If Line is not 0, it takes the place of the definition that begins there.
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
}

// A suggester gathers the changes that some calls ask for.
type suggester struct {
	Options
	ctx context.Context
	// now is the compiler as it is, and then as it would be with the accepted changes.
	now, then *prober
	accepted  []change
	answered  []loggedCall
}

// Suggest finds what the newest calls of query and get_metric keep computing for themselves, or
// failing at, and writes the definitions that would declare it. The view must have a policy.
func Suggest(ctx context.Context, log *audit.Reader, v *store.View, opts Options) (*Report, error) {
	calls, err := readCalls(ctx, log, opts.Filter)
	if err != nil {
		return nil, err
	}
	opts.MinCalls = cmp.Or(opts.MinCalls, DefaultMinCalls)
	s := &suggester{Options: opts, ctx: ctx, now: newProber(&query.Compiler{Model: v.Model, Guard: v.Guard})}
	s.then, s.answered = s.now, slices.DeleteFunc(slices.Clone(calls), func(l loggedCall) bool { return !l.wasAnswered() })
	failures := s.mendFailures(calls)
	s.declareComputed()
	return &Report{len(calls), append([]Suggestion{}, s.write(v)...), append([]Finding{}, failures...)}, ctx.Err() // JSON has [], and not null
}

// readCalls returns them newest first. A later page of an answer is no call of its own.
func readCalls(ctx context.Context, log *audit.Reader, f audit.Filter) ([]loggedCall, error) {
	var rows []audit.Row
	for _, tool := range []string{request.Query{}.Tool(), request.GetMetric{}.Tool()} {
		f.Tool, f.Limit = tool, maxCalls
		more, err := log.List(ctx, f)
		if err != nil {
			return nil, err
		}
		rows = append(rows, more...)
	}
	slices.SortFunc(rows, func(a, b audit.Row) int { return cmp.Compare(b.ID, a.ID) })
	return slices.DeleteFunc(parseCalls(rows[:min(len(rows), maxCalls)]), func(l loggedCall) bool {
		q := l.outline()
		return q.Offset > 0 || q.Cursor != ""
	}), nil
}

// with returns the compiler as it would be after the changes.
func (s *suggester) with(changes ...change) *prober {
	m := s.now.Model
	return newProber(&query.Compiler{Model: model.New(m.Catalog, changed(m.Def, changes...)), Guard: s.now.Guard})
}

func (s *suggester) accept(c change) {
	s.accepted = append(s.accepted, c)
	s.then = s.with(s.accepted...)
}

// breaksCalls reports whether a change, beside those that are accepted, refuses a call that works or
// alters its SQL. A new join may give a call another path, and a new name may be that of its let.
func (s *suggester) breaksCalls(c change) bool {
	affected := slices.DeleteFunc(slices.Clone(s.answered), func(l loggedCall) bool {
		return !strings.Contains(strings.ToLower(string(l.Arguments)), strings.ToLower(c.name))
	})
	after := s.with(append(slices.Clip(s.accepted), c)...)
	return slices.ContainsFunc(distinct(affected, maxCompared), func(l loggedCall) bool {
		before := s.now.compile(l.call)
		return before != "" && before != after.compile(l.call)
	})
}

// write makes one suggestion of all the changes to a definition, and leaves out any that sb-store
// would not apply. A definition that has a file is edited as that has it, so no work there is lost.
func (s *suggester) write(v *store.View) (suggestions []Suggestion) {
	folder, _ := defs.Read(s.Dir) // with faults, it is what could be read
	slices.SortStableFunc(s.accepted, func(a, b change) int { return commonestFirst(a.Tally, b.Tally) })
	for _, changes := range groupBy(s.accepted, func(c change) string { return c.id.String() }) {
		id, base := changes[0].id, v.Definitions
		suggestion := Suggestion{ID: id, Path: filepath.Join(s.Dir, id.Path())}
		if folder != nil && folder.Locate(id, "").File != "" {
			at := folder.Locate(id, "")
			base, suggestion.Path, suggestion.Line = &folder.Definitions, at.File, at.Line
		} else if _, err := os.Lstat(suggestion.Path); err == nil { // it holds something else
			suggestion.Path = strings.TrimSuffix(suggestion.Path, ".yaml") + "." + string(id.Kind) + ".yaml"
		}
		for _, f := range defs.Files(changed(base, changes...)) {
			if f.ID == id {
				suggestion.YAML = f.YAML
			}
		}
		for _, c := range changes {
			suggestion.Findings = append(suggestion.Findings, Finding{c.what, c.Tally})
		}
		set, err := defs.Parse(suggestion.Path, []byte(suggestion.YAML))
		if err == nil {
			_, err = v.DryRun(set, store.ApplyOptions{})
		}
		if err == nil {
			suggestions = append(suggestions, suggestion)
		}
	}
	return suggestions
}
