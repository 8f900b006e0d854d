package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"sb/lib/catalog"
	"sb/lib/cli"
	"sb/lib/model"
	"sb/lib/model/dictionary"
)

var pathCommand = &cli.Command{
	Name:     "path",
	Args:     "FROM TO",
	Summary:  "Show the joins that a call takes from one entity to another.",
	Help:     `Where a call would have to choose with via, it shows each choice and exits 1.`,
	Examples: []string{"sb-store path order customer"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		storePath := storeFlags(fs)
		return func(ctx context.Context, std cli.Streams, names []string) error {
			snap, err := snapshot(ctx, *storePath)
			if err != nil {
				return err
			}
			if len(names) != 2 {
				return errors.New("name two entities\ntry: sb-store path order customer")
			}
			m := model.New(snap.Catalog, snap.Definitions)
			for _, name := range names {
				if m.Entities.Get(name) == nil {
					return cli.Finding(fmt.Errorf("there is no entity %s%s", catalog.Spell(name), model.DidYouMean(m.Entities.Near(name))))
				}
			}
			paths, doubt := m.PathsBetween(m.Entities.Get(names[0]), m.Entities.Get(names[1]))
			for i, p := range paths {
				if i > 0 {
					fmt.Fprintln(std.Out)
				}
				if err := writeGrid(std.Out, dictionary.Path(p)); err != nil {
					return err
				}
			}
			if doubt != nil {
				return cli.Finding(doubt)
			}
			return nil
		}
	},
}
