// Package demo is a small SaaS company to try sb on: twelve tables with a year
// of made-up rows, on a private Postgres in the user's cache folder, and the
// definitions that go with them. Begin with [Start].
package demo

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"

	"sb/lib/cli/cachedir"
	"sb/lib/operate/postgres"
)

var (
	//go:embed schema.sql
	schemaSQL string
	//go:embed rows.sql
	rowsSQL string
	// readsSQL is what the company's application and analysts ask.
	//
	//go:embed reads.sql
	readsSQL string
)

// SQL creates the tables and their rows, the same ones every time. It must run
// as one transaction.
var SQL = schemaSQL + rowsSQL

const (
	database = "demo"
	reader   = "demo_reader"
)

const grantsSQL = `
REVOKE CREATE ON SCHEMA public FROM PUBLIC;
REVOKE TEMPORARY ON DATABASE ` + database + ` FROM PUBLIC;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO ` + reader + `;
ALTER ROLE ` + reader + ` SET default_transaction_read_only = on;
ALTER ROLE ` + reader + ` CONNECTION LIMIT 90;
ALTER ROLE ` + reader + ` SET temp_file_limit = '1GB';`

// Start makes sure that the demo's server runs and holds this version's rows.
// It returns the connection string of a role that can only read them. The
// server outlives the caller, and any number of processes may share it.
func Start(ctx context.Context) (url string, err error) {
	err = withServer(ctx, func(server *postgres.Server) error {
		if err := startOrRebuild(ctx, server); err != nil {
			return err
		}
		if err := load(ctx, server); err != nil {
			return fmt.Errorf("load the demo: %w", err)
		}
		if err := runTypicalReads(ctx, server); err != nil {
			return fmt.Errorf("run the demo's example queries: %w", err)
		}
		url = server.RoleURL(reader, database)
		return nil
	})
	return url, err
}

// Stop ends the demo's server, if it runs, and deletes its rows, which Start
// makes again. The store and the definitions stay.
func Stop(ctx context.Context) error {
	return withServer(ctx, func(server *postgres.Server) error { return server.Remove(ctx) })
}

// withServer runs do while no other process starts, loads or stops the demo.
func withServer(ctx context.Context, do func(*postgres.Server) error) error {
	dir, err := cachedir.Path(cachedir.Demo)
	if err != nil {
		return err
	}
	return postgres.WithLock(ctx, dir, func() error { return do(postgres.New(filepath.Join(dir, "postgres"))) })
}

// startOrRebuild begins again if a cleaner of caches has taken some of the data.
func startOrRebuild(ctx context.Context, server *postgres.Server) error {
	err := server.Start(ctx)
	if !errors.Is(err, postgres.ErrUnusable) {
		return err
	}
	if err := server.Remove(ctx); err != nil {
		return err
	}
	return server.Start(ctx)
}

// load makes the database anew unless its comment names these rows. The comment
// is committed with them, so a load that was cut short is done again.
func load(ctx context.Context, server *postgres.Server) error {
	version := fmt.Sprintf("sb demo %.8x", sha256.Sum256([]byte(SQL+grantsSQL)))
	loaded, err := server.Query(ctx, "postgres", fmt.Sprintf(
		"SELECT 1 FROM pg_database WHERE datname = '%s' AND shobj_description(oid, 'pg_database') = '%s'", database, version))
	if err != nil || len(loaded) > 0 {
		return err
	}
	if err := server.AddRole(ctx, reader); err != nil {
		return err
	}
	for _, sql := range []string{
		"ALTER ROLE CURRENT_USER SET pg_stat_statements.track = 'none'", // loading is no example query
		"DROP DATABASE IF EXISTS " + database + " WITH (FORCE)",
		"CREATE DATABASE " + database,
	} {
		if err := server.Exec(ctx, "postgres", sql); err != nil {
			return err
		}
	}
	return server.Exec(ctx, database, fmt.Sprintf("%s%s COMMENT ON DATABASE %s IS '%s'", SQL, grantsSQL, database, version))
}

// runTypicalReads fills pg_stat_statements if it is empty, as it is after a load
// or a crash. Where Postgres lacks the extension the demo goes without.
func runTypicalReads(ctx context.Context, server *postgres.Server) error {
	preloaded, err := server.Query(ctx, database, "SELECT 1 FROM pg_settings WHERE name = 'pg_stat_statements.max'")
	if err != nil || len(preloaded) == 0 {
		return err
	}
	observed, err := server.Query(ctx, database, `
		CREATE EXTENSION IF NOT EXISTS pg_stat_statements;
		SELECT 1 FROM pg_stat_statements s JOIN pg_database d ON d.oid = s.dbid
		WHERE d.datname = current_database() AND s.userid = '`+reader+`'::regrole LIMIT 1`)
	if err != nil || len(observed) > 0 {
		return err
	}
	// A role sees the text of its own statements only.
	return server.Exec(ctx, database, "SET pg_stat_statements.track = 'top'; SET ROLE "+reader+";"+readsSQL)
}
