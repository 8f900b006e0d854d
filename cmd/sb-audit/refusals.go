package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"strings"

	"sb/lib/audit"
	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/operate/usage"
	"sb/lib/serve/envelope"
	"sb/lib/store"
)

var refusalsCommand = &cli.Command{
	Name:     "refusals",
	Summary:  "Rank the columns that calls were refused for, each with its remedy.",
	Help:     "It tries each remedy on the refused calls, under the store's policy. Give it the flags that sb-mcp runs with.",
	Examples: []string{"sb-audit refusals --since 7d"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		filter, flags := filterFlags(fs), declareLogAndPolicy(fs)
		asJSON := fs.Bool("json", false, "print one object for each column")
		return flags.viewing(func(ctx context.Context, std cli.Streams, log *audit.Reader, v *store.View) error {
			filter.Status, filter.Limit = envelope.Refused, usage.RefusalRows
			rows, err := log.List(ctx, *filter)
			if err != nil {
				return err
			}
			columns := usage.Refusals(rows, v, flags.policy.Flags(*flags.storePath))
			if *asJSON {
				return cli.WriteJSONLines(std.Out, columns)
			}
			if columns == nil {
				std.Notef("no call was refused for a column")
			}
			return writeRefusals(std.Out, columns, len(rows))
		})
	},
}

func writeRefusals(out io.Writer, columns []usage.RefusedColumn, refusals int) error {
	w := bufio.NewWriter(out)
	for _, c := range columns {
		state, remedy := "now "+string(c.State), "to allow it"
		if c.State == usage.Allowed {
			state = "it no longer stops them"
		}
		if c.Opens {
			remedy = "to let agents read each value"
		}
		fmt.Fprintf(w, "%s: %d of %s, the last in row %d; %s\n", text.Printable(c.Column), c.Calls, text.Count(refusals, "refusal"), c.LastRow, state)
		for _, line := range [][2]string{{"tag", c.Reason}, {"agents are told", c.Message}, {remedy, c.Command}, {"also needed", strings.Join(c.Next, ", ")}} {
			if line[1] != "" {
				fmt.Fprintf(w, "  %s: %s\n", line[0], text.Printable(line[1]))
			}
		}
	}
	return w.Flush()
}
