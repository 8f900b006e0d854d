//go:build linux

package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// The function run lies about being immutable, so that an answer shows which run of its query made it.
// It waits while a test holds its lock.
const reuseSchema = `
CREATE FUNCTION run() RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN random() * 1e15; END';
CREATE MATERIALIZED VIEW totals AS SELECT sum(cents) AS cents FROM sales;
CREATE VIEW marked AS SELECT id, shop_id, cents, run() FROM sales;
GRANT SELECT ON totals, marked TO analyst`

const reuseDefinitions = `{version: 1, name: marked, binding: {single_table: public.marked}, identity: id}
--- {version: 1, name: total, binding: {single_table: public.totals}, identity: cents}`

const markedCall = `{"select":["sum(marked.cents)","max(marked.run)"]}`

// reusableCalls pairs each call with SQL for the first value of its answer.
var reusableCalls = [][2]string{
	{markedCall, "SELECT coalesce(sum(cents), 0) FROM marked"},
	{`{"select":["sum(sale.cents)"]}`, "SELECT coalesce(sum(cents), 0) FROM sales"},
	{`{"select":["max(length(shop.region))"]}`, "SELECT max(length(region)) FROM shops"},
	{`{"select":["count(total.*) + sum(total.cents)"]}`, "SELECT count(*) + coalesce(sum(cents), 0) FROM totals"},
	{`{"select":["count(sale.*)"],"where":"current_date - sale.id > '2020-01-01'"}`, "SELECT count(*) FROM sales WHERE current_date - id > '2020-01-01'"},
}

// changes are what a writer does. Each %d is a new number.
var changes = []string{
	"INSERT INTO sales VALUES (%d, 1, 3)",
	"UPDATE sales SET cents = %d WHERE id = (SELECT min(id) FROM sales)",
	"DELETE FROM sales WHERE id %% 5 = %d %% 5",
	"BEGIN; INSERT INTO sales VALUES (%d, 1, 9); ROLLBACK",
	"REFRESH MATERIALIZED VIEW totals -- %d",
	"TRUNCATE sales; INSERT INTO sales VALUES (%d, 1, 4), (0, 1, 1)",
	"REVOKE SELECT ON sales FROM analyst -- %d",
	"GRANT SELECT ON sales TO analyst -- %d",
	"GRANT SELECT ON sales TO analyst; ALTER TABLE sales DISABLE ROW LEVEL SECURITY -- %d",
	"ALTER TABLE sales ENABLE ROW LEVEL SECURITY; DROP POLICY IF EXISTS p ON sales; CREATE POLICY p ON sales USING (id %% 2 = %d %% 2)",
	"ALTER TABLE shops ALTER region TYPE text USING region || '%d'",
}

// A reuseRig has a server that reads where the analyst connects, and a writer on the primary.
type reuseRig struct {
	*rig
	host    host
	primary *pgtest.DB
	// catchUp waits until the reader can see all that the writer has committed.
	catchUp func()
}

func eachReuseRig(t *testing.T, test func(reuseRig)) {
	t.Parallel()
	for _, place := range []string{"primary", "standby", "PgBouncer"} {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			test(newReuseRig(t, place))
		})
	}
}

func newReuseRig(t *testing.T, place string) reuseRig {
	primary := rigOn(t, pgtest.Server(t, "synchronous_commit=on", "autovacuum=off"))
	primary.db.Exec(t, reuseSchema)
	r := reuseRig{rig: primary, primary: primary.db, catchUp: func() {}}
	switch place {
	case "standby":
		primary.onLoopback()
		standby, _ := primary.standby()
		r.rig, r.catchUp = standby, func() {
			standby.await(fmt.Sprintf("SELECT pg_last_wal_replay_lsn() >= '%s'", primary.db.Rows(t, "SELECT pg_current_wal_flush_lsn()")[0][0]))
		}
	case "PgBouncer":
		r.throughPgBouncer()
	}
	r.setUp()
	r.ok("", "sb-store", "apply", r.write("more.yaml", reuseDefinitions))
	r.host = r.serve()
	return r
}

