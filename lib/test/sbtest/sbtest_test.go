package sbtest_test

import (
	"strings"
	"testing"

	"sb/lib/test/sbtest"
)

func TestRunSeparatesStreamsAndStatus(t *testing.T) {
	got := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-audit", "--version"}, Dir: t.TempDir()})
	if got.Code != 0 || !strings.HasPrefix(got.Stdout, "sb-audit ") || got.Stderr != "" {
		t.Errorf("--version gave %+v", got)
	}
	got = sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-audit", "--no-such-flag"}})
	if got.Code != 2 || got.Stdout != "" || !strings.Contains(got.Stderr, "--no-such-flag") {
		t.Errorf("a wrong flag gave %+v", got)
	}
}

// A recorder notes how a test would have ended.
type recorder struct {
	testing.TB
	outcome string
}

func (r *recorder) Fatalf(string, ...any) { r.outcome = "failed" }
func (r *recorder) Skipf(string, ...any)  { r.outcome = "skipped" }

func TestWhatIsMissingFailsInCI(t *testing.T) {
	for ci, want := range map[string]string{"true": "failed", "": "skipped"} {
		t.Setenv("CI", ci)
		data, program, present := &recorder{TB: t}, &recorder{TB: t}, &recorder{TB: t}
		sbtest.Shared(data, "no/such/file")
		sbtest.Program(program, "no-such-program")
		sbtest.Need(present, "nothing", nil)
		if data.outcome != want || program.outcome != want || present.outcome != "" {
			t.Errorf("with CI=%s, got %q, %q and %q", ci, data.outcome, program.outcome, present.outcome)
		}
	}
}
