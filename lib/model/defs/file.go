package defs

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"sb/lib/model/semantic"
)

// A File is one definition as YAML that reads back equal. Equal definitions
// give equal text.
type File struct {
	ID
	// Path is where it belongs under a folder of definitions. It is safe on
	// any system, whatever the name.
	Path string
	YAML string
}

var (
	unsafeInPath  = regexp.MustCompile(`[^\pL\pM\pN_]`)
	windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|(com|lpt)\d)$`)
)

// Label returns the definition's name or, if its kind has none, that of its file.
func (id ID) Label() string { return cmp.Or(id.Name, id.Path()) }

// Path is where its file goes, under the folder.
func (id ID) Path() string {
	switch id.Kind {
	case Calendar:
		return CalendarFile
	case Policy:
		return PolicyFile
	}
	base := unsafeInPath.ReplaceAllString(id.Name, "-")
	if windowsDevice.MatchString(base) {
		base += "-" + string(id.Kind)
	}
	return filepath.Join(id.Kind.Folder(), base+".yaml")
}

// Files writes the entities, joins, metrics, examples, calendar and policy, in that order. No two
// paths are alike, even where letter case is ignored.
func Files(d *semantic.Definitions) []File {
	var files []File
	for _, e := range d.Entities {
		files = append(files, EntityFile(e, ""))
	}
	for _, j := range d.Joins {
		files = append(files, JoinFile(j, ""))
	}
	for _, m := range d.Metrics {
		files = append(files, MetricFile(m, ""))
	}
	for _, x := range d.Examples {
		files = append(files, examplesFile(x))
	}
	if d.Calendar != nil {
		files = append(files, CalendarFileOf(d.Calendar, ""))
	}
	if d.Policy != nil {
		files = append(files, PolicyFileOf(d.Policy, ""))
	}
	alike := map[string]int{}
	for i, f := range files {
		folded := strings.ToLower(f.Path)
		alike[folded]++
		if alike[folded] > 1 {
			files[i].Path = fmt.Sprintf("%s.%d.yaml", strings.TrimSuffix(f.Path, ".yaml"), alike[folded])
		}
	}
	return files
}

// Create writes the file under dir. It never overwrites: where the path is
// taken, the error is [os.ErrExist].
func (f File) Create(dir string) error {
	path := filepath.Join(dir, f.Path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = out.WriteString(f.YAML)
	if err = cmp.Or(err, out.Close()); err != nil {
		_ = os.Remove(path) // half a definition may still be valid
	}
	return err
}

// Export creates under dir those of the files whose definitions are not in
// present, the set that dir holds now, and returns their paths. If dir has
// another version of any, or something else in its place, it writes nothing.
func Export(dir string, files []File, present *Set) ([]string, error) {
	written := yamlByID(Files(&present.Definitions))
	var missing []File
	var paths, clashes []string
	for _, f := range files {
		if yaml, ok := written[f.ID]; ok {
			if yaml != f.YAML {
				clashes = append(clashes, fmt.Sprintf("%s: this is another version of the stored %s", present.Locate(f.ID, ""), f.ID))
			}
			continue
		}
		path := filepath.Join(dir, f.Path)
		if _, err := os.Lstat(path); err == nil {
			clashes = append(clashes, fmt.Sprintf("%s: this is in the way of the stored %s", path, f.ID))
		}
		missing, paths = append(missing, f), append(paths, path)
	}
	if clashes != nil {
		return nil, fmt.Errorf("nothing was exported, since files would be overwritten\n%s", strings.Join(clashes, "\n"))
	}
	for _, f := range missing {
		if err := f.Create(dir); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func yamlByID(files []File) map[ID]string {
	byID := make(map[ID]string, len(files))
	for _, f := range files {
		byID[f.ID] = f.YAML
	}
	return byID
}