func (r reuseRig) connectTo(url string) *pgx.Conn {
	config := sbtest.Must(pgx.ParseConfig(url))
	config.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol
	conn := sbtest.Must(pgx.ConnectConfig(r.Context(), config))
	r.Cleanup(func() { r.must(conn.Close(context.Background())) })
	return conn
}

func (r reuseRig) exec(conn *pgx.Conn, sql string) {
	r.Helper()
	_, err := conn.Exec(r.Context(), sql)
	r.must(err)
}

// ask returns an answer's first value, or its kind of error, and the run that made it.
func (r reuseRig) ask(call string) (value, run string) {
	env := r.host.Call(r, "query", call)
	if env.Get("data.computed_at").Exists() {
		r.Errorf("a first page is dated: %s", env)
	}
	return env.Get("data.rows.0.0").Raw + env.Get("error.kind").Str, env.Get("data.rows.0.1").Raw
}

func (r reuseRig) awaitReuse() {
	r.Helper()
	sbtest.Eventually(r, "an answer to be reused", func() bool {
		_, first := r.ask(markedCall)
		_, second := r.ask(markedCall)
		return first != "" && first == second
	})
}

func TestAReusedAnswerIsThatOfAFreshQuery(t *testing.T) {
	eachReuseRig(t, func(r reuseRig) {
		random := rand.New(rand.NewPCG(17, 1))
		writer, late, analyst := r.connectTo(r.primary.URL), r.connectTo(r.primary.URL), r.connectTo(r.conn)
		compare := func(after string) {
			r.catchUp()
			for _, c := range reusableCalls {
				want := "permission_denied"
				_ = analyst.QueryRow(r.Context(), "SELECT ("+c[1]+")::text").Scan(&want) // which is the only way for it to fail
				for range 2 {
					if got, _ := r.ask(c[0]); got != want {
						r.Fatalf("after %s, %s gives %s, and not %s", after, c[0], got, want)
					}
				}
			}
			r.awaitReuse()
		}
		for step := 10; step < 70; step += 2 {
			change := fmt.Sprintf(changes[random.IntN(len(changes))], step)
			r.exec(writer, change)
			compare(change)
			if step%3 == 0 { // the last to commit is neither the oldest transaction nor the newest
				r.exec(writer, "BEGIN; SELECT pg_current_xact_id()")
				r.exec(late, fmt.Sprintf("BEGIN; INSERT INTO sales VALUES (%d, 1, 100)", step+1))
				r.primary.Exec(r, "UPDATE pace SET seconds = 0")
				compare("an insert that is not committed")
				r.exec(late, "COMMIT")
				compare("a late commit")
				r.exec(writer, "ROLLBACK")
			}
		}
	})
}

func TestNoAnswerIsOlderThanItsCallBesideAWriter(t *testing.T) {
	eachReuseRig(t, func(r reuseRig) {
		writer, analyst := r.connectTo(r.primary.URL), r.connectTo(r.conn)
		var isDone atomic.Bool
		var writing sync.WaitGroup
		writing.Go(func() {
			defer isDone.Store(true)
			random := rand.New(rand.NewPCG(17, 2))
			for range 150 {
				if _, err := writer.Exec(r.Context(), fmt.Sprintf("SELECT pg_sleep(%f); UPDATE sales SET cents = cents + 1", random.ExpFloat64()/250)); err != nil {
					r.Error(err)
				}
			}
		})
		defer writing.Wait()
		for !isDone.Load() {
			var before int
			r.must(analyst.QueryRow(r.Context(), "SELECT sum(cents) FROM sales").Scan(&before))
			value, _ := r.ask(markedCall)
			if got, err := strconv.Atoi(value); err != nil || got < before {
				r.Errorf("the sum was %d before a call that gave %s", before, value)
			}
		}
		r.awaitReuse()
	})
}
