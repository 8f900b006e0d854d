package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sb/lib/test/sbtest"
)

const stream = `{"kind":"source","format":1,"database":"shop"}
{"kind":"table","schema":"public","name":"orders","type":"table","columns":[{"name":"id","data_type":"integer","nullable":false,"pii_sensitivity":"public","pii_categories":[]}],"owner":"sales"}
{"kind":"end","tables":1,"queries":0}
`

// noHub is the environment of a machine that has no model and cannot get it.
func noHub(t *testing.T) []string {
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	return []string{"SB_CACHE_DIR=" + t.TempDir(), "HF_ENDPOINT=" + server.URL}
}

func TestEmbed(t *testing.T) {
	model := sbtest.Model(t)
	first := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-embed"}, Stdin: stream})
	if first.Code != 0 || first.Stderr != "" || !strings.Contains(first.Stdout, `"vector":"`) || !strings.Contains(first.Stdout, `"owner":"sales"`) {
		t.Fatalf("%+v", first)
	}
	dir := t.TempDir()
	store, junk := filepath.Join(dir, "store.db"), filepath.Join(dir, "junk.db")
	if r := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-store", "--store-path", store}, Stdin: first.Stdout}); r.Code != 0 {
		t.Fatalf("%+v", r)
	}
	if err := os.WriteFile(junk, []byte("not a store"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]sbtest.Cmd{
		"from a folder":         {Args: []string{"sb-embed", "--model-dir", model}, Stdin: stream, Env: noHub(t)},
		"vectors in the stream": {Args: []string{"sb-embed"}, Stdin: first.Stdout, Env: noHub(t)},
		"vectors in the store":  {Args: []string{"sb-embed", "--store-path", store}, Stdin: stream, Env: noHub(t)},
		"a broken store":        {Args: []string{"sb-embed", "--store-path", junk}, Stdin: stream},
	} {
		if got := sbtest.Run(t, c); got != first {
			t.Errorf("%s: got %+v, want %+v", name, got, first)
		}
	}
}

func TestNoModelCostsOnlyTheVectors(t *testing.T) {
	r := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-embed"}, Stdin: stream, Env: noHub(t)})
	if r.Code != 0 || r.Stdout != stream || !strings.Contains(r.Stderr, "status 404") || !strings.Contains(r.Stderr, "keywords") {
		t.Errorf("%+v", r)
	}
}

func TestDownloadThoughNoTableNeedsIt(t *testing.T) {
	const empty = `{"kind":"source","format":1,"database":"shop"}` + "\n" + `{"kind":"end","tables":0,"queries":0}` + "\n"
	for flag, tries := range map[string]bool{"--download": true, "--download=false": false} {
		r := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-embed", flag}, Stdin: empty, Env: noHub(t)})
		if r.Code != 0 || r.Stdout != empty || strings.Contains(r.Stderr, "status 404") != tries {
			t.Errorf("%s: %+v", flag, r)
		}
	}
}

func TestFailuresWriteNothing(t *testing.T) {
	for want, c := range map[string]sbtest.Cmd{
		"does not hold": {Args: []string{"sb-embed", "--model-dir", t.TempDir()}, Stdin: stream},
		"no end record": {Args: []string{"sb-embed"}, Stdin: strings.Split(stream, `{"kind":"end"`)[0]},
	} {
		if r := sbtest.Run(t, c); r.Code != 2 || r.Stdout != "" || !strings.Contains(r.Stderr, want) {
			t.Errorf("want %q: %+v", want, r)
		}
	}
}
