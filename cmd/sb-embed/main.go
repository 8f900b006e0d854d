// Command sb-embed adds a vector to each table of a catalog stream.
package main

import (
	"context"
	"flag"

	"sb/lib/catalog"
	"sb/lib/cli"
	"sb/lib/search/embed"
	"sb/lib/store"
)

func main() {
	cli.Main(&cli.Command{
		Name:    "sb-embed",
		Summary: "Add a vector for search to each table of a catalog stream.",
		Help: `Reads the stream on stdin and writes it to stdout. The model, all-MiniLM-L6-v2,
runs on this machine and is downloaded once (91 MB). If it cannot be, the
stream passes without vectors, and search works by keywords. A table that has
not changed keeps the vector that it has in the stream or in the store.`,
		Examples: []string{"sb-introspect | sb-tag | sb-embed | sb-store", "sb-store dump | sb-embed --model-dir ./all-MiniLM-L6-v2 | sb-store"},
		Setup: func(fs *flag.FlagSet) cli.Run {
			c := &command{storePath: cli.StorePath(fs)}
			fs.StringVar(&c.model.Dir, "model-dir", "", "read the model from this `folder`, and download nothing")
			fs.BoolVar(&c.download, "download", false, "download the model even if no table needs it, since searches do")
			return c.run
		},
	})
}

type command struct {
	model     embed.Loader
	storePath *string
	download  bool
}

func (c *command) run(ctx context.Context, std cli.Streams, _ []string) error {
	if err := std.NeedCatalog("sb-introspect | sb-tag | sb-embed"); err != nil {
		return err
	}
	// A wrong folder is an error even on a day when no table has changed.
	if err := c.model.Check(); err != nil {
		return err
	}
	return catalog.Pipe(std.In, std.Out, func(cat *catalog.Catalog) error {
		if err := c.addVectors(ctx, std, cat); err != nil && ctx.Err() == nil {
			std.Notef("%v\nnew and changed tables have no vectors, and without the model search goes by keywords alone\n"+
				"to get it, run this again with a network or with --model-dir", err)
		}
		return ctx.Err()
	})
}

func (c *command) addVectors(ctx context.Context, std cli.Streams, cat *catalog.Catalog) error {
	bar := cli.NewProgress(std.Err, "embedding tables")
	defer bar.Close()
	fetch := func() (*embed.Encoder, error) { return c.model.Fetch(ctx, std.Err) }
	err := embed.Tables(ctx, cat, stored(ctx, *c.storePath), fetch, bar.Set)
	if err == nil && c.download && c.model.NeedsDownload() {
		_, err = fetch()
	}
	return err
}

// stored returns the store's catalog, or nil. Without it the work only takes
// longer, and sb-store reports what is wrong with a store.
func stored(ctx context.Context, path string) *catalog.Catalog {
	snapshot, err := store.Read(ctx, path)
	if err != nil {
		return nil
	}
	return snapshot.Catalog
}
