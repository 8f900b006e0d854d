package source

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// prepareAfter is how many transactions a connection runs before it prepares anything, which takes
// a round trip for each statement.
const prepareAfter = 10

// genericPlans comes after a caller's SQL, which is always planned for its own parameters.
const genericPlans = "SET LOCAL plan_cache_mode = force_generic_plan"

// catalogStatements are those that guard a query. Their text never changes.
var catalogStatements = []string{
	identitySQL, nameOnlySQL, versionSQL, genericPlans, indexesSQL, collationsSQL, ofTablesSQL, ofViewsSQL, ofViewsAndFunctionsSQL, rowSecuritySQL,
}

// A session is what is known of one connection. A busy one prepares the statements that go around
// each query, since Postgres takes longer to plan those than to answer a small query.
type session struct {
	transactions int
	// direct is whether the server's process is the one that greeted us. A pooler greets for itself,
	// and would hand our statements to its other clients.
	direct   bool
	prepared map[string]*pgconn.StatementDescription // by SQL
}

func sessionOf(pg *pgconn.PgConn) *session {
	s, ok := pg.CustomData()["session"].(*session)
	if !ok {
		s = &session{prepared: map[string]*pgconn.StatementDescription{}}
		pg.CustomData()["session"] = s
	}
	return s
}

// prepare readies the connection for a transaction of one step. If it fails, the statements are sent
// whole, and the transaction tells of any fault of the connection.
//
// BEGIN and ROLLBACK are never prepared: a function that a view calls can replace a prepared statement.
func (s *session) prepare(ctx context.Context, conn *pgx.Conn, settings string, step []Statement) {
	s.transactions++
	if s.transactions == prepareAfter {
		reply := conn.PgConn().ExecParams(ctx, marked("SELECT pg_catalog.pg_backend_pid()"), nil, nil, nil, nil).Read()
		s.direct = len(reply.Rows) == 1 && string(reply.Rows[0][0]) == strconv.Itoa(int(conn.PgConn().PID()))
	}
	add := func(sql string) {
		if s.direct && s.prepared[sql] == nil {
			description, err := conn.Prepare(ctx, marked(sql), marked(sql)) // which names it by a hash of its text
			s.prepared[sql], s.direct = description, err == nil
		}
	}
	add(settings)
	for _, statement := range step {
		if slices.Contains(catalogStatements, statement.SQL) {
			add(statement.SQL)
		}
	}
}

func (s *session) send(p *pgconn.Pipeline, statement Statement) {
	params := make([][]byte, len(statement.Params))
	for i, param := range statement.Params {
		params[i] = []byte(param)
	}
	if description := s.prepared[statement.SQL]; description != nil {
		p.SendQueryStatement(description, params, nil, nil)
	} else {
		p.SendQueryParams(marked(statement.SQL), params, nil, nil, nil)
	}
}

func marked(sql string) string { return strings.TrimRight(sql, "; \t\r\n") + Mark }

// lostStatement reports whether the server's prepared statements are not those that it was sent,
// as behind a pooler that passes for a server.
func (e *Error) lostStatement() bool { return e.SQLState == "26000" || e.SQLState == "42P05" }
