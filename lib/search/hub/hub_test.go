package hub

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const content = "the weights of a very small model"

func small() *model {
	return &model{
		repository: "owner/name", revision: "abc", patience: time.Minute,
		files: []file{{"weights", int64(len(content)), fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}},
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestRacersDownloadOnce(t *testing.T) {
	var requests atomic.Int32
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path != "/mirror/owner/name/resolve/abc/weights" {
			t.Errorf("asked for %s", r.URL.Path)
		}
		fmt.Fprint(w, content)
	}) + "/mirror"
	dir := filepath.Join(t.TempDir(), "model")
	fetch := func() {
		var progress bytes.Buffer
		if err := small().fetch(t.Context(), endpoint, dir, &progress); err != nil {
			t.Error(err)
		}
		if got, _ := os.ReadFile(filepath.Join(dir, "weights")); string(got) != content || progress.Len() > 0 {
			t.Errorf("file %q, progress %q", got, &progress)
		}
	}
	var racers sync.WaitGroup
	for range 6 {
		racers.Go(fetch)
	}
	racers.Wait()
	if n := requests.Load(); n != 1 {
		t.Errorf("%d downloads, want 1", n)
	}

	if err := os.WriteFile(filepath.Join(dir, "weights"), []byte(strings.ToUpper(content)), 0o600); err != nil {
		t.Fatal(err)
	}
	fetch() // mends the damage
}

func TestFailedDownloadLeavesNoFile(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"status 404":     http.NotFound,
		"not the pinned": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in to the Wi-Fi</html>") },
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "20") },
		": no data for":  func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"no data for": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, content[:5])
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		},
	} {
		t.Run(want, func(t *testing.T) {
			m, dir := small(), t.TempDir()
			if strings.Contains(want, "no data") {
				m.patience = 100 * time.Millisecond
			}
			endpoint := strings.Replace(serve(t, handler), "//", "//user:hunter2@", 1)
			err := m.fetch(t.Context(), endpoint, dir, nil)
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("error %v, want one with %q and no password", err, want)
			}
			if left, _ := filepath.Glob(filepath.Join(dir, "weights*")); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	endpoint := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if err := small().fetch(ctx, endpoint, t.TempDir(), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, want a cancellation", err)
	}
}

func TestRealModel(t *testing.T) {
	dir, err := Model(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if cached, ok := CachedModel(); !ok || cached != dir {
		t.Errorf("CachedModel gives %q, %v; want %q", cached, ok, dir)
	}
}

func TestEmptyCache(t *testing.T) {
	t.Setenv("SB_CACHE_DIR", t.TempDir())
	t.Setenv("HF_ENDPOINT", "mirror")
	if _, err := Model(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "HF_ENDPOINT is not a URL") {
		t.Errorf("error %v, want one about HF_ENDPOINT", err)
	}
	if dir, ok := CachedModel(); ok {
		t.Errorf("CachedModel finds %s", dir)
	}
}
