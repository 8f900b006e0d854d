// Package sbtest lets tests run sb's real binaries and find outside data and
// tools. A test is skipped only through this package: see [Need].
package sbtest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// root is found before any test can change its working folder.
var root = findRoot()

func findRoot() string {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		panic(err)
	}
	return filepath.Dir(strings.TrimSpace(string(module)))
}

// Root returns the folder of the checkout.
func Root() string { return root }

// A Cmd is one run of a program.
type Cmd struct {
	// Args begins with the name of a folder in cmd/, or with an absolute path.
	Args  []string
	Stdin string
	// Env holds NAME=value pairs to add to the test's environment.
	Env []string
	// Dir is the test's own working folder if empty.
	Dir string
}

// A Result is what a program printed, and its exit status.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs a program to its end. It fails the test only if it cannot start it.
func Run(t testing.TB, c Cmd) Result {
	t.Helper()
	program := c.Args[0]
	if !filepath.IsAbs(program) {
		program = Bin(t, program)
	}
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, c.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.Stdin), &stdout, &stderr
	cmd.Dir = c.Dir
	cmd.Env = slices.Concat(slices.DeleteFunc(cmd.Environ(), isDevelopersOwn), []string{"HF_HOME=" + os.DevNull}, c.Env)
	if err := cmd.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			t.Fatalf("run %s: %v", c.Args[0], err)
		}
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// isDevelopersOwn reports whether a variable could lead a test to a real
// database or a paid service.
func isDevelopersOwn(pair string) bool {
	name, _, _ := strings.Cut(pair, "=")
	return name == "DATABASE_URL" || strings.HasSuffix(name, "_API_KEY") || strings.HasPrefix(name, "HF_") && name != "HF_ENDPOINT"
}
