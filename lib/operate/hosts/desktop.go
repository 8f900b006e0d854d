package hosts

import (
	"io/fs"
	"os"
	"path/filepath"
)

const desktopFile = "Claude/claude_desktop_config.json"

// windowsDesktopPath returns the file that Claude Desktop reads, given %APPDATA% and %LOCALAPPDATA%.
// Windows shows an MSIX package its private copy of a file in %APPDATA%, and the real one only if it has no copy.
func windowsDesktopPath(roaming, local string) string {
	var paths []string
	packages, _ := fs.Glob(os.DirFS(local), "Packages/Claude_*") // the pattern is well formed
	for _, name := range packages {
		paths = append(paths, filepath.Join(local, name, "LocalCache", "Roaming", desktopFile))
	}
	paths = append(paths, filepath.Join(roaming, desktopFile))
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return paths[0]
}
