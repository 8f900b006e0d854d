package dashboard

import (
	"database/sql"
	"errors"
	"sync"

	"sb/lib/audit"
	"sb/lib/store"
	"sb/lib/store/sqlite"
)

// files holds the store open only while something reads it. An idle dashboard
// thus keeps no lock, and the file can be replaced beneath it.
type files struct {
	path string

	mu      sync.Mutex
	users   int
	current *readers
}

// readers are the two ways into an open store.
type readers struct {
	store *store.Store
	log   *audit.Reader
	logDB *sql.DB
}

// open returns readers that last until release is called.
func (f *files) open() (r *readers, release func(), err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.users == 0 {
		if f.current, err = openReaders(f.path); err != nil {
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
		// Nothing was written. The store goes last, as it clears away the -wal file.
		_, _ = f.current.logDB.Close(), f.current.store.Close()
	}
}

func openReaders(path string) (*readers, error) {
	s, err := store.OpenReadOnly(path)
	if err != nil {
		return nil, err
	}
	db, err := sqlite.OpenReadOnly(path)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	log, err := audit.NewReader(db)
	if err != nil {
		return nil, errors.Join(sqlite.Explain(path, err), db.Close(), s.Close())
	}
	return &readers{s, log, db}, nil
}
