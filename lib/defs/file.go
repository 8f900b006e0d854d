package defs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sb/lib/semantic"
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

func (id ID) path() string {
	if id.Kind == Policy {
		return PolicyFile
	}
	base := unsafeInPath.ReplaceAllString(id.Name, "-")
	if windowsDevice.MatchString(base) {
		base += "-" + string(id.Kind)
	}
	return filepath.Join(id.Kind.Folder(), base+".yaml")
}

// Files writes the entities, joins, metrics and policy, in that order. No two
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
	if d.Policy != nil {
		files = append(files, policyFile(d.Policy))
	}
	alike := map[string]int{}
	for i, f := range files {
		folded := strings.ToLower(f.Path)
		if alike[folded]++; alike[folded] > 1 {
			files[i].Path = fmt.Sprintf("%s.%d.yaml", strings.TrimSuffix(f.Path, ".yaml"), alike[folded])
		}
	}
	return files
}

// Create writes the file under dir. It never overwrites: where the path is
// taken, the error is [fs.ErrExist].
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

// Export writes into dir the definitions that no file there holds yet, and
// returns their paths. If dir holds another version of any of them, or another
// file in its place, it writes nothing.
func Export(dir string, d *semantic.Definitions, present *Set) ([]string, error) {
	missing := map[ID]bool{}
	var clashes []string
	for _, c := range Diff(&present.Definitions, d) {
		if missing[c.ID] = c.Action == Added; c.Action == Changed {
			clashes = append(clashes, fmt.Sprintf("%s holds another version of %s", present.Locate(c.ID, ""), c.ID))
		}
	}
	files := slices.DeleteFunc(Files(d), func(f File) bool { return !missing[f.ID] })
	var paths []string
	for _, f := range files {
		path := filepath.Join(dir, f.Path)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			clashes = append(clashes, fmt.Sprintf("%s is in the way of %s", path, f.ID))
		}
		paths = append(paths, path)
	}
	if clashes != nil {
		return nil, fmt.Errorf("nothing was written, since files would be overwritten\n%s", strings.Join(clashes, "\n"))
	}
	for _, f := range files {
		if err := f.Create(dir); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
