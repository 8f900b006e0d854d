// Command sb-audit searches, follows, sums up, verifies and archives the audit log.
package main

import (
	"context"
	"flag"
	"time"

	"sb/lib/audit"
	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/schemabrain"
	"sb/lib/store"
	"sb/lib/store/sqlite"
)

func main() { cli.Main(command) }

var command = &cli.Command{
	Name:    "sb-audit",
	Summary: "Search, follow, sum up, verify and archive the audit log.",
	Help: `It works while servers write. Only archive and setup change anything. list, tail
and verify also work on a read-only copy and on a store that SchemaBrain wrote.`,
	Examples: []string{
		"sb-audit list --status refused --since 7d",
		"sb-audit tail",
		"sb-audit verify --checkpoint /mnt/vault/sb.checkpoint",
		"sb-audit archive --before 90d",
	},
	Subcommands: []*cli.Command{listCommand, tailCommand, refusalsCommand, suggestCommand, verifyCommand, archiveCommand, setupCommand},
}

// logFlags say where the log is.
type logFlags struct {
	audit.Location
	storePath *string
}

func declareLog(fs *flag.FlagSet) *logFlags {
	f := &logFlags{storePath: cli.StorePath(fs)}
	f.DeclareFlag(fs)
	return f
}

// place names the log in a message.
func (f *logFlags) place() string { return text.Printable(f.Describe(*f.storePath)) }

// archiveFlag declares --archive-dir.
func (f *logFlags) archiveFlag(fs *flag.FlagSet) func() audit.ArchiveDirs {
	named := fs.String("archive-dir", "", "the `folder` of archives (default: the one last given to archive, or else one beside the store)")
	return func() audit.ArchiveDirs {
		if f.InPostgres() {
			return audit.ArchiveDirs{Named: *named}
		}
		return audit.ArchiveDirs{Named: *named, Default: *f.storePath + "-archive"}
	}
}

// reading returns a command that runs on the log, opened read-only.
func (f *logFlags) reading(run func(context.Context, cli.Streams, *audit.Reader) error) cli.Run {
	return func(ctx context.Context, std cli.Streams, _ []string) error {
		if f.InPostgres() {
			log, err := f.OpenReadOnly(ctx, *f.storePath)
			if err != nil {
				return err
			}
			defer log.Close()
			reader, err := log.Reader(ctx)
			if err == nil {
				err = run(ctx, std, reader)
			}
			return log.Explain(err)
		}
		if err := f.RefuseMoved(*f.storePath); err != nil {
			return err
		}
		db, err := sqlite.OpenReadOnly(*f.storePath)
		if err != nil {
			return err
		}
		defer db.Close()
		reader, err := schemabrain.NewReader(db)
		if err == nil {
			err = run(ctx, std, reader)
		}
		return sqlite.Explain(*f.storePath, err)
	}
}

// policyFlags say where the log is, and what adds to the store's policy.
type policyFlags struct {
	*logFlags
	policy store.PolicyOptions
}

func declareLogAndPolicy(fs *flag.FlagSet) *policyFlags {
	f := &policyFlags{logFlags: declareLog(fs)}
	f.policy.DeclareFlags(fs)
	return f
}

// viewing is like [logFlags.reading], for a command that also needs the definitions and the policy.
func (f *policyFlags) viewing(run func(context.Context, cli.Streams, *audit.Reader, *store.View) error) cli.Run {
	return f.reading(func(ctx context.Context, std cli.Streams, log *audit.Reader) error {
		if err := f.policy.CheckFlags(); err != nil {
			return err
		}
		v, err := store.ReadView(ctx, *f.storePath, f.policy)
		if err != nil {
			return err
		}
		return run(ctx, std, log, v)
	})
}

// timeFlag declares a flag that sets t to a moment in the past.
func timeFlag(fs *flag.FlagSet, name string, t *time.Time, usage string) {
	fs.Func(name, usage, func(s string) (err error) {
		*t, err = audit.ParseSince(s, time.Now())
		return err
	})
}

// filterFlags declares the flags that choose rows by their time, their subject and their caller.
func filterFlags(fs *flag.FlagSet) *audit.Filter {
	f := new(audit.Filter)
	timeFlag(fs, "since", &f.Since, "only rows since a `time`: 5m, 7d, 2026-06-13, '2026-06-13 09:00'")
	fs.Func("until", "only rows up to a `time`, which includes the whole of a day", func(s string) (err error) {
		f.Until, err = audit.ParseUntil(s, time.Now())
		return err
	})
	fs.StringVar(&f.Search, "search", "", "only rows with all these `words` in their arguments, tool, error or link, or that touched a table.column")
	fs.StringVar(&f.Caller, "caller", "", "only rows with this `name` in their program, person or role")
	return f
}

// noteArchives says so if the rows since a time may not all be in the log.
func noteArchives(ctx context.Context, std cli.Streams, log *audit.Reader, since time.Time) error {
	archived, err := log.Archived(ctx)
	if archived.Rows == 0 {
		return err
	}
	first, err := log.FirstSince(ctx, since)
	if err == nil && first <= archived.Rows {
		std.Notef("rows 1 to %d are archived, and were not searched", archived.Rows)
	}
	return err
}
