package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"sb/lib/cli"
)

// fetch gets the files that dir lacks, from the cache of the hub's own clients or else from the hub.
// A process that finds another at it waits for that one.
func (m *model) fetch(ctx context.Context, hub settings, dir string, progress io.Writer) error {
	if len(m.lacking(dir, file.isIntact)) == 0 {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	for _, f := range m.lacking(dir, file.isIntact) {
		if m.copyCached(hub.cache, f, dir) {
			continue
		}
		base, err := url.Parse(hub.endpoint)
		switch {
		case hub.offline:
			return fmt.Errorf("%s is in no cache, and HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE is set", f.name)
		case err != nil || base.Host == "":
			return errors.New("HF_ENDPOINT is not a URL such as https://mirror.example.com") // its value may hold a password
		}
		source := base.JoinPath(m.repository, "resolve", m.revision, f.name)
		if err := m.retry(ctx, progress, func() error { return m.download(ctx, source, hub.token, f, dir, progress) }); err != nil {
			return fmt.Errorf("%s from %s: %w", f.name, base.Host, err)
		}
	}
	return nil
}

// copyCached reports whether it could save the file from any revision in a cache of the hub's clients.
func (m *model) copyCached(cache string, f file, dir string) bool {
	snapshots := filepath.Join(cache, "models--"+strings.ReplaceAll(m.repository, "/", "--"), "snapshots")
	revisions, _ := os.ReadDir(snapshots) // there may be none
	return slices.ContainsFunc(revisions, func(revision os.DirEntry) bool {
		cached, err := os.Open(filepath.Join(snapshots, revision.Name(), f.name))
		if err != nil {
			return false
		}
		defer cached.Close()
		return f.save(dir, cached) == nil
	})
}

func (m *model) download(ctx context.Context, source *url.URL, token string, f file, dir string, progress io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(m.idleTimeout, func() { cancel(fmt.Errorf("no data for %v", m.idleTimeout)) })
	defer watchdog.Stop()

	body, err := get(ctx, source, token)
	if err != nil {
		return err
	}
	defer body.Close()
	bar := cli.NewProgress(progress, "downloading "+f.name)
	defer bar.Close()
	return f.save(dir, &meter{Reader: body, report: func(bytes int) {
		watchdog.Reset(m.idleTimeout)
		bar.Set(bytes, int(f.size))
	}})
}

// save writes the file under its name, if r gives the pinned bytes.
func (f file) save(dir string, r io.Reader) error {
	path := filepath.Join(dir, f.name)
	partial, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	if err := cmp.Or(f.verify(io.TeeReader(r, partial)), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

// A meter reports how much has been read so far.
type meter struct {
	io.Reader
	bytes  int
	report func(bytes int)
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.bytes += n
	m.report(m.bytes)
	return n, err
}
