package pgtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"sb/lib/operate/postgres"
)

// A test binary that panics, times out or is killed cannot stop its servers. So
// a second copy of it, the reaper, waits for its own stdin to close, which the
// system does however the tests end, and then removes them.

// reapVariable makes a process the reaper of the servers in the folder it names.
const reapVariable = "SB_PGTEST_REAP"

// The reaper takes over here, before a TestMain could do anything else.
func init() {
	root := os.Getenv(reapVariable)
	if root == "" {
		return
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // an error is an end too
	if err := reap(root); err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

func reap(root string) error {
	dirs, err := os.ReadDir(root)
	for _, dir := range dirs {
		err = errors.Join(err, postgres.New(filepath.Join(root, dir.Name())).Remove(context.Background()))
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(root)
}

// tempDir is read before any test can point TMPDIR at a folder of its own.
var tempDir = os.TempDir()

var reaper reaperProcess

type reaperProcess struct {
	mu   sync.Mutex
	root string
	cmd  *exec.Cmd
	// lifeline is the reaper's stdin.
	lifeline io.Closer
}

// newDir returns a folder for a server that the reaper will remove.
func (r *reaperProcess) newDir() (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cmd == nil {
		if err := r.start(); err != nil {
			return "", fmt.Errorf("start the reaper: %w", err)
		}
	}
	return os.MkdirTemp(r.root, "")
}

func (r *reaperProcess) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if r.root, err = os.MkdirTemp(tempDir, "sb-pgtest-"); err != nil {
		return err
	}
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), reapVariable+"="+r.root)
	cmd.SysProcAttr = ownGroup
	if r.lifeline, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	r.cmd = cmd
	return nil
}

// finish removes the servers here, where a failure can be shown, and dismisses
// the reaper.
func (r *reaperProcess) finish() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cmd == nil {
		return nil
	}
	return errors.Join(reap(r.root), r.cmd.Process.Kill(), r.lifeline.Close())
}
