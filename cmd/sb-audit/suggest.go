package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"

	"sb/lib/audit"
	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/operate/usage"
	"sb/lib/store"
)

var suggestCommand = &cli.Command{
	Name:     "suggest",
	Summary:  "Print YAML for what agents keep computing for themselves, or failing at.",
	Help:     "It changes nothing. Read each definition, save it where its comment says, and run sb-store apply.",
	Examples: []string{"sb-audit suggest --since 30d"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		filter, flags := filterFlags(fs), declareLogAndPolicy(fs)
		minCalls := fs.Int("min-calls", usage.DefaultMinCalls, "the fewest `calls` that make a suggestion")
		asJSON := fs.Bool("json", false, "print one object with all that was found")
		return flags.viewing(func(ctx context.Context, std cli.Streams, log *audit.Reader, v *store.View) error {
			if *minCalls < 1 {
				return errors.New("--min-calls is 1 or more")
			}
			report, err := usage.Suggest(ctx, log, v, usage.Options{Filter: *filter, MinCalls: *minCalls, Dir: store.DefinitionsDir(*flags.storePath)})
			if err != nil {
				return err
			}
			if *asJSON {
				return cli.JSONLines(std.Out).Encode(report)
			}
			if len(report.Suggestions) == 0 {
				std.Notef("nothing to suggest from %s", text.Count(report.Calls, "call"))
			}
			return writeReport(std.Out, report)
		})
	},
}

// writeReport writes one stream of YAML, in which all but the definitions is comments.
func writeReport(out io.Writer, report *usage.Report) error {
	w := bufio.NewWriter(out)
	comment := func(format string, a ...any) { fmt.Fprintln(w, "#", text.Printable(fmt.Sprintf(format, a...))) }
	findings := func(list []usage.Finding) {
		for _, f := range list {
			comment("%s, the last in row %d: %s", text.Count(f.Calls, "call"), f.LastRow, f.What)
		}
	}
	for i, s := range report.Suggestions {
		if i > 0 {
			fmt.Fprintln(w, "---")
		}
		findings(s.Findings)
		if s.Line > 0 {
			comment("Put this in place of the definition at %s:%d", s.Path, s.Line)
		} else {
			comment("Save this as %s", s.Path)
		}
		fmt.Fprint(w, s.YAML)
	}
	if len(report.Failures) > 0 {
		fmt.Fprintln(w, "\n# Repeated failures for which no definition was found:")
		findings(report.Failures)
	}
	return w.Flush()
}
