// Package pgtest gives tests a real Postgres. A test package calls [Main] from
// its TestMain, and a test calls [New] for an empty database.
package pgtest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"sb/lib/operate/postgres"
)

// noDurability gives up what only matters after a crash.
var noDurability = []string{"fsync=off", "synchronous_commit=off", "full_page_writes=off"}

// shared starts the one server of this test binary.
var shared = sync.OnceValues(func() (*postgres.Server, error) { return start(context.Background(), nil) })

var databases atomic.Int64

// Main runs the tests, removes their servers, and exits.
func Main(m *testing.M) {
	code := m.Run()
	if err := reaper.finish(); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest: remove the servers:", err)
		code = 1
	}
	os.Exit(code)
}

// New returns an empty database, which lasts as long as the test. Parallel tests
// may call it. Their databases are on one server, and so have the same roles.
func New(t testing.TB) *DB {
	t.Helper()
	server, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	return createTemporary(t, server, freeName())
}

// Sibling is like [New], on the same server and with a name that no other test uses there.
func (db *DB) Sibling(t testing.TB, name string) *DB {
	t.Helper()
	return createTemporary(t, db.Server, name)
}

func createTemporary(t testing.TB, server *postgres.Server, name string) *DB {
	t.Helper()
	db := create(t, server, name)
	dropAtEnd(t, db)
	return db
}

func dropAtEnd(t testing.TB, db *DB) {
	t.Cleanup(func() {
		for _, server := range db.servers() {
			if err := server.Exec(context.Background(), "postgres", "DROP DATABASE IF EXISTS "+db.Name+" WITH (FORCE)"); err != nil {
				t.Errorf("drop the test's database: %v", err)
			}
		}
	})
}

// Server is like New, on a server of the test's own that has these settings,
// such as "log_statement=all". The test may stop and restart [DB.Server].
func Server(t testing.TB, settings ...string) *DB {
	t.Helper()
	server, err := start(t.Context(), settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Remove(context.Background()); err != nil {
			t.Error(err)
		}
	})
	return create(t, server, freeName())
}

func start(ctx context.Context, settings []string) (*postgres.Server, error) {
	server, err := newServer(settings)
	if err != nil {
		return nil, err
	}
	return server, server.Start(ctx)
}

func newServer(settings []string) (*postgres.Server, error) {
	dir, err := reaper.newDir()
	return postgres.New(dir, slices.Concat(noDurability, settings)...), err
}

func freeName() string { return fmt.Sprintf("test_%d", databases.Add(1)) }

func create(t testing.TB, server *postgres.Server, name string) *DB {
	t.Helper()
	if err := server.Exec(t.Context(), "postgres", "CREATE DATABASE "+name); err != nil {
		t.Fatalf("create the test's database: %v", err)
	}
	return &DB{Name: name, URL: server.URL(name), Server: server}
}
