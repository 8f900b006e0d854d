package source

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"

	"sb/lib/serve/envelope"
)

const citusSQL = "BEGIN ISOLATION LEVEL READ COMMITTED, READ ONLY; SELECT FROM pg_catalog.pg_extension WHERE extname = 'citus'" + Mark + "; ROLLBACK"

// hasCitus reports whether the database has that extension. It asks once for each connection.
func hasCitus(ctx context.Context, conn *pgconn.PgConn) (bool, error) {
	const key = "citus"
	if has, known := conn.CustomData()[key].(bool); known {
		return has, nil
	}
	results, err := conn.Exec(ctx, citusSQL).ReadAll()
	if err != nil {
		return false, err
	}
	has := len(results[1].Rows) > 0
	conn.CustomData()[key] = has
	return has, nil
}

// citusSettings keep Citus to exact answers, whatever the server's own are.
var citusSettings = []setting{
	{"citus.propagate_set_commands", "local"},
	{"citus.select_opens_transaction_block", "on"}, // or the workers would get no settings, and could write
	{"citus.count_distinct_error_rate", "0"},
	{"citus.limit_clause_row_fetch_count", "-1"},
	{"citus.subquery_pushdown", "off"},
	{"citus.coordinator_aggregation_strategy", "row-gather"},
	{"citus.explain_all_tasks", "on"},
	{"client_min_messages", "warning"},
	{"citus.worker_min_messages", "warning"},
}

// onWorkers returns statements that make settings hold on Citus's workers too, and with them the
// session's time zone and date order. Citus passes on SET LOCAL, and not set_config.
func onWorkers(conn *pgconn.PgConn, settings []setting) []string {
	session := []setting{{"TimeZone", conn.ParameterStatus("TimeZone")}, {"DateStyle", conn.ParameterStatus("DateStyle")}}
	statements := []string{"SELECT " + setConfig(citusSettings)}
	for _, s := range append(session, settings...) {
		statements = append(statements, "SET LOCAL "+s.name+" = "+s.literal())
	}
	return statements
}

// lostRows is the SQLSTATE with which Citus warns that rows which it gathered are missing on a node. It
// then goes on as if there had been none.
const lostRows = "CIINF"

var errLostRows = &Error{Kind: envelope.SourceUnavailable, SQLState: lostRows, text: "Citus lost rows between its nodes"}

// noteLostRows receives the notices of a connection.
func noteLostRows(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.Code == lostRows {
		conn.CustomData()[lostRows] = true
	}
}

// hasLostRows reports whether Citus has given that warning since this was last asked.
func hasLostRows(conn *pgconn.PgConn) bool {
	_, lost := conn.CustomData()[lostRows]
	delete(conn.CustomData(), lostRows)
	return lost
}
