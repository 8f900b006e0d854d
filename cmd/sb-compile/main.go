// Command sb-compile turns calls of query and get_metric into SQL, without a database.
package main

import (
	"context"
	"flag"
	"fmt"

	"sb/lib/cli"
	"sb/lib/policy/identity"
	"sb/lib/query"
	"sb/lib/store"
)

func main() {
	cli.Main(&cli.Command{
		Name:    "sb-compile",
		Summary: "Compile calls of query and get_metric to SQL, without connecting to the database.",
		Help: `Reads the arguments of calls from stdin, as one JSON object or many, and writes
one envelope a line. An object with select is a call of query, and any other one
of get_metric. The exit status is 1 if any is refused or wrong.`,
		Examples: []string{
			"sb-compile < request.json",
			`echo '{"name":"total_revenue","time_grain":"month"}' | sb-compile --sql | psql "$DATABASE_URL"`,
			`echo '{"select":["invoice.status","count(invoice.*)"]}' | sb-compile --sql`,
		},
		Setup: setup,
	})
}

func setup(fs *flag.FlagSet) cli.Run {
	storePath := cli.StorePath(fs)
	sqlOnly := fs.Bool("sql", false, "print only SQL that psql can run, with its values written out")
	var policy store.PolicyOptions
	policy.DeclareFlags(fs)
	var caller identity.Flags
	caller.Declare(fs)
	return func(ctx context.Context, std cli.Streams, _ []string) error {
		if err := policy.CheckFlags(); err != nil {
			return err
		}
		view, err := store.ReadView(ctx, *storePath, policy)
		if err != nil {
			return err
		}
		compiler, err := compilerFor(view, &caller)
		if err != nil {
			return err
		}
		return run(compiler, std, *sqlOnly)
	}
}

func compilerFor(view *store.View, caller *identity.Flags) (*query.Compiler, error) {
	id, role, err := caller.Read(view.Definitions.Policy)
	if err != nil {
		return nil, err
	}
	view = view.ForRole(role)
	compiler, err := (&query.Compiler{Model: view.Model, Guard: view.Guard}).ForTenant(id.Claim)
	if err != nil {
		return nil, fmt.Errorf("%w\ntry: --claim KEY=VALUE", err)
	}
	return compiler, nil
}
