// Command sb-audit lists, follows and verifies a store's audit log.
package main

import (
	"context"
	"flag"
	"time"

	"sb/lib/audit"
	"sb/lib/cli"
	"sb/lib/schemabrain"
	"sb/lib/store/sqlite"
)

func main() { cli.Main(command) }

var command = &cli.Command{
	Name:    "sb-audit",
	Summary: "List, follow and verify the audit log.",
	Help:    "It never changes the store. It works while servers write, on a read-only copy,\nand on a store that SchemaBrain wrote.",
	Examples: []string{
		"sb-audit list --status refused --since 7d",
		"sb-audit tail",
		"sb-audit verify --checkpoint /mnt/vault/sb.checkpoint",
	},
	Subcommands: []*cli.Command{listCommand, tailCommand, verifyCommand},
}

// withLog declares --store-path, and returns a command that runs on its log.
func withLog(fs *flag.FlagSet, run func(context.Context, cli.Streams, *audit.Reader) error) cli.Run {
	path := cli.StorePath(fs)
	return func(ctx context.Context, std cli.Streams, _ []string) error {
		db, err := sqlite.OpenReadOnly(*path)
		if err != nil {
			return err
		}
		defer db.Close()
		log, err := schemabrain.NewReader(db)
		if err == nil {
			err = run(ctx, std, log)
		}
		return sqlite.Explain(*path, err)
	}
}

// sinceFlag declares --since, which sets t.
func sinceFlag(fs *flag.FlagSet, t *time.Time, usage string) {
	fs.Func("since", usage, func(s string) (err error) {
		*t, err = audit.ParseSince(s, time.Now())
		return err
	})
}
