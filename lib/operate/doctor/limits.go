package doctor

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
)

//go:embed sql/limits.sql
var limitsSQL string

// limitConnections and limitTempFiles take a role that is quoted already.
func (s *Session) limitConnections(role string) string {
	sql := fmt.Sprintf("ALTER ROLE %s CONNECTION LIMIT 20; -- at most 4 for each stdio server, and 10 for each HTTP one", role)
	if s.citus != "" { // the limit holds on each worker too, where one query would open up to 16
		sql += fmt.Sprintf("\nALTER ROLE %s SET citus.max_adaptive_executor_pool_size = 2;", role)
	}
	return sql
}

func limitTempFiles(role string) string {
	return fmt.Sprintf("ALTER ROLE %s SET temp_file_limit = '1GB';", role)
}

// checkLimits warns if nothing keeps the role from taking all the server's connections, or its disk.
func (e *checkup) checkLimits(ctx context.Context, s *Session, name string) error {
	rows, err := s.rows(ctx, limitsSQL)
	if err != nil {
		return err
	}
	var unlimited, fixes []string
	if rows[0][0] != "t" {
		unlimited, fixes = append(unlimited, "connections"), append(fixes, s.limitConnections(ident(s.Login)))
	}
	if rows[0][1] != "t" {
		unlimited, fixes = append(unlimited, "temporary files"), append(fixes, limitTempFiles(ident(s.Login)))
	}
	if unlimited == nil {
		e.pass(name, "the connections and temporary files of %s are limited", s.Login)
		return nil
	}
	fix := "if only sb uses the role, run this as a superuser:\n" + strings.Join(fixes, "\n")
	if s.canWrite { // so an application may use it, which a limit could stop
		fix = "give sb a role of its own; the SQL under source_session_read_only makes one with both limits"
	}
	e.add(name, Warn, fmt.Sprintf("nothing limits the %s of %s", strings.Join(unlimited, " or the "), s.Login), fix)
	return nil
}
