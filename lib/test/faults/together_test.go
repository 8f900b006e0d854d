//go:build linux

package faults

import (
	"fmt"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/test/sbtest"
)

const firstID = 100

// holdFirst begins a call with the id firstID, which cannot end until it is released. Nor can any like it.
func (r reuseRig) holdFirst() (release func()) {
	r.Helper()
	r.primary.Exec(r, "UPDATE sales SET cents = 6")
	r.host.ask(takings, rightTakings) // by which the server learns of that commit
	gate := r.connectTo(r.conn)
	r.exec(gate, "SELECT pg_advisory_lock(1)")
	r.host.Send(r, callLine(firstID, "query", markedCall))
	r.awaitRuns(1)
	return func() { r.exec(gate, "SELECT pg_advisory_unlock(1)") }
}

// follow makes the same call with the next n ids, and waits until the server has read them.
func (r reuseRig) follow(n int) {
	r.Helper()
	for id := range n {
		r.host.Send(r, callLine(firstID+1+id, "query", markedCall))
	}
	r.host.ask(`{"name":"none"}`, "unknown_metric")
}

func (r reuseRig) awaitRuns(n int) {
	r.Helper()
	r.await(fmt.Sprintf("SELECT count(*) = %d %s AND wait_event = 'advisory'", n, analysts))
}

// receive returns the data of so many answers by their ids, and how many runs made them.
func (r reuseRig) receive(n int) (answers map[int64]gjson.Result, runs int) {
	r.Helper()
	answers, marks := map[int64]gjson.Result{}, map[string]bool{}
	for range n {
		reply := r.host.Receive(r)
		data := reply.Get("result.structuredContent.data")
		if !data.Get("rows").Exists() {
			r.Fatalf("no rows: %s", reply)
		}
		answers[reply.Get("id").Int()], marks[data.Get("rows.0.1").Raw] = data, true
	}
	return answers, len(marks)
}

func TestCallsThatArriveTogetherShareARun(t *testing.T) {
	t.Parallel()
	r := newReuseRig(t, "primary")
	want := func(when string, calls, runs int, sum string, isDated bool) {
		t.Helper()
		answers, got := r.receive(calls)
		if got != runs {
			t.Errorf("%s, there were %d runs, and not %d", when, got, runs)
		}
		for id, a := range answers {
			if id > firstID && (a.Get("rows.0.0").Raw != sum || a.Get("computed_at").Exists() != isDated) {
				t.Errorf("%s, want a sum of %s, dated %v: %s", when, sum, isDated, a)
			}
		}
	}

	release := r.holdFirst()
	r.follow(8)
	release()
	want("on unchanged data", 9, 1, "12", false)

	release = r.holdFirst()
	r.follow(8)
	ended := len(r.audited("query"))
	r.host.Send(t, fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, firstID))
	sbtest.Eventually(t, "the first call to end", func() bool { return len(r.audited("query")) > ended })
	release()
	want("after the first call was cancelled", 8, 1, "12", false)

	release = r.holdFirst()
	r.follow(1)
	r.primary.Exec(t, "SELECT pg_cancel_backend(pid) "+analysts+" AND wait_event = 'advisory'")
	if one, other := outcome(r.host.Receive(t)), outcome(r.host.Receive(t)); one != "query_timeout" || other != one {
		t.Errorf("when the run fails, the calls get %s and %s", one, other)
	}
	release()

	release = r.holdFirst()
	r.primary.Exec(t, "UPDATE sales SET cents = 7")
	r.follow(1)
	r.awaitRuns(2)
	release()
	want("after a commit", 2, 2, "14", false)
	r.host.finish("cancel")

	r.ok("", "sb-store", "apply", r.write("age.yaml", "{version: 1, max_age: 1h}"))
	r.host = r.serve()
	release = r.holdFirst()
	r.primary.Exec(t, "UPDATE shops SET region = 'south'")
	r.follow(8)
	release()
	want("with max_age", 9, 1, "12", true)
}
