package main

import (
	"context"
	"errors"
	"flag"
	"io"

	"sb/lib/audit"
	"sb/lib/cli"
)

var setupCommand = &cli.Command{
	Name:    "setup",
	Summary: "Create the log in an empty Postgres database, for many servers to share.",
	Help: `Run it as the role that will own the log. It prints the SQL for two more roles:
one that can only read and append, for servers, and one that can only read.`,
	Examples: []string{`sb-audit setup --audit-url-env AUDIT_OWNER_URL | psql "$AUDIT_OWNER_URL"`},
	Setup: func(fs *flag.FlagSet) cli.Run {
		at := declareLog(fs)
		var roles audit.Roles
		fs.StringVar(&roles.Server, "server-role", "sb_server", "the `name` of the role that appends")
		fs.StringVar(&roles.Reader, "reader-role", "sb_auditor", "the `name` of the role that only reads")
		return func(ctx context.Context, std cli.Streams, _ []string) error {
			if !at.InPostgres() {
				return errors.New("name the database with --audit-url-env; a store's own log needs no setting up")
			}
			if roles.Server == "" || roles.Reader == "" || roles.Server == roles.Reader {
				return errors.New("--server-role and --reader-role need a name each, and not the same one")
			}
			grants, created, err := at.Setup(ctx, roles)
			if err != nil {
				return err
			}
			if created {
				std.Notef("created the log's tables in %s", at.place())
			} else {
				std.Notef("%s has a log already, which is left as it is", at.place())
			}
			if err := at.MarkMoved(*at.storePath); err != nil {
				std.Notef("%v", err)
			}
			_, err = io.WriteString(std.Out, grants)
			return err
		}
	},
}
