package audit

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"os"

	"sb/lib/cli"
	"sb/lib/store/sqlite"
)

// A Location says where a log is. The zero Location is the store's own file.
type Location struct {
	// URLEnv, if set, holds the connection string of a Postgres database that has the log instead.
	URLEnv cli.URLEnv
	// isChosen is set if the flag was given, so that the store's own log is no mere default.
	isChosen bool
}

// noVariable is the value of --audit-url-env that chooses the store's own log.
const noVariable = "none"

// InStore is the store's own file, even if the log has moved from there.
var InStore = Location{isChosen: true}

// DeclareFlag declares --audit-url-env, which sets the location.
func (at *Location) DeclareFlag(fs *flag.FlagSet) {
	fs.Func("audit-url-env", "the `variable` that holds the connection string of a Postgres database with the log and the tokens; none for the store", func(name string) error {
		*at = Location{cli.URLEnv(name), true}
		switch name {
		case "": // as from an unset variable in a script, which must not choose another log
			return errors.New("name a variable")
		case noVariable:
			*at = InStore
		}
		return nil
	})
}

// InPostgres reports whether the log is outside the store.
func (at Location) InPostgres() bool { return at.URLEnv != "" }

// Describe names the place for the operator, once the log has been opened.
func (at Location) Describe(storePath string) string {
	if !at.InPostgres() {
		return "the store " + storePath
	}
	p, err := at.postgres()
	if err != nil {
		return "the Postgres database that " + string(at.URLEnv) + " names"
	}
	defer p.db.Close()
	return fmt.Sprintf("the Postgres database %s on %s", cmp.Or(p.config.Database, p.config.User), p.config.Host)
}

// movedPath is that of the file which says, by being there, that a store's servers log to Postgres.
func movedPath(storePath string) string { return storePath + "-log-moved" }

// MarkMoved leaves a file beside the store, if there is one and the log is in Postgres.
// See [Location.RefuseMoved].
func (at Location) MarkMoved(storePath string) error {
	if !at.InPostgres() || !exists(storePath) || exists(movedPath(storePath)) {
		return nil
	}
	note := "The audit log and the tokens are in " + at.Describe(storePath) + ".\nDelete this file if servers log to the store again.\n"
	if err := os.WriteFile(movedPath(storePath), []byte(note), 0o600); err != nil {
		return fmt.Errorf("cannot note beside the store that its log is in Postgres: %w", err)
	}
	return nil
}

// RefuseMoved fails if the store's log would be taken by default, though the servers have left it.
// A token that is revoked there would go on working, and the calls would go unverified.
func (at Location) RefuseMoved(storePath string) error {
	if at.InPostgres() || at.isChosen || !exists(movedPath(storePath)) {
		return nil
	}
	return fmt.Errorf("the log and the tokens have moved to Postgres, as %s says\n"+
		"name its variable with --audit-url-env or SB_AUDIT_URL_ENV; for the store's own log, give --audit-url-env %s", movedPath(storePath), noVariable)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Open opens the log for writing. The store's path counts only if the log is there.
func (at Location) Open(ctx context.Context, storePath string) (*Log, error) {
	return at.open(ctx, storePath, sqlite.Open)
}

// OpenReadOnly is like [Location.Open], but changes nothing and needs no right to.
func (at Location) OpenReadOnly(ctx context.Context, storePath string) (*Log, error) {
	return at.open(ctx, storePath, sqlite.OpenReadOnly)
}

func (at Location) open(ctx context.Context, storePath string, openStore func(string) (*sql.DB, error)) (*Log, error) {
	if at.InPostgres() {
		return at.openPostgres(ctx)
	}
	if err := at.RefuseMoved(storePath); err != nil {
		return nil, err
	}
	db, err := openStore(storePath)
	if err != nil {
		return nil, err
	}
	l := NewLog(db, storePath)
	if _, err := l.Reader(ctx); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (at Location) openPostgres(ctx context.Context) (*Log, error) {
	p, err := at.postgres()
	if err != nil {
		return nil, err
	}
	if err := p.checkInstalled(ctx); err != nil {
		return nil, errors.Join(p.explain(err), p.close())
	}
	return &Log{db: p.db, database: p}, nil
}

func (at Location) postgres() (*postgresLog, error) {
	connection, err := at.URLEnv.ReadFor("--audit-url-env")
	if err != nil {
		return nil, err
	}
	return newPostgresLog(connection)
}
