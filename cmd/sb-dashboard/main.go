// Command sb-dashboard shows a store in a browser, to this user alone.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"sb/lib/cli"
	"sb/lib/cli/cachedir"
	"sb/lib/cli/web"
	"sb/lib/operate/dashboard"
	"sb/lib/operate/demo"
)

func main() {
	cli.Main(&cli.Command{
		Name:    "sb-dashboard",
		Summary: "Show the definitions, personal data, drift and the audit log in a browser.",
		Help: `It prints its link and serves until interrupted. It is read-only, listens on
127.0.0.1, and answers only requests that have the link's random token.`,
		Examples: []string{"sb-dashboard", "sb-dashboard --port 0 --no-open", "sb-dashboard --demo"},
		Setup:    setup,
	})
}

type command struct {
	dashboard.Options
	flags        *flag.FlagSet
	storePath    *string
	source       cli.Source
	demo, noOpen bool
}

func setup(fs *flag.FlagSet) cli.Run {
	c := &command{flags: fs, storePath: cli.StorePath(fs), source: cli.SourceFlags(fs)}
	fs.IntVar(&c.Port, "port", 7878, "the `port` on 127.0.0.1; 0 picks a free one")
	fs.BoolVar(&c.noOpen, "no-open", false, "do not open a browser")
	fs.BoolVar(&c.demo, "demo", false, "show the demo's store")
	c.DeclareFlags(fs)
	c.Audit.DeclareFlag(fs)
	c.DeclareCheckpointFlag(fs)
	cli.ExpectDatabaseFlag(fs, &c.ExpectedDatabase)
	return c.run
}

func (c *command) run(ctx context.Context, std cli.Streams, _ []string) error {
	if err := c.resolve(); err != nil {
		return err
	}
	if err := c.Audit.RefuseMoved(c.StorePath); err != nil {
		return err
	}
	c.Logf = std.Notef
	d, err := dashboard.Listen(ctx, c.Options)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(std.Out, d.URL()); err != nil {
		return err
	}
	if !c.noOpen {
		connection, _ := c.source.Read() // there may be none
		go func() {                      // some openers last as long as the browser
			if web.OpenBrowser(d.OneTimeURL(), connection) != nil {
				fmt.Fprintln(std.Err, "sb-dashboard: cannot start a browser; open the link yourself")
			}
		}()
	}
	return d.Serve()
}

// resolve fills in the options that take more than a flag.
func (c *command) resolve() (err error) {
	c.StorePath = *c.storePath
	if c.Port < 0 || c.Port > 65535 {
		return errors.New("--port takes a number from 0 to 65535")
	}
	if err := c.CheckFlags(); err != nil {
		return err
	}
	switch {
	case c.demo && c.source.Named():
		return errors.New("--demo has a database of its own, so it takes no --source or --url-env")
	case c.demo:
		c.Connection = demo.Start
		if !cli.Given(c.flags, "store-path") {
			c.StorePath, err = cachedir.DemoStore()
		}
		return err
	}
	connection, err := c.source.Read()
	if err == nil {
		c.Connection = func(context.Context) (string, error) { return connection, nil }
	} else if c.source.Named() {
		return err
	}
	return nil // every page but one comparison works without the database
}
