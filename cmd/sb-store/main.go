// Command sb-store keeps a database's catalog, definitions and policy in the store.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/model/defs"
	"sb/lib/schemabrain"
	"sb/lib/store"
)

var command = &cli.Command{
	Name:    "sb-store",
	Summary: "Keep a database's catalog, definitions and policy in the store.",
	Help: `With no command, it loads the tagged stream on stdin, and makes the store if
there is none. Loading keeps definitions, overrides, descriptions and the log.`,
	Examples: []string{"sb-introspect | sb-tag | sb-embed | sb-store", "sb-store apply", "sb-store list metrics"},
	Setup:    setupLoad,
	Subcommands: []*cli.Command{
		applyCommand, diffCommand, listCommand, pathCommand, exportCommand, dumpCommand, vectorsCommand, docsCommand, policyCommand,
		tokenCommand, backupCommand,
	},
}

func main() { cli.Main(command) }

// storeFlags declares the flags of every command, and returns the store's path.
func storeFlags(fs *flag.FlagSet) *string {
	schemabrain.StoreFlags(fs)
	return cli.StorePath(fs)
}

// snapshot reads a store that has a catalog.
func snapshot(ctx context.Context, path string) (*store.Snapshot, error) {
	snap, err := store.Read(ctx, path)
	if err == nil && snap.Catalog == nil {
		return nil, store.ErrNoCatalog
	}
	return snap, err
}

// asFinding makes a finding of invalid definitions, under a line that says what
// follows from them. Any other error stays as it is.
func asFinding(err error, outcome string) error {
	if faults, ok := errors.AsType[defs.Faults](err); ok {
		return cli.Finding(fmt.Errorf("%s, so %s\n%w", text.Count(len(faults), "fault"), outcome, err))
	}
	return err
}

func warn(std cli.Streams, warnings []string) {
	for _, w := range warnings {
		std.Notef("warning: %s", text.Printable(w))
	}
}

func quietFlag(fs *flag.FlagSet) *bool {
	return fs.Bool("quiet", false, "print only warnings and errors")
}

func jsonFlag(fs *flag.FlagSet) *bool { return fs.Bool("json", false, "write JSON Lines") }
