package main

import (
	"context"
	"flag"
	"time"

	"sb/lib/audit"
	"sb/lib/cli"
)

const pollInterval = 100 * time.Millisecond

var tailCommand = &cli.Command{
	Name:    "tail",
	Summary: "Show recent rows, then new ones as they are written.",
	Examples: []string{
		"sb-audit tail",
		"sb-audit tail --since 1h --no-follow --json",
	},
	Setup: func(fs *flag.FlagSet) cli.Run {
		since := time.Now().Add(-5 * time.Minute)
		timeFlag(fs, "since", &since, "begin at a `time`: 30s, 7d, 2026-06-13T09:00:00Z (default 5m)")
		follow := fs.Bool("follow", true, "wait for new rows until interrupted")
		noFollow := fs.Bool("no-follow", false, "stop at the end of the log")
		asJSON := fs.Bool("json", false, "print every field, one object a line")
		return declareLog(fs).reading(func(ctx context.Context, std cli.Streams, log *audit.Reader) error {
			write := writeLines
			if *asJSON {
				write = cli.WriteJSONLines[audit.Row]
			}
			if err := noteArchives(ctx, std, log, since); err != nil {
				return err
			}
			following := *follow && !*noFollow
			err := tail(ctx, log, since, following, func(rows []audit.Row) error { return write(std.Out, rows) })
			if following && ctx.Err() != nil {
				return nil // an interrupt is the way to stop
			}
			return err
		})
	},
}

func tail(ctx context.Context, log *audit.Reader, since time.Time, follow bool, show func([]audit.Row) error) error {
	first, err := log.FirstSince(ctx, since)
	if err != nil {
		return err
	}
	for last := first - 1; ; {
		rows, err := log.After(ctx, last, pageRows)
		if err != nil {
			return err
		}
		if len(rows) > 0 {
			if err := show(rows); err != nil {
				return err
			}
			last = rows[len(rows)-1].ID
		}
		if len(rows) < pageRows {
			if !follow {
				return nil
			}
			time.Sleep(pollInterval)
		}
	}
}
