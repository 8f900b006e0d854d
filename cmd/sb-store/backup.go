package main

import (
	"context"
	"errors"
	"flag"

	"sb/lib/cli"
	"sb/lib/store"
)

var backupCommand = &cli.Command{
	Name:    "backup",
	Args:    "FILE",
	Summary: "Copy the store, with its log and tokens, to a new file.",
	Help: `It is safe while servers write, and does not hold them up. The copy is the store
as it was at one moment, in one file, which appears only once it is whole.`,
	Examples: []string{`sb-store backup "/mnt/vault/sb-$(date +%F).db"`},
	Setup: func(fs *flag.FlagSet) cli.Run {
		storePath := cli.StorePath(fs)
		return func(ctx context.Context, _ cli.Streams, args []string) error {
			if len(args) != 1 || args[0] == "" || args[0] == "-" {
				return errors.New("name one file for the copy\ntry: sb-store backup copy.db")
			}
			s, err := store.OpenReadOnly(*storePath)
			if err != nil {
				return err
			}
			return errors.Join(s.Backup(ctx, args[0]), s.Close())
		}
	},
}
