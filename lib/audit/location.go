package audit

import (
	"context"
	"database/sql"
	"errors"
	"flag"

	"sb/lib/cli"
	"sb/lib/store/sqlite"
)

// A Location says where a log is. The zero Location is the store's own file.
type Location struct {
	// URLEnv, if set, holds the connection string of a Postgres database that has the log instead.
	URLEnv cli.URLEnv
}

// DeclareFlag declares --audit-url-env, which sets the location.
func (at *Location) DeclareFlag(fs *flag.FlagSet) {
	fs.Func("audit-url-env", "the `variable` that holds the connection string of a Postgres database with the log and the tokens", func(name string) error {
		at.URLEnv = cli.URLEnv(name)
		if name == "" { // as from an unset variable in a script, which must not choose another log
			return errors.New("name a variable")
		}
		return nil
	})
}

// InPostgres reports whether the log is outside the store.
func (at Location) InPostgres() bool { return at.URLEnv != "" }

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
