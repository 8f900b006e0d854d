// Command sb-demo starts and stops the demo's database.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"sb/lib/cli"
	"sb/lib/operate/demo"
)

func main() {
	cli.Main(&cli.Command{
		Name:    "sb-demo",
		Summary: "Start the demo's private Postgres, and print its connection string.",
		Help:    "The server keeps running, and any number of programs may share it.",
		Examples: []string{
			`DATABASE_URL=$(sb-demo) sb-introspect`,
			"sb-demo definitions schemabrain",
			"sb-demo stop",
		},
		Setup:       func(*flag.FlagSet) cli.Run { return start },
		Subcommands: []*cli.Command{definitionsCommand, stopCommand},
	})
}

var definitionsCommand = &cli.Command{
	Name:     "definitions",
	Args:     "FOLDER",
	Summary:  "Write the demo's definitions as YAML, and overwrite no file.",
	Examples: []string{"sb-demo definitions schemabrain"},
	Setup:    func(*flag.FlagSet) cli.Run { return writeDefinitions },
}

var stopCommand = &cli.Command{
	Name:     "stop",
	Summary:  "Stop the server and delete its rows. The store and the definitions stay.",
	Examples: []string{"sb-demo stop"},
	Setup:    func(*flag.FlagSet) cli.Run { return stop },
}

func start(ctx context.Context, std cli.Streams, _ []string) error {
	url, err := demo.Start(ctx)
	if err == nil {
		_, err = fmt.Fprintln(std.Out, url)
	}
	return err
}

func writeDefinitions(_ context.Context, _ cli.Streams, folders []string) error {
	if len(folders) != 1 {
		return errors.New("name one folder\ntry: sb-demo definitions schemabrain")
	}
	return demo.WriteDefinitions(folders[0])
}

func stop(ctx context.Context, _ cli.Streams, _ []string) error { return demo.Stop(ctx) }
