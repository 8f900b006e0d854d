package hosts

import (
	"os"
	"os/exec"
	"slices"

	"sb/lib/catalog"
	"sb/lib/cli/cachedir"
	"sb/lib/cli/sibling"
)

const program = "sb-mcp"

// ServerPath returns the absolute path of the sb-mcp that was installed with
// this program.
func ServerPath() (string, error) {
	beside, err := sibling.Runner{}.Path(program)
	if err != nil {
		return "", err
	}
	// A package manager's link on the PATH outlives the versioned folder that it points into.
	if link, err := exec.LookPath(program); err == nil && SameFile(link, beside) {
		return link, nil
	}
	return beside, nil
}

// SameFile reports whether two paths lead to one file.
func SameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// A Server says what sb-mcp is to serve. Its paths may be relative.
type Server struct {
	StorePath string
	// Demo stands in for Connection, which goes in the variable named Variable.
	Demo                 bool
	Variable, Connection string
	// Block and ModelDir are left out of the entry when they are zero.
	Block    catalog.Categories
	ModelDir string
}

// NewEntry returns the entry that starts a server as it would start here. A
// host has a working folder of its own and passes on few variables, so paths are
// made absolute, and the variables that matter come along.
func NewEntry(command string, s Server) (Entry, error) {
	wd, err := os.Getwd()
	if err != nil {
		return Entry{}, err
	}
	e := Entry{Command: command, Args: []string{"--store-path", absolute(wd, s.StorePath)}, Env: map[string]string{}}
	carried := []string{"SB_POSTGRES_BIN", "HF_HUB_OFFLINE"} // the demo's server indexes
	if s.Demo {
		e.Args = append(e.Args, "--demo")
	} else {
		e.Args, carried = append(e.Args, "--url-env", s.Variable), connectionVariables
		e.Env[s.Variable] = absoluteFiles(wd, s.Connection)
	}
	if s.Block != 0 {
		e.Args = append(e.Args, "--pii-block", s.Block.String())
	}
	if s.ModelDir != "" {
		e.Args = append(e.Args, "--model-dir", absolute(wd, s.ModelDir))
	}
	for _, name := range carried {
		if value := os.Getenv(name); value != "" {
			if slices.Contains(fileVariables, name) {
				value = absolute(wd, value)
			}
			e.Env[name] = value
		}
	}
	if os.Getenv("SB_CACHE_DIR") != "" || os.Getenv("XDG_CACHE_HOME") != "" {
		e.Env["SB_CACHE_DIR"], err = cachedir.Path()
	}
	return e, err
}
