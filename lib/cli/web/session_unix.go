//go:build unix

package web

import "syscall"

// ownSession keeps a browser alive when a host ends the server's process group, and keeps a text
// browser away from the host's terminal.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
