//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

// A session is a bare MCP client, which adds next to nothing to what it times.
type session struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
	id  int

	started  time.Duration // from the spawn to the reply to tools/list
	listSize int
}

func (p project) serve(program string, args ...string) *session {
	cmd := exec.CommandContext(p.ctx, program, args...)
	cmd.Dir, cmd.Env = p.dir, p.command("").Env
	s := &session{cmd: cmd, in: must(cmd.StdinPipe()), out: bufio.NewReaderSize(must(cmd.StdoutPipe()), 1<<20)}
	began := time.Now()
	check(cmd.Start())
	s.ask("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	must(fmt.Fprintln(s.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`))
	s.listSize = len(s.ask("tools/list", "{}"))
	s.started = time.Since(began)
	return s
}

func (s *session) ask(method, params string) []byte {
	s.id++
	must(fmt.Fprintf(s.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", s.id, method, params))
	return must(s.out.ReadSlice('\n'))
}

// A toolCall is a call, and the statuses that it may have.
type toolCall struct{ name, tool, args, statuses string }

func (s *session) time(c toolCall) time.Duration {
	began := time.Now()
	reply := s.ask("tools/call", `{"name":"`+c.tool+`","arguments":`+c.args+`}`)
	took := time.Since(began)
	if status := gjson.GetBytes(reply, "result.structuredContent.status").Str; !must(regexp.MatchString("^("+c.statuses+")$", status)) {
		check(fmt.Errorf("%s %s: %.1000s", c.tool, c.args, reply))
	}
	return took
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMemory returns the server's so far, in bytes.
func (s *session) peakMemory() float64 { return processPeak(s.cmd.Process) }

func processPeak(p *os.Process) float64 {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid)))
	return must(strconv.ParseFloat(string(highWater.FindSubmatch(status)[1]), 64)) * 1024
}

func (s *session) close() {
	check(s.in.Close())
	check(s.cmd.Wait())
}
