package demo

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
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
		return atomic.WriteFile(path, bytes.NewReader(content)) // part of a file would later pass for an edit
	})
	if err != nil {
		return fmt.Errorf("write the demo's definitions: %w", err)
	}
	return nil
}
