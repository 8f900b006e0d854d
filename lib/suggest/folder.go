package suggest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"sb/lib/catalog"
	"sb/lib/defs"
	"sb/lib/pii"
	"sb/lib/semantic"
)

// Resume returns the options for writing to dir, which need not exist: its
// definitions, and its policy. The origin is that of the draft to come.
func Resume(dir string, cat *catalog.Catalog, origin semantic.Origin) (Options, error) {
	set, err := defs.Read(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return Options{Guard: pii.NewGuard(cat, pii.Rules{}), Existing: new(semantic.Definitions)}, nil
	}
	if err == nil {
		set, err = set.Resolve(cat)
	}
	if err != nil {
		return Options{}, err
	}
	return Options{Guard: pii.NewGuard(cat, pii.Rules{Stored: set.Policy}), Existing: &set.Definitions}, nil
}

// A Report lists what became of a draft's files, by their paths under the folder.
type Report struct {
	Created, Refreshed, Unchanged []string
	// Edited files differ from what was written, and Deleted ones were written
	// once and are gone. Both are left as they are.
	Edited, Deleted []string
}

// Files returns the draft as YAML: the definitions, then the guesses.
func (d *Draft) Files() []defs.File {
	var files []defs.File
	comment := func(kind defs.Kind, name string) string { return d.Comments[defs.ID{Kind: kind, Name: name}] }
	for _, e := range d.Definitions.Entities {
		files = append(files, defs.EntityFile(e, comment(defs.Entity, e.Name)))
	}
	for _, j := range d.Definitions.Joins {
		files = append(files, defs.JoinFile(j, comment(defs.Join, j.Name)))
	}
	for _, m := range d.Definitions.Metrics {
		files = append(files, defs.MetricFile(m, comment(defs.Metric, m.Name)))
	}
	for _, j := range d.Guesses {
		f := defs.JoinFile(j, comment(defs.Join, j.Name))
		f.Path = filepath.Join(defs.SuggestedDir, f.Path)
		files = append(files, f)
	}
	return files
}

// Write puts the draft's files under dir. It never overwrites an edited file.
func (d *Draft) Write(dir string) (Report, error) {
	var r Report
	for _, f := range d.Files() {
		switch err := f.Create(dir); {
		case errors.Is(err, os.ErrExist):
			r.Edited = append(r.Edited, f.Path)
		case err != nil:
			return r, err
		default:
			r.Created = append(r.Created, f.Path)
		}
	}
	return r, nil
}
