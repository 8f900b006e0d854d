//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"
)

// timeDashboard fetches pages while the dashboard is still verifying the log.
func (p project) timeDashboard(report report) {
	cmd := p.command("exec sb-dashboard --port 0 --no-open")
	out := bufio.NewReader(must(cmd.StdoutPipe()))
	check(cmd.Start())
	defer func() {
		check(cmd.Process.Signal(os.Interrupt))
		_ = cmd.Wait() // its status is that of the interrupt
	}()
	link := strings.TrimSpace(must(out.ReadString('\n')))
	for _, page := range []string{"", "graph", "entities", "pii", "refusals", "audit"} {
		fetch := func() time.Duration {
			began := time.Now()
			response, err := http.Get(link + page)
			check(err)
			defer response.Body.Close()
			must(io.Copy(io.Discard, response.Body))
			if response.StatusCode != http.StatusOK {
				check(fmt.Errorf("/%s: %s", page, response.Status))
			}
			return time.Since(began)
		}
		first := fetch()
		report("sb-dashboard: /"+page, showTime(median(5, fetch))+" (first "+showTime(first)+")")
	}
}
