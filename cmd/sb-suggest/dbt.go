package main

import (
	"os"

	"sb/lib/catalog"
	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/draft/dbt"
	"sb/lib/draft/suggest"
)

// importDBT drafts from the manifest, and guards the columns that it marks as personal.
func (c *command) importDBT(std cli.Streams, cat *catalog.Catalog, opts suggest.Options) (*suggest.Draft, error) {
	manifest, err := os.Open(c.manifest)
	if err != nil {
		return nil, err
	}
	defer manifest.Close()
	imported, err := dbt.Import(manifest, cat, opts)
	if err != nil {
		return nil, err
	}
	var flagged []string
	if !c.model.DryRun {
		flagged, err = imported.WriteFlags(c.dir, cat, c.storedPolicy)
	} else if n := len(imported.Flagged); n > 0 {
		flagged = []string{"dbt marks " + text.Count(n, "column") + " as personal, which a dry run does not guard"}
	}
	for _, note := range append(flagged, imported.Notes...) {
		std.Notef("%s", text.Printable(note))
	}
	return imported.Draft, err
}
