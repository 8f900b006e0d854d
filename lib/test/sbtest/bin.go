package sbtest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"sb/lib/cli/cachedir"
)

// These are read before any test can point HOME or PATH elsewhere.
var (
	startEnv             = os.Environ()
	goTool, errGoTool    = exec.LookPath("go")
	binCache, errBinRoot = cachedir.Path("test-bin")
)

// builds maps a program's name to a function that builds it once.
var builds sync.Map

// started lists, for a program, the others that it starts.
var started = map[string][]string{
	"sb-mcp":    {"sb-introspect", "sb-tag", "sb-embed", "sb-store", "sb-demo"},
	"sb-init":   {"sb-mcp"},
	"sb-doctor": {"sb-mcp"},
}

// Bin builds cmd/name, and beside it the programs that it starts, and returns
// the binary's path. The binary has the race detector if the test has. All test
// packages share it, so it is linked once for each change to the source.
func Bin(t testing.TB, name string) string {
	t.Helper()
	BinDir(t, started[name]...)
	once, _ := builds.LoadOrStore(name, sync.OnceValues(func() (string, error) { return build(name) }))
	path, err := once.(func() (string, error))()
	if err != nil {
		t.Fatalf("build %s: %v", name, err)
	}
	return path
}

// BinDir is like [Bin] for several programs, and returns their folder.
func BinDir(t testing.TB, names ...string) (dir string) {
	t.Helper()
	for _, name := range names {
		dir = filepath.Dir(Bin(t, name))
	}
	return dir
}

func build(name string) (string, error) {
	if errGoTool != nil {
		return "", errGoTool
	}
	if errBinRoot != nil {
		return "", errBinRoot
	}
	if err := dependOnSource(name); err != nil {
		return "", err
	}
	race, cgo := "-race=false", "CGO_ENABLED=0"
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		race, cgo = "-race", "CGO_ENABLED=1"
	}
	dir := filepath.Join(binCache, fmt.Sprintf("%.6x", sha256.Sum256([]byte(Root()+race))))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "."+name+".lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	path := filepath.Join(dir, name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	// go leaves an up-to-date binary alone. With its scratch folder beside the
	// binary it replaces a stale one by renaming, which a running test survives.
	cmd := exec.Command(goTool, "build", race, "-buildvcs=false", "-o", path, "./cmd/"+name)
	cmd.Dir, cmd.Env = Root(), append(slices.Clone(startEnv), cgo, "GOTMPDIR="+dir)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return path, nil
}

// dependOnSource reads the program's source folders. go test keeps a result
// until something that the test read changes, and cannot see what a child reads.
func dependOnSource(name string) error {
	for _, path := range []string{"go.mod", "lib", filepath.Join("cmd", name)} {
		err := filepath.WalkDir(filepath.Join(Root(), path), func(_ string, _ fs.DirEntry, err error) error { return err })
		if err != nil {
			return err
		}
	}
	return nil
}
