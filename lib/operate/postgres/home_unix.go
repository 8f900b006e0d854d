//go:build unix

package postgres

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// maxHome leaves room for "/socket/.s.PGSQL.65535" in the 103 bytes that macOS
// allows the path of a socket.
const maxHome = 80

// findHome returns the folder that holds the files of dir's server, if there is
// one yet.
//
// That is dir/home, where a socket can be. But root's folders are closed to the
// server's account, and a socket's path must be short and fit in a list. In
// those cases dir/home is a link to a folder of a random name in a shared place.
func findHome(dir string) (string, bool) {
	home := filepath.Join(dir, "home")
	if target, err := os.Readlink(home); err == nil {
		home = target
	} else if !canHoldSocket(home) {
		return "", false
	}
	// Once a shared place has been emptied, anyone can take the old name.
	info, err := os.Lstat(home)
	if err != nil || !info.IsDir() {
		return "", false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return home, ok && int(stat.Uid) == os.Geteuid() && info.Mode().Perm()&0o022 == 0
}

func canHoldSocket(home string) bool {
	return os.Geteuid() != 0 && len(home) <= maxHome && !strings.ContainsAny(home, ",\"$`\\")
}

// makeHome is like findHome, and makes the folder if there is none.
func makeHome(dir string) (string, error) {
	if home, ok := findHome(dir); ok {
		return home, nil
	}
	link := filepath.Join(dir, "home")
	if err := os.RemoveAll(link); err != nil {
		return "", err
	}
	if canHoldSocket(link) {
		return link, os.Mkdir(link, 0o700)
	}
	// TMPDIR may be private or long itself, and /var/tmp outlasts a reboot.
	home, err := os.MkdirTemp("/var/tmp", "sb-postgres-")
	if err != nil {
		if home, err = os.MkdirTemp("/tmp", "sb-postgres-"); err != nil {
			return "", err
		}
	}
	if os.Geteuid() == 0 {
		// The server's account passes through to folders of its own.
		if err := os.Chmod(home, 0o711); err != nil {
			return "", err
		}
	}
	return home, os.Symlink(home, link)
}
