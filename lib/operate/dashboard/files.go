package dashboard

import (
	"context"
	"errors"
	"sync"

	"sb/lib/audit"
	"sb/lib/store"
)

// files holds the store and the log open only while they are read. An idle dashboard
// thus keeps no lock, and the file can be replaced beneath it.
type files struct {
	path  string
	audit audit.Location

	mu      sync.Mutex
	users   int
	current *readers
}

// readers are the open store and log.
type readers struct {
	store  *store.Store
	log    *audit.Reader
	opened *audit.Log
}

// open returns readers that last until release is called.
func (f *files) open(ctx context.Context) (r *readers, release func(), err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.users == 0 {
		if f.current, err = f.openReaders(ctx); err != nil {
			return nil, nil, err
		}
	}
	f.users++
	return f.current, f.release, nil
}

func (f *files) release() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.users--
	if f.users == 0 {
		_, _ = f.current.opened.Close(), f.current.store.Close() // nothing was written
	}
}

func (f *files) openReaders(ctx context.Context) (*readers, error) {
	s, err := store.OpenReadOnly(f.path)
	if err != nil {
		return nil, err
	}
	opened, err := s.OpenLog(ctx, f.audit)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	log, err := opened.Reader(ctx)
	if err != nil {
		return nil, errors.Join(err, opened.Close(), s.Close())
	}
	return &readers{s, log, opened}, nil
}
