package main

import (
	"context"
	"flag"

	"sb/lib/cli"
	"sb/lib/store"
)

var dumpCommand = &cli.Command{
	Name:     "dump",
	Summary:  "Write the stored stream again.",
	Examples: []string{"sb-store dump | sb-suggest --out-dir schemabrain/suggested", vectorsExample},
	Setup: func(fs *flag.FlagSet) cli.Run {
		path := storeFlags(fs)
		return func(ctx context.Context, std cli.Streams, _ []string) error {
			s, err := store.OpenReadOnly(*path)
			if err != nil {
				return err
			}
			defer s.Close()
			return s.Dump(ctx, std.Out)
		}
	},
}
