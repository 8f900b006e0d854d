package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	modernc "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// LockTimeout is how long anything waits for a lock on the store.
const LockTimeout = 20 * time.Second

var busyTimeout = fmt.Sprintf("busy_timeout(%d)", LockTimeout.Milliseconds())

// A file is a store as it was found. SQLite would go on writing to one that
// has lost its name, where nobody could read the rows again.
type file struct {
	path  string // absolute and free of links, as SQLite names the -wal file
	info  fs.FileInfo
	moved atomic.Bool
}

func find(path string) (*file, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, Explain(path, fmt.Errorf("cannot open the store: %w", err))
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file, so it cannot be a store", path)
	}
	// Windows reads a file's identity only when it is first compared.
	os.SameFile(info, info)
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	f := &file{path: path, info: info}
	return f, f.checkWAL()
}

// check fails, now and from then on, if name is no longer the file it was.
func (f *file) check(name string, was fs.FileInfo) error {
	if now, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(was, now) {
		f.moved.Store(true)
	}
	if f.moved.Load() {
		return ErrMoved
	}
	return nil
}

// pool returns a pool that asks params how to open each connection.
func (f *file) pool(params func() string) *sql.DB { return sql.OpenDB(connector{f, params}) }

type connector struct {
	*file
	params func() string
}

func (connector) Driver() driver.Driver { return &modernc.Driver{} }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	if err := c.check(c.path, c.info); err != nil {
		return nil, err
	}
	uri := url.URL{
		Scheme:   "file",
		Path:     filepath.ToSlash(c.path),
		RawQuery: "_error_rc=1&_pragma=" + busyTimeout + "&" + c.params(),
	}
	if !strings.HasPrefix(uri.Path, "/") {
		uri.Path = "/" + uri.Path // a Windows drive
	}
	base, err := modernc.NewConnector(uri.String())
	if err != nil {
		return nil, err
	}
	raw, err := base.Connect(ctx)
	if err != nil {
		return nil, err
	}
	opened := &conn{driverConn: raw.(driverConn), file: c.file}
	if strings.Contains(uri.RawQuery, "mode=ro") {
		// A reader that takes no locks would think the -wal file its own to remove.
		if _, err := opened.FileControlPersistWAL("main", 1); err != nil {
			return nil, errors.Join(err, raw.Close())
		}
	}
	return opened, nil
}

// driverConn is what every connection of the driver implements.
type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
	driver.Validator
	modernc.FileControl
	IsReadOnly(schema string) (bool, error)
}

// A conn waits fairly for the write lock, and notices when its files move.
type conn struct {
	driverConn
	file *file
	wal  fs.FileInfo // known from the first write on
}

func (c *conn) ResetSession(ctx context.Context) error {
	if c.file.check(c.file.path, c.file.info) != nil {
		return driver.ErrBadConn // the next Connect says why
	}
	return c.driverConn.ResetSession(ctx)
}

// BeginTx polls for the lock itself. SQLite's own wait backs off to ten tries
// a second, so whoever has waited longest is least likely to be next.
func (c *conn) BeginTx(ctx context.Context, opts driver.TxOptions) (driver.Tx, error) {
	if opts.ReadOnly {
		return c.driverConn.BeginTx(ctx, opts)
	}
	if err := c.pragma("busy_timeout(0)"); err != nil {
		return nil, err
	}
	var tx driver.Tx
	err := retry(func() (err error) {
		tx, err = c.driverConn.BeginTx(ctx, opts)
		return err
	})
	restored := c.pragma(busyTimeout)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(restored, c.checkFiles()); err != nil {
		return nil, errors.Join(err, tx.Rollback())
	}
	return tx, nil
}

func (c *conn) pragma(setting string) error {
	_, err := c.ExecContext(context.Background(), "PRAGMA "+setting, nil)
	return err
}

func (c *conn) checkFiles() error {
	f := c.file
	if err := f.check(f.path, f.info); err != nil {
		return err
	}
	if c.wal == nil {
		c.wal, _ = os.Stat(f.path + "-wal") // check reports a missing one
	}
	return f.check(f.path+"-wal", c.wal)
}

// retry calls try until it no longer finds the store locked.
func retry(try func() error) error {
	deadline := time.Now().Add(LockTimeout)
	for {
		err := try()
		if code(err) != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
		time.Sleep(rand.N(2 * time.Millisecond))
	}
}
