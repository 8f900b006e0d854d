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
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"
)

const content = "the weights of a very small model"

func small() *model {
	return &model{
		repository: "owner/name", revision: "abc", idleTimeout: time.Minute, firstPause: time.Millisecond,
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
		if err := small().fetch(t.Context(), settings{endpoint: endpoint}, dir, &progress); err != nil {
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
				m.idleTimeout = 100 * time.Millisecond
			}
			endpoint := strings.Replace(serve(t, handler), "//", "//user:hunter2@", 1)
			err := m.fetch(t.Context(), settings{endpoint: endpoint}, dir, nil)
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
	if err := small().fetch(ctx, settings{endpoint: endpoint}, t.TempDir(), nil); !errors.Is(err, context.Canceled) {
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
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_ENDPOINT", "mirror")
	if _, err := Model(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "HF_ENDPOINT is not a URL") {
		t.Errorf("error %v, want one about HF_ENDPOINT", err)
	}
	if dir, ok := CachedModel(); ok {
		t.Errorf("CachedModel finds %s", dir)
	}
}

// inEnvironment reads the settings of a user who has set only these variables.
func inEnvironment(t *testing.T, pairs ...string) settings {
	t.Setenv("HOME", t.TempDir())
	for name := range strings.FieldsSeq("XDG_CACHE_HOME HF_HOME HF_HUB_CACHE HF_TOKEN HF_TOKEN_PATH HF_HUB_DISABLE_IMPLICIT_TOKEN HF_HUB_OFFLINE TRANSFORMERS_OFFLINE") {
		t.Setenv(name, "")
	}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	return readSettings()
}

func folderWith(t *testing.T, files map[string]string) string {
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestOfflineUsesOnlyTheHubsCache(t *testing.T) {
	endpoint := "HF_ENDPOINT=" + serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the hub was asked") })
	for _, offline := range []string{"HF_HUB_OFFLINE=1", "HF_HUB_OFFLINE=Yes", "TRANSFORMERS_OFFLINE=true"} {
		if err := small().fetch(t.Context(), inEnvironment(t, endpoint, offline), t.TempDir(), nil); err == nil || !strings.Contains(err.Error(), "OFFLINE") {
			t.Errorf("with %s: %v", offline, err)
		}
	}
	const snapshots = "hub/models--owner--name/snapshots/"
	home, dir := folderWith(t, map[string]string{snapshots + "1/weights": "older weights", snapshots + "2/weights": content}), t.TempDir()
	err := small().fetch(t.Context(), inEnvironment(t, endpoint, "HF_HUB_OFFLINE=1", "HF_HOME="+home), dir, nil)
	if got, _ := os.ReadFile(filepath.Join(dir, "weights")); string(got) != content {
		t.Errorf("file %q, error %v", got, err)
	}
}

func TestTheTokenGoesOnlyToTheEndpoint(t *testing.T) {
	storage := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Authorization"); got != "" {
			t.Errorf("the storage got %s", got)
		}
		fmt.Fprint(w, content)
	})
	sent := make(chan string, 10)
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		sent <- r.Header.Get("Authorization")
		if r.Header.Get("Authorization") == "Bearer expired" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.Redirect(w, r, storage, http.StatusFound)
	})
	home := folderWith(t, map[string]string{"token": "saved\n"})
	for variable, want := range map[string][]string{
		"HF_HUB_OFFLINE=0": {"Bearer saved"}, "HF_TOKEN=given": {"Bearer given"}, "HF_TOKEN=expired": {"Bearer expired", ""},
		"HF_HUB_DISABLE_IMPLICIT_TOKEN=1": {""},
	} {
		err := small().fetch(t.Context(), inEnvironment(t, "HF_ENDPOINT="+endpoint, "HF_HOME="+home, variable), t.TempDir(), nil)
		var got []string
		for len(sent) > 0 {
			got = append(got, <-sent)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("with %s, the hub got %q: %v", variable, got, err)
		}
	}
}

func TestABusyHubIsAskedAgain(t *testing.T) {
	for _, c := range []struct {
		status, failures, requests int
		header, value, told        string
	}{
		{429, 1, 2, "RateLimit", `"resolvers";r=0;t=1`, "again in 1s"},
		{503, 5, 6, "RateLimit", `"resolvers";r=9;t=300`, "status 503"},
		{502, 9, 6, "Retry-After", "soon", "status 502"},
		{429, 9, 1, "Retry-After", "86400", ""},
		{403, 9, 1, "Retry-After", "1", ""},
	} {
		var requests atomic.Int32
		endpoint := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if int(requests.Add(1)) <= c.failures {
				w.Header().Set(c.header, c.value)
				w.WriteHeader(c.status)
			}
			fmt.Fprint(w, content)
		})
		var told bytes.Buffer
		err := small().fetch(t.Context(), settings{endpoint: endpoint}, t.TempDir(), &told)
		if int(requests.Load()) != c.requests || (err == nil) != (c.requests > c.failures) || !strings.Contains(told.String(), c.told) {
			t.Errorf("%+v: %d requests, %v\n%s", c, requests.Load(), err, &told)
		}
	}
}
