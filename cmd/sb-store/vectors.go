package main

import (
	"context"
	"flag"

	"sb/lib/catalog"
	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/store"
)

const vectorsExample = "sb-store dump | sb-embed | sb-store vectors"

var vectorsCommand = &cli.Command{
	Name:    "vectors",
	Summary: "Take only the vectors from a stream, and keep the stored catalog.",
	Help: `Embedding can take minutes. If another catalog is loaded meanwhile it stays, and
its tables get the vectors that still fit them.`,
	Examples: []string{vectorsExample},
	Setup: func(fs *flag.FlagSet) cli.Run {
		path, quiet := storeFlags(fs), quietFlag(fs)
		return func(ctx context.Context, std cli.Streams, _ []string) error {
			if err := std.NeedCatalog(vectorsExample); err != nil {
				return err
			}
			cat, err := catalog.Read(std.In)
			if err != nil {
				return err
			}
			s, err := store.Open(*path)
			if err != nil {
				return err
			}
			defer s.Close()
			changed, err := s.LoadVectors(ctx, cat)
			if err == nil && !*quiet {
				std.Notef("changed the vectors of %s", text.Count(changed, "table"))
			}
			return err
		}
	},
}
