package pgtest

import (
	"compress/gzip"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"sb/lib/operate/postgres"
	"sb/lib/test/sbtest"
)

// A DB is a test's database. Its methods act as the superuser, each in a new
// session, and fail the test on any error.
type DB struct {
	Name string
	// URL is the superuser's connection string.
	URL    string
	Server *postgres.Server
	// Workers are the other nodes, if Server is a Citus coordinator.
	Workers []*postgres.Server
}

func (db *DB) servers() []*postgres.Server {
	return append([]*postgres.Server{db.Server}, db.Workers...)
}

// Exec runs one or more statements, as one transaction.
func (db *DB) Exec(t testing.TB, sql string) {
	t.Helper()
	db.Rows(t, sql)
}

// Rows is like Exec, and returns the last statement's rows in text form, with
// NULL as "NULL".
func (db *DB) Rows(t testing.TB, sql string) [][]string {
	t.Helper()
	// The test's own context has ended by the time that its cleanups run.
	result, err := db.Server.Query(context.Background(), db.Name, sql)
	if err != nil {
		t.Fatalf("%v\nin: %.2000s", err, sql)
	}
	var rows [][]string
	for _, values := range result {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = string(value)
			if value == nil {
				row[i] = "NULL"
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// Role makes sure that a login role exists, grants it nothing, and returns its
// connection string for this database.
func (db *DB) Role(t testing.TB, name string) (url string) {
	t.Helper()
	for _, server := range db.servers() {
		sbtest.Check(t, server.AddRole(t.Context(), name))
	}
	return db.Server.RoleURL(name, db.Name)
}

// Load runs a SQL file through psql, unzipping it if its name ends in ".gz".
func (db *DB) Load(t testing.TB, path string) {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var script io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if script, err = gzip.NewReader(file); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
	}
	db.psql(t, script)
}

// Psql runs a script through psql and returns the rows that it prints: one on
// each line, with "|" between values and no headings.
func (db *DB) Psql(t testing.TB, sql string) string {
	t.Helper()
	return db.psql(t, strings.NewReader(sql))
}

func (db *DB) psql(t testing.TB, script io.Reader) string {
	t.Helper()
	psql, err := postgres.Client(t.Context(), "psql")
	sbtest.Need(t, "psql", err)
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), psql, "--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1", "--dbname", db.URL)
	cmd.Stdin, cmd.Stderr = script, &stderr
	cmd.Env = append(cmd.Environ(), "PGCLIENTENCODING=UTF8")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("psql: %v\n%s", err, &stderr)
	}
	return string(out)
}
