package doctor

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/query/sql"
)

var (
	//go:embed sql/grants.sql
	grantsSQL string
	//go:embed sql/owners.sql
	ownersSQL string
)

// Writes is what a login could change, if it were used outside sb.
type Writes struct {
	// Powers holds phrases such as "owns public.orders, public.users".
	Powers []string
	// revokes take back the powers that every role has.
	revokes []string
}

// Writes asks the catalog, and not the session, whose read-only setting is sb's own.
func (s *Session) Writes(ctx context.Context) (Writes, error) {
	rows, err := s.rows(ctx, grantsSQL)
	var w Writes
	var objects []string
	for i, row := range rows {
		what, object, revoke := row[0], catalog.Relation{Schema: row[1], Name: row[2]}, row[3]
		if revoke != "" {
			w.revokes = append(w.revokes, fmt.Sprintf("REVOKE %s %s FROM PUBLIC;", revoke, ident(object.Schema, object.Name)))
		}
		objects = append(objects, object.String())
		if i+1 == len(rows) || rows[i+1][0] != what {
			w.Powers, objects = append(w.Powers, strings.Replace(what, "%s", text.Few(objects, 3), 1)), nil
		}
	}
	return w, err
}

func (e *checkup) checkWrites(ctx context.Context, s *Session, name string) error {
	w, err := s.Writes(ctx)
	if err != nil {
		return err
	}
	if w.Powers == nil {
		e.pass(name, "%s has no grant to write", s.Login)
		return nil
	}
	s.canWrite = true
	owners, err := s.rows(ctx, ownersSQL)
	if err != nil {
		return err
	}
	if e.view != nil {
		indexed := map[string]bool{}
		for _, t := range e.view.Catalog.Tables {
			indexed[t.Schema] = true
		}
		owners = slices.DeleteFunc(owners, func(row []string) bool { return !indexed[row[0]] && row[1] != "" })
	}
	e.add(name, Warn, fmt.Sprintf("%s %s", s.Login, strings.Join(w.Powers, "; ")),
		"use a role that cannot write, even outside sb; as a superuser, run:\n"+
			readOnlyRole(s, owners, w.revokes))
	return nil
}

// readOnlyRole writes the SQL for a role that can read the schemas, now and as
// their owners add tables.
func readOnlyRole(s *Session, owners [][]string, revokes []string) string {
	role := s.freeRole
	lines := []string{
		fmt.Sprintf(`CREATE ROLE %s LOGIN; -- in psql, set its password with \password %[1]s`, role),
		fmt.Sprintf("ALTER ROLE %s SET default_transaction_read_only = on;", role),
		s.limitConnections(role),
		limitTempFiles(role),
		fmt.Sprintf("GRANT CONNECT ON DATABASE %s TO %s;", ident(s.Database), role),
	}
	for i, row := range owners {
		schema, owner := ident(row[0]), ident(row[1])
		if i == 0 || owners[i-1][0] != row[0] {
			lines = append(lines, grantUsage(row[0], role))
		}
		if owner == "" {
			continue
		}
		if i == 0 || owners[i-1][0] != row[0] || owners[i-1][1] == "" {
			lines = append(lines, fmt.Sprintf("GRANT SELECT ON ALL TABLES IN SCHEMA %s TO %s;", schema, role))
		}
		lines = append(lines, fmt.Sprintf("ALTER DEFAULT PRIVILEGES FOR ROLE %s IN SCHEMA %s GRANT SELECT ON TABLES TO %s;", owner, schema, role))
	}
	if revokes != nil {
		lines = append(lines, "-- Every role has these grants. Revoke them once no application relies on them:")
	}
	for _, revoke := range revokes {
		lines = append(lines, "-- "+revoke)
	}
	return strings.Join(lines, "\n")
}

// ident quotes a dotted name, less any empty part, for SQL that a person will
// copy from a terminal. So it spells out what a terminal would not show.
func ident(parts ...string) string {
	var quoted []string
	for _, part := range slices.DeleteFunc(parts, func(part string) bool { return part == "" }) {
		quoted = append(quoted, sql.Ident(part))
	}
	return strings.Join(quoted, ".")
}
