// Command sb-embed adds a vector to each table of a catalog stream.
package main

import (
	"context"
	"flag"
	"sync"

	"sb/lib/catalog"
	"sb/lib/cli"
	"sb/lib/search/embed"
	"sb/lib/search/hub"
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
			modelDir := fs.String("model-dir", "", "read the model from this `folder`, and download nothing")
			storePath := cli.StorePath(fs)
			return func(ctx context.Context, std cli.Streams, _ []string) error {
				return run(ctx, std, *modelDir, *storePath)
			}
		},
	})
}

func run(ctx context.Context, std cli.Streams, modelDir, storePath string) error {
	if err := std.NeedCatalog("sb-introspect | sb-tag | sb-embed"); err != nil {
		return err
	}
	load := sync.OnceValues(func() (*embed.Encoder, error) {
		if modelDir != "" {
			return embed.Load(modelDir)
		}
		dir, err := hub.Model(ctx, std.Err)
		if err != nil {
			return nil, err
		}
		return embed.Load(dir)
	})
	if modelDir != "" {
		// A wrong folder is an error even on a day when no table has changed.
		if _, err := load(); err != nil {
			return err
		}
	}
	return catalog.Pipe(std.In, std.Out, func(cat *catalog.Catalog) error {
		bar := cli.NewProgress(std.Err, "embedding tables")
		defer bar.Close()
		if err := embed.Tables(ctx, cat, stored(ctx, storePath), load, bar.Set); err != nil && ctx.Err() == nil {
			std.Notef("%v\nnew and changed tables have no vectors, and search finds them by keywords\n"+
				"to add the vectors, run this again with a network or with --model-dir", err)
		}
		return ctx.Err()
	})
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
