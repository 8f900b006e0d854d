package main

import (
	"os"
	"regexp"
	"slices"

	"sb/lib/cli"
	"sb/lib/cli/sibling"
)

var listenFlag = regexp.MustCompile(`^--?listen(=|$)`)

// listens reports whether a command line asks for a server over HTTP. It is not parsed here, since
// it may have flags that only sb-server knows.
func listens(args []string, subcommands []*cli.Command) bool {
	namesSubcommand := slices.ContainsFunc(subcommands, func(c *cli.Command) bool { return slices.Contains(args, c.Name) })
	return slices.ContainsFunc(args, listenFlag.MatchString) || os.Getenv("SB_LISTEN") != "" && !namesSubcommand
}

// becomeServer runs sb-server in place of this program. The libraries for sign-in and telemetry
// would cost each server on stdio time and memory.
func becomeServer(args []string) {
	err := sibling.Runner{}.Exec("sb-server", args)
	cli.Streams{Err: os.Stderr, Program: "sb-mcp"}.Notef("%v", err)
	os.Exit(2)
}
