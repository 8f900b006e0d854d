// Command sb-doctor checks a store, its database and the hosts that serve it.
package main

import (
	"context"
	"errors"
	"flag"

	"sb/lib/cli"
	"sb/lib/cli/cachedir"
	"sb/lib/operate/demo"
	"sb/lib/operate/doctor"
	"sb/lib/operate/hosts"
)

func main() {
	cli.Main(&cli.Command{
		Name:    "sb-doctor",
		Summary: "Check the store, the database, the model, the hosts and drift, with a fix for each finding.",
		Help: `What stops an answer or breaks a definition fails, with exit status 1; the rest
warns. It changes nothing, except that --verify adds its calls to the audit log.`,
		Examples: []string{"sb-doctor", "sb-doctor --verify --host cursor", "sb-doctor --drift --json", "sb-doctor --demo --verify"},
		Setup:    setup,
	})
}

type command struct {
	doctor.Options
	flags                 *flag.FlagSet
	storePath             *string
	source                cli.Source
	host                  string
	demo, drift, wantJSON bool
}

func setup(fs *flag.FlagSet) cli.Run {
	c := &command{flags: fs, storePath: cli.StorePath(fs), source: cli.SourceFlags(fs)}
	fs.StringVar(&c.host, "host", "", "check only the host of this `name`, which must be wired")
	fs.StringVar(&c.ModelDir, "model-dir", "", "a `folder` with the search model, in place of the downloaded one")
	fs.BoolVar(&c.Verify, "verify", false, "also start sb-mcp and call it as an agent would")
	fs.BoolVar(&c.drift, "drift", false, "look only for drift, and exit 1 if there is any")
	fs.BoolVar(&c.demo, "demo", false, "check the demo, after starting its database")
	fs.BoolVar(&c.wantJSON, "json", false, "print the report as one JSON object")
	c.Audit.DeclareFlag(fs)
	cli.ExpectDatabaseFlag(fs, &c.ExpectedDatabase)
	return c.run
}

func (c *command) run(ctx context.Context, std cli.Streams, _ []string) error {
	if err := c.resolve(ctx); err != nil {
		return err
	}
	examine := doctor.Run
	if c.drift {
		examine = doctor.RunDrift
	}
	report, err := examine(ctx, c.Options)
	switch {
	case err != nil:
	case c.wantJSON:
		err = cli.JSONLines(std.Out).Encode(report)
	default:
		err = report.Print(std.Out)
	}
	if err == nil && report.ExitCode != 0 {
		return cli.ErrFound
	}
	return err
}

// resolve fills in the options that take more than a flag.
func (c *command) resolve(ctx context.Context) (err error) {
	switch {
	case c.drift && (c.Verify || c.host != ""):
		return errors.New("--drift looks at nothing else, so it takes no --verify or --host")
	case c.demo && c.source.Named():
		return errors.New("--demo has a database of its own, so it takes no --source or --url-env")
	case c.host != "":
		if c.Host, err = hosts.Lookup(c.host); err != nil {
			return err
		}
	}
	c.StorePath, c.StoreNamed = *c.storePath, c.demo || cli.Given(c.flags, "store-path")
	if !c.demo {
		c.Connection, err = c.source.Read()
		if !c.drift && !c.source.Named() {
			return nil // the rest can be checked without the database
		}
		return err
	}
	if !cli.Given(c.flags, "store-path") {
		if c.StorePath, err = cachedir.DemoStore(); err != nil {
			return err
		}
	}
	c.Connection, err = demo.Start(ctx)
	return err
}
