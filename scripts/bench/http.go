//go:build linux

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"sb/lib/audit"
	"sb/lib/cli"
	"sb/lib/test/oidctest"
)

const (
	dbhubPackage = "@bytebase/dbhub@2.1.0"
	busyClients  = 16
	manyClients  = 1000
	warmUpCalls  = 10_000
	rounds       = 5
	roundTime    = 3 * time.Second
)

const (
	salesSQL  = "CREATE TABLE sales (id int PRIMARY KEY, cents int); INSERT INTO sales SELECT i, 1001 * i FROM generate_series(1, 10) i"
	salesYAML = `{version: 1, name: sale, binding: {single_table: public.sales}, identity: id}
--- {version: 1, name: takings, entity: sale, measure: {agg: sum, column: cents}}
--- {version: 1, roles: {analyst: {members: ["group:data"]}}}`
	takings = "55055"
	// serial is in every call, and is counted up from each to the next unless calls are to be alike.
	serial = 1_000_000_000
)

// A webServer is sb or DBHub, listening.
type webServer struct {
	*rig
	cmd     *exec.Cmd
	address string
	tool    string
	args    string
	token   func(client int) string
	// want is in every right answer.
	want string
	// step is what each call adds to its serial number.
	step int64
}

// A load is what one round measured.
type load struct {
	calls     int
	perSecond float64
	p99       time.Duration
	// The CPU times are for each call.
	serverCPU, postgresCPU time.Duration
}

func (r *rig) overHTTP() {
	r.std.Notef("installing DBHub, which needs Node 22 or later")
	r.database("shop", salesSQL)
	p := r.project("shop")
	p.run("npm install --prefix . --engine-strict --no-audit --no-fund " + dbhubPackage)
	p.withStore(salesYAML)
	provider := oidctest.Start()
	defer provider.Close()

	dbhub := p.listen(`DSN=$DATABASE_URL?sslmode=disable exec node_modules/.bin/dbhub --transport http --host 127.0.0.1 --port $PORT --auth-token bench`)
	defer dbhub.stop()
	dbhub.tool, dbhub.args, dbhub.token = "execute_sql", `{"sql":"SELECT sum(cents) FROM sales WHERE id < %d"}`, func(int) string { return "bench" }
	sb := p.listen("exec sb-mcp --listen 127.0.0.1:$PORT --max-requests-per-minute 0 --audience sb --oidc-issuer " + provider.URL)
	defer sb.stop()
	sb.tool, sb.args, sb.token = "get_metric", `{"name":"takings","filters":[{"column":"sale.id","op":"lt","value":%d}]}`, func(client int) string {
		return provider.Token(oidctest.Claims{"sub": strconv.Itoa(client), "aud": "sb", "groups": []string{"data"}})
	}

	sb.want, dbhub.want = takings, takings

	r.std.Notef("timing")
	table, calls := cli.NewTable(r.std.Out, "", "DBHUB", "SB", "RATIO"), 0
	for _, c := range []struct {
		name, revision string
		step           int64
	}{{"one call, repeated", "2026-07-28", 0}, {"the same in 2025-11-25", "2025-11-25", 0}, {"each call new", "2026-07-28", 1}} {
		sb.step, dbhub.step = c.step, c.step
		calls += sb.warmUp(c.revision)
		dbhub.warmUp(c.revision)
		var theirs, ours []load
		for range rounds { // in turns, so that other work on the machine hits both alike
			theirs, ours = append(theirs, dbhub.load(c.revision, busyClients)), append(ours, sb.load(c.revision, busyClients))
			calls += ours[len(ours)-1].calls
		}
		a, b := middle(theirs), middle(ours)
		table.Row(c.name+": calls a second", fmt.Sprintf("%.0f", a.perSecond), fmt.Sprintf("%.0f", b.perSecond), fmt.Sprintf("%.1f", b.perSecond/a.perSecond))
		table.Row(timeRow("  99th percentile", a.p99, b.p99)...)
		table.Row(timeRow("  server's CPU for each call", a.serverCPU, b.serverCPU)...)
		table.Row(timeRow("  Postgres's CPU for each call", a.postgresCPU, b.postgresCPU)...)
	}
	dbhub.load("2025-11-25", manyClients)
	calls += sb.load("2025-11-25", manyClients).calls
	a, b := processPeak(dbhub.cmd.Process), processPeak(sb.cmd.Process)
	table.Row(fmt.Sprint("peak memory with ", manyClients, " clients"), showBytes(a), showBytes(b), fmt.Sprintf("%.1f", a/b))
	check(table.Flush())
	p.expectRows(calls)
}

func timeRow(name string, theirs, ours time.Duration) []string {
	return []string{name, showTime(theirs), showTime(ours), fmt.Sprintf("%.1f", theirs.Seconds()/ours.Seconds())}
}

// middle returns the round with the median rate.
func middle(loads []load) load {
	slices.SortFunc(loads, func(a, b load) int { return int(a.perSecond - b.perSecond) })
	return loads[len(loads)/2]
}

// expectRows checks that the chain is intact, and has a row for each call.
func (p project) expectRows(calls int) {
	const loadAndApply = 2
	log := must(audit.Location{}.OpenReadOnly(p.ctx, p.storePath()))
	defer log.Close()
	result := must(must(log.Reader(p.ctx)).Verify(p.ctx, audit.VerifyOptions{}))
	if rows := result.Head.Rows - loadAndApply; rows != int64(calls) || !result.Intact() {
		check(fmt.Errorf("the log has %d rows for %d calls, and the faults %v", rows, calls, result.Faults))
	}
	p.std.Notef("each of sb's %d calls has its row, and the chain verifies", calls)
}

