//go:build linux

package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"sb/lib/audit"
	"sb/lib/cli"
	"sb/lib/model/defs"
	"sb/lib/operate/postgres"
)

// A rig is a scratch folder and a Postgres. It listens on loopback, since
// SchemaBrain drops a socket's path from a URL.
type rig struct {
	ctx    context.Context
	std    cli.Streams
	dir    string
	server *postgres.Server
	url    string // lacks the database's name
	writer *pgconn.PgConn
}

func (r *rig) open() {
	r.dir = must(os.MkdirTemp("", "sb-bench-"))
	port := freePort()
	r.server = postgres.New(filepath.Join(r.dir, "postgres"), "listen_addresses=127.0.0.1", fmt.Sprint("port=", port),
		"fsync=off", "shared_buffers=512MB", "autovacuum=off", "jit=off", "timezone=UTC")
	check(r.server.Start(r.ctx))
	password := rand.Text()
	check(r.server.Exec(r.ctx, "postgres", "CREATE ROLE reader LOGIN IN ROLE pg_read_all_data PASSWORD '"+password+"'"))
	r.url = fmt.Sprintf("postgresql://reader:%s@127.0.0.1:%d/", password, port)
	r.writer = must(pgconn.Connect(r.ctx, r.server.URL("postgres")))
	check(os.Setenv("PATH", must(filepath.Abs("bin"))+":"+os.Getenv("PATH")))
}

// commit ends a transaction, after which sb reuses no earlier rows.
func (r *rig) commit() { must(r.writer.Exec(r.ctx, "SELECT pg_current_xact_id()").ReadAll()) }

func freePort() int {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func (r *rig) close() error {
	if r.server == nil {
		return os.RemoveAll(r.dir)
	}
	return errors.Join(r.server.Remove(context.WithoutCancel(r.ctx)), os.RemoveAll(r.dir))
}

// database makes a database from scripts, each in a transaction of its own.
func (r *rig) database(name string, scripts ...string) {
	check(r.server.Exec(r.ctx, "postgres", "CREATE DATABASE "+name))
	for _, sql := range append(scripts, "VACUUM ANALYZE") {
		check(r.server.Exec(r.ctx, name, sql))
	}
}

// A project is a folder in which to work on one database.
type project struct {
	*rig
	dir, database string
	log           audit.Location
	env           []string
}

func (r *rig) project(database string) project {
	return project{rig: r, dir: must(os.MkdirTemp(r.dir, database)), database: database}
}

// withStore indexes the database, and applies some definitions.
func (p project) withStore(yaml string) project {
	check(defs.File{Path: filepath.Join(p.dir, defs.Dir, "all.yaml"), YAML: yaml}.Create(""))
	p.run(ours.index + " && " + ours.apply)
	return p
}

func (p project) command(line string) *exec.Cmd {
	return p.program("bash", "-o", "pipefail", "-c", line)
}

func (p project) program(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.ctx, name, args...)
	cmd.Dir = p.dir
	cmd.Env = append(os.Environ(), "DATABASE_URL="+p.url+p.database, "SCHEMABRAIN_EVENTS_PATH="+filepath.Join(p.dir, "events", "e.jsonl"))
	cmd.Env = append(cmd.Env, p.env...)
	return cmd
}

// run runs a shell line, and returns how long it took and its peak memory in bytes.
func (p project) run(line string) (time.Duration, float64) {
	cmd := p.command(line + " >/dev/null")
	began := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		check(fmt.Errorf("%s: %w\n%.2000s", line, err, out))
	}
	return time.Since(began), peakMemory(cmd.ProcessState)
}

// A report takes one figure.
type report func(name, result string)

// timeCommands runs each line once. One that ends in a comment is reported under that.
func (p project) timeCommands(report report, lines ...string) {
	for _, line := range lines {
		took, memory := p.run("{ " + line + "\n}")
		_, remark, _ := strings.Cut(line, " # ")
		report(cmp.Or(remark, line), showTime(took)+", "+showBytes(memory))
	}
}

// sideBySide prints a table with a column for each heading, which measure fills.
func (r *rig) sideBySide(headings []string, measure func(column int, report report)) {
	var names []string
	results := map[string][]string{}
	for i, heading := range headings {
		r.std.Notef("timing: %s", strings.ToLower(heading))
		measure(i, func(name, result string) {
			if results[name] == nil {
				names = append(names, name)
			}
			results[name] = append(results[name], result)
		})
	}
	table := cli.NewTable(r.std.Out, append([]string{""}, headings...)...)
	for _, name := range names {
		table.Row(append([]string{name}, results[name]...)...)
	}
	check(table.Flush())
}

// median runs f n times.
func median(n int, f func() time.Duration) time.Duration {
	times := make([]time.Duration, n)
	for i := range times {
		times[i] = f()
	}
	slices.Sort(times)
	return times[n/2]
}

func showTime(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case d >= 100*time.Microsecond:
		return fmt.Sprintf("%.3g ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%.3g µs", d.Seconds()*1e6)
}

func showBytes(n float64) string {
	if n >= 1e6 {
		return fmt.Sprintf("%.0f MB", n/1e6)
	}
	return fmt.Sprintf("%.1f KB", n/1e3)
}

// peakMemory returns that of the largest process of a command, in bytes.
func peakMemory(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024
}
