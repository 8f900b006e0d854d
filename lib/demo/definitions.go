package demo

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

//go:embed definitions
var definitions embed.FS

// WriteDefinitions puts the demo's entities, joins, metrics and policy under dir
// as YAML. A file that is already there may have been edited, and is left alone.
func WriteDefinitions(dir string) error {
	err := fs.WalkDir(definitions, "definitions", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := filepath.Join(dir, strings.TrimPrefix(name, "definitions"))
		if entry.IsDir() {
			return os.MkdirAll(path, 0o750)
		}
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		content, err := definitions.ReadFile(name)
		if err != nil {
			return err
		}
		return writeWhole(path, content)
	})
	if err != nil {
		return fmt.Errorf("write the demo's definitions: %w", err)
	}
	return nil
}

// writeWhole never shows part of a file, which would later pass for an edit.
func writeWhole(path string, content []byte) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
