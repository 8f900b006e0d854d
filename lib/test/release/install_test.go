package release

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"sb/lib/test/sbtest"
)

var install = flag.Bool("install", false, "build the commit at HEAD as a release, and test what is installed")

func TestHelpAndVersion(t *testing.T) { checkHelp(t, NewProject(t, Bin(t), ""), "") }

func checkHelp(t *testing.T, p *Project, version string) {
	t.Helper()
	for _, name := range append(Programs(t), "schemabrain") {
		p.Run(name+" --version", 0, name+" "+version)
		p.Run(name+" --help", 0, "\nExamples:\n  ")
	}
}

func TestInstall(t *testing.T) {
	sbtest.SkipUnlessAsked(t, *install, "a release shares nothing with the tests' build cache: run make test-install")
	// Go keeps the developer's home here, for its caches.
	builder := &Project{t: t, Dir: t.TempDir(), Env: []string{"CHECKOUT=" + sbtest.Root(), "MAKEFLAGS=", "PLATFORM=" + runtime.GOOS + "/" + runtime.GOARCH}}
	builder.Run(`git clone -q "file://$CHECKOUT" clone
		test "$(git -C clone rev-parse HEAD)" = "$(git -C "$CHECKOUT" rev-parse HEAD)"
		git -C clone -c user.name=test -c user.email=test@example.com tag -a -m release v9.8.7
		make -C clone install PREFIX="$PWD/from source"
		make -C clone dist PLATFORMS="$PLATFORM"
		mv clone/dist/* . && rm -rf clone
		shasum -a 256 -c sb_9.8.7_checksums.txt
		mkdir 'from archive'
		tar -xzf "sb_9.8.7_${PLATFORM/\//_}.tar.gz" -C 'from archive' --strip-components 1
		test -f 'from archive/docs/install.md'`, 0, ".tar.gz: OK")
	if t.Failed() {
		return
	}
	for _, prefix := range []string{"from source", "from archive"} {
		t.Run(prefix, func(t *testing.T) {
			p, db := demoProject(t, filepath.Join(builder.Dir, prefix, "bin"))
			p.Run("command -v sb-mcp", 0, prefix+string(os.PathSeparator))
			checkHelp(t, p, "9.8.7\n")
			p.Run("sb-introspect | sb-tag | sb-embed | sb-store; schemabrain apply", 0, "added metric total_revenue")
			checkServes(t, p, db, "sb-mcp")
			p.Run("sb-doctor --verify", 0, "verify_audit")
			p.Run("schemabrain audit verify", 0, "intact")
		})
	}
}
