package main

import (
	"context"
	"flag"
	"time"

	"sb/lib/audit"
	"sb/lib/cli"
)

const (
	pollInterval = 100 * time.Millisecond
	// retryInterval is the wait after a read that failed, and readTimeout ends one that hangs.
	retryInterval, readTimeout = time.Second, 10 * time.Second
)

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
		flags := declareLog(fs)
		return flags.reading(func(ctx context.Context, std cli.Streams, log *audit.Reader) error {
			write := writeLines
			if *asJSON {
				write = cli.WriteJSONLines[audit.Row]
			}
			if err := noteArchives(ctx, std, log, since); err != nil {
				return err
			}
			following := *follow && !*noFollow
			first, err := log.FirstSince(ctx, since)
			if err != nil {
				return err
			}
			read := log.After
			if following && flags.InPostgres() {
				read = patiently(std, read)
			}
			err = tail(ctx, read, first, following, func(rows []audit.Row) error { return write(std.Out, rows) })
			if following && ctx.Err() != nil {
				return nil // an interrupt is the way to stop
			}
			return err
		})
	},
}

// A readAfter is [audit.Reader.After].
type readAfter func(ctx context.Context, id int64, limit int) ([]audit.Row, error)

// patiently tries a read until it works, and says when the log goes away and comes back.
func patiently(std cli.Streams, read readAfter) readAfter {
	return func(ctx context.Context, id int64, limit int) ([]audit.Row, error) {
		for failures := 0; ; failures++ {
			attempt, cancel := context.WithTimeout(ctx, readTimeout)
			rows, err := read(attempt, id, limit)
			cancel()
			switch {
			case err == nil && failures > 0:
				std.Notef("the log is back")
				return rows, nil
			case err == nil || ctx.Err() != nil:
				return rows, err
			case failures == 0:
				std.Notef("waiting for the log: %v", err)
			}
			select {
			case <-ctx.Done():
			case <-time.After(retryInterval):
			}
		}
	}
}

func tail(ctx context.Context, read readAfter, first int64, follow bool, show func([]audit.Row) error) error {
	for last := first - 1; ; {
		rows, err := read(ctx, last, pageRows)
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
