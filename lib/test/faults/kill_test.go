//go:build linux

package faults

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

const kills = 12

func TestKillWhileServing(t *testing.T) {
	r, random := newRig(t), rand.New(rand.NewPCG(1, 1))
	const calls = 40
	var received []int64
	for round := range kills {
		h := r.serve()
		for i := range calls {
			id := 100 + round*calls + i // the limit names the call in the log
			h.begin(id, fmt.Sprintf(`{"name":"takings","limit":%d}`, id))
		}
		for range random.IntN(calls) {
			received = append(received, h.Receive(t).Get("id").Int())
		}
		r.must(h.Process.Kill())
		for line := range strings.Lines(h.Wait().Stdout) {
			if gjson.Valid(line) {
				received = append(received, gjson.Get(line, "id").Int())
			}
		}
	}
	logged := map[int64]bool{}
	for _, row := range r.audited("get_metric") {
		logged[row.Get("arguments.limit").Int()] = row.Get("status").Str == "success"
	}
	for _, id := range received {
		if !logged[id] {
			t.Errorf("call %d was answered, and the log has no success for it", id)
		}
	}
}

func TestKillLeavesNoQueryRunning(t *testing.T) {
	r := newRig(t)
	h := r.serve("--statement-timeout-ms", "0")
	h.begin(100, sleepy)
	r.awaitSleepers(1)
	r.must(h.Process.Kill())
	r.awaitIdle()
}

// storeFor runs sb-store, kills it if it lasts longer than limit, and returns
// how long it ran.
func (r *rig) storeFor(limit time.Duration, stdin string, args ...string) time.Duration {
	cmd := exec.Command(sbtest.Bin(r, "sb-store"), args...)
	cmd.Stdin, cmd.Env = strings.NewReader(stdin), r.env()
	r.must(cmd.Start())
	began := time.Now()
	defer time.AfterFunc(limit, func() { _ = cmd.Process.Kill() }).Stop() // it may have just ended
	err := cmd.Wait()
	if cmd.ProcessState.Exited() {
		r.must(err)
	}
	return time.Since(began)
}

// lateKillTime returns a time late in a run of that length, where the writing is.
func lateKillTime(random *rand.Rand, length time.Duration) time.Duration {
	return time.Duration((0.4 + 0.7*random.Float64()) * float64(length))
}

// killChanges has change take the store back and forth between two states, and
// kills it. The store must show one of them, and have a row for each change.
func (r *rig) killChanges(tool string, change func(to int, limit time.Duration) time.Duration, show ...string) {
	var states [2]string
	var length time.Duration
	for to := range states {
		length = change(to, time.Minute)
		states[to] = r.ok("", show...)
	}
	now, rows, random := 1, len(r.audited(tool)), rand.New(rand.NewPCG(2, 2))
	for range kills {
		change(1-now, lateKillTime(random, length))
		switch state := r.ok("", show...); state {
		case states[now]:
		case states[1-now]:
			now, rows = 1-now, rows+1
		default:
			r.Fatalf("the store is neither the old one nor the new: %.1000s", state)
		}
	}
	if got := len(r.audited(tool)); got != rows {
		r.Errorf("the log has %d rows for %d changes", got, rows)
	}
	r.serve().ask(takings, rightTakings)
}

func TestKillWhileLoading(t *testing.T) {
	r := newRig(t)
	streams := []string{r.stream("old", 200), r.stream("new", 200)}
	r.killChanges("load", func(to int, limit time.Duration) time.Duration { return r.storeFor(limit, streams[to]) }, "sb-store", "dump")
}

func TestKillWhileApplying(t *testing.T) {
	r := newRig(t)
	files := []string{r.write("old/all.yaml", moreMetrics("old", 100)), r.write("new/all.yaml", moreMetrics("new", 100))}
	r.killChanges("apply", func(to int, limit time.Duration) time.Duration {
		return r.storeFor(limit, "", "apply", "--prune", files[to])
	}, "sb-store", "list", "--json")
}

func TestKillWhileMakingTheStore(t *testing.T) {
	t.Parallel()
	r, random := rigOn(t, pgtest.New(t)), rand.New(rand.NewPCG(3, 3))
	stream := r.stream("t", 1)
	length := r.storeFor(time.Minute, stream)
	for range kills {
		r.must(os.Remove(r.store))
		r.storeFor(lateKillTime(random, length), stream)
		if got := r.run("", "sb-store", "dump"); got.Stdout != stream {
			r.couldNotRun(got, " no ") // store, or catalog
		}
		r.ok(stream, "sb-store")
		r.ok("", "sb-audit", "verify")
	}
}

func TestRestoringAfterAKill(t *testing.T) {
	r := newRig(t)
	h := r.serve()
	h.ask(takings, rightTakings)
	r.ok("", "sb-store", "backup", "copy.db")
	h.ask(takings, rightTakings)
	r.must(h.Process.Kill())
	h.Wait()

	r.must(os.WriteFile(r.store, sbtest.Must(os.ReadFile(r.path("copy.db"))), 0o600))
	const cause = "schemabrain.db-wal belongs to another store"
	r.couldNotRun(r.run("", "sb-mcp", "call", "list_metrics"), cause)
	r.couldNotRun(r.run("", "sb-audit", "verify"), cause)
	if got := r.run("", "sb-doctor", "--host", "manual", "--json"); got.Code != 1 || !strings.Contains(got.Stdout, cause) {
		t.Errorf("sb-doctor gave %+v", got)
	}
	r.must(errors.Join(os.Remove(r.store+"-wal"), os.Remove(r.store+"-shm")))
	r.serve().ask(takings, rightTakings)
	if rows := r.audited("get_metric"); len(rows) != 2 {
		t.Errorf("want the backup's call and the new one, got %s", rows)
	}
}
