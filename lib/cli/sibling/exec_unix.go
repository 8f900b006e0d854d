//go:build unix

package sibling

import (
	"os"
	"syscall"
)

// replace keeps the process's id, so signals go straight to the new program.
func replace(path string, args []string) error {
	return syscall.Exec(path, append([]string{path}, args...), os.Environ())
}
