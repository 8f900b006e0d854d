package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// startStopTimeout is how long a live server has to take a connection, or to end.
const startStopTimeout = 30 * time.Second

// ErrUnusable means that Postgres is there, but its data or settings keep it
// from serving.
var ErrUnusable = errors.New("the server did not come up")

var defaultSettings = []string{
	"timezone=UTC",
	"log_timezone=UTC",
	"shared_buffers=32MB",
	"max_connections=200",
	// A dump of thousands of tables locks them all in one transaction.
	"max_locks_per_transaction=1024",
}

func (s *Server) start(ctx context.Context) (err error) {
	if s.home, err = makeHome(s.dir); err != nil {
		return err
	}
	if s.address, err = readAddress(s.home, s.settings); err != nil {
		return err
	}
	if s.acceptsConnections(ctx) {
		return nil
	}
	if err := s.stop(ctx); err != nil {
		return err
	}
	if s.install, err = s.locate(ctx); err != nil {
		return err
	}
	if err := s.initData(ctx); err != nil {
		return err
	}
	return s.launch(ctx)
}

// acceptsConnections reports whether the server takes connections, waiting for one that is
// on its way up or down.
func (s *Server) acceptsConnections(ctx context.Context) bool {
	const cannotConnectNow, tooManyConnections = "57P03", "53300"
	ctx, cancel := context.WithTimeout(ctx, startStopTimeout)
	defer cancel()
	for alive(ctx, s.home) {
		err := s.Exec(ctx, "postgres", "")
		refusal, ok := errors.AsType[*pgconn.PgError](err)
		if !ok || refusal.Code != cannotConnectNow {
			return err == nil || ok && refusal.Code == tooManyConnections
		}
		time.Sleep(pollEvery)
	}
	return false
}

// initData makes the data folder under another name and then renames it, so
// that an interrupted run leaves nothing that passes for whole.
func (s *Server) initData(ctx context.Context) error {
	data := dataPath(s.home)
	version, _ := os.ReadFile(filepath.Join(data, "PG_VERSION")) // none means no data
	if strings.TrimSpace(string(version)) == strconv.Itoa(s.install.major) && exists(filepath.Join(data, "global", "pg_control")) {
		return nil
	}
	draft := data + ".new"
	if err := errors.Join(os.RemoveAll(data), makeEmptyFolder(draft)); err != nil {
		return err
	}
	args := []string{"--pgdata", draft, "--username", superuser, "--no-sync", "--encoding=UTF8", "--locale=C", "--auth-host=scram-sha-256"}
	if ctype, ok := unicodeLocales[runtime.GOOS]; ok {
		args = append(args, "--lc-ctype="+ctype)
	}
	if _, err := s.install.run(ctx, "initdb", append(args, authArgs(s.home)...)...); err != nil {
		return err
	}
	return os.Rename(draft, data)
}

// unicodeLocales name a locale in which lower() knows accented letters.
var unicodeLocales = map[string]string{"linux": "C.UTF-8", "darwin": "en_US.UTF-8"}

// launch starts a server of which no process is left.
func (s *Server) launch(ctx context.Context) (err error) {
	// After a reboot the pid in a lock file may be another program's, and
	// Postgres would take that for a running server.
	if err := errors.Join(os.RemoveAll(filepath.Join(dataPath(s.home), "postmaster.pid")), makeEmptyFolder(socketPath(s.home))); err != nil {
		return err
	}
	if s.address, err = newAddress(s.home, s.settings); err != nil {
		return err
	}
	if err := s.WriteFile("postgresql.conf", s.configuration()); err != nil {
		return err
	}
	log, err := createLog(s.home)
	if err != nil {
		return err
	}
	defer log.Close()
	// The server inherits these streams, and so never holds the caller's.
	cmd := s.install.command(ctx, "pg_ctl", "start", "--silent", "--wait", "--pgdata", dataPath(s.home))
	cmd.Stdout, cmd.Stderr = log, log
	err = cmd.Run()
	if err == nil {
		// pg_ctl can report success for a standby that has died.
		err = s.Exec(ctx, "postgres", "")
	}
	if err != nil {
		said, _ := s.Log() // the failure is the news, with or without it
		return cmp.Or(ctx.Err(), fmt.Errorf("%w: %w\n%s", ErrUnusable, err, strings.TrimSpace(said)))
	}
	return nil
}

func (s *Server) configuration() []byte {
	settings := slices.Concat(defaultSettings, s.address.settings())
	if s.install.hasExtension("pg_stat_statements") {
		settings = append(settings, "shared_preload_libraries=pg_stat_statements")
	}
	escape := strings.NewReplacer(`\`, `\\`, `'`, `''`, "\n", `\n`)
	var conf []byte
	for _, setting := range append(settings, s.settings...) {
		name, value, _ := strings.Cut(setting, "=")
		conf = fmt.Appendf(conf, "%s = '%s'\n", name, escape.Replace(value))
	}
	return conf
}

// stop returns once the server's last process has ended.
func (s *Server) stop(ctx context.Context) error {
	home, ok := findHome(s.dir)
	if !ok || !alive(ctx, home) {
		return ctx.Err()
	}
	install, err := s.locate(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startStopTimeout)
	defer cancel()
	for told := false; alive(ctx, home); time.Sleep(pollEvery) {
		if !told {
			// This fails until a starting server has written its pid.
			_, err = install.run(ctx, "pg_ctl", "stop", "--mode=fast", "--no-wait", "--pgdata", dataPath(home))
			told = err == nil
		}
	}
	if ctx.Err() != nil {
		return errors.Join(fmt.Errorf("the server in %s has not ended: %w", home, ctx.Err()), err)
	}
	return nil
}

// makeEmptyFolder makes an empty folder that only the server's account can enter.
func makeEmptyFolder(path string) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	return chownToServer(func(uid, gid int) error { return os.Chown(path, uid, gid) })
}
