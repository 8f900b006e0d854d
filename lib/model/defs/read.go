package defs

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"sb/lib/model/semantic"
)

// Read reads the named files, and the .yaml and .yml files under the named
// folders. If they can be read but are invalid, the error is a [Faults] that
// lists everything wrong with them, and comes with the set of the definitions
// that did parse. That set can be checked further, and never applied.
func Read(paths ...string) (*Set, error) {
	w := walker{parser: parser{set: newSet()}, seen: map[string]bool{}, seenDrafts: map[string]bool{}}
	for _, path := range paths {
		if err := w.visit(path, true); err != nil {
			return nil, err
		}
	}
	return w.finish()
}

type walker struct {
	parser
	// seen holds real paths, so that overlapping arguments and links give each
	// file once.
	seen, seenDrafts map[string]bool
}

// visit reads a file or folder. One that the operator named is read whatever
// it is called.
func (w *walker) visit(path string, named bool) error {
	info, err := os.Stat(path)
	switch {
	case err != nil && !named && !isYAML(path):
		return nil // a dangling link to something that is not ours
	case err != nil:
		return err
	case named, info.IsDir():
	case !isYAML(path) || !info.Mode().IsRegular():
		return nil
	}
	id := realPath(path)
	if w.seen[id] {
		return nil
	}
	w.seen[id] = true
	if !info.IsDir() {
		return w.file(path)
	}
	if kind, ok := kindOfFolder(filepath.Base(id)); ok && named {
		w.set.Kinds[kind] = true
	}
	w.set.Project = w.set.Project || named && filepath.Base(path) == Dir
	return w.folder(path, named)
}

func (w *walker) folder(path string, named bool) error {
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, e := range entries {
		// Hidden files, and the lock and backup files of editors, begin so.
		if strings.IndexAny(e.Name(), ".#~") == 0 {
			continue
		}
		if strings.EqualFold(e.Name(), SuggestedDir) {
			w.noteWaiting(filepath.Join(path, e.Name()))
			continue
		}
		if _, ok := kindOfFolder(e.Name()); ok && named {
			w.set.Project = true
		}
		if err := w.visit(filepath.Join(path, e.Name()), false); err != nil {
			return err
		}
	}
	return nil
}

// noteWaiting lists the joins in a folder of drafts. Nothing there is served, so nothing there is a fault.
func (w *walker) noteWaiting(path string) {
	drafts := walker{parser: parser{set: newSet()}, seen: w.seenDrafts, seenDrafts: w.seenDrafts}
	_ = drafts.visit(path, false)
	for _, j := range drafts.set.Joins {
		w.set.Waiting = append(w.set.Waiting, semantic.WaitingJoin{Name: j.Name, Source: j.Source, Target: j.Target})
	}
}

func (w *walker) file(path string) error {
	data, err := ReadFile(path)
	if err == nil {
		w.parse(path, data)
	}
	return err
}

// ReadFile is like [os.ReadFile], but stops as soon as the file is known to be
// too large to parse.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxFileBytes+1))
}

func isYAML(path string) bool {
	ext := strings.ToLower(filepath.Ext(path))
	return ext == ".yaml" || ext == ".yml"
}

// realPath returns the path without links. A pipe has none, and keeps its own.
func realPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
