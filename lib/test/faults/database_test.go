//go:build linux

package faults

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"sb/lib/source"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestDatabaseDownAndRestarted(t *testing.T) {
	t.Parallel()
	r := rigOn(t, pgtest.Server(t))
	r.setUp()
	r.must(r.db.Server.Stop(t.Context()))
	r.couldNotRun(r.run("", "sb-introspect"), "cannot connect")
	h := r.serve()
	h.ask(takings, "source_unavailable")
	if env := h.Call(t, "describe_entity", `{"name":"shop"}`); env.Get("status").Str != "success" {
		t.Errorf("with the database down: %s", env)
	}

	r.must(r.db.Server.Start(t.Context()))
	h.ask(takings, rightTakings)

	// The restart ends one query, and leaves a dead connection in the pool.
	h.begin(100, sleepy)
	r.awaitSleepers(1)
	h.ask(takings, rightTakings)
	r.must(r.db.Server.Restart(t.Context()))
	h.expect("source_unavailable")
	h.ask(takings, rightTakings)
	h.finish("cannot connect")
	if rows := len(r.audited("get_metric")); rows != 5 {
		t.Errorf("5 calls left %d rows", rows)
	}
}

func TestSlowQueryTimesOutAndLogsNoValue(t *testing.T) {
	r := newRig(t)
	h := r.serve("--statement-timeout-ms", "100")
	h.ask(`{"name":"sleepy","filters":[{"column":"slow.id","op":"ne","value":"987654321"}]}`, "query_timeout")
	r.awaitIdle()
	if log := h.Close().Stderr; strings.Contains(log, "987654321") {
		t.Errorf("the filter's value is in the server's log: %s", log)
	}
}

func TestSlowQueriesBlockNoOtherCall(t *testing.T) {
	r := newRig(t)
	h := r.serve()
	const slow = 30
	for id := range slow {
		h.begin(100+id, variant(sleepy, id))
	}
	r.awaitSleepers(source.DefaultConnections - 1)
	h.ask(takings, rightTakings)
	if env := h.Call(t, "describe_column", `{"qualified_name":"shops.region"}`); env.Get("data.sample_values").Raw != `["north"]` {
		t.Errorf("beside the slow queries: %s", env)
	}
	r.index()
	for id := range slow {
		h.Send(t, fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, 100+id))
	}
	h.finish()
	if rows := len(r.audited("get_metric")); rows != slow+1 {
		t.Errorf("%d calls left %d rows", slow+1, rows)
	}
}

func TestACallThatNeverGetsItsTurnIsToldOfTheQueue(t *testing.T) {
	r := newRig(t)
	h := r.serve("--statement-timeout-ms", "300", "--max-connections", "1")
	const calls = 8
	for id := range calls {
		h.begin(100+id, variant(sleepy, id))
	}
	queued := 0
	for range calls {
		fault := h.Receive(t).Get("result.structuredContent.error")
		if message := fault.Get("message").Str; strings.Contains(message, "in the queue") && !strings.Contains(message, "Ask for less") {
			queued++
		} else if fault.Get("kind").Str != "query_timeout" {
			t.Errorf("got %s", fault)
		}
	}
	if queued == 0 {
		t.Error("no call was told of the queue")
	}
	h.finish("in the queue")
}

func TestABurstLeavesOneConnection(t *testing.T) {
	r := newRig(t)
	r.db.Exec(t, fmt.Sprintf("ALTER DATABASE %s CONNECTION LIMIT %d", r.db.Name, source.DefaultConnections+1))
	h := r.serve()
	const calls = 40
	for id := range calls {
		h.begin(100+id, variant(takings, id))
	}
	for range calls {
		h.expect(rightTakings)
	}
	r.await("SELECT count(*) <= 1 " + analysts)
	h.finish()
}

func TestLockedTable(t *testing.T) {
	r := newRig(t)
	var migration sync.WaitGroup
	defer migration.Wait()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	migration.Go(func() { _ = r.db.Server.Exec(ctx, r.db.Name, "LOCK sales; SELECT pg_sleep(600)") }) // it is ended below
	const locker = "FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"
	r.await("SELECT count(*) = 1 " + locker)

	withShortTimeout, patient := r.serve("--statement-timeout-ms", "1000"), r.serve()
	withShortTimeout.ask(takings, "query_timeout")
	withShortTimeout.finish("a table is locked")
	r.index()
	patient.begin(100, takings)
	r.await("SELECT count(*) = 1 " + analysts + " AND wait_event_type = 'Lock'")
	r.db.Exec(t, "SELECT pg_terminate_backend(pid) "+locker)
	patient.expect(rightTakings)
	patient.finish()
}

