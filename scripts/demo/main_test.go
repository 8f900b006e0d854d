package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sb/lib/cli"
	"sb/lib/operate/demo"
	"sb/lib/test/agenttest"
	"sb/lib/test/sbtest"
)

// TestTour runs with no model to be had, as on a machine with no network.
func TestTour(t *testing.T) {
	bin := sbtest.BinDir(t)
	hub := httptest.NewServer(http.NotFoundHandler())
	defer hub.Close()
	cache := filepath.Join(t.TempDir(), "it's a cache")
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("SB_CACHE_DIR", cache)
	t.Cleanup(func() {
		if err := demo.Stop(context.Background()); err != nil {
			t.Error(err)
		}
	})
	play := func(want int) (stdout, stderr string) {
		t.Helper()
		var out, messages sbtest.Buffer
		if code := command.Execute(t.Context(), cli.Streams{Out: &out, Err: &messages}, []string{"--bin", bin}); code != want {
			t.Fatalf("exit status %d\n%s%s", code, &out, &messages)
		}
		return out.String(), messages.String()
	}

	for range 2 {
		out, _ := play(0)
		wiring := "\nclaude mcp add schemabrain -e " + quote("SB_CACHE_DIR="+cache) + " -- " + quote(sbtest.Bin(t, "sb-mcp")) + " --demo\n"
		if strings.Count(out, "✓") != 12 || !strings.HasSuffix(out, wiring) {
			t.Fatalf("the tour printed\n%s", out)
		}
	}

	// The host's line works from nothing, as after a reboot that cleared the cache.
	if err := demo.Stop(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(filepath.Join(cache, "demo")); err != nil {
		t.Fatal(err)
	}
	host := agenttest.Stdio(t, nil, "--demo")
	if env := host.Call(t, "get_metric", `{"name":"total_revenue"}`); env.Get("data.rows.0.total_revenue").Int() != 11164675 {
		t.Errorf("sb-mcp --demo answered %s", env)
	}
	if got := host.Close(); got.Code != 0 {
		t.Errorf("%+v", got)
	}

	wrong := "version: 1\nname: total_revenue\nentity: invoice\nmeasure: {agg: max, column: invoice_total_cents}\ntime_dimension: invoice.issued_at\n"
	if err := os.WriteFile(filepath.Join(cache, "demo", "schemabrain", "metrics", "total_revenue.yaml"), []byte(wrong), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, out := play(1); !strings.Contains(out, "step 3 does not hold") {
		t.Errorf("a wrong number went unseen:\n%s", out)
	}
}
