// Package cachedir names sb's folder in the user's cache, which holds what can
// be fetched or made again: the model and the demo.
package cachedir

import (
	"fmt"
	"os"
	"path/filepath"
)

// Path returns the absolute path of elem in sb's cache folder, which is
// SB_CACHE_DIR if that is set. It creates nothing.
func Path(elem ...string) (string, error) {
	dir := os.Getenv("SB_CACHE_DIR")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("find the cache folder: %w\nset SB_CACHE_DIR to a folder that sb may use", err)
		}
		dir = filepath.Join(base, "sb")
	}
	return filepath.Abs(filepath.Join(dir, filepath.Join(elem...)))
}

// Demo is the folder, within the cache, of the demo's server and store.
const Demo = "demo"

// DemoStore returns where the demo's store belongs, and makes its folder.
func DemoStore() (string, error) {
	dir, err := Path(Demo)
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "schemabrain.db"), os.MkdirAll(dir, 0o700)
}