func TestSmallQueriesBehindALockBlockNoOtherTable(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	var migration sync.WaitGroup
	defer migration.Wait()
	defer cancel()
	migration.Go(func() { _ = r.db.Server.Exec(ctx, r.db.Name, "LOCK sales; SELECT pg_sleep(600)") }) // it is ended below
	const locker = "FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"
	r.await("SELECT count(*) = 1 " + locker)
	h := r.serve()
	const blocked = 8
	for id := range blocked {
		h.begin(100+id, variant(takings, id))
	}
	r.await(fmt.Sprintf("SELECT count(*) >= %d %s AND wait_event_type = 'Lock'", source.DefaultConnections-1, analysts))
	h.Send(t, callLine(1, "query", `{"select":["count(shop.*)"]}`))
	h.expect("[[1]]") // before any of the others
	r.db.Exec(t, "SELECT pg_terminate_backend(pid) "+locker)
	for range blocked {
		h.expect(rightTakings)
	}
	h.finish()
}

func TestOutOfConnections(t *testing.T) {
	r := newRig(t)
	r.db.Exec(t, "ALTER DATABASE "+r.db.Name+" CONNECTION LIMIT 0")
	r.couldNotRun(r.run("", "sb-introspect"), "too many connections")
	h := r.serve()
	h.ask(takings, "source_unavailable")
	r.db.Exec(t, "ALTER DATABASE "+r.db.Name+" CONNECTION LIMIT 1")
	const calls = 12
	for id := range calls {
		h.begin(100+id, variant(takings, id))
	}
	for range calls {
		h.expect(rightTakings)
	}
	h.finish("too many connections")
}

func TestIndexingNeedsOnlyOneConnection(t *testing.T) {
	t.Parallel()
	r := rigOn(t, pgtest.New(t))
	r.db.Exec(t, `DO $$ BEGIN FOR i IN 1..60 LOOP EXECUTE format('CREATE TABLE t%s AS SELECT 1 AS n', i); END LOOP; END $$;
		GRANT SELECT ON ALL TABLES IN SCHEMA public TO analyst`)
	want := r.ok("", "sb-introspect")
	r.await("SELECT count(*) = 0 " + analysts)
	r.db.Exec(t, "ALTER DATABASE "+r.db.Name+" CONNECTION LIMIT 1")
	if got := r.ok("", "sb-introspect"); got != want {
		t.Errorf("got %.1000s\nwant %.1000s", got, want)
	}
}

func TestRoleWithSomeGrants(t *testing.T) {
	t.Parallel()
	r := rigOn(t, pgtest.New(t))
	r.db.Exec(t, `REVOKE ALL ON sales, shops, slow FROM analyst; GRANT SELECT (id, cents) ON sales TO analyst;
		CREATE SCHEMA closed; CREATE TABLE closed.t AS SELECT 1 AS n; GRANT SELECT ON closed.t TO analyst`)
	r.setUp()
	const byRegion = `{"name":"takings","group_by":["shop.region"]}`
	h := r.serve()
	h.ask(takings, rightTakings)
	h.ask(byRegion, "permission_denied")
	h.ask(sleepy, "permission_denied")
	if env := h.Call(t, "describe_table", `{"qualified_name":"sales"}`); env.Get("data.columns.#").Int() != 3 {
		t.Errorf("a table that is partly readable: %s", env)
	}
	r.db.Exec(t, "GRANT SELECT ON sales, shops TO analyst")
	h.ask(byRegion, `[{"group_col_0":"north","takings":12}]`)
	r.db.Exec(t, "REVOKE USAGE ON SCHEMA public FROM PUBLIC")
	h.ask(takings, "permission_denied")
	h.finish()
}

func TestIndexingWhileEightServersAnswer(t *testing.T) {
	r := newRig(t)
	hosts := make([]host, 8)
	for i := range hosts {
		hosts[i] = r.serve()
	}
	const loads = 4
	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := range loads {
			r.db.Exec(t, fmt.Sprintf("ALTER TABLE sales ADD extra%d int", i))
			r.index()
		}
	}()
	defer func() { <-done }()
	calls := 0
	for indexing := true; indexing; calls += len(hosts) {
		select {
		case <-done:
			indexing = false
		default:
		}
		for _, h := range hosts {
			h.begin(100, takings)
		}
		for _, h := range hosts {
			h.expect(rightTakings)
		}
	}
	for _, h := range hosts {
		if env := h.Call(t, "describe_table", `{"qualified_name":"sales"}`); env.Get("data.columns.#").Int() != 3+loads {
			t.Errorf("a server has an old catalog: %s", env)
		}
		h.finish()
	}
	if rows := len(r.audited("get_metric")); rows != calls {
		t.Errorf("%d calls left %d rows", calls, rows)
	}
}

func TestServingLeavesItsSurroundingsAlone(t *testing.T) {
	r := newRig(t)
	r.must(os.Chmod(r.dir, 0o755))
	list := func() string { return r.ok("", sbtest.Program(r, "find"), ".", "-printf", "%p %m\n") }
	before := list()
	r.ok("", "sb-mcp", "call", "--events-path", r.path("events.jsonl"), "get_metric", takings)
	if after := list(); after != before {
		t.Errorf("the folder had\n%sand has\n%s", before, after)
	}
}
