// Command sb-describe adds a language model's descriptions to a catalog stream.
package main

import (
	"context"
	"errors"
	"flag"

	"sb/lib/catalog"
	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/draft/llm"
	"sb/lib/index/describe"
	"sb/lib/policy"
	"sb/lib/store"
)

func main() { cli.Main(program) }

var program = &cli.Command{
	Name:    "sb-describe",
	Summary: "Have Claude describe each table and column of a catalog stream.",
	Help: `Reads a tagged stream on stdin and writes it to stdout. It needs a key in
ANTHROPIC_API_KEY, and costs money. It sends names, types and comments, as far
as the policy allows, and no row. A table that has not changed costs nothing.
When --max-cost or a failure leaves tables undescribed, the whole stream is
still written, with what is done, and the exit status is 3.`,
	Examples: []string{"sb-introspect | sb-tag | sb-describe --dry-run", "sb-introspect | sb-tag | sb-describe --max-cost 0.50 | sb-embed | sb-store"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		c := command{config: llm.Flags(fs), storePath: cli.StorePath(fs)}
		policy.BlockFlag(fs, &c.policy.Rules.Block)
		return c.run
	},
}

type command struct {
	config    *llm.Config
	storePath *string
	policy    store.PolicyOptions
}

func (c *command) run(ctx context.Context, std cli.Streams, _ []string) error {
	if err := std.NeedCatalog("sb-introspect | sb-tag | sb-describe --dry-run"); err != nil {
		return err
	}
	client, err := llm.New(*c.config, std)
	if err != nil {
		return err
	}
	cat, err := catalog.Read(std.In)
	if err != nil {
		return err
	}
	// A store that cannot be read is an error, since its policy may forbid what would be sent.
	snapshot, err := store.ReadIfAny(ctx, *c.storePath)
	if err != nil {
		return err
	}
	view, err := snapshot.WithCatalog(cat).View(c.policy)
	if err != nil {
		return err
	}
	discarded, err := describe.Tables(ctx, client, cat, snapshot.Catalog, view.Guard)
	if c.config.DryRun || err != nil && !errors.Is(err, llm.ErrUnfinished) {
		return err
	}
	if discarded > 0 {
		std.Notef("discarded %s that did not pass the checks", text.Count(discarded, "column description"))
	}
	if err := cat.Write(std.Out); err != nil {
		return err
	}
	return err
}
