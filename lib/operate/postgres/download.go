package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	embedded "github.com/fergusstrange/embedded-postgres"

	"sb/lib/cli/cachedir"
)

const downloadVersion = "17.5.0"

// download returns the Postgres in the cache, and fetches it the first time.
func download(ctx context.Context) (install installation, err error) {
	dir, err := cachedir.Path("postgres-" + downloadVersion)
	if err != nil {
		return install, err
	}
	err = WithLock(ctx, dir, func() error {
		home, err := makeHome(dir)
		if err != nil {
			return err
		}
		dist := filepath.Join(home, "dist")
		install, err = inspect(ctx, filepath.Join(dist, "bin"))
		if err == nil || ctx.Err() != nil {
			return err
		}
		if err := fetch(ctx, dir, dist); err != nil {
			return err
		}
		install, err = inspect(ctx, filepath.Join(dist, "bin"))
		return err
	})
	if err != nil {
		return install, fmt.Errorf("none is installed, and the download failed: %w\ninstall Postgres %d or later, or set SB_POSTGRES_BIN to the folder of its programs", err, oldestMajor)
	}
	return install, nil
}

// fetch unpacks Postgres as dist, whole or not at all, and keeps the archive in
// cache.
func fetch(ctx context.Context, cache, dist string) error {
	scratch, err := os.MkdirTemp(filepath.Dir(dist), "unpack-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	unpacked := filepath.Join(scratch, "dist")

	// The library downloads only on its way to running a server on a TCP port.
	// An encoding that does not exist stops it at the step after unpacking.
	config := embedded.DefaultConfig().Version(downloadVersion).Port(0).Logger(io.Discard).Encoding("none").
		CachePath(cache).BinariesPath(unpacked).RuntimePath(filepath.Join(scratch, "run"))
	stopped := make(chan error, 1)
	go func() { stopped <- embedded.NewDatabase(config).Start() }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-stopped:
		if err != nil && !strings.HasPrefix(err.Error(), "unable to init database") {
			return err
		}
	}
	if err := errors.Join(openToAll(unpacked), os.RemoveAll(dist)); err != nil {
		return err
	}
	return os.Rename(unpacked, dist)
}

// openToAll lets the server's account run the programs, whatever the umask.
func openToAll(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		return os.Chmod(path, 0o755)
	})
}
