package embed

import (
	"context"
	"io"
	"sync"

	"sb/lib/search/hub"
)

// A Loader finds the model, in a named folder or in the user's cache, and loads
// it once. It is safe for concurrent use.
type Loader struct {
	// Dir is a folder with the model, to use in place of the downloaded one.
	Dir string

	mu      sync.Mutex
	encoder *Encoder
}

// NeedsDownload reports whether the model is not yet on this machine.
func (l *Loader) NeedsDownload() bool { return l.localDir() == "" }

// Local returns the model, or nil if that would take a download.
func (l *Loader) Local() (*Encoder, error) { return l.load(l.localDir) }

// Fetch returns the model, after downloading any file that the cache lacks or
// that is damaged. If progress is a terminal, it shows a bar there.
func (l *Loader) Fetch(ctx context.Context, progress io.Writer) (*Encoder, error) {
	if l.Dir != "" {
		return l.Local()
	}
	dir, err := hub.Model(ctx, progress)
	if err != nil {
		return nil, err
	}
	return l.load(func() string { return dir })
}

// Check fails if a folder is named and does not hold the model.
func (l *Loader) Check() error {
	if l.Dir == "" {
		return nil
	}
	_, err := l.Local()
	return err
}

func (l *Loader) localDir() string {
	if l.Dir != "" {
		return l.Dir
	}
	dir, _ := hub.CachedModel() // empty if it is not there
	return dir
}

// load looks for the folder only until it has the model. A failure is not kept,
// since another process may download the model later.
func (l *Loader) load(find func() string) (_ *Encoder, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.encoder != nil {
		return l.encoder, nil
	}
	if dir := find(); dir != "" {
		l.encoder, err = Load(dir)
	}
	return l.encoder, err
}
