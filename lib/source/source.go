// Package source is sb's only way into the user's database. Every statement
// runs in a read-only transaction that leaves nothing on a session that is shared,
// so it works on a standby and through a transaction pooler. Begin with [Open]
// and [DB.Read].
package source

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"sb/lib/catalog"
)

// A DB is a pool of connections to one database. It is safe for concurrent use.
type DB struct {
	pool          *pgxpool.Pool
	expected      catalog.DatabaseID
	hidesSystemID atomic.Bool
	// losesStatements is set once a prepared statement has gone missing. None is used from then on.
	losesStatements atomic.Bool
}

// Open parses a connection string, a URL or keywords, and connects only when
// first read from. Its errors quote nothing from the string.
func Open(conn string) (*DB, error) {
	config, err := ParseConnection(conn)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, err
	}
	return &DB{pool: pool}, nil
}

// Close closes the connections. It waits for cancellations to reach the
// server, but not for a server that hangs.
func (db *DB) Close() {
	closed := make(chan struct{})
	go func() {
		db.pool.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(time.Second):
	}
}

// Mark ends every statement, so that sb's own can be told apart in
// pg_stat_statements. Postgres 18 would drop a comment that came first.
const Mark = "\n/* sb */"

var arrayEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Array spells a list as the value of one array parameter.
func Array(elements []string) string {
	quoted := make([]string, len(elements))
	for i, e := range elements {
		quoted[i] = `"` + arrayEscapes.Replace(e) + `"`
	}
	return "{" + strings.Join(quoted, ",") + "}"
}
