package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"sb/lib/cli"
)

// fetch downloads the files that dir lacks. A process that finds another at it
// waits for that one.
func (m *model) fetch(ctx context.Context, endpoint, dir string, progress io.Writer) error {
	if len(m.lacking(dir, file.isIntact)) == 0 {
		return nil
	}
	base, err := url.Parse(endpoint)
	if err != nil || base.Host == "" {
		return errors.New("HF_ENDPOINT is not a URL such as https://mirror.example.com") // its value may hold a password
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
		source := base.JoinPath(m.repository, "resolve", m.revision, f.name)
		if err := m.download(ctx, source, f, dir, progress); err != nil {
			return fmt.Errorf("%s from %s: %w", f.name, base.Host, err)
		}
	}
	return nil
}

func (m *model) download(ctx context.Context, source *url.URL, f file, dir string, progress io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(m.patience, func() { cancel(fmt.Errorf("no data for %v", m.patience)) })
	defer watchdog.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source.String(), nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the URL, which may be signed
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("status %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	bar := cli.NewProgress(progress, "downloading "+f.name)
	defer bar.Close()
	return f.save(dir, &meter{Reader: response.Body, report: func(bytes int) {
		watchdog.Reset(m.patience)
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
