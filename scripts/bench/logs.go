//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"sb/lib/audit"
	"sb/lib/catalog"
	"sb/lib/operate/postgres"
	"sb/lib/serve/envelope"
	"sb/scripts/sales"
)

var logCommands = []string{
	"sb-audit list",
	"sb-audit list --status refused",
	"sb-audit list --status error",
	"sb-audit tail --no-follow --since 1s",
	"sb-audit refusals",
	"sb-audit suggest",
	`sb-audit verify --since $(sb-audit list --json --limit 1000 | tail -1 | grep -oP '"chain_hash":"\K\w{16}') # sb-audit verify --since`,
	"sb-audit verify",
}

// logVariable holds the connection string of a log in Postgres.
const logVariable = "BENCH_LOG_URL"

func (r *rig) logs() {
	// The log has a server of its own, which waits for the disk as a store does.
	server := postgres.New(filepath.Join(r.dir, "log"), "fsync=on")
	check(server.Start(r.ctx))
	defer func() { check(server.Remove(context.WithoutCancel(r.ctx))) }()
	database := r.delivery(10_000).database

	headings := []string{"STORE, 10,000 ROWS", "POSTGRES, 10,000 ROWS", "STORE, 1,000,000 ROWS", "POSTGRES, 1,000,000 ROWS"}
	r.sideBySide(headings, func(i int, report report) {
		p, rows := r.project(database).withStore(deliveryDefinitions), []int{10_000, 1_000_000}[i/2]
		if i%2 == 0 {
			p.fillLog(rows)
		} else {
			p = p.withLogOn(server, rows)
		}
		p.timeCommands(report, logCommands...)
		p.timeLoggedCall(report)
		p.timeDashboard(report)
		p.timeCommands(report, "sb-doctor", "sb-store token add reports --role analyst", "sb-store backup backup.db", "sb-audit archive --before 0s --archive-dir archives")
	})
}

// withLogOn moves the log to a new database, and fills it.
func (p project) withLogOn(server *postgres.Server, rows int) project {
	name := fmt.Sprint("log_", rows)
	check(server.Exec(p.ctx, "postgres", "CREATE DATABASE "+name))
	check(os.Setenv(logVariable, server.URL(name)))
	p.log, p.env = audit.Location{URLEnv: logVariable}, []string{"SB_AUDIT_URL_ENV=" + logVariable}
	p.run("sb-audit setup")
	p.fillLog(rows)
	check(server.Exec(p.ctx, name, "ANALYZE")) // as autovacuum would within a minute
	return p
}

// timeLoggedCall times a small call through each interface.
func (p project) timeLoggedCall(report report) {
	const call = `{"select":["count(depot.*)"]}`
	stdio := p.serve("sb-mcp")
	defer stdio.close()
	web := p.listen("exec sb-mcp --listen 127.0.0.1:$PORT --max-requests-per-minute 0")
	defer web.stop()
	token := p.output("sb-store token add analyst --role analyst")
	for _, via := range []struct {
		name string
		ask  func() gjson.Result
	}{
		{"stdio", func() gjson.Result { return stdio.query(call) }},
		{"HTTP", func() gjson.Result { return web.post(token, call) }},
		{"the shell", func() gjson.Result { return gjson.Parse(p.execute("sb-mcp", "call", "query", call)) }},
	} {
		times := race([]peer{answering(via.ask)}, sales.Question{Name: call}, fewestTurns, p.commit)
		report("a small call, by "+via.name, showTime(times[0]))
	}

	web.tool, web.args, web.token, web.want = "query", `{"select":["count(depot.*) + 77000"],"where":"depot.id < %d"}`, func(int) string { return token }, "77020"
	web.step = 1
	report("calls a second, from 16 clients", fmt.Sprintf("%.0f", web.load("2025-11-25", busyClients).perSecond))
}

// fillLog adds n rows to our log. Of each ten, five have SQL, and one is a refusal.
func (p project) fillLog(n int) {
	log := must(p.log.Open(p.ctx, p.storePath()))
	defer log.Close()
	plain := audit.Entry{
		Source: p.database, Caller: "bench 1", Tool: "describe_entity", Status: envelope.Success,
		Arguments: `{"name":"order"}`, Duration: time.Millisecond, PolicyHash: strings.Repeat("5a", 32),
	}
	answered := plain
	answered.Tool, answered.Anchor, answered.Rows = "query", "order", new(12)
	answered.Arguments, answered.SQL = `{"select":["sum(order.total_cents)"],"time_grain":"month"}`, strings.Repeat(`SELECT sum("order"."total_cents") `, 12)
	refused := plain
	refused.Tool, refused.Status, refused.ErrorKind, refused.Arguments = "query", envelope.Refused, envelope.PolicyBlocked, `{"select":["customer.email"]}`
	refused.Columns = []catalog.ColumnID{{Schema: "public", Table: "customers", Column: "email"}}
	entries := []audit.Entry{refused, answered, plain, answered, plain, answered, plain, answered, plain, answered}

	const writers = 1000 // so that many rows share each commit
	var g errgroup.Group
	for w := range writers {
		g.Go(func() (err error) {
			for i := w; i < n && err == nil; i += writers {
				err = log.Append(p.ctx, entries[w%len(entries)])
			}
			return err
		})
	}
	check(g.Wait())
}
