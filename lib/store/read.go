package store

import (
	"context"
	"errors"
	"io/fs"

	"sb/lib/model/semantic"
)

// Read returns the contents of the store at path, and changes nothing.
func Read(ctx context.Context, path string) (*Snapshot, error) {
	s, err := OpenReadOnly(path)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return s.Snapshot(ctx)
}

// ReadIfAny is like [Read], for a stage that may run before there is a store.
// It then returns what an empty one holds.
func ReadIfAny(ctx context.Context, path string) (*Snapshot, error) {
	snapshot, err := Read(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Snapshot{Definitions: new(semantic.Definitions), path: path}, nil
	}
	return snapshot, err
}
