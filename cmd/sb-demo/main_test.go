package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sb/lib/operate/demo"
	"sb/lib/test/sbtest"
)

func TestStartAndStop(t *testing.T) {
	t.Setenv("SB_CACHE_DIR", t.TempDir())
	t.Cleanup(func() { sbtest.Check(t, demo.Stop(context.Background())) })
	dir := t.TempDir()
	run := func(line string, code int, env ...string) string {
		t.Helper()
		got := sbtest.Run(t, sbtest.Cmd{Args: strings.Fields(line), Env: env, Dir: dir})
		if got.Code != code {
			t.Fatalf("%s: %+v", line, got)
		}
		return got.Stdout
	}
	url := "DATABASE_URL=" + run("sb-demo", 0)
	if stream := run("sb-introspect", 0, url); !strings.Contains(stream, `"tables":12`) {
		t.Errorf("the demo's stream is %.500s", stream)
	}
	run("sb-demo stop", 0)
	run("sb-introspect", 2, url)

	run("sb-demo definitions", 2)
	run("sb-demo definitions yaml", 0)
	_, err := os.Stat(filepath.Join(dir, "yaml", "metrics", "total_revenue.yaml"))
	sbtest.Check(t, err)
}
