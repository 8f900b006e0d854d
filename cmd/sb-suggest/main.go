// Command sb-suggest drafts entities, joins and metrics for a catalog stream.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"sb/lib/catalog"
	"sb/lib/cli"
	"sb/lib/draft/llm"
	"sb/lib/draft/suggest"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/source"
)

func main() {
	cli.Main(&cli.Command{
		Name:    "sb-suggest",
		Summary: "Draft entities, joins and metrics as YAML, from a tagged catalog stream.",
		Help: `Reads the stream on stdin, and writes a file for each definition. A join that no
foreign key declares is tried on sampled rows, if a database is named. Unless that
settles it, it goes under suggested/, and is not served until you move it.
A file that you have edited, moved or deleted stays so when you run it again.`,
		Examples: []string{
			"sb-introspect | sb-tag | sb-suggest && sb-store apply schemabrain",
			"sb-store dump | sb-suggest --dry-run",
			"sb-store dump | sb-suggest --from-dbt target/manifest.json",
			"sb-store dump | sb-suggest --llm --max-cost 0.50",
		},
		Setup: setup,
	})
}

type command struct {
	dir, manifest string
	useLLM        bool
	only          defs.Kind
	model         *llm.Config // which also holds --dry-run
	storePath     *string
	urlEnv        *cli.URLEnv
	block         catalog.Categories
	storedPolicy  *semantic.Policy
}

func setup(fs *flag.FlagSet) cli.Run {
	c := &command{model: llm.Flags(fs), storePath: cli.StorePath(fs), urlEnv: cli.URLEnvFlag(fs)}
	fs.StringVar(&c.dir, "out-dir", defs.Dir, "the `folder` of definitions")
	fs.StringVar(&c.manifest, "from-dbt", "", "take the definitions from dbt's `manifest.json`")
	fs.Func("only", "draft one `kind` alone: entities, joins or metrics", c.setOnly)
	fs.BoolVar(&c.useLLM, "llm", false, "have Claude improve the draft, which costs money")
	policy.BlockFlag(fs, &c.block)
	fs.Lookup("dry-run").Usage = "print the YAML, or with --llm the requests and their cost, and write nothing"
	return func(ctx context.Context, std cli.Streams, _ []string) error {
		err := c.run(ctx, std)
		if _, ok := errors.AsType[defs.Faults](err); ok {
			return cli.Finding(fmt.Errorf("nothing was written, since the existing definitions have faults\n%w", err))
		}
		return err
	}
}

func (c *command) setOnly(folder string) error {
	for _, kind := range []defs.Kind{defs.Entity, defs.Join, defs.Metric} {
		if kind.Folder() == folder {
			c.only = kind
			return nil
		}
	}
	return errors.New("use entities, joins or metrics")
}

func (c *command) run(ctx context.Context, std cli.Streams) error {
	switch {
	case c.dir == "":
		return errors.New("--out-dir needs a folder")
	case c.useLLM && c.manifest != "":
		return errors.New("--from-dbt and --llm cannot be used together\nimport first, then run again with --llm")
	}
	if err := std.NeedCatalog("sb-introspect | sb-tag | sb-suggest"); err != nil {
		return err
	}
	cat, err := catalog.Read(std.In)
	if err != nil {
		return err
	}
	if id, ok := cat.Untagged(); ok {
		return fmt.Errorf("%s has no tag, so the policy cannot be enforced\ntry: sb-introspect | sb-tag | sb-suggest", id)
	}
	return c.suggest(ctx, std, cat)
}

func (c *command) suggest(ctx context.Context, std cli.Streams, cat *catalog.Catalog) error {
	opts, err := c.options(ctx, cat)
	if err != nil {
		return err
	}
	db, err := c.openDatabase()
	if err != nil {
		return err
	}
	if db != nil {
		defer db.Close()
	}
	if c.manifest == "" && db != nil {
		if err := opts.FindJoins(ctx, db, cat); err != nil { // a database that is away costs only the check
			std.Notef("checking guessed joins: %v\nthey are marked as unchecked", err)
		} else if err := opts.FindCopies(ctx, db, cat); err != nil {
			std.Notef("%v", err)
		}
	}
	draft, err := c.draft(ctx, std, cat, opts)
	if err != nil && !errors.Is(err, llm.ErrUnfinished) || c.useLLM && c.model.DryRun {
		return err
	}
	unfinished := err
	if c.only != "" {
		draft.Keep(cat, opts, c.only)
	}
	if err := draft.CheckGuesses(ctx, db, cat); err != nil {
		std.Notef("%v\nthey are marked as unchecked", err)
	}
	if err := c.deliver(std, draft, opts); err != nil {
		return err
	}
	return unfinished
}

func (c *command) origin() semantic.Origin {
	if c.manifest != "" {
		return semantic.DBTImport
	}
	return semantic.Suggested
}

func (c *command) draft(ctx context.Context, std cli.Streams, cat *catalog.Catalog, opts suggest.Options) (*suggest.Draft, error) {
	if c.manifest != "" {
		return c.importDBT(std, cat, opts)
	}
	draft := suggest.Fill(cat, opts)
	if !c.useLLM {
		return draft, nil
	}
	client, err := llm.New(*c.model, std)
	if err != nil {
		return nil, err
	}
	return draft, llm.Suggest(ctx, client, cat, draft, opts)
}

// openDatabase returns nil if none is named.
func (c *command) openDatabase() (*source.DB, error) {
	conn, err := c.urlEnv.Read()
	switch {
	case err != nil && *c.urlEnv != "DATABASE_URL": // only the default may be unset
		return nil, err
	case conn == "":
		return nil, nil
	}
	return source.Open(conn)
}
