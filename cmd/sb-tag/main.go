// Command sb-tag adds a sensitivity, categories and a reason to each column of
// a catalog stream.
package main

import (
	"context"
	"flag"

	"sb/lib/catalog"
	"sb/lib/cli"
	"sb/lib/index/tagger"
)

func main() {
	cli.Main(&cli.Command{
		Name:    "sb-tag",
		Summary: "Tag the personal data in a catalog stream.",
		Help: `Reads the stream of sb-introspect on stdin, and writes it to stdout with
pii_sensitivity, pii_categories and pii_reason on every column. It needs no
database, network or model.`,
		Examples: []string{"sb-introspect | sb-tag | sb-embed | sb-store"},
		Setup:    func(*flag.FlagSet) cli.Run { return run },
	})
}

func run(_ context.Context, std cli.Streams, _ []string) error {
	if err := std.NeedCatalog("sb-introspect | sb-tag"); err != nil {
		return err
	}
	return catalog.Pipe(std.In, std.Out, func(cat *catalog.Catalog) error {
		tagger.Tag(cat)
		return nil
	})
}
