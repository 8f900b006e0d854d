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

var built = sync.OnceValues(build)

// BinDir builds the programs, and returns their folder. They have the race detector if the test has.
// All test packages share them, so each is linked once for each change to the source.
func BinDir(t testing.TB) string {
	t.Helper()
	dir, err := built()
	if err != nil {
		t.Fatalf("build the programs: %v", err)
	}
	return dir
}

// Bin returns the path of a program in [BinDir].
func Bin(t testing.TB, name string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(BinDir(t), name)
}

func build() (string, error) {
	if errGoTool != nil {
		return "", errGoTool
	}
	if errBinRoot != nil {
		return "", errBinRoot
	}
	if err := dependOnSource(); err != nil {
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
	lock := flock.New(filepath.Join(dir, ".lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	// go leaves an up-to-date binary alone. With its scratch folder beside the
	// binary it replaces a stale one by renaming, which a running test survives.
	cmd := exec.Command(goTool, "build", race, "-buildvcs=false", "-o", dir, "./cmd/...")
	cmd.Dir, cmd.Env = Root(), append(slices.Clone(startEnv), cgo, "GOTMPDIR="+dir)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return dir, nil
}

// dependOnSource reads the programs' source folders. go test keeps a result
// until something that the test read changes, and cannot see what a child reads.
func dependOnSource() error {
	for _, path := range []string{"go.mod", "lib", "cmd"} {
		err := filepath.WalkDir(filepath.Join(Root(), path), func(_ string, _ fs.DirEntry, err error) error { return err })
		if err != nil {
			return err
		}
	}
	return nil
}
