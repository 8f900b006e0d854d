package pgtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"sb/lib/operate/postgres"
	"sb/lib/test/sbtest"
)

// citusVariable names the folder of a Postgres that has the citus extension.
const citusVariable = "SB_CITUS_BIN"

const citusWorkers = 2

var (
	citusSettings = []string{
		"shared_preload_libraries=citus", "citus.node_conninfo=sslmode=disable", "citus.shard_count=4", "jit=off",
	}
	// oddSettings are the workers', so that a test fails if sb's own do not reach them.
	oddSettings = []string{"timezone=Asia/Kathmandu", "datestyle=SQL, DMY"}
)

// joining is held while a database adds its nodes. Each then writes the roles, which all databases share.
var joining sync.Mutex

// cluster starts the coordinator of this test binary, and then its workers.
var cluster = sync.OnceValues(func() ([]*postgres.Server, error) {
	nodes := make([]*postgres.Server, 1+citusWorkers)
	for i := range nodes {
		settings := citusSettings
		if i > 0 {
			settings = slices.Concat(settings, oddSettings)
		}
		var err error
		if nodes[i], err = startNode(context.Background(), settings); err != nil {
			return nil, err
		}
	}
	return nodes, nil
})

func startNode(ctx context.Context, settings []string) (*postgres.Server, error) {
	node, err := newServer(settings)
	if err != nil {
		return nil, err
	}
	node.Bin = os.Getenv(citusVariable)
	if err := node.Start(ctx); err != nil {
		return nil, err
	}
	host, _ := node.Address()
	return node, node.Restart(ctx, "citus.local_hostname="+host)
}

// Citus is like [New], on a Citus coordinator with two workers. The test is skipped, in CI too,
// unless SB_CITUS_BIN names the folder of a Postgres that has the extension.
func Citus(t testing.TB) *DB {
	t.Helper()
	sbtest.SkipUnlessAsked(t, os.Getenv(citusVariable) != "", "set "+citusVariable+" to the folder of a Postgres with Citus")
	nodes, err := cluster()
	if err != nil {
		t.Fatal(err)
	}
	joining.Lock()
	defer joining.Unlock()
	db := create(t, nodes[0], freeName())
	db.Workers = nodes[1:]
	dropAtEnd(t, db)
	db.Exec(t, "CREATE EXTENSION citus")
	host, port := db.Server.Address()
	db.Exec(t, fmt.Sprintf("SELECT citus_set_coordinator_host('%s', %s)", host, port))
	for _, worker := range db.Workers {
		sbtest.Check(t, errors.Join(worker.Exec(t.Context(), "postgres", "CREATE DATABASE "+db.Name), worker.Exec(t.Context(), db.Name, "CREATE EXTENSION citus")))
		host, port := worker.Address()
		db.Exec(t, fmt.Sprintf("SELECT citus_add_node('%s', %s)", host, port))
	}
	return db
}

// Distribute gives Citus each table in public. Those that are named become reference tables. Any other
// is sharded by the first column of its primary key, or else by its first column. It drops
// the foreign keys that Citus cannot then enforce.
func (db *DB) Distribute(t testing.TB, references ...string) {
	t.Helper()
	keys := db.Rows(t, `SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
		format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
		FROM pg_constraint WHERE contype = 'f' AND connamespace = 'public'::regnamespace AND conparentid = 0`)
	for _, key := range keys {
		db.Exec(t, key[0])
	}
	for _, table := range db.Rows(t, `SELECT relname, attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
		AND attnum = coalesce((SELECT conkey[1] FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p'), 1)
		WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition ORDER BY c.oid`) {
		if slices.Contains(references, table[0]) {
			db.Exec(t, fmt.Sprintf("SELECT create_reference_table('%s')", table[0]))
		} else {
			db.Exec(t, fmt.Sprintf("SELECT create_distributed_table('%s', '%s')", table[0], table[1]))
		}
		db.Exec(t, fmt.Sprintf("SELECT truncate_local_data_after_distributing_table('%s')", table[0]))
		db.Exec(t, "ANALYZE "+table[0])
	}
	for _, key := range keys {
		err := db.Server.Exec(t.Context(), db.Name, key[1])
		if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != "0A000" {
			sbtest.Check(t, err)
		}
	}
}
