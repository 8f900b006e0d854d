// Package release tests sb as a user gets it: installed by make or from an
// archive, and driven from a shell, through the schemabrain dispatcher or the
// example Makefile. A [Project] lets the manual's tests do the same.
package release

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sb/lib/operate/demo"
	"sb/lib/test/sbtest"
)

// Programs returns the names of the binaries.
func Programs(t testing.TB) []string {
	t.Helper()
	folders, err := os.ReadDir(filepath.Join(sbtest.Root(), "cmd"))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, folder := range folders {
		names = append(names, folder.Name())
	}
	return names
}

// Bin returns a folder that looks like an installed one, made of the binaries
// that all tests share.
func Bin(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	script, err := os.ReadFile(filepath.Join(sbtest.Root(), "scripts", "schemabrain"))
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "schemabrain"), script, 0o700)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range Programs(t) {
		if err := os.Symlink(sbtest.Bin(t, name), filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// A Project is a working folder, and a shell in it with a home of its own. The
// shell has no key, and a hub that has no model. $CHECKOUT names the checkout.
type Project struct {
	Dir string
	// Env holds NAME=value pairs, of which the last for a name counts.
	Env []string
	t   testing.TB
}

// NewProject returns a project that has the demo's definitions and no store,
// with bin on its PATH and url in DATABASE_URL.
func NewProject(t testing.TB, bin, url string) *Project {
	t.Helper()
	hub := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(hub.Close)
	home := t.TempDir()
	p := &Project{Dir: filepath.Join(home, "my project"), t: t, Env: []string{
		"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + home, "XDG_CONFIG_HOME=" + home, "CODEX_HOME=", "CLAUDE_CONFIG_DIR=", "MAKEFLAGS=",
		"SB_CACHE_DIR=" + filepath.Join(home, "cache"), "HF_ENDPOINT=" + hub.URL,
		"DATABASE_URL=" + url, "CHECKOUT=" + sbtest.Root(),
	}}
	if err := demo.WriteDefinitions(filepath.Join(p.Dir, "schemabrain")); err != nil {
		t.Fatal(err)
	}
	return p
}

// Run runs a bash script up to its first failure. It expects that exit status,
// and that stdout or stderr holds want, and returns stdout.
func (p *Project) Run(script string, code int, want string) string {
	p.t.Helper()
	bash, err := exec.LookPath("bash")
	if err != nil {
		p.t.Fatal(err)
	}
	got := sbtest.Run(p.t, sbtest.Cmd{Args: []string{bash, "-eo", "pipefail", "-c", script}, Env: p.Env, Dir: p.Dir})
	if got.Code != code || !strings.Contains(got.Stdout+got.Stderr, want) {
		p.t.Errorf("%s\nexit %d, want %d and %q in:\n%.2000s\n%s", script, got.Code, code, want, got.Stdout, got.Stderr)
	}
	return got.Stdout
}
