// Command sb-init takes a database to a working MCP server in one command.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"sb/lib/cli"
	"sb/lib/draft/llm"
	"sb/lib/model/defs"
	"sb/lib/operate/hosts"
	"sb/lib/operate/setup"
	"sb/lib/schemabrain"
)

func main() {
	cli.Main(&cli.Command{
		Name:    "sb-init",
		Summary: "Index a database, draft its metrics, and wire an MCP host to serve them.",
		Help: `On a terminal it is a short wizard. With --yes, or with no terminal, it asks
nothing. It only reads the database, needs no API key, and is safe to run again.
A host is claude-desktop, claude-code, cursor, windsurf, vscode, zed, codex, gemini,
or manual, which prints the entry and is the default when nothing is asked.
With --remote it only wires the host to a team's server, and needs no database.`,
		Examples: []string{
			"sb-init",
			"sb-init --demo --host claude-code --yes",
			"sb-init --schema sales --exclude '*_backup' --host cursor --yes",
			"sb-init --from-dbt target/manifest.json --host manual --yes > mcp.json",
			"sb-init --host claude-code --remote https://sb.example.com",
		},
		Setup: declare,
	})
}

type command struct {
	setup.Options
	flags         *flag.FlagSet
	storePath     *string
	source        cli.Source
	host          string
	remote        hosts.Remote
	applyOldFlags func(cli.Streams)
}

func declare(fs *flag.FlagSet) cli.Run {
	c := &command{flags: fs, storePath: cli.StorePath(fs), source: cli.SourceFlags(fs)}
	c.LLM = llm.Defaults
	fs.BoolVar(&c.Demo, "demo", false, "set up the demo, on a private Postgres")
	fs.BoolVar(&c.Yes, "yes", false, "ask nothing, and take every change as confirmed")
	fs.BoolVar(&c.Yes, "y", false, "the same as --yes")
	fs.StringVar(&c.host, "host", "", "the `name` of the host to wire")
	fs.StringVar(&c.remote.URL, "remote", "", "only wire the host, to the team's server at this `URL`")
	fs.StringVar(&c.remote.ClientID, "client-id", "", "with --remote, the OAuth client `ID` that your provider has for the hosts")
	fs.StringVar(&c.remote.TokenVariable, "token-env", "", "with --remote, the `variable` from which the host takes a token, in place of signing in")
	fs.BoolVar(&c.PrintOnly, "print-only", false, "print the host's entry, and leave its file alone")
	fs.StringVar(&c.Variable, "env-var", "SCHEMABRAIN_DATABASE_URL", "the `variable` in which the host passes the connection string")
	fs.Var(&c.Block, "pii-block", "more `categories` for this host's server to block, joined by commas")
	fs.Var((*cli.List)(&c.Schemas), "schema", "index only the schemas that match this `glob` (may be repeated)")
	fs.Var((*cli.List)(&c.Exclude), "exclude", "leave out the tables that match this `glob`, on later runs too (may be repeated)")
	fs.BoolVar(&c.SkipIndex, "skip-index", false, "keep the catalog that the store has")
	fs.BoolVar(&c.NoEmbed, "no-embed", false, "make no vectors, and download no model")
	fs.StringVar(&c.ModelDir, "model-dir", "", "a `folder` with the search model, in place of the downloaded one")
	fs.StringVar(&c.Manifest, "from-dbt", "", "take the definitions from dbt's `manifest.json`")
	fs.BoolVar(&c.NoEntities, "no-entities", false, "draft no entities")
	fs.BoolVar(&c.NoJoins, "no-joins", false, "draft no joins")
	fs.BoolVar(&c.NoMetrics, "no-metrics", false, "draft no metrics")
	fs.StringVar(&c.ExportDir, "emit-yaml-dir", "", "also write the applied definitions to this `folder`")
	fs.BoolVar(&c.Enrich, "enrich", false, "have Claude describe the tables and improve the drafts, which costs money")
	fs.StringVar(&c.LLM.Model, "model", c.LLM.Model, "the Claude `model` for --enrich")
	fs.Float64Var(&c.LLM.MaxCost, "max-cost", c.LLM.MaxCost, "the most `dollars` that --enrich may spend")
	c.applyOldFlags = schemabrain.InitFlags(fs, &c.LLM.MaxCost)
	return c.run
}

func (c *command) run(ctx context.Context, std cli.Streams, _ []string) error {
	if err := c.check(); err != nil {
		return err
	}
	if err := c.resolve(std); err != nil {
		return err
	}
	err := setup.Run(ctx, std, c.Options)
	if _, invalid := errors.AsType[defs.Faults](err); invalid {
		return cli.Finding(err)
	}
	return err
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// remoteFlags may go with --remote. The paths mean nothing then, but are often set by their variables.
var remoteFlags = strings.Fields("remote client-id token-env host print-only yes y store-path model-dir")

func (c *command) checkRemote() (err error) {
	c.flags.Visit(func(f *flag.Flag) {
		if !slices.Contains(remoteFlags, f.Name) {
			err = fmt.Errorf("with --remote the database and the store are the server's, so it takes no --%s", f.Name)
		}
	})
	if name := c.remote.TokenVariable; cli.Given(c.flags, "token-env") && (!variableName.MatchString(name) || strings.HasPrefix(name, "sb_")) {
		return errors.New("--token-env takes the name of a variable, such as SB_TOKEN, and not the token")
	}
	if err == nil {
		c.Remote, err = hosts.NewRemote(c.remote.URL, c.remote.ClientID, c.remote.TokenVariable)
	}
	return err
}

func (c *command) check() error {
	switch {
	case cli.Given(c.flags, "remote"):
		return c.checkRemote()
	case c.remote != hosts.Remote{}:
		return errors.New("--client-id and --token-env are for a team's server, so they need --remote")
	case !variableName.MatchString(c.Variable):
		return errors.New("--env-var takes the name of a variable, such as DATABASE_URL")
	case c.Demo && (c.source.Named() || c.Manifest != "" || c.Schemas != nil || c.Exclude != nil):
		return errors.New("--demo has a database and definitions of its own, so it takes no --url-env, --source, --from-dbt, --schema or --exclude")
	case c.SkipIndex && (c.Schemas != nil || c.Exclude != nil):
		return errors.New("--schema and --exclude take effect only while indexing, so they cannot go with --skip-index")
	}
	return nil
}

func (c *command) resolve(std cli.Streams) (err error) {
	c.applyOldFlags(std)
	if c.host != "" {
		if c.Host, err = hosts.Lookup(c.host); err != nil {
			return err
		}
	}
	c.Args = os.Args[1:]
	c.StorePath, c.StoreNamed = *c.storePath, cli.Given(c.flags, "store-path")
	// Each of these flags is about a database of the user's, and so rules out the demo.
	c.SourceNamed = c.source.Named() || c.Manifest != "" || c.Schemas != nil || c.Exclude != nil
	c.Connection, err = c.source.Read()
	if !c.source.Named() {
		return nil // the wizard asks, or says what to set
	}
	return err
}
