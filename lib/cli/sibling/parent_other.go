//go:build !linux

package sibling

import "syscall"

// endWithParent has no means here. A stage whose parent was killed goes on
// until it next reads or writes its stream.
func endWithParent() *syscall.SysProcAttr { return nil }
