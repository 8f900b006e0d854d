// Command sb-introspect describes a Postgres database as JSON Lines.
package main

import (
	"context"
	"flag"

	"sb/lib/cli"
	"sb/lib/index/introspect"
	"sb/lib/source"
)

func main() {
	cli.Main(&cli.Command{
		Name:    "sb-introspect",
		Summary: "Describe a Postgres database as JSON Lines, without any of its values.",
		Help: `Writes the tables and views with their columns, keys and lineage, a profile of
each column from a small sample, and the reads in pg_stat_statements. It only
reads, and steps around tables that are locked or not granted.`,
		Examples: []string{
			"sb-introspect | sb-tag | sb-embed | sb-store",
			"sb-introspect --schema sales --exclude '*_backup' > catalog.jsonl",
		},
		Setup: setup,
	})
}

func setup(fs *flag.FlagSet) cli.Run {
	var opts introspect.Options
	urlEnv := cli.URLEnvFlag(fs)
	fs.Var((*cli.List)(&opts.Schemas), "schema", "read only the schemas that match this `glob` (may be repeated)")
	fs.Var((*cli.List)(&opts.Exclude), "exclude", "leave out the tables that match this `glob`, as table or schema.table (may be repeated)")
	fs.BoolVar(&opts.NoSample, "no-sample", false, "read no rows; sb-tag then withholds text whose name is not known to be harmless")
	return func(ctx context.Context, std cli.Streams, _ []string) error { return run(ctx, std, *urlEnv, opts) }
}

func run(ctx context.Context, std cli.Streams, urlEnv cli.URLEnv, opts introspect.Options) error {
	conn, err := urlEnv.Read()
	if err != nil {
		return err
	}
	db, err := source.Open(conn)
	if err != nil {
		return err
	}
	defer db.Close()

	bar := cli.NewProgress(std.Err, "sampling")
	opts.Progress, opts.Note = bar.Set, func(note string) { std.Notef("%s", note) }
	c, err := introspect.Run(ctx, db, opts)
	bar.Close()
	if err != nil {
		return err
	}
	return c.Write(std.Out)
}
