package main

import (
	"context"
	"errors"
	"flag"

	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/store"
)

func setupLoad(fs *flag.FlagSet) cli.Run {
	path, quiet := storeFlags(fs), quietFlag(fs)
	return func(ctx context.Context, std cli.Streams, _ []string) error {
		if cli.IsTerminal(std.In) {
			return errors.New("name a command, or pipe in a stream\ntry: sb-introspect | sb-tag | sb-store")
		}
		r, err := store.LoadStream(ctx, *path, std.In)
		if err != nil {
			return err
		}
		if !*quiet {
			tellLoaded(std, *path, r)
		}
		warn(std, r.Warnings)
		return nil
	}
}

func tellLoaded(std cli.Streams, path string, r store.LoadReport) {
	std.Notef("loaded %s and %s into %s", text.Count(r.Tables, "table"), text.Count(r.Columns, "column"), path)
	if r.KeptDescriptions > 0 {
		std.Notef("kept the stored descriptions of %s", text.Count(r.KeptDescriptions, "table"))
	}
	if r.KeptVectors > 0 {
		std.Notef("kept the stored vectors of %s", text.Count(r.KeptVectors, "table"))
	}
}
