package doctor

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"sb/lib/cli/text"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/serve/envelope"
)

// Outcome is how a check went.
type Outcome string

// The outcomes.
const (
	Pass Outcome = "pass"
	Warn Outcome = "warn"
	Fail Outcome = "fail" // it stops an answer, or breaks a definition
)

// A Check is one thing that was looked at.
type Check struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Message string  `json:"message"`
	// Fix may have several lines. It is empty for a check that passed.
	Fix envelope.OrNull[string] `json:"suggested_next"`
}

// A Report is all that a run found. Its JSON has the keys of both
// SchemaBrain's doctor and its check.
type Report struct {
	Checks   []Check  `json:"checks"`
	Drifts   []Change `json:"drifts"`
	Summary  Summary  `json:"summary"`
	ExitCode int      `json:"exit_code"`
}

// A Summary counts the checks by outcome, and the definitions. A healthy one
// has no drift that fails.
type Summary struct {
	Pass            int `json:"pass"`
	Warn            int `json:"warn"`
	Fail            int `json:"fail"`
	Entities        int `json:"entities_total"`
	HealthyEntities int `json:"entities_healthy"`
	Metrics         int `json:"metrics_total"`
	HealthyMetrics  int `json:"metrics_healthy"`
	Joins           int `json:"joins_total"`
	HealthyJoins    int `json:"joins_healthy"`
}

func (r *Report) add(name string, outcome Outcome, message, fix string) {
	r.Checks = append(r.Checks, Check{name, outcome, message, envelope.Some(fix)})
	switch outcome {
	case Pass:
		r.Summary.Pass++
	case Warn:
		r.Summary.Warn++
	case Fail:
		r.Summary.Fail++
		r.ExitCode = 1
	}
}

func (r *Report) pass(name, format string, a ...any) {
	r.add(name, Pass, fmt.Sprintf(format, a...), "")
}

// fault records an error. The hint that follows its first line is the fix, if
// none is given.
func (r *Report) fault(name string, outcome Outcome, err error, fix string) {
	message := err.Error()
	if fix == "" {
		message, fix, _ = strings.Cut(message, "\n")
	}
	if fix == "" {
		fix = "fix that, and run sb-doctor again"
	}
	r.add(name, outcome, message, fix)
}

func (r *Report) countDefinitions(d *semantic.Definitions) {
	broken := map[defs.Kind]map[string]bool{defs.Entity: {}, defs.Metric: {}, defs.Join: {}}
	for _, c := range r.Drifts {
		if names := broken[defs.Kind(c.DefKind)]; names != nil && c.Outcome == Fail {
			names[c.DefName] = true
		}
	}
	s := &r.Summary
	s.Entities, s.HealthyEntities = len(d.Entities), len(d.Entities)-len(broken[defs.Entity])
	s.Metrics, s.HealthyMetrics = len(d.Metrics), len(d.Metrics)-len(broken[defs.Metric])
	s.Joins, s.HealthyJoins = len(d.Joins), len(d.Joins)-len(broken[defs.Join])
}

// shownDrifts is the most that are printed for a person.
const shownDrifts = 50

// Print writes the report for a person to read.
func (r *Report) Print(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, c := range r.Checks {
		printFinding(out, c.Outcome, fmt.Sprintf("%-27s  %s", c.Name, c.Message), c.Fix.Value)
	}
	if len(r.Drifts) > 0 {
		fmt.Fprintln(out, "\nDrift:")
	}
	for _, c := range r.Drifts[:min(len(r.Drifts), shownDrifts)] {
		printFinding(out, c.Outcome, fmt.Sprintf("%s %s: %s [%s]", c.DefKind, c.DefName, c.Detail, c.Kind), c.Fix)
	}
	if more := len(r.Drifts) - shownDrifts; more > 0 {
		fmt.Fprintf(out, "and %d more, which --json lists\n", more)
	}
	fmt.Fprintf(out, "\n%d passed, %s, %d failed\n", r.Summary.Pass, text.Count(r.Summary.Warn, "warning"), r.Summary.Fail)
	return out.Flush()
}

func printFinding(w io.Writer, outcome Outcome, message, fix string) {
	if fix != "" {
		message += "\nfix: " + fix
	}
	lead := string(outcome)
	if outcome == Fail {
		lead = strings.ToUpper(lead)
	}
	for line := range strings.SplitSeq(message, "\n") {
		fmt.Fprintf(w, "%4s  %s\n", lead, text.Printable(line))
		lead = ""
	}
}
