package source

import (
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"sb/lib/serve/envelope"
)

// A setting holds for one transaction. Its name is sb's own word.
type setting struct{ name, value string }

func (s setting) literal() string { return "'" + strings.ReplaceAll(s.value, "'", "''") + "'" }

var isoDates = setting{"DateStyle", "ISO"}

// fixedSettings make values read and print alike under any role and server. The role keeps
// its time zone and its order of day and month, since views and policies may rely on them.
var fixedSettings = []setting{
	isoDates,
	{"IntervalStyle", "iso_8601"},
	{"extra_float_digits", "3"},
	{"bytea_output", "hex"},
	{"standard_conforming_strings", "on"},
	{"jit", "off"},
}

// watchClient ends the query of a client that was killed. Postgres has the setting from
// version 14, and refuses it on some other systems.
const watchClient = `CASE WHEN pg_catalog.current_setting('client_connection_check_interval', true) = '0' AND pg_catalog.version() LIKE '%-linux%'
  THEN pg_catalog.set_config('client_connection_check_interval', '1000', true) END`

// cheapHandover tells the planner about what it takes a parallel worker to hand over a row. Its default
// is ten times that. A value that the operator has chosen stands.
const cheapHandover = `CASE pg_catalog.current_setting('parallel_tuple_cost') WHEN '0.1' THEN pg_catalog.set_config('parallel_tuple_cost', '0.01', true) END`

func (l Limits) settings() []setting {
	if l.onlyVersion {
		return []setting{isoDates}
	}
	settings := append(slices.Clip(fixedSettings), setting{"lock_timeout", strconv.FormatInt(max(l.LockTimeout.Milliseconds(), 1), 10)})
	if l.Timeout > 0 {
		settings = append(settings, setting{"statement_timeout", strconv.FormatInt(min(max(l.Timeout.Milliseconds(), 1), 1<<31-1), 10)})
	}
	if l.Qualified {
		settings = append(settings, setting{"search_path", "pg_catalog"}, setting{"quote_all_identifiers", "off"}, setting{"TimeZone", "UTC"})
	}
	return settings
}

// defaultsHash stands for what ALTER ROLE and ALTER DATABASE have set for the user.
const defaultsHash = `(SELECT pg_catalog.concat(pg_catalog.sum(pg_catalog.hashtextextended(s::text, 0))) FROM pg_catalog.pg_db_role_setting s
  WHERE setrole IN (0, pg_catalog.to_regrole(pg_catalog.quote_ident(session_user))))`

// settingsSQL returns the statement that sets up a transaction. Its first column is [defaultsHash].
func (l Limits) settingsSQL() string {
	sql := "SELECT " + defaultsHash + ", " + setConfig(l.settings())
	if !l.onlyVersion {
		sql += ", " + watchClient
	}
	if l.SuitsWorkers {
		sql += ", " + cheapHandover
	}
	return sql
}

var errDefaultsChanged = &Error{Kind: envelope.SourceUnavailable, text: "the role's settings keep changing"}

// hasOldDefaults reports whether the hash has changed since a connection's first transaction. Postgres
// reads those settings only when a session begins, and row security may depend on them.
func hasOldDefaults(conn *pgconn.PgConn, hash string) bool {
	const key = "defaults"
	first, known := conn.CustomData()[key].(string)
	if !known {
		conn.CustomData()[key] = hash
	}
	return known && first != hash
}

// setConfig returns a select list that makes the settings.
func setConfig(settings []setting) string {
	calls := make([]string, len(settings))
	for i, s := range settings {
		calls[i] = "pg_catalog.set_config('" + s.name + "', " + s.literal() + ", true)"
	}
	return strings.Join(calls, ", ")
}
