// Command sb-compile turns get_metric requests into SQL, without a database.
package main

import (
	"context"
	"flag"

	"sb/lib/cli"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/query"
	"sb/lib/store"
)

func main() {
	cli.Main(&cli.Command{
		Name:    "sb-compile",
		Summary: "Compile get_metric requests to SQL, without connecting to the database.",
		Help: `Reads the arguments of get_metric from stdin, as one JSON object or many, and
writes one envelope a line. The exit status is 1 if any is refused or wrong.`,
		Examples: []string{
			"sb-compile < request.json",
			`echo '{"name":"total_revenue","time_grain":"month"}' | sb-compile --sql | psql "$DATABASE_URL"`,
		},
		Setup: setup,
	})
}

func setup(fs *flag.FlagSet) cli.Run {
	storePath := cli.StorePath(fs)
	var rules policy.Rules
	sqlOnly := fs.Bool("sql", false, "print only SQL that psql can run, with its values written out")
	var policyPath string
	rules.DeclareFlags(fs, &policyPath)
	return func(ctx context.Context, std cli.Streams, _ []string) error {
		if err := rules.CheckFlags(); err != nil {
			return err
		}
		c, err := load(ctx, *storePath, policyPath, rules)
		if err != nil {
			return err
		}
		return run(c, std, *sqlOnly)
	}
}

func load(ctx context.Context, path, policyPath string, rules policy.Rules) (*query.Compiler, error) {
	snapshot, err := store.Read(ctx, path)
	if err != nil {
		return nil, err
	}
	if policyPath, err = store.FindPolicy(policyPath, path); err != nil {
		return nil, err
	}
	guard, err := snapshot.ReadGuard(policyPath, rules)
	if err != nil {
		return nil, err
	}
	return &query.Compiler{Model: model.New(snapshot.Catalog, snapshot.Definitions), Guard: guard}, nil
}
