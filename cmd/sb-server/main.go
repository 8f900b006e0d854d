// Command sb-server serves the tools to a team over HTTP. sb-mcp --listen runs it, so that a
// server on stdio carries no code for sign-in or telemetry.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"os"
	"os/signal"
	"syscall"

	"sb/lib/cli"
	"sb/lib/operate/dashboard"
	"sb/lib/serve"
	"sb/lib/serve/pages"
	"sb/lib/serve/remote"
)

func main() {
	cli.Main(&cli.Command{
		Name:    "sb-server",
		Summary: "Serve a store's metrics to a team's agents, as an MCP server over HTTP.",
		Help: `sb-mcp --listen runs this program. Each request needs a token, from the provider
or from sb-store token, and a role in the policy. SIGTERM drains the server.`,
		Examples: []string{
			"sb-mcp --listen 127.0.0.1:8080",
			"sb-mcp --listen :8080 --public-url https://sb.example.com --oidc-issuer https://login.example.com/realms/acme",
		},
		Setup:           setup,
		ShutdownTimeout: remote.ShutdownTimeout,
	})
}

// defaultConnections are shared by all callers.
const defaultConnections = 10

type command struct {
	flags  *serve.Flags
	remote remote.Options
	pages  pages.Options
	shown  dashboard.Options
}

func setup(fs *flag.FlagSet) cli.Run {
	c := &command{flags: serve.DeclareFlags(fs, defaultConnections)}
	c.remote.DeclareFlags(fs)
	c.pages.DeclareFlags(fs)
	c.shown.DeclareCheckpointFlag(fs)
	return c.run
}

func (c *command) run(ctx context.Context, std cli.Streams, _ []string) error {
	if err := cmp.Or(c.remote.Check(), c.pages.Check(c.remote.OIDC.Issuer)); err != nil {
		return err
	}
	opts, err := c.flags.Read(std)
	if err != nil {
		return err
	}
	if opts.Connection == "" && !opts.Demo {
		std.Notef("DATABASE_URL is not set, so get_metric and query will fail")
	}
	// A closed stderr must not kill the calls that are not yet on the record.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	tuneRuntime()
	session, end := context.WithCancel(ctx)
	defer end()
	tools, err := serve.Open(session, opts)
	if err != nil {
		return err
	}
	err = c.serve(session, std, opts, tools)
	end()
	return errors.Join(err, tools.Close())
}

func (c *command) serve(ctx context.Context, std cli.Streams, opts serve.Options, tools *serve.Server) error {
	server, err := remote.Listen(ctx, tools, c.remote)
	if err != nil {
		return err
	}
	if c.pages.ClientID != "" {
		c.pages.Mount(server, tools.Service, dashboard.Handler(ctx, c.dashboardOf(opts)))
	} else {
		std.Notef("with no --oidc-client-id, answers have no links and there is no dashboard")
	}
	std.Notef("listening on %s, as %s", server.Addr(), server.Endpoint())
	if server.Provider == nil {
		std.Notef("with no --oidc-issuer, only the tokens of sb-store token are let in")
	}
	return server.Serve(ctx)
}

// dashboardOf shows what the server serves.
func (c *command) dashboardOf(opts serve.Options) dashboard.Options {
	shown := c.shown
	shown.StorePath, shown.Audit, shown.PolicyOptions, shown.Logf = opts.StorePath, opts.Audit, opts.PolicyOptions, opts.Logf
	if opts.Connection != "" {
		shown.Connection = func(context.Context) (string, error) { return opts.Connection, nil }
	}
	return shown
}
