// Package docs holds the tests that run the manual's examples.
package docs

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sb/lib/query/expr"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// block matches a fenced block, and the table that follows it if there is one.
var block = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```\n(?:\n((?:\\|[^\n]*\n)+))?")

func read(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func blocks(t *testing.T, page string) [][]string {
	t.Helper()
	return block.FindAllStringSubmatch(read(t, page), -1)
}

// TestMetricExamples loads a page's SQL, applies its YAML, and expects each
// call to give the table beneath it.
func TestMetricExamples(t *testing.T) {
	for _, page := range []string{"metrics.md", "policy.md", "query.md"} {
		t.Run(page, func(t *testing.T) {
			db := pgtest.New(t)
			var agent *agenttest.Agent
			calls := 0
			for _, b := range blocks(t, page) {
				switch language, body, table := b[1], b[2], b[3]; {
				case language == "sql":
					db.Exec(t, body)
				case language == "yaml" && agent == nil:
					agent = agenttest.New(t, db, body)
				case language == "yaml":
					if err := agent.Apply(t, body); err != nil {
						t.Errorf("%s\n%v", body, err)
					}
				case language == "json":
					calls++
					if diff := cmp.Diff(tableRows(table), answerRows(t, agent, body)); diff != "" {
						t.Errorf("%s(-page +answer)\n%s", body, diff)
					}
				}
			}
			if calls == 0 {
				t.Error("the page has no calls")
			}
		})
	}
}

func tableRows(table string) []string {
	var rows []string
	for line := range strings.Lines(table) {
		if !strings.HasPrefix(line, "|---") {
			rows = append(rows, strings.ReplaceAll(strings.Trim(line, "| \n"), " | ", "|"))
		}
	}
	return rows
}

func answerRows(t *testing.T, agent *agenttest.Agent, request string) []string {
	t.Helper()
	answer := agent.Call(t, agenttest.ToolOf(request), request)
	header := append(agenttest.Strings(answer.Get("data.columns.#.key")), agenttest.Strings(answer.Get("data.columns.#.name"))...)
	return append([]string{strings.Join(header, "|")}, agent.Rows(t, request)...)
}

func TestEveryFunctionIsListed(t *testing.T) {
	page := read(t, "expressions.md")
	for _, name := range expr.Names() {
		if !strings.Contains(page, "`"+name+"`") {
			t.Errorf("expressions.md does not list %s", name)
		}
	}
}
