package query_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

var update = flag.Bool("update", false, "write the golden files again from their requests")

func TestMain(m *testing.M) { pgtest.Main(m) }

const requestMark = "-- request: "

// TestGolden pins the SQL of each request in testdata/golden, with the answer
// that it gives on a small shop. To add a case, add its request line and run
// the test with -update.
func TestGolden(t *testing.T) {
	_, agent := shop(t)
	for _, path := range sbtest.Must(filepath.Glob("testdata/golden/*.sql")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want := string(sbtest.Must(os.ReadFile(path)))
			var cases []string
			for line := range strings.Lines(want) {
				if request, ok := strings.CutPrefix(line, requestMark); ok {
					cases = append(cases, line+askRepeatedly(t, agent, request))
				}
			}
			got := strings.Join(cases, "\n")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-golden +now)\n%s", diff)
			}
		})
	}
}

// askRepeatedly returns the transcript of a call. Later calls share what was compiled for the first,
// and must get the same.
func askRepeatedly(t *testing.T, agent *agenttest.Agent, request string) string {
	ask := func() string { return transcript(agent.Call(t, agenttest.ToolOf(request), request)) }
	first := ask()
	var repeats sync.WaitGroup
	for range 2 {
		repeats.Go(func() {
			if diff := cmp.Diff(first, ask()); diff != "" {
				t.Errorf("%s (-first +repeated)\n%s", request, diff)
			}
		})
	}
	repeats.Wait()
	return first
}

// transcript writes an answer as its SQL, with the rest in comments.
func transcript(answer gjson.Result) string {
	var b strings.Builder
	for _, field := range [][2]string{
		{"status", "status"}, {"error", "error.message"}, {"notes", "notes"}, {"rows", "data.rows.#.@values"},
		{"categories", "data.pii_categories"}, {"values", "data.sql_params"},
	} {
		if value := answer.Get(field[1]).String(); value != "" && value != "[]" && value != "{}" {
			fmt.Fprintf(&b, "-- %s: %s\n", field[0], value)
		}
	}
	if sql := answer.Get("data.sql_skeleton").Str + answer.Get("data.sql").Str; sql != "" {
		b.WriteString(sql + ";\n")
	}
	return b.String()
}
