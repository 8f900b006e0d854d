package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"time"

	"sb/lib/audit"
	"sb/lib/cli"
	"sb/lib/cli/text"
)

var archiveCommand = &cli.Command{
	Name:    "archive",
	Summary: "Move old rows to a compressed file.",
	Help: `Servers may write meanwhile. If it is interrupted nothing is lost, and the next
run finishes the job. verify checks the chain through the archives.`,
	Examples: []string{
		"sb-audit archive --before 90d",
		"sb-audit archive --before 2026-01-01 --audit-url-env AUDIT_OWNER_URL --archive-dir /mnt/vault/sb",
	},
	Setup: func(fs *flag.FlagSet) cli.Run {
		log := declareLog(fs)
		dirs := log.archiveFlag(fs)
		var before time.Time
		timeFlag(fs, "before", &before, "move the rows that are older than a `time`: 90d, 2026-01-01")
		return func(ctx context.Context, std cli.Streams, _ []string) error {
			if before.IsZero() {
				return errors.New("say which rows to move\ntry: sb-audit archive --before 90d")
			}
			opened, err := log.Open(ctx, *log.storePath)
			if err != nil {
				return err
			}
			move, err := opened.Archive(ctx, before, dirs())
			if err := errors.Join(err, opened.Close()); err != nil {
				return err
			}
			return reportMove(std, move, log.place())
		}
	},
}

func reportMove(std cli.Streams, move audit.Move, place string) (err error) {
	switch {
	case move.Path != "":
		_, err = fmt.Fprintf(std.Out, "moved rows %d to %d of %s to %s\n", move.First, move.Last, place, text.Printable(move.Path))
	case move.Removed > 0:
		_, err = fmt.Fprintf(std.Out, "removed %s that an earlier run had archived from %s\n", text.Count(move.Removed, "row"), place)
	default:
		_, err = fmt.Fprintln(std.Out, "no row is old enough to move in", place)
	}
	return err
}
