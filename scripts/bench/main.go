//go:build linux

// Command bench times the binaries in bin/ through the interfaces that users
// call: beside SchemaBrain 0.6.0, DBHub or Malloy on one Postgres, or alone at two sizes.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"sb/lib/cli"
)

func main() {
	cli.Main(&cli.Command{
		Name:    "bench",
		Summary: "Time sb beside SchemaBrain 0.6.0, which it installs into a scratch folder.",
		Setup:   on((*rig).compare),
		Subcommands: []*cli.Command{
			{Name: "scale", Summary: "Time every command and tool at two sizes.", Setup: on((*rig).scale)},
			{Name: "features", Summary: "Time a question for each feature through stdio, HTTP and the shell, at two sizes.", Setup: on((*rig).features)},
			{Name: "links", Summary: "Time the answer behind a link in Chromium, as CSV and on a terminal.", Setup: on((*rig).links)},
			{Name: "logs", Summary: "Time calls and commands with the log in the store and in Postgres, at two sizes.", Setup: on((*rig).logs)},
			{Name: "peers", Summary: "Time questions beside plain SQL, DBHub and Malloy, which it installs into a scratch folder.", Setup: on((*rig).besidePeers)},
			{Name: "http", Summary: "Time sb-mcp --listen beside DBHub, which it installs into a scratch folder.", Setup: on((*rig).overHTTP)},
		},
	})
}

// on runs a benchmark on a rig of its own.
func on(benchmark func(*rig)) func(*flag.FlagSet) cli.Run {
	return func(*flag.FlagSet) cli.Run {
		return func(ctx context.Context, std cli.Streams, _ []string) (err error) {
			r := &rig{ctx: ctx, std: std}
			defer func() {
				switch p := recover().(type) {
				case nil:
				case failure:
					err = p.error
				default:
					err = fmt.Errorf("panic: %v", p)
				}
				err = errors.Join(err, r.close())
			}()
			r.open()
			benchmark(r)
			return nil
		}
	}
}

// A failure ends the run. Every step needs all those before it.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
