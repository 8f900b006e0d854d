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
