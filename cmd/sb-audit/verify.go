package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime/debug"
	"slices"

	"sb/lib/audit"
	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/schemabrain"
)

var verifyCommand = &cli.Command{
	Name:    "verify",
	Summary: "Check that no row was changed or removed.",
	Help: `It exits 0 if the log is intact, 1 if it is not, and 2 if it could not tell.
Whoever can write the log can also rebuild its chain: only a checkpoint that
is kept out of their reach exposes that.`,
	Examples: []string{
		"sb-audit verify",
		"sb-audit verify --since 24h",
		"sb-audit verify --checkpoint /mnt/vault/sb.checkpoint",
	},
	Setup: func(fs *flag.FlagSet) cli.Run {
		var opts audit.VerifyOptions
		fs.BoolVar(&opts.Full, "full", false, "report every row at fault, not just the first")
		fs.StringVar(&opts.Since, "since", "", "check only the rows after a `point`: 8 or more digits of a chain hash, 24h, 2026-06-13T09:00:00Z")
		var checkpoint string
		fs.Func("checkpoint", "check that the log extends the head saved in this `file`, then save the new head there", func(s string) error {
			checkpoint = s
			if s == "" { // as from an unset variable in a crontab
				return errors.New("name a file")
			}
			return nil
		})
		fs.Func("extends", "check that the log still has this `head`, written as ROW:HASH", func(s string) error {
			head, err := audit.ParseHead(s)
			opts.Checkpoint = &head
			return err
		})
		fs.BoolVar(&opts.SkipArchives, "skip-archives", false, "check only the rows that have not been archived")
		flags := declareLog(fs)
		dirs := flags.archiveFlag(fs)
		return flags.reading(func(ctx context.Context, std cli.Streams, log *audit.Reader) error {
			opts.Archives = dirs()
			return verify(ctx, std, log, opts, checkpoint, flags.place())
		})
	},
}

func verify(ctx context.Context, std cli.Streams, log *audit.Reader, opts audit.VerifyOptions, checkpoint, place string) (err error) {
	if checkpoint != "" {
		if opts.Checkpoint != nil {
			return errors.New("give --checkpoint or --extends, and not both")
		}
		if opts.Since != "" {
			return errors.New("a checkpoint covers the whole log, so --checkpoint cannot go with --since")
		}
		if opts.Checkpoint, err = audit.ReadCheckpoint(checkpoint); err != nil {
			return err
		}
	}
	debug.SetGCPercent(800) // each row is garbage at once, so the heap stays small
	res, err := schemabrain.Verify(ctx, log, opts)
	if err != nil {
		return err
	}
	if !res.Intact() {
		if err := writeFaults(std.Out, res, opts.Full); err != nil {
			return err
		}
		std.Notef("checked the log in %s", place)
		return cli.ErrFound
	}
	if err := writeIntact(std.Out, res, place); err != nil || checkpoint == "" {
		return err
	}
	if err := audit.WriteCheckpoint(checkpoint, res.Head); err != nil {
		return err
	}
	if opts.Checkpoint == nil {
		// On stderr, so that cron mails it: the old one may have been removed.
		std.Notef("created the checkpoint %s", checkpoint)
		return nil
	}
	_, err = fmt.Fprintf(std.Out, "checkpoint: held at row %d, now at row %d\n", opts.Checkpoint.Rows, res.Head.Rows)
	return err
}

func writeIntact(out io.Writer, res *audit.Result, place string) error {
	rows := text.Count(res.Head.Rows, "row")
	if res.Checked < res.Head.Rows {
		rows = fmt.Sprintf("the last %d of %s", res.Checked, rows)
	}
	if res.Checked > 0 {
		rows += ", " + audit.ToSeconds(res.From) + " to " + audit.ToSeconds(res.To)
	}
	if res.Archived.Rows > 0 {
		rows += fmt.Sprintf("; rows 1 to %d are archived (%s read)", res.Archived.Rows, text.Count(res.Archives, "file"))
	}
	_, err := fmt.Fprintf(out, "intact: %s; in %s\nhead: %s\n", text.Printable(rows), place, res.Head.Hash)
	return err
}

func writeFaults(out io.Writer, res *audit.Result, full bool) error {
	w := bufio.NewWriter(out)
	for _, fault := range res.Faults {
		fmt.Fprintln(w, text.Printable(fault.Message))
	}
	if slices.ContainsFunc(res.Faults, func(f audit.Fault) bool { return f.Kind == audit.BadArchive }) {
		fmt.Fprintln(w, "if the archives were moved, give --archive-dir, or leave them out with --skip-archives")
	}
	switch unlisted := res.Found - int64(len(res.Faults)); {
	case res.Summary != "":
		fmt.Fprintln(w, res.Summary)
	case !full:
		fmt.Fprintln(w, "failed: --full lists every fault")
	case unlisted > 0:
		fmt.Fprintf(w, "failed: %d faults, %d of them not listed\n", res.Found, unlisted)
	default:
		fmt.Fprintln(w, "failed:", text.Count(res.Found, "fault"))
	}
	return w.Flush()
}
