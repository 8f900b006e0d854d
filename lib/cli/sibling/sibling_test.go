//go:build unix

package sibling_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sb/lib/cli/sibling"
	"sb/lib/test/sbtest"
)

func TestPipe(t *testing.T) {
	dir := t.TempDir()
	sbtest.Check(t, os.Symlink("/bin/sh", filepath.Join(dir, "sh")))
	t.Setenv("SB_PRUNE", "true")
	t.Setenv("SB_CACHE_DIR", "cache")
	const flood = "head -c 5000000 /dev/zero"
	for _, c := range []struct {
		name                string
		scripts             []string
		stdout, stderr, err string
		told                bool
	}{
		{name: "a stream", scripts: []string{"cat; echo a", "tr a b", "tr b c; echo note >&2"}, stdout: "c\n", stderr: "note\n"},
		{name: "variables", scripts: []string{"echo $SB_PRUNE/$SB_CACHE_DIR/$SB_OWN"}, stdout: "/cache/own\n"},
		{name: "the first fails", scripts: []string{"echo why >&2; exit 3", "echo cut >&2; exit 2"}, stderr: "why\n", err: "sh: exit status 3", told: true},
		{name: "the last gives up", scripts: []string{flood, "echo why >&2; exit 3"}, stderr: "why\n", err: "sh: exit status 3", told: true},
		{name: "one is killed", scripts: []string{"echo a; kill -9 $$", "cat >/dev/null; exit 2"}, err: "sh: signal: killed"},
		{name: "one writes nothing", scripts: []string{"true", "echo ran"}, err: "sh: it wrote nothing"},
	} {
		var stages []sibling.Stage
		for _, script := range c.scripts {
			stages = append(stages, sibling.Stage{Args: []string{"sh", "-c", script}, Env: []string{"SB_OWN=own"}})
		}
		var stdout, stderr sbtest.Buffer
		err := sibling.Runner{Dir: dir, Stderr: &stderr}.Pipe(t.Context(), &stdout, stages...)
		var message string
		if err != nil {
			message = err.Error()
		}
		if stdout.String() != c.stdout || stderr.String() != c.stderr || message != c.err || sibling.Told(err) != c.told {
			t.Errorf("%s: got %q, %q and the error %v", c.name, &stdout, &stderr, err)
		}
	}
}

func TestPathIgnoresThePATH(t *testing.T) {
	if _, err := (sibling.Runner{}).Path("sh"); err == nil || !strings.Contains(err.Error(), "install sb's programs into one folder") {
		t.Errorf("got the error %v", err)
	}
}
