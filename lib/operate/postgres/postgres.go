// Package postgres runs a private, real Postgres for the demo and for tests.
// Begin with [New].
//
// A server belongs to a folder, outlives the process that started it, and can
// be shared by any number of processes. Only its owner can reach it: through a
// socket in a private folder or, on Windows, on loopback with a random password.
// Its data is disposable, and is made anew when Postgres's major version changes.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// pollEvery is the pause between looks at a lock or a server.
const pollEvery = 10 * time.Millisecond

// A Server is the Postgres of one folder, running or not. The methods that
// describe it may be called, by many goroutines, once Start has returned.
type Server struct {
	// Bin, if set before Start, is the folder of the Postgres to run.
	Bin string

	dir      string
	settings []string
	// home holds the data, socket and log. It is dir where that will do.
	home    string
	install installation
	address address
}

// New returns the server that lives in dir. Settings, such as
// "log_statement=all", take effect when this process has to start it. A later
// one beats an earlier one.
func New(dir string, settings ...string) *Server {
	return &Server{dir: dir, settings: settings}
}

// Start makes sure that the server takes connections. It finds or downloads
// Postgres and creates the data if need be.
func (s *Server) Start(ctx context.Context) error {
	return s.locked(ctx, "start", s.start)
}

// Stop ends the server, if it runs, and keeps its data.
func (s *Server) Stop(ctx context.Context) error {
	return s.locked(ctx, "stop", s.stop)
}

// Restart stops the server and starts it with these further settings.
func (s *Server) Restart(ctx context.Context, settings ...string) error {
	return s.locked(ctx, "restart", func(ctx context.Context) error {
		if err := s.stop(ctx); err != nil {
			return err
		}
		s.settings = slices.Concat(s.settings, settings)
		return s.start(ctx)
	})
}

// Remove stops the server and deletes its data.
func (s *Server) Remove(ctx context.Context) error {
	return s.locked(ctx, "remove", func(ctx context.Context) error {
		if err := s.stop(ctx); err != nil {
			return err
		}
		if home, ok := findHome(s.dir); ok {
			return os.RemoveAll(home)
		}
		return nil
	})
}

// Log returns what the server has logged since it last started.
func (s *Server) Log() (string, error) {
	log, err := os.ReadFile(logPath(s.home))
	return string(log), err
}

// WriteFile puts a file that only the server can read in its data folder: a TLS
// key, pg_hba.conf, standby.signal. Most count from the next Restart.
func (s *Server) WriteFile(name string, content []byte) error {
	// The server's account could plant a link here, which root must not follow.
	data, err := os.OpenRoot(dataPath(s.home))
	if err != nil {
		return err
	}
	defer data.Close()
	f, err := data.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	return errors.Join(err, chownToServer(f.Chown), f.Close())
}

// locked runs do while no other process works on this server.
func (s *Server) locked(ctx context.Context, verb string, do func(context.Context) error) (err error) {
	s.dir, err = filepath.Abs(s.dir)
	if err == nil {
		err = WithLock(ctx, s.dir, func() error { return do(ctx) })
	}
	if err != nil {
		return fmt.Errorf("%s postgres: %w", verb, err)
	}
	return nil
}

// WithLock creates dir, and runs do while holding a lock on it that processes
// take in turn.
func WithLock(ctx context.Context, dir string, do func() error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if _, err := lock.TryLockContext(ctx, pollEvery); err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

func dataPath(home string) string   { return filepath.Join(home, "data") }
func socketPath(home string) string { return filepath.Join(home, "socket") }
func logPath(home string) string    { return filepath.Join(home, "log") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
