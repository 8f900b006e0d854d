package audit

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"sb/lib/source"
)

var (
	//go:embed sql/postgres/schema.sql
	postgresSchemaSQL string
	//go:embed sql/postgres/guards.sql
	guardsSQL string
	//go:embed sql/postgres/survey.sql
	surveySQL string
	//go:embed sql/postgres/roles.sql
	rolesSQL string
)

const ownDatabaseHint = "the log needs a database of its own, and never the source: make one with CREATE DATABASE sb_audit"

// A survey is what a database holds; see survey.sql.
type survey struct {
	database, encoding, schema string
	hasLog                     bool
	otherTable                 string
}

func surveyDatabase(ctx context.Context, q querier) (s survey, err error) {
	err = q.QueryRowContext(ctx, surveySQL).Scan(&s.database, &s.encoding, &s.schema, &s.hasLog, &s.otherTable)
	switch {
	case err != nil || s.hasLog:
		return s, err
	case s.otherTable != "":
		return s, fmt.Errorf("the database %q has no audit log, and has other tables, such as %s\n%s", s.database, s.otherTable, ownDatabaseHint)
	case s.encoding != "UTF8":
		return s, fmt.Errorf("the database %q has the encoding %s, which cannot hold every row\nmake one with CREATE DATABASE sb_audit ENCODING UTF8 TEMPLATE template0", s.database, s.encoding)
	}
	return s, nil
}

// checkInstalled fails unless the database can be reached and has the log.
func (p *postgresLog) checkInstalled(ctx context.Context) error {
	s, err := surveyDatabase(ctx, p.db)
	if err == nil && !s.hasLog {
		return fmt.Errorf("the database %q has no audit log\nmake one with sb-audit setup", s.database)
	}
	return err
}

// Roles names the database roles of a log in Postgres.
type Roles struct {
	// Server may read and append, and Reader only read.
	Server, Reader string
}

// Setup creates the log's tables in an empty Postgres database, unless it has them already.
// It returns the SQL that creates the roles, which it does not run.
func (at Location) Setup(ctx context.Context, roles Roles) (grants string, created bool, err error) {
	p, err := at.postgres()
	if err != nil {
		return "", false, err
	}
	defer func() { err = errors.Join(p.explain(err), p.close()) }()
	tx, err := p.db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return "", false, err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	if _, err := tx.ExecContext(ctx, lockSQL); err != nil {
		return "", false, err
	}
	s, err := surveyDatabase(ctx, tx)
	if err == nil && !s.hasLog {
		_, err = tx.ExecContext(ctx, postgresSchemaSQL+tokensSQL)
	}
	if err != nil {
		return "", false, err
	}
	quote := func(name string) string { return pgx.Identifier{name}.Sanitize() }
	names := strings.NewReplacer("{server}", quote(roles.Server), "{reader}", quote(roles.Reader), "{database}", quote(s.database), "{schema}", quote(s.schema))
	return names.Replace(rolesSQL), !s.hasLog, tx.Commit()
}

// postgresGuards returns what guards.sql gives for a log as it was set up.
func postgresGuards() schema {
	columns := make([]string, numColumns)
	for col, name := range columnNames {
		columns[col] = name + " " + postgresType(col)
	}
	// The numbers are pg_trigger.tgtype, which says when a trigger fires.
	parts := strings.Split(postgresSchemaSQL, "$$")
	return schema{
		"table mcp_audit":             strings.Join(columns, ", "),
		"trigger mcp_audit_no_change": evenSpacing("58 " + parts[1]),
		"trigger mcp_audit_in_order":  evenSpacing("4 " + parts[3]),
	}
}

func evenSpacing(s string) string { return strings.Join(strings.Fields(s), " ") }

// A rowScanner is the rows of database/sql or of pgx.
type rowScanner interface {
	Next() bool
	Scan(dest ...any) error
	Err() error
}

// postgresGuardFaults reads the rows of guards.sql.
func postgresGuardFaults(rows rowScanner) ([]Fault, error) {
	found := schema{}
	for rows.Next() {
		var name, description string
		if err := rows.Scan(&name, &description); err != nil {
			return nil, err
		}
		found[name] = evenSpacing(description)
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	return postgresGuards().compare(found), nil
}

func (p *postgresLog) guardFaults(ctx context.Context) ([]Fault, error) {
	rows, err := p.db.QueryContext(ctx, guardsSQL) //nolint:rowserrcheck // postgresGuardFaults does
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return postgresGuardFaults(rows)
}

// identitySQL gives the same text in a database and on its standbys, by whatever address
// and as whichever role they are reached, and NULL in a database with no log.
const identitySQL = `SELECT string_agg(concat_ws(' ', d.oid, d.datname, c.oid), ' ' ORDER BY c.oid)
	FROM pg_catalog.pg_database d, pg_catalog.pg_class c WHERE d.datname = current_database() AND c.relname = 'mcp_audit_issued'`

// RefuseSource fails if the log is in the database that agents ask about, which sb never writes to.
// A source that cannot be reached passes, since the log can.
func (l *Log) RefuseSource(ctx context.Context, db *source.DB) error {
	if _, ok := l.database.(*postgresLog); !ok {
		return nil
	}
	var identity string
	if err := l.db.QueryRowContext(ctx, identitySQL).Scan(&identity); err != nil {
		return l.Explain(err)
	}
	res, err := db.Read(ctx, source.Query{SQL: identitySQL, Timeout: writeTimeout})
	if err == nil && res.Rows[0][0] != nil && *res.Rows[0][0] == identity {
		return errors.New("--audit-url-env names the source database\n" + ownDatabaseHint)
	}
	return nil
}

// Risks says what is unsafe in how a server reaches a log in Postgres, with a hint on each second line.
func (l *Log) Risks(ctx context.Context) (risks []error, err error) {
	if _, ok := l.database.(*postgresLog); !ok {
		return nil, nil
	}
	var mayChange, syncs bool
	err = l.db.QueryRowContext(ctx, `SELECT has_table_privilege('mcp_audit', 'UPDATE, DELETE, TRUNCATE, TRIGGER')
		OR has_table_privilege('mcp_tokens', 'INSERT, UPDATE, DELETE'), current_setting('fsync')::bool`).Scan(&mayChange, &syncs)
	if err != nil {
		return nil, l.Explain(err)
	}
	if mayChange {
		risks = append(risks, errors.New("the log's role may do more than append\nserve with the role that sb-audit setup prints"))
	}
	if !syncs {
		risks = append(risks, errors.New("the log's Postgres has fsync off, so a power cut can lose rows\nturn it on"))
	}
	return risks, nil
}
