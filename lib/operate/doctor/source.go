package doctor

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/source"
)

//go:embed sql/session.sql
var sessionSQL string

// A Session says where a connection leads.
type Session struct {
	// Login is the role that logs in, and Role the one whose grants apply.
	Login, Role       string
	Database, Version string

	db          *source.DB
	statsSchema string // of pg_stat_statements, quoted
	citus       string // its version, if the database has it
	freeRole    string
	canWrite    bool // once that is checked
}

// Connect makes sure that the database can be reached. Its error is for the operator.
func Connect(ctx context.Context, db *source.DB) (*Session, error) {
	s := &Session{db: db}
	rows, err := s.rows(ctx, sessionSQL)
	if err != nil {
		return nil, source.Explain(err)
	}
	r := rows[0]
	s.Login, s.Role, s.Database, s.Version, s.statsSchema, s.freeRole = r[0], r[1], r[2], r[3], r[4], r[5]
	s.citus = r[6]
	return s, nil
}

// rows runs a query on the catalog, and gives NULL as "".
func (s *Session) rows(ctx context.Context, sql string) (rows [][]string, err error) {
	limits := source.Limits{Timeout: time.Minute, LockTimeout: 5 * time.Second, Qualified: true}
	failure := s.db.ReadEach(ctx, limits, []source.Statement{{SQL: sql}}, func(_ int, result [][]*string, fault *source.Error) {
		if fault != nil {
			err = fault
		}
		for _, cells := range result {
			row := make([]string, len(cells))
			for i, cell := range cells {
				row[i] = *cmp.Or(cell, new(string))
			}
			rows = append(rows, row)
		}
	})
	return rows, cmp.Or(failure, err)
}

func (e *checkup) checkSource(ctx context.Context) {
	const name = "source_reachable"
	if e.Connection == "" {
		e.add(name, Warn, "there is no connection string, so the database was not checked", "set DATABASE_URL, or name another variable with --url-env")
		return
	}
	db, err := source.OpenWith(e.Connection, source.Options{Expected: e.ExpectedDatabase})
	if err != nil {
		e.fault(name, Fail, err, "")
		return
	}
	s, err := Connect(ctx, db)
	if err != nil {
		db.Close()
		e.fault(name, Fail, err, "check that the server is up, and the host, database, role and password in the connection string")
		return
	}
	e.db = db
	version := s.Version
	if s.citus != "" {
		version += " with Citus " + s.citus
	}
	e.pass(name, "the database %s on Postgres %s, as %s", s.Database, version, s.Login)
	run := func(name string, check func(context.Context, *Session, string) error) {
		if err := check(ctx, s, name); err != nil {
			e.add(name, Warn, "could not be checked: "+firstLine(err), "make sure that the role may read pg_catalog, and try again")
		}
	}
	run("source_session_read_only", e.checkWrites)
	run("source_limits", e.checkLimits)
	if e.view != nil {
		run("source_database", e.checkDatabase)
		run("source_select", e.checkSelect)
		run("source_types", e.checkTypes)
		run("source_row_security", e.checkRowSecurity)
	}
	run("source_pg_stat_statements", e.checkStatements)
}

func (e *checkup) checkDatabase(ctx context.Context, s *Session, name string) error {
	found, err := s.db.Identify(ctx)
	if err != nil {
		return err
	}
	if wrong := s.db.CheckIdentity(e.view.Catalog, found); wrong != nil {
		e.wrongDatabase = true
		e.fault(name, Fail, errors.New(wrong.Cause), "")
	} else {
		e.pass(name, "calls are answered from %s, and from no other", found)
	}
	return nil
}

// checkSelect has Postgres itself decide, which also covers what views read.
// The queries touch no row.
func (e *checkup) checkSelect(ctx context.Context, s *Session, name string) error {
	used := e.view.Model.Users()
	var tables []*catalog.Table
	var probes []source.Statement
	for _, t := range e.view.Catalog.Tables {
		if len(e.view.Model.EntitiesOf(t)) == 0 {
			continue
		}
		var columns []string
		for _, c := range t.Columns {
			if used[c] != nil {
				columns = append(columns, catalog.Quote(c.Name))
			}
		}
		tables = append(tables, t)
		probes = append(probes, source.Statement{SQL: "SELECT " + strings.Join(columns, ", ") + " FROM " + t.SQL() + " WHERE false"})
	}
	var denied, grants []string
	limits := source.Limits{Timeout: 5 * time.Second, LockTimeout: 10 * time.Millisecond}
	err := s.db.ReadEach(ctx, limits, probes, func(i int, _ [][]*string, err *source.Error) {
		t := tables[i]
		if err != nil && err.SQLState == insufficientPrivilege {
			denied = append(denied, t.String())
			if usage := grantUsage(t.Schema, ident(s.Role)); !slices.Contains(grants, usage) {
				grants = append(grants, usage)
			}
			grants = append(grants, fmt.Sprintf("GRANT SELECT ON %s TO %s;", ident(t.Schema, t.Name), ident(s.Role)))
		}
	})
	if err == nil && denied == nil {
		e.pass(name, "%s may read all that the definitions name", s.Role)
	} else if err == nil {
		e.add(name, Fail, fmt.Sprintf("%s may not read what definitions need of %s", s.Role, text.Few(denied, 5)),
			"run this as their owner; a view may also need grants on what it reads\n"+strings.Join(grants, "\n"))
	}
	return err
}

const insufficientPrivilege = "42501"

func (e *checkup) checkStatements(ctx context.Context, s *Session, name string) error {
	const cost = ", so agents get no example queries"
	const preload = "add pg_stat_statements to shared_preload_libraries and restart Postgres"
	if s.statsSchema == "" {
		e.add(name, Warn, "the extension is not installed"+cost, preload+", then run:\nCREATE EXTENSION pg_stat_statements;")
		return nil
	}
	rows, err := s.rows(ctx, "SELECT count(*) FROM "+s.statsSchema+".pg_stat_statements WHERE queryid IS NULL AND dbid = "+
		"(SELECT oid FROM pg_database WHERE datname = current_database())")
	fault, _ := errors.AsType[*source.Error](err)
	switch {
	case fault != nil && fault.SQLState == "55000":
		e.add(name, Warn, "the extension is not loaded"+cost, preload)
	case fault != nil && fault.SQLState == insufficientPrivilege:
		e.add(name, Warn, s.Role+" may not read it"+cost, fmt.Sprintf("run this as a superuser:\nGRANT USAGE ON SCHEMA %s TO %s;\nGRANT SELECT ON %[1]s.pg_stat_statements TO %[2]s;",
			s.statsSchema, ident(s.Role)))
	case err != nil:
		return err
	case rows[0][0] != "0":
		e.add(name, Warn, "the queries of other roles are hidden from "+s.Role+", and cannot serve as examples",
			"to show them, which includes any values in their text:\nGRANT pg_read_all_stats TO "+ident(s.Role)+";")
	default:
		e.pass(name, "observed queries can be read")
	}
	return nil
}
