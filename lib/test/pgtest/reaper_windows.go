package pgtest

import "syscall"

// ownGroup keeps the reaper from the Ctrl-C that ends the tests.
var ownGroup = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
