// Package source is sb's only way into the user's database. Every statement
// runs in a read-only transaction that leaves nothing on a session that is shared,
// so it works on a standby and through a transaction pooler. Begin with [Open]
// and [DB.Read].
package source

import (
	"cmp"
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"sb/lib/catalog"
)

// DefaultConnections is the most that one program opens, unless it is told otherwise.
const DefaultConnections = 4

// A DB is a pool of connections to one database. It is safe for concurrent use.
type DB struct {
	pool          *pgxpool.Pool
	queue         *queue
	lull          *time.Timer // runs closeSpares
	expected      catalog.DatabaseID
	hidesSystemID atomic.Bool
	// losesStatements is set once a prepared statement has gone missing. None is used from then on.
	losesStatements atomic.Bool
}

// Options say how to use a database.
type Options struct {
	// Expected, unless it is zero, is the only one from which [DB.Read] takes its answers, in place
	// of the one that was indexed.
	Expected catalog.DatabaseID
	// Connections is the most that are open at once, or 0 for [DefaultConnections].
	Connections int
}

// Open parses a connection string, a URL or keywords, and connects only when
// first read from. Its errors quote nothing from the string.
func Open(conn string) (*DB, error) { return OpenWith(conn, Options{}) }

// OpenWith is like [Open], with options.
func OpenWith(conn string, opts Options) (*DB, error) {
	config, err := ParseConnection(conn)
	if err != nil {
		return nil, err
	}
	connections := cmp.Or(opts.Connections, DefaultConnections)
	config.MaxConns, config.MaxConnIdleTime, config.HealthCheckPeriod = int32(connections), maxIdle, maxIdle/4
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, err
	}
	db := &DB{pool: pool, queue: newQueue(connections), expected: opts.Expected}
	db.lull = time.AfterFunc(maxSpareIdle, db.closeSpares)
	return db, nil
}

// How long the last connection is kept unused, and how long after a burst the others are.
const (
	maxIdle      = 20 * time.Second
	maxSpareIdle = time.Second
)

// closeSpares closes all idle connections but one.
func (db *DB) closeSpares() {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if db.pool.Stat().IdleConns() <= 1 {
		return
	}
	for i, conn := range db.pool.AcquireAllIdle(ctx) {
		if i > 0 {
			_ = conn.Conn().Close(ctx) // it leaves the pool either way
		}
		conn.Release()
	}
}

// Close closes the connections. It waits for cancellations to reach the
// server, but not for a server that hangs.
func (db *DB) Close() {
	db.lull.Stop()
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
