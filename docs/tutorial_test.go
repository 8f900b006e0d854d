package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/google/go-cmp/cmp"

	"sb/lib/operate/demo"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/release"
	"sb/lib/test/sbtest"
)

const tutorial = "tutorial.md"

// TestTutorial types the tutorial's sh blocks into one shell on a terminal, and
// expects each to print the text block that follows it.
func TestTutorial(t *testing.T) {
	const stepEnd = "-- end of step --"
	var script strings.Builder
	var wants []string
	for _, b := range blocks(t, tutorial) {
		switch b[1] {
		case "sh":
			script.WriteString(b[2] + "echo " + stepEnd + "\n")
		case "text":
			wants = append(wants, b[2])
		}
	}
	printed := strings.Split(runOnTerminal(t, script.String()), stepEnd)
	if steps := len(printed) - 1; steps == 0 || steps != len(wants) {
		t.Fatalf("%d steps ran, and the page shows the output of %d", steps, len(wants))
	}
	for i, want := range wants {
		if !excerpt(want).MatchString(printed[i]) {
			t.Errorf("a step printed\n%s\nand the page has\n%s", printed[i], want)
		}
	}
}

// runOnTerminal runs a script in a new home, and returns its stdout and stderr.
func runOnTerminal(t *testing.T, script string) string {
	t.Helper()
	sbtest.SkipOnWindows(t, "it has no pseudo-terminals")
	screen, terminal, err := pty.Open()
	sbtest.Check(t, err)
	defer screen.Close()
	defer terminal.Close()

	p := release.NewProject(t, release.Bin(t), "")
	defer p.Run("sb-demo stop", 0, "")
	shell := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", script)
	shell.Env, shell.Stdin = append(os.Environ(), p.Env...), terminal
	out, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v, after:\n%s", err, out)
	}
	return string(out)
}

// excerpt matches output that holds text, in which … stands for anything.
func excerpt(text string) *regexp.Regexp {
	parts := strings.Split(text, "…")
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(strings.TrimSpace(part))
	}
	return regexp.MustCompile("(?s)" + strings.Join(parts, ".*"))
}

// TestReadmeAnswer expects the README's call to give its table on the demo.
func TestReadmeAnswer(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, demo.SQL)
	dir := filepath.Join(t.TempDir(), "schemabrain")
	sbtest.Check(t, demo.WriteDefinitions(dir))
	agent := agenttest.New(t, db, "")
	agent.ApplyFolder(t, dir)

	example := blocks(t, "../README.md")[0]
	if diff := cmp.Diff(tableRows(example[3]), answerRows(t, agent, example[2])); diff != "" {
		t.Errorf("(-page +answer)\n%s", diff)
	}
}
