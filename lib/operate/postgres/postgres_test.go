//go:build unix

package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"sb/lib/test/sbtest"
)

func newServer(t *testing.T, dir string, settings ...string) *Server {
	s := New(dir, append(settings, "fsync=off")...)
	t.Cleanup(func() { sbtest.Check(t, s.Remove(context.Background())) })
	return s
}

func expect(t *testing.T, s *Server, sql, want string) {
	t.Helper()
	rows, err := s.Query(t.Context(), "postgres", sql)
	sbtest.Check(t, err)
	if got := string(rows[0][0]); got != want {
		t.Errorf("%s: got %q, want %q", sql, got, want)
	}
}

func TestRacersShareOnePrivateServer(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), strings.Repeat("too long, for a socket's path ", 5))
	s := newServer(t, dir)
	var racers errgroup.Group
	for range 6 {
		racers.Go(func() error { return New(dir).Start(t.Context()) })
	}
	sbtest.Check(t, racers.Wait())
	sbtest.Check(t, s.Start(t.Context()))
	expect(t, s, "SHOW fsync", "on") // it was running, so the setting had no effect
	expect(t, s, "SHOW listen_addresses", "")
	if info, err := os.Stat(socketPath(s.home)); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the socket's folder is not private: %v, %v", info, err)
	}

	sbtest.Check(t, s.Remove(t.Context()))
	if exists(s.home) {
		t.Error("Remove left the data")
	}
	sbtest.Check(t, s.Stop(t.Context()))
}

func TestStartRecovers(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), newServer(t, t.TempDir())

	// An initdb that was cut short.
	home, err := makeHome(s.dir)
	sbtest.Check(t, err)
	sbtest.Check(t, os.MkdirAll(filepath.Join(dataPath(home)+".new", "base"), 0o700))
	sbtest.Check(t, os.MkdirAll(filepath.Join(dataPath(home), "base"), 0o700))
	sbtest.Check(t, s.Start(ctx))
	sbtest.Check(t, s.Exec(ctx, "postgres", "CREATE TABLE kept AS SELECT 7"))

	// A reboot, after which another program of the same account has the pid.
	sbtest.Check(t, s.Stop(ctx))
	other := exec.Command("sleep", "60")
	other.SysProcAttr = processAttributes()
	sbtest.Check(t, other.Start())
	defer func() { sbtest.Check(t, other.Process.Kill()) }()
	sbtest.Check(t, s.WriteFile("postmaster.pid", fmt.Appendf(nil, "%d\n%s\n", other.Process.Pid, dataPath(home))))
	sbtest.Check(t, s.Start(ctx))
	expect(t, s, "TABLE kept", "7")

	// A socket that was cleaned away under the running server.
	sbtest.Check(t, os.RemoveAll(socketPath(home)))
	sbtest.Check(t, s.Start(ctx))
	expect(t, s, "TABLE kept", "7")
}

func TestRestartWithSettings(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), newServer(t, t.TempDir(), "cluster_name=first")
	sbtest.Check(t, s.Start(ctx))
	sbtest.Check(t, s.WriteFile("standby.signal", nil))
	sbtest.Check(t, s.Restart(ctx, `cluster_name=it's a \ = b`, "port=6000"))
	expect(t, s, "SHOW cluster_name", `it's a \ = b`)
	expect(t, s, "SELECT pg_is_in_recovery()", "t")

	if err := s.Restart(ctx, "no_such=1"); !errors.Is(err, ErrUnusable) || !strings.Contains(err.Error(), "no_such") {
		t.Errorf("a wrong setting gave: %v", err)
	}
}

func TestHomeThatOthersCanWriteIsNotUsed(t *testing.T) {
	dir, taken := t.TempDir(), t.TempDir()
	sbtest.Check(t, os.Chmod(taken, 0o777))
	sbtest.Check(t, os.Symlink(taken, filepath.Join(dir, "home")))
	home, err := makeHome(dir)
	sbtest.Check(t, err)
	if home == taken {
		t.Fatal("the folder was trusted")
	}
	sbtest.Check(t, New(dir).Remove(t.Context()))
	if !exists(taken) {
		t.Error("the folder was removed")
	}
}

func TestNewestWholeServerWins(t *testing.T) {
	root, err := os.MkdirTemp("/tmp", "sb-postgres-test-") //nolint:usetesting // the server's account cannot enter t.TempDir
	sbtest.Check(t, err)
	defer os.RemoveAll(root)
	var folders []string
	install := func(version string, programs ...string) {
		folder := filepath.Join(root, version)
		sbtest.Check(t, os.Mkdir(folder, 0o700))
		for _, program := range programs {
			sbtest.Check(t, os.WriteFile(filepath.Join(folder, program), []byte("#!/bin/sh\necho 'postgres (PostgreSQL) "+version+"'\n"), 0o600))
		}
		folders = append(folders, folder)
	}
	install("9.6.24", "postgres", "initdb", "pg_ctl")
	install("16beta1", "postgres", "initdb", "pg_ctl")
	install("15.2", "postgres", "initdb", "pg_ctl")
	install("18.0", "psql", "initdb", "pg_ctl")
	sbtest.Check(t, openToAll(root))

	if got, _ := newest(t.Context(), folders); got.major != 16 {
		t.Errorf("chose %+v", got)
	}
	t.Setenv("SB_POSTGRES_BIN", folders[3])
	if _, err := locate(t.Context()); err == nil || !strings.Contains(err.Error(), "no program named postgres") {
		t.Errorf("a folder of clients gave: %v", err)
	}
}