// listen runs a shell line that serves on $PORT.
func (p project) listen(line string) *webServer {
	port := freePort()
	s := &webServer{rig: p.rig, cmd: p.command(fmt.Sprintf("PORT=%d; %s 2>>server.log", port, line)), address: fmt.Sprint("127.0.0.1:", port)}
	check(s.cmd.Start())
	for range 600 {
		if conn, err := net.Dial("tcp", s.address); err == nil {
			check(conn.Close())
			return s
		}
		time.Sleep(50 * time.Millisecond)
	}
	s.stop()
	panic(failure{fmt.Errorf("%s does not listen: %.2000s", line, must(os.ReadFile(filepath.Join(p.dir, "server.log"))))})
}

func (s *webServer) stop() {
	_ = s.cmd.Process.Signal(syscall.SIGTERM) // it may have ended
	_ = s.cmd.Wait()                          // nothing is left to measure
}

// request returns the bytes of a client's call.
func (s *webServer) request(revision string, client int) []byte {
	meta := ""
	if revision >= "2026" {
		meta = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"` + revision + `","io.modelcontextprotocol/clientCapabilities":{},` +
			`"io.modelcontextprotocol/clientInfo":{"name":"bench","version":"1"}}`
	}
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s%s}}`, s.tool, fmt.Sprintf(s.args, serial), meta)
	req := must(http.NewRequest(http.MethodPost, "http://"+s.address+"/mcp", strings.NewReader(body)))
	req.Header = http.Header{
		"Authorization": {"Bearer " + s.token(client)}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {revision}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {s.tool},
	}
	var wire bytes.Buffer
	check(req.Write(&wire))
	return wire.Bytes()
}

// warmUp returns how many calls it made. Node needs some thousands to compile what is hot.
func (s *webServer) warmUp(revision string) (calls int) {
	for calls < warmUpCalls {
		calls += s.load(revision, busyClients).calls
	}
	return calls
}

// load has each client call on a connection of its own, again and again, for one round.
func (s *webServer) load(revision string, clients int) load {
	conns, requests, times := make([]net.Conn, clients), make([][]byte, clients), make([][]time.Duration, clients)
	for i := range clients {
		requests[i] = s.request(revision, i)
	}
	for i := range clients {
		conns[i] = must(net.Dial("tcp", s.address))
		defer conns[i].Close()
	}
	var g errgroup.Group
	backends, serverCPU, began := s.backends(), cpuTime(s.cmd.Process.Pid), time.Now()
	for i := range clients {
		g.Go(func() (err error) {
			times[i], err = s.callUntil(began.Add(roundTime), conns[i], requests[i])
			return err
		})
	}
	check(g.Wait())
	took, all := time.Since(began), slices.Sorted(slices.Values(slices.Concat(times...)))
	serverCPU = cpuTime(s.cmd.Process.Pid) - serverCPU
	var postgresCPU time.Duration
	for pid, used := range s.backends() {
		postgresCPU += used - backends[pid]
	}
	n := len(all)
	return load{n, float64(n) / took.Seconds(), all[n*99/100], serverCPU / time.Duration(n), postgresCPU / time.Duration(n)}
}

// backends returns the CPU time so far of each of Postgres's processes that serves sb or DBHub.
func (r *rig) backends() map[int]time.Duration {
	used := map[int]time.Duration{}
	for _, row := range must(r.server.Query(r.ctx, "postgres", "SELECT pid FROM pg_stat_activity WHERE usename = 'reader'")) {
		pid := must(strconv.Atoi(string(row[0])))
		used[pid] = cpuTime(pid)
	}
	return used
}

var callsMade atomic.Int64

// callUntil is a bare client, since it shares the cores with what it times. It checks each answer.
func (s *webServer) callUntil(end time.Time, conn net.Conn, request []byte) (times []time.Duration, err error) {
	in := bufio.NewReader(conn)
	var body bytes.Buffer
	digits := request[bytes.LastIndex(request, []byte(strconv.Itoa(serial))):]
	for len(times) == 0 || time.Now().Before(end) {
		copy(digits, strconv.FormatInt(serial+callsMade.Add(s.step), 10))
		began := time.Now()
		if _, err := conn.Write(request); err != nil {
			return nil, err
		}
		resp, err := http.ReadResponse(in, nil)
		if err != nil {
			return nil, err
		}
		body.Reset()
		_, err = io.Copy(&body, resp.Body)
		resp.Body.Close()
		if err != nil || resp.StatusCode != http.StatusOK || !bytes.Contains(body.Bytes(), []byte(s.want)) {
			return nil, fmt.Errorf("a wrong answer: %s %.1000s", resp.Status, &body)
		}
		times = append(times, time.Since(began))
	}
	return times, nil
}

// cpuTime returns what a process has used so far, or 0 if it has ended.
func cpuTime(pid int) time.Duration {
	var used unix.Timespec
	if unix.ClockGettime(int32(^pid<<3|2), &used) != nil { // the id that clock_getcpuclockid gives
		return 0
	}
	return time.Duration(used.Nano())
}
