// Command sb-mcp serves the tools to an MCP host over stdio, or with --listen to a team over HTTP.
package main

import (
	"context"
	"errors"
	"flag"
	"os"
	"os/signal"
	"syscall"

	"sb/lib/cli"
	"sb/lib/serve"
	"sb/lib/source"
)

func main() {
	subcommands := []*cli.Command{callCommand, viewCommand}
	if listens(os.Args[1:], subcommands) {
		becomeServer(os.Args[1:])
	}
	cli.Main(&cli.Command{
		Name:    "sb-mcp",
		Summary: "Serve a store's metrics to an AI agent, as an MCP server on stdio.",
		Help: `A host starts this program. It serves from memory, picks up a changed store or
policy file by the next call, and logs every call before it replies.
With --listen it serves a team over HTTP: see sb-mcp --listen :8080 --help.`,
		Examples: []string{
			"sb-mcp --store-path /srv/sb/schemabrain.db --pii-block contact,health",
			"sb-mcp --index",
			"sb-mcp --demo",
		},
		Setup:       setup,
		Subcommands: subcommands,
	})
}

func setup(fs *flag.FlagSet) cli.Run {
	flags := serve.DeclareFlags(fs, source.DefaultConnections)
	fs.String("listen", "", "serve HTTP on this `address`, by running sb-server with the same flags")
	return func(ctx context.Context, std cli.Streams, _ []string) error {
		opts, err := flags.Read(std)
		if err != nil {
			return err
		}
		if opts.Connection == "" && !opts.Demo {
			std.Notef("DATABASE_URL is not set, so get_metric and query will fail")
		}
		// A host that goes away must not kill the calls that are not yet on the record.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		session, end := context.WithCancel(ctx)
		defer end()
		s, err := serve.Open(session, opts)
		if err != nil {
			return err
		}
		err = s.Serve(session, std.In, std.Out)
		end()
		return errors.Join(err, s.Close())
	}
}
