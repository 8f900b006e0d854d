package setup

import (
	"context"
	"errors"

	"sb/lib/cli/cachedir"
	"sb/lib/operate/demo"
	"sb/lib/operate/doctor"
	"sb/lib/source"
)

// connect settles which database is meant, and opens it.
func (r *run) connect(ctx context.Context) (err error) {
	use := r.Connection != ""
	if use && !r.Demo && !r.SourceNamed && r.terminal != nil {
		if use, err = r.terminal.confirm(ctx, "Use the database in DATABASE_URL?", false); err != nil {
			return err
		}
	}
	switch {
	case r.Demo:
		return r.openDemo(ctx)
	case use:
		return r.open(ctx)
	case r.terminal == nil || r.SourceNamed:
		return errors.New("DATABASE_URL is not set\ntry: export DATABASE_URL=postgres://user@host/database\nor, to see sb at work on made-up data: sb-init --demo")
	}
	return r.askSource(ctx)
}

// askSource asks again after a string that does not work.
func (r *run) askSource(ctx context.Context) (err error) {
	r.say("sb lets an AI agent answer questions from Postgres. It only reads.")
	r.say("Paste a connection string, which is not shown, or press Enter for a demo.")
	for {
		if r.Connection, err = r.terminal.read(ctx, "Connection: ", true); err != nil {
			return err
		}
		r.say("")
		r.Demo = r.Connection == ""
		if r.Demo {
			return r.openDemo(ctx)
		}
		err = r.open(ctx)
		if err == nil || ctx.Err() != nil {
			return err
		}
		r.std.Notef("%v", err)
	}
}

func (r *run) openDemo(ctx context.Context) (err error) {
	if !r.StoreNamed {
		if r.StorePath, err = cachedir.DemoStore(); err != nil {
			return err
		}
	}
	r.step("Demo", "starting a private Postgres with a made-up SaaS company")
	if r.Connection, err = demo.Start(ctx); err != nil {
		return err
	}
	return r.open(ctx)
}

func (r *run) open(ctx context.Context) error {
	db, err := source.Open(r.Connection)
	if err != nil {
		return err
	}
	session, err := doctor.Connect(ctx, db)
	if err != nil {
		db.Close()
		return err
	}
	r.db = db
	r.step("Source", "database %s, as %s, on Postgres %s", session.Database, session.Login, session.Version)
	if writes, err := session.Writes(ctx); err == nil && writes.Powers != nil {
		r.step("", "this role can write; sb-doctor gives the SQL for one that cannot")
	}
	return nil
}
