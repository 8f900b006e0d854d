//go:build linux

package faults

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/test/sbtest"
)

// fullDisk runs a program in a mount namespace of its own, with the store on a
// disk that has $1 KiB free, and then brings back what became of the store.
const fullDisk = `free=$1; shift
mkdir -p disk && mount -t tmpfs -o size=2m tmpfs disk && mv schemabrain.db* disk || exit 99
head -c "${free}K" /dev/zero >disk/spare
cat /dev/zero >disk/filler 2>/dev/null
rm disk/spare
SB_STORE_PATH=disk/schemabrain.db "$@"
status=$?
cp disk/schemabrain.db* . && exit $status`

// A diskLimit runs a program that can write only so many KiB.
type diskLimit func(r *rig, free int, stdin string, args ...string) sbtest.Result

func onSmallDisk(r *rig, free int, stdin string, args ...string) sbtest.Result {
	unshare := []string{sbtest.Program(r, "unshare"), "--map-root-user", "--mount"}
	if got := r.run("", append(unshare, "mount", "-t", "tmpfs", "tmpfs", r.dir)...); got.Code != 0 {
		sbtest.Need(r, "to mount a tmpfs", errors.New(got.Stderr))
	}
	return r.run(stdin, slices.Concat(unshare, []string{"sh", "-c", fullDisk, "sh", fmt.Sprint(free), sbtest.Bin(r, args[0])}, args[1:])...)
}

func underFileLimit(r *rig, free int, stdin string, args ...string) sbtest.Result {
	return r.runAfter(fmt.Sprint("ulimit -f ", 2*free), stdin, args...)
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	for name, limited := range map[string]diskLimit{"tmpfs": onSmallDisk, "file size limit": underFileLimit} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			stream, yaml := r.stream("new", 200), r.write("new.yaml", moreMetrics("new", 200))
			contents := func() string { return r.ok("", "sb-store", "dump") + r.ok("", "sb-store", "list") }
			before := contents()
			for _, free := range []int{0, 100} {
				r.couldNotRun(limited(r, free, stream, "sb-store"), "the disk is full")
				r.couldNotRun(limited(r, free, "", "sb-store", "apply", yaml), "the disk is full")
			}
			r.couldNotRun(limited(r, 0, "", "sb-mcp", "call", "list_metrics"), "the disk is full")
			if contents() != before {
				t.Error("the store changed")
			}
			r.serveUntilFull(limited)
			r.ok(stream, "sb-store")
			r.serve().ask(takings, rightTakings)
		})
	}
}

func (r *rig) serveUntilFull(limited diskLimit) {
	const calls = 500 // whose rows do not fit, however few commits they share
	lines := []string{`{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-11-25"}}`}
	for id := range calls {
		lines = append(lines, callLine(id, "list_metrics", "{}"))
	}
	got := limited(r, 100, strings.Join(lines, "\n"), "sb-mcp")
	outcomes := map[string]int{}
	for line := range strings.Lines(got.Stdout) {
		outcomes[gjson.Get(line, "result.structuredContent.[status,error.kind,data.#]").Raw]++
	}
	answered, refused := outcomes[`["success",2]`], outcomes[`["error","audit_unavailable"]`]
	if rows := len(r.audited("list_metrics")); answered != rows || refused == 0 || answered+refused != calls || !strings.Contains(got.Stderr, "the disk is full") {
		r.Errorf("%d rows for the replies %v: %.500s", rows, outcomes, got.Stderr)
	}
}

func TestOutputToAFullDisk(t *testing.T) {
	r := newRig(t)
	stream := r.ok("", "sb-store", "dump")
	for line, stdin := range map[string]string{
		"sb-introspect": "", "sb-tag": stream, "sb-embed": stream, "sb-compile": takings, "sb-mcp call list_metrics": "",
		"sb-store dump": "", "sb-store docs": "", "sb-store list": "", "sb-store list --json": "", "sb-store policy": "",
		"sb-audit list": "", "sb-audit list --json": "",
	} {
		t.Run(line, func(t *testing.T) {
			r := r.in(t)
			r.couldNotRun(r.runAfter("exec >/dev/full", stdin, strings.Fields(line)...), "no space left")
		})
	}
}

// openTo gives some of the test's temporary folders to another user.
func (r *rig) openTo(user string, dirs ...string) {
	r.must(os.Chmod(filepath.Dir(r.dir), 0o755))
	r.ok("", append([]string{sbtest.Program(r, "chown"), "-R", user}, dirs...)...)
}

// unprivileged returns a way to run these programs as a user whom file modes bind.
func (r *rig) unprivileged(programs ...string) func(stdin string, args ...string) sbtest.Result {
	if os.Geteuid() != 0 {
		return r.run
	}
	const nobody = "65534"
	setpriv := []string{sbtest.Program(r, "setpriv"), "--reuid", nobody, "--regid", nobody, "--clear-groups"}
	bin := r.TempDir()
	for _, name := range programs {
		r.ok("", sbtest.Program(r, "install"), sbtest.Bin(r, name), bin)
	}
	r.openTo(nobody, r.dir, bin)
	return func(stdin string, args ...string) sbtest.Result {
		return r.run(stdin, slices.Concat(setpriv, []string{filepath.Join(bin, args[0])}, args[1:])...)
	}
}

func TestUnwritableStore(t *testing.T) {
	r := newRig(t)
	stream, yaml := r.stream("new", 1), r.write("new.yaml", moreMetrics("new", 1))
	before := r.ok("", "sb-store", "dump")
	run := r.unprivileged("sb-store", "sb-mcp", "sb-audit")
	for _, c := range []struct {
		name, cause  string
		file, folder os.FileMode
	}{
		{"read-only file", "read-only", 0o400, 0o700},
		{"read-only folder", "read-only", 0o600, 0o500},
		{"unreadable file", "permissions", 0o000, 0o700},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := r.in(t)
			r.must(os.Chmod(r.store, c.file))
			r.must(os.Chmod(r.dir, c.folder))
			r.couldNotRun(run(stream, "sb-store"), c.cause)
			r.couldNotRun(run("", "sb-store", "apply", yaml), c.cause)
			r.couldNotRun(run("", "sb-mcp", "call", "list_metrics"), c.cause)
			r.couldNotRun(run("", "sb-mcp"), c.cause)
			if got := run("", "sb-audit", "verify"); c.file != 0 && got.Code != 0 {
				t.Errorf("the log cannot be verified: %+v", got)
			}

			r.must(os.Chmod(r.dir, 0o700))
			r.must(os.Chmod(r.store, 0o600))
			if got := run("", "sb-mcp", "call", "list_metrics"); got.Code != 0 || run("", "sb-store", "dump").Stdout != before {
				t.Errorf("with its modes put right, the store is not as it was: %+v", got)
			}
		})
	}
}
