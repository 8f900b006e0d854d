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
	*rig
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
	id  int

	started  time.Duration // from the spawn to the reply to tools/list
	listSize int
}

// start runs a program that answers each line with one.
func (p project) start(program string, args ...string) *session {
	cmd := p.program(program, args...)
	s := &session{rig: p.rig, cmd: cmd, in: must(cmd.StdinPipe()), out: bufio.NewReaderSize(must(cmd.StdoutPipe()), 1<<20)}
	check(cmd.Start())
	return s
}

func (p project) serve(program string, args ...string) *session {
	began := time.Now()
	s := p.start(program, args...)
	s.ask("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	must(fmt.Fprintln(s.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`))
	s.listSize = len(s.ask("tools/list", "{}"))
	s.started = time.Since(began)
	return s
}

func (s *session) ask(method, params string) []byte {
	s.id++
	return s.exchange(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, s.id, method, params))
}

func (s *session) exchange(line string) []byte {
	must(fmt.Fprintln(s.in, line))
	return must(s.out.ReadSlice('\n'))
}

// call returns how long a tool took, and its result.
func (s *session) call(tool, args string) (time.Duration, gjson.Result) {
	began := time.Now()
	reply := s.ask("tools/call", `{"name":"`+tool+`","arguments":`+args+`}`)
	took := time.Since(began)
	return took, gjson.GetBytes(reply, "result")
}

// query returns the envelope of a call of that tool.
func (s *session) query(call string) gjson.Result {
	_, result := s.call("query", call)
	return result.Get("structuredContent")
}

// A toolCall is a call, and the statuses that it may have.
type toolCall struct{ name, tool, args, statuses string }

// time times a call whose rows cannot be reused.
func (s *session) time(c toolCall) time.Duration {
	s.commit()
	took, result := s.call(c.tool, c.args)
	if !must(regexp.MatchString("^("+c.statuses+")$", result.Get("structuredContent.status").Str)) {
		check(fmt.Errorf("%s %s: %.1000s", c.tool, c.args, result.Raw))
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
