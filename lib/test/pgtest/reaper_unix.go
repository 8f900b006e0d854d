//go:build unix

package pgtest

import "syscall"

// ownGroup keeps the reaper from the signal that ends the tests' process group.
var ownGroup = &syscall.SysProcAttr{Setsid: true}
