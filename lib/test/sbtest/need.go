package sbtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"sb/lib/search/hub"
)

// Need ends the test if err says that something outside the checkout is missing.
// On a developer's machine the test is skipped. In CI it fails, since a check
// that has stopped running would otherwise look like one that passes.
func Need(t testing.TB, what string, err error) {
	t.Helper()
	switch {
	case err == nil:
	case os.Getenv("CI") == "true":
		t.Fatalf("this test needs %s, and CI must have it: %v", what, err)
	default:
		t.Skipf("this test needs %s: %v", what, err)
	}
}

// Program returns the path of a program of the system; see [Need].
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil { // Debian puts this folder on root's PATH alone
		path, _ = exec.LookPath("/usr/sbin/" + name)
	}
	if path == "" {
		Need(t, name, err)
	}
	return path
}

// Shared returns the path of a file in the folder "shared" beside the checkout;
// see [Need].
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", filepath.FromSlash(name))
	_, err := os.Stat(path)
	Need(t, "outside data", err)
	return path
}

// Model returns the folder of the search model, which it downloads if it can;
// see [Need].
func Model(t testing.TB) string {
	t.Helper()
	dir, err := hub.Model(t.Context(), nil)
	Need(t, "the search model", err)
	return dir
}

// SkipOnWindows skips a test that cannot hold there, in CI too.
func SkipOnWindows(t testing.TB, why string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip(why)
	}
}

// SkipUnlessAsked skips a test that runs only on request, in CI too.
func SkipUnlessAsked(t testing.TB, asked bool, how string) {
	t.Helper()
	if !asked {
		t.Skip(how)
	}
}
