package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"

	"sb/lib/cli"
	"sb/lib/model/defs"
)

var diffCommand = &cli.Command{
	Name:     "diff",
	Args:     "[PATH...]",
	Summary:  "Show how the YAML files differ from the store.",
	Help:     "It reads each PATH as apply does, changes nothing, and exits 1 if anything differs.",
	Examples: []string{"sb-store diff", "sb-store diff --json schemabrain/pii_policy.yaml"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		path, asJSON := storeFlags(fs), jsonFlag(fs)
		return func(ctx context.Context, std cli.Streams, paths []string) error {
			changes, err := diff(ctx, *path, paths)
			switch {
			case err != nil:
				return asFinding(err, "nothing was compared")
			case len(changes) == 0:
				std.Notef("the files and the store agree")
				return nil
			case *asJSON:
				err = cli.WriteJSONLines(std.Out, changes)
			default:
				err = writeChanges(std.Out, changes)
			}
			if err != nil {
				return err
			}
			return cli.ErrFound
		}
	},
}

func diff(ctx context.Context, storePath string, paths []string) ([]defs.Change, error) {
	snap, err := snapshot(ctx, storePath)
	if err != nil {
		return nil, err
	}
	set, err := readSet(paths)
	if err != nil {
		return nil, err
	}
	return snap.Diff(set)
}

func writeChanges(w io.Writer, changes []defs.Change) error {
	out := bufio.NewWriter(w)
	for _, c := range changes {
		switch c.Action {
		case defs.Added:
			fmt.Fprintf(out, "+ %s: only on disk\n", c.ID)
		case defs.Removed:
			fmt.Fprintf(out, "- %s: only in the store\n", c.ID)
		case defs.Changed:
			fmt.Fprintf(out, "~ %s: differs\n", c.ID)
			for _, line := range c.Minus {
				fmt.Fprintln(out, "    -", line)
			}
			for _, line := range c.Plus {
				fmt.Fprintln(out, "    +", line)
			}
		}
	}
	return out.Flush()
}
