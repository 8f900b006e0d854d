package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// On Windows, Postgres sheds an administrator's rights by itself.
func checkAccount() error                          { return nil }
func chownToServer(func(uid, gid int) error) error { return nil }

// processAttributes keeps the server off the caller's console, whose Ctrl-C
// would end it.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}

func findHome(dir string) (string, bool) {
	home := filepath.Join(dir, "home")
	return home, exists(home)
}

func makeHome(dir string) (string, error) {
	home, _ := findHome(dir)
	return home, os.MkdirAll(home, 0o700)
}

func createLog(home string) (*os.File, error) { return os.Create(logPath(home)) }

// alive reports whether the server runs, until ctx ends. Postgres takes its
// signals through a pipe named for its pid, which another program would not have.
func alive(ctx context.Context, home string) bool {
	lockFile, err := os.ReadFile(filepath.Join(dataPath(home), "postmaster.pid"))
	if err != nil || ctx.Err() != nil {
		return false
	}
	pid, _, _ := strings.Cut(string(lockFile), "\n")
	return exists(`\\.\pipe\pgsignal_` + strings.TrimSpace(pid))
}

func passwordPath(home string) string { return filepath.Join(home, "password") }
func portPath(home string) string     { return filepath.Join(home, "port") }

func authArgs(home string) []string {
	return []string{"--auth-local=scram-sha-256", "--pwfile", passwordPath(home)}
}

// readAddress returns the address at which a running server would be. It draws
// the password the first time.
func readAddress(home string, _ []string) (address, error) {
	password, err := os.ReadFile(passwordPath(home))
	if errors.Is(err, fs.ErrNotExist) {
		password = []byte(rand.Text())
		err = os.WriteFile(passwordPath(home), password, 0o600)
	}
	port, _ := os.ReadFile(portPath(home)) // there is none before the first start
	return address{host: "127.0.0.1", port: string(port), password: string(password)}, err
}

// newAddress returns the address for a server that is about to start. It keeps
// the last port if that is free, so that URLs outlast a restart.
func newAddress(home string, settings []string) (address, error) {
	a, err := readAddress(home, settings)
	if err != nil {
		return a, err
	}
	a.port = portIn(settings, a.port)
	listener, err := net.Listen("tcp", net.JoinHostPort(a.host, a.port))
	if err != nil {
		if listener, err = net.Listen("tcp", net.JoinHostPort(a.host, "0")); err != nil {
			return a, err
		}
	}
	defer listener.Close()
	if _, a.port, err = net.SplitHostPort(listener.Addr().String()); err != nil {
		return a, err
	}
	return a, os.WriteFile(portPath(home), []byte(a.port), 0o600)
}
